//! The order in which passages were written, which ranking uses so that all devices get the same results.
//!
//! On one device it is the order of the slots, and costs nothing. It differs once another device's records arrive late.

use purrsist_scan::positions;

use super::Slot;
use super::entry::Entry;
use crate::ids::OpId;

#[derive(Default)]
pub struct Order {
    /// The addition of each passage's record. An edited passage has none, since it has no place in the order.
    ops: Vec<OpId>,
    latest: OpId,
    /// All slots in order, if that is not their own.
    slots: Option<Vec<Slot>>,
    /// A passage has come late since the last `settle`.
    is_stale: bool,
}

impl Order {
    pub(super) fn note(&mut self, entry: &Entry) {
        for slot in entry.text.slots.clone().filter(|_| entry.version == 0) {
            self.ops.resize(self.ops.len().max(slot as usize + 1), OpId::default());
            let before = std::mem::replace(&mut self.ops[slot as usize], entry.op);
            self.is_stale |= before != entry.op && (entry.op < self.latest || before != OpId::default());
            self.latest = self.latest.max(entry.op);
        }
    }

    /// Returns whether the order of earlier passages may have changed.
    pub(super) fn settle(&mut self) -> bool {
        let (count, is_stale) = (self.ops.len() as Slot, std::mem::take(&mut self.is_stale));
        if is_stale || self.slots.is_some() {
            let slots = self.slots.get_or_insert_default();
            slots.extend(slots.len() as Slot..count);
            if is_stale {
                slots.sort_by_cached_key(|slot| self.ops[*slot as usize]);
            }
        }
        is_stale
    }

    pub fn is_mixed(&self) -> bool {
        self.slots.is_some()
    }

    /// These passages in order. None may be edited.
    pub fn of(&self, shown: &[bool]) -> Vec<Slot> {
        match &self.slots {
            Some(slots) => slots.iter().copied().filter(|slot| shown[*slot as usize]).collect(),
            None => positions(shown),
        }
    }

    /// The first written of some unedited passages, which come in the order of their slots.
    pub fn first(&self, mut slots: impl Iterator<Item = Slot>) -> Option<Slot> {
        if self.is_mixed() { slots.min_by_key(|slot| self.ops[*slot as usize]) } else { slots.next() }
    }
}
