//! Making the snapshots that are missing, one to a command. It needs no lease: the commit's guard is enough.

use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::ids::Seq;
use crate::store::snapshot;
use crate::store::table::{Row, Table, unframe};

/// A run of rows that is larger gets no snapshot, and is loaded row by row.
const MOST_BYTES: u64 = 8 << 20;

impl Engine {
    /// Returns whether there was one to make.
    pub(crate) async fn snapshot(&mut self) -> Result<bool> {
        let Some((table, row)) = self.missing_snapshot().filter(|_| !self.jobs.store_is_full) else {
            return Ok(false);
        };
        let mut rows = Vec::new();
        let mut keep = |number, framed: &[u8]| rows.push((number, unframe(framed).map(<[u8]>::to_vec)));
        self.port.each_row(table, snapshot::numbers(row), &mut keep).await?;
        let mut transaction = self.transaction();
        transaction.put(row, snapshot::make(table, &rows, &*self.zone));
        match self.commit(transaction).await {
            // The room that is left is better spent on records.
            Err(error) if error.code == Code::StorageFull => self.jobs.store_is_full = true,
            // Another handle wrote first. Callers get their turn before the next try.
            Err(_) if std::mem::take(&mut self.stale) => {}
            outcome => outcome?,
        }
        Ok(true)
    }

    fn missing_snapshot(&self) -> Option<(Table, Row)> {
        for table in Table::INDEXED {
            for row in snapshot::all(table, &self.head) {
                if !self.index.snapshots.contains(&row) && self.is_worth_a_snapshot(table, row) {
                    return Some((table, row));
                }
            }
        }
        None
    }

    fn is_worth_a_snapshot(&self, table: Table, row: Row) -> bool {
        let numbers = snapshot::numbers(row);
        // The next vector would outdate it.
        let is_changing = self.index.unembedded.range(Seq(numbers.start)..Seq(numbers.end)).next().is_some();
        if table == Table::Vectors && is_changing {
            return false;
        }
        let dimensions = self.head.model.as_ref().map_or(0, |model| model.dimensions as u64);
        let sizes = numbers.filter_map(|seq| self.index.get(Seq(seq))).map(|entry| match table {
            Table::Record => u64::from(entry.bytes),
            Table::Vectors => entry.text.slots.len() as u64 * dimensions,
            _ => 0,
        });
        sizes.sum::<u64>() <= MOST_BYTES
    }
}
