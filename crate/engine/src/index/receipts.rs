//! The receipts of LLM calls, and from them, which passages still wait for extraction.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::seq_set::SeqSet;
use crate::ids::{OpId, Seq};
use crate::record::receipt::Receipt;

struct Held {
    op: OpId,
    revised: Option<OpId>,
    receipt: Receipt,
}

#[derive(Default)]
pub struct Receipts {
    /// A receipt arrives after its inputs, so in the order of these numbers none was shown what a later one wrote.
    rows: BTreeMap<u32, Held>,
    numbers: HashMap<OpId, u32>,
    covered: HashMap<Seq, Vec<Range<u32>>>,
    /// For each record, how many passages facts are extracted from. It is 0 for all but the user's messages.
    passages: Vec<u16>,
    waiting: SeqSet,
}

impl Receipts {
    pub fn iter(&self) -> impl Iterator<Item = (OpId, &Receipt)> {
        self.rows.values().map(|held| (held.op, &held.receipt))
    }

    /// With the numbers of their rows, from this one on.
    pub fn from(&self, first: u32) -> impl Iterator<Item = (u32, OpId, &Receipt)> {
        self.rows.range(first..).map(|(number, held)| (*number, held.op, &held.receipt))
    }

    pub fn get(&self, op: OpId) -> Option<&Receipt> {
        Some(&self.rows.get(&self.row_of(op)?)?.receipt)
    }

    pub fn row_of(&self, op: OpId) -> Option<u32> {
        self.numbers.get(&op).copied()
    }

    /// The `revised` of the receipt in a row, if there is one.
    pub fn revised(&self, row: u32) -> Option<Option<OpId>> {
        self.rows.get(&row).map(|held| held.revised)
    }

    /// The runs of a message's passages that receipts cover.
    pub fn covered(&self, seq: Seq) -> &[Range<u32>] {
        self.covered.get(&seq).map_or(&[], Vec::as_slice)
    }

    /// The messages that wait for extraction, in the order of writing.
    pub fn waiting(&self) -> impl DoubleEndedIterator<Item = Seq> {
        self.waiting.iter()
    }

    pub fn waiting_count(&self) -> usize {
        self.waiting.len()
    }

    /// How many of them were read before, and lost their facts to an edit, an erasure or a rebuild.
    pub fn waiting_again(&self) -> usize {
        let is_again = |(seq, covered): &(&Seq, &Vec<_>)| {
            self.waiting.contains(seq) && covered.iter().any(Range::is_empty)
        };
        self.covered.iter().filter(is_again).count()
    }

    /// The first run of a message's passages that no receipt covers.
    pub fn uncovered(&self, seq: Seq) -> Option<Range<u32>> {
        let passages = u32::from(*self.passages.get(seq.index())?);
        let mut gap = 0..passages;
        for covered in self.covered.get(&seq).into_iter().flatten() {
            if covered.start > gap.start {
                gap.end = covered.start.min(passages);
                break;
            }
            gap.start = gap.start.max(covered.end);
        }
        (!gap.is_empty()).then_some(gap)
    }

    /// Sets how many passages of a record are to be read for facts.
    pub(super) fn expect(&mut self, seq: Seq, passages: u32) {
        self.passages.resize(self.passages.len().max(seq.index() + 1), 0);
        self.passages[seq.index()] = passages.min(u16::MAX.into()) as u16;
        self.waiting.set(seq, self.uncovered(seq).is_some());
    }

    pub(super) fn put(&mut self, number: u32, (op, revised): (OpId, Option<OpId>), receipt: Receipt) {
        for (seq, range) in &receipt.covers {
            self.change_cover(*seq, |covered| covered.push(range.clone()));
        }
        self.numbers.insert(op, number);
        self.rows.insert(number, Held { op, revised, receipt });
    }

    pub(super) fn remove(&mut self, number: u32) {
        let Some(Held { op, receipt, .. }) = self.rows.remove(&number) else { return };
        self.numbers.remove(&op);
        for (seq, range) in receipt.covers {
            // Two devices may have read the same passages, and then the other's receipt still covers them.
            self.change_cover(seq, |covered| {
                covered.iter().position(|other| *other == range).map(|found| covered.remove(found));
            });
        }
    }

    fn change_cover(&mut self, seq: Seq, change: impl FnOnce(&mut Vec<Range<u32>>)) {
        let covered = self.covered.entry(seq).or_default();
        change(covered);
        covered.sort_by_cached_key(|range| range.start);
        if covered.is_empty() {
            self.covered.remove(&seq);
        }
        self.waiting.set(seq, self.uncovered(seq).is_some());
    }
}
