//! Matching by words. It sums the question's terms into BM25 and coverage for each passage. Coverage is the fraction of
//! the question's words that a passage has, weighted by their idf, where a close word counts in part.

use ordered_float::OrderedFloat;

use super::question::Question;
use super::spellings::is_long_number;
use super::synonyms::find_synonyms;
use super::term::{EXACT, Sums, Term};
use super::visible::Visible;
use super::words::Word;
use crate::index::Slot;
use crate::index::threads::ThreadId;

/// In a large memory, only the rarest words of the question are matched softly: each costs a scan of the vocabulary.
const LARGE_SOFT_WORDS: usize = 4;
/// The idf of a pair of characters that no passage has is multiplied by this, because the pair may be no word at all.
const UNSEEN_PAIR: f32 = 0.4;

pub struct Terms {
    /// One for each word of the question.
    pub all: Vec<Term>,
    total_idf: f32,
    /// For each passage, its BM25 and how much of the question it covers. Then the best of each.
    sums: Vec<Sums>,
    best: Sums,
    /// The passages that match at least one term.
    touched: Vec<Slot>,
}

impl Terms {
    /// `nearest` are the passages nearest to the question in meaning, with their cosines.
    pub fn new(question: &Question, visible: &Visible, nearest: &[(f32, Slot)]) -> Self {
        let (words, synonyms) = (&question.words, find_synonyms(&question.search_text, visible));
        let mut sums = vec![Sums::default(); visible.shown.len()];
        let (mut all, mut touched, mut exact) = (Vec::new(), Vec::new(), Vec::new());
        for word in words {
            let (mut term, mut found) = (Term::new(word, visible), Vec::new());
            term.match_exactly(word, visible, &mut found, &mut sums);
            term.match_slips(word, visible, &mut found, &mut sums);
            for synonyms in synonyms.iter().filter(|synonyms| word.is_part_of(synonyms.word)) {
                term.match_synonyms(word, synonyms, visible, &mut found, &mut sums);
            }
            all.push(term);
            exact.push(found);
        }
        discount_unseen_pairs(words, &mut all);
        discount_groups_of_digits(words, &mut all);
        let mut soft: Vec<_> = (0..words.len()).filter(|n| words[*n].vector.is_some()).collect();
        if visible.is_large() {
            soft.sort_by_cached_key(|n| OrderedFloat(-all[*n].idf));
            soft.truncate(LARGE_SOFT_WORDS);
        }
        for (n, (term, mut found)) in all.iter_mut().zip(exact).enumerate() {
            term.match_across_languages(&words[n], nearest, visible, &mut found);
            if soft.contains(&n) {
                term.match_softly(&words[n], visible, &mut found);
            }
            let unit = term.idf / f32::from(EXACT);
            for slot in found {
                let coverage = &mut sums[slot as usize].coverage;
                if *coverage == 0.0 {
                    touched.push(slot);
                }
                *coverage += unit * f32::from(term.closeness[slot as usize]);
            }
        }
        let total_idf = all.iter().map(|term| term.idf).sum::<f32>().max(f32::MIN_POSITIVE);
        let mut best = Sums { keywords: f32::MIN_POSITIVE, coverage: f32::MIN_POSITIVE };
        for slot in &touched {
            let sums = &mut sums[*slot as usize];
            sums.coverage /= total_idf;
            // Unlike `f32::max`, a plain comparison needs no check for NaN.
            best.keywords = if sums.keywords > best.keywords { sums.keywords } else { best.keywords };
            best.coverage = if sums.coverage > best.coverage { sums.coverage } else { best.coverage };
        }
        Self { all, total_idf, sums, best, touched }
    }

    /// A passage's BM25, as a share of the best one's.
    pub fn keywords(&self, slot: Slot) -> f32 {
        self.sums[slot as usize].keywords / self.best.keywords
    }

    /// How much of the question a passage covers, as a share of what the best one does.
    pub fn coverage(&self, slot: Slot) -> f32 {
        self.sums[slot as usize].coverage / self.best.coverage
    }

