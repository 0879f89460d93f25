//! A transaction: the operations of one commit, in the making.
//!
//! A command speaks of records and their numbers, and these methods make operations of that. Operations from an export
//! or another device are [received](Transaction::receive) as they are. Both kinds then take the same way, in `apply`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut};

use foldhash::HashMap;

use super::Index;
use super::entry::Entry;
use super::outbox::Changes;
use crate::ids::{Key, OpId, Seq};
use crate::log::Writes;
use crate::log::operation::{
    Addition, Cover, Edit, Effect, ErasureOp, EventOp, Operation, Payload, ReceiptOp, Ref, RefusedFact,
};
use crate::log::record_row::Stored;
use crate::record::history::{Action, Actor, Change, Event};
use crate::record::receipt::Receipt;
use crate::record::{Body, Record};
use crate::time::Time;

/// It dereferences to its [`Writes`], which have the next head and any rows of caches.
pub struct Transaction {
    pub(super) writes: Writes,
    writer: u64,
    now: Time,
    pub(super) records: BTreeMap<Seq, Staged>,
    /// The names of the records that it adds.
    names: HashMap<Seq, Ref>,
    keys: HashMap<Key, Seq>,
    /// By the number of their row. One with no value is removed.
    pub(super) receipts: BTreeMap<u32, Option<ReceiptOp>>,
    receipt_rows: HashMap<OpId, u32>,
    /// What it erases by itself, and the records that lose an addition to any erasure.
    pub(super) erasure: ErasureOp,
    pub(super) voided: BTreeSet<Seq>,
    /// This store's numbers for changes that were made elsewhere.
    numbers: Option<HashMap<OpId, u32>>,
    pub changes: Changes,
}

/// The operations for one record's row.
#[derive(Default)]
pub(super) struct Staged {
    pub additions: Vec<Stored<Addition>>,
    pub events: Vec<Stored<EventOp>>,
    /// An edit that this device makes, which has all of its content as yet.
    pub own_edit: Option<OpId>,
}

impl Deref for Transaction {
    type Target = Writes;

