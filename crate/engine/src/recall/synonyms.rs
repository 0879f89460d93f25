//! The passages that have a word which the thesaurus relates to one of the question's.

use purrsist_scan::Posting;

use super::visible::Visible;
use crate::language;
use crate::language::ThesaurusEntry;

/// The closeness of a synonym and of a narrower word, on a scale where the word itself has 255.
const SYNONYM: u8 = 210;
const NARROWER: u8 = 150;
/// Each word costs a pass over its synonyms' postings, so a long pasted text looks up only this many.
const MOST_WORDS: usize = 12;

pub struct Synonyms {
    /// The question's word.
    pub word: &'static str,
    /// The postings of its synonyms, then of its narrower words, each with their closeness.
    pub postings: [(u8, Vec<Posting>); 2],
}

pub fn find_synonyms(question: &str, visible: &Visible) -> Vec<Synonyms> {
    let look_up = |ThesaurusEntry { word, synonyms, narrower }| {
        let all = |words: Vec<&str>| {
            words
                .iter()
                .filter(|other| **other != word)
                .flat_map(|other| postings_of(other, visible))
                .collect()
        };
        Synonyms { word, postings: [(SYNONYM, all(synonyms)), (NARROWER, all(narrower))] }
    };
    language::thesaurus_entries(&language::without_question_phrases(&language::fold(question)))
        .into_iter()
        .take(MOST_WORDS)
        .map(look_up)
        .collect()
}

/// The visible passages that have every term of a word. For a word of several characters, checking its pairs is enough.
fn postings_of(word: &str, visible: &Visible) -> Vec<Posting> {
    let (mut all, mut postings) = (None::<Vec<Posting>>, Vec::new());
    let is_long = word.chars().nth(1).is_some();
    language::words(word, |term| {
        if is_long && term.chars().nth(1).is_none() {
            return;
        }
        postings.clear();
        if let Some(known) = visible.index.vocabulary.find(term) {
            known.postings.shown(&visible.shown, &mut postings);
        }
        match &mut all {
            Some(all) => {
                all.retain(|one| postings.binary_search_by_key(&one.slot, |other| other.slot).is_ok())
            }
            None => all = Some(postings.clone()),
        }
    });
    all.unwrap_or_default()
}
