//! The passages that have a word which the thesaurus relates to one of the question's.

use purrsist_scan::Posting;

use super::visible::Visible;
use crate::language;
use crate::language::Kin;

/// How close a synonym is, and a narrower word, where the word itself is 255.
const SYNONYM: u8 = 210;
const NARROWER: u8 = 150;
/// A pasted text is no question, and each word costs a walk of its relatives.
const MOST_WORDS: usize = 12;

pub struct Relatives {
    /// The question's word.
    pub word: &'static str,
    /// How close each list of passages is, the closest first.
    pub uses: [(u8, Vec<Posting>); 2],
}

pub fn relatives(question: &str, visible: &Visible) -> Vec<Relatives> {
    let relatives = |Kin { word, synonyms, narrower }| {
        let all = |words: Vec<&str>| {
            words.iter().filter(|other| **other != word).flat_map(|other| uses(other, visible)).collect()
        };
        Relatives { word, uses: [(SYNONYM, all(synonyms)), (NARROWER, all(narrower))] }
    };
    language::kin(&language::without_question_phrases(&language::fold(question)))
        .into_iter()
        .take(MOST_WORDS)
        .map(relatives)
        .collect()
}

/// The visible passages that have every term of a word. Its pairs imply its characters.
fn uses(word: &str, visible: &Visible) -> Vec<Posting> {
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
