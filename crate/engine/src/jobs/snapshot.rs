//! What makes the next opening quick, one piece to a command: the snapshots that are missing, fuller rows of words, and
//! the trial of the vectors' signs. It needs no lease: the commit's guard is enough.

use super::Jobs;
use super::hnsw::BACKLOG;
use crate::error::{Code, Result};
use crate::ids::Seq;
use crate::index::{Index, Replica, Transaction};
use crate::log::snapshot::{all, numbers, tail_of};
use crate::log::table::{Row, Table, unframe};

/// A run of rows that is larger gets no snapshot, and is loaded row by row.
const MOST_BYTES: u64 = 8 << 20;

/// Returns whether there was anything to do.
pub async fn snapshot(replica: &mut Replica, jobs: &mut Jobs) -> Result<bool> {
    let mut transaction = replica.transaction();
    // A store whose upgrade has stopped is full too.
    if jobs.store_is_full || replica.log.head.upgrade.is_some() || !prepare(replica, &mut transaction).await?
    {
        return Ok(false);
    }
    match replica.commit(transaction).await {
        // The room that is left is better spent on records.
        Err(error) if error.code == Code::StorageFull => jobs.store_is_full = true,
        // Another handle wrote first. Callers get their turn before the next try.
        Err(_) if std::mem::take(&mut replica.log.stale) => {}
        outcome => outcome?,
    }
    Ok(true)
}

async fn prepare(replica: &Replica, transaction: &mut Transaction) -> Result<bool> {
    let (index, head) = (&replica.index, &replica.log.head);
    let is_missing = |row: &Row| !index.snapshots.contains(row);
    // The next vector would outdate it.
    let is_settled = |row: &Row| !index.unembedded.has_any(numbers(*row));
    if let Some(row) = missing_record_snapshot(replica) {
        let mut rows = Vec::new();
        let mut keep = |number, framed: &[u8]| rows.push((number, unframe(framed).map(<[u8]>::to_vec)));
        replica.log.port.each_row(Table::Record, numbers(row), &mut keep).await?;
        transaction.put(row, Index::record_snapshot(&rows, &*replica.zone));
        if row.0 == Table::RecordSnapshot {
            tail_of(numbers(row).start, head).into_iter().for_each(|short| transaction.remove(short));
        }
    } else if let Some(row) = all(Table::Vectors, head).into_iter().filter(is_missing).find(is_settled) {
        transaction.put(row, index.vector_snapshot(numbers(row)));
    } else if !index.join_word_rows(transaction) {
        let is_due = head.signs.is_none() && index.unembedded.len() <= BACKLOG;
        transaction.head.signs = if is_due { replica.try_signs().await? } else { None };
        return Ok(transaction.head.signs.is_some());
    }
    Ok(true)
}

/// A run gets short snapshots while it is not full, or if it is too large for a long one.
fn missing_record_snapshot(replica: &Replica) -> Option<Row> {
    let (index, head) = (&replica.index, &replica.log.head);
    let is_missing = |row: &Row| !index.snapshots.contains(row);
    let fits = |row: &Row| {
        let outlines = numbers(*row).filter_map(|seq| index.entries.outline(Seq(seq)));
        outlines.map(|outline| u64::from(outline.bytes[0])).sum::<u64>() <= MOST_BYTES
    };
    let short = |first: u32| tail_of(first, head).into_iter().filter(is_missing).find(fits);
    let full = all(Table::Record, head);
    let long = |row: &Row| Some(*row).filter(fits).or_else(|| short(numbers(*row).start));
    let last = full.last().map_or(0, |row| numbers(*row).end);
    full.iter().filter(|row| is_missing(row)).find_map(long).or_else(|| short(last))
}
