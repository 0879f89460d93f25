//! The passages nearest to a vector, by whichever [`Method`] costs least.

use itertools::Itertools;
use macro_rules_attribute::apply;
use purrsist_scan::{Estimator, VectorRef, positions, shortlist};

use super::hnsw::EF_SEARCH;
use super::{Index, Replica, Slot};
use crate::error::Result;
use crate::log::head::SignsTrial;

/// Up to this many visible passages, every vector is read and compared.
pub const SCANNED: usize = 4_096;

/// A scan of signs shortlists this many passages, plus `PROPOSALS_FOR_EACH` for each result that is wanted.
const PROPOSALS: usize = 260;
const PROPOSALS_FOR_EACH: usize = 4;
/// Of those, whole vectors are read for twice as many as are wanted, and this many more.
const READ_BEYOND: usize = 8;

/// Signs are tried on the first `SCANNED` vectors, with `QUERIES` of those as queries. They are reliable if the best 2%
/// by signs include the fraction `NEEDED` of each query's ten nearest.
const QUERIES: usize = 24;
const NEEDED: f32 = 0.93;

/// How the vectors of a large memory are searched.
#[apply(choice)]
pub enum VectorIndex {
    /// By their signs if a trial shows that those serve, and otherwise by HNSW.
    Auto,
    /// By their signs if those serve, and otherwise one by one. No graph is built.
    Scan,
    Hnsw,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// Every visible vector is compared.
    Exact,
    /// Sign bits give a shortlist, and codes estimate its cosines. No vector need be read.
    Codes,
    /// HNSW segments give a shortlist, whose vectors are compared.
    Graph,
}

impl Replica {
    /// Chooses the method for these passages, and reads the vectors that it needs.
    pub async fn prepare_vectors(&self, shown: &[bool]) -> Result<Method> {
        let method = match self.index.settings.vector_index {
            _ if shown.iter().filter(|shown| **shown).nth(SCANNED).is_none() => Method::Exact,
            VectorIndex::Hnsw => Method::Graph,
            _ if self.try_signs().await?.is_some_and(|trial| trial.reliable) => Method::Codes,
            VectorIndex::Scan => Method::Exact,
            VectorIndex::Auto => Method::Graph,
        };
        if method != Method::Codes {
            self.read_vectors(&positions(shown)).await?;
        }
        Ok(method)
    }

    /// The `count` shown passages with the highest cosines, best first. The cosines are exact.
    pub async fn nearest(
        &self,
        query: VectorRef<'_>,
        shown: &[bool],
        count: usize,
    ) -> Result<Vec<(f32, Slot)>> {
        let (index, method) = (&self.index, self.prepare_vectors(shown).await?);
        if method != Method::Codes {
            return Ok(index.nearest(method, query, shown, count));
        }
        let best = index.best(index.estimates(query, shown, count), 2 * count + READ_BEYOND);
        let slots: Vec<_> = best.iter().map(|best| best.1).collect();
        self.read_vectors(&slots).await?;
        Ok(index.best(index.cosines(query, &slots), count))
    }

