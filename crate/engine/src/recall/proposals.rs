//! Candidate retrieval. Words and meaning propose the most, with their neighbours. Other records are proposed for what
//! the turn wants: those of a period or of the last conversation, lasting statements, and news of a change.

use foldhash::HashMap;
use itertools::Itertools;
use purrsist_scan::positions;

use super::matches::{Match, Matches, POSSIBLE, PROPOSALS};
use super::periods::REACH;
use crate::ids::Seq;
use crate::index::Slot;
use crate::index::entry::Passage;
use crate::language::classify::Want;
use crate::language::{Chance, Says};

/// For this many of the best, the neighbouring messages become candidates too.
const WITH_NEIGHBOURS: usize = 40;
/// How many more records are proposed for each other reason.
const SIDE_PROPOSALS: usize = 60;
const CHANGES: usize = 15;
/// When more passages than this have such a reason, only the latest and the best by words or vectors are scored.
const MOST_WEIGHED: usize = 1_500;
const LIKELY: Chance = Chance::of(0.3);

pub fn candidates<'a>(matches: &Matches<'a>, limit: usize, filtered: bool) -> HashMap<Seq, Match<'a>> {
    let visible = &matches.visible;
    let mut entries = HashMap::default();
    for proposals in [&matches.worded, &matches.nearest] {
        for (rank, entry) in proposals.iter().filter_map(|found| visible.owner(found.1)).enumerate() {
            let neighbours = (rank < WITH_NEIGHBOURS).then(|| visible.neighbours(entry));
            let around = neighbours.into_iter().flatten().flatten().flatten();
            entries.extend(around.chain([entry]).map(|entry| (entry.seq, entry)));
        }
    }
    let side = [in_periods(matches), lasting(matches), changes(matches), last_time(matches)].concat();
    entries.extend(side.iter().filter_map(|found| visible.owner(found.1)).map(|entry| (entry.seq, entry)));
    // If the filter leaves no more records than the limit, all of them are candidates, however poorly they match.
    if filtered && visible.owners(&visible.slots).nth(limit).is_none() {
        entries.extend(visible.owners(&visible.slots).map(|entry| (entry.seq, entry)));
    }
    entries.into_iter().map(|(seq, entry)| (seq, matches.of(entry))).collect()
}

fn mask(matches: &Matches, fits: impl Fn(&Passage) -> bool) -> Vec<bool> {
    let passages = matches.visible.shown.iter().zip(&matches.visible.index.passages);
    passages.map(|(shown, passage)| *shown && fits(passage)).collect()
}

/// In an overview, what the user told counts for more than what matches the question's words.
fn worth_in_overview(matches: &Matches, found: Match) -> f32 {
    matches.question.breadth() * matches.says(found.slot).telling.get()
}

fn in_periods(matches: &Matches) -> Vec<(f32, Slot)> {
    let (visible, periods) = (&matches.visible, &matches.question.periods);
    if periods.is_empty() {
        return Vec::new();
    }
    // In a large memory, records from the days around a period would crowd out those within it.
    let within = periods.within(if visible.is_large() { 0.5 } else { REACH });
    let mask = mask(matches, |passage| {
        let mentions_it = |seq| visible.index.peek(seq).is_some_and(|entry| periods.about_then(&entry) > 0.0);
        within.iter().any(|(first, last)| (*first..=*last).contains(&passage.day))
            || passage.dated && passage.record.is_some_and(mentions_it)
    });
    best_fitting(matches, &mask, SIDE_PROPOSALS, &|found| {
        let fit = periods.said_then(found.entry) + periods.about_then(found.entry);
        fit * (1.0 + worth_in_overview(matches, found))
    })
}

/// Advice that ignores an allergy is worse than none, and "dinner" is not near "peanuts" in any index.
fn lasting(matches: &Matches) -> Vec<(f32, Slot)> {
    let question = &matches.question;
    if question.wants(&[Want::Advice, Want::Me]) < POSSIBLE {
        return Vec::new();
    }
    best_fitting(
        matches,
        &mask(matches, |passage| passage.says.lasting >= LIKELY),
        SIDE_PROPOSALS,
        &|found| {
            let says = found.entry.text.slots.clone().map(|slot| matches.says(slot));
            let worth = |says: Says| says.lasting.get() + says.need.max(says.taste).get();
            says.map(|says| worth(says) * (1.0 + says.topic_fit(&question.classes))).fold(0.0, f32::max)
        },
    )
}

/// "First night in Turku" has no word of "where do I live?", but it is a change on the same topic.
fn changes(matches: &Matches) -> Vec<(f32, Slot)> {
    let classes = &matches.question.classes;
    if classes[Want::Current] < POSSIBLE {
        return Vec::new();
    }
    let mask =
        mask(matches, |Passage { says, .. }| says.change >= LIKELY && says.topic_fit(classes) >= POSSIBLE);
    best_fitting(matches, &mask, CHANGES, &|found| matches.says(found.slot).change.get().max(POSSIBLE))
}

fn last_time(matches: &Matches) -> Vec<(f32, Slot)> {
    let said =
        matches.last_time.iter().filter_map(|seq| matches.visible.get(*seq)).map(|entry| matches.of(entry));
    let scored = said.map(|found| (worth_in_overview(matches, found) + found.strength, found.slot));
    matches.visible.index.best(scored.collect(), SIDE_PROPOSALS)
}

/// The best records for which `fit` is above 0. The mask must include at least one passage of each.
fn best_fitting(
    matches: &Matches,
    mask: &[bool],
    count: usize,
    fit: &dyn Fn(Match) -> f32,
) -> Vec<(f32, Slot)> {
    let (visible, mut slots) = (&matches.visible, positions(mask));
    if slots.len() > MOST_WEIGHED {
        let mut best = matches.terms.best(visible, mask, PROPOSALS);
        best.extend(matches.meaning.iter().flat_map(|meaning| meaning.best(mask, PROPOSALS)));
        // The latest passages are kept too, in case neither words nor vectors match.
        slots = slots
            .into_iter()
            .k_largest_relaxed_by_key(SIDE_PROPOSALS, |slot| (visible.index.written_by(*slot), *slot))
            .collect();
        slots.extend(best.iter().map(|best| best.1));
        slots.sort_unstable();
    }
    let scored = visible.owners(&slots).map(|entry| matches.of(entry)).map(|found| (fit(found), found));
    let fitting =
        scored.filter(|(fit, _)| *fit > 0.0).map(|(fit, found)| (fit / 2.0 + found.strength, found.slot));
    visible.index.best(fitting.collect(), count)
}
