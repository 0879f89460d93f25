//! Confidence: whether the memory holds an answer at all.
//!
//! Ranking signals are relative, so the best of a bad lot looks good. These are absolute.

use super::matches::Matches;
use super::meaning::usual_cosine;
use super::ranking::Ranked;
use super::weights::Presence;
use crate::language::is_unspaced;

/// The results in which the answer would be.
const LOOKED_AT: usize = 5;
/// A detail hardly moves the vector of a long passage. If that alone has all of the question's words, it
/// counts as this near.
const COSINE_OF_A_DETAIL: f32 = 0.5;
/// The weights were fitted on histories of up to about this many passages.
const LARGEST_FITTED: usize = 1_200;
/// In an unspaced script, stray characters and pairs dilute a passage's share of the question. This much more of
/// it counts: an estimate from how far confidence fell short on the Chinese set's tuning half.
const UNSPACED_GAIN: f32 = 0.35;

pub fn presence(matches: &Matches, ranked: &[Ranked]) -> Presence {
    let terms = &matches.terms;
    let top = &ranked[..LOOKED_AT.min(ranked.len())];
    let best = |signal: &dyn Fn(&Ranked) -> f32| top.iter().map(signal).fold(0.0, f32::max);
    let words = &matches.question.words;
    let unspaced =
        words.iter().filter(|word| is_unspaced(&word.text)).count() as f32 / words.len().max(1) as f32;
    let undiluted = |cover: f32| (cover * (1.0 + UNSPACED_GAIN * unspaced)).min(1.0);
    // What happened on a day is answered by whatever is of that day.
    let dated = best(&|Ranked { signals, .. }| signals.said_then.max(signals.about_then).min(1.0));
    let dated = if matches.question.has_topic() { 0.0 } else { dated };
    // With no vector, the cosine is guessed from the words.
    let cosine = |ranked: &Ranked| {
        let measured = matches.meaning.as_ref().and_then(|meaning| meaning.cosine(ranked.found.slot));
        let cosine =
            measured.unwrap_or_else(|| usual_cosine(undiluted(terms.exact_cover(ranked.found.slot))));
        cosine.max(COSINE_OF_A_DETAIL * ranked.signals.complete)
    };
    Presence {
        any_base: 1.0,
        any_cosine: best(&cosine).max(dated * COSINE_OF_A_DETAIL),
        any_terms: undiluted(best(&|ranked| terms.cover(ranked.found.slot)) * terms.best_cover()).max(dated),
        any_complete: best(&|ranked| ranked.signals.complete),
        // The more there is, the better the best match by chance alone.
        any_size: (matches.visible.slots.len().clamp(1, LARGEST_FITTED) as f32).ln(),
        any_score: top.first().map_or(0.0, |first| first.odds),
    }
}
