//! Gathers the candidates and puts them in order.

use std::collections::BTreeMap;

use super::meaning::Meaning;
use super::question::Question;
use super::signals::Signals;
use super::terms::Terms;
use super::visible::Visible;
use crate::index::Slot;
use crate::index::entry::Entry;
use crate::view::View;

pub struct Ranked<'a> {
    pub entry: &'a Entry,
    /// Its best passage.
    pub slot: Slot,
    /// From 0 to 1.
    pub score: f32,
}

pub struct Ranking<'a> {
    pub ranked: Vec<Ranked<'a>>,
    pub confidence: f32,
}

fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

pub fn rank<'a>(question: &Question, view: &View<'a>, limit: usize) -> Ranking<'a> {
    let visible = Visible::new(view);
    let terms = Terms::new(&question.words, &visible);
    let meaning = question.vector.as_ref().map(|vector| Meaning::new(vector, &visible));
    let depth = limit.max(100);
    let by_words = terms.best(&visible, depth);
    let by_meaning = meaning.as_ref().map(|meaning| meaning.best(depth)).unwrap_or_default();

    let mut candidates = BTreeMap::new();
    for entry in by_words.iter().chain(&by_meaning).filter_map(|found| visible.owner(found.1)) {
        let neighbours = visible.neighbours(entry).map(|side| side[0]);
        candidates.extend(neighbours.into_iter().flatten().chain([entry]).map(|entry| (entry.seq, entry)));
    }
    if view.is_filtered() && visible.entries.len() <= limit {
        candidates.extend(visible.entries.iter().map(|entry| (entry.seq, *entry)));
    }

    // A passage with no vector yet is taken to be as near in meaning as it is in words.
    let surprise = |slot| {
        meaning.as_ref().and_then(|meaning| meaning.surprise(slot)).unwrap_or(4.0 * terms.keywords(slot))
    };
    let own = |slot| 0.6 * surprise(slot) + 3.0 * terms.keywords(slot);
    let best = |entry: &Entry| {
        entry.text.slots.clone().rev().max_by(|a, b| own(*a).total_cmp(&own(*b))).unwrap_or(0)
    };
    let describe = |entry: &'a Entry| {
        let [before, after] =
            visible.neighbours(entry).map(|side| side[0].map_or(0.0, |near| own(best(near)).max(0.0)));
        let slot = best(entry);
        let signals = Signals { meaning: surprise(slot), keywords: terms.keywords(slot), before, after };
        Ranked { entry, slot, score: logistic(signals.score() / 2.0) }
    };
    let mut ranked: Vec<_> = candidates.into_values().map(describe).collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| b.entry.id.cmp(&a.entry.id)));
    ranked.truncate(limit);
    let confidence = match by_meaning.first() {
        Some((cosine, _)) => logistic((cosine - 0.35) * 14.0),
        None => ranked.first().map_or(0.0, |best| best.score),
    };
    Ranking { ranked, confidence }
}
