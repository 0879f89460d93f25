//! Ranks the candidates. Each is first scored by its own signals. Then repeated and outdated records are moved down.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use ordered_float::OrderedFloat;

use super::leaders::Leaders;
use super::matches::{Match, Matches};
use super::question::Question;
use super::records::Records;
use super::replacement::Compared;
use super::signals::SignalExtractor;
use super::weights::{Presence, Relevance, Signals, Weights, logistic};
use super::{confidence, entity_walk, proposals, replacement, succession};
use crate::error::Result;
use crate::ids::{Seq, hash};
use crate::view::View;

/// A shorter message, such as "yes please", means something else each time that it is said.
const SHORTEST_COPY: u16 = 4;
/// By how much, in log-odds, a replacement ranks above what it replaces.
const LEAD: f32 = 0.1;

pub struct Ranked<'a> {
    pub found: Match<'a>,
    pub signals: Relevance,
    /// The weighted sum of the signals: the log of the odds that the record is wanted.
    pub log_odds: f32,
}

impl Ranked<'_> {
    /// From 0 to 1. The log-odds are halved first, so that the scores of one search do not crowd near 0.
    pub fn score(&self) -> f32 {
        logistic(self.log_odds / 2.0)
    }
}

pub struct Ranking<'a> {
    pub matches: Matches<'a>,
    /// Every candidate, best first.
    pub ranked: Vec<Ranked<'a>>,
    pub weights: Weights,
    pub presence: Presence,
    pub compared: Vec<Compared<'a>>,
    /// The messages that later ones seem to replace, each with those, the latest first.
    pub replaced: Vec<(Seq, Vec<Seq>)>,
}

impl<'a> Ranking<'a> {
    pub async fn new(
        question: Question,
        view: &View<'a>,
        limit: usize,
        mut weights: Weights,
        records: &mut Records<'_>,
    ) -> Result<Self> {
        let matches = Matches::new(question, view, limit, records.replica).await?;
        weights.adapt_to(&matches.conditions());
        let mut candidates = proposals::candidates(&matches, limit, view.is_filtered());
        let links = entity_walk::walk(&matches, &mut candidates);
        let mut outdated = succession::find_outdated(&matches, view, &mut candidates);
        let extractor = SignalExtractor::new(&matches, view, &candidates, &links);
        let describe = |found: Match<'a>| Ranked { found, signals: extractor.extract(found), log_odds: 0.0 };
        let mut ranked: Vec<_> = candidates.values().copied().map(describe).collect();
        weigh(&mut ranked, &weights);

        let leaders = Leaders::read(&ranked, &matches, records).await?;
        let mut added = HashSet::default();
        let mut proposed = leaders.proposals(&matches);
        proposed.retain(|entry| !candidates.contains_key(&entry.seq) && added.insert(entry.seq));
        ranked.extend(proposed.into_iter().map(|entry| describe(matches.of(entry))));
        ranked
            .iter_mut()
            .for_each(|ranked| leaders.add_signals(ranked.found.slot, &matches, &mut ranked.signals));
        weigh(&mut ranked, &weights);
        mark_redundant(&mut ranked, view, &matches);
        weigh(&mut ranked, &weights);

        let compared = replacement::compare(&matches, &ranked, &leaders, &weights.replacement);
        let (presence, wants_present) =
            (confidence::presence(&matches, &ranked), !matches.question.is_about_the_past(view));
        if wants_present {
            replacement::add_signals(&compared, matches.question.narrowness(), &mut ranked);
            weigh(&mut ranked, &weights);
        }
        let first = ranked.first().filter(|_| matches.question.presentness() > 0.5);
        let replaced = replacement::replaced(&compared, first.map(|first| first.found.entry.seq));
        outdated.extend(replaced.iter().filter(|_| wants_present).cloned());
        if !outdated.is_empty() {
            mark_succession(&mut ranked, outdated);
            weigh(&mut ranked, &weights);
        }
        Ok(Self { matches, ranked, weights, presence, compared, replaced })
    }

    pub fn confidence(&self) -> f32 {
        if self.ranked.is_empty() { 0.0 } else { logistic(self.presence.weigh(&self.weights.presence)) }
    }

    pub fn top(&self, count: usize) -> &[Ranked<'a>] {
        &self.ranked[..count.min(self.ranked.len())]
    }
}

fn weigh(ranked: &mut [Ranked], weights: &Weights) {
    ranked.iter_mut().for_each(|ranked| ranked.log_odds = ranked.signals.weigh(&weights.relevance));
    ranked.sort_by_cached_key(|ranked| Reverse((OrderedFloat(ranked.log_odds), &*ranked.found.entry.id)));
}

/// What a message has in common with its copies. `None` if it is too short to have any.
pub fn copy_key(found: Match, view: &View) -> Option<u64> {
    let entry = found.entry;
    let who = entry.speaker.as_deref().unwrap_or(entry.role?.as_str());
    (view.index.passage(found.slot).words >= SHORTEST_COPY).then(|| entry.text.hash ^ hash(who.as_bytes()))
}

/// Sets the signals that diversify the results. `crowded` grows with the number of better results from the same
/// conversation. `retold` marks a fact whose source ranks higher, a message whose fact does, and a copy of a message.
fn mark_redundant(ranked: &mut [Ranked], view: &View, matches: &Matches) {
    let mut ahead = vec![0.0f32; matches.visible.thread_limit()];
    let (mut told, mut texts) = (HashSet::default(), HashSet::default());
    for Ranked { found, signals, .. } in ranked {
        let sources = found.entry.fact.as_ref().map(|fact| view.sources(fact)).unwrap_or_default();
        let said = if sources.is_empty() { std::slice::from_ref(&found.entry) } else { &sources };
        let is_new = said.iter().filter(|message| told.insert(message.seq)).count() > 0
            && copy_key(*found, view).is_none_or(|key| texts.insert(key));
        signals.retold = f32::from(!is_new);
        if let Some(thread) = said[0].thread {
            signals.crowded = ahead[thread as usize].ln_1p();
            ahead[thread as usize] += f32::from(is_new);
        }
    }
}

/// When a record has been replaced, its replacement takes its score and ranks above it. So a question that matches
/// "lives in Leeds" returns "lives in Porto" first. Any other successors rise to just below that.
fn mark_succession(ranked: &mut [Ranked], mut outdated: Vec<(Seq, Vec<Seq>)>) {
    let position: HashMap<_, _> =
        ranked.iter().enumerate().map(|(n, ranked)| (ranked.found.entry.seq, n)).collect();
    // From the earliest on, so that a score is handed down a chain of changes.
    outdated.sort_by_cached_key(|(seq, _)| ranked[position[seq]].found.entry.moment());
    for (seq, successors) in &outdated {
        ranked[position[seq]].signals.outdated = 1.0;
        let raised = |seq: &Seq| ranked[position[seq]].log_odds + ranked[position[seq]].signals.inherited;
        let best = successors.iter().chain([seq]).map(raised).fold(f32::MIN, f32::max);
        for (n, successor) in successors.iter().enumerate() {
            let Ranked { signals, log_odds, .. } = &mut ranked[position[successor]];
            signals.inherited = signals.inherited.max(best - *log_odds + if n == 0 { LEAD } else { 0.0 });
        }
    }
}
