//! Summarising with no LLM: the sentences that say most in the fewest tokens, word for word, under their dates.
//!
//! The text has a line `[Wed 2026-03-04]` for each day, and under it lines `user: …`. It can be summarised again.

use foldhash::{HashMap, HashSet};
use ordered_float::OrderedFloat;

use crate::facts::support::stems;
use crate::language;
use crate::recall::quote::quote_lines;
use crate::time::Day;

const LONGEST_SENTENCE: usize = 60;
/// What a line's label and marks cost, and what a heading does.
const LINE_TOKENS: usize = 5;
const HEADING_TOKENS: usize = 13;
/// People's own words are what an assistant must not lose, and a tool can be asked again.
const WEIGHTS: [(&str, f32); 2] = [("assistant", 0.6), ("tool", 0.25)];

pub struct Said {
    pub date: String,
    pub who: String,
    pub text: String,
}

/// The lines of a summary.
pub fn read(summary: &str) -> Vec<Said> {
    let (mut said, mut date) = (Vec::new(), "");
    for line in summary.lines() {
        match line.strip_prefix('[') {
            Some(heading) => date = heading.trim_end_matches(']'),
            None => {
                let (who, text) = line.split_once(": ").unwrap_or(("summary", line));
                said.push(Said { date: date.into(), who: who.into(), text: text.into() });
            }
        }
    }
    said
}

/// Names, numbers and dates are what is asked for later. Questions, exclamations and greetings seldom hold any.
fn telling(sentence: &str, words: usize) -> f32 {
    let is_exact = sentence.contains(char::is_numeric)
        || !crate::language::dates::mentions(sentence, Day::default).is_empty();
    let is_aside = language::is_question(sentence) || sentence.ends_with(['!', '！']);
    let details = 0.25 * f32::from(language::names(sentence).min(2)) + 0.5 * f32::from(is_exact);
    (1.0 + details - 0.3 * f32::from(is_aside)) * if words < 4 && details == 0.0 { 0.6 } else { 1.0 }
}

/// The sentences, each cut to `tokens`. Chinese joins sentences with commas, so a long one goes on after a comma.
fn pieces(text: &str, tokens: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    for range in language::sentences(text) {
        let mut rest = &text[range];
        loop {
            let piece = language::truncate(rest, tokens);
            let comma = piece.rfind('，').filter(|_| piece.len() < rest.len());
            let Some(end) = comma.map(|at| at + '，'.len_utf8()) else { break pieces.push(piece) };
            pieces.push(&rest[..end]);
            rest = &rest[end..];
        }
    }
    pieces
}

/// A summary that costs at most `tokens` when it is quoted.
pub fn pick(said: &[Said], tokens: usize) -> String {
    let (mut sentences, mut uses) = (Vec::new(), HashMap::<String, u32>::default());
    for (n, Said { text, .. }) in said.iter().enumerate() {
        for sentence in pieces(text, LONGEST_SENTENCE.min(tokens / 2)) {
            let stems = stems(sentence);
            stems.iter().for_each(|stem| *uses.entry(stem.clone()).or_default() += 1);
            let telling = telling(sentence, stems.len());
            sentences.push((n, sentence, stems, telling));
        }
    }
    // A word counts for more the fewer sentences have it, and for nothing once a chosen one does.
    let total = sentences.len() as f32 + 1.0;
    let worth = |at: usize, uses: &HashMap<String, u32>| {
        let (n, sentence, stems, telling) = &sentences[at];
        let rarities = stems.iter().filter_map(|stem| Some((total / *uses.get(stem)? as f32).ln()));
        let weight = WEIGHTS.iter().find(|weight| weight.0 == said[*n].who).map_or(1.0, |weight| weight.1);
        rarities.sum::<f32>() * weight * telling
            / ((language::tokens(sentence) + LINE_TOKENS) as f32).powf(0.7)
    };
    let mut ranked: Vec<_> = (0..sentences.len()).map(|at| (worth(at, &uses), at)).collect();
    ranked.sort_by_cached_key(|ranked| OrderedFloat(-ranked.0));

    let (mut chosen, mut dates, mut room) = (Vec::new(), HashSet::<&str>::default(), tokens);
    for (at_first, at) in ranked {
        let (n, sentence, stems, _) = &sentences[at];
        let heading = if dates.contains(&*said[*n].date) { 0 } else { HEADING_TOKENS };
        let cost = language::tokens(sentence) + LINE_TOKENS + heading;
        if cost <= room && at_first > 0.0 && worth(at, &uses) >= at_first / 2.0 {
            room -= cost;
            chosen.push(at);
            dates.insert(&*said[*n].date);
            stems.iter().for_each(|stem| _ = uses.remove(stem));
        }
    }
    loop {
        let mut in_order = chosen.clone();
        in_order.sort_unstable();
        let summary = write(said, &mut in_order.iter().map(|at| (sentences[*at].0, sentences[*at].1)));
        let mut excess = language::tokens(&quote_lines(&summary)).saturating_sub(tokens);
        if excess == 0 {
            return summary;
        }
        while let Some(at) = chosen.pop_if(|_| excess > 0) {
            excess = excess.saturating_sub(language::tokens(sentences[at].1) + LINE_TOKENS);
        }
    }
}

fn write(said: &[Said], sentences: &mut dyn Iterator<Item = (usize, &str)>) -> String {
    let (mut summary, mut last) = (String::new(), None::<usize>);
    for (n, sentence) in sentences {
        let Said { date, who, .. } = &said[n];
        if last.is_none_or(|last| said[last].date != *date) {
            summary += &format!("\n[{date}]");
        }
        if last.replace(n) != Some(n) {
            summary += &format!("\n{}:", who.replace(['[', ':', '\n', '\r'], " "));
        }
        sentence.split_whitespace().for_each(|word| summary.extend([" ", word]));
    }
    summary.trim_start().into()
}
