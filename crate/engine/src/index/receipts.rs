//! The receipts of LLM calls, and from them, which passages still wait for extraction.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::entry::Entry;
use crate::ids::Seq;
use crate::json;
use crate::record::Role;
use crate::record::receipt::Receipt;

#[derive(Default)]
pub struct Receipts {
    rows: BTreeMap<u32, Receipt>,
    covered: HashMap<Seq, Vec<Range<u32>>>,
    /// The messages that facts are extracted from, each with its number of passages: those that still wait, and those
    /// that are done.
    waiting: BTreeMap<Seq, u32>,
    finished: HashMap<Seq, u32>,
}

impl Receipts {
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Receipt)> {
        self.rows.iter().map(|(number, receipt)| (*number, receipt))
    }

    pub fn from(&self, first: u32) -> impl Iterator<Item = (u32, &Receipt)> {
        self.rows.range(first..).map(|(number, receipt)| (*number, receipt))
    }

    /// The runs of a message's passages that receipts cover.
    pub fn covered(&self, seq: Seq) -> &[Range<u32>] {
        self.covered.get(&seq).map_or(&[], Vec::as_slice)
    }

    /// The messages that wait for extraction, in the order of writing.
    pub fn waiting(&self) -> impl DoubleEndedIterator<Item = Seq> + ExactSizeIterator {
        self.waiting.keys().copied()
    }

    /// The first run of a message's passages that no receipt covers.
    pub fn uncovered(&self, seq: Seq) -> Option<Range<u32>> {
        self.gap(seq, *self.waiting.get(&seq)?)
    }

    fn gap(&self, seq: Seq, passages: u32) -> Option<Range<u32>> {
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

    /// Only what the user says becomes a fact. The assistant may repeat or invent things.
    pub(super) fn enqueue(&mut self, entry: &Entry) {
        if entry.role == Some(Role::User) && !entry.withheld {
            self.classify(entry.seq, entry.text.slots.len() as u32);
        }
    }

    pub(super) fn dequeue(&mut self, seq: Seq) -> Option<u32> {
        self.waiting.remove(&seq).or_else(|| self.finished.remove(&seq))
    }

    fn classify(&mut self, seq: Seq, passages: u32) {
        match self.gap(seq, passages) {
            Some(_) => self.waiting.insert(seq, passages),
            None => self.finished.insert(seq, passages),
        };
    }

    /// A damaged row counts as missing, so its work is done again.
    pub(super) fn put(&mut self, number: u32, row: Option<&[u8]>) {
        self.remove(number);
        let Some(receipt) = row.and_then(json::decode::<Receipt>) else {
            return;
        };
        for (seq, range) in &receipt.covers {
            self.change_cover(*seq, |covered| covered.push(range.clone()));
        }
        self.rows.insert(number, receipt);
    }

    pub(super) fn remove(&mut self, number: u32) {
        for (seq, range) in self.rows.remove(&number).into_iter().flat_map(|receipt| receipt.covers) {
            self.change_cover(seq, |covered| covered.retain(|other| *other != range));
        }
    }

    fn change_cover(&mut self, seq: Seq, change: impl FnOnce(&mut Vec<Range<u32>>)) {
        let covered = self.covered.entry(seq).or_default();
        change(covered);
        covered.sort_by_key(|range| range.start);
        if covered.is_empty() {
            self.covered.remove(&seq);
        }
        if let Some(passages) = self.dequeue(seq) {
            self.classify(seq, passages);
        }
    }
}
