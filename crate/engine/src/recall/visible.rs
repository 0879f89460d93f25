//! A view, worked out once for every record and passage, with the statistics that ranking needs.

use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::{Index, Slot};
use crate::sort::keep_first;
use crate::view::View;

const HIDDEN: u32 = u32::MAX;

pub struct Visible<'a> {
    pub index: &'a Index,
    /// In the order of writing, which is the same for every handle.
    pub entries: Vec<&'a Entry>,
    pub slots: Vec<Slot>,
    pub mean_passage_length: f32,
    /// For each passage, its thread or `HIDDEN`.
    threads: Vec<u32>,
}

impl<'a> Visible<'a> {
    pub fn new(view: &View<'a>) -> Self {
        let index = view.index;
        let entries: Vec<_> = view.entries().filter(|entry| !entry.text.slots.is_empty()).collect();
        let (mut slots, mut threads) = (Vec::new(), vec![HIDDEN; index.passages.len()]);
        let mut words = 0u64;
        for entry in &entries {
            for slot in entry.text.slots.clone() {
                slots.push(slot);
                threads[slot as usize] = entry.thread.unwrap_or(index.threads.span() as u32);
                words += u64::from(index.passage(slot).words);
            }
        }
        let mean_passage_length = (words as f32 / slots.len() as f32).max(1.0);
        Self { index, entries, slots, mean_passage_length, threads }
    }

    /// One more than the highest thread. The last stands for the records that are in none.
    pub fn thread_span(&self) -> usize {
        self.index.threads.span() + 1
    }

    pub fn has(&self, slot: Slot) -> bool {
        self.threads[slot as usize] != HIDDEN
    }

    /// The thread of a visible passage.
    pub fn thread_of(&self, slot: Slot) -> usize {
        self.threads[slot as usize] as usize
    }

    pub fn get(&self, seq: Seq) -> Option<&'a Entry> {
        self.index.get(seq).filter(|entry| entry.text.slots.clone().next().is_some_and(|slot| self.has(slot)))
    }

    pub fn owner(&self, slot: Slot) -> Option<&'a Entry> {
        self.get(self.index.passage(slot).record?)
    }

    /// The two messages before and the two after, the nearest first. A hidden one leaves a gap.
    pub fn neighbours(&self, entry: &Entry) -> [[Option<&'a Entry>; 2]; 2] {
        let two = |side: &mut dyn Iterator<Item = Seq>| [(); 2].map(|()| self.get(side.next()?));
        [two(&mut self.index.threads.before(entry)), two(&mut self.index.threads.after(entry))]
    }

    /// The `count` passages with the highest scores, best first. Ties go to the later record.
    pub fn best(&self, mut scored: Vec<(f32, Slot)>, count: usize) -> Vec<(f32, Slot)> {
        let order = |a: &(f32, Slot), b: &(f32, Slot)| {
            let record = |slot| self.index.passage(slot).record;
            b.0.total_cmp(&a.0).then_with(|| record(b.1).cmp(&record(a.1))).then(a.1.cmp(&b.1))
        };
        keep_first(&mut scored, count, order);
        scored
    }
}
