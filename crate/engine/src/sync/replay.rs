//! What each line of an export does to this memory.
//!
//! It only adds, and it knows what is here already, so a line may be replayed any number of times. What was erased here
//! stays erased, together with all that was derived from it.
//!
//! An operation that is let in keeps its id, so that a later merge with the exporting device finds it known.

use foldhash::HashSet;

use super::history::Histories;
use super::import::{Cursor, ImportedPiece};
use super::lines::{self, Line as Read};
use crate::error::{Code, Error, Result};
use crate::ids::{Key, OpId, Seq, hash};
use crate::index::{Index, Replica, Transaction};
use crate::json::to_json;
use crate::log::operation::{Addition, Effect, EventOp, Operation, ReceiptOp, Ref};
use crate::record::Kind;
use crate::record::fact::Line;
use crate::record::receipt::{ALL_PASSAGES, Receipt};
use crate::working::blocks::order::between;

const UNFINISHED: &str = "An import has not finished, so no LLM is asked about its records. \
                          Import the file again, or call `retry` to do without the rest.";

pub(super) struct Replay {
    pub transaction: Transaction,
    pub cursor: Cursor,
    pub result: ImportedPiece,
    pub histories: Histories,
    /// The tombstones that this piece adds.
    erased: HashSet<Key>,
    lock: Receipt,
    /// The file's revision of the last line that changed anything.
    revision: Option<u32>,
}

/// The id under which one of the file's operations can be stored. Its own is void if this memory was cleared, or has
/// done the same work again. Each piece and each repeat of an import finds the same one.
fn revived(mut op: OpId, index: &Index) -> OpId {
    while index.is_void(op) {
        op.writer = hash(&op.writer.to_le_bytes());
    }
    op
}

/// Whether an import that has not finished brought this record.
fn is_new(seq: Seq, index: &Index) -> bool {
    index.get(seq).is_none() || index.receipts.covered(seq).contains(&ALL_PASSAGES)
}

impl Replay {
    pub fn new(transaction: Transaction, cursor: Cursor) -> Self {
        Self {
            transaction,
            cursor,
            result: ImportedPiece::default(),
            histories: Histories::default(),
            erased: HashSet::default(),
            lock: Receipt::default(),
            revision: None,
        }
    }

    pub async fn line(&mut self, replica: &mut Replica, line: Read, revision: Option<u32>) -> Result<()> {
        let mut operation = match line {
            Read::Operation(operation) => operation,
            Read::End(damaged) => {
                if damaged > 0 {
                    self.result.skip("unreadable", damaged.min(1 << 30) as usize, None);
                }
                self.cursor.ended = true;
                return Ok(());
            }
        };
        lines::check(&mut operation)?;
        let index = &replica.index;
        match operation {
            Operation::Addition(addition) => self.record(addition, revision, index),
            Operation::Event(event) => self.event(event, revision, replica).await?,
            Operation::Receipt(receipt) => self.receipt(receipt, index),
            Operation::Erasure(erasure) => {
                for key in erasure.records.iter().map(|record| record.key).chain(erasure.marks) {
                    if !index.was_erased(key) && self.erased.insert(key) {
                        self.transaction.mark(key);
                    }
                }
            }
        }
        Ok(())
    }

    /// Makes a name stand for the record with its key here, and gives that record's number.
    fn find(&self, name: &mut Ref, index: &Index) -> Option<Seq> {
        let seq = self.transaction.with_key(index, name.key)?;
        name.added = revived(name.added, index);
        if !self.transaction.has(index, *name) {
            *name = self.transaction.name(index, seq)?;
        }
        Some(seq)
    }

    /// What was made from a record may come only if that record is here, and cannot have other text than it had.
    /// `edit` gave it that text.
    fn find_unchanged(&self, name: &mut Ref, edit: Option<OpId>, index: &Index) -> bool {
        self.find(name, index).is_some_and(|seq| {
            is_new(seq, index)
                || index
                    .get(seq)
                    .is_some_and(|entry| entry.edit() == edit && (edit.is_some() || entry.version == 0))
        })
    }

