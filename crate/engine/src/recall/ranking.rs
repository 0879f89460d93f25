//! Puts the candidates in order.

use super::confidence;
use super::matches::{Match, Matches};
use super::question::Question;
use super::signals::Describer;
use super::weights::{Presence, Relevance, Signals, Weights, logistic};
use crate::sort::Sort;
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
        let matches = Matches::new(question, view);
        let candidates = matches.candidates(limit, view.is_filtered());
        let describer = Describer::new(&matches, &candidates);
        let rank = |found: &Match<'a>| {
            let signals = describer.describe(*found);
            Ranked { found: *found, odds: signals.weigh(&weights.relevance), signals }
        };
        let mut ranked: Vec<_> = candidates.values().map(rank).collect();
        sort(&mut ranked);
        // Each result from a conversation makes the next one from there less likely to add anything.
        let mut ahead = vec![0.0f32; matches.visible.thread_span()];
        for ranked in ranked.iter_mut().filter(|ranked| ranked.found.entry.thread.is_some()) {
            let ahead = &mut ahead[matches.visible.thread_of(ranked.found.slot)];
            ranked.signals.crowded = ahead.ln_1p();
            ranked.odds = ranked.signals.weigh(&weights.relevance);
            *ahead += 1.0;
        }
        sort(&mut ranked);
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

fn sort(ranked: &mut [Ranked]) {
    ranked.order_by(|a, b| b.odds.total_cmp(&a.odds).then_with(|| b.found.entry.id.cmp(&a.found.entry.id)));
}
