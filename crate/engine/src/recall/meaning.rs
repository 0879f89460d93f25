//! Matching by meaning: each passage's cosine with the question, as a z-score among the cosines of this memory.
//!
//! In a large memory, cosines are estimated from the vectors' codes, and only the likeliest passages are measured
//! exactly. Which those are depends on the question alone, and never on what happens to be in the cache.

use foldhash::HashSet;
use purrsist_scan::{Estimator, Vector};

use super::visible::Visible;
use crate::error::Result;
use crate::index::nearest::Method;
use crate::index::vector_rows::BASELINE;
use crate::index::{Index, Replica, Slot};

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
    method: Method,
    /// With [`Method::Codes`]: how cosines are estimated, and the passages for which they are not.
    estimator: Option<Estimator>,
    measured: HashSet<Slot>,
    mean: f32,
    deviation: f32,
}

impl<'a> Meaning<'a> {
    pub async fn new(query: Vector, visible: &Visible<'a>, replica: &Replica) -> Result<Self> {
        let (index, method) = (visible.index, replica.prepare_vectors(&visible.shown).await?);
        let estimator = (method == Method::Codes).then(|| Estimator::new(query.borrowed()));
        let meaning =
            Self { query, index, method, estimator, measured: HashSet::default(), mean: 0.0, deviation: 1.0 };
        // An odd step, so that the sample does not fall on only one side of a dialogue.
        let sample = visible.slots.iter().step_by((visible.slots.len() / SAMPLE) | 1);
        let cosines: Vec<_> = sample.filter_map(|slot| meaning.cosine(*slot)).collect();
        let count = cosines.len() as f32 + PRIOR_COUNT;
        let mean = (cosines.iter().sum::<f32>() + PRIOR_COUNT * BASELINE) / count;
        let squares = cosines.iter().map(|cosine| (cosine - mean).powi(2)).sum::<f32>();
        let deviation = ((squares + PRIOR_COUNT * PRIOR_DEVIATION.powi(2)) / count).sqrt();
        Ok(Self { mean, deviation, ..meaning })
    }

    /// Makes the cosines of these passages exact.
    pub async fn measure(&mut self, slots: &[Slot], replica: &Replica) -> Result<()> {
        if self.estimator.is_some() {
            replica.read_vectors(slots).await?;
            self.measured.extend(slots.iter().filter(|slot| self.index.vector(**slot).is_some()));
        }
        Ok(())
    }

    pub fn cosine(&self, slot: Slot) -> Option<f32> {
        let cosine = match self.estimator.as_ref().filter(|_| !self.measured.contains(&slot)) {
            Some(estimator) => self.index.codes.cosine(estimator, slot)?,
            None => self.index.vector(slot)?.cosine(self.query.borrowed()),
        };
        Some(self.index.calibrated(cosine))
    }

    /// The calibrated cosine of two passages.
    pub fn similarity(&self, a: Slot, b: Slot) -> Option<f32> {
        match self.estimator.is_none() || self.measured.contains(&a) && self.measured.contains(&b) {
            true => self.index.similarity(a, b),
            false => Some(self.index.calibrated(self.index.codes.similarity(a, b)?)),
        }
    }

    /// How many standard deviations the passage's cosine is above the mean.
    pub fn z_score(&self, slot: Slot) -> Option<f32> {
        Some((self.cosine(slot)? - self.mean) / self.deviation)
    }

    pub fn best(&self, shown: &[bool], count: usize) -> Vec<(f32, Slot)> {
        self.index.nearest(self.method, self.query.borrowed(), shown, count)
    }
}
