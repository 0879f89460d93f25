//! Export and import of a whole memory. `docs/export.md` describes the format.
//!
//! An export is a journal: records, receipts and events in the order in which they were written, each naming only
//! what came before it, by id. So it can be replayed in pieces, and any beginning of it is a state that makes sense.

mod events;
pub mod export;
mod fields;
pub mod import;
mod markdown;
mod replay;

use std::ops::Range;

use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::store::table::{Table, unframe};

const VERSION: u32 = 1;

fn cleared() -> Error {
    Error::new(
        Code::StorageBusy,
        "The memory was cleared meanwhile, or the cursor is not its own. Start again.",
    )
}

impl Engine {
    /// The hashes of the ids that were erased.
    pub(crate) async fn tombstones(&self) -> Result<Vec<u64>> {
        self.tombstones_in(0..u32::MAX).await
    }

    async fn tombstones_in(&self, rows: Range<u32>) -> Result<Vec<u64>> {
        let mut hashes = Vec::new();
        let mut visit = |_, framed: &[u8]| {
            hashes.extend(unframe(framed).and_then(|row| Some(u64::from_le_bytes(*row.first_chunk()?))))
        };
        self.port.each_row(Table::Tombstone, rows, &mut visit).await?;
        Ok(hashes)
    }
}
