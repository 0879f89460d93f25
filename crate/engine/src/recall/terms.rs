//! Matching by words: BM25, and soft terms, by which "instrument" finds "violin".
//!
//! Frequencies are counted under the view, so a hidden record cannot move a score.

use super::question::Word;
use super::visible::Visible;
use crate::index::Slot;
use crate::index::postings::Posting;
use crate::index::threads::ThreadId;

/// BM25's usual saturation. Its length penalty is mild, because passages are already bounded.
const K1: f32 = 1.2;
const B: f32 = 0.5;
/// MiniLM gives two unrelated words a cosine of about 0.25. Closeness starts above this.
const SOFT_FLOOR: f32 = 0.35;
const EXACT: u8 = u8::MAX;

/// One word of the question.
pub struct Term {
    pub rarity: f32,
    /// How many visible passages have the word.
    pub uses: usize,
    is_topic: bool,
    is_code: bool,
    /// For each passage, how close its closest word is.
    closeness: Vec<u8>,
    /// The same for each conversation.
    in_thread: Vec<u8>,
}

impl Term {
    pub fn is_in(&self, slot: Slot) -> bool {
        self.closeness[slot as usize] == EXACT
    }

    /// How close the closest word in the whole memory is, from 0 to 1.
    pub fn closest(&self) -> f32 {
        f32::from(self.in_thread.iter().copied().max().unwrap_or(0)) / f32::from(EXACT)
    }
}

pub struct Terms {
    /// One for each word of the question.
    pub all: Vec<Term>,
    rarity: f32,
    passages: Scores,
    cover: Scores,
    /// The cover by words outside of questions.
    stated_cover: Vec<f32>,
}

/// Scores that are read as a share of the best one.
struct Scores {
    values: Vec<f32>,
    best: f32,
}

impl Scores {
    fn new(values: Vec<f32>) -> Self {
        Self { best: values.iter().copied().fold(f32::MIN_POSITIVE, f32::max), values }
    }

    fn share(&self, at: u32) -> f32 {
        self.values[at as usize] / self.best
    }
}

impl Terms {
    pub fn new(words: &[Word], visible: &Visible) -> Self {
        let slots = visible.index.passages.len();
        let [mut keywords, mut cover, mut stated_cover] = [(); 3].map(|()| vec![0.0; slots]);
        let mut all = Vec::new();
        for word in words {
            let (mut term, mut stated) = (Term::new(word, visible), vec![0; slots]);
            term.match_exactly(word, visible, &mut stated, &mut keywords);
            term.match_softly(word, visible, &mut stated);
            let unit = term.rarity / f32::from(EXACT);
            for (sums, closeness) in [(&mut cover, &term.closeness), (&mut stated_cover, &stated)] {
                sums.iter_mut().zip(closeness).for_each(|(sum, close)| *sum += unit * f32::from(*close));
            }
            all.push(term);
        }
        let rarity = all.iter().map(|term| term.rarity).sum::<f32>().max(f32::MIN_POSITIVE);
        cover.iter_mut().for_each(|sum| *sum /= rarity);
        Self { all, rarity, stated_cover, passages: Scores::new(keywords), cover: Scores::new(cover) }
    }

    /// A passage's BM25, as a share of the best one's.
    pub fn keywords(&self, slot: Slot) -> f32 {
        self.passages.share(slot)
    }

    /// How much of the question a passage covers, as a share of what the best one does.
    pub fn cover(&self, slot: Slot) -> f32 {
        self.cover.share(slot)
    }

    pub fn stated_cover(&self, slot: Slot) -> f32 {
        self.stated_cover[slot as usize] / self.rarity / self.cover.best
    }

    /// The share that a passage has of the question's codes and numbers, which nothing can stand in for.
    pub fn codes(&self, slot: Slot) -> f32 {
        let rarity = |terms: &mut dyn Iterator<Item = &Term>| {
            terms.filter(|term| term.is_code).map(|term| term.rarity).sum::<f32>()
        };
        rarity(&mut self.all.iter().filter(|term| term.is_in(slot))) / rarity(&mut self.all.iter()).max(1.0)
    }

