//! The lines of a vocabulary, found by their text.
//!
//! A `HashMap` with a string for each of 30,000 lines took a seventh of the model's loading. This table holds
//! only line numbers. No user's text is ever put into it, so a plain hash will do.

use std::ops::Range;

const EMPTY: u32 = u32::MAX;

pub struct Vocabulary {
    file: Vec<u8>,
    lines: Vec<Range<usize>>,
    /// Line numbers, each at the first free slot from its hash on. At least half are empty.
    slots: Vec<u32>,
    /// The length of the longest line.
    pub longest: usize,
}

impl Vocabulary {
    pub fn new(file: &[u8]) -> Self {
        let (mut lines, mut start, mut longest) = (Vec::new(), 0, 0);
        for line in file.split_inclusive(|&byte| byte == b'\n') {
            let ([text @ .., b'\r', b'\n'] | [text @ .., b'\n'] | text) = line;
            lines.push(start..start + text.len());
            (start, longest) = (start + line.len(), longest.max(text.len()));
        }
        let slots = vec![EMPTY; (2 * lines.len()).next_power_of_two()];
        let mut vocabulary = Self { file: file.to_vec(), lines, slots, longest };
        for id in 0..vocabulary.count() as u32 {
            let slot = vocabulary.slot(&[], vocabulary.line(id));
            vocabulary.slots[slot] = id;
        }
        vocabulary
    }

    pub fn count(&self) -> usize {
        self.lines.len()
    }

    /// The last line that is `prefix` and then `piece`.
    pub fn id(&self, prefix: &str, piece: &str) -> Option<u32> {
        Some(self.slots[self.slot(prefix.as_bytes(), piece.as_bytes())]).filter(|&id| id != EMPTY)
    }

    pub fn line(&self, id: u32) -> &[u8] {
        &self.file[self.lines[id as usize].clone()]
    }

    /// The slot that has such a line, or else the empty one where it would be.
    fn slot(&self, prefix: &[u8], piece: &[u8]) -> usize {
        let mut slot = fnv(fnv(0x811c_9dc5, prefix), piece) as usize;
        loop {
            slot &= self.slots.len() - 1;
            let id = self.slots[slot];
            if id == EMPTY || self.line(id).strip_prefix(prefix) == Some(piece) {
                return slot;
            }
            slot += 1;
        }
    }
}

fn fnv(mut hash: u32, bytes: &[u8]) -> u32 {
    for &byte in bytes {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    }
    hash
}
