//! Snapshots: the index of a run of a table's rows as one row, so that opening reads hundreds of rows and not 100,000s.
//!
//! They are only a cache. A snapshot is removed by the commit that changes any of its rows, and made again in
//! the background. Until a run of records is full, it has short snapshots, so that opening reads the text of only a few.

use std::ops::Range;

use super::head::Head;
use super::table::{Row, Table};

/// Rows in a snapshot, and in a short one. Every writer must know which snapshots hold a row, so these are part of the
/// format.
const ROWS: u32 = 1_024;
const TAIL_ROWS: u32 = 32;

fn size(snapshots: Table) -> u32 {
    if snapshots == Table::TailSnapshot { TAIL_ROWS } else { ROWS }
}

/// The long snapshots that a table may have.
pub fn all(table: Table, head: &Head) -> Vec<Row> {
    let snapshots = table.snapshots().first().filter(|_| table == Table::Record || head.model.is_some());
    snapshots.map_or(Vec::new(), |table| (0..head.next_record / ROWS).map(|run| Row(*table, run)).collect())
}

/// The short snapshots that the run of records which begins at `first` may have.
pub fn tail_of(first: u32, head: &Head) -> Vec<Row> {
    let runs = first / TAIL_ROWS..head.next_record.min(first + ROWS) / TAIL_ROWS;
    runs.map(|run| Row(Table::TailSnapshot, run)).collect()
}

/// The snapshots that may hold a row.
pub fn covering(Row(table, number): Row, head: &Head) -> impl Iterator<Item = Row> + use<> {
    let next = head.next_record;
    let snapshots = table.snapshots().iter().map(move |snapshots| Row(*snapshots, number / size(*snapshots)));
    snapshots.filter(move |snapshot| snapshot.1 < next / size(snapshot.0))
}

/// The numbers of the rows that a snapshot holds.
pub fn numbers(Row(snapshots, run): Row) -> Range<u32> {
    run * size(snapshots)..(run + 1) * size(snapshots)
}
