//! Other ways in which one word gets written: with a slip of the finger, in the other kana, or with spaces in a number.

use std::ops::{Range, RangeInclusive};

/// A shorter word is one slip away from too many others.
const SHORTEST_WITH_SLIP: usize = 5;
/// And below this length, changing one letter mostly gives another real word.
pub const LONG_WORD: usize = 7;
const LONGEST_WITH_SLIP: usize = 40;
/// From a local phone number to a card's number.
pub const DIGITS_OF_A_NUMBER: RangeInclusive<usize> = 7..=19;
/// How far a katakana lies from its hiragana in Unicode.
const KANA_GAP: u32 = 0x60;

/// Calls `each` with every spelling that is one slip away: a letter left out, added or changed, or two swapped. The
/// first letter is taken to be right.
pub fn each_slip(word: &str, each: &mut dyn FnMut(&str)) {
    let letters: Vec<char> = word.chars().collect();
    let is_word = word.chars().all(char::is_alphabetic) && !crate::is_unspaced(word);
    if !is_word || !(SHORTEST_WITH_SLIP..=LONGEST_WITH_SLIP).contains(&letters.len()) {
        return;
    }
    let alphabet: Vec<char> = if word.is_ascii() { ('a'..='z').collect() } else { letters.clone() };
    let mut spelling = String::new();
    let mut offer = |before: &str, middle: &[char], after: &str| {
        before.clone_into(&mut spelling);
        spelling.extend(middle);
        spelling.push_str(after);
        if spelling != word {
            each(&spelling);
        }
    };
    for (at, letter) in word.char_indices().skip(1) {
        let (before, after) = (&word[..at], &word[at + letter.len_utf8()..]);
        offer(before, &[], after);
        if let Some(next) = after.chars().next() {
            offer(before, &[next, letter], &after[next.len_utf8()..]);
        }
        for &other in &alphabet {
            offer(before, &[other, letter], after);
            if letters.len() >= LONG_WORD {
                offer(before, &[other], after);
            }
        }
    }
}

/// The term with its hiragana as katakana, and the other way round. `None` if it has neither.
pub fn in_other_kana(term: &str) -> Option<String> {
    let other = |c: char| match c {
        'ぁ'..='ゖ' => char::from_u32(c as u32 + KANA_GAP),
        'ァ'..='ヶ' => char::from_u32(c as u32 - KANA_GAP),
        _ => None,
    };
    term.contains(|c| other(c).is_some()).then(|| term.chars().map(|c| other(c).unwrap_or(c)).collect())
}

/// Numbers that are written in groups, such as "(415) 555-0132": where each is, and its digits alone.
pub fn grouped_numbers(text: &str) -> Vec<(Range<usize>, String)> {
    let (bytes, mut found, mut end) = (text.as_bytes(), Vec::new(), 0);
    let run = |from: usize, is_in: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| is_in(byte)).count()
    };
    while let Some(offset) = bytes[end..].iter().position(u8::is_ascii_digit) {
        let (start, mut groups) = (end + offset, Vec::new());
        let mut next = start;
        while next <= end + 2 || groups.is_empty() {
            let stop = run(next, u8::is_ascii_digit);
            if stop == next {
                break;
            }
            groups.push(&text[next..stop]);
            (end, next) = (stop, run(stop, |byte| b" -.()".contains(byte)));
        }
        let digits = groups.concat();
        let is_date = groups.len() == 3 && groups.iter().filter(|group| group.len() <= 2).count() == 2;
        if groups.len() > 1 && !is_date && DIGITS_OF_A_NUMBER.contains(&digits.len()) {
            found.push((start..end, digits));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_found_in_either_direction() {
        let reaches = |from: &str, to: &str| {
            let mut reached = false;
            each_slip(from, &mut |spelling| reached |= spelling == to);
            reached
        };
        for (a, b) in [("pasport", "passport"), ("recieve", "receive"), ("seperate", "separate")] {
            assert!(reaches(a, b) && reaches(b, a), "{a}");
        }
        assert!(!reaches("horse", "house") && !reaches("cart", "card"));
    }

    #[test]
    fn groups_of_digits_are_joined_unless_they_are_a_date() {
        let digits = |text| grouped_numbers(text).into_iter().map(|found| found.1).collect::<Vec<_>>();
        assert_eq!(digits("(415) 555-0132, or 020 7946 0018."), ["4155550132", "02079460018"]);
        assert!(digits("On 2026-03-04 we paid 12 500 for 4155550132").is_empty());
    }
}
