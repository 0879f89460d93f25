//! HNSW segments, for a model whose vectors cannot be told apart by their signs. `instant-distance` builds a
//! graph once and cannot change it, so passages are sealed into segments of a fixed size in the background.
//! A segment's row is only a cache.

pub use purrsist_scan::hnsw::{EF_SEARCH, Member, Segment};

use super::{Index, Slot};
use crate::ids::Seq;

/// Below about 10,000 vectors an exact scan is as fast as the graph.
pub const SEGMENT_SIZE: usize = 10_000;

impl Index {
    /// How many passages have a vector and are in no segment.
    pub fn unsealed(&self) -> usize {
        self.vectors.count().saturating_sub(self.segments.values().map(|segment| segment.slots.len()).sum())
    }

    /// The oldest unsealed passages, and the data for [`crate::build_graph`].
    pub fn next_segment(&self, size: usize) -> (Vec<Member>, Vec<u8>) {
        let passages = self.entries().flat_map(|entry| {
            entry.text.slots.clone().zip(0..).filter_map(|(slot, passage)| {
                let vector = self.vectors.get(slot).filter(|_| !self.passage(slot).sealed)?;
                let member = Member { record: entry.seq.0, version: entry.version, passage };
                Some((member, vector.bytes()))
            })
        });
        let passages: Vec<_> = passages.take(size).collect();
        (passages.iter().map(|passage| passage.0).collect(), purrsist_scan::hnsw::input(&passages))
    }

    /// The slot of a passage that is unchanged, has its vector and is in no segment.
    pub fn unsealed_slot(&self, member: Member) -> Option<Slot> {
        let entry = self.get(Seq(member.record)).filter(|entry| entry.version == member.version)?;
        let slot = entry.text.slots.clone().nth(member.passage as usize)?;
        (self.vectors.get(slot).is_some() && !self.passage(slot).sealed).then_some(slot)
    }

    /// The numbers of the segments that hold a passage of this record.
    pub fn segments_with(&self, seq: Seq) -> impl Iterator<Item = u32> {
        let holds =
            move |segment: &Segment| segment.slots.iter().any(|slot| self.passage(*slot).record == Some(seq));
        self.segments.iter().filter(move |(_, segment)| holds(segment)).map(|(number, _)| *number)
    }

    pub(super) fn put_segment(&mut self, number: u32, row: Option<&[u8]>) {
        self.remove_segment(number);
        match row.and_then(|row| self.read_segment(row)) {
            Some(segment) => {
                self.seal(&segment.slots, true);
                self.segments.insert(number, segment);
            }
            None => drop(self.stray_segments.insert(number)),
        }
    }

    pub fn read_segment(&self, row: &[u8]) -> Option<Segment> {
        Segment::read(row, &|member| self.unsealed_slot(member))
    }

    pub(super) fn remove_segment(&mut self, number: u32) {
        self.stray_segments.remove(&number);
        if let Some(segment) = self.segments.remove(&number) {
            self.seal(&segment.slots, false);
        }
    }

    fn seal(&mut self, slots: &[Slot], sealed: bool) {
        slots.iter().for_each(|slot| self.passages[*slot as usize].sealed = sealed);
    }
}
