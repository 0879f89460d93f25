//! Matching by meaning: cosines with the question's vector, measured against this memory's usual ones.

use super::visible::Visible;
use crate::index::graph::EF_SEARCH;
use crate::index::vector::Vector;
use crate::index::{Index, Slot};

/// Passages from which the usual is estimated.
const SAMPLE: usize = 512;
/// A memory too small to have a spread of its own borrows that of MiniLM on unrelated chat.
const PRIOR_COUNT: f32 = 20.0;
const PRIOR_MEAN: f32 = 0.08;
const PRIOR_SPREAD: f32 = 0.09;

pub struct Meaning<'a> {
    query: Vector,
    index: &'a Index,
    mean: f32,
    spread: f32,
}

impl<'a> Meaning<'a> {
    pub fn new(query: Vector, visible: &Visible<'a>) -> Self {
        // An odd step, so that the sample does not fall on only one side of a dialogue.
        let sample = visible.slots.iter().step_by((visible.slots.len() / SAMPLE) | 1);
        let sample = sample.filter_map(|slot| visible.index.passage(*slot).vector.as_ref());
        let cosines: Vec<_> = sample.map(|vector| vector.cosine(&query)).collect();
        let count = cosines.len() as f32 + PRIOR_COUNT;
        let mean = (cosines.iter().sum::<f32>() + PRIOR_COUNT * PRIOR_MEAN) / count;
        let squares = cosines.iter().map(|cosine| (cosine - mean).powi(2)).sum::<f32>();
        let spread = ((squares + PRIOR_COUNT * PRIOR_SPREAD.powi(2)) / count).sqrt();
        Self { query, index: visible.index, mean, spread }
    }

    pub fn cosine(&self, slot: Slot) -> Option<f32> {
        Some(self.index.passage(slot).vector.as_ref()?.cosine(&self.query))
    }

    /// How many standard deviations a passage is above the usual.
    pub fn surprise(&self, slot: Slot) -> Option<f32> {
        Some((self.cosine(slot)? - self.mean) / self.spread)
    }

    /// Graphs only propose: every candidate gets its exact cosine. A graph cannot filter, so a
    /// segment that the view hides much of is scanned, as is one that cannot propose enough.
    pub fn best(&self, visible: &Visible, count: usize) -> Vec<(f32, Slot)> {
        let index = self.index;
        let mut slots: Vec<_> =
            visible.slots.iter().copied().filter(|slot| !index.passage(*slot).sealed).collect();
        for segment in index.segments.values() {
            let shown: Vec<_> = segment.slots.iter().copied().filter(|slot| visible.has(*slot)).collect();
            if shown.len() * 4 >= segment.slots.len() * 3 && count <= EF_SEARCH {
                slots.extend(segment.nearest(&self.query).into_iter().filter(|slot| visible.has(*slot)));
            } else {
                slots.extend(shown);
            }
        }
        visible.best(slots.into_iter().filter_map(|slot| Some((self.cosine(slot)?, slot))).collect(), count)
    }
}
