//! Matches a question with the visible records by words and by meaning.

use foldhash::HashSet;

use super::meaning::Meaning;
use super::novelty::Novelty;
use super::question::Question;
use super::sitting::last_sitting;
use super::terms::Terms;
use super::visible::Visible;
use super::weights::Conditions;
use crate::error::Result;
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::{Replica, Slot};
use crate::language::Says;
use crate::language::classify::Want;
use crate::view::View;

/// How many passages keyword search and vector search each retrieve, unless the limit is higher.
pub const PROPOSALS: usize = 100;
/// In a large memory, this many of each have their vectors read.
const MEASURED: usize = 16;
/// Records are looked for on behalf of a want that has at least this probability.
pub const POSSIBLE: f32 = 0.15;
/// The usual z-score of a passage that has all of the question's words.
const FULL_MATCH_Z_SCORE: f32 = 4.0;

pub struct Matches<'a> {
    pub question: Question,
    pub visible: Visible<'a>,
    pub terms: Terms,
    pub meaning: Option<Meaning<'a>>,
    pub novelty: Novelty,
    /// The passages nearest in meaning, and those that match the words best. The best come first.
    pub nearest: Vec<(f32, Slot)>,
    pub worded: Vec<(f32, Slot)>,
    /// The messages of the last conversation, if the question may be about that.
    pub last_time: HashSet<Seq>,
}

/// A record and how well it matches by itself.
#[derive(Clone, Copy)]
pub struct Match<'a> {
    pub entry: &'a Entry,
    /// Its best passage.
    pub slot: Slot,
    pub strength: f32,
}

impl<'a> Matches<'a> {
    pub async fn new(question: Question, view: &View<'a>, limit: usize, replica: &Replica) -> Result<Self> {
        let (visible, count) = (Visible::new(view), limit.max(PROPOSALS));
        let mut meaning = match question.vector.clone() {
            Some(vector) => Some(Meaning::new(vector, &visible, replica).await?),
            None => None,
        };
        let nearest = meaning.as_ref().map(|meaning| meaning.best(&visible.shown, count)).unwrap_or_default();
        let terms = Terms::new(&question, &visible, &nearest);
        let worded = terms.best(&visible, &visible.shown, count);
        if let Some(meaning) = &mut meaning {
            let likeliest = [&nearest, &worded].into_iter().flat_map(|best| best.iter().take(MEASURED));
            meaning.measure(&likeliest.map(|best| best.1).collect::<Vec<_>>(), replica).await?;
        }
        let novelty = Novelty::new(&question, &visible);
        let wants_last = question.classes[Want::Last] >= POSSIBLE;
        let last_time = if wants_last { last_sitting(view, &visible) } else { HashSet::default() };
        Ok(Self { question, visible, terms, meaning, novelty, nearest, worded, last_time })
    }

    /// The calibrated cosine of two passages. It is unknown while the question has no vector.
    pub fn similarity(&self, a: Slot, b: Slot) -> Option<f32> {
        self.meaning.as_ref()?.similarity(a, b)
    }

    /// The z-score of a passage's cosine. If it has no vector yet, this is estimated from its BM25.
    pub fn z_score(&self, slot: Slot) -> f32 {
        let by_words = FULL_MATCH_Z_SCORE * self.terms.keywords(slot);
        self.meaning.as_ref().and_then(|meaning| meaning.z_score(slot)).unwrap_or(by_words)
    }

    /// A quick score of one passage, from 0 to about 1. It chooses a record's best passage and rates its neighbours.
    /// The fitted weights do the real ranking.
    pub fn strength(&self, slot: Slot) -> f32 {
        ((self.z_score(slot) / FULL_MATCH_Z_SCORE + self.terms.keywords(slot) + self.terms.coverage(slot))
            / 3.0)
            .max(0.0)
    }

    /// A record's match, by its strongest passage.
    pub fn of(&self, entry: &'a Entry) -> Match<'a> {
        let passages =
            entry.text.slots.clone().rev().map(|slot| Match { entry, slot, strength: self.strength(slot) });
        passages.max_by(|a, b| a.strength.total_cmp(&b.strength)).unwrap_or(Match {
            entry,
            slot: 0,
            strength: 0.0,
        })
    }

    pub fn conditions(&self) -> Conditions {
        let (question, presentness) = (&self.question, self.question.presentness());
        Conditions {
            current: presentness.max(0.0),
            former: (-presentness).max(0.0),
            advice: question.classes[Want::Advice],
            me: question.classes[Want::Me],
            overview: question.wants(&[Want::Summary, Want::Period]),
            named: f32::from(!question.speakers.is_empty()),
            unembedded: f32::from(self.meaning.is_none()),
        }
    }

    pub fn says(&self, slot: Slot) -> Says {
        self.visible.index.passage(slot).says
    }
}
