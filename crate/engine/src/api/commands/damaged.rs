//! Damaged records in an erasure. No read shows them, but their bytes may still hold the text that is to go.

use crate::error::Result;
use crate::ids::Seq;
use crate::index::Replica;
use crate::index::entry::Entry;
use crate::log::operation::Ref;
use crate::log::table::{Row, Table, unchecked};

pub(super) struct Damaged {
    pub seq: Seq,
    /// For its tombstone, if that can still be read.
    pub name: Option<Ref>,
}

/// The damaged records that `is_meant` picks by what is left of them, and those too ruined to be asked about.
pub async fn damaged_records(replica: &Replica, is_meant: impl Fn(&Entry) -> bool) -> Result<Vec<Damaged>> {
    let mut meant = Vec::new();
    for &seq in &replica.index.damaged {
        let Some(framed) = replica.log.port.rows(&[Row(Table::Record, seq.0)]).await?.pop().flatten() else {
            continue;
        };
        // An index of its own keeps the unchecked values out of the real one.
        let mut remains = replica.index.blank();
        remains.put(Row(Table::Record, seq.0), Some(unchecked(&framed)), &*replica.zone);
        let entry = remains.get(seq);
        if entry.is_none_or(&is_meant) {
            meant.push(Damaged { seq, name: entry.map(Entry::name) });
        }
    }
    Ok(meant)
}
