//! Snapshots: a run of a table's rows as one row, so that opening reads hundreds of rows and not 100,000s.
//!
//! They are only a cache. A snapshot is removed by the commit that changes any of its rows, and made again in
//! the background. That of records is their digest; the others are their rows, one after another.

use std::ops::Range;

use purrsist_scan::{Packer, Unpacker};

use super::head::Head;
use super::table::{Row, Table};
use crate::index::Index;
use crate::time::TimeZone;

/// Rows in a snapshot. Every writer must know which snapshot holds a row, so this is part of the format.
const ROWS: u32 = 1_024;

/// How many runs of a table's rows can get no new row.
fn complete(table: Table, head: &Head) -> u32 {
    (if table == Table::Word { head.next_number } else { head.next_record }) / ROWS
}

/// The snapshots that a table may have.
pub fn all(table: Table, head: &Head) -> Vec<Row> {
    let snapshots = table.snapshots().filter(|_| table == Table::Record || head.model.is_some());
    snapshots
        .map_or(Vec::new(), |snapshots| (0..complete(table, head)).map(|run| Row(snapshots, run)).collect())
}

/// The snapshot that may hold a row.
pub fn covering(Row(table, number): Row, head: &Head) -> Option<Row> {
    Some(Row(table.snapshots()?, number / ROWS)).filter(|snapshot| snapshot.1 < complete(table, head))
}

/// The numbers of the rows that a snapshot holds.
pub fn numbers(Row(_, run): Row) -> Range<u32> {
    run * ROWS..(run + 1) * ROWS
}

/// A snapshot of rows. A damaged row has no value.
pub fn make(table: Table, rows: &[(u32, Option<Vec<u8>>)], zone: &dyn TimeZone) -> Vec<u8> {
    if table == Table::Record {
        return Index::digest(rows, zone);
    }
    let mut packer = Packer::default();
    for (number, value) in rows {
        packer.number((*number).into());
        packer.bytes(value.as_deref().unwrap_or_default());
    }
    packer.0
}

/// Gives a snapshot's rows to the index, unless it cannot be used.
pub fn load(index: &mut Index, snapshot: Row, bytes: &[u8], zone: &dyn TimeZone) -> bool {
    let table = match snapshot.0 {
        Table::VectorsSnapshot => Table::Vectors,
        Table::WordSnapshot => Table::Word,
        _ => Table::Record,
    };
    let is_loaded = if table == Table::Record {
        index.load_digest(numbers(snapshot), bytes, zone)
    } else {
        let mut rows = Unpacker::new(bytes);
        while rows.has_more() {
            index.put(Row(table, rows.number() as u32), Some(rows.bytes()), zone);
        }
        rows.is_intact()
    };
    if is_loaded {
        index.snapshots.insert(snapshot);
    }
    is_loaded
}
