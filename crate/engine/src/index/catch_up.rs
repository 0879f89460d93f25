//! Any handle may be stale, so before each command it brings its index up to date with the store.

use std::ops::Range;

use super::{Index, Replica, snapshot};
use crate::error::{Code, Error, Result};
use crate::ids::Seq;
use crate::log::head::Head;
use crate::log::rows::PAGE;
use crate::log::snapshot::{all, covering, numbers};
use crate::log::table::{Row, Table, unframe};

/// A few megabytes.
const SNAPSHOTS_AT_ONCE: usize = 6;

impl Replica {
    /// Rows may be newer than the head that was read first. That is harmless: such a state cannot
    /// commit, and the next catch-up reads those rows again.
    pub async fn catch_up(&mut self) -> Result<()> {
        let (head, bytes) = self.log.read_head().await?;
        if head.deletions > *self.deletions.get_or_insert(head.deletions) {
            self.index = Index::default();
            return Err(Error::new(
                Code::UserDeleted,
                "This user was deleted after the memory was opened. Open it again to start afresh.",
            ));
        }
        self.deletions = Some(head.deletions);
        if self.loaded && bytes == self.log.head_bytes {
            return Ok(());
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
        self.index = Index::for_model(head.model.as_ref());
        self.index.upgrade = head.upgrade.unwrap_or_default();
        for table in Table::INDEXED {
            // Everything before this row has been loaded.
            let mut next = 0;
            for snapshots in all(table, head).chunks(SNAPSHOTS_AT_ONCE) {
                for (row, framed) in snapshots.iter().zip(self.log.port.rows(snapshots).await?) {
                    let Some(value) = framed.as_deref().and_then(unframe) else { continue };
                    let numbers = numbers(*row);
                    self.load_rows(table, next..numbers.start).await?;
                    let is_loaded = snapshot::load(&mut self.index, *row, value, &*self.zone);
                    next = if is_loaded { numbers.end } else { numbers.start };
                }
            }
            self.load_rows(table, next..u32::MAX).await?;
        }
        Ok(())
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
            if let Some(outdated) = covering(*row, &self.log.head) {
                self.index.remove(outdated);
            }
        }
        self.index.settle(&*self.zone);
        Ok(())
    }
}
