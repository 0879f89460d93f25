//! Snapshots: a run of a table's rows as one row, so that opening reads hundreds of rows and not 100,000s.
//!
//! They are only a cache. A snapshot is removed by the commit that changes any of its rows, and made again in
//! the background.

use std::ops::Range;

use super::head::Head;
use super::table::{Row, Table};

/// Rows in a snapshot. Every writer must know which snapshot holds a row, so this is part of the format.
const ROWS: u32 = 1_024;

/// How many of a table's runs of `ROWS` rows are full, and so can have a snapshot.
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
