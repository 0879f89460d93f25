//! The signals `related` and `first_uses`: whether a passage has words that are near the question without being in it,
//! and words that no earlier passage has. A question such as "which instruments do I play?" is answered by such words
//! ("violin"), and not by its own.

use super::question::Question;
use super::related::each_related;
use super::visible::Visible;
use crate::index::Slot;

/// A word is related to the question from this cosine on.
const RELATED_FLOOR: f32 = 0.2;
/// In a large memory, less related words are not looked for.
const LARGE_RELATED_FLOOR: f32 = 0.35;

pub struct Novelty {
    related: Vec<u8>,
    first_uses: Vec<u8>,
}

impl Novelty {
    pub fn new(question: &Question, visible: &Visible) -> Self {
        let (index, slots) = (visible.index, visible.shown.len());
        let mut novelty = Self { related: vec![0; slots], first_uses: vec![0; slots] };
        let Some(query) = &question.vector else { return novelty };
        index.vocabulary.count_first_uses(&visible.shown, index, &mut novelty.first_uses);
        let own: Vec<_> = question.words.iter().flat_map(|word| word.forms(index)).collect();
        let level = |cosine: f32| ((cosine - RELATED_FLOOR) * 255.0) as u8;
        each_related(query.borrowed(), visible, LARGE_RELATED_FLOOR, &level, &own, &mut |level, postings| {
            for posting in postings {
                let related = &mut novelty.related[posting.slot as usize];
                if *related == 0 {
                    *related = level;
                }
            }
        });
        novelty
    }

    pub fn related(&self, slot: Slot) -> f32 {
        (f32::from(self.related[slot as usize]) / 255.0).sqrt()
    }

    pub fn first_uses(&self, slot: Slot) -> f32 {
        f32::from(self.first_uses[slot as usize]).ln_1p()
    }
}
