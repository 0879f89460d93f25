//! A view, worked out once for every passage, with the statistics that ranking needs.

use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::{Index, Slot};
use crate::view::View;

/// Above this many visible passages, a search no longer follows every faintly related word.
const LARGE: usize = 4_096;

/// The passages that a view shows. If no option can hide a [plain](Index::plain) record, those are copied from the
/// index at once.
pub struct Mask {
    pub shown: Vec<bool>,
    words: u64,
    /// The shown passages of records that are not plain, in the order of writing.
    others: Vec<Slot>,
}

impl Mask {
    pub fn new(view: &View) -> Self {
        let index = view.index;
        let mut mask = Self { shown: index.plain.clone(), words: index.plain_words, others: Vec::new() };
        let (mut shows, mut hide) = (view.sieve(), |slot: Slot| {
            if std::mem::take(&mut mask.shown[slot as usize]) {
                mask.words -= u64::from(index.passage(slot).words);
            }
        });
        if view.shows_plain() {
            view.excluded.iter().flat_map(|seq| index.entries.slots(*seq)).for_each(hide);
        } else {
            let mut last = (None, false);
            for (passage, slot) in
                index.passages.iter().zip(0..).filter(|(_, slot)| index.plain[*slot as usize])
            {
                if passage.record != last.0 {
                    last = (passage.record, passage.record.is_some_and(|seq| shows(&seq)));
                }
                if !last.1 {
                    hide(slot);
                }
            }
        }
        let mut others: Vec<_> = index.others.iter().filter(shows).collect();
        if !others.is_sorted_by_key(|seq| index.moment(*seq).1) {
            others.sort_by_cached_key(|seq| index.moment(*seq).1);
        }
        for slot in others.into_iter().flat_map(|seq| index.entries.slots(seq)) {
            mask.shown[slot as usize] = true;
            mask.words += u64::from(index.passage(slot).words);
            mask.others.push(slot);
        }
        mask
    }
}

pub struct Visible<'a> {
    pub index: &'a Index,
    /// For each passage, whether the view shows it.
    pub shown: Vec<bool>,
    /// In an order that is the same for every handle and device.
    pub slots: Vec<Slot>,
    pub mean_passage_length: f32,
}

impl<'a> Visible<'a> {
    pub fn new(view: &View<'a>) -> Self {
        let Mask { mut shown, words, others } = Mask::new(view);
        // An edited record's slots depend on when a handle learned of the edit.
        others.iter().for_each(|slot| shown[*slot as usize] = false);
        let mut slots = view.index.as_written(&shown);
        others.iter().for_each(|slot| shown[*slot as usize] = true);
        slots.extend_from_slice(&others);
        let mean_passage_length = (words as f32 / slots.len() as f32).max(1.0);
        Self { index: view.index, shown, slots, mean_passage_length }
    }

    pub fn is_large(&self) -> bool {
        self.slots.len() > LARGE
    }

    /// One more than the highest [thread of a passage](crate::index::entry::Passage::thread).
    pub fn thread_limit(&self) -> usize {
        self.index.threads.id_limit() + 1
    }

    pub fn has(&self, seq: Seq) -> bool {
        let first = self.index.entries.cell(seq).map(|cell| cell.first_slot as usize);
        // A record with no passage has the next one's slot.
        first.is_some_and(|slot| {
            self.shown.get(slot) == Some(&true) && self.index.passages[slot].record == Some(seq)
        })
    }

    pub fn get(&self, seq: Seq) -> Option<&'a Entry> {
        self.has(seq).then(|| self.index.get(seq))?
    }

    pub fn owner(&self, slot: Slot) -> Option<&'a Entry> {
        self.get(self.index.passage(slot).record?)
    }

    /// The records of passages, once each if a record's passages come together.
    pub fn owners(&self, slots: &[Slot]) -> impl Iterator<Item = &'a Entry> {
        let mut last = None;
        let owners = slots.iter().filter_map(|slot| self.owner(*slot));
        owners.filter(move |entry| last.replace(entry.seq) != Some(entry.seq))
    }

    /// The two messages before and the two after, the nearest first. A hidden one leaves a gap.
    pub fn neighbours(&self, entry: &Entry) -> [[Option<&'a Entry>; 2]; 2] {
        let two = |side: &mut dyn Iterator<Item = Seq>| [(); 2].map(|()| self.get(side.next()?));
        let (mut before, mut after) = self.index.around(entry);
        [two(&mut before), two(&mut after)]
    }
}
