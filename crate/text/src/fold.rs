//! Folding: the spellings that a reader takes for the same word become the same bytes.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

use super::languages::LANGUAGES;

/// Compatibility forms (NFKC), case, variant characters, and the accents of Latin, Greek and Cyrillic.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    // NFKC would spell a trademark sign out and glue it to its word.
    let visible = text.chars().filter(|&c| !is_invisible(c)).map(|c| if c == '™' { ' ' } else { c });
    for c in ComposingNormalizerBorrowed::new_nfkc().normalize_iter(visible) {
        if c.is_ascii() {
            folded.push(c.to_ascii_lowercase());
        } else if takes_accents(c) {
            let parts = DecomposingNormalizerBorrowed::new_nfd().normalize_iter(std::iter::once(c));
            let letters = parts.filter(|part| !is_combining_mark(*part)).flat_map(char::to_lowercase);
            letters.for_each(|letter| push_plain(&mut folded, letter));
        } else if !matches!(c, '\u{300}'..='\u{36f}')
            && !LANGUAGES.iter().any(|language| (language.is_optional)(c))
        {
            folded.extend(c.to_lowercase().map(fold_char));
        }
    }
    folded
}

/// The part of folding that maps one character to one, for callers that must keep their place in the text.
pub fn fold_char(c: char) -> char {
    match c {
        '\0'..='\x7f' => c.to_ascii_lowercase(),
        '！'..='～' => char::from((c as u32 - 0xfee0) as u8).to_ascii_lowercase(),
        '‘' | '’' => '\'',
        '‐' | '‑' => '-',
        _ => LANGUAGES.iter().find_map(|language| (language.variant)(c)).unwrap_or(c),
    }
}

/// Letters whose accent is part of their shape, so that Unicode does not take it off.
fn push_plain(folded: &mut String, letter: char) {
    match letter {
        'ß' => folded.push_str("ss"),
        'æ' => folded.push_str("ae"),
        'œ' => folded.push_str("oe"),
        'ø' => folded.push('o'),
        'ł' => folded.push('l'),
        'đ' => folded.push('d'),
        'ı' => folded.push('i'),
        'ς' => folded.push('σ'),
        _ => folded.push(letter),
    }
}

pub(super) fn is_combining_mark(c: char) -> bool {
    !c.is_ascii() && GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

fn takes_accents(c: char) -> bool {
    matches!(c, '\u{c0}'..='\u{24f}' | '\u{370}'..='\u{52f}' | '\u{1e00}'..='\u{1fff}')
}

/// Soft hyphens, joiners, direction marks and variation selectors.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200c}'..='\u{200f}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}