    /// The cover of several passages together.
    pub fn joint_cover(&self, slots: &[Option<Slot>]) -> f32 {
        let closest = |term: &Term| slots.iter().flatten().map(|slot| term.closeness[*slot as usize]).max();
        self.weighted(|term| closest(term).unwrap_or(0)) / self.cover.best
    }

    /// Whether a passage has every word of the question's topic.
    pub fn all_in(&self, slot: Slot) -> bool {
        let mut topic = self.all.iter().filter(|term| term.is_topic).peekable();
        topic.peek().is_some() && topic.all(|term| term.is_in(slot))
    }

    /// How much of the question the best passage covers, from 0 to 1.
    pub fn best_cover(&self) -> f32 {
        self.cover.best
    }

    pub fn exact_cover(&self, slot: Slot) -> f32 {
        self.weighted(|term| if term.is_in(slot) { EXACT } else { 0 })
    }

    pub fn thread_cover(&self, thread: ThreadId) -> f32 {
        self.weighted(|term| term.in_thread[thread as usize])
    }

    fn weighted(&self, closeness: impl Fn(&Term) -> u8) -> f32 {
        self.all.iter().map(|term| term.rarity * f32::from(closeness(term))).sum::<f32>()
            / (self.rarity * f32::from(EXACT))
    }

    pub fn best(&self, visible: &Visible, count: usize) -> Vec<(f32, Slot)> {
        let scored = visible.slots.iter().map(|slot| (self.keywords(*slot) + self.cover(*slot), *slot));
        visible.best(scored.filter(|scored| scored.0 > 0.0).collect(), count)
    }
}

impl Term {
    fn new(word: &Word, visible: &Visible) -> Self {
        let is_plain = |c: char| c.is_alphabetic() || matches!(c, '-' | '\'');
        Self {
            rarity: 0.0,
            uses: 0,
            is_topic: word.is_topic,
            is_code: word.is_topic && !word.text.chars().all(is_plain),
            closeness: vec![0; visible.index.passages.len()],
            in_thread: vec![0; visible.thread_span()],
        }
    }

    fn match_exactly(&mut self, word: &Word, visible: &Visible, stated: &mut [u8], keywords: &mut [f32]) {
        let mut found = Vec::new();
        let postings = visible.index.vocabulary.forms(&word.stem).flat_map(|form| form.postings.iter());
        // `closeness` holds the counts until they are scored.
        for Posting { slot, count, asked } in postings.filter(|posting| visible.has(posting.slot)) {
            let uses = &mut self.closeness[slot as usize];
            found.extend((*uses == 0).then_some(slot));
            *uses = uses.saturating_add(count);
            stated[slot as usize] |= if asked { 0 } else { EXACT };
            self.in_thread[visible.thread_of(slot)] = EXACT;
        }
        self.uses = found.len();
        self.rarity = word.weight * ((visible.slots.len() as f32 + 1.0) / (found.len() as f32 + 0.5)).ln();
        for slot in found {
            let count = f32::from(std::mem::replace(&mut self.closeness[slot as usize], EXACT));
            let length = f32::from(visible.index.passage(slot).words) / visible.mean_passage_length;
            keywords[slot as usize] +=
                self.rarity * count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * length));
        }
    }

    fn match_softly(&mut self, word: &Word, visible: &Visible, stated: &mut [u8]) {
        let Some(vector) = &word.vector else { return };
        for (other, other_vector) in visible.index.vocabulary.vectors() {
            let close = ((vector.cosine(other_vector) - SOFT_FLOOR) / (1.0 - SOFT_FLOOR)
                * f32::from(EXACT - 1)) as u8;
            if close == 0 {
                continue;
            }
            for Posting { slot, asked, .. } in
                other.postings.iter().filter(|posting| visible.has(posting.slot))
            {
                if !asked {
                    stated[slot as usize] = close.max(stated[slot as usize]);
                }
                for closest in
                    [&mut self.closeness[slot as usize], &mut self.in_thread[visible.thread_of(slot)]]
                {
                    *closest = close.max(*closest);
                }
            }
        }
    }
}
