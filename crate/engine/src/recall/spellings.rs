//! The stored words that are another spelling of a question's word.

use super::visible::Visible;
use super::words::Word;
use crate::index::vocabulary::Word as Stored;
use crate::language::spellings::{DIGITS_OF_A_NUMBER, LONG_WORD, each_slip, in_other_kana};

/// Git's short form of a commit's hash.
const SHORTEST_HASH: usize = 7;
/// A word that is stored as it was asked is surely a word. A near spelling is then taken for a slip only if so few
/// passages have it.
const MOST_USES_OF_A_SLIP: usize = 2;

fn is_hash(word: &str) -> bool {
    word.len() >= SHORTEST_HASH
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.contains(|c: char| c.is_ascii_digit())
        && word.contains(|c: char| c.is_ascii_alphabetic())
}

pub fn is_long_number(word: &str) -> bool {
    DIGITS_OF_A_NUMBER.contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The spellings that surely mean the same: in the other kana, a hash cut short, and a phone number with or without
/// its area's or country's code.
pub fn equivalents<'a>(word: &Word, visible: &Visible<'a>) -> Vec<&'a Stored> {
    let (vocabulary, asked) = (&visible.index.vocabulary, word.text.as_str());
    let is_same: fn(&str, &str) -> bool = if is_hash(asked) {
        |long, short| long.starts_with(short) && is_hash(short)
    } else if is_long_number(asked) {
        // A national number's leading zero is dropped after a country's code.
        |long, short| {
            is_long_number(short)
                && is_long_number(long)
                && long.ends_with(short.strip_prefix('0').unwrap_or(short))
        }
    } else {
        return in_other_kana(asked).and_then(|other| vocabulary.find(&other)).into_iter().collect();
    };
    let others = vocabulary.all().filter(|stored| *stored.text != *asked);
    others.filter(|stored| is_same(&stored.text, asked) || is_same(asked, &stored.text)).collect()
}

/// The words that are one slip of the finger away. `is_stored` says that a visible passage has the word itself.
pub fn slips<'a>(word: &Word, is_stored: bool, visible: &Visible<'a>) -> Vec<&'a Stored> {
    let mut found = Vec::new();
    if word.is_topic && !word.is_background && (!is_stored || word.text.chars().count() >= LONG_WORD) {
        each_slip(&word.text, &mut |spelling| found.extend(visible.index.vocabulary.find(spelling)));
    }
    found.retain(|near| {
        let mut uses = near.postings.iter().filter(|posting| visible.shown[posting.slot as usize]);
        !is_stored || uses.nth(MOST_USES_OF_A_SLIP).is_none()
    });
    found
}
