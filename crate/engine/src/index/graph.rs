//! HNSW segments, for a model whose vectors cannot be told apart by their signs. `instant-distance` builds a
//! graph once and cannot change it, so passages are sealed into segments of a fixed size in the background.
//!
//! A segment's row holds links and passage numbers but no vectors, and is only a cache.

use std::sync::OnceLock;

use instant_distance::{Builder, Hnsw, Search};
use purrsist_scan::{Direction, Vectors};
use serde::{Deserialize, Serialize};

use super::{Index, Slot};
use crate::error::{Code, Error, Result};
use crate::ids::Seq;

/// Below about 10,000 vectors an exact scan is as fast as the graph.
pub const SEGMENT_SIZE: usize = 10_000;
const EF_CONSTRUCTION: usize = 100;
pub const EF_SEARCH: usize = 128;

/// A passage as the store knows it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub record: Seq,
    pub version: u32,
    pub passage: u32,
}

/// While a graph is built, each point has its vector. Once it is loaded, each has only its slot, and the query
/// brings the index's vectors, so that they are held once.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Point<'a> {
    member: Option<Member>,
    #[serde(skip)]
    vector: Option<Direction<'a>>,
    #[serde(skip)]
    slot: OnceLock<Slot>,
    #[serde(skip)]
    vectors: Option<&'a Vectors>,
}

impl instant_distance::Point for Point<'_> {
    fn distance(&self, other: &Self) -> f32 {
        let theirs = other.vector.or_else(|| self.vectors?.get(*other.slot.get()?));
        self.vector.zip(theirs).map_or(2.0, |(a, b)| 1.0 - a.cosine(b))
    }
}

pub struct Segment {
    graph: Hnsw<Point<'static>>,
    /// In the order of the graph's points.
    pub slots: Vec<Slot>,
}

impl Segment {
    /// The passages that the graph proposes as the nearest, best first.
    pub fn nearest(&self, query: Direction, vectors: &Vectors) -> Vec<Slot> {
        let query = Point { vector: Some(query), vectors: Some(vectors), ..Point::default() };
        let mut search = Search::default();
        self.graph
            .search(&query, &mut search)
            .map(|item| self.slots[item.pid.into_inner() as usize])
            .collect()
    }
}

/// Builds a segment's row from the data of a graph job. This takes many seconds and needs no engine,
/// so a host runs it on another thread.
pub fn build_graph(input: &[u8]) -> Result<Vec<u8>> {
    let failed = |_| Error::new(Code::Internal, "The data is not that of a graph job.");
    let members: Vec<(Member, &[u8])> = postcard::from_bytes(input).map_err(failed)?;
    let point = |(member, bytes)| Point {
        member: Some(member),
        vector: Some(Direction::new(bytes)),
        ..Point::default()
    };
    let builder = Builder::default().seed(0).ef_construction(EF_CONSTRUCTION).ef_search(EF_SEARCH);
    postcard::to_allocvec(&builder.build_hnsw(members.into_iter().map(point).collect()).0).map_err(failed)
}

impl Index {
    /// How many passages have a vector and are in no segment.
    pub fn unsealed(&self) -> usize {
        self.vectors.count().saturating_sub(self.segments.values().map(|segment| segment.slots.len()).sum())
    }

    /// The oldest unsealed passages, and the data for [`build_graph`].
    pub fn next_segment(&self, size: usize) -> (Vec<Member>, Vec<u8>) {
        let passages = self.entries().flat_map(|entry| {
            entry.text.slots.clone().zip(0..).filter_map(|(slot, passage)| {
                let vector = self.vectors.get(slot).filter(|_| !self.passage(slot).sealed)?;
                let member = Member { record: entry.seq, version: entry.version, passage };
                Some((member, vector.bytes()))
            })
        });
        let passages: Vec<_> = passages.take(size).collect();
        (
            passages.iter().map(|passage| passage.0).collect(),
            postcard::to_allocvec(&passages).unwrap_or_default(),
        )
    }

    /// The slot of a passage that is unchanged, has its vector and is in no segment.
    pub fn unsealed_slot(&self, member: Member) -> Option<Slot> {
        let entry = self.get(member.record).filter(|entry| entry.version == member.version)?;
        let slot = entry.text.slots.clone().nth(member.passage as usize)?;
        (self.vectors.get(slot).is_some() && !self.passage(slot).sealed).then_some(slot)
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
        let graph: Hnsw<Point> = postcard::from_bytes(row).ok()?;
        let slots = graph.iter().map(|(_, point)| {
            let slot = self.unsealed_slot(point.member?)?;
            point.slot.set(slot).ok()?;
            Some(slot)
        });
        Some(Segment { slots: slots.collect::<Option<_>>()?, graph })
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

#[cfg(target_arch = "wasm32")]
mod entropy {
    /// The builder draws a seed that we replace, so the bytes do not matter.
    fn unused(bytes: &mut [u8]) -> Result<(), getrandom::Error> {
        bytes.fill(1);
        Ok(())
    }

    getrandom::register_custom_getrandom!(unused);
}
