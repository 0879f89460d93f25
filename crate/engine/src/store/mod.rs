//! The contract with a host's store, and the format that the engine keeps in it.
//!
//! A store only orders and compares bytes. Identity, revisions and the change log are rows that the
//! engine writes, so no store can get them wrong. `docs/storage.md` describes the format.

mod catch_up;
mod commit;
pub(crate) mod head;
mod memory;
mod rows;
pub(crate) mod snapshot;
pub(crate) mod table;

use serde::Serialize;

pub(crate) use catch_up::Noticed;
pub(crate) use commit::Transaction;
pub use memory::MemoryStore;

/// Up to `limit` entries from `start` to before `end`.
#[derive(Clone, Debug, Serialize)]
pub struct Range {
    #[serde(with = "serde_bytes")]
    pub start: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub end: Vec<u8>,
    pub limit: u32,
}

/// Writes that happen together, in order, and only if the guard holds.
#[derive(Clone, Debug, Serialize)]
pub struct Batch {
    pub guard: Guard,
    pub writes: Vec<Write>,
    /// The store should leave no byte of what these writes remove.
    pub erases: bool,
}

/// The value that a key must hold. `None` means that it must be absent.
#[derive(Clone, Debug, Serialize)]
pub struct Guard {
    #[serde(with = "serde_bytes")]
    pub key: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub value: Option<Vec<u8>>,
}

/// One change to the store. A range ends before `end`.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Write {
    Put {
        #[serde(with = "serde_bytes")]
        key: Vec<u8>,
        #[serde(with = "serde_bytes")]
        value: Vec<u8>,
    },
    Delete {
        #[serde(with = "serde_bytes")]
        key: Vec<u8>,
    },
    DeleteRange {
        #[serde(with = "serde_bytes")]
        start: Vec<u8>,
        #[serde(with = "serde_bytes")]
        end: Vec<u8>,
    },
}
