//! Mutes keep a fact about which the user has decided from being extracted a second time.
//!
//! A mute lists where in its message the fact's words first occur. That recognises the fact in other words too, and
//! stores no text.

use super::support::{all_stems, stems};
use crate::language::spellings::each_slip;

/// In place of a position: an edit has taken the word out.
const GONE: u32 = u32::MAX;

pub fn mute_of(fact: &str, message: &str) -> Vec<u32> {
    let message = all_stems(message);
    let found = stems(fact).into_iter().filter_map(|stem| message.iter().position(|word| *word == stem));
    let mut positions: Vec<_> = found.map(|position| position as u32).collect();
    positions.sort_unstable();
    positions
}

/// Whether a fact rests on mostly the same words of a message as a muted one did.
pub fn is_muted(fact: &str, message: &str, mutes: &[Vec<u32>]) -> bool {
    let own = if mutes.is_empty() { Vec::new() } else { mute_of(fact, message) };
    mutes.iter().any(|muted| {
        let shared = muted.iter().filter(|position| own.contains(position)).count();
        // Both are empty for a fact that came of a bare "yes".
        shared * 2 > muted.len() || shared == own.len() && (shared > 0 || muted.is_empty())
    })
}

/// Moves mutes to the message's new text. A word whose spelling was mended is still the same word.
pub fn carry_over(mutes: &mut [Vec<u32>], old: &str, new: &str) {
    let (old, new) = (all_stems(old), all_stems(new));
    let place = |word: &str| new.iter().position(|other| other == word);
    for position in mutes.iter_mut().flatten() {
        let Some(word) = old.get(*position as usize) else { continue };
        let mut found = place(word);
        each_slip(word, &mut |slip| found = found.or_else(|| place(slip)));
        *position = found.map_or(GONE, |found| found as u32);
    }
}
