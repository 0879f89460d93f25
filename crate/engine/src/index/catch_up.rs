//! Any handle may be stale, so before each command it brings its index up to date with the store.

use std::ops::Range;

use super::Replica;
use crate::error::{Code, Error, Result};
use crate::ids::Seq;
use crate::log::head::Head;
use crate::log::rows::PAGE;
use crate::log::snapshot::{all, covering, numbers, tail_of};
use crate::log::table::{Row, Table, unframe};

/// A megabyte or two.
const SNAPSHOTS_AT_ONCE: usize = 6;

impl Replica {
    /// Rows may be newer than the head that was read first. That is harmless: such a state cannot
    /// commit, and the next catch-up reads those rows again.
    pub async fn catch_up(&mut self) -> Result<()> {
        let (head, bytes) = self.log.read_head().await?;
        if head.deletions > *self.deletions.get_or_insert(head.deletions) {
            self.index.empty();
            return Err(Error::new(
                Code::UserDeleted,
                "This user was deleted after the memory was opened. Open it again to start afresh.",
            ));
        }
        self.deletions = Some(head.deletions);
        let mut unreadable = self.unreadable.take();
        if self.loaded && bytes == self.log.head_bytes {
            unreadable.retain(|seq| self.index.kind(*seq).is_some());
            return if unreadable.is_empty() { Ok(()) } else { self.verify(&unreadable).await };
        }
        self.noticed.eviction |= bytes.is_none() && self.log.head_bytes.is_some();
        let rows = if self.loaded { self.log.changed_rows(&head).await? } else { None };
        if rows.is_none() && self.loaded {
            self.noticed.records.note_all();
        }
        match rows {
            Some(rows) => self.read_again(&rows).await?,
            None => self.load(&head).await?,
        }
        // The head is lost or damaged if records lie beyond it, and the next commit would write over them.
        if self.index.seq_limit() > head.next_record as usize && self.log.read_head().await?.1 == bytes {
            self.loaded = false;
            return Err(Head::unreadable());
        }
        self.index.settle(&*self.zone);
        self.index.signs_trial.set(self.index.signs_trial.get().or(head.signs));
        // A host that weighs the index must see now what the first search would add to it.
        if !self.loaded && self.index.needs_all_vectors() {
            self.read_vectors(&(0..self.index.passages.len() as u32).collect::<Vec<_>>()).await?;
        }
        (self.log.head, self.log.head_bytes, self.loaded) = (head, bytes, true);
        Ok(())
    }

    async fn read_again(&mut self, rows: &[Row]) -> Result<()> {
        for page in rows.chunks(PAGE) {
            for (row, framed) in page.iter().zip(self.log.port.rows(page).await?) {
                self.noticed.records.note(*row, &self.index);
                match framed {
                    Some(framed) => self.index.put(*row, unframe(&framed), &*self.zone),
                    None => self.index.remove(*row),
                }
                self.noticed.records.note(*row, &self.index);
            }
        }
        Ok(())
    }

    async fn load(&mut self, head: &Head) -> Result<()> {
        self.loaded = false;
        self.index.empty();
        self.index.change_model(head.model.as_ref());
        self.index.entries.reserve(head.next_record as usize);
        self.index.upgrade = head.upgrade.unwrap_or_default();
        for table in Table::INDEXED {
            // Everything before this row has been loaded.
            let mut next = 0;
            for snapshots in all(table, head).chunks(SNAPSHOTS_AT_ONCE) {
                for (row, framed) in snapshots.iter().zip(self.log.port.rows(snapshots).await?) {
                    if !self.load_snapshot(table, *row, framed, &mut next).await? {
                        self.load_tail(table, numbers(*row).start, head, &mut next).await?;
                    }
                }
            }
            let last = all(table, head).last().map_or(0, |row| numbers(*row).end);
            self.load_tail(table, last, head, &mut next).await?;
            self.load_rows(table, next..u32::MAX).await?;
        }
        Ok(())
    }

    /// Loads the short snapshots of the run that begins at `first`.
    async fn load_tail(&mut self, table: Table, first: u32, head: &Head, next: &mut u32) -> Result<()> {
        let rows = if table == Table::Record { tail_of(first, head) } else { Vec::new() };
        for (row, framed) in rows.iter().zip(self.log.port.rows(&rows).await?) {
            self.load_snapshot(table, *row, framed, next).await?;
        }
        Ok(())
    }

    /// Loads the rows from `next` up to a snapshot, and then the snapshot. Returns whether that could be used.
    async fn load_snapshot(
        &mut self,
        table: Table,
        row: Row,
        framed: Option<Vec<u8>>,
        next: &mut u32,
    ) -> Result<bool> {
        let (Some(value), numbers) = (framed.as_deref().and_then(unframe), numbers(row)) else {
            return Ok(false);
        };
        self.load_rows(table, *next..numbers.start).await?;
        let is_loaded = match table {
            Table::Record => self.index.load_record_snapshot(numbers.clone(), value, &*self.zone),
            _ => self.index.load_vector_snapshot(value),
        };
        self.index.snapshots.extend(is_loaded.then_some(row));
        *next = if is_loaded { numbers.end } else { numbers.start };
        Ok(is_loaded)
    }

    async fn load_rows(&mut self, table: Table, numbers: Range<u32>) -> Result<()> {
        if numbers.is_empty() {
            return Ok(());
        }
        let (index, zone) = (&mut self.index, &*self.zone);
        let mut put = |number, framed: &[u8]| index.put(Row(table, number), unframe(framed), zone);
        self.log.port.each_row(table, numbers, &mut put).await
    }

    /// Reads records again that the index has and the store did not return. A snapshot may have hidden their damage,
    /// or it may be in a part.
    pub async fn verify(&mut self, seqs: &[Seq]) -> Result<()> {
        let rows: Vec<_> = seqs.iter().map(|seq| Row(Table::Record, seq.0)).collect();
        for (row, framed) in rows.iter().zip(self.log.port.rows(&rows).await?) {
            let (seq, value) = (Seq(row.1), framed.as_deref().and_then(unframe));
            let is_whole = match value.and_then(|value| self.index.record_row(seq, value)) {
                Some(row) => self.has_parts(seq, row).await?,
                None => false,
            };
            self.index.put(*row, value.filter(|_| is_whole), &*self.zone);
            covering(*row, &self.log.head).for_each(|outdated| self.index.remove(outdated));
        }
        self.index.settle(&*self.zone);
        Ok(())
    }
}