    pub fn stated_coverage(&self, slot: Slot) -> f32 {
        self.weighted(|term| term.stated[slot as usize]) / self.best.coverage
    }

    /// The share that a passage has of the question's codes and numbers, which nothing can stand in for.
    pub fn codes(&self, slot: Slot) -> f32 {
        let idf = |terms: &mut dyn Iterator<Item = &Term>| {
            terms.filter(|term| term.is_code).map(|term| term.idf).sum::<f32>()
        };
        idf(&mut self.all.iter().filter(|term| term.is_in(slot))) / idf(&mut self.all.iter()).max(1.0)
    }

    /// The coverage of several passages together.
    pub fn joint_coverage(&self, slots: &[Option<Slot>]) -> f32 {
        let closest = |term: &Term| slots.iter().flatten().map(|slot| term.closeness[*slot as usize]).max();
        self.weighted(|term| closest(term).unwrap_or(0)) / self.best.coverage
    }

    /// How much of the question a passage has that another lacks, from 0 to 1.
    pub fn coverage_beyond(&self, slot: Slot, other: Slot) -> f32 {
        self.weighted(|term| term.closeness[slot as usize].saturating_sub(term.closeness[other as usize]))
    }

    /// Whether a passage has every word of the question's topic.
    pub fn all_in(&self, slot: Slot) -> bool {
        let mut topic = self.all.iter().filter(|term| term.is_topic).peekable();
        topic.peek().is_some() && topic.all(|term| term.is_in(slot))
    }

    /// How much of the question the best passage covers, from 0 to 1.
    pub fn best_coverage(&self) -> f32 {
        self.best.coverage
    }

    pub fn exact_coverage(&self, slot: Slot) -> f32 {
        self.weighted(|term| if term.is_in(slot) { EXACT } else { 0 })
    }

    pub fn thread_coverage(&self, thread: ThreadId) -> f32 {
        self.weighted(|term| term.in_thread[thread as usize + 1])
    }

    fn weighted(&self, closeness: impl Fn(&Term) -> u8) -> f32 {
        self.all.iter().map(|term| term.idf * f32::from(closeness(term))).sum::<f32>()
            / (self.total_idf * f32::from(EXACT))
    }

    pub fn best(&self, visible: &Visible, among: &[bool], count: usize) -> Vec<(f32, Slot)> {
        let mut scored = Vec::with_capacity(self.touched.len());
        for &slot in &self.touched {
            if among[slot as usize] {
                let Sums { keywords, coverage } = self.sums[slot as usize];
                scored.push((keywords / self.best.keywords + coverage / self.best.coverage, slot));
            }
        }
        visible.index.best(scored, count)
    }
}

/// Chinese is indexed in pairs of characters, and some pairs straddle two words. A pair is taken for such a seam, and
/// ignored, if no passage has it and it has a function word or shares a character with a pair that was found.
fn discount_unseen_pairs(words: &[Word], terms: &mut [Term]) {
    let mut seen = String::new();
    for (word, _) in words.iter().zip(&*terms).filter(|(word, term)| word.is_pair() && term.closest > 0) {
        seen.push_str(&word.text);
    }
    for (word, term) in words.iter().zip(terms).filter(|(word, term)| word.is_pair() && term.closest == 0) {
        let is_seam = word.share() < 1.0 || word.text.chars().any(|c| seen.contains(c));
        term.idf *= if is_seam { 0.0 } else { UNSEEN_PAIR };
        term.is_topic &= !is_seam;
    }
}

/// When a number that is asked for in groups is stored whole, its groups need not be stored too.
fn discount_groups_of_digits(words: &[Word], terms: &mut [Term]) {
    let numbers =
        words.iter().zip(&*terms).filter(|(word, term)| term.frequency > 0 && is_long_number(&word.text));
    let found: Vec<_> = numbers.map(|(word, _)| &word.text).collect();
    for (word, term) in words.iter().zip(terms).filter(|(_, term)| term.frequency == 0) {
        if found.iter().any(|number| number.contains(&word.text.replace(['-', '.'], ""))) {
            (term.idf, term.is_topic, term.is_code) = (0.0, false, false);
        }
    }
}
