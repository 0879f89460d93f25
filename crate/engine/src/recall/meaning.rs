//! Matching by meaning: cosines with the question's vector, measured against this memory's usual ones.

use purrsist_scan::Vector;

use super::visible::Visible;
use crate::index::vector_rows::BASELINE;
use crate::index::{Index, Slot};

/// Passages from which the usual is estimated.
const SAMPLE: usize = 512;
/// A memory too small to have a spread of its own borrows that of MiniLM on unrelated chat.
const PRIOR_COUNT: f32 = 20.0;
const PRIOR_SPREAD: f32 = 0.09;

/// The cosine that MiniLM usually gives a passage with this share of the question's words.
pub fn usual_cosine(cover: f32) -> f32 {
    0.15 + 0.6 * cover
}

/// The inverse of [`usual_cosine`].
pub fn usual_cover(cosine: f32) -> f32 {
    ((cosine - 0.15) / 0.6).clamp(0.0, 1.0)
}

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
        let sample = visible.index.vectors.cosines(query.direction(), &sample.copied().collect::<Vec<_>>());
        let cosines: Vec<_> = sample.iter().map(|sampled| visible.index.calibrated(sampled.0)).collect();
        let count = cosines.len() as f32 + PRIOR_COUNT;
        let mean = (cosines.iter().sum::<f32>() + PRIOR_COUNT * BASELINE) / count;
        let squares = cosines.iter().map(|cosine| (cosine - mean).powi(2)).sum::<f32>();
        let spread = ((squares + PRIOR_COUNT * PRIOR_SPREAD.powi(2)) / count).sqrt();
        Self { query, index: visible.index, mean, spread }
    }

    pub fn cosine(&self, slot: Slot) -> Option<f32> {
        Some(self.index.calibrated(self.index.vectors.get(slot)?.cosine(self.query.direction())))
    }

    /// How many standard deviations a passage is above the usual.
    pub fn surprise(&self, slot: Slot) -> Option<f32> {
        Some((self.cosine(slot)? - self.mean) / self.spread)
    }

    pub fn best(&self, shown: &[bool], count: usize) -> Vec<(f32, Slot)> {
        self.index.nearest(self.query.direction(), shown, count)
    }
}
