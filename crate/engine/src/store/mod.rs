//! The contract with a host's store, which only orders and compares bytes.
//!
//! Identity, revisions and the list of changes are rows that the `log` writes, so no store can get them wrong.

mod memory;
pub(crate) mod port;
pub(crate) mod vault;

pub use memory::MemoryStore;
use serde::Serialize;

use crate::error::Result;

/// An ordered map of bytes that holds one user's memory. [`MemoryStore`] is the shortest implementation.
///
/// Values stay under 1 MB. Fail with [`StorageFull`](crate::Code::StorageFull) when there is no room, and otherwise
/// with [`StorageFailed`](crate::Code::StorageFailed). A store that cannot block answers [`Step`](crate::Step)s instead.
pub trait Store {
    /// One value for each key, all read at one instant.
    fn get(&mut self, keys: &[Vec<u8>]) -> Result<Vec<Option<Vec<u8>>>>;

    /// The first keys of a range in ascending order, with their values.
    fn scan(&mut self, range: Range) -> Result<Vec<(Vec<u8>, Vec<u8>)>>;

    /// Applies a batch atomically and durably. If its guard does not hold, writes nothing and returns `false`.
    fn commit(&mut self, batch: Batch) -> Result<bool>;
}

/// Up to `limit` entries from `start` to before `end`.
#[derive(Clone, Debug, Serialize)]
pub struct Range {
    /// The first key that may be returned.
    #[serde(with = "serde_bytes")]
    pub start: Vec<u8>,
    /// The first key that may not.
    #[serde(with = "serde_bytes")]
    pub end: Vec<u8>,
    /// The most entries to return.
    pub limit: u32,
}

/// Writes that happen together, in order, and only if the guard holds.
#[derive(Clone, Debug, Serialize)]
pub struct Batch {
    /// Checked in the same transaction as the writes.
    pub guard: Guard,
    /// Applied in this order.
    pub writes: Vec<Write>,
    /// The store should leave no byte of what these writes remove.
    pub erases: bool,
}

/// The value that a key must hold. `None` means that it must be absent.
#[derive(Clone, Debug, Serialize)]
pub struct Guard {
    /// The key to look at.
    #[serde(with = "serde_bytes")]
    pub key: Vec<u8>,
    /// The bytes to compare its value with.
    #[serde(with = "serde_bytes")]
    pub value: Option<Vec<u8>>,
}

/// One change to the store.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Write {
    /// Sets a key.
    Put {
        /// The key to set.
        #[serde(with = "serde_bytes")]
        key: Vec<u8>,
        /// Its new value.
        #[serde(with = "serde_bytes")]
        value: Vec<u8>,
    },
    /// Removes a key, if it is there.
    Delete {
        /// The key to remove.
        #[serde(with = "serde_bytes")]
        key: Vec<u8>,
    },
    /// Removes every key of a range.
    DeleteRange {
        /// The first key to remove.
        #[serde(with = "serde_bytes")]
        start: Vec<u8>,
        /// The first key to keep.
        #[serde(with = "serde_bytes")]
        end: Vec<u8>,
    },
}
