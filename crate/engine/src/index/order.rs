//! Two orders that are the same on all devices: that in which passages were written, which ranking uses, and that in
//! which records were said.
//!
//! On one device the first is the order of the slots, and costs nothing. It differs once another device's records arrive
//! late.

use std::cell::OnceCell;

use purrsist_scan::positions;

use super::{Index, Slot};
use crate::ids::{OpId, Seq};
use crate::record::Moment;

#[derive(Default)]
pub struct Order {
    latest: OpId,
    /// All slots in the order of writing, if that is not their own.
    slots: Option<Vec<Slot>>,
    /// A passage has come late since the last `settle`.
    is_stale: bool,
    /// All records in the order of saying, once a command has asked for that.
    said: OnceCell<Vec<Seq>>,
}

impl Index {
    /// Call it for an unedited record whose passages are new, or were those of the addition `replaced`. An edited
    /// passage has no place in the order.
    pub(super) fn note_written(&mut self, op: OpId, replaced: Option<OpId>) {
        self.order.is_stale |= replaced.map_or(op < self.order.latest, |replaced| replaced != op);
        self.order.latest = self.order.latest.max(op);
    }

    /// Call it for each record that is added, and with no record for each that is removed.
    pub(super) fn note_said(&mut self, added: Option<(Seq, Moment)>) {
        let Some(said) = self.order.said.get_mut() else { return };
        let last = said.last().and_then(|seq| self.entries.cell(*seq));
        match added {
            Some((seq, moment)) if last.is_none_or(|last| last.moment < moment) => said.push(seq),
            _ => drop(self.order.said.take()),
        }
    }

    /// Returns whether the order of earlier passages may have changed.
    pub(super) fn settle_order(&mut self) -> bool {
        let is_stale = std::mem::take(&mut self.order.is_stale);
        if is_stale || self.order.slots.is_some() {
            let mut slots = self.order.slots.take().unwrap_or_default();
            slots.extend(slots.len() as Slot..self.passages.len() as Slot);
            if is_stale {
                slots.sort_by_cached_key(|slot| self.written_by(*slot));
            }
            self.order.slots = Some(slots);
        }
        is_stale
    }

    /// The addition of a passage's record.
    pub fn written_by(&self, slot: Slot) -> OpId {
        self.passage(slot).record.map(|seq| self.moment(seq).1).unwrap_or_default()
    }

    pub fn is_out_of_order(&self) -> bool {
        self.order.slots.is_some()
    }

    /// These passages in the order of writing. None may be edited.
    pub fn as_written(&self, shown: &[bool]) -> Vec<Slot> {
        match &self.order.slots {
            Some(slots) => slots.iter().copied().filter(|slot| shown[*slot as usize]).collect(),
            None => positions(shown),
        }
    }

    /// The first written of some unedited passages, which come in the order of their slots.
    pub fn first_written(&self, mut slots: impl Iterator<Item = Slot>) -> Option<Slot> {
        if self.is_out_of_order() { slots.min_by_key(|slot| self.written_by(*slot)) } else { slots.next() }
    }

    /// All records in the order of saying.
    pub fn as_said(&self) -> &[Seq] {
        self.order.said.get_or_init(|| {
            let mut said = Vec::with_capacity(self.entries.count());
            said.extend(self.seqs());
            if !said.is_sorted_by_key(|seq| self.moment(*seq)) {
                said.sort_by_cached_key(|seq| self.moment(*seq));
            }
            said
        })
    }
}
