//! Looks terms up in the languages' tables. Terms are as `words` gives them.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::languages::{LANGUAGES, entries};
use super::words::{is_emoji, is_unspaced};

/// What a word's inflections have in common. It need not be a word.
pub fn stem(word: &str) -> Cow<'_, str> {
    static BASES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let groups = entries(|language| language.irregular).filter_map(|group| group.split_once(':'));
        groups.flat_map(|(base, forms)| forms.split(',').map(move |form| (form, base))).collect()
    });
    let base = BASES.get(word).copied().unwrap_or(word);
    LANGUAGES.iter().find_map(|language| (language.stem)(base)).map_or(Cow::Borrowed(base), Cow::Owned)
}

/// Whether the term says nothing of a text's subject: a function word, a question word or an emoji.
pub fn is_stop(word: &str) -> bool {
    static STOP: LazyLock<HashSet<&str>> =
        LazyLock::new(|| entries(|language| language.stop_words).collect());
    STOP.contains(word)
        || word.starts_with(is_emoji)
        || is_unspaced(word) && word.split_inclusive(|_| true).all(|character| STOP.contains(character))
}

/// Whether the term turns a statement into its opposite.
pub fn is_negation(word: &str) -> bool {
    has_negative_ending(word) || entries(|language| language.negations).any(|negation| negation == word)
}

pub(super) fn has_negative_ending(word: &str) -> bool {
    entries(|language| language.negative_endings).any(|ending| word.ends_with(ending))
}

/// Whether these letters make an ordinal of the digits before them.
pub fn is_ordinal_ending(letters: &str) -> bool {
    entries(|language| language.ordinal_endings).any(|ending| ending == letters)
}

/// A folded question, with a space in place of each of its languages' `question_phrases`. Otherwise a pair of
/// characters could be half such a phrase and half a real word.
pub fn without_question_phrases(mut rest: &str) -> String {
    let mut kept = String::new();
    while let Some(c) = rest.chars().next() {
        let phrases = entries(|language| language.question_phrases).take_while(|_| !c.is_ascii());
        let phrase = phrases.filter(|phrase| rest.starts_with(phrase)).map(str::len).max();
        kept.push(if phrase.is_some() { ' ' } else { c });
        rest = &rest[phrase.unwrap_or(c.len_utf8())..];
    }
    kept
}