    /// Whether the signs of this model's vectors find their neighbours. They do not when the vectors have few
    /// dimensions, or crowd in one direction. `None` if there are too few vectors to tell.
    pub async fn try_signs(&self) -> Result<Option<SignsTrial>> {
        let index = &self.index;
        if index.signs_trial.get().is_some() || index.codes.count() < SCANNED {
            return Ok(index.signs_trial.get());
        }
        // In the order of arrival, which is the same for every handle.
        let slots = index.seqs().flat_map(|seq| index.entries.slots(seq));
        let slots: Vec<_> = slots.filter(|slot| index.codes.has(*slot)).take(SCANNED).collect();
        let Some(through) = slots.get(SCANNED - 1).and_then(|slot| index.passage(*slot).record) else {
            return Ok(None);
        };
        self.read_vectors(&slots).await?;
        let (mut tried, mut found) =
            (vec![false; slots.iter().max().map_or(0, |last| *last as usize + 1)], 0);
        for at in (0..SCANNED).step_by(SCANNED.div_ceil(QUERIES)) {
            let Some(query) = index.vector(slots[at]) else { continue };
            // The query and the passages around it are left out, because they are nearer than a real question's matches
            // would be.
            for (other, slot) in slots.iter().enumerate() {
                tried[*slot as usize] = other.abs_diff(at) > SCANNED / QUERIES / 2;
            }
            let proposed = index.codes.best_by_signs(query, &tried, SCANNED / 50);
            // If the signs mostly tie, the shortlist has nearly everything, which must not count as a success.
            let is_proposed =
                |near: &&(f32, Slot)| proposed.len() < SCANNED / 25 && proposed.contains(&near.1);
            found += index.nearest(Method::Exact, query, &tried, 10).iter().filter(is_proposed).count();
        }
        let reliable = found as f32 >= NEEDED * (10 * QUERIES) as f32;
        index.signs_trial.set(Some(SignsTrial { reliable, through: through.0 }));
        Ok(index.signs_trial.get())
    }
}

impl Index {
    /// Whether a search of a large memory is known to compare whole vectors.
    pub(super) fn needs_all_vectors(&self) -> bool {
        self.settings.vector_index == VectorIndex::Hnsw
            || self.signs_trial.get().is_some_and(|trial| !trial.reliable)
    }

    /// The `count` shown passages with the highest cosines, best first. `method` is from [`Replica::prepare_vectors`].
    pub fn nearest(
        &self,
        method: Method,
        query: VectorRef,
        shown: &[bool],
        count: usize,
    ) -> Vec<(f32, Slot)> {
        let scored = match method {
            Method::Exact => self.cosines(query, &positions(shown)),
            Method::Graph => self.cosines(query, &self.proposed_by_hnsw(query, shown, count)),
            Method::Codes => self.estimates(query, shown, count),
        };
        self.best(scored, count)
    }

    fn cosines(&self, query: VectorRef, slots: &[Slot]) -> Vec<(f32, Slot)> {
        slots.iter().filter_map(|slot| Some((self.vector(*slot)?.cosine(query), *slot))).collect()
    }

    /// Estimated cosines for a shortlist that is long enough to hold the best `count`.
    fn estimates(&self, query: VectorRef, shown: &[bool], count: usize) -> Vec<(f32, Slot)> {
        let slots = self.codes.best_by_signs(query, shown, PROPOSALS + PROPOSALS_FOR_EACH * count);
        let estimator = Estimator::new(query);
        slots.iter().filter_map(|slot| Some((self.codes.cosine(&estimator, *slot)?, *slot))).collect()
    }

    /// HNSW cannot filter. So a segment is scanned instead if over a quarter of it is hidden, or if more results are
    /// wanted than HNSW returns.
    fn proposed_by_hnsw(&self, query: VectorRef, shown: &[bool], count: usize) -> Vec<Slot> {
        let mut slots = positions(shown);
        slots.retain(|slot| !self.passage(*slot).sealed);
        let is_shown = |slot: &Slot| shown.get(*slot as usize) == Some(&true);
        for segment in self.segments.values() {
            if segment.slots().filter(is_shown).count() * 4 >= segment.size() * 3 && count <= EF_SEARCH {
                slots.extend(segment.nearest(query, |slot| self.vector(slot)).into_iter().filter(is_shown));
            } else {
                slots.extend(segment.slots().filter(is_shown));
            }
        }
        slots
    }

    /// The `count` passages with the highest scores, best first. Ties go to the later record.
    pub fn best(&self, mut scored: Vec<(f32, Slot)>, count: usize) -> Vec<(f32, Slot)> {
        let order = |a: &(f32, Slot), b: &(f32, Slot)| {
            b.0.total_cmp(&a.0)
                .then_with(|| self.written_by(b.1).cmp(&self.written_by(a.1)))
                .then(a.1.cmp(&b.1))
        };
        shortlist(&mut scored, count);
        scored.into_iter().k_smallest_relaxed_by(count, order).collect()
    }
}
