//! Matching by words: BM25, and soft terms, by which "instrument" finds "violin".
//!
//! Frequencies are counted under the view, so a hidden record cannot move a score.

use purrsist_scan::Posting;

use super::kin::{Relatives, relatives};
use super::meaning::usual_cover;
use super::question::Question;
use super::related::each_related;
use super::visible::Visible;
use super::words::Word;
use crate::index::Slot;
use crate::index::threads::ThreadId;
use crate::sort::keep_first;
use crate::text::Languages;

/// BM25's usual saturation. Its length penalty is mild, because passages are already bounded.
const K1: f32 = 1.2;
const B: f32 = 0.5;
/// MiniLM gives two unrelated words a cosine of about 0.25. Closeness starts above this.
const SOFT_FLOOR: f32 = 0.35;
/// In a large memory, many passages have closer words than this, so those below it are not looked for.
const LARGE_SOFT_FLOOR: f32 = 0.6;
/// And only the rarest words of the question are matched softly: each costs a scan of the vocabulary.
const LARGE_SOFT_WORDS: usize = 4;
/// A pair of characters that no passage has may be no word at all.
const UNSEEN_PAIR: f32 = 0.4;
const EXACT: u8 = u8::MAX;

/// One word of the question.
pub struct Term {
    pub rarity: f32,
    /// How many visible passages have the word.
    pub uses: usize,
    is_topic: bool,
    is_code: bool,
    /// For each passage, how close its closest word is, and its closest outside of questions.
    closeness: Vec<u8>,
    stated: Vec<u8>,
    /// The same for each conversation.
    in_thread: Vec<u8>,
    closest: u8,
}

impl Term {
    pub fn is_in(&self, slot: Slot) -> bool {
        self.closeness[slot as usize] == EXACT
    }

    /// How close the closest word in the whole memory is, from 0 to 1.
    pub fn closest(&self) -> f32 {
        f32::from(self.closest) / f32::from(EXACT)
    }
}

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

#[derive(Clone, Copy, Default)]
struct Sums {
    keywords: f32,
    cover: f32,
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
            keep_first(&mut soft, LARGE_SOFT_WORDS, |a, b| all[*b].rarity.total_cmp(&all[*a].rarity));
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

fn rarity(word: &Word, uses: usize, visible: &Visible) -> f32 {
    word.weight * word.share() * ((visible.slots.len() as f32 + 1.0) / (uses as f32 + 0.5)).ln()
}

/// BM25's factor for a word that a passage has `count` times.
fn saturation(count: f32, slot: Slot, visible: &Visible) -> f32 {
    let length = f32::from(visible.index.passage(slot).words) / visible.mean_passage_length;
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * length))
}

impl Term {
    fn new(word: &Word, visible: &Visible) -> Self {
        let is_plain = |c: char| c.is_alphabetic() || matches!(c, '-' | '\'');
        let is_plain = crate::text::is_unspaced(&word.text) || word.text.chars().all(is_plain);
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

    /// `found` gets each passage that has the word.
    fn match_exactly(&mut self, word: &Word, visible: &Visible, found: &mut Vec<Slot>, sums: &mut [Sums]) {
        let (mut postings, vocabulary) = (Vec::new(), &visible.index.vocabulary);
        // Each form, and the languages in which it is one, unless it is in all.
        let mut forms: Vec<_> = vocabulary.forms(&word.stem).map(|form| (form, None)).collect();
        word.languages.each_form(&word.text, &mut |text, language| match forms
            .iter_mut()
            .find(|(form, _)| *form.text == *text)
        {
            Some((_, Some(Languages(known)))) => *known |= language.0,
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
    fn match_relatives(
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
    fn match_softly(&mut self, word: &Word, visible: &Visible, found: &mut Vec<Slot>) {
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
    fn match_across(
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
