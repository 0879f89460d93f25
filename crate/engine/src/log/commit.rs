//! Writing: a transaction becomes one guarded batch.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::head::{self, FORMAT, Head};
use super::table::{Row, Table, unframe};
use super::tombstones::Unwritten;
use super::{Log, snapshot};
use crate::error::{Code, Error, Result};
use crate::ids::{Ids, Seq};
use crate::json;
use crate::json::to_json;
use crate::record::receipt::Receipt;
use crate::record::{Record, is_default};
use crate::store::{Batch, Guard, Write};

/// Commits that the log remembers. A handle further behind loads the store again.
pub const LOG_LENGTH: u32 = 4_096;

/// What one commit touched: numbers, never text.
#[derive(Serialize, Deserialize)]
pub struct LogEntry {
    commit: String,
    pub rows: Vec<Row>,
    /// More was removed than `rows`, as by a change of model.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sweeps: bool,
    /// How many revisions before this one were made by the same commit, as an import does, and have no entry.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skips: u32,
}

impl LogEntry {
    pub fn decode(framed: Option<Vec<u8>>) -> Option<Self> {
        json::decode(unframe(&framed?)?)
    }
}

/// Changes that are not stored yet. Its `head` is the next one.
pub struct Transaction {
    pub head: Head,
    rows: BTreeMap<Row, Option<Vec<u8>>>,
    wipes: bool,
    pub erases: bool,
    /// Rows that are rewritten without erased text. If the store has no room for that, they are removed.
    pub goes_if_full: Vec<Row>,
}

/// What a commit did to the store.
pub enum Committed {
    Whole {
        /// A row with no value was removed.
        rows: BTreeMap<Row, Option<Vec<u8>>>,
        wipes: bool,
        changes_model: bool,
        /// Why the store could not yet overwrite the bytes of what was erased.
        leftovers: Option<Error>,
    },
    /// The store was full, and took only the removals of an erasure.
    RemovalsAlone,
}

impl Transaction {
    pub fn put(&mut self, row: Row, value: Vec<u8>) {
        self.rows.insert(row, Some(value));
    }

    pub fn remove(&mut self, row: Row) {
        self.rows.insert(row, None);
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn put_record(&mut self, seq: Seq, record: &Record) {
        self.put(Row(Table::Record, seq.0), to_json(record).into_bytes());
    }

    pub fn put_receipt(&mut self, number: u32, receipt: &Receipt) {
        self.put(Row(Table::Receipt, number), to_json(receipt).into_bytes());
    }

    pub fn record(&self, seq: Seq) -> Option<Record> {
        Record::decode(self.rows.get(&Row(Table::Record, seq.0))?.as_deref()?)
    }

    pub fn take_seq(&mut self) -> Seq {
        self.head.next_record += 1;
        Seq(self.head.next_record - 1)
    }

    /// Empties the store and gives it a new identity.
    pub fn wipe(&mut self) {
        let Head { deletions, revision, .. } = self.head;
        self.head = Head { deletions, revision, usage: self.head.usage.of_latest_day(), ..Head::default() };
        self.rows.clear();
        (self.wipes, self.erases) = (true, true);
    }

    /// A snapshot goes in the same commit as any change to its rows, so none outlives what it holds.
    fn drop_snapshots(&mut self, before: &Head) {
        let outdated: Vec<_> = self.rows.keys().filter_map(|row| snapshot::covering(*row, before)).collect();
        outdated.into_iter().for_each(|row| self.remove(row));
    }

    /// Removals come first, so that erasing frees its room before it needs any.
    fn writes(&self, before: &Head, commit: &str, unlogged: bool) -> Vec<Write> {
        let mut writes = Vec::new();
        if self.wipes {
            writes.push(everything());
        } else if self.head.model != before.model {
            writes.extend(
                Table::EMBEDDED.map(Table::bounds).map(|(start, end)| Write::DeleteRange { start, end }),
            );
        }
        for (row, value) in &self.rows {
            let may_leave_chunks = match row.0 {
                Table::Record | Table::Vectors => row.1 < before.next_record,
                Table::RecordSnapshot | Table::VectorsSnapshot | Table::WordSnapshot => true,
                _ => false,
            };
            if value.is_none() || may_leave_chunks {
                writes.push(row.removal());
            }
        }
        if let Some(oldest) = self.head.revision.checked_sub(LOG_LENGTH) {
            let [start, end] = [(before.revision + 1).saturating_sub(LOG_LENGTH).min(oldest), oldest + 1]
                .map(|number| Row(Table::Log, number).key(0));
            writes.push(Write::DeleteRange { start, end });
        }
        for (row, value) in &self.rows {
            if let Some(value) = value {
                row.put(value, &mut writes);
            }
        }
        let rows = self.rows.keys().filter(|row| row.0 != Table::Tombstone).copied().collect();
        let sweeps = unlogged || self.head.model != before.model;
        let skips = self.head.revision.saturating_sub(before.revision + 1);
        let entry = to_json(&LogEntry { commit: commit.to_owned(), rows, sweeps, skips });
        Row(Table::Log, self.head.revision).put(entry.as_bytes(), &mut writes);
        writes
    }

    fn tombstones(&self) -> impl Iterator<Item = (Row, &[u8])> {
        let rows = self.rows.iter().filter(|(row, _)| row.0 == Table::Tombstone);
        rows.filter_map(|(row, value)| Some((*row, value.as_deref()?)))
    }

    /// Only the removals, for a store that is full. `None` unless the user asked for an erasure, because an edit's
    /// removals must not happen without its writes.
    fn erasure(&self) -> Option<Vec<Write>> {
        if self.wipes {
            return Some(vec![everything()]);
        }
        let is_asked_for = self.erases && self.tombstones().next().is_some();
        let removed = self.rows.iter().filter(|(_, value)| value.is_none());
        is_asked_for
            .then(|| removed.map(|(row, _)| row).chain(&self.goes_if_full).map(|row| row.removal()).collect())
    }
}

fn everything() -> Write {
    Write::DeleteRange { start: vec![0], end: vec![u8::MAX] }
}

impl Log {
    pub fn transaction(&self) -> Transaction {
        let head = Head { revision: self.head.revision + 1, deleted: false, ..self.head.clone() };
        Transaction { head, rows: BTreeMap::new(), wipes: false, erases: false, goes_if_full: Vec::new() }
    }