    fn deref(&self) -> &Writes {
        &self.writes
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut Writes {
        &mut self.writes
    }
}

impl Transaction {
    pub(super) fn new(writes: Writes, writer: u64, now: Time) -> Self {
        Self {
            writes,
            writer,
            now,
            records: BTreeMap::new(),
            names: HashMap::default(),
            keys: HashMap::default(),
            receipts: BTreeMap::new(),
            receipt_rows: HashMap::default(),
            erasure: ErasureOp::default(),
            voided: BTreeSet::new(),
            numbers: None,
            changes: Changes::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
            && self.records.is_empty()
            && self.receipts.is_empty()
            && self.erasure.is_empty()
    }

    /// The id for a new operation. It is later than all that the store has, whatever the wall clock says.
    pub fn next_op(&mut self) -> OpId {
        let now = Time(self.now.0.saturating_sub(self.head.sync.as_ref().map_or(0, |sync| sync.ahead_ms)));
        self.head.clock = self.head.clock.saturating_add(1).max(OpId::clock_at(now));
        OpId { clock: self.head.clock, writer: self.writer }
    }

    pub fn change(&mut self) -> Change {
        Change { op: self.next_op(), number: self.head.take_number() }
    }

    /// The name of a record that is here or is being added.
    pub fn name(&self, index: &Index, seq: Seq) -> Option<Ref> {
        index.get(seq).map(Entry::name).or_else(|| self.names.get(&seq).copied())
    }

    /// The record with this key that is here or is being added.
    pub fn with_key(&self, index: &Index, key: Key) -> Option<Seq> {
        index.with_key(key).or_else(|| self.keys.get(&key).copied())
    }

    /// Whether that very addition is here or is being added.
    pub fn has(&self, index: &Index, name: Ref) -> bool {
        let staged = self.with_key(index, name.key).and_then(|seq| self.records.get(&seq));
        index.resolve(name).is_some()
            || staged
                .is_some_and(|staged| staged.additions.iter().any(|addition| addition.op.op == name.added))
    }

    pub fn has_receipt(&self, index: &Index, op: OpId) -> bool {
        self.receipt_row(index, op).is_some()
    }

    pub fn receipt_row(&self, index: &Index, op: OpId) -> Option<u32> {
        index.receipts.row_of(op).or_else(|| self.receipt_rows.get(&op).copied())
    }

    /// Adds a record, with the events of its history.
    pub fn add(&mut self, index: &Index, mut record: Record) -> Seq {
        (record.op, record.sorts_at) = (self.next_op(), index.sorts_at(&record));
        let history = std::mem::take(&mut record.history);
        let seq = self.put_addition(index, self.addition_of(index, record));
        history.iter().for_each(|event| self.add_event(index, seq, event));
        seq
    }

    pub fn add_event(&mut self, index: &Index, seq: Seq, event: &Event) {
        let name = |seq| self.name(index, seq).unwrap_or_default();
        let effect = match event.action {
            Action::Add => Effect::Add,
            Action::Merge { into } => Effect::Repeat { other: name(into) },
            Action::Confirm { by } => Effect::Confirm { other: name(by) },
            Action::Close { ending, valid_to, successor } => {
                Effect::End { ending, valid_to, other: successor.map(name) }
            }
            Action::Refuse { other, reason } => Effect::Refuse { other: name(other), reason },
            Action::Revert { change } => Effect::Revert { undoes: change },
            Action::Edit(ref before) => Effect::Edited { payload: before.clone() },
        };
        self.put_effect(index, seq, event.change, (event.revision, event.at, event.by), effect);
    }

    pub fn edit(&mut self, index: &Index, seq: Seq, change: Change, edit: Edit) {
        self.records.entry(seq).or_default().own_edit = edit.changes_content().then_some(change.op);
        self.put_effect(
            index,
            seq,
            change,
            (self.head.revision, self.now, Actor::User),
            Effect::Edit(Box::new(edit)),
        );
    }

    /// Adds an event that shows in no history.
    pub fn amend(&mut self, index: &Index, seq: Seq, effect: Effect) {
        let change = Change { op: self.next_op(), number: 0 };
        self.put_effect(index, seq, change, (self.head.revision, self.now, Actor::Engine), effect);
    }

    fn put_effect(
        &mut self,
        index: &Index,
        seq: Seq,
        change: Change,
        (revision, at, by): (u32, Time, Actor),
        action: Effect,
    ) {
        let Some(record) = self.name(index, seq) else { return };
        let events = &mut self.records.entry(seq).or_default().events;
        let nth = events.iter().rfind(|earlier| earlier.op.op == change.op).map_or(0, |last| last.op.nth + 1);
        let op = EventOp { op: change.op, nth, record, at, by, action };
        events.push(Stored { revision, change: change.number, op });
    }

    /// The edit that gives a record its text at the end of this transaction.
    pub fn edit_of(&self, index: &Index, seq: Seq) -> Option<OpId> {
        self.records.get(&seq).and_then(|staged| staged.own_edit).or(index.get(seq)?.edit())
    }

    /// Adds a receipt, or revises one. It vouches for the text that its inputs have at the end of this transaction.
    pub fn put_receipt(&mut self, index: &Index, op: OpId, receipt: Receipt) {
        self.put_receipt_with(index, op, receipt, Vec::new());
    }

    pub fn put_receipt_with(
        &mut self,
        index: &Index,
        op: OpId,
        mut receipt: Receipt,
        refused: Vec<RefusedFact>,
    ) {
        receipt.edits = receipt.inputs().filter_map(|seq| Some((seq, self.edit_of(index, seq)?))).collect();
        let revised = self.has_receipt(index, op).then(|| self.next_op());
        let receipt = receipt_op(op, &receipt, &|seq| self.name(index, seq));
        self.put_receipt_op(index, ReceiptOp { revised, payload: refused, ..receipt });
    }

    pub fn erase_receipt(&mut self, index: &Index, op: OpId) {
        self.erasure
            .derived
            .extend(index.receipts.get(op).filter(|receipt| receipt.failure.is_none()).map(|_| op));
        self.drop_receipt(index, op);
    }

    /// Removes a receipt from this store alone.
    pub fn drop_receipt(&mut self, index: &Index, op: OpId) {
        self.receipts.extend(index.receipts.row_of(op).map(|row| (row, None)));
    }

    /// Erases a record, with a tombstone if the user chose it.
    pub fn erase(&mut self, entry: &Entry, is_chosen: bool) {
        self.voided.insert(entry.seq);
        let key = Key::of(&entry.id);
        match is_chosen {
            true => self.erasure.records.extend(entry.additions().map(|added| Ref { key, added })),
            false => self.erasure.derived.extend(entry.additions()),
        }
    }

    /// Erases a row that cannot be read. `name` is what is left of that.
    pub fn erase_damaged(&mut self, seq: Seq, name: Option<Ref>) {
        self.voided.insert(seq);
        self.erasure.records.extend(name);
    }

    /// Erases all that is here, tombstones included. The index must have its erasures.
    pub fn clear(&mut self, index: &Index) {
        let seen = index.peek_all().flat_map(|entry| entry.additions().collect::<Vec<_>>());
        let seen = seen.chain(index.receipts.iter().map(|(op, _)| op));
        self.wipe();
        self.erasure.cleared =
            index.erasures.as_ref().map(|known| known.cleared_with(seen)).unwrap_or_default();
    }

    /// Leaves a tombstone that erases nothing.
    pub fn mark(&mut self, key: Key) {
        self.erasure.marks.push(key);
    }

    /// Takes an operation that was made elsewhere. The caller has checked that all it names is here.
    pub fn receive(&mut self, index: &Index, operation: Operation) {
        self.head.clock = self.head.clock.max(operation.id().clock);
        match operation {
            Operation::Addition(addition) => drop(self.put_addition(index, *addition)),
            Operation::Event(event) => {
                let Some(seq) = self.with_key(index, event.record.key) else { return };
                let change =
                    if event.action.shows_in_history() { self.number_of(index, event.op) } else { 0 };
                let stored = Stored { revision: self.head.revision, change, op: *event };
                self.records.entry(seq).or_default().events.push(stored);
            }
            Operation::Receipt(receipt) => {
                self.head.clock = self.head.clock.max(receipt.revised.unwrap_or_default().clock);
                self.put_receipt_op(index, receipt);
            }
            Operation::Erasure(erasure) => self.erasures.push(erasure),
        }
    }

    /// Removes all that the received erasures make void.
    pub fn remove_void(&mut self, index: &Index, is_void: &dyn Fn(OpId) -> bool) {
        self.voided
            .extend(index.peek_all().filter(|entry| entry.additions().any(is_void)).map(|entry| entry.seq));
        index.receipts.iter().filter(|(op, _)| is_void(*op)).for_each(|(op, _)| self.drop_receipt(index, op));
    }

    /// The events of one change may arrive in several commits, and must get the same number.
    fn number_of(&mut self, index: &Index, change: OpId) -> u32 {
        let numbers = self.numbers.get_or_insert_with(|| {
            let events = index.fact_entries().flat_map(|(_, fact)| &fact.history);
            events.map(|event| (event.change.op, event.change.number)).collect()
        });
        *numbers.entry(change).or_insert_with(|| self.writes.head.take_number())
    }

    fn put_addition(&mut self, index: &Index, addition: Addition) -> Seq {
        let name = addition.name();
        let seq = self.with_key(index, name.key).unwrap_or_else(|| {
            let seq = Seq(self.writes.head.next_record);
            self.writes.head.next_record += 1;
            self.keys.insert(name.key, seq);
            self.names.insert(seq, name);
            seq
        });
        // Other records have been waiting for this one since it was damaged.
        self.reloads |= index.missing.contains(&name);
        let stored = Stored { revision: self.head.revision, change: 0, op: addition };
        self.records.entry(seq).or_default().additions.push(stored);
        seq
    }

    fn put_receipt_op(&mut self, index: &Index, receipt: ReceiptOp) {
        let row = self.receipt_row(index, receipt.op).unwrap_or_else(|| self.head.take_number());
        let staged = self.receipts.get(&row).and_then(Option::as_ref).map(|staged| staged.revised);
        if staged.or_else(|| index.receipts.revised(row)).is_none_or(|known| known < receipt.revised) {
            self.receipt_rows.insert(receipt.op, row);
            self.receipts.insert(row, Some(receipt));
        }
    }

    fn addition_of(&self, index: &Index, record: Record) -> Addition {
        let name = |seq| self.name(index, seq);
        let (kind, receipt) = (record.kind(), record.receipt());
        let Record { id, op, at, sorts_at, known_at, conversation, scope, places, metadata, body, .. } =
            record;
        let mut addition = Addition {
            sorts_at: Some(sorts_at).filter(|time| *time != at),
            receipt,
            ..Addition::new(kind, op, at, known_at)
        };
        let mut payload = Payload { id, conversation, scope, places, metadata, ..Payload::default() };
        match body {
            Body::Message(message) => {
                (addition.role, addition.group, addition.withheld) =
                    (Some(message.role), message.exchange, message.withheld);
                addition.deferred = message.deferred;
                (payload.speaker, payload.content) = (message.speaker, message.content);
                (payload.in_parts, payload.extras) = (message.in_parts, message.extras);
            }
            Body::Fact(fact) => {
                addition.sources = fact.sources.into_iter().filter_map(name).collect();
                (addition.valid_from, addition.expires_at) = (Some(fact.valid_from), fact.expires_at);
                (addition.immutable, addition.queued, payload.quote) =
                    (fact.immutable, fact.due.is_some(), fact.quote);
                (payload.content, payload.category, payload.topic) =
                    (fact.text.into(), fact.category, fact.topic);
                (payload.entities, payload.triples, payload.line) = (fact.entities, fact.triples, fact.line);
            }
            Body::Summary(summary) => {
                addition.from = summary.from.map(|from| name(from).unwrap_or_default());
                addition.through = Some(name(summary.through).unwrap_or_default());
                payload.content = summary.text.into();
            }
            Body::Document(excerpt) => {
                (addition.start, addition.group) = (Some(excerpt.start), excerpt.section);
                payload.content = excerpt.text.into();
            }
        }
        Addition { payload, ..addition }
    }
}

/// A receipt as an operation, less the inputs that have no name.
pub fn receipt_op(op: OpId, receipt: &Receipt, name: &dyn Fn(Seq) -> Option<Ref>) -> ReceiptOp {
    let names = |seqs: &[Seq]| seqs.iter().copied().filter_map(name).collect();
    let covers = receipt.covers.iter().filter_map(|(seq, passages)| {
        Some(Cover { record: name(*seq)?, start: passages.start, end: passages.end })
    });
    ReceiptOp {
        op,
        revised: None,
        covers: covers.collect(),
        shown: names(&receipt.shown),
        candidates: names(&receipt.candidates),
        edits: receipt.edits.iter().filter_map(|(seq, edit)| Some((name(*seq)?, *edit))).collect(),
        summarized: receipt.summarized,
        failure: receipt.failure.clone(),
        payload: Vec::new(),
    }
}
