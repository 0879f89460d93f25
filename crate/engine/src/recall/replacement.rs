//! Judges, with no LLM, whether a later message corrects or replaces one of the first results.

use foldhash::HashMap;
use macro_rules_attribute::apply;
use ordered_float::OrderedFloat;

use super::leaders::{LEADERS, Leaders, MAY_CHANGE, NEARBY};
use super::matches::Matches;
use super::meaning::usual_cosine;
use super::ranking::Ranked;
use super::weights::{Explanation, Replacement, Signals, logistic};
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::language::classify::Want;
use crate::record::Role;

/// A later message is compared if it is among this many results, or may report a change.
const RIVALS: usize = 30;
/// With few rivals, their mean cosine is drawn to that of unrelated texts, as if there were this many of those.
const PRIOR_COUNT: f32 = 5.0;
/// From this probability on, a message is taken to be replaced. A wrong guess costs little, since both are shown.
const LIKELY: f32 = 0.25;
/// An earlier message has at most this many replacements.
const MOST_REPLACEMENTS: usize = 2;

pub struct Compared<'a> {
    pub earlier: &'a Entry,
    pub later: &'a Entry,
    pub signals: Replacement,
    pub probability: f32,
}

/// Whether a later message replaces an earlier one.
#[apply(output)]
pub struct Comparison {
    pub earlier: String,
    pub later: String,
    /// The logistic function of the sum of the shares.
    pub probability: f32,
    pub explanation: Explanation,
}

impl Compared<'_> {
    pub fn explain(&self, weights: &Replacement) -> Comparison {
        Comparison {
            earlier: self.earlier.id.to_string(),
            later: self.later.id.to_string(),
            probability: self.probability,
            explanation: self.signals.explain(weights),
        }
    }
}

/// Compares each of the first results with the later messages of the same person.
pub fn compare<'a>(
    matches: &Matches<'a>,
    ranked: &[Ranked<'a>],
    leaders: &Leaders,
    weights: &Replacement,
) -> Vec<Compared<'a>> {
    let is_users = |ranked: &Ranked| {
        ranked.found.entry.role == Some(Role::User) && matches.says(ranked.found.slot).is_read()
    };
    let may_replace = |(n, ranked): &(usize, &Ranked)| {
        is_users(ranked) && (*n < RIVALS || matches.says(ranked.found.slot).change.get() > MAY_CHANGE)
    };
    let rivals: Vec<_> = ranked.iter().enumerate().filter(may_replace).map(|(_, ranked)| ranked).collect();
    let mut compared = Vec::new();
    for first in ranked.iter().take(LEADERS).filter(|ranked| is_users(ranked)) {
        let earlier = first.found.entry;
        let next: Vec<_> = matches.visible.index.after(earlier).take(NEARBY).collect();
        let cosines: Vec<_> =
            rivals.iter().map(|second| matches.similarity(first.found.slot, second.found.slot)).collect();
        let known: Vec<_> = rivals
            .iter()
            .zip(&cosines)
            .filter(|(second, _)| second.found.entry.seq != earlier.seq)
            .filter_map(|pair| *pair.1)
            .collect();
        let usual = (known.iter().sum::<f32>() + PRIOR_COUNT * usual_cosine(0.0))
            / (known.len() as f32 + PRIOR_COUNT);
        for (second, cosine) in rivals.iter().zip(cosines) {
            let later = second.found.entry;
            // A question that names a code is about the message with that code.
            if later.moment() > earlier.moment()
                && second.signals.codes >= first.signals.codes
                && later.speaker == earlier.speaker
                && later.text.hash != earlier.text.hash
            {
                let signals = signals(
                    matches,
                    [first, second],
                    &ranked[0],
                    leaders,
                    &next,
                    cosine.map(|cosine| cosine - usual),
                );
                compared.push(Compared {
                    earlier,
                    later,
                    probability: logistic(signals.weigh(weights)),
                    signals,
                });
            }
        }
    }
    compared
}

