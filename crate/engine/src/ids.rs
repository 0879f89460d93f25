//! Identifiers: the public ones that are unique across devices, and the store's own numbers.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::xxh64;

use crate::time::Time;

/// A record's number in its store. Numbers rise in the order of writing and are never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Seq(pub u32);

impl Seq {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub fn hash(bytes: &[u8]) -> u64 {
    xxh64(bytes, 0)
}

/// Makes ids from the randomness that the host gave this handle.
pub struct Ids {
    seed: [u8; 16],
    count: u64,
}

impl Ids {
    pub fn new(seed: [u8; 16]) -> Self {
        Self { seed, count: 0 }
    }

    /// A token that no other handle makes.
    pub fn token(&mut self) -> String {
        format!("{:016x}", self.draw())
    }

    /// A version 7 UUID. One handle's ids sort in the order of their making, so ties in a ranking
    /// fall the same way when the same history is added again.
    pub fn uuid(&mut self, now: Time) -> String {
        let random = self.draw();
        let (millis, count) = (now.0.unsigned_abs(), self.count);
        format!(
            "{:08x}-{:04x}-7{:03x}-{:04x}-{:012x}",
            (millis >> 16) & 0xffff_ffff,
            millis & 0xffff,
            (count >> 14) & 0xfff,
            0x8000 | (count & 0x3fff),
            random >> 16
        )
    }

    fn draw(&mut self) -> u64 {
        self.count += 1;
        xxh64(&self.seed, self.count)
    }
}
