//! The words that carry a text's meaning, and how many of them another text has.

use purrsist_text::languages::facts::{IDLE_OPENINGS, USER_TERMS, USER_UNSPACED};

use super::wording::{each, phrases};
use crate::language;

const PAUSES: &str = ".,;:!'\"’“”。，、；：！";

/// The stems of the words that carry meaning, in order and with repeats. A fact's word for the user is left out,
/// because the user's own message does not have it.
pub fn all_stems(text: &str) -> Vec<String> {
    let mut stems = Vec::new();
    let text = each(&USER_UNSPACED).fold(text.to_owned(), |text, user| text.replace(user, " "));
    language::words(&text, |word| {
        if !language::is_stop(word) && each(&USER_TERMS).all(|user| user != word) {
            stems.push(language::stem(word).into_owned());
        }
    });
    stems
}

/// The same, sorted and distinct.
pub fn stems(text: &str) -> Vec<String> {
    let mut stems = all_stems(text);
    stems.sort_unstable();
    stems.dedup();
    stems
}

/// The share of `claim` that is in `evidence`. Both come from [`stems`].
pub fn share(claim: &[String], evidence: &[String]) -> f32 {
    claim.iter().filter(|stem| evidence.binary_search(stem).is_ok()).count() as f32
        / claim.len().max(1) as f32
}

/// Whether a text has a word such as "not".
pub fn denies(text: &str) -> bool {
    let mut denies = false;
    language::words(text, |word| denies |= language::is_negation(word));
    denies
}

/// Whether two texts differ only in case, spacing and punctuation.
pub fn same_words(a: &str, b: &str) -> bool {
    let words = |text| {
        let mut words = Vec::new();
        language::words(text, |word| words.push(word.to_owned()));
        words
    };
    words(a) == words(b)
}

/// A key that is equal for two facts that say the same: their words and symbols, in order. Filler is dropped only at
/// the opening, as in "the user also". Further on, the smallest word can matter, as in "a few", "seat 12 A" or "not
/// really".
pub fn duplicate_key(text: &str) -> String {
    let (mut key, idle) = (String::new(), phrases(&IDLE_OPENINGS).collect::<Vec<_>>());
    language::words(text, |word| {
        if idle.iter().all(|opening| opening.strip_prefix(&key) != Some(word)) {
            key.extend([word, " "]);
        }
    });
    // "C++" is not "C#", nor "-5" "5".
    key.extend(text.chars().filter(|c| !c.is_alphanumeric() && !c.is_whitespace() && !PAUSES.contains(*c)));
    key
}
