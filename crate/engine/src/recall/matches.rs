//! All the ways in which a question meets the visible records, and the candidates that they propose.

use foldhash::HashMap;
use itertools::Itertools;
use purrsist_scan::positions;

use super::meaning::Meaning;
use super::news::News;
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

/// Passages that words and vectors each propose, unless more results are asked for.
const PROPOSALS: usize = 100;
/// The best of those bring their neighbours.
const WITH_NEIGHBOURS: usize = 40;
/// Records that are proposed for their date, or for stating a preference.
const SIDE_PROPOSALS: usize = 60;
/// Of more passages than this, only those that words or vectors propose are weighed for that.
const MOST_WEIGHED: usize = 1_500;
/// A passage that has all of the question's words is usually this many deviations near in meaning.
const SURPRISE_OF_A_FULL_MATCH: f32 = 4.0;

pub const PREFERENCES: [fn(Traits) -> bool; 2] = [|traits| traits.need, |traits| traits.taste];

pub struct Matches<'a> {
    pub question: Question,
    pub visible: Visible<'a>,
    pub terms: Terms,
    pub meaning: Option<Meaning<'a>>,
    pub news: News,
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
        Self { news: News::new(&question, &visible), question, visible, terms, meaning, nearest }
    }

    /// How near a passage is in meaning. Where its vector is missing, it is
    /// taken to be as near in meaning as it is in words.
    pub fn surprise(&self, slot: Slot) -> f32 {
        let by_words = SURPRISE_OF_A_FULL_MATCH * self.terms.keywords(slot);
        self.meaning.as_ref().and_then(|meaning| meaning.surprise(slot)).unwrap_or(by_words)
    }

    /// A rough sum of the passage's own evidence, from 0 to about 1. It picks a record's best passage
    /// and describes neighbours; the fitted weights do the ranking.
    pub fn strength(&self, slot: Slot) -> f32 {
        ((self.surprise(slot) / SURPRISE_OF_A_FULL_MATCH
            + self.terms.keywords(slot)
            + self.terms.cover(slot))
            / 3.0)
            .max(0.0)
    }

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
            // In a large memory, the fringes of a period would crowd out its middle.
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
            side = self.fitting(&mask, &|entry| periods.said_then(entry) + periods.about_then(entry));
        }
        if self.question.intent.advice {
            let (mut needs, mut tastes) = (visible.shown.clone(), visible.shown.clone());
            for (slot, passage) in visible.index.passages.iter().enumerate() {
                needs[slot] &= passage.traits.need;
                tastes[slot] &= passage.traits.taste;
            }
            for (mask, wanted) in [needs, tastes].iter().zip(PREFERENCES) {
                side.extend(self.fitting(mask, &|entry| f32::from(self.stating(entry, wanted).is_some())));
            }
        }
        entries
            .extend(side.iter().filter_map(|found| visible.owner(found.1)).map(|entry| (entry.seq, entry)));
        // A filter that leaves only a few records has already said which are wanted.
        if filtered && visible.owners(&visible.slots).nth(limit).is_none() {
            entries.extend(visible.owners(&visible.slots).map(|entry| (entry.seq, entry)));
        }
        entries.into_iter().map(|(seq, entry)| (seq, self.of(entry))).collect()
    }

    /// The best of the records that fit. The mask has some passage of each of those.
    fn fitting(&self, mask: &[bool], fit: &dyn Fn(&Entry) -> f32) -> Vec<(f32, Slot)> {
        let (visible, mut slots) = (&self.visible, positions(mask));
        if slots.len() > MOST_WEIGHED {
            let mut best = self.terms.best(visible, mask, PROPOSALS);
            best.extend(self.meaning.iter().flat_map(|meaning| meaning.best(mask, PROPOSALS)));
            // With nothing else to go by, the latest.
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
    pub fn stating(&self, entry: &Entry, wanted: fn(Traits) -> bool) -> Option<Slot> {
        let states = |slot: &Slot| wanted(self.visible.index.passage(*slot).traits);
        entry.text.slots.clone().find(states).filter(|_| entry.role.is_none_or(|role| role == Role::User))
    }
}
