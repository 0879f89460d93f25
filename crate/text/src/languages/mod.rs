//! All that is particular to a language. Each has a folder or a file of data here, and the code that reads the data
//! names no word of any language. `docs/development.md` says how to add one.
//!
//! Lists are separated by white space, and their words are folded: lower case, and simplified where the script is
//! Chinese.

mod arabic;
pub(crate) mod chinese;
pub(crate) mod english;
pub(crate) mod european;
mod japanese;
mod korean;
mod tables;
mod thai;

pub use tables::{Numerals, cues, dates, facts};

/// The languages that are searched by their own words. Those in `european.rs` have only function words and endings.
pub static LANGUAGES: [Language; 6] =
    [english::ENGLISH, chinese::CHINESE, japanese::JAPANESE, korean::KOREAN, thai::THAI, arabic::ARABIC];

/// The entries of one list, in all languages.
pub fn entries(list: fn(&Language) -> &'static str) -> impl Iterator<Item = &'static str> {
    LANGUAGES.iter().flat_map(move |language| list(language).split_ascii_whitespace())
}

pub struct Language {
    /// Function and question words. A term of an unspaced script is also one when all its characters are.
    pub stop_words: &'static str,
    /// For an unspaced script: phrases such as "do you remember", which say nothing of a question's subject. They are
    /// cut from the question before it is split into terms.
    pub question_phrases: &'static str,
    pub negations: &'static str,
    /// Endings that negate a word, which is then not split at its apostrophe.
    pub negative_endings: &'static str,
    /// `base:form,form`, for what the stemmer cannot know. A form that is a common word of its own is left out.
    pub irregular: &'static str,
    /// Gives the stem of a word that may be of this language. A function rather than an `Algorithm`, so that
    /// the linker leaves the other stemmers out.
    pub stem: fn(&str) -> Option<String>,
    /// What follows an apostrophe and is dropped.
    pub clitics: &'static [&'static str],
    /// Gives the form that is indexed, for a character that is a variant.
    pub variant: fn(char) -> Option<char>,
    /// Whether writers may leave a character out, as they do vowel marks. It is not indexed.
    pub is_optional: fn(char) -> bool,
    /// Words whose full stop does not end a sentence.
    pub abbreviations: &'static str,
    /// A sentence with no closing mark is a question if it starts with one of these. `_` joins two words.
    pub question_starts: &'static str,
    /// It is also one if it has one of these anywhere.
    pub question_parts: &'static str,
    /// It is also one if it ends with one of these.
    pub question_ends: &'static str,
    /// "I" and "my", as they are written. They replace a speaker's name in a question.
    pub first_person: &'static str,
    pub first_person_possessive: &'static str,
    /// What makes a name possessive, as it is written.
    pub possessive_endings: &'static str,
    /// What makes an ordinal of digits: the "rd" of "3rd".
    pub ordinal_endings: &'static str,
    /// For a language that the default model cannot read. A line has words that mean the same, regional ones
    /// included. After a colon come narrower words: kinds of the thing, and terms that are typical of it.
    pub thesaurus: &'static str,
    pub numerals: Option<Numerals>,
    pub dates: dates::DateWords,
    pub cues: Option<cues::Cues>,
}

impl Language {
    const EMPTY: Self = Self {
        stop_words: "",
        question_phrases: "",
        negations: "",
        negative_endings: "",
        irregular: "",
        stem: |_| None,
        clitics: &[],
        variant: |_| None,
        is_optional: |_| false,
        abbreviations: "",
        question_starts: "",
        question_parts: "",
        question_ends: "",
        first_person: "",
        first_person_possessive: "",
        possessive_endings: "",
        ordinal_endings: "",
        thesaurus: "",
        numerals: None,
        dates: dates::DateWords { words: &[], series: &[] },
        cues: None,
    };
}