    /// Revisions keep their order, which says what a window's prefix shows and what `revert` undoes.
    fn receive(&mut self, operation: Operation, revision: Option<u32>, index: &Index) {
        let is_later =
            std::mem::replace(&mut self.revision, revision).is_some_and(|last| Some(last) != revision);
        self.transaction.head.revision += u32::from(is_later);
        self.transaction.receive(index, operation);
    }

    fn receipt(&mut self, mut receipt: ReceiptOp, index: &Index) {
        let (in_file, edits) = (receipt.op, foldhash::HashMap::from_iter(receipt.edits.iter().copied()));
        let (mut are_unchanged, ReceiptOp { covers, shown, candidates, .. }) = (true, &mut receipt);
        for input in covers.iter_mut().map(|cover| &mut cover.record).chain(shown).chain(candidates) {
            are_unchanged &= self.find_unchanged(input, edits.get(input).copied(), index);
        }
        receipt.edits.retain_mut(|(input, _)| self.find(input, index).is_some());
        receipt.op = revived(in_file, index);

        let covers = || receipt.covers.iter().filter_map(|cover| Some((index.resolve(cover.record)?, cover)));
        let known = if self.transaction.has_receipt(index, receipt.op) {
            Some(receipt.op)
        } else if receipt.inputs().all(|input| index.resolve(input).is_some()) {
            let own = index.receipt_of(receipt.clone());
            index.receipts.iter().find(|(_, here)| **here == own).map(|(op, _)| op)
        } else {
            None
        };
        // This memory may have made the same call by itself, and then has facts of its own from it.
        let is_unrevised = index
            .receipts
            .row_of(receipt.op)
            .is_none_or(|row| index.receipts.revised(row) == Some(receipt.revised));
        let is_the_files = known == Some(receipt.op) && are_unchanged && is_unrevised
            || covers().all(|(seq, _)| is_new(seq, index));
        let was_done_here = covers().any(|(seq, cover)| {
            let mut done = index.receipts.covered(seq).iter();
            done.any(|done| *done != ALL_PASSAGES && done.start < cover.end && cover.start < done.end)
        });
        self.cursor.receipt = Some((in_file, known.filter(|_| is_the_files)));
        if known.is_none() && !was_done_here && are_unchanged {
            self.cursor.receipt = Some((in_file, Some(receipt.op)));
            self.transaction.receive(index, Operation::Receipt(receipt));
        }
    }

    fn record(&mut self, mut addition: Box<Addition>, revision: Option<u32>, index: &Index) {
        let key = Key::of(&addition.payload.id);
        addition.op = revived(addition.op, index);
        // A receipt that the file lacks was damaged, and is missing here too.
        let listed =
            self.cursor.receipt.filter(|(in_file, _)| addition.receipt == Some(*in_file)).map(|it| it.1);
        addition.receipt = listed.unwrap_or(addition.receipt.map(|op| revived(op, index)));
        let mut is_whole = listed != Some(None);
        for source in &mut addition.sources {
            // A receipt that was let in has vouched for their text.
            is_whole &= self.find(source, index).is_some()
                && (listed.is_some() || self.find_unchanged(source, None, index));
        }
        for end in addition.from.iter_mut().chain(&mut addition.through) {
            is_whole &= self.find(end, index).is_some();
        }

        let known = self.transaction.with_key(index, key);
        let is_erased = known.is_none() && (index.was_erased(key) || self.erased.contains(&key));
        if known.is_some() || is_whole && !is_erased {
            self.place_line(&mut addition, known, index);
        }
        // Two devices had added this id apart, and the line before was the first's.
        let is_twin = known.is_some() && known == self.lock.covers.last().map(|last| last.0);
        let skipped = match known {
            Some(_) if !is_twin || !is_whole => Some("already_here"),
            None if is_erased => Some("erased"),
            _ => (!is_whole).then_some("outdated"),
        };
        if let Some(reason) = skipped {
            return self.result.skip(reason, 1, Some(addition.payload.id));
        }
        let is_fact = matches!(addition.kind, Kind::Fact | Kind::Block);
        self.receive(Operation::Addition(addition), revision, index);
        if let Some(own) = self.transaction.with_key(index, key).filter(|_| !is_twin) {
            self.lock.covers.push((own, ALL_PASSAGES));
            self.lock.candidates.extend(is_fact.then_some(own));
            self.result.imported += 1;
        }
    }

