//! A character's case, category and simplified form.

use crate::chars;
use crate::table::{CASED, CATEGORIES, LOWER, SIMPLIFIED};

/// As `char::to_lowercase`.
pub fn lower_case_of(c: char) -> impl Iterator<Item = char> {
    let lower = if c.is_ascii() { None } else { LOWER.get(c) };
    lower.is_none().then_some(c.to_ascii_lowercase()).into_iter().chain(chars(lower.unwrap_or_default()))
}

/// As `str::to_lowercase`.
pub fn lower_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut lower = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if c == 'Σ' && is_cased(text[..at].chars().rev()) && !is_cased(text[at..].chars().skip(1)) {
            lower.push('ς');
        } else {
            lower_case_of(c).for_each(|c| lower.push(c));
        }
    }
    lower
}

/// Whether the first character that counts has a case.
fn is_cased(text: impl Iterator<Item = char>) -> bool {
    text.map(|c| CASED.get(c)).find(|row| *row != Some(&[0])).flatten().is_some()
}

/// The general categories that BERT's tokenizer tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// Control, format or private use.
    Other,
    NonspacingMark,
    Punctuation,
}

/// By the version of Unicode that Hugging Face's tokenizer has.
pub fn category(c: char) -> Option<Category> {
    match c {
        '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..='\u{ffffd}' | '\u{100000}'..='\u{10fffd}' => {
            Some(Category::Other)
        }
        _ => Some(
            [Category::Other, Category::NonspacingMark, Category::Punctuation]
                [CATEGORIES.get(c)?[0] as usize],
        ),
    }
}

/// The simplified form of a traditional Chinese character in common use.
pub fn simplified(c: char) -> Option<char> {
    chars(SIMPLIFIED.get(c)?).next()
}
