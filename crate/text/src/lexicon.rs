//! Questions about one term, answered from the languages' tables. Terms are as `words` gives them.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::languages::{LANGUAGES, Language};
use super::words::{is_emoji, is_unspaced};

/// The entries of one list, in all languages.
pub(super) fn entries(list: fn(&Language) -> &'static str) -> impl Iterator<Item = &'static str> {
    LANGUAGES.iter().flat_map(move |language| list(language).split_ascii_whitespace())
}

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
    word.ends_with("n't") || entries(|language| language.negations).any(|negation| negation == word)
}

/// A folded question, with a space for each phrase that only asks. Pairs of characters would otherwise reach into it.
pub fn without_asking(mut rest: &str) -> String {
    let mut kept = String::new();
    while let Some(c) = rest.chars().next() {
        let phrases = entries(|language| language.asking).take_while(|_| !c.is_ascii());
        let phrase = phrases.filter(|phrase| rest.starts_with(phrase)).map(str::len).max();
        kept.push(if phrase.is_some() { ' ' } else { c });
        rest = &rest[phrase.unwrap_or(c.len_utf8())..];
    }
    kept
}
