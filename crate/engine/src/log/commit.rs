//! Writing: rows become one guarded batch.

use std::collections::{BTreeMap, BTreeSet};

use macro_rules_attribute::apply;

use super::erasures::Unwritten;
use super::head::{self, FORMAT, Head};
use super::operation::ErasureOp;
use super::sync_state::SyncState;
use super::table::{Part, Row, Table, unframe};
use super::{Log, snapshot};
use crate::error::{Code, Error, Result};
use crate::ids::Ids;
use crate::json::{self, to_json};
use crate::record::is_default;
use crate::store::{Batch, Guard, Write};

/// Commits that the log remembers. A handle further behind loads the store again.
pub const LOG_LENGTH: u32 = 4_096;

/// What one commit touched: numbers, never text.
#[apply(stored)]
pub struct LogEntry {
    commit: String,
    pub rows: Vec<Row>,
    /// More has changed than `rows` tells, as with a change of model.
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

/// Rows that are not stored yet. Its `head` is the next one.
pub struct Writes {
    pub head: Head,
    rows: BTreeMap<Row, Option<Vec<u8>>>,
    pub parts: BTreeMap<Part, Option<Vec<u8>>>,
    /// The records that lose all their parts.
    pub parts_of: BTreeSet<u32>,
    pub erasures: Vec<ErasureOp>,
    /// Values that are written again as they are.
    pub(super) resealed: Vec<Write>,
    wipes: bool,
    pub erases: bool,
    /// Records that are rewritten without erased text. If the store has no room for that, they are removed.
    pub goes_if_full: Vec<u32>,
    /// Every handle must load its index anew.
    pub reloads: bool,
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

impl Writes {
    pub fn put(&mut self, row: Row, value: Vec<u8>) {
        self.rows.insert(row, Some(value));
    }

    pub fn remove(&mut self, row: Row) {
        self.rows.insert(row, None);
    }

    pub fn removes_any(&self, table: Table) -> bool {
        self.rows.iter().any(|(row, value)| row.0 == table && value.is_none())
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.erasures.is_empty()
    }

    /// Empties the store and gives it a new identity.
    pub fn wipe(&mut self) {
        let Head { deletions, revision, clock, .. } = self.head;
        let (usage, sync) = (self.head.usage.of_latest_day(), self.head.sync.take());
        let sync = sync.map(|sync| SyncState { unsent: 0, unsettled: None, claims: Vec::new(), ..sync });
        self.head = Head { deletions, revision, clock, usage, sync, ..Head::default() };
        self.rows.clear();
        (self.wipes, self.erases) = (true, true);
    }

    /// A snapshot goes in the same commit as any change to its rows, so none outlives what it holds.
    fn drop_snapshots(&mut self, before: &Head) {
        let outdated: Vec<_> = self.rows.keys().flat_map(|row| snapshot::covering(*row, before)).collect();
        outdated.into_iter().for_each(|row| self.remove(row));
        let first = self.rows.keys().find(|row| row.0 == Table::Vectors).map_or(u32::MAX, |row| row.1);
        self.head.signs.take_if(|trial| first <= trial.through || self.head.model != before.model);
    }

    /// Removals come first, so that erasing frees its room before it needs any.
    fn writes(&self, before: &Head, commit: Option<&str>, unlogged: bool) -> Vec<Write> {
        let mut writes = self.resealed.clone();
        if self.wipes {
            writes.push(everything());
        } else if self.head.model != before.model {
            writes.extend(Table::EMBEDDED.map(Table::removal));
        }
        writes.extend(old_snapshots(before));
        for (row, value) in &self.rows {
            let may_leave_chunks = match row.0 {
                Table::Record | Table::Vectors => row.1 < before.next_record,
                Table::Receipt => row.1 <= before.next_number,
                Table::RecordSnapshot | Table::TailSnapshot | Table::VectorsSnapshot => true,
                _ => false,
            };
            if value.is_none() || may_leave_chunks {
                writes.push(row.removal());
            }
        }
        writes.extend(self.removed_parts());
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
        for (part, value) in &self.parts {
            value.iter().for_each(|value| part.put(value, &mut writes));
        }
        let Some(commit) = commit else { return writes };
        let rows = self.rows.keys().copied().collect();
        let sweeps = unlogged || self.reloads || self.head.model != before.model;
        let skips = self.head.revision.saturating_sub(before.revision + 1);
        let entry = to_json(&LogEntry { commit: commit.to_owned(), rows, sweeps, skips });
        Row(Table::Log, self.head.revision).put(entry.as_bytes(), &mut writes);
        writes
    }

    fn removed_parts(&self) -> impl Iterator<Item = Write> {
        let single = self.parts.iter().filter(|(_, value)| value.is_none()).map(|(part, _)| part.removal());
        self.parts_of.iter().copied().map(Part::removal_of_all).chain(single)
    }

