//! Candidate retrieval: matches a question with the visible records by words, meaning and dates.

use foldhash::HashMap;
use itertools::Itertools;
use purrsist_scan::positions;

use super::meaning::Meaning;
use super::novelty::Novelty;
use super::periods::REACH;
use super::question::Question;
use super::terms::Terms;
use super::visible::Visible;
use crate::ids::Seq;
use crate::index::Slot;
use crate::index::entry::Entry;
use crate::language::Traits;
use crate::record::Role;
use crate::view::View;

/// How many passages keyword search and vector search each retrieve, unless the limit is higher.
const PROPOSALS: usize = 100;
/// For this many of the best, the neighbouring messages become candidates too.
const WITH_NEIGHBOURS: usize = 40;
/// How many more records are retrieved for their date, or for stating a preference.
const SIDE_PROPOSALS: usize = 60;
/// When more passages than this have the date or a preference, only the latest and the best by words or vectors are
/// scored.
const MOST_WEIGHED: usize = 1_500;
/// The usual z-score of a passage that has all of the question's words.
const FULL_MATCH_Z_SCORE: f32 = 4.0;

pub const PREFERENCES: [fn(Traits) -> bool; 2] = [|traits| traits.need, |traits| traits.taste];

pub struct Matches<'a> {
    pub question: Question,
    pub visible: Visible<'a>,
    pub terms: Terms,
    pub meaning: Option<Meaning<'a>>,
    pub novelty: Novelty,
    /// The passages nearest in meaning, best first.
    nearest: Vec<(f32, Slot)>,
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
    pub fn new(question: Question, view: &View<'a>, limit: usize) -> Self {
        let visible = Visible::new(view);
        let meaning = question.vector.clone().map(|vector| Meaning::new(vector, &visible));
        let nearest = meaning.as_ref().map(|meaning| meaning.best(&visible.shown, limit.max(PROPOSALS)));
        let nearest = nearest.unwrap_or_default();
        let terms = Terms::new(&question, &visible, &nearest);
        Self { novelty: Novelty::new(&question, &visible), question, visible, terms, meaning, nearest }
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

    pub fn candidates(&self, limit: usize, filtered: bool) -> HashMap<Seq, Match<'a>> {
        let (visible, count) = (&self.visible, limit.max(PROPOSALS));
        let mut entries = HashMap::default();
        for proposals in [&self.terms.best(visible, &visible.shown, count), &self.nearest] {
            for (rank, entry) in proposals.iter().filter_map(|found| visible.owner(found.1)).enumerate() {
                let neighbours = (rank < WITH_NEIGHBOURS).then(|| visible.neighbours(entry));
                entries.extend(
                    neighbours
                        .into_iter()
                        .flatten()
                        .flatten()
                        .flatten()
                        .chain([entry])
                        .map(|entry| (entry.seq, entry)),
                );
            }
        }
        let periods = &self.question.periods;
        let mut side = Vec::new();
        if !periods.is_empty() {
            // In a large memory, records from the days around a period would crowd out those within it.
            let within = periods.within(if visible.is_large() { 0.5 } else { REACH });
            let mut mask = visible.shown.clone();
            for (may_fit, passage) in mask.iter_mut().zip(&visible.index.passages) {
                let mut fits = false;
                for (first, last) in &within {
                    fits |= *first <= passage.day && passage.day <= *last;
                }
                if passage.dated && *may_fit && !fits {
                    let entry = passage.record.and_then(|seq| visible.index.get(seq));
                    fits = entry.is_some_and(|entry| periods.about_then(entry) > 0.0);
                }
                *may_fit &= fits;
            }
            side = self.best_fitting(&mask, &|entry| periods.said_then(entry) + periods.about_then(entry));
        }
        if self.question.intent.advice {
            let (mut needs, mut tastes) = (visible.shown.clone(), visible.shown.clone());
            for (slot, passage) in visible.index.passages.iter().enumerate() {
                needs[slot] &= passage.traits.need;
                tastes[slot] &= passage.traits.taste;
            }
            for (mask, wanted) in [needs, tastes].iter().zip(PREFERENCES) {
                side.extend(self.best_fitting(mask, &|entry| {
                    f32::from(self.preference_passage(entry, wanted).is_some())
                }));
            }
        }
        entries
            .extend(side.iter().filter_map(|found| visible.owner(found.1)).map(|entry| (entry.seq, entry)));
        // If the filter leaves no more records than the limit, all of them are candidates, however poorly they match.
        if filtered && visible.owners(&visible.slots).nth(limit).is_none() {
            entries.extend(visible.owners(&visible.slots).map(|entry| (entry.seq, entry)));
        }
        entries.into_iter().map(|(seq, entry)| (seq, self.of(entry))).collect()
    }

    /// The best records for which `fit` is above 0. The mask must include at least one passage of each.
    fn best_fitting(&self, mask: &[bool], fit: &dyn Fn(&Entry) -> f32) -> Vec<(f32, Slot)> {
        let (visible, mut slots) = (&self.visible, positions(mask));
        if slots.len() > MOST_WEIGHED {
            let mut best = self.terms.best(visible, mask, PROPOSALS);
            best.extend(self.meaning.iter().flat_map(|meaning| meaning.best(mask, PROPOSALS)));
            // The latest passages are kept too, in case neither words nor vectors match.
            let record = |slot: &Slot| visible.index.passage(*slot).record;
            slots = slots
                .into_iter()
                .k_largest_relaxed_by_key(SIDE_PROPOSALS, |slot| (record(slot), *slot))
                .collect();
            slots.extend(best.iter().map(|best| best.1));
            slots.sort();
        }
        let fitting =
            visible.owners(&slots).map(|entry| (fit(entry), entry)).filter(|fitting| fitting.0 > 0.0);
        let scored = fitting.map(|(fit, entry)| (fit, self.of(entry)));
        visible.index.best(
            scored.map(|(fit, found)| (fit / 2.0 + found.strength, found.slot)).collect(),
            SIDE_PROPOSALS,
        )
    }

    /// The passage in which the user states a taste or a need.
    pub fn preference_passage(&self, entry: &Entry, wanted: fn(Traits) -> bool) -> Option<Slot> {
        let states = |slot: &Slot| wanted(self.visible.index.passage(*slot).traits);
        entry.text.slots.clone().find(states).filter(|_| entry.role.is_none_or(|role| role == Role::User))
    }
}