    /// The file's lines of a block go after those that it has here, unless the first of them is one of those.
    /// Its settings replace those here. Where that takes a change to the operation, it is a new one.
    fn place_line(&mut self, addition: &mut Addition, known: Option<Seq>, index: &Index) {
        let (Some(line), scope) = (&mut addition.payload.line, addition.payload.scope.as_deref()) else {
            return;
        };
        if line.heading.is_some() {
            let is_later = index.fact_entries().any(|(entry, fact)| {
                let here = fact
                    .stored
                    .line
                    .as_ref()
                    .filter(|here| here.heading.is_some() && here.block == line.block);
                here.is_some() && entry.scope.as_deref() == scope && entry.op > addition.op
            });
            if is_later {
                addition.op = self.transaction.next_op();
            }
            return;
        }
        let block = format!("{:016x}", hash(to_json(&(&line.block, scope)).as_bytes()));
        let blocks = &mut self.cursor.blocks;
        let n = blocks.iter().position(|seen| seen.block == block).unwrap_or(blocks.len());
        if n == blocks.len() {
            let mut order = Vec::new();
            let mut last: Option<&Vec<u32>> = None;
            for (entry, fact) in index.fact_entries() {
                let Some(here) = fact.stored.line.as_ref().filter(|here| here.heading.is_none()) else {
                    continue;
                };
                if known == Some(entry.seq) {
                    order = here.order.strip_suffix(line.order.as_slice()).unwrap_or_default().to_vec();
                } else if known.is_none() && here.block == line.block && entry.scope.as_deref() == scope {
                    last = last.max(Some(&here.order));
                }
            }
            blocks.push(Line { block, order: last.map_or(order, |last| between(last, None)), heading: None });
        }
        if !blocks[n].order.is_empty() {
            line.order = [blocks[n].order.as_slice(), &line.order].concat();
            addition.op = self.transaction.next_op();
        }
    }

    async fn event(
        &mut self,
        mut event: Box<EventOp>,
        revision: Option<u32>,
        replica: &mut Replica,
    ) -> Result<()> {
        let Some(seq) = self.find(&mut event.record, &replica.index) else { return Ok(()) };
        if event.action.other_mut().is_some_and(|other| self.find(other, &replica.index).is_none()) {
            return Ok(());
        }
        let (is_new, is_old_file) = (is_new(seq, &replica.index), self.cursor.old.is_some());
        let history = self.histories.of(replica, seq).await?;
        // A record that was here keeps its text and metadata, so it must not be told that they changed.
        let may_gain = match &event.action {
            Effect::Add | Effect::Begin { .. } => history.decisions.is_empty(),
            Effect::Repeat { .. } | Effect::Confirm { .. } | Effect::End { .. } | Effect::Refuse { .. } => {
                true
            }
            Effect::Profile { .. } | Effect::Compare { .. } | Effect::Recompare => true,
            // Its words are those of the text that it read.
            Effect::Link { edit, .. } => replica.index.get(seq).is_some_and(|entry| entry.edit() == *edit),
            Effect::Revert { undoes } => history.decisions.contains(undoes),
            _ => false,
        };
        if history.has(&event) || !is_new && (!may_gain || !is_old_file && history.has_copy_of(&event)) {
            return Ok(());
        }
        history.add(&event);
        if event.action.shows_in_history() && self.lock.candidates.contains(&seq) {
            self.lock.candidates.retain(|candidate| *candidate != seq);
        }
        self.receive(Operation::Event(event), revision, &replica.index);
        Ok(())
    }

    /// Until the file ends, its receipts and decisions may still come. So its records are kept from the LLM by the
    /// receipt of a call that was given up, and from being consolidated.
    pub fn put_import_lock(&mut self, index: &Index) {
        let Self { transaction, lock, .. } = self;
        if self.cursor.ended {
            for (op, _) in index.receipts.iter().filter(|(_, receipt)| receipt.is_import_lock()) {
                transaction.drop_receipt(index, op);
            }
            transaction.head.consolidated = 0;
        } else if !lock.covers.is_empty() {
            lock.failure = Some(Error::new(Code::Cancelled, UNFINISHED));
            let op = transaction.next_op();
            transaction.put_receipt(index, op, std::mem::take(lock));
            transaction.head.consolidated = transaction.head.next_record;
        }
    }
}
