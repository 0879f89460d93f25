//! Identifiers: the public ones that are unique across devices, and the store's own numbers.

use serde::{Deserialize, Serialize};
use uuid::Builder;
use xxhash_rust::xxh64::xxh64;

use crate::json::to_json;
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

/// The hash of a value's JSON, in hex.
pub fn fingerprint(value: &impl Serialize) -> String {
    format!("{:x}", hash(to_json(value).as_bytes()))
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
        // The count takes the 12 bits after the UUID's version and the 14 after its variant.
        let (high, low) = ((self.count >> 14) as u16, (self.count & 0x3fff) as u16);
        let rest = u128::from(high) << 64 | u128::from(low) << 48 | u128::from(random >> 16);
        let [_, _, _, _, _, _, rest @ ..] = rest.to_be_bytes();
        Builder::from_unix_timestamp_millis(now.0.unsigned_abs(), &rest).into_uuid().to_string()
    }

    fn draw(&mut self) -> u64 {
        self.count += 1;
        xxh64(&self.seed, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_of_one_millisecond_are_version_7_uuids_in_the_order_of_their_making() {
        let mut ids = Ids::new([7; 16]);
        // Enough for the count to carry past the variant's bits.
        let made: Vec<_> = (0..70_000).map(|_| ids.uuid(Time(0x0123_4567_89ab))).collect();
        assert!(made.is_sorted_by(|a, b| a < b));
        assert!(made[0].starts_with("01234567-89ab-7000-8001-"));
        assert!(made[0x4000].starts_with("01234567-89ab-7001-8001-"));
    }
}