/// `cosine` is how much nearer the two are than the earlier is to its other rivals. In a chat on one subject, all
/// messages are near each other.
fn signals(
    matches: &Matches,
    [earlier, later]: [&Ranked; 2],
    best: &Ranked,
    leaders: &Leaders,
    next: &[Seq],
    cosine: Option<f32>,
) -> Replacement {
    let (index, classes) = (matches.visible.index, &matches.question.classes);
    let [was, is] = [earlier, later].map(|ranked| index.passage(ranked.found.slot));
    let (change, shared) = (is.says.change.get(), leaders.shared(earlier.found.slot, later.found.slot));
    let near =
        next.iter().position(|seq| *seq == later.found.entry.seq).map_or(0.0, |n| 1.0 / (1 + n / 2) as f32);
    let topic = f32::from(was.says.shares_a_topic(is.says));
    let fit = (later.found.strength / earlier.found.strength.max(0.05)).min(1.0);
    // With no vectors, the cosine is guessed from the words.
    let cosine = cosine.unwrap_or_else(|| usual_cosine(shared.midpoint(fit * 0.6)) - usual_cosine(0.0));
    Replacement {
        later_base: 1.0,
        later_current: classes[Want::Current],
        later_advice: matches.question.breadth() + classes[Want::Advice],
        later_leader: (earlier.log_odds - best.log_odds).max(-6.0),
        later_odds: (later.log_odds - earlier.log_odds).clamp(-10.0, 2.0),
        later_was_told: was.says.telling.get(),
        later_was_lasting: was.says.lasting.get(),
        later_was_change: was.says.change.get(),
        later_tells: is.says.telling.get(),
        later_lasting: is.says.lasting.get(),
        later_length: f32::from(is.tokens.max(1)).ln() - 3.0,
        later_near: near,
        later_corrects: is.says.correction.get() * near,
        later_numbers: f32::from(was.traits.number && is.traits.number),
        later_numbers_near: f32::from(was.traits.number && is.traits.number) * near,
        later_topic: topic,
        later_asked_topic: is.says.topic_fit(classes),
        later_cosine: cosine,
        later_shared: shared,
        later_fit: fit,
        later_change: change,
        later_change_current: change * classes[Want::Current],
        later_change_asked_topic: change * is.says.topic_fit(classes),
        later_change_near: change * near,
        later_change_topic: change * topic,
        later_change_cosine: change * cosine,
        later_change_shared: change * shared,
    }
}

/// Lowers each message by the chance that it was replaced, and raises each by the chance that it replaces one.
/// `weight` is the chance that the turn asks for one particular. Advice and overviews gain nothing from a guess.
pub fn add_signals(compared: &[Compared], weight: f32, ranked: &mut [Ranked]) {
    let mut sums: HashMap<Seq, [f32; 2]> = HashMap::default();
    for Compared { earlier, later, probability, .. } in compared {
        sums.entry(earlier.seq).or_default()[0] += probability;
        let replaces = &mut sums.entry(later.seq).or_default()[1];
        *replaces = replaces.max(*probability);
    }
    for Ranked { found, signals, .. } in ranked {
        let sums = sums.get(&found.entry.seq).copied().unwrap_or_default();
        [signals.replaced, signals.replaces] = sums.map(|sum| weight * sum.min(1.0).sqrt());
    }
}

/// Each message that is likely to be outdated, with what replaces it, the latest first. `first` is the best result.
pub fn replaced(compared: &[Compared], first: Option<Seq>) -> Vec<(Seq, Vec<Seq>)> {
    let of_one = compared.chunk_by(|a, b| a.earlier.seq == b.earlier.seq).filter_map(|pairs| {
        let mut likely: Vec<_> = pairs.iter().collect();
        likely.sort_by_cached_key(|pair| OrderedFloat(-pair.probability));
        // The chance may be spread over many. If the likeliest of them is also the best answer, it is the one.
        let is_settled = Some(likely.first()?.later.seq) == first
            && pairs.iter().map(|pair| pair.probability).sum::<f32>() >= LIKELY;
        likely.truncate(likely.partition_point(|pair| pair.probability >= LIKELY).max(is_settled.into()));
        likely.truncate(MOST_REPLACEMENTS);
        likely.sort_by_cached_key(|pair| pair.later.moment());
        likely.reverse();
        Some((likely.first()?.earlier.seq, likely.iter().map(|pair| pair.later.seq).collect()))
    });
    of_one.collect()
}
