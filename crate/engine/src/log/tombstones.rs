//! Tombstones: the hashes of erased ids, which keep an import or the middleware from bringing those records back.
//!
//! A tombstone has its record's number, or a new one. They reach the index when a command first needs them.

use std::ops::Range;

use super::head::Head;
use super::table::{Row, Table, unframe};
use super::{Log, Transaction};
use crate::error::Result;
use crate::ids::Seq;
use crate::store::Write;

impl Transaction {
    pub fn put_tombstone(&mut self, seq: Seq, hash: u64) {
        self.put(Row(Table::Tombstone, seq.0), hash.to_le_bytes().to_vec());
    }
}

/// Tombstones for which a full store had no room. This handle honours them, and its next commit stores them.
#[derive(Default)]
pub struct Unwritten {
    /// The identity of the store that they belong to. `clear` changes it, which discards them.
    identity: String,
    rows: Vec<(Row, Vec<u8>)>,
}

impl Unwritten {
    pub fn keep<'a>(&mut self, head: &Head, rows: impl Iterator<Item = (Row, &'a [u8])>) {
        if self.identity != head.identity {
            *self = Self { identity: head.identity.clone(), rows: Vec::new() };
        }
        self.rows.extend(rows.map(|(row, value)| (row, value.to_vec())));
    }

    pub fn put(&self, head: &Head, writes: &mut Vec<Write>) {
        self.rows(head).iter().for_each(|(row, value)| row.put(value, writes));
    }

    fn rows(&self, head: &Head) -> &[(Row, Vec<u8>)] {
        if self.identity == head.identity { &self.rows } else { &[] }
    }
}

pub fn decode(row: &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(*row.first_chunk()?))
}

impl Log {
    /// Each one's hash and number.
    pub async fn tombstones_in(&self, rows: Range<u32>) -> Result<Vec<(u64, Seq)>> {
        let unwritten = self.unwritten.rows(&self.head).iter().filter(|(row, _)| rows.contains(&row.1));
        let mut hashes: Vec<_> =
            unwritten.filter_map(|(row, value)| Some((decode(value)?, Seq(row.1)))).collect();
        let mut visit =
            |seq, framed: &[u8]| hashes.extend(unframe(framed).and_then(decode).zip(Some(Seq(seq))));
        self.port.each_row(Table::Tombstone, rows, &mut visit).await?;
        Ok(hashes)
    }
}
