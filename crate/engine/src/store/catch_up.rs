//! Any handle may be stale: before each command, it brings its index level with the store.

use std::collections::BTreeSet;
use std::ops::Range;

use super::commit::{LOG_LENGTH, LogEntry};
use super::head::Head;
use super::rows::PAGE;
use super::snapshot;
use super::table::{Row, Table, unframe};
use super::tombstones::Unwritten;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::ids::Seq;
use crate::index::Index;

/// A few megabytes.
const SNAPSHOTS_AT_ONCE: usize = 6;

/// What has happened to the store behind the back of the app, or of other handles.
#[derive(Default)]
pub struct Noticed {
    /// Another handle may have changed records since the host last asked.
    pub records: bool,
    /// The head vanished, as when a browser evicts the site's data.
    pub eviction: bool,
    /// This handle removed rows that the log had no room to name.
    pub unlogged: bool,
    pub unwritten: Unwritten,
}

impl Engine {
    pub(crate) async fn read_head(&self) -> Result<(Head, Option<Vec<u8>>)> {
        let bytes = self.port.head().await?;
        Ok((Head::decode(bytes.as_deref())?, bytes))
    }

    /// Rows may be newer than the head that was read first. That is harmless: such a state cannot
    /// commit, and the next catch-up reads those rows again.
    pub(crate) async fn catch_up(&mut self) -> Result<()> {
        let (head, bytes) = self.read_head().await?;
        if head.deletions > *self.deletions.get_or_insert(head.deletions) {
            self.index = Index::default();
            return Err(Error::new(
                Code::UserDeleted,
                "This user was deleted after the memory was opened. Open it again to start afresh.",
            ));
        }
        self.deletions = Some(head.deletions);
        if self.loaded && bytes == self.head_bytes {
            return Ok(());
        }
        // The log does not name them.
        self.index.tombstones = None;
        self.noticed.eviction |= bytes.is_none() && self.head_bytes.is_some();
        let rows = self.changed_rows(&head).await?;
        self.noticed.records |=
            rows.as_ref().map_or(self.loaded, |rows| rows.iter().any(|row| row.0 == Table::Record));
        match rows {
            Some(rows) => self.read_again(&rows).await?,
            None => self.load(&head).await?,
        }
        // The head is lost or damaged if records lie beyond it, and the next commit would write over them.
        if self.index.span() > head.next_record as usize && self.read_head().await?.1 == bytes {
            self.loaded = false;
            return Err(Head::unreadable());
        }
        self.index.settle();
        (self.head, self.head_bytes, self.loaded) = (head, bytes, true);
        Ok(())
    }

    /// The rows written since this handle's revision, unless the log cannot tell.
    async fn changed_rows(&self, head: &Head) -> Result<Option<Vec<Row>>> {
        let behind = head.revision.wrapping_sub(self.head.revision);
        let continues = self.loaded && head.identity == self.head.identity && head.model == self.head.model;
        if !continues || !(1..LOG_LENGTH).contains(&behind) {
            return Ok(None);
        }
        let log: Vec<_> =
            (self.head.revision + 1..=head.revision).map(|number| Row(Table::Log, number)).collect();
        let mut rows = BTreeSet::new();
        let mut entries = self.port.rows(&log).await?;
        while let Some(framed) = entries.pop() {
            let Some(entry) = LogEntry::decode(framed).filter(|entry| !entry.sweeps) else { return Ok(None) };
            entries.truncate(entries.len().saturating_sub(entry.skips as usize));
            rows.extend(entry.rows);
        }
        Ok(Some(rows.into_iter().collect()))
    }

    async fn read_again(&mut self, rows: &[Row]) -> Result<()> {
        for page in rows.chunks(PAGE) {
            for (row, framed) in page.iter().zip(self.port.rows(page).await?) {
                match framed {
                    Some(framed) => self.index.put(*row, unframe(&framed), &*self.zone),
                    None => self.index.remove(*row),
                }
            }
        }
        Ok(())
    }

    async fn load(&mut self, head: &Head) -> Result<()> {
        self.loaded = false;
        self.index = Index::for_model(head.model.as_ref());
        if head.identity != self.head.identity {
            self.jobs.start_afresh();
        }
        for table in Table::INDEXED {
            // Everything before this row has been loaded.
            let mut next = 0;
            for snapshots in snapshot::all(table, head).chunks(SNAPSHOTS_AT_ONCE) {
                for (row, framed) in snapshots.iter().zip(self.port.rows(snapshots).await?) {
                    let Some(value) = framed.as_deref().and_then(unframe) else { continue };
                    let numbers = snapshot::numbers(*row);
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
        self.port.each_row(table, numbers, &mut put).await
    }

    /// Reads records again that the index has and the store did not return. A snapshot may have hidden their damage.
    pub(crate) async fn verify(&mut self, seqs: &[Seq]) -> Result<()> {
        let rows: Vec<_> = seqs.iter().map(|seq| Row(Table::Record, seq.0)).collect();
        for (row, framed) in rows.iter().zip(self.port.rows(&rows).await?) {
            self.index.put(*row, framed.as_deref().and_then(unframe), &*self.zone);
            if let Some(outdated) = snapshot::covering(*row, &self.head) {
                self.index.remove(outdated);
            }
        }
        self.index.settle();
        Ok(())
    }
}
