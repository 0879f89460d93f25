//! Identifiers: those of records and operations, which are the same on every device, and one store's own numbers.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::Serialize;
use serde_with::{DeserializeFromStr, SerializeDisplay};
use uuid::Builder;
use xxhash_rust::xxh64::xxh64;

use crate::json::to_json;
use crate::time::Time;

/// A record's number in one store. Numbers rise in the order of arrival and are never used again. No operation has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seq(pub u32);

impl Seq {
    /// Stands for a record that is named, but is not here.
    pub const MISSING: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An operation's id, which also orders it among all others. It is written as 32 hexadecimal digits.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr,
)]
pub struct OpId {
    /// A hybrid logical clock: the writer's time, raised past every operation that its store had.
    pub clock: u64,
    /// Drawn when a handle opens, and never stored apart from its operations. So a copied store repeats no id.
    pub writer: u64,
}

impl OpId {
    /// The clock's reading at a time. It has 65,536 steps to the millisecond.
    pub fn clock_at(time: Time) -> u64 {
        Time::from(time.0).0.max(0).cast_unsigned() << 16
    }

    /// When it was made.
    pub fn time(self) -> Time {
        Time::from((self.clock >> 16).cast_signed())
    }
}

impl Display for OpId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", Key(self.clock), Key(self.writer))
    }
}

impl FromStr for OpId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let halves = text.split_at_checked(16).and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
        let (Key(clock), Key(writer)) = halves.ok_or("it must be 32 hexadecimal digits")?;
        Ok(Self { clock, writer })
    }
}

/// The hash of a record's id, which stands for the id in operations and tombstones.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr,
)]
pub struct Key(pub u64);

impl Key {
    pub fn of(id: &str) -> Self {
        Self(hash(id.as_bytes()))
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut digits = [0; 16];
        hex::encode_to_slice(self.0.to_be_bytes(), &mut digits).map_err(|_| fmt::Error)?;
        f.write_str(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Key {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut bytes = [0; 8];
        hex::decode_to_slice(text, &mut bytes).map_err(|_| "it must be 16 hexadecimal digits")?;
        Ok(Self(u64::from_be_bytes(bytes)))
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

    pub fn draw(&mut self) -> u64 {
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
