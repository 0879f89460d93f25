//! Matches one word of the question with every passage: exactly, scored by BM25, and softly, by word vectors, so that
//! "instrument" finds "violin".
//!
//! Frequencies are counted under the view, so a hidden record cannot move a score.

use purrsist_scan::Posting;

use super::meaning::usual_coverage;
use super::related::each_related;
use super::spellings::{equivalents, slips};
use super::synonyms::Synonyms;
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
/// The closeness of a word that is misspelt. No other word comes as close.
const SLIP: u8 = EXACT - 1;

pub struct Term {
    /// Its inverse document frequency, times the word's weight in the question.
    pub idf: f32,
    /// How many visible passages have the word.
    pub frequency: usize,
    pub is_topic: bool,
    pub is_code: bool,
    /// For each passage, the closeness of its closest word, from 0 to `EXACT`.
    pub closeness: Vec<u8>,
    /// The same, but ignoring the words that the passage has only in questions.
    pub stated: Vec<u8>,
    /// The highest closeness in each conversation.
    pub in_thread: Vec<u8>,
    pub closest: u8,
}

/// What all terms add up to in one passage.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    pub keywords: f32,
    pub coverage: f32,
}

fn idf(word: &Word, frequency: usize, visible: &Visible) -> f32 {
    word.weight * word.share() * ((visible.slots.len() as f32 + 1.0) / (frequency as f32 + 0.5)).ln()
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
            idf: 0.0,
            frequency: 0,
            is_topic: word.is_topic && !word.is_background,
            is_code: word.is_topic && !word.is_background && !is_plain,
            closeness: vec![0; visible.shown.len()],
            stated: vec![0; visible.shown.len()],
            in_thread: vec![0; visible.thread_limit()],
            closest: 0,
        }
    }

    /// Whether a passage has the word itself, if only misspelt.
    pub fn is_in(&self, slot: Slot) -> bool {
        self.closeness[slot as usize] >= SLIP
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
        // Each form of the word, with the languages in which it is one. `None` means any language.
        let mut forms: Vec<_> = vocabulary.forms(&word.stem).map(|form| (form, None)).collect();
        word.languages.each_form(&word.text, &mut |text, language| match forms
            .iter_mut()
            .find(|(form, _)| *form.text == *text)
        {
            Some((_, Some(LanguageSet(known)))) => *known |= language.0,
            Some(_) => {}
            None => forms.extend(vocabulary.find(text).map(|form| (form, Some(language)))),
        });
        forms.extend(equivalents(word, visible).into_iter().map(|form| (form, None)));
        for (form, languages) in forms {
            form.postings.shown(&visible.shown, &mut postings);
            if let Some(languages) = languages {
                postings
                    .retain(|posting| visible.index.passage(posting.slot).languages.intersects(languages));
            }
            // `closeness` holds the counts until they are scored.
            for &Posting { slot, count, only_in_questions } in &postings {
                let uses = &mut self.closeness[slot as usize];
                if *uses == 0 {
                    found.push(slot);
                }
                *uses = uses.saturating_add(count);
                self.stated[slot as usize] |= if only_in_questions { 0 } else { EXACT };
                self.closest = EXACT;
            }
        }
        self.frequency = found.len();
        self.idf = idf(word, found.len(), visible);
        for &slot in &*found {
            let count = f32::from(std::mem::replace(&mut self.closeness[slot as usize], EXACT));
            sums[slot as usize].keywords += self.idf * saturation(count, slot, visible);
            self.in_thread[visible.index.passage(slot).thread as usize] = EXACT;
        }
    }

    /// Adds to `found` the passages that have a synonym from the thesaurus. These also count towards BM25, because the
    /// model has no vectors for such a language.
    pub fn match_synonyms(
        &mut self,
        word: &Word,
        synonyms: &Synonyms,
        visible: &Visible,
        found: &mut Vec<Slot>,
        sums: &mut [Sums],
    ) {
        for (close, postings) in &synonyms.postings {
            self.match_as_keyword(word, (*close, postings), visible, found, sums);
        }
    }

    /// Adds to `found` the passages that have the word with a slip in it, or that have it right if the slip is the
    /// question's.
    pub fn match_slips(&mut self, word: &Word, visible: &Visible, found: &mut Vec<Slot>, sums: &mut [Sums]) {
        let near = slips(word, self.frequency > 0, visible).into_iter().flat_map(|near| near.postings.iter());
        let postings: Vec<_> = near.filter(|posting| visible.shown[posting.slot as usize]).collect();
        self.match_as_keyword(word, (SLIP, &postings), visible, found, sums);
        if self.frequency == 0 && !postings.is_empty() {
            self.idf = idf(word, found.len(), visible);
        }
    }

    fn match_as_keyword(
        &mut self,
        word: &Word,
        (close, postings): (u8, &[Posting]),
        visible: &Visible,
        found: &mut Vec<Slot>,
        sums: &mut [Sums],
    ) {
        if postings.is_empty() {
            return;
        }
        let known = found.len();
        self.match_closely(close, postings, visible, found);
        let unit = idf(word, found.len(), visible) * f32::from(close) / f32::from(EXACT);
        for &slot in &found[known..] {
            sums[slot as usize].keywords += unit * saturation(1.0, slot, visible);
        }
    }

    /// `found` gets each further passage that has a word close to it.
    pub fn match_softly(&mut self, word: &Word, visible: &Visible, found: &mut Vec<Slot>) {
        let Some(vector) = &word.vector else { return };
        let level = |cosine: f32| ((cosine - SOFT_FLOOR) / (1.0 - SOFT_FLOOR) * f32::from(SLIP - 1)) as u8;
        each_related(
            vector.borrowed(),
            visible,
            LARGE_SOFT_FLOOR,
            &level,
            &word.forms(visible.index),
            &mut |close, postings| self.match_closely(close, postings, visible, found),
        );
    }

    /// Only English words have vectors. So when the question or the passage is in another language, the word's
    /// closeness is estimated from the passage's cosine. Two unspaced texts are skipped, because they already match by
    /// characters.
    pub fn match_across_languages(
        &mut self,
        word: &Word,
        nearest: &[(f32, Slot)],
        visible: &Visible,
        found: &mut Vec<Slot>,
    ) {
        for &(cosine, slot) in nearest {
            let close = (usual_coverage(visible.index.calibrated(cosine)) * f32::from(SLIP - 1)) as u8;
            let sides = [word.languages, visible.index.passage(slot).languages];
            let is_apart = sides[0].is_unspaced() != sides[1].is_unspaced()
                || !sides.iter().all(|side| side.may_have_english());
            if close > 0 && is_apart {
                self.match_closely(
                    close,
                    &[Posting { slot, count: 1, only_in_questions: false }],
                    visible,
                    found,
                );
            }
        }
    }

    /// Callers pass the closest words first, so a closeness that is already set is never overwritten.
    fn match_closely(&mut self, close: u8, postings: &[Posting], visible: &Visible, found: &mut Vec<Slot>) {
        for &Posting { slot, only_in_questions, .. } in postings {
            let at = slot as usize;
            if !only_in_questions && self.stated[at] == 0 {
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
