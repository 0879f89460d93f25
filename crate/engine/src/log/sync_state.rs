//! What a store remembers of its relay. It is part of the head, and only a store that has synced has it.

use std::fmt::{self, Display};
use std::ops::BitXor;
use std::rc::Rc;
use std::str::FromStr;

use macro_rules_attribute::apply;
use purrsist_cipher::Key;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::Log;
use crate::ids::Seq;
use crate::time::Time;

/// What a relay knows an operation by: a keyed hash. The XOR of a set of names is the set's **digest**.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr,
)]
pub struct Name(pub u128);

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&hex::encode(self.0.to_be_bytes()))
    }
}

impl FromStr for Name {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut bytes = [0; 16];
        hex::decode_to_slice(text, &mut bytes).map(|()| Self(u128::from_be_bytes(bytes)))
    }
}

impl BitXor for Name {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

#[apply(stored)]
#[derive(Debug, Default, PartialEq)]
pub struct SyncState {
    /// The key with which the relay was last reached. It outlives the store's own, until the relay has the new one.
    pub secret: String,
    /// Since the store was last compared with the relay, every change has gone to the outbox and into `digest`.
    pub is_tracked: bool,
    /// The relay's position up to which its blobs have been read.
    pub cursor: u64,
    /// That of all the store's operations.
    pub digest: Name,
    /// How many rows the outbox has ever had, and how many entries it has now.
    pub outbox_rows: u32,
    pub unsent: usize,
    /// The last revision at which nothing was unsent.
    pub sent_at: u32,
    /// How far this device's clock is ahead of the relay's, if that is far.
    pub ahead_ms: i64,
    pub unsettled: Option<Unsettled>,
    pub claims: Vec<Claim>,
}

/// Operations have arrived, and what they mean for this device's own has not been worked out yet.
#[apply(stored)]
#[derive(Copy, Debug, Default, PartialEq)]
pub struct Unsettled {
    /// The first record and the first revision that came with them.
    pub first: u32,
    pub revision: u32,
    /// They came during a comparison, so the outbox may have them too.
    pub were_compared: bool,
    pub has_erasures: bool,
    pub has_facts: bool,
}

/// Records that came from a device with an LLM. They are left to that device for a while.
#[apply(stored)]
#[derive(Copy, Debug, PartialEq)]
pub struct Claim {
    pub first: u32,
    pub end: u32,
    pub until: Time,
}

impl SyncState {
    /// How long the record is still left to another device.
    pub fn claimed_for(&self, seq: Seq, now: Time) -> Option<i64> {
        let claim = self.claims.iter().find(|claim| (claim.first..claim.end).contains(&seq.0))?;
        Some(claim.until.0 - now.0).filter(|ms| (1..=Claim::MS).contains(ms))
    }
}

impl Claim {
    pub const MS: i64 = 300_000;
}

impl Log {
    /// The key that names operations, if each change must go to the outbox.
    pub fn tracking_key(&self) -> Option<Rc<Key>> {
        let (state, key) = self.head.sync.as_ref().zip(self.port.vault.key.as_ref())?;
        (state.is_tracked && state.secret == key.secret() && !self.unlogged).then(|| key.clone())
    }
}
