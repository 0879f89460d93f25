//! A view, worked out once for every record and passage.

use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::{Index, Slot};
use crate::view::View;

pub struct Visible<'a> {
    pub index: &'a Index,
    /// In the order of writing, which is the same for every handle.
    pub entries: Vec<&'a Entry>,
    pub slots: Vec<Slot>,
    by_seq: Vec<bool>,
    by_slot: Vec<bool>,
}

impl<'a> Visible<'a> {
    pub fn new(view: &View<'a>) -> Self {
        let index = view.index;
        let entries: Vec<_> = view.entries().filter(|entry| !entry.text.slots.is_empty()).collect();
        let slots: Vec<_> = entries.iter().flat_map(|entry| entry.text.slots.clone()).collect();
        let (mut by_seq, mut by_slot) = (vec![false; index.span()], vec![false; index.passages.len()]);
        entries.iter().for_each(|entry| by_seq[entry.seq.index()] = true);
        slots.iter().for_each(|slot| by_slot[*slot as usize] = true);
        Self { index, entries, slots, by_seq, by_slot }
    }

    pub fn has(&self, slot: Slot) -> bool {
        self.by_slot[slot as usize]
    }

    pub fn get(&self, seq: Seq) -> Option<&'a Entry> {
        self.index.get(seq).filter(|_| self.by_seq[seq.index()])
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
        if scored.len() > count {
            scored.select_nth_unstable_by(count, order);
            scored.truncate(count);
        }
        scored.sort_unstable_by(order);
        scored
    }
}
