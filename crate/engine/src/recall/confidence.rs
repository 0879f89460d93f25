//! Confidence: whether the memory holds an answer at all.
//!
//! Ranking signals are relative, so the best of a bad lot looks good. These are absolute.

use super::matches::Matches;
use super::ranking::Ranked;
use super::weights::Presence;

/// The results in which the answer would be.
const LOOKED_AT: usize = 5;

pub fn presence(matches: &Matches, ranked: &[Ranked]) -> Presence {
    let terms = &matches.terms;
    let top = &ranked[..LOOKED_AT.min(ranked.len())];
    let best = |signal: &dyn Fn(&Ranked) -> f32| top.iter().map(signal).fold(0.0, f32::max);
    // With no vector, the cosine is guessed from the words, along MiniLM's usual line.
    let cosine = |ranked: &Ranked| {
        let measured = matches.meaning.as_ref().and_then(|meaning| meaning.cosine(ranked.found.slot));
        measured.unwrap_or_else(|| 0.15 + 0.6 * terms.exact_cover(ranked.found.slot))
    };
    Presence {
        any_base: 1.0,
        any_cosine: best(&cosine),
        any_top_cosine: top.first().map_or(0.0, cosine),
        any_surprise: best(&|ranked| ranked.signals.meaning),
        any_terms: best(&|ranked| ranked.signals.terms) * terms.best_cover(),
        any_exact: best(&|ranked| terms.exact_cover(ranked.found.slot)),
        any_window: best(&|ranked| ranked.signals.terms_before) * terms.best_cover(),
        any_unknown: terms.unknown(),
        any_score: top.first().map_or(0.0, |first| first.odds),
        any_lead: best(&|ranked| ranked.signals.said_then.max(ranked.signals.about_then)),
        any_size: (matches.visible.slots.len() as f32 + 1.0).ln(),
        any_words: (terms.all.len() as f32 + 1.0).ln(),
    }
}
