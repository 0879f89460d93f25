//! Turns a transaction's operations into rows.
//!
//! Whatever makes a text go takes its caches along here: its vectors, its place in an HNSW segment, and the words that
//! only it used. The `log` does the same for snapshots.

use std::collections::BTreeSet;

use super::transaction::Staged;
use super::{Index, Replica, Transaction, names};
use crate::error::{Code, Error, Result};
use crate::ids::{OpId, Seq};
use crate::json::to_json;
use crate::log::Writes;
use crate::log::erasures::Erasures;
use crate::log::operation::{Effect, Redaction};
use crate::log::record_row::RecordRow;
use crate::log::table::{Part, Row, Table};

impl Replica {
    pub(super) async fn apply(&mut self, mut transaction: Transaction) -> Result<Writes> {
        let own = std::mem::take(&mut transaction.erasure).split(|| transaction.next_op());
        let Transaction { mut writes, mut records, receipts, voided, mut changes, .. } = transaction;
        // The names of what a damaged record held are lost, so only a comparison can find them on the relay.
        let is_traceable = voided.iter().all(|seq| self.index.has(*seq));
        writes.head.sync.iter_mut().for_each(|sync| sync.is_tracked &= is_traceable);
        let key =
            self.log.tracking_key().filter(|_| writes.head.sync.as_ref().is_some_and(|sync| sync.is_tracked));
        let names_of =
            |seq, row: &RecordRow| key.as_ref().map(|key| names::of_row(key, seq, row)).unwrap_or_default();
        writes.erasures.extend(own);
        let mut erasures = Erasures::default();
        writes.erasures.iter().for_each(|erasure| erasures.add(erasure));
        let is_void = |op| erasures.is_void(op);

        // The records whose text goes.
        let (mut gone, mut removed) = (voided.clone(), Vec::new());
        for &seq in &voided {
            let entry = self.index.peek(seq);
            let is_added_again = records.get(&seq).is_some_and(|staged| !staged.additions.is_empty());
            if is_added_again || entry.as_ref().is_some_and(|entry| !entry.additions().all(is_void)) {
                // Another addition of its id stays, so whatever named this one must be read again.
                writes.reloads = true;
                records.entry(seq).or_default();
                continue;
            }
            records.remove(&seq);
            removed.push(seq);
            writes.remove(Row(Table::Record, seq.0));
            writes.parts_of.extend(entry.is_none_or(|entry| entry.bytes_apart() > 0).then_some(seq.0));
        }
        for seq in naming(&self.index, &voided) {
            records.entry(seq).or_default();
        }

        let known: Vec<_> = records.keys().copied().filter(|seq| self.index.has(*seq)).collect();
        let mut rows = self.required_rows(&known).await?.into_iter();
        for (seq, staged) in records {
            let mut row = self.index.get(seq).and_then(|_| rows.next()).unwrap_or_default();
            let events = staged.events.iter().map(|event| &event.op);
            if voided.contains(&seq) || !staged.additions.is_empty() || !row.can_append(events) {
                self.unpage(seq, &mut row).await?;
            }
            let before = row.text_version();
            let redacts_quotes = |action: &Effect| matches!(action, Effect::Redact(Redaction::Quotes));
            writes
                .goes_if_full
                .extend(staged.events.iter().any(|it| redacts_quotes(&it.op.action)).then_some(seq.0));
            changes.before.extend(names_of(seq, &row));
            update(&mut row, staged, &is_void)?;
            changes.after.extend(names_of(seq, &row));
            gone.extend(before.filter(|before| Some(*before) != row.text_version()).map(|_| seq));
            put_row(seq, row, &mut writes);
        }
        if let Some(key) = &key {
            changes.before.extend(self.names_in(key, &removed).await?);
            for (&number, receipt) in &receipts {
                changes.before.extend(self.name_of_receipt(key, number));
                let row = Row(Table::Receipt, number);
                changes
                    .after
                    .extend(receipt.as_ref().and_then(|it| Some((it.op, names::of_receipt(key, it)?, row))));
            }
            // A `clear` from elsewhere has all erasures written again.
            if writes.removes_any(Table::Erasure) {
                changes
                    .before
                    .extend(names::of_erasures(key, self.log.erasures().await?.iter().map(|it| &it.1)));
            }
            changes.after.extend(names::of_erasures(key, writes.erasures.iter()));
            changes.write(&mut writes);
        }
        for (number, receipt) in receipts {
            match receipt {
                Some(receipt) => writes.put(Row(Table::Receipt, number), to_json(&receipt).into_bytes()),
                None => writes.remove(Row(Table::Receipt, number)),
            }
        }
        self.remove_embeddings(&gone, &mut writes).await?;
        Ok(writes)
    }

    async fn remove_embeddings(&self, gone: &BTreeSet<Seq>, writes: &mut Writes) -> Result<()> {
        if gone.is_empty() {
            return Ok(());
        }
        writes.erases = true;
        let stays = |seq: Seq| !gone.contains(&seq);
        self.index.erase_words(&|slot| self.index.passage(slot).record.is_some_and(stays), writes);
        gone.iter().for_each(|seq| writes.remove(Row(Table::Vectors, seq.0)));
        self.erase_from_segments(&stays, writes).await
    }
}

/// The facts that stay, and have an event that names one of these records.
fn naming(index: &Index, voided: &BTreeSet<Seq>) -> Vec<Seq> {
    if voided.is_empty() {
        return Vec::new();
    }
    let facts = index.fact_entries().filter(|(entry, fact)| {
        let mut others = fact.history.iter().filter_map(|event| event.action.other());
        // A damaged record has no number in the events that name it.
        !voided.contains(&entry.seq) && others.any(|other| other == Seq::MISSING || voided.contains(&other))
    });
    facts.map(|(entry, _)| entry.seq).collect()
}

fn update(row: &mut RecordRow, mut staged: Staged, is_void: &dyn Fn(OpId) -> bool) -> Result<()> {
    for event in staged.events.iter_mut().filter(|event| Some(event.op.op) == staged.own_edit) {
        if let Effect::Edit(edit) = &mut event.op.action {
            row.shorten(edit);
        }
    }
    row.purge(is_void);
    row.insert(staged.additions, staged.events);
    let id = &row.first().payload.id;
    match row.additions.iter().find(|other| other.op.payload.id != *id) {
        Some(other) => {
            let cause =
                format!("The ids {id:?} and {:?} have the same hash. Use another.", other.op.payload.id);
            Err(Error::new(Code::IdConflict, cause))
        }
        None => Ok(()),
    }
}

pub(super) fn put_row(seq: Seq, mut row: RecordRow, writes: &mut Writes) {
    writes.put(Row(Table::Record, seq.0), row.encode());
    writes.parts.extend(row.unsaved.into_iter().map(|(part, value)| (Part(seq.0, part), value)));
}
