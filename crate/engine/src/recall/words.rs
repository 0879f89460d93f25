//! The words of a question, and the weight of each.

use purrsist_scan::Vector;

use crate::index::Index;
use crate::language;
use crate::language::{LanguageSet, LanguageVotes};

/// In an unspaced script, one word gives several terms: its characters and their pairs. So a single character counts
/// for only this much. Both shares are set by hand, and no other values were measured.
const CHARACTER_SHARE: f32 = 0.6;
/// A pair with a function word in it is more often two words than one.
const LOOSE_PAIR_SHARE: f32 = 0.4;

pub struct Word {
    pub text: String,
    pub stem: String,
    pub weight: f32,
    /// It says what the question is about, rather than who spoke or when.
    pub is_topic: bool,
    /// It is from what was said around the question.
    pub is_background: bool,
    /// The languages that it may be in.
    pub languages: LanguageSet,
    pub vector: Option<Vector>,
}

impl Word {
    /// Where the vectors of this word and its inflections are.
    pub fn forms(&self, index: &Index) -> Vec<u32> {
        index.vocabulary.forms(&self.stem).filter_map(|form| form.vector).collect()
    }

    /// Two characters of an unspaced script. They may be a word, or the end of one and the start of the next.
    pub fn is_pair(&self) -> bool {
        language::is_unspaced(&self.text) && self.text.chars().nth(1).is_some()
    }

    /// Whether it is that word, or in an unspaced script, a piece of it.
    pub fn is_part_of(&self, word: &str) -> bool {
        self.text == word || language::is_unspaced(word) && word.contains(&self.text)
    }

    /// How much the term counts, where a whole word is 1.
    pub fn share(&self) -> f32 {
        match (language::is_unspaced(&self.text), self.is_pair()) {
            (true, false) => CHARACTER_SHARE,
            (_, true) if self.text.split_inclusive(|_| true).any(language::is_stop) => LOOSE_PAIR_SHARE,
            _ => 1.0,
        }
    }
}

/// Adds the words of a text, less its function words.
pub fn read_words(text: &str, weight: f32, words: &mut Vec<Word>) {
    let (mut votes, mut terms, first) = (LanguageVotes::default(), Vec::new(), words.len());
    language::words(&language::without_question_phrases(&language::fold(text)), |term| {
        if !terms.iter().any(|known| known == term) {
            votes.add(LanguageSet::of_term(term));
            terms.push(term.to_owned());
        }
    });
    let languages = votes.languages();
    for term in terms.iter().filter(|term| !language::is_stop(term) && !languages.has_function_word(term)) {
        push_word(term, weight, words);
    }
    for (_, digits) in language::spellings::grouped_numbers(text) {
        push_word(&digits, weight, words);
    }
    words[first..].iter_mut().for_each(|word| word.languages = languages);
}

pub fn push_word(word: &str, weight: f32, words: &mut Vec<Word>) {
    let stem = language::stem(word);
    if !words.iter().any(|known| known.stem == stem) {
        words.push(Word {
            text: word.to_owned(),
            stem: stem.into_owned(),
            weight,
            is_topic: true,
            is_background: false,
            languages: LanguageSet::ENGLISH,
            vector: None,
        });
    }
}
