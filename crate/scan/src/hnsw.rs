//! One HNSW segment. Its stored form holds links and passage numbers, but no vectors.

use std::sync::OnceLock;

use instant_distance::{Builder, Hnsw, Search};
use serde::{Deserialize, Serialize};

use crate::{Packer, Unpacker, VectorRef};

const EF_CONSTRUCTION: usize = 100;
pub const EF_SEARCH: usize = 128;
/// What `instant-distance` stores for a point in an upper layer. The lowest has twice as many.
const LINKS: usize = 32;
const NO_LINK: u32 = u32::MAX;

/// A passage as the store knows it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub record: u32,
    pub version: u32,
    pub passage: u32,
}

/// While a graph is built, each point has its vector. Once it is loaded, each has only its position, and the query
/// brings the vectors, so that they are held once.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Point<'a> {
    /// `None` once it is erased.
    member: Option<Member>,
    #[serde(skip)]
    vector: Option<VectorRef<'a>>,
    #[serde(skip)]
    position: OnceLock<usize>,
    #[serde(skip)]
    vectors: &'a [Option<VectorRef<'a>>],
}

impl instant_distance::Point for Point<'_> {
    fn distance(&self, other: &Self) -> f32 {
        let theirs = other.vector.or_else(|| *self.vectors.get(*other.position.get()?)?);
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

/// A stored segment without the members that do not stay, and without any link from them or to them. `None` if it is no
/// segment.
///
/// `instant-distance` follows links unchecked and keeps them private, so they are checked and changed in the stored
/// form, which is all varints. Each layer holds the first points of the one below, and links only to its own.
pub fn without(stored: &[u8], stays: &dyn Fn(Member) -> bool) -> Option<Vec<u8>> {
    let (mut from, mut to) = (Unpacker::new(stored), Packer::default());
    let ([ef_search, mut points], mut kept) = (from.numbers(), Vec::new());
    to.numbers(&[ef_search, points]);
    for _ in 0..points {
        let member = (from.number() == 1).then(|| from.numbers());
        from.is_intact().then_some(())?;
        let member = member.filter(|&[record, version, passage]| stays(Member { record, version, passage }));
        to.number(member.is_some().into());
        member.iter().for_each(|member| to.numbers(member));
        kept.push(member.is_some());
    }
    let (mut layer, mut upper_layers, mut links) = (0, 0, Vec::new());
    while layer <= upper_layers {
        let [size] = from.numbers();
        (size == points || layer > 0 && (1..points).contains(&size)).then_some(())?;
        to.number(size.into());
        for is_kept in &kept[..size as usize] {
            let count = if layer == 0 { 2 * LINKS } else { LINKS };
            for _ in 0..count {
                let [link] = from.numbers();
                (link < size || link == NO_LINK).then_some(())?;
                links.extend((*is_kept && kept.get(link as usize) == Some(&true)).then_some(link));
            }
            links.resize(count, NO_LINK);
            to.numbers(&links);
            links.clear();
        }
        if layer == 0 {
            [upper_layers] = from.numbers();
            to.number(upper_layers.into());
        }
        from.is_intact().then_some(())?;
        (layer, points) = (layer + 1, size);
    }
    // Every search begins at the first point.
    kept.first()?.then_some(to.0)
}

pub struct Segment {
    graph: Hnsw<Point<'static>>,
    /// Each member's row among the vectors, in the order of the graph's points. An erased one has none.
    points: Vec<Option<u32>>,
}

impl Segment {
    /// `None` if the bytes are not a segment, or a member has no slot.
    pub fn read(stored: &[u8], slot_of: &dyn Fn(Member) -> Option<u32>) -> Option<Self> {
        let graph: Hnsw<Point> = postcard::from_bytes(&without(stored, &|_| true)?).ok()?;
        let points = graph.iter().enumerate().map(|(position, (_, point))| {
            point.position.set(position).ok()?;
            point.member.map_or(Some(None), |member| slot_of(member).map(Some))
        });
        Some(Self { points: points.collect::<Option<_>>()?, graph })
    }

    /// How many members it was built with.
    pub fn size(&self) -> usize {
        self.points.len()
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.points.iter().flatten().copied()
    }

    /// The slots that the graph proposes as the nearest, best first.
    pub fn nearest<'a>(&self, query: VectorRef, vector: impl Fn(u32) -> Option<VectorRef<'a>>) -> Vec<u32> {
        let vectors: Vec<_> = self.points.iter().map(|slot| vector((*slot)?)).collect();
        let query = Point { vector: Some(query), vectors: &vectors, ..Point::default() };
        let mut search = Search::default();
        let found = self.graph.search(&query, &mut search);
        found.filter_map(|item| self.points[item.pid.into_inner() as usize]).collect()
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
