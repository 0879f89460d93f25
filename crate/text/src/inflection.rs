//! Inflection in the European languages other than English.
//!
//! A stemmer would have to know each word's language when it is indexed, and needs the accents that folding takes
//! off. So words are indexed as they are, and a question's word is looked up in every form that its ending allows.
//! A form counts only in a text that may be in the same language, which function words tell.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::languages::european::INFLECTING;
use super::lexicon::is_stop;
use super::words::is_unspaced;

const ENGLISH: u16 = 1 << INFLECTING.len();
const UNSPACED: u16 = ENGLISH << 1;
/// The term's letters are not Latin. It is never set for a whole text.
const NOT_LATIN: u16 = UNSPACED << 1;
/// A language needs this many function words in a text. One is not enough: "son" and "die" are English too.
const FEWEST_VOTES: u16 = 2;
/// No form is made of a shorter stem, or is shorter itself.
const SHORTEST_STEM: usize = 2;
const SHORTEST_FORM: usize = 3;

/// A set of languages, with a bit for each in `INFLECTING`, one for English, and one for all unspaced scripts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LanguageSet(pub u16);

impl LanguageSet {
    pub const ENGLISH: Self = Self(ENGLISH);

    /// The languages that a term is evidence of, by its script or by being their function word.
    pub fn of_term(term: &str) -> Self {
        if is_unspaced(term) {
            return Self(UNSPACED);
        }
        Self(Self::of_function_word(term).0 | if term.is_ascii() { 0 } else { NOT_LATIN })
    }

    /// Text in an unspaced script counts, because the Latin words in it are mostly English.
    pub fn may_have_english(self) -> bool {
        self.0 & ENGLISH != 0
    }

    pub fn is_unspaced(self) -> bool {
        self.0 & UNSPACED != 0
    }

    fn of_function_word(term: &str) -> Self {
        static WORDS: LazyLock<HashMap<&str, u16>> = LazyLock::new(|| {
            let mut words = HashMap::default();
            for (n, language) in INFLECTING.iter().enumerate() {
                for word in language.function_words.split_ascii_whitespace() {
                    *words.entry(word).or_default() |= 1 << n;
                }
            }
            words
        });
        let english = if term.is_ascii() && is_stop(term) { ENGLISH } else { 0 };
        Self(WORDS.get(term).copied().unwrap_or(0) | english)
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether a text in these languages surely uses the term as a function word, and not as English.
    pub fn has_function_word(self, term: &str) -> bool {
        !self.may_have_english() && self.intersects(Self::of_function_word(term))
    }

    /// Calls `each` with what may be another form of the word, and the language in which it would be.
    pub fn each_form(self, word: &str, each: &mut dyn FnMut(&str, Self)) {
        let is_short = |text: &str, letters: usize| text.chars().nth(letters - 1).is_none();
        if is_short(word, SHORTEST_FORM) || !word.chars().all(char::is_alphabetic) {
            return;
        }
        fn affixes(pattern: &str) -> (&str, &str) {
            pattern.split_once('*').unwrap_or(("", pattern))
        }
        for (n, language) in INFLECTING.iter().enumerate().filter(|(n, _)| self.0 >> n & 1 == 1) {
            for paradigm in language.paradigms.split_ascii_whitespace() {
                for (prefix, ending) in paradigm.split(',').map(affixes) {
                    let stem = word.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(ending));
                    let Some(stem) = stem.filter(|stem| !is_short(stem, SHORTEST_STEM)) else { continue };
                    for (prefix, ending) in paradigm.split(',').map(affixes) {
                        let form = [prefix, stem, ending].concat();
                        if !is_short(&form, SHORTEST_FORM) && Self::of_function_word(&form).0 >> n & 1 == 0 {
                            each(&form, Self(1 << n));
                        }
                    }
                }
            }
        }
    }
}

/// Counts a text's function words, to tell which languages it may be in.
#[derive(Default)]
pub struct LanguageVotes {
    counts: [u16; INFLECTING.len() + 3],
    terms: u16,
}

impl LanguageVotes {
    /// Takes [`LanguageSet::of_term`] of each different term.
    pub fn add(&mut self, languages: LanguageSet) {
        self.terms = self.terms.saturating_add(1);
        for (n, votes) in self.counts.iter_mut().enumerate() {
            *votes = votes.saturating_add(languages.0 >> n & 1);
        }
    }

    pub fn languages(&self) -> LanguageSet {
        let [others @ .., english, unspaced, not_latin] = self.counts;
        // A word of an unspaced script gives about three terms.
        if unspaced / 3 >= self.terms - unspaced && unspaced > 0 {
            return LanguageSet(UNSPACED | ENGLISH);
        }
        let most = others.into_iter().max().unwrap_or(0);
        if english > most {
            return LanguageSet(ENGLISH);
        }
        if most < FEWEST_VOTES {
            return LanguageSet(if not_latin > self.terms / 2 { ENGLISH - 1 } else { UNSPACED - 1 });
        }
        // Sister languages share so many words that a lead of one says little.
        let close = others.iter().enumerate().filter(|(_, votes)| **votes >= (most - 1).max(FEWEST_VOTES));
        LanguageSet(close.fold(if english == most { ENGLISH } else { 0 }, |set, (n, _)| set | 1 << n))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words;

    fn languages(text: &str) -> LanguageSet {
        let mut votes = LanguageVotes::default();
        words(text, |word| votes.add(LanguageSet::of_term(word)));
        votes.languages()
    }

    /// Whether a word of the question is in the text in any form.
    fn finds(question: &str, word: &str, text: &str) -> bool {
        let (mut terms, mut found) = (Vec::new(), false);
        words(text, |term| terms.push(term.to_owned()));
        words(word, |word| {
            languages(question).each_form(word, &mut |form, language| {
                found |= language.intersects(languages(text)) && terms.iter().any(|term| term == form);
            });
        });
        found
    }

    #[test]
    fn a_word_is_found_in_its_other_forms() {
        for (word, text) in [
            ("Haus", "Wir haben zwei Häuser"),
            ("kaufen", "Ich habe es gekauft"),
            ("cheval", "J'ai vu des chevaux"),
            ("déménager", "Nous avons déménagé"),
            ("canción", "Me gustan las canciones"),
            ("vivir", "Yo vivía en Lima"),
            ("gatto", "Ho due gatti e un cane"),
            ("viagem", "Eu adoro as viagens"),
            ("kat", "Ik heb twee katten"),
            ("hund", "Jag har matat hundarna"),
            ("kot", "Nie mam kotów"),
            ("кошка", "У меня нет кошек"),
            ("работать", "Я работала в банке"),
        ] {
            assert!(finds(word, word, text), "{word}");
        }
    }

    #[test]
    fn english_is_left_to_its_own_stemmer() {
        assert!(!finds("car", "car", "I do not care for it"));
        assert!(!finds("Where is my car?", "car", "Cara"));
        assert!(!languages("son birthday").has_function_word("son"));
        assert!(!languages("When did my son die?").has_function_word("die"));
        assert!(languages("Wo ist die Katze?").has_function_word("die"));
    }
}
