//! The operations in the store, and the only code that writes to it. `docs/storage.md` describes the format.
//!
//! Every commit replaces the `head` and is guarded by the old one, so commits have one order. Each also names the rows
//! that it touched, which lets another handle read only those.

pub mod attachments;
mod commit;
pub mod edits;
pub mod erasures;
pub mod format1;
pub mod head;
pub mod operation;
pub mod record_row;
pub mod rows;
pub mod sealing;
pub mod snapshot;
pub mod sync_state;
pub mod table;

use std::collections::BTreeSet;

pub use commit::{Committed, Writes};
use commit::{LOG_LENGTH, LogEntry};
use erasures::Unwritten;
use head::Head;
use table::{Row, Table};

use crate::error::Result;
use crate::store::port::Port;

/// One handle's position in the store.
#[derive(Default)]
pub struct Log {
    pub port: Port,
    /// The last head that this handle read or wrote, and its bytes, which guard the next commit.
    pub head: Head,
    pub head_bytes: Option<Vec<u8>>,
    /// No other handle is open on the store, as in a Durable Object. So nobody needs to be told which rows a commit
    /// touched, and no job needs a lease.
    pub is_alone: bool,
    /// Whether the running command lost a race, and whether it stored anything.
    pub stale: bool,
    pub changed: bool,
    /// This handle removed rows while the store was too full to log that. Its next commit makes the other handles
    /// reload.
    unlogged: bool,
    unwritten: Unwritten,
}

impl Log {
    pub async fn read_head(&self) -> Result<(Head, Option<Vec<u8>>)> {
        let bytes = self.port.head().await?;
        Ok((self.open_head(bytes.as_deref())?, bytes))
    }

    /// The rows written since this handle's revision, unless the log cannot tell.
    pub async fn changed_rows(&self, head: &Head) -> Result<Option<Vec<Row>>> {
        let behind = head.revision.wrapping_sub(self.head.revision);
        // Until its first commit in this format, an old store's operations get other ids whenever its head changes.
        let continues = head.identity == self.head.identity
            && head.model == self.head.model
            && head.upgrade.is_none_or(|new| self.head.upgrade.is_some_and(|old| old.writer == new.writer));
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
}
