//! Making the snapshots that are missing, one to a command. It needs no lease: the commit's guard is enough.

use super::Jobs;
use crate::error::{Code, Result};
use crate::ids::Seq;
use crate::index::Replica;
use crate::index::snapshot::make;
use crate::log::snapshot;
use crate::log::table::{Row, Table, unframe};

/// A run of rows that is larger gets no snapshot, and is loaded row by row.
const MOST_BYTES: u64 = 8 << 20;

/// Returns whether there was one to make.
pub async fn snapshot(replica: &mut Replica, jobs: &mut Jobs) -> Result<bool> {
    // A store whose upgrade has stopped is full too.
    let has_room = !jobs.store_is_full && replica.log.head.upgrade.is_none();
    let Some((table, row)) = missing_snapshot(replica).filter(|_| has_room) else {
        return Ok(false);
    };
    let mut rows = Vec::new();
    let mut keep = |number, framed: &[u8]| rows.push((number, unframe(framed).map(<[u8]>::to_vec)));
    replica.log.port.each_row(table, snapshot::numbers(row), &mut keep).await?;
    let mut transaction = replica.transaction();
    transaction.put(row, make(table, &rows, &*replica.zone));
    match replica.commit(transaction).await {
        // The room that is left is better spent on records.
        Err(error) if error.code == Code::StorageFull => jobs.store_is_full = true,
        // Another handle wrote first. Callers get their turn before the next try.
        Err(_) if std::mem::take(&mut replica.log.stale) => {}
        outcome => outcome?,
    }
    Ok(true)
}

fn missing_snapshot(replica: &Replica) -> Option<(Table, Row)> {
    for table in Table::INDEXED {
        for row in snapshot::all(table, &replica.log.head) {
            if !replica.index.snapshots.contains(&row) && is_worth_a_snapshot(replica, table, row) {
                return Some((table, row));
            }
        }
    }
    None
}

fn is_worth_a_snapshot(replica: &Replica, table: Table, row: Row) -> bool {
    let numbers = snapshot::numbers(row);
    // The next vector would outdate it.
    let is_changing = replica.index.unembedded.range(Seq(numbers.start)..Seq(numbers.end)).next().is_some();
    if table == Table::Vectors && is_changing {
        return false;
    }
    let dimensions = replica.log.head.model.as_ref().map_or(0, |model| model.dimensions as u64);
    let sizes = numbers.filter_map(|seq| replica.index.get(Seq(seq))).map(|entry| match table {
        Table::Record => u64::from(entry.bytes),
        Table::Vectors => entry.text.slots.len() as u64 * dimensions,
        _ => 0,
    });
    sizes.sum::<u64>() <= MOST_BYTES
}
