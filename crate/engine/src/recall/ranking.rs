//! Ranks the candidates. Each is first scored by its own signals. Then repeated and outdated records are moved down.

use foldhash::{HashMap, HashSet};

use super::matches::{Match, Matches};
use super::question::Question;
use super::signals::SignalExtractor;
use super::weights::{Presence, Relevance, Signals, Weights, logistic};
use super::{confidence, entity_walk, succession};
use crate::ids::Seq;
use crate::view::View;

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
}

impl<'a> Ranking<'a> {
    pub fn new(question: Question, view: &View<'a>, limit: usize, weights: Weights) -> Self {
        let matches = Matches::new(question, view, limit);
        let mut candidates = matches.candidates(limit, view.is_filtered());
        let links = entity_walk::walk(&matches, &mut candidates);
        let outdated = succession::find_outdated(&matches, view, &mut candidates);
        let extractor = SignalExtractor::new(&matches, view, &candidates, &links);
        let describe =
            |found: &Match<'a>| Ranked { found: *found, signals: extractor.extract(*found), log_odds: 0.0 };
        let mut ranked: Vec<_> = candidates.values().map(describe).collect();
        weigh(&mut ranked, &weights);
        mark_redundant(&mut ranked, view, matches.visible.thread_limit());
        weigh(&mut ranked, &weights);
        if !outdated.is_empty() {
            mark_succession(&mut ranked, &outdated);
            weigh(&mut ranked, &weights);
        }
        let presence = confidence::presence(&matches, &ranked);
        Self { matches, ranked, weights, presence }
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
    ranked.sort_by(|a, b| {
        b.log_odds.total_cmp(&a.log_odds).then_with(|| b.found.entry.id.cmp(&a.found.entry.id))
    });
}

/// Sets the signals that diversify the results. `crowded` grows with the number of better results from the same
/// conversation. `retold` marks a fact whose source ranks higher, or a message whose fact does.
fn mark_redundant(ranked: &mut [Ranked], view: &View, threads: usize) {
    let (mut ahead, mut told) = (vec![0.0f32; threads], HashSet::default());
    for Ranked { found: Match { entry, .. }, signals, .. } in ranked {
        let said = entry
            .fact
            .as_ref()
            .map(|fact| view.sources(fact))
            .filter(|sources| !sources.is_empty())
            .unwrap_or_else(|| vec![*entry]);
        let is_new = said.iter().filter(|message| told.insert(message.seq)).count() > 0;
        signals.retold = f32::from(!is_new);
        if let Some(thread) = said[0].thread {
            signals.crowded = ahead[thread as usize].ln_1p();
            ahead[thread as usize] += f32::from(is_new);
        }
    }
}

/// When a fact has been replaced, its replacement takes its score and ranks above it. So a question that matches "lives
/// in Leeds" returns "lives in Porto" first. The replacement's source messages rise too, to just below it.
fn mark_succession(ranked: &mut [Ranked], outdated: &[(Seq, Vec<Seq>)]) {
    let position: HashMap<_, _> =
        ranked.iter().enumerate().map(|(n, ranked)| (ranked.found.entry.seq, n)).collect();
    for (seq, successors) in outdated {
        ranked[position[seq]].signals.outdated = 1.0;
        let best =
            successors.iter().chain([seq]).map(|seq| ranked[position[seq]].log_odds).fold(f32::MIN, f32::max);
        for (n, successor) in successors.iter().enumerate() {
            let successor = &mut ranked[position[successor]];
            successor.signals.inherited =
                successor.signals.inherited.max(best - successor.log_odds + if n == 0 { 0.1 } else { 0.0 });
        }
    }
}
