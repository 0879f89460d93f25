//! One HNSW segment. Its stored form holds links and passage numbers, but no vectors.

use std::sync::OnceLock;

use instant_distance::{Builder, Hnsw, Search};
use serde::{Deserialize, Serialize};

use crate::{VectorRef, Vectors};

const EF_CONSTRUCTION: usize = 100;
pub const EF_SEARCH: usize = 128;
/// What `instant-distance` stores for a point in an upper layer. The lowest has twice as many.
const LINKS: u64 = 32;
const NO_LINK: u32 = u32::MAX;

/// A passage as the store knows it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub record: u32,
    pub version: u32,
    pub passage: u32,
}

/// While a graph is built, each point has its vector. Once it is loaded, each has only its slot, and the query
/// brings the index's vectors, so that they are held once.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Point<'a> {
    member: Option<Member>,
    #[serde(skip)]
    vector: Option<VectorRef<'a>>,
    #[serde(skip)]
    slot: OnceLock<u32>,
    #[serde(skip)]
    vectors: Option<&'a Vectors>,
}

impl instant_distance::Point for Point<'_> {
    fn distance(&self, other: &Self) -> f32 {
        let theirs = other.vector.or_else(|| self.vectors?.get(*other.slot.get()?));
        self.vector.zip(theirs).map_or(2.0, |(a, b)| 1.0 - a.cosine(b))
    }
}

/// The input of [`build`], from each passage and its vector.
pub fn input(passages: &[(Member, &[u8])]) -> Vec<u8> {
    postcard::to_allocvec(passages).unwrap_or_default()
}

/// A segment's stored form, unless the bytes are no [`input`]. This takes many seconds, so a host runs it on
/// another thread.
pub fn build(input: &[u8]) -> Option<Vec<u8>> {
    let members: Vec<(Member, &[u8])> = postcard::from_bytes(input).ok()?;
    let point = |(member, bytes)| Point {
        member: Some(member),
        vector: Some(VectorRef::new(bytes)),
        ..Point::default()
    };
    let builder = Builder::default().seed(0).ef_construction(EF_CONSTRUCTION).ef_search(EF_SEARCH);
    postcard::to_allocvec(&builder.build_hnsw(members.into_iter().map(point).collect()).0).ok()
}

/// `instant-distance` follows links unchecked and keeps them private, so they are checked in the stored form, which
/// is all varints. Each layer holds the first points of the one below, and links only to its own.
fn check_links(mut stored: &[u8]) -> Option<()> {
    let mut next = || {
        let number: u32;
        (number, stored) = postcard::take_from_bytes(stored).ok()?;
        Some(number)
    };
    let (_ef_search, mut points) = (next()?, next()?);
    for _ in 0..points {
        let (1, ..) = (next()?, next()?, next()?, next()?) else { return None };
    }
    let (mut layer, mut upper_layers) = (0, 0);
    while layer <= upper_layers {
        let size = next().filter(|size| *size == points || layer > 0 && (1..points).contains(size))?;
        for _ in 0..u64::from(size) * if layer == 0 { 2 * LINKS } else { LINKS } {
            next().filter(|link| *link < size || *link == NO_LINK)?;
        }
        if layer == 0 {
            upper_layers = next()?;
        }
        (layer, points) = (layer + 1, size);
    }
    Some(())
}

pub struct Segment {
    graph: Hnsw<Point<'static>>,
    /// Each member's row among the vectors, in the order of the graph's points.
    pub slots: Vec<u32>,
}

impl Segment {
    /// `None` if the bytes are not a segment, or a member has no slot.
    pub fn read(stored: &[u8], slot_of: &dyn Fn(Member) -> Option<u32>) -> Option<Self> {
        check_links(stored)?;
        let graph: Hnsw<Point> = postcard::from_bytes(stored).ok()?;
        let slots = graph.iter().map(|(_, point)| {
            let slot = slot_of(point.member?)?;
            point.slot.set(slot).ok()?;
            Some(slot)
        });
        Some(Self { slots: slots.collect::<Option<_>>()?, graph })
    }

    /// The slots that the graph proposes as the nearest, best first.
    pub fn nearest(&self, query: VectorRef, vectors: &Vectors) -> Vec<u32> {
        let query = Point { vector: Some(query), vectors: Some(vectors), ..Point::default() };
        let mut search = Search::default();
        self.graph
            .search(&query, &mut search)
            .map(|item| self.slots[item.pid.into_inner() as usize])
            .collect()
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
