//! What a passage brings beyond the question's own words: related words, and words that are new to
//! the memory. A list question ("which instruments…") is answered by such words, not by its own.

use super::question::Question;
use super::visible::Visible;
use crate::index::Slot;

/// A word is related to the question from this cosine on.
const RELATED_FLOOR: f32 = 0.2;

pub struct News {
    related: Vec<u8>,
    first_uses: Vec<u8>,
}

impl News {
    pub fn new(question: &Question, visible: &Visible) -> Self {
        let (index, slots) = (visible.index, visible.index.passages.len());
        let mut news = Self { related: vec![0; slots], first_uses: vec![0; slots] };
        let Some(query) = &question.vector else { return news };
        let forms = question.words.iter().flat_map(|word| index.vocabulary.forms(&word.stem));
        let own: foldhash::HashSet<_> = forms.map(|form| form.text.as_ptr()).collect();
        for (word, vector) in index.vocabulary.vectors() {
            let mut slots =
                word.postings.iter().map(|posting| posting.slot).filter(|slot| visible.has(*slot));
            // An edited record's slots depend on when a handle learned of the edit, so they cannot be first.
            if let Some(first) = slots.clone().find(|slot| !index.passage(*slot).edited) {
                news.first_uses[first as usize] = news.first_uses[first as usize].saturating_add(1);
            }
            let related = ((vector.cosine(query) - RELATED_FLOOR) * 255.0) as u8;
            if related > 0 && !own.contains(&word.text.as_ptr()) {
                slots
                    .by_ref()
                    .for_each(|slot| news.related[slot as usize] = related.max(news.related[slot as usize]));
            }
        }
        news
    }

    pub fn related(&self, slot: Slot) -> f32 {
        (f32::from(self.related[slot as usize]) / 255.0).sqrt()
    }

    pub fn first_uses(&self, slot: Slot) -> f32 {
        f32::from(self.first_uses[slot as usize]).ln_1p()
    }
}
