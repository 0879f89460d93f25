//! What the classifiers see of a sentence: hashes of its words, their pairs, and how it starts and ends.

use crate::words::{is_unspaced, words};

/// With about 10,000 features in the table, one unknown feature in 200 is mistaken for a known one.
const HASH_BITS: u32 = 21;
/// Beginnings and endings stand in for stems, in any language and despite most typos.
const BEGINNING: usize = 4;
const ENDING: usize = 3;
/// The squares of a sentence's values add up to this.
const SQUARES: f32 = 5.0;

pub struct Features {
    /// In order, and each once.
    pub hashes: Vec<u32>,
    /// The value of each. It is lower in a long sentence, which would otherwise always be judged with certainty.
    pub value: f32,
}

/// FNV-1a, which can go on from an earlier hash.
fn hash(start: u32, bytes: &[u8]) -> u32 {
    bytes.iter().fold(start ^ 0x811c_9dc5, |hash, byte| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193))
}

impl Features {
    pub fn of(sentence: &str) -> Self {
        let (mut hashes, mut count) = (Vec::new(), 0u32);
        let (mut before, mut last) = (hash(0, b"start"), 0);
        words(sentence, |term| {
            let has_digit = term.bytes().any(|byte| byte.is_ascii_digit());
            let word = hash(0, if has_digit { b"0" } else { term.as_bytes() });
            hashes.push(word);
            last = word;
            let mut starts = term.char_indices().map(|(at, _)| at);
            if is_unspaced(term) {
                // Such a script gives pairs of characters already.
                if starts.nth(1).is_some() {
                    hashes.extend((count <= 1).then(|| hash(1, term.as_bytes())));
                    return;
                }
                hashes.extend((count == 0).then(|| hash(1, term.as_bytes())));
            } else {
                if let Some(end) = starts.nth(BEGINNING).filter(|_| !has_digit) {
                    let ending = term.char_indices().nth_back(ENDING - 1).map_or(0, |(at, _)| at);
                    hashes.extend([hash(2, &term.as_bytes()[..end]), hash(3, &term.as_bytes()[ending..])]);
                }
                hashes.push(hash(before, term.as_bytes()));
            }
            (before, count) = (word, count + 1);
        });
        let asks = u8::from(sentence.contains(['?', '？'])) + 2 * u8::from(sentence.ends_with([':', '：']));
        let length = (count + 1).ilog2().min(5) as u8;
        hashes.extend([hash(last, b"end"), hash(4, &[asks]), hash(5, &[length])]);
        hashes.iter_mut().for_each(|hash| *hash = hash.wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS));
        hashes.sort_unstable();
        hashes.dedup();
        Self { value: (SQUARES / hashes.len() as f32).sqrt(), hashes }
    }
}
