//! Index terms: what a text is found by.

use super::fold::is_combining_mark;

use super::fold::fold;
use super::languages::LANGUAGES;
use super::lexicon::has_negative_ending;

/// A longer term keeps its beginning and a hash of the whole.
const MAX_TERM_BYTES: usize = 64;
/// A longer run of digits and hyphens, such as a phone number, is also written without its hyphens.
const DATE_BYTES: usize = "2026-03-04".len();
/// What joins the parts of one name: `v2.14.1`, `30-gallon`, `snake_case`.
const TIGHT_JOINERS: &[u8] = b"-._+'";
/// What joins names to an address or a list: `ann@example.com`, `C++/C#`, `10:30`.
const LOOSE_JOINERS: &[u8] = b"@/:&";

/// Calls `each` with the text's terms in order: folded, not stemmed, stop words included.
///
/// A token with punctuation in it gives itself, then its parts. Scripts that are written without spaces give
/// each pair of neighbours, each Han character, and the first syllable of a Korean word.
/// An emoji is a term.
pub fn words(text: &str, mut each: impl FnMut(&str)) {
    terms(&fold(text), &mut each);
}

/// Whether the term is from a script that is indexed in pairs of characters.
pub fn is_unspaced(word: &str) -> bool {
    word.chars().next().is_some_and(is_unspaced_char)
}

pub(super) fn is_han(c: char) -> bool {
    matches!(c, '々' | '〇' | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
        || matches!(c, '\u{20000}'..='\u{323af}')
}

fn is_hangul(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7a3}')
}

pub(super) fn is_unspaced_char(c: char) -> bool {
    let thai_or_lao = matches!(c, '\u{e01}'..='\u{e3a}' | '\u{e40}'..='\u{e4e}' | '\u{e81}'..='\u{ece}');
    let burmese_or_khmer = matches!(c, '\u{1000}'..='\u{103f}' | '\u{1780}'..='\u{17d3}');
    let kana = matches!(c, '\u{3041}'..='\u{309f}' | '\u{30a1}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}');
    !c.is_ascii() && (is_han(c) || thai_or_lao || burmese_or_khmer || kana || is_hangul(c))
}

pub(super) fn is_emoji(c: char) -> bool {
    // The gap holds the skin tones, which only modify another emoji.
    matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1f3fa}' | '\u{1f400}'..='\u{1faff}')
}

fn is_word_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    !is_unspaced_char(c) && (c.is_alphanumeric() || is_combining_mark(c))
}

fn terms(mut rest: &str, each: &mut dyn FnMut(&str)) {
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        if is_word_char(c) {
            length = token_length(rest);
            token(&rest[..length], each);
        } else if is_unspaced_char(c) {
            length = rest.find(|c| !is_unspaced_char(c)).unwrap_or(rest.len());
            unspaced(&rest[..length], each);
        } else if is_emoji(c) {
            each(&rest[..length]);
        }
        rest = &rest[length..];
    }
}

fn unspaced(run: &str, each: &mut dyn FnMut(&str)) {
    let mut chars = run.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        // A Korean word of one syllable has its particles attached.
        if is_han(c) || c.len_utf8() == run.len() || at == 0 && is_hangul(c) {
            each(&run[at..at + c.len_utf8()]);
        }
        if let Some(&(next_at, next)) = chars.peek() {
            each(&run[at..next_at + next.len_utf8()]);
        }
    }
}

/// The length of the token that `text` starts with: word characters, joiners between them, and the signs of
/// `C++`, `C#` and `Bd5+`.
fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let word_at = |at: usize| text[at..].starts_with(is_word_char);
    let mut end = 0;
    loop {
        end += text[end..].find(|c| !is_word_char(c)).unwrap_or(text.len() - end);
        match bytes[end..] {
            [b'+', b'+', ..] => end += 2,
            [b'+' | b'#', ..] if !word_at(end + 1) => end += 1,
            _ => {}
        }
        let joins = match bytes.get(end) {
            Some(b',') => is_thousands_comma(bytes, end),
            Some(byte) => (TIGHT_JOINERS.contains(byte) || LOOSE_JOINERS.contains(byte)) && word_at(end + 1),
            None => false,
        };
        if !joins {
            return end;
        }
        end += 1;
    }
}

fn is_thousands_comma(bytes: &[u8], at: usize) -> bool {
    let digits_after = bytes[at + 1..].iter().take(4).take_while(|byte| byte.is_ascii_digit()).count();
    bytes[at - 1].is_ascii_digit() && digits_after == 3
}

fn token(token: &str, each: &mut dyn FnMut(&str)) {
    if token.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return bounded(token, each);
    }
    let token = token.replace(',', "");
    let token = without_clitic(&token);
    let is_loose = |c: char| c.is_ascii() && LOOSE_JOINERS.contains(&(c as u8));
    if token.contains(is_loose) {
        bounded(token, each);
    }
    token.split(is_loose).for_each(|part| name(without_clitic(part), each));
}

fn without_clitic(token: &str) -> &str {
    match token.rsplit_once('\'') {
        Some((word, clitic)) if LANGUAGES.iter().any(|language| language.clitics.contains(&clitic)) => word,
        _ => token,
    }
}

fn name(name: &str, each: &mut dyn FnMut(&str)) {
    bounded(name, each);
    // The halves of "won't" are other words.
    if has_negative_ending(name) {
        return;
    }
    if name.chars().all(is_word_char) {
        return number_and_word(name, each);
    }
    if name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') && name.len() > DATE_BYTES {
        bounded(&name.replace('-', ""), each);
    }
    if let [b'v', b'0'..=b'9', ..] = name.as_bytes() {
        bounded(&name[1..], each);
    }
    for part in name.split_inclusive(['-', '.', '_']) {
        let part = without_clitic(part.trim_end_matches(['-', '.', '_']));
        if part.len() < name.len() && part.ends_with(['+', '#']) {
            bounded(part, each);
        }
        for piece in part.split(['+', '#', '\'']).filter(|piece| !piece.is_empty()) {
            bounded(piece, each);
            number_and_word(piece, each);
        }
    }
}

/// `5kg`, `iphone15` and `ba2490` are also written with a space. A code such as `b1` is not.
fn number_and_word(word: &str, each: &mut dyn FnMut(&str)) {
    let is_digit = |c: char| c.is_ascii_digit();
    let number_first = word.starts_with(is_digit);
    let Some(change) = word.find(|c| is_digit(c) != number_first) else { return };
    let (first, second) = word.split_at(change);
    if second.chars().all(|c| is_digit(c) != number_first)
        && (number_first || first.len() > 3 || second.len() > 2)
    {
        bounded(first, each);
        bounded(second, each);
    }
}

fn bounded(term: &str, each: &mut dyn FnMut(&str)) {
    if term.len() <= MAX_TERM_BYTES {
        return each(term);
    }
    // FNV-1a. The standard hasher may change between releases of Rust.
    let hash = term.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    each(&format!("{}~{hash:016x}", &term[..term.floor_char_boundary(MAX_TERM_BYTES - 17)]));
}
