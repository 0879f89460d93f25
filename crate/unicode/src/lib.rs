//! Unicode normalisation (UAX #15), case and categories, with the results of `unicode-normalization`, `std`
//! and `unicode_categories`.
//!
//! Their tables hardly compress, and both wasm modules would carry them. The build
//! script packs the same data into tables that do.

mod characters;
mod table;

pub use characters::{Category, category, lower_case, lower_case_of, simplified};
use table::{CANONICAL, COMPATIBLE, MARKS, PAIRS};

// A Hangul syllable is a leading consonant, a vowel and perhaps a trailing consonant.
const SYLLABLE: u32 = 0xac00;
const LEAD: u32 = 0x1100;
const VOWEL: u32 = 0x1161;
const TRAIL: u32 = 0x11a7;
const LEADS: u32 = 19;
const VOWELS: u32 = 21;
const TRAILS: u32 = 28;

/// Whether the general category is Mark.
pub fn is_combining_mark(c: char) -> bool {
    c >= '\u{300}' && MARKS.get(c).is_some()
}

/// Gives `emit` each part of the full canonical decomposition.
pub fn decompose_canonical(c: char, mut emit: impl FnMut(char)) {
    if c.is_ascii() {
        emit(c);
    } else if let Some(n) = offset(c, SYLLABLE, LEADS * VOWELS * TRAILS) {
        let parts = [LEAD + n / TRAILS / VOWELS, VOWEL + n / TRAILS % VOWELS, TRAIL + n % TRAILS];
        chars(&parts[..if n.is_multiple_of(TRAILS) { 2 } else { 3 }]).for_each(emit);
    } else {
        chars(CANONICAL.get(c).unwrap_or(&[c.into()])).for_each(emit);
    }
}

pub fn nfd(text: impl Iterator<Item = char>) -> Vec<char> {
    let mut parts = Vec::new();
    text.for_each(|c| decompose_canonical(c, |part| parts.push(part)));
    order_marks(&mut parts);
    parts
}

pub fn nfkc(text: impl Iterator<Item = char>) -> Vec<char> {
    let mut parts = Vec::new();
    text.for_each(|c| push_compatible(c, &mut parts));
    order_marks(&mut parts);
    compose_all(&parts)
}

fn push_compatible(c: char, parts: &mut Vec<char>) {
    match COMPATIBLE.get(c) {
        Some(found) => parts.extend(chars(found)),
        None => decompose_canonical(c, |part| parts.push(part)),
    }
}

/// Puts each run of marks in order of class. There are under 60 classes, so a pass for each is linear.
fn order_marks(parts: &mut [char]) {
    for run in parts.split_mut(|c| class(*c) == 0).filter(|run| run.len() > 1) {
        let marks: Vec<_> = run.iter().map(|c| (class(*c), *c)).collect();
        let (mut places, mut done) = (run.iter_mut(), 0);
        while let Some(next) = marks.iter().map(|mark| mark.0).filter(|class| *class > done).min() {
            marks.iter().filter(|mark| mark.0 == next).zip(&mut places).for_each(|(mark, c)| *c = mark.1);
            done = next;
        }
    }
}

fn compose_all(parts: &[char]) -> Vec<char> {
    let mut composed = Vec::with_capacity(parts.len());
    let (mut starter, mut last_class) = (None, 0);
    for &c in parts {
        let class = class(c);
        if let Some(at) = starter
            && (last_class == 0 || last_class < class)
            && let Some(both) = compose(composed[at], c)
        {
            composed[at] = both;
            continue;
        }
        if class == 0 {
            starter = Some(composed.len());
        }
        last_class = class;
        composed.push(c);
    }
    composed
}

fn compose(first: char, second: char) -> Option<char> {
    let both = if let Some(vowel) = offset(second, VOWEL, VOWELS) {
        SYLLABLE + (offset(first, LEAD, LEADS)? * VOWELS + vowel) * TRAILS
    } else if let Some(trail) = offset(second, TRAIL + 1, TRAILS - 1) {
        SYLLABLE + offset(first, SYLLABLE, LEADS * VOWELS * TRAILS).filter(|n| n % TRAILS == 0)? + trail + 1
    } else {
        PAIRS.get(second)?.as_chunks::<2>().0.iter().find(|pair| pair[0] == first as u32)?[1]
    };
    char::from_u32(both)
}

fn class(c: char) -> u32 {
    if c < '\u{300}' { 0 } else { MARKS.get(c).map_or(0, |row| row[0]) }
}

fn offset(c: char, first: u32, count: u32) -> Option<u32> {
    u32::from(c).checked_sub(first).filter(|offset| *offset < count)
}

fn chars(numbers: &[u32]) -> impl Iterator<Item = char> {
    numbers.iter().filter_map(|number| char::from_u32(*number))
}
