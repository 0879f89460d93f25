//! HNSW segments, for a model whose vectors cannot be told apart by their signs, or for an app that asks for them.
//! `instant-distance` builds a graph once, so passages are sealed into segments of a fixed size in the background.
//! A segment's row is only a cache.

use purrsist_scan::hnsw::without;
pub use purrsist_scan::hnsw::{EF_SEARCH, Member, Segment};

use super::{Index, Replica, Slot};
use crate::error::Result;
use crate::ids::Seq;
use crate::log::Writes;
use crate::log::table::{Row, Table, unframe};

/// Below about 10,000 vectors an exact scan is as fast as the graph.
pub const SEGMENT_SIZE: usize = 10_000;
/// A segment is built again once it has lost one in this many of its members.
const WORN: usize = 10;

impl Replica {
    /// The oldest unsealed passages, and the data for [`crate::build_graph`].
    pub async fn next_segment(&self, size: usize) -> Result<(Vec<Member>, Vec<u8>)> {
        let index = &self.index;
        let slots = index.seqs().flat_map(|seq| index.entries.slots(seq));
        let slots: Vec<_> =
            slots.filter(|slot| index.codes.has(*slot) && !index.passage(*slot).sealed).take(size).collect();
        self.read_vectors(&slots).await?;
        let passages = slots.iter().filter_map(|slot| {
            let entry = index.peek(index.passage(*slot).record?)?;
            let member = Member {
                record: entry.seq.0,
                version: entry.version,
                passage: slot - entry.text.slots.start,
            };
            Some((member, index.vector(*slot)?.bytes()))
        });
        let passages: Vec<_> = passages.collect();
        Ok((passages.iter().map(|passage| passage.0).collect(), purrsist_scan::hnsw::input(&passages)))
    }

    /// Takes the passages that do not stay out of their segments. What is left of a segment gets a new row, so a store
    /// that is full takes only the removal.
    pub(super) async fn erase_from_segments(
        &self,
        stays: &dyn Fn(Seq) -> bool,
        writes: &mut Writes,
    ) -> Result<()> {
        let index = &self.index;
        index.stray_segments.iter().for_each(|number| writes.remove(Row(Table::Hnsw, *number)));
        for (number, segment) in &index.segments {
            let left = segment.slots().filter(|slot| index.passage(*slot).record.is_some_and(stays)).count();
            if left == segment.slots().count() {
                continue;
            }
            writes.remove(Row(Table::Hnsw, *number));
            if (segment.size() - left) * WORN < segment.size() {
                let framed = self.log.port.rows(&[Row(Table::Hnsw, *number)]).await?.pop().flatten();
                let stored = framed.as_deref().and_then(unframe);
                if let Some(rest) = stored.and_then(|row| without(row, &|member| stays(Seq(member.record)))) {
                    let number = writes.head.take_number();
                    writes.put(Row(Table::Hnsw, number), rest);
                }
            }
        }
        Ok(())
    }
}

impl Index {
    /// How many passages have a vector and are in no segment.
    pub fn unsealed(&self) -> usize {
        self.codes.count().saturating_sub(self.segments.values().map(|segment| segment.slots().count()).sum())
    }

    /// The slot of a passage that is unchanged, has its vector and is in no segment.
    pub fn unsealed_slot(&self, member: Member) -> Option<Slot> {
        let seq = Seq(member.record);
        self.entries.outline(seq).filter(|outline| outline.version == member.version)?;
        let slot = self.entries.slots(seq).nth(member.passage as usize)?;
        (self.codes.has(slot) && !self.passage(slot).sealed).then_some(slot)
    }

    /// The numbers of the segments that hold a passage of this record.
    pub fn segments_with(&self, seq: Seq) -> impl Iterator<Item = u32> {
        let holds =
            move |segment: &Segment| segment.slots().any(|slot| self.passage(slot).record == Some(seq));
        self.segments.iter().filter(move |(_, segment)| holds(segment)).map(|(number, _)| *number)
    }

    pub(super) fn put_segment(&mut self, number: u32, row: Option<&[u8]>) {
        self.remove_segment(number);
        match row.and_then(|row| self.read_segment(row)) {
            Some(segment) => {
                self.seal(&segment, true);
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
            self.seal(&segment, false);
        }
    }

    fn seal(&mut self, segment: &Segment, sealed: bool) {
        segment.slots().for_each(|slot| self.passages[slot as usize].sealed = sealed);
    }
}