    /// Only the removals, for a store that is full. `None` unless the user asked for an erasure, because an edit's
    /// removals must not happen without its writes.
    fn erasure(&self, before: &Head) -> Option<Vec<Write>> {
        if self.wipes {
            return Some(vec![everything()]);
        }
        let is_asked_for = self.erasures.iter().any(|erasure| !erasure.records.is_empty());
        let removed = self.rows.iter().filter(|(_, value)| value.is_none()).map(|(row, _)| row.removal());
        let parts = self.parts_of.iter().copied().map(Part::removal_of_all);
        let whole = self
            .goes_if_full
            .iter()
            .flat_map(|&seq| [Row(Table::Record, seq).removal(), Part::removal_of_all(seq)]);
        is_asked_for.then(|| removed.chain(parts).chain(whole).chain(old_snapshots(before)).collect())
    }
}

/// Format 1 kept copies of the words, which no erasure may leave behind.
fn old_snapshots(before: &Head) -> Option<Write> {
    before.upgrade.map(|_| Table::OldWordSnapshot.removal())
}

fn everything() -> Write {
    Write::DeleteRange { start: vec![0], end: vec![u8::MAX] }
}

impl Log {
    pub fn writes(&self) -> Writes {
        let unwritten = self.unwritten.of(&self.head.identity).iter().map(|erasure| erasure.op.clock);
        let clock = unwritten.fold(self.head.clock, u64::max);
        let mut head = Head { revision: self.head.revision + 1, clock, deleted: false, ..self.head.clone() };
        head.sync.iter_mut().for_each(|sync| sync.is_tracked = self.tracking_key().is_some());
        Writes {
            head,
            rows: BTreeMap::new(),
            parts: BTreeMap::new(),
            parts_of: BTreeSet::new(),
            erasures: Vec::new(),
            resealed: Vec::new(),
            wipes: false,
            erases: false,
            goes_if_full: Vec::new(),
            reloads: false,
        }
    }

    /// If another handle wrote first, this fails with `stale` set, and the command runs again.
    pub async fn commit(&mut self, mut staged: Writes, ids: &mut Ids) -> Result<Committed> {
        staged.head.check()?;
        let commit = ids.token();
        staged.drop_snapshots(&self.head);
        staged.head.format = FORMAT;
        if let Some(sync) = staged.head.sync.as_mut().filter(|sync| sync.is_tracked && sync.unsent == 0) {
            sync.sent_at = staged.head.revision;
        }
        if staged.erases {
            // A model's thinking may repeat what is erased.
            staged.head.windows.iter_mut().for_each(|last| last.hash = None);
        }
        if staged.head.identity.is_empty() {
            staged.head.identity = ids.token();
        }
        let earlier = if staged.wipes { &[] } else { self.unwritten.of(&self.head.identity) };
        let erasures = [earlier, &staged.erasures].concat();
        if !erasures.is_empty() {
            staged.put(Row(Table::Erasure, staged.head.revision), to_json(&erasures).into_bytes());
        }
        let head_bytes = self.seal_head(&staged.head);
        let mut has_erased = false;
        let leftovers = loop {
            let mut writes = staged.writes(&self.head, (!self.is_alone).then_some(&commit), self.unlogged);
            writes.push(Write::Put { key: head::KEY.to_vec(), value: head_bytes.clone() });
            let outcome = self.port.commit(self.guarded(writes, staged.erases)).await;
            if outcome == Ok(true) || self.was_committed(staged.head.revision, &commit, &head_bytes).await {
                // The store took the batch but could not wipe the old bytes yet, so the caller must not hear "erased".
                break outcome.err().filter(|error| {
                    staged.erases && matches!(error.code, Code::StorageBusy | Code::StorageFull)
                });
            }
            if has_erased {
                // The text is gone. Other handles learn of it from this one's next commit.
                (self.changed, self.unlogged) = (true, true);
                self.unwritten.keep(if staged.wipes { "" } else { &staged.head.identity }, erasures);
                return Ok(Committed::RemovalsAlone);
            }
            // A browser at its quota refuses any batch that puts, however much it removes.
            let is_full = outcome.as_ref().is_err_and(|error| error.code == Code::StorageFull);
            let outcome = match staged.erasure(&self.head).filter(|_| is_full) {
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
            if staged.wipes {
                self.head_bytes = None;
            }
        };
        let Writes { head, rows, wipes, .. } = staged;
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
    async fn was_committed(&self, revision: u32, commit: &str, head: &[u8]) -> bool {
        if self.is_alone {
            return self.port.head().await.is_ok_and(|stored| stored.as_deref() == Some(head));
        }
        let Ok(mut rows) = self.port.rows(&[Row(Table::Log, revision)]).await else { return false };
        LogEntry::decode(rows.pop().flatten()).is_some_and(|entry| entry.commit == commit)
    }
}
