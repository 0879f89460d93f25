//! Tombstones: the hashes of erased ids, which keep an import from bringing those records back.
//!
//! Only an import needs them, so they reach the index when one begins, and stay while no other handle writes.

use std::ops::Range;

use super::Transaction;
use super::table::{Row, Table, unframe};
use crate::engine::Engine;
use crate::error::Result;
use crate::ids::Seq;

impl Transaction {
    pub fn put_tombstone(&mut self, seq: Seq, hash: u64) {
        self.put(Row(Table::Tombstone, seq.0), hash.to_le_bytes().to_vec());
    }
}

pub fn decode(row: &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(*row.first_chunk()?))
}

impl Engine {
    /// Must come before [`Index::was_erased`](crate::index::Index::was_erased).
    pub(crate) async fn load_tombstones(&mut self) -> Result<()> {
        if self.index.tombstones.is_none() {
            self.index.tombstones = Some(self.tombstones_in(0..u32::MAX).await?.into_iter().collect());
        }
        Ok(())
    }

    pub(crate) async fn tombstones_in(&self, rows: Range<u32>) -> Result<Vec<u64>> {
        let mut hashes = Vec::new();
        let mut visit = |_, framed: &[u8]| hashes.extend(unframe(framed).and_then(decode));
        self.port.each_row(Table::Tombstone, rows, &mut visit).await?;
        Ok(hashes)
    }
}
