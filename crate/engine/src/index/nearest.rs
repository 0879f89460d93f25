//! The passages nearest to a vector, by whichever way costs least.
//!
//! Few passages are scanned exactly. Many are scanned by their signs, if the model's signs serve, and otherwise
//! looked up in graphs. Signs and graphs only propose: each proposal gets its exact cosine.

use itertools::Itertools;
use purrsist_scan::{Direction, positions, shortlist};

use super::hnsw::EF_SEARCH;
use super::{Index, Slot};

/// Signs propose this many passages, and more for each that is wanted.
const PROPOSALS: usize = 260;
const PROPOSALS_FOR_EACH: usize = 4;

/// Signs are tried on the first this many vectors, with a few of those as the queries. They serve if their
/// best 2% hold this share of each query's ten nearest.
const TRIED: usize = 4_096;
const QUERIES: usize = 24;
const NEEDED: f32 = 0.93;

impl Index {
    /// The `count` shown passages with the highest cosines, best first.
    pub fn nearest(&self, query: Direction, shown: &[bool], count: usize) -> Vec<(f32, Slot)> {
        let proposals = PROPOSALS + PROPOSALS_FOR_EACH * count;
        let slots = match shown.iter().filter(|shown| **shown).nth(TRIED) {
            None => positions(shown),
            Some(_) if self.signs_are_reliable() => self.vectors.likeliest(query, shown, proposals),
            Some(_) => self.proposed_by_graphs(query, shown, count),
        };
        self.best(self.vectors.cosines(query, &slots), count)
    }

    /// A graph cannot filter, so a segment that is much hidden is scanned, as is one that cannot propose enough.
    fn proposed_by_graphs(&self, query: Direction, shown: &[bool], count: usize) -> Vec<Slot> {
        let mut slots = positions(shown);
        slots.retain(|slot| !self.passage(*slot).sealed);
        for segment in self.segments.values() {
            let mut proposed = segment.slots.clone();
            proposed.retain(|slot| shown[*slot as usize]);
            if proposed.len() * 4 >= segment.slots.len() * 3 && count <= EF_SEARCH {
                proposed = segment.nearest(query, &self.vectors);
                proposed.retain(|slot| shown[*slot as usize]);
            }
            slots.extend_from_slice(&proposed);
        }
        slots
    }

    /// Whether the signs of this model's vectors find their neighbours. They do not when the vectors have few
    /// dimensions, or crowd in one direction. With too few vectors to tell, they are taken not to.
    pub fn signs_are_reliable(&self) -> bool {
        if let Some((serve, _)) = self.signs_are_reliable.get() {
            return serve;
        }
        // In the order of writing, which is the same for every handle.
        let mut slots: Vec<_> = Vec::new();
        for entry in self.entries() {
            slots.extend(entry.text.slots.clone().filter(|slot| self.vectors.get(*slot).is_some()));
            if slots.len() >= TRIED {
                break;
            }
        }
        let Some(last) = slots.get(TRIED - 1).and_then(|slot| self.passage(*slot).record) else {
            return false;
        };
        let (mut tried, mut found) = (vec![false; self.passages.len()], 0);
        for at in (0..TRIED).step_by(TRIED.div_ceil(QUERIES)) {
            let Some(query) = self.vectors.get(slots[at]) else { continue };
            // Neither the query nor its own conversation is like what a question meets.
            for (other, slot) in slots[..TRIED].iter().enumerate() {
                tried[*slot as usize] = other.abs_diff(at) > TRIED / QUERIES / 2;
            }
            let proposed = self.vectors.likeliest(query, &tried, TRIED / 50);
            let nearest = self.best(self.vectors.cosines(query, &positions(&tried)), 10);
            // Signs that all tie propose everything, and tell nothing.
            let is_proposed = |near: &&(f32, Slot)| proposed.len() < TRIED / 25 && proposed.contains(&near.1);
            found += nearest.iter().filter(is_proposed).count();
        }
        let serve = found as f32 >= NEEDED * (10 * QUERIES) as f32;
        self.signs_are_reliable.set(Some((serve, last)));
        serve
    }

    /// The `count` passages with the highest scores, best first. Ties go to the later record.
    pub fn best(&self, mut scored: Vec<(f32, Slot)>, count: usize) -> Vec<(f32, Slot)> {
        let order = |a: &(f32, Slot), b: &(f32, Slot)| {
            let record = |slot| self.passage(slot).record;
            b.0.total_cmp(&a.0).then_with(|| record(b.1).cmp(&record(a.1))).then(a.1.cmp(&b.1))
        };
        shortlist(&mut scored, count);
        scored.into_iter().k_smallest_relaxed_by(count, order).collect()
    }
}
