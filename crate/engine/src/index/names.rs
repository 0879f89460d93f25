//! The name of each operation on a relay.
//!
//! It is a hash of the operation's identity, not of its bytes, so that two versions of purrsist agree on it. The few
//! operations that can lose words get a new name when they do, and so the blob that still has the words is removed.

use purrsist_cipher::Key;

use super::Replica;
use crate::error::Result;
use crate::ids::{OpId, Seq};
use crate::log::operation::{Effect, ErasureOp, EventOp, ReceiptOp, Ref};
use crate::log::record_row::RecordRow;
use crate::log::rows::PAGE;
use crate::log::sync_state::Name;
use crate::log::table::{Row, Table};

/// Stands for all rows of erasures, since a `clear` moves them.
pub const ERASURES: Row = Row(Table::Erasure, 0);

/// An operation's id and name, and its row.
pub type Named = (OpId, Name, Row);

fn name(key: &Key, kind: u8, ops: &[OpId], numbers: &[u64]) -> Name {
    let numbers = ops.iter().flat_map(|op| [op.clock, op.writer]).chain(numbers.iter().copied());
    Name(key.name(&[kind].into_iter().chain(numbers.flat_map(u64::to_be_bytes)).collect::<Vec<_>>()))
}

/// The events that have taken words from the row's other operations.
pub fn withdrawals(row: &RecordRow) -> Vec<OpId> {
    let events = row.events.iter().map(|event| &event.op);
    events
        .filter(|it| matches!(it.action, Effect::Redact(_) | Effect::Narrow { .. }))
        .map(|it| it.op)
        .collect()
}

pub fn of_addition(key: &Key, record: Ref, withdrawals: &[OpId]) -> Name {
    name(key, b'a', &[&[record.added], withdrawals].concat(), &[record.key.0])
}

pub fn of_event(key: &Key, event: &EventOp, withdrawals: &[OpId]) -> Name {
    let (op, nth, other) = event.identity();
    let numbers = [event.record.key.0, nth.into(), other.unwrap_or_default().0];
    name(key, b'v', &[&[op], withdrawals].concat(), &numbers)
}

fn of_revision(key: &Key, op: OpId, revised: Option<OpId>) -> Name {
    name(key, b'r', &[op, revised.unwrap_or_default()], &[])
}

/// The receipt of a failure stays on its device.
pub fn of_receipt(key: &Key, receipt: &ReceiptOp) -> Option<Name> {
    receipt.failure.is_none().then(|| of_revision(key, receipt.op, receipt.revised))
}

pub fn of_erasure(key: &Key, erasure: &ErasureOp) -> Name {
    let has_tombstones = erasure.records.len() + erasure.marks.len() > 0;
    name(key, b'e', &[erasure.op], &[has_tombstones.into()])
}

/// Without the edits that are in its pages.
pub fn of_row(key: &Key, seq: Seq, row: &RecordRow) -> Vec<Named> {
    let (withdrawals, place) = (withdrawals(row), Row(Table::Record, seq.0));
    let additions =
        row.additions.iter().map(|it| (it.op.op, of_addition(key, it.op.name(), &withdrawals), place));
    additions
        .chain(row.events.iter().map(|it| (it.op.op, of_event(key, &it.op, &withdrawals), place)))
        .collect()
}

pub fn of_erasures<'a>(key: &Key, erasures: impl Iterator<Item = &'a ErasureOp>) -> Vec<Named> {
    erasures.map(|erasure| (erasure.op, of_erasure(key, erasure), ERASURES)).collect()
}

impl Replica {
    /// The names of these records' operations. Only those that have events are read.
    pub(super) async fn names_in(&mut self, key: &Key, seqs: &[Seq]) -> Result<Vec<Named>> {
        let (mut names, mut eventful) = (Vec::new(), Vec::new());
        for entry in seqs.iter().filter_map(|seq| self.index.get(*seq)) {
            if entry.numbers().is_empty() {
                let (record, row) = (entry.name(), Row(Table::Record, entry.seq.0));
                names.extend(
                    entry
                        .additions()
                        .map(|added| (added, of_addition(key, Ref { added, ..record }, &[]), row)),
                );
            } else {
                eventful.push(entry.seq);
            }
        }
        for page in eventful.chunks(PAGE) {
            for (seq, mut row) in page.iter().zip(self.required_rows(page).await?) {
                self.unpage(*seq, &mut row).await?;
                names.extend(of_row(key, *seq, &row));
            }
        }
        Ok(names)
    }

    pub(super) fn name_of_receipt(&self, key: &Key, number: u32) -> Option<Named> {
        let receipts = &self.index.receipts;
        let (_, op, _) =
            receipts.from(number).next().filter(|it| it.0 == number && it.2.failure.is_none())?;
        Some((op, of_revision(key, op, receipts.revised(number)?), Row(Table::Receipt, number)))
    }

    /// The names of all the store's operations.
    pub async fn names(&mut self, key: &Key) -> Result<Vec<Named>> {
        let seqs: Vec<_> = self.index.seqs().collect();
        let mut names = self.names_in(key, &seqs).await?;
        names
            .extend(self.index.receipts.from(0).filter_map(|(number, ..)| self.name_of_receipt(key, number)));
        names.extend(of_erasures(key, self.log.erasures().await?.iter().map(|it| &it.1)));
        Ok(names)
    }
}
