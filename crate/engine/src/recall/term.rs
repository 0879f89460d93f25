//! One word of the question, held against every passage: exactly, by BM25, and softly, by which "instrument"
//! finds "violin".
//!
//! Frequencies are counted under the view, so a hidden record cannot move a score.

use purrsist_scan::Posting;

use super::kin::Relatives;
use super::meaning::usual_cover;
use super::related::each_related;
use super::visible::Visible;
use super::words::Word;
use crate::index::Slot;
use crate::language::LanguageSet;

/// BM25's usual saturation. Its length penalty is mild, because passages are already bounded.
const K1: f32 = 1.2;
const B: f32 = 0.5;
/// MiniLM gives two unrelated words a cosine of about 0.25. Closeness starts above this.
const SOFT_FLOOR: f32 = 0.35;
/// In a large memory, many passages have closer words than this, so those below it are not looked for.
const LARGE_SOFT_FLOOR: f32 = 0.6;
pub const EXACT: u8 = u8::MAX;

pub struct Term {
    pub rarity: f32,
    /// How many visible passages have the word.
    pub uses: usize,
    pub is_topic: bool,
    pub is_code: bool,
    /// For each passage, how close its closest word is, and its closest outside of questions.
    pub closeness: Vec<u8>,
    pub stated: Vec<u8>,
    /// The same for each conversation.
    pub in_thread: Vec<u8>,
    pub closest: u8,
}

/// What all terms add up to in one passage.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    pub keywords: f32,
    pub cover: f32,
}

fn rarity(word: &Word, uses: usize, visible: &Visible) -> f32 {
    word.weight * word.share() * ((visible.slots.len() as f32 + 1.0) / (uses as f32 + 0.5)).ln()
}

/// BM25's factor for a word that a passage has `count` times.
fn saturation(count: f32, slot: Slot, visible: &Visible) -> f32 {
    let length = f32::from(visible.index.passage(slot).words) / visible.mean_passage_length;
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * length))
}

impl Term {
    pub fn new(word: &Word, visible: &Visible) -> Self {
        let is_plain = |c: char| c.is_alphabetic() || matches!(c, '-' | '\'');
        let is_plain = crate::language::is_unspaced(&word.text) || word.text.chars().all(is_plain);
        Self {
            rarity: 0.0,
            uses: 0,
            is_topic: word.is_topic,
            is_code: word.is_topic && !is_plain,
            closeness: vec![0; visible.shown.len()],
            stated: vec![0; visible.shown.len()],
            in_thread: vec![0; visible.thread_span()],
            closest: 0,
        }
    }

    pub fn is_in(&self, slot: Slot) -> bool {
        self.closeness[slot as usize] == EXACT
    }

    /// How close the closest word in the whole memory is, from 0 to 1.
    pub fn closest(&self) -> f32 {
        f32::from(self.closest) / f32::from(EXACT)
    }

    /// `found` gets each passage that has the word.
    pub fn match_exactly(
        &mut self,
        word: &Word,
        visible: &Visible,
        found: &mut Vec<Slot>,
        sums: &mut [Sums],
    ) {
        let (mut postings, vocabulary) = (Vec::new(), &visible.index.vocabulary);
        // Each form, and the languages in which it is one, unless it is in all.
        let mut forms: Vec<_> = vocabulary.forms(&word.stem).map(|form| (form, None)).collect();
        word.languages.each_form(&word.text, &mut |text, language| match forms
            .iter_mut()
            .find(|(form, _)| *form.text == *text)
        {
            Some((_, Some(LanguageSet(known)))) => *known |= language.0,
            Some(_) => {}
            None => forms.extend(vocabulary.find(text).map(|form| (form, Some(language)))),
        });
        for (form, languages) in forms {
            form.postings.shown(&visible.shown, &mut postings);
            if let Some(languages) = languages {
                postings.retain(|posting| visible.index.passage(posting.slot).languages.meets(languages));
            }
            // `closeness` holds the counts until they are scored.
            for &Posting { slot, count, asked } in &postings {
                let uses = &mut self.closeness[slot as usize];
                if *uses == 0 {
                    found.push(slot);
                }
                *uses = uses.saturating_add(count);
                self.stated[slot as usize] |= if asked { 0 } else { EXACT };
                self.closest = EXACT;
            }
        }
        self.uses = found.len();
        self.rarity = rarity(word, found.len(), visible);
        for &slot in &*found {
            let count = f32::from(std::mem::replace(&mut self.closeness[slot as usize], EXACT));
            sums[slot as usize].keywords += self.rarity * saturation(count, slot, visible);
            self.in_thread[visible.index.passage(slot).thread as usize] = EXACT;
        }
    }

    /// `found` gets each further passage that has a related word. With no vector to say so, keywords count it too.
    pub fn match_relatives(
        &mut self,
        word: &Word,
        relatives: &Relatives,
        visible: &Visible,
        found: &mut Vec<Slot>,
        sums: &mut [Sums],
    ) {
        for (close, postings) in relatives.uses.iter().filter(|uses| !uses.1.is_empty()) {
            let known = found.len();
            self.match_closely(*close, postings, visible, found);
            let unit = rarity(word, found.len(), visible) * f32::from(*close) / f32::from(EXACT);
            for &slot in &found[known..] {
                sums[slot as usize].keywords += unit * saturation(1.0, slot, visible);
            }
        }
    }

    /// `found` gets each further passage that has a word close to it.
    pub fn match_softly(&mut self, word: &Word, visible: &Visible, found: &mut Vec<Slot>) {
        let Some(vector) = &word.vector else { return };
        let level = |cosine: f32| ((cosine - SOFT_FLOOR) / (1.0 - SOFT_FLOOR) * f32::from(EXACT - 1)) as u8;
        each_related(
            vector.direction(),
            visible,
            LARGE_SOFT_FLOOR,
            &level,
            &word.forms(visible.index),
            &mut |close, postings| self.match_closely(close, postings, visible, found),
        );
    }

    /// Only English words have vectors. So with another language on either side, a passage is taken to be as close
    /// in its words as it is in meaning. Two unspaced texts need none of that, as they share characters.
    pub fn match_across(
        &mut self,
        word: &Word,
        nearest: &[(f32, Slot)],
        visible: &Visible,
        found: &mut Vec<Slot>,
    ) {
        for &(cosine, slot) in nearest {
            let close = (usual_cover(visible.index.calibrated(cosine)) * f32::from(EXACT - 1)) as u8;
            let sides = [word.languages, visible.index.passage(slot).languages];
            let is_apart = sides[0].is_unspaced() != sides[1].is_unspaced()
                || !sides.iter().all(|side| side.may_have_english());
            if close > 0 && is_apart {
                self.match_closely(close, &[Posting { slot, count: 1, asked: false }], visible, found);
            }
        }
    }

    /// The closest words come first, so what is set once stands.
    fn match_closely(&mut self, close: u8, postings: &[Posting], visible: &Visible, found: &mut Vec<Slot>) {
        for &Posting { slot, asked, .. } in postings {
            let at = slot as usize;
            if !asked && self.stated[at] == 0 {
                self.stated[at] = close;
            }
            if self.closeness[at] == 0 {
                self.closeness[at] = close;
                found.push(slot);
                let in_thread = &mut self.in_thread[visible.index.passages[at].thread as usize];
                *in_thread = close.max(*in_thread);
            }
        }
        self.closest = self.closest.max(close);
    }
}
