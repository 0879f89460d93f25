//! Puts the candidates in order: each by its own signals, then in the light of the others.

use foldhash::{HashMap, HashSet};

use super::matches::{Match, Matches};
use super::question::Question;
use super::signals::Describer;
use super::weights::{Presence, Relevance, Signals, Weights, logistic};
use super::{confidence, links, succession};
use crate::ids::Seq;
use crate::view::View;

pub struct Ranked<'a> {
    pub found: Match<'a>,
    pub signals: Relevance,
    /// The weighted sum of the signals: the log of the odds that the record is wanted.
    pub odds: f32,
}

impl Ranked<'_> {
    /// From 0 to 1. The odds are halved, so that the scores of one search do not crowd near 0.
    pub fn score(&self) -> f32 {
        logistic(self.odds / 2.0)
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
        let links = links::walk(&matches, &mut candidates);
        let outdated = succession::successors(&matches, view, &mut candidates);
        let describer = Describer::new(&matches, view, &candidates, &links);
        let describe =
            |found: &Match<'a>| Ranked { found: *found, signals: describer.describe(*found), odds: 0.0 };
        let mut ranked: Vec<_> = candidates.values().map(describe).collect();
        weigh(&mut ranked, &weights);
        mark_redundant(&mut ranked, view, matches.visible.thread_span());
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
    ranked.iter_mut().for_each(|ranked| ranked.odds = ranked.signals.weigh(&weights.relevance));
    ranked.sort_by(|a, b| b.odds.total_cmp(&a.odds).then_with(|| b.found.entry.id.cmp(&a.found.entry.id)));
}

/// A result adds less after others from its conversation, and little after its own fact or source.
fn mark_redundant(ranked: &mut [Ranked], view: &View, threads: usize) {
    let (mut ahead, mut told) = (vec![0.0f32; threads], HashSet::default());
    for Ranked { found: Match { entry, .. }, signals, .. } in ranked {
        let said = entry
            .fact
            .as_ref()
            .map(|fact| view.sources(fact))
            .filter(|sources| !sources.is_empty())
            .unwrap_or_else(|| vec![*entry]);
        let is_news = said.iter().filter(|message| told.insert(message.seq)).count() > 0;
        signals.retold = f32::from(!is_news);
        if let Some(thread) = said[0].thread {
            signals.crowded = ahead[thread as usize].ln_1p();
            ahead[thread as usize] += f32::from(is_news);
        }
    }
}

/// An outdated record lends its odds to its heirs, the fact before its sources, and steps behind them.
fn mark_succession(ranked: &mut [Ranked], outdated: &[(Seq, Vec<Seq>)]) {
    let position: HashMap<_, _> =
        ranked.iter().enumerate().map(|(n, ranked)| (ranked.found.entry.seq, n)).collect();
    for (seq, heirs) in outdated {
        ranked[position[seq]].signals.outdated = 1.0;
        let best = heirs.iter().chain([seq]).map(|seq| ranked[position[seq]].odds).fold(f32::MIN, f32::max);
        for (n, heir) in heirs.iter().enumerate() {
            let heir = &mut ranked[position[heir]];
            heir.signals.inherited =
                heir.signals.inherited.max(best - heir.odds + if n == 0 { 0.1 } else { 0.0 });
        }
    }
}