    /// If another handle wrote first, this fails with `stale` set, and the command runs again.
    pub async fn commit(&mut self, mut transaction: Transaction, ids: &mut Ids) -> Result<Committed> {
        transaction.head.check()?;
        let commit = ids.token();
        transaction.drop_snapshots(&self.head);
        transaction.head.format = FORMAT;
        if transaction.erases {
            // A model's thinking may repeat what is erased.
            transaction.head.windows.iter_mut().for_each(|last| last.hash = None);
        }
        if transaction.head.identity.is_empty() {
            transaction.head.identity = ids.token();
        }
        let head_bytes = to_json(&transaction.head).into_bytes();
        let mut has_erased = false;
        let leftovers = loop {
            let mut writes = transaction.writes(&self.head, &commit, self.unlogged);
            self.unwritten.put(&transaction.head, &mut writes);
            writes.push(Write::Put { key: head::KEY.to_vec(), value: head_bytes.clone() });
            let outcome = self.port.commit(self.guarded(writes, transaction.erases)).await;
            if outcome == Ok(true) || self.was_committed(transaction.head.revision, &commit).await {
                // The store took the batch but could not wipe the old bytes yet, so the caller must not hear "erased".
                break outcome.err().filter(|error| {
                    transaction.erases && matches!(error.code, Code::StorageBusy | Code::StorageFull)
                });
            }
            if has_erased {
                // The text is gone. Other handles learn of it from this one's next commit.
                (self.changed, self.unlogged) = (true, true);
                self.unwritten.keep(&transaction.head, transaction.tombstones());
                return Ok(Committed::RemovalsAlone);
            }
            // A browser at its quota refuses any batch that puts, however much it removes.
            let is_full = outcome.as_ref().is_err_and(|error| error.code == Code::StorageFull);
            let outcome = match transaction.erasure().filter(|_| is_full) {
                Some(removals) => self.port.commit(self.guarded(removals, true)).await,
                None => outcome,
            };
            self.stale = outcome == Ok(false);
            has_erased = outcome?;
            if !has_erased {
                return Err(Error::new(
                    Code::StorageBusy,
                    "Other writers keep changing this memory. Try again.",
                ));
            }
            if transaction.wipes {
                self.head_bytes = None;
            }
        };
        let Transaction { head, rows, wipes, .. } = transaction;
        let changes_model = head.model != self.head.model;
        self.changed |= wipes || !rows.is_empty();
        (self.head, self.head_bytes) = (head, Some(head_bytes));
        (self.unlogged, self.unwritten) = (false, Unwritten::default());
        Ok(Committed::Whole { rows, wipes, changes_model, leftovers })
    }

    fn guarded(&self, writes: Vec<Write>, erases: bool) -> Batch {
        Batch { guard: Guard { key: head::KEY.to_vec(), value: self.head_bytes.clone() }, writes, erases }
    }

    /// Whether the log has this commit. A store may report a failure after it has committed, or may retry and then fail
    /// its own guard.
    async fn was_committed(&self, revision: u32, commit: &str) -> bool {
        let Ok(mut rows) = self.port.rows(&[Row(Table::Log, revision)]).await else { return false };
        LogEntry::decode(rows.pop().flatten()).is_some_and(|entry| entry.commit == commit)
    }
}
