//! Confidence: whether the memory holds an answer at all.
//!
//! Ranking's signals are relative to the best candidate, so even a poor best candidate scores well. The signals here
//! are absolute.

use super::matches::Matches;
use super::meaning::usual_cosine;
use super::ranking::Ranked;
use super::weights::Presence;
use crate::language::classify::Want;
use crate::language::is_unspaced;

/// How many of the top results are checked for an answer.
const LOOKED_AT: usize = 5;
/// One detail hardly moves the vector of a long passage. So a passage that is the only one with all of the question's
/// words counts as having at least this cosine.
const COSINE_OF_A_DETAIL: f32 = 0.5;
/// The weights were fitted on histories of up to about this many passages.
const LARGEST_FITTED: usize = 1_200;
/// In an unspaced script, many of a question's characters and pairs are not words, which lowers every passage's
/// coverage. Coverage is raised by this fraction to make up for it. It was estimated from how far confidence fell short
/// on the Chinese set's tuning half.
const UNSPACED_GAIN: f32 = 0.35;

pub fn presence(matches: &Matches, ranked: &[Ranked]) -> Presence {
    let terms = &matches.terms;
    let top = &ranked[..LOOKED_AT.min(ranked.len())];
    let best = |signal: &dyn Fn(&Ranked) -> f32| top.iter().map(signal).fold(0.0, f32::max);
    let words = &matches.question.words;
    let unspaced =
        words.iter().filter(|word| is_unspaced(&word.text)).count() as f32 / words.len().max(1) as f32;
    let undiluted = |coverage: f32| (coverage * (1.0 + UNSPACED_GAIN * unspaced)).min(1.0);
    // A question with only a date, such as "what happened on Friday?", is answered by any record of that day.
    let dated = best(&|Ranked { signals, .. }| signals.said_then.max(signals.about_then).min(1.0));
    let dated = if matches.question.has_topic() { 0.0 } else { dated };
    // With no vector, the cosine is guessed from the words.
    let cosine = |ranked: &Ranked| {
        let measured = matches.meaning.as_ref().and_then(|meaning| meaning.cosine(ranked.found.slot));
        let cosine =
            measured.unwrap_or_else(|| usual_cosine(undiluted(terms.exact_coverage(ranked.found.slot))));
        cosine.max(COSINE_OF_A_DETAIL * ranked.signals.complete)
    };
    let asked: Vec<_> = terms.all.iter().filter(|term| term.is_topic).collect();
    let total = asked.iter().map(|term| term.idf).sum::<f32>().max(f32::MIN_POSITIVE);
    let missing = asked.iter().map(|term| term.idf * (1.0 - term.closest())).sum::<f32>();
    // A record with the question's rarest word is more often an answer than one with several common ones.
    let rarest = |ranked: &Ranked| {
        let found = asked.iter().filter(|term| term.is_in(ranked.found.slot) && term.frequency > 0);
        found.map(|term| 1.0 / (term.frequency as f32).sqrt()).fold(0.0, f32::max)
    };
    let (question, said) = (&matches.question, |ranked: &Ranked| matches.says(ranked.found.slot));
    Presence {
        any_missing: missing / total,
        any_unknown: asked.iter().map(|term| 1.0 - term.closest()).fold(0.0, f32::max),
        any_rarest: best(&rarest),
        any_words: (asked.len() as f32 / (1.0 + 2.0 * unspaced)).ln_1p(),
        any_window: undiluted(best(&|ranked| ranked.signals.window) * terms.best_coverage()),
        any_told: undiluted(
            best(&|ranked| ranked.signals.stated * said(ranked).telling.get()) * terms.best_coverage(),
        ),
        any_topic: best(&|ranked| ranked.signals.topic * ranked.signals.lasting),
        any_overview: question.breadth() + question.classes[Want::Advice],
        any_current: question.wants(&[Want::Current, Want::Former]),
        any_base: 1.0,
        any_cosine: best(&cosine).max(dated * COSINE_OF_A_DETAIL),
        any_terms: undiluted(best(&|ranked| terms.coverage(ranked.found.slot)) * terms.best_coverage())
            .max(dated),
        any_complete: best(&|ranked| ranked.signals.complete),
        // The more there is, the better the best match by chance alone.
        any_size: (matches.visible.slots.len().clamp(1, LARGEST_FITTED) as f32).ln(),
        any_score: top.first().map_or(0.0, |first| first.log_odds),
    }
}
