//! Matching by words: how much of the question each passage and conversation has, summed over its terms.

use super::kin::relatives;
use super::question::Question;
use super::term::{EXACT, Sums, Term};
use super::visible::Visible;
use super::words::Word;
use crate::index::Slot;
use crate::index::threads::ThreadId;

/// In a large memory, only the rarest words of the question are matched softly: each costs a scan of the vocabulary.
const LARGE_SOFT_WORDS: usize = 4;
/// A pair of characters that no passage has may be no word at all.
const UNSEEN_PAIR: f32 = 0.4;

pub struct Terms {
    /// One for each word of the question.
    pub all: Vec<Term>,
    rarity: f32,
    /// For each passage, its BM25 and how much of the question it covers. Then the best of each.
    sums: Vec<Sums>,
    best: Sums,
    /// The passages that have any.
    touched: Vec<Slot>,
}

impl Terms {
    /// `nearest` are the passages nearest to the question in meaning, with their cosines.
    pub fn new(question: &Question, visible: &Visible, nearest: &[(f32, Slot)]) -> Self {
        let (words, relatives) = (&question.words, relatives(&question.gist, visible));
        let mut sums = vec![Sums::default(); visible.shown.len()];
        let (mut all, mut touched, mut exact) = (Vec::new(), Vec::new(), Vec::new());
        for word in words {
            let (mut term, mut found) = (Term::new(word, visible), Vec::new());
            term.match_exactly(word, visible, &mut found, &mut sums);
            for relatives in relatives.iter().filter(|relatives| word.is_part_of(relatives.word)) {
                term.match_relatives(word, relatives, visible, &mut found, &mut sums);
            }
            all.push(term);
            exact.push(found);
        }
        discount_unseen_pairs(words, &mut all);
        let mut soft: Vec<_> = (0..words.len()).filter(|n| words[*n].vector.is_some()).collect();
        if visible.is_large() {
            soft.sort_by(|a, b| all[*b].rarity.total_cmp(&all[*a].rarity));
            soft.truncate(LARGE_SOFT_WORDS);
        }
        for (n, (term, mut found)) in all.iter_mut().zip(exact).enumerate() {
            term.match_across(&words[n], nearest, visible, &mut found);
            if soft.contains(&n) {
                term.match_softly(&words[n], visible, &mut found);
            }
            let unit = term.rarity / f32::from(EXACT);
            for slot in found {
                let cover = &mut sums[slot as usize].cover;
                if *cover == 0.0 {
                    touched.push(slot);
                }
                *cover += unit * f32::from(term.closeness[slot as usize]);
            }
        }
        let rarity = all.iter().map(|term| term.rarity).sum::<f32>().max(f32::MIN_POSITIVE);
        let mut best = Sums { keywords: f32::MIN_POSITIVE, cover: f32::MIN_POSITIVE };
        for slot in &touched {
            let sums = &mut sums[*slot as usize];
            sums.cover /= rarity;
            // `f32::max` is a call in a build for size.
            best.keywords = if sums.keywords > best.keywords { sums.keywords } else { best.keywords };
            best.cover = if sums.cover > best.cover { sums.cover } else { best.cover };
        }
        Self { all, rarity, sums, best, touched }
    }

    /// A passage's BM25, as a share of the best one's.
    pub fn keywords(&self, slot: Slot) -> f32 {
        self.sums[slot as usize].keywords / self.best.keywords
    }

    /// How much of the question a passage covers, as a share of what the best one does.
    pub fn cover(&self, slot: Slot) -> f32 {
        self.sums[slot as usize].cover / self.best.cover
    }

    pub fn stated_cover(&self, slot: Slot) -> f32 {
        self.weighted(|term| term.stated[slot as usize]) / self.best.cover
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
        self.weighted(|term| closest(term).unwrap_or(0)) / self.best.cover
    }

    /// Whether a passage has every word of the question's topic.
    pub fn all_in(&self, slot: Slot) -> bool {
        let mut topic = self.all.iter().filter(|term| term.is_topic).peekable();
        topic.peek().is_some() && topic.all(|term| term.is_in(slot))
    }

    /// How much of the question the best passage covers, from 0 to 1.
    pub fn best_cover(&self) -> f32 {
        self.best.cover
    }

    pub fn exact_cover(&self, slot: Slot) -> f32 {
        self.weighted(|term| if term.is_in(slot) { EXACT } else { 0 })
    }

    pub fn thread_cover(&self, thread: ThreadId) -> f32 {
        self.weighted(|term| term.in_thread[thread as usize + 1])
    }

    fn weighted(&self, closeness: impl Fn(&Term) -> u8) -> f32 {
        self.all.iter().map(|term| term.rarity * f32::from(closeness(term))).sum::<f32>()
            / (self.rarity * f32::from(EXACT))
    }

    pub fn best(&self, visible: &Visible, among: &[bool], count: usize) -> Vec<(f32, Slot)> {
        let mut scored = Vec::with_capacity(self.touched.len());
        for &slot in &self.touched {
            if among[slot as usize] {
                let Sums { keywords, cover } = self.sums[slot as usize];
                scored.push((keywords / self.best.keywords + cover / self.best.cover, slot));
            }
        }
        visible.index.best(scored, count)
    }
}

/// A pair that nothing matches, and that overlaps one that is found, is the seam between two words.
fn discount_unseen_pairs(words: &[Word], terms: &mut [Term]) {
    let mut seen = String::new();
    for (word, _) in words.iter().zip(&*terms).filter(|(word, term)| word.is_pair() && term.closest > 0) {
        seen.push_str(&word.text);
    }
    for (word, term) in words.iter().zip(terms).filter(|(word, term)| word.is_pair() && term.closest == 0) {
        let is_seam = word.share() < 1.0 || word.text.chars().any(|c| seen.contains(c));
        term.rarity *= if is_seam { 0.0 } else { UNSEEN_PAIR };
        term.is_topic &= !is_seam;
    }
}
