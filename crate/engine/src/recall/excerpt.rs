//! Which sentences of a passage are quoted.

use std::ops::Range;

use super::question::Question;
use crate::language;
use crate::language::classify::{Classes, short_clauses};

/// A passage of up to this many tokens is always quoted whole.
const SHORT: usize = 24;
const LASTING: f32 = 0.3;
const SURELY_EMPTY: f32 = 0.8;

#[derive(Clone, Copy, PartialEq)]
pub enum Excerpt {
    Whole,
    /// All but the requests and the small talk that have nothing to do with the question.
    Telling,
    /// The sentences that say something lasting. Advice needs those, and not what was asked along with them.
    Lasting,
    /// The most telling sentence. An overview needs a little of many records.
    Gist,
}

impl Excerpt {
    pub fn of(self, text: &str, passage: Range<usize>, question: &Question) -> Vec<Range<usize>> {
        let words = &text[passage.clone()];
        if self == Self::Whole || language::tokens(words) <= SHORT {
            return vec![passage];
        }
        let sentences: Vec<_> = (short_clauses(words).into_iter())
            .map(|range| {
                (Classes::of(&words[range.clone()]), passage.start + range.start..passage.start + range.end)
            })
            .collect();
        let kept = sentences.iter().filter(|(classes, range)| match self {
            Self::Lasting => classes.lasting() >= LASTING,
            Self::Telling => classes.empty() < SURELY_EMPTY || question.words_in(&text[range.clone()]) > 1,
            _ => false,
        });
        let kept: Vec<_> = kept.map(|(_, range)| range.clone()).collect();
        if !kept.is_empty() {
            return kept;
        }
        let worth = sentences.into_iter().map(|(classes, range)| {
            (1.0 - classes.empty() + (question.words_in(&text[range.clone()]) as f32).ln_1p(), range)
        });
        worth.rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, range)| range).into_iter().collect()
    }
}
