//! A view, worked out once for every passage, with the statistics that ranking needs.

use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::{Index, Slot};
use crate::view::View;

/// Above this many visible passages, a search no longer follows every faintly related word.
const LARGE: usize = 4_096;

/// The passages that a view shows. If no option can hide a [plain](Entry::is_plain) record, those are copied from the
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
        let mut hide = |entry: &Entry| {
            for slot in entry.text.slots.clone() {
                if std::mem::take(&mut mask.shown[slot as usize]) {
                    mask.words -= u64::from(index.passage(slot).words);
                }
            }
        };
        if view.shows_plain() {
            view.excluded.iter().filter_map(|seq| index.get(*seq)).for_each(hide);
        } else {
            index.entries().filter(|entry| entry.is_plain() && !view.shows(entry)).for_each(&mut hide);
        }
        let mut others: Vec<_> =
            index.others.iter().filter_map(|seq| index.get(*seq)).filter(|it| view.shows(it)).collect();
        others.sort_by_cached_key(|entry| entry.op);
        for entry in others {
            for slot in entry.text.slots.clone() {
                mask.shown[slot as usize] = true;
                mask.words += u64::from(index.passage(slot).words);
                mask.others.push(slot);
            }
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
        let mut slots = view.index.order.of(&shown);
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

    pub fn get(&self, seq: Seq) -> Option<&'a Entry> {
        let is_shown =
            |entry: &&Entry| entry.text.slots.clone().next().is_some_and(|slot| self.shown[slot as usize]);
        self.index.get(seq).filter(is_shown)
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
        [two(&mut self.index.threads.before(entry)), two(&mut self.index.threads.after(entry))]
    }
}
