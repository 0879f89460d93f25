//! Damaged records in an erasure. No read shows them, but their bytes may still hold the text that is to go.

use crate::error::Result;
use crate::ids::{Seq, hash};
use crate::index::entry::Entry;
use crate::index::{Index, Replica};
use crate::log::table::{Row, Table, unchecked};

pub(super) struct Damaged {
    pub seq: Seq,
    /// For its tombstone, if the id can still be read.
    pub id_hash: Option<u64>,
}

/// The damaged records that `is_meant` picks by what is left of them, and those too ruined to be asked about.
pub async fn damaged_records(replica: &Replica, is_meant: impl Fn(&Entry) -> bool) -> Result<Vec<Damaged>> {
    let mut meant = Vec::new();
    for &seq in &replica.index.damaged {
        let Some(framed) = replica.log.port.rows(&[Row(Table::Record, seq.0)]).await?.pop().flatten() else {
            continue;
        };
        // An index of its own keeps the unchecked values out of the real one.
        let mut remains = Index::default();
        remains.put(Row(Table::Record, seq.0), Some(unchecked(&framed)), &*replica.zone);
        let entry = remains.get(seq);
        if entry.is_none_or(&is_meant) {
            meant.push(Damaged { seq, id_hash: entry.map(|entry| hash(entry.id.as_bytes())) });
        }
    }
    Ok(meant)
}
