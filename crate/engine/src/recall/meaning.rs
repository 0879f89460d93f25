//! Matching by meaning: each passage's cosine with the question, as a z-score among the cosines of this memory.

use purrsist_scan::Vector;

use super::visible::Visible;
use crate::index::vector_rows::BASELINE;
use crate::index::{Index, Slot};

/// About this many passages are sampled to estimate the mean and the standard deviation.
const SAMPLE: usize = 512;
/// A prior for small memories: this many imaginary passages, with MiniLM's deviation on unrelated chat.
const PRIOR_COUNT: f32 = 20.0;
const PRIOR_DEVIATION: f32 = 0.09;

/// The cosine that MiniLM usually gives a passage with this share of the question's words.
pub fn usual_cosine(coverage: f32) -> f32 {
    0.15 + 0.6 * coverage
}

/// The inverse of [`usual_cosine`].
pub fn usual_coverage(cosine: f32) -> f32 {
    ((cosine - 0.15) / 0.6).clamp(0.0, 1.0)
}

pub struct Meaning<'a> {
    query: Vector,
    index: &'a Index,
    mean: f32,
    deviation: f32,
}

impl<'a> Meaning<'a> {
    pub fn new(query: Vector, visible: &Visible<'a>) -> Self {
        // An odd step, so that the sample does not fall on only one side of a dialogue.
        let sample = visible.slots.iter().step_by((visible.slots.len() / SAMPLE) | 1);
        let sample = visible.index.vectors.cosines(query.borrowed(), &sample.copied().collect::<Vec<_>>());
        let cosines: Vec<_> = sample.iter().map(|sampled| visible.index.calibrated(sampled.0)).collect();
        let count = cosines.len() as f32 + PRIOR_COUNT;
        let mean = (cosines.iter().sum::<f32>() + PRIOR_COUNT * BASELINE) / count;
        let squares = cosines.iter().map(|cosine| (cosine - mean).powi(2)).sum::<f32>();
        let deviation = ((squares + PRIOR_COUNT * PRIOR_DEVIATION.powi(2)) / count).sqrt();
        Self { query, index: visible.index, mean, deviation }
    }

    pub fn cosine(&self, slot: Slot) -> Option<f32> {
        Some(self.index.calibrated(self.index.vectors.get(slot)?.cosine(self.query.borrowed())))
    }

    /// How many standard deviations the passage's cosine is above the mean.
    pub fn z_score(&self, slot: Slot) -> Option<f32> {
        Some((self.cosine(slot)? - self.mean) / self.deviation)
    }

    pub fn best(&self, shown: &[bool], count: usize) -> Vec<(f32, Slot)> {
        self.index.nearest(self.query.borrowed(), shown, count)
    }
}
