//! The passages nearest to a vector, by whichever way costs least.
//!
//! A few passages are scanned exactly. Many are scanned by the sign bits of their vectors (binary quantization) if that
//! is reliable for the model, and are otherwise looked up in the HNSW segments. Both of those give only a shortlist,
//! which is then ranked by exact cosines.

use itertools::Itertools;
use purrsist_scan::{VectorRef, positions, shortlist};

use super::hnsw::EF_SEARCH;
use super::{Index, Slot};

/// A scan of signs shortlists this many passages, plus `PROPOSALS_FOR_EACH` for each result that is wanted.
const PROPOSALS: usize = 260;
const PROPOSALS_FOR_EACH: usize = 4;

/// Signs are tested on the first `TRIED` vectors, with `QUERIES` of those as queries. They are reliable if the best 2%
/// by signs include the fraction `NEEDED` of each query's ten nearest.
const TRIED: usize = 4_096;
const QUERIES: usize = 24;
const NEEDED: f32 = 0.93;

impl Index {
    /// The `count` shown passages with the highest cosines, best first.
    pub fn nearest(&self, query: VectorRef, shown: &[bool], count: usize) -> Vec<(f32, Slot)> {
        let proposals = PROPOSALS + PROPOSALS_FOR_EACH * count;
        let slots = match shown.iter().filter(|shown| **shown).nth(TRIED) {
            None => positions(shown),
            Some(_) if self.signs_are_reliable() => self.vectors.best_by_signs(query, shown, proposals),
            Some(_) => self.proposed_by_hnsw(query, shown, count),
        };
        self.best(self.vectors.cosines(query, &slots), count)
    }

    /// HNSW cannot filter. So a segment is scanned instead if over a quarter of it is hidden, or if more results are
    /// wanted than HNSW returns.
    fn proposed_by_hnsw(&self, query: VectorRef, shown: &[bool], count: usize) -> Vec<Slot> {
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
            // The query and the passages around it are left out, because they are nearer than a real question's matches
            // would be.
            for (other, slot) in slots[..TRIED].iter().enumerate() {
                tried[*slot as usize] = other.abs_diff(at) > TRIED / QUERIES / 2;
            }
            let proposed = self.vectors.best_by_signs(query, &tried, TRIED / 50);
            let nearest = self.best(self.vectors.cosines(query, &positions(&tried)), 10);
            // If the signs mostly tie, the shortlist has nearly everything, which must not count as a success.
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
            let record = |slot| Some(self.get(self.passage(slot).record?)?.op);
            b.0.total_cmp(&a.0).then_with(|| record(b.1).cmp(&record(a.1))).then(a.1.cmp(&b.1))
        };
        shortlist(&mut scored, count);
        scored.into_iter().k_smallest_relaxed_by(count, order).collect()
    }
}
