//! Matching by words: BM25 over the visible passages.
//!
//! Document frequencies are counted under the view, so a hidden record cannot move a score.

use super::question::Word;
use super::visible::Visible;
use crate::index::Slot;

/// BM25's usual saturation. Its length penalty is mild, because passages are already bounded.
const K1: f32 = 1.2;
const B: f32 = 0.5;

pub struct Terms {
    scores: Vec<f32>,
    best: f32,
}

impl Terms {
    pub fn new(words: &[Word], visible: &Visible) -> Self {
        let index = visible.index;
        let total: u64 = visible.slots.iter().map(|slot| u64::from(index.passage(*slot).words)).sum();
        let (count, mean_length) =
            (visible.slots.len() as f32, (total as f32 / visible.slots.len() as f32).max(1.0));
        let (mut scores, mut uses) = (vec![0.0; index.passages.len()], vec![0u8; index.passages.len()]);
        for word in words {
            let mut found = Vec::new();
            let postings = index.vocabulary.forms(&word.stem).flat_map(|form| form.postings.iter());
            for (slot, times) in postings.filter(|posting| visible.has(posting.0)) {
                let uses = &mut uses[slot as usize];
                found.extend((*uses == 0).then_some(slot));
                *uses = uses.saturating_add(times);
            }
            let rarity = word.weight * ((count + 1.0) / (found.len() as f32 + 0.5)).ln();
            for slot in found {
                let times = f32::from(std::mem::take(&mut uses[slot as usize]));
                let length = f32::from(index.passage(slot).words) / mean_length;
                scores[slot as usize] += rarity * times * (K1 + 1.0) / (times + K1 * (1.0 - B + B * length));
            }
        }
        Self { best: scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max), scores }
    }

    /// A passage's BM25 as a share of the best one's.
    pub fn keywords(&self, slot: Slot) -> f32 {
        self.scores[slot as usize] / self.best
    }

    pub fn best(&self, visible: &Visible, count: usize) -> Vec<(f32, Slot)> {
        let scored = visible.slots.iter().map(|slot| (self.keywords(*slot), *slot));
        visible.best(scored.filter(|scored| scored.0 > 0.0).collect(), count)
    }
}
