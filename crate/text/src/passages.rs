//! Cuts a long text into passages that the embedding model reads whole.

use std::ops::Range;

use super::fold::is_combining_mark;

use super::fold::is_invisible;
use super::sentences::{is_closer, is_line_break, is_terminator, sentences};
use super::words::is_unspaced_char;

/// One WordPiece token. Sizes are kept in tenths.
const TOKEN: usize = 10;
const MAX_SIZE: usize = 160 * TOKEN;
/// Passages are planned a little smaller than the limit, which leaves room to choose where to cut.
const PLANNED_SIZE: usize = 145 * TOKEN;

/// Places to cut, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    Mark,
    Character,
    Space,
    Clause,
    Sentence,
    Line,
    Paragraph,
}

/// The byte ranges of the passages: trimmed, in order, covering all that is not blank, of similar sizes and
/// each at most about 160 WordPiece tokens.
pub fn passages(text: &str) -> Vec<Range<usize>> {
    let text = text.trim_end();
    let mut start = text.len() - text.trim_start().len();
    let mut remaining = size(&text[start..]);
    let sentences = if remaining > MAX_SIZE { sentences(text) } else { Vec::new() };
    let mut found = Vec::new();
    while start < text.len() {
        let (next, taken) = next_cut(text, start, remaining, &sentences);
        found.push(start..text[..next].trim_end().len());
        remaining = remaining.saturating_sub(taken);
        start = next;
    }
    found
}

/// Where the passage after the one at `start` begins, and the size of the one at `start`.
fn next_cut(text: &str, start: usize, remaining: usize, sentences: &[Range<usize>]) -> (usize, usize) {
    let target = (remaining / remaining.div_ceil(PLANNED_SIZE).max(1)).clamp(PLANNED_SIZE / 2, PLANNED_SIZE);
    let smallest = target * 3 / 5;
    let mut best = None;
    let mut meter = Meter::default();
    let mut sentence = sentences.partition_point(|sentence| sentence.start <= start);
    let mut previous = ' ';
    for (offset, c) in text[start..].char_indices() {
        let at = start + offset;
        let starts_sentence = sentences.get(sentence).is_some_and(|sentence| sentence.start == at);
        sentence += usize::from(starts_sentence);
        if meter.size >= smallest && !c.is_whitespace() {
            let kind = break_before(&text[..at], previous, c, starts_sentence);
            let leaves_enough = remaining.saturating_sub(meter.size) >= smallest;
            let merit = (leaves_enough, kind, MAX_SIZE.saturating_sub(meter.size.abs_diff(target)));
            best = best.max(Some((merit, at, meter.size)));
        }
        meter.add(c);
        previous = c;
        if let Some((_, at, size)) = best.filter(|_| meter.size > MAX_SIZE) {
            return (at, size);
        }
    }
    (text.len(), meter.size)
}

fn break_before(before: &str, previous: char, c: char, starts_sentence: bool) -> Break {
    if starts_sentence {
        let gap = &before[before.trim_end().len()..];
        return match gap.matches('\n').count() {
            2.. => Break::Paragraph,
            _ if gap.contains(is_line_break) => Break::Line,
            _ => Break::Sentence,
        };
    }
    let is_pause = |c: char| matches!(c, '，' | '、' | '：' | '､');
    // Without spaces, nothing else keeps a mark with what it opens or closes.
    let closes = !c.is_ascii() && (is_closer(c) || is_terminator(c) || is_pause(c));
    if closes && !previous.is_whitespace() || matches!(previous, '「' | '『' | '“' | '（' | '《' | '【')
    {
        Break::Mark
    } else if before.trim_end().ends_with([',', ';', ':']) && (previous == ' ' || is_unspaced_char(c))
        || before.strip_suffix(is_closer).unwrap_or(before).ends_with(is_pause)
    {
        Break::Clause
    } else if previous.is_whitespace() {
        Break::Space
    } else if is_combining_mark(c) || is_invisible(c) || is_invisible(previous) {
        Break::Mark
    } else {
        Break::Character
    }
}

fn size(text: &str) -> usize {
    let mut meter = Meter::default();
    text.chars().for_each(|c| meter.add(c));
    meter.size
}

/// Estimates WordPiece tokens without the vocabulary, so that passages are the same whatever the model.
#[derive(Default)]
struct Meter {
    size: usize,
    /// Letters and digits in the current word.
    length: usize,
    /// The current word has digits or inner capitals, so the vocabulary will not have it.
    is_code: bool,
    after_lower_case: bool,
}

impl Meter {
    fn add(&mut self, c: char) {
        let in_word = c.is_ascii_alphanumeric() || matches!(c, 'À'..='ɏ');
        self.length = if in_word { self.length + 1 } else { 0 };
        let is_odd = c.is_ascii_digit() || c.is_ascii_uppercase() && self.after_lower_case;
        self.is_code = in_word && (self.is_code || is_odd);
        self.after_lower_case = c.is_ascii_lowercase();
        self.size += match self.length {
            0 if c.is_whitespace() => 0,
            // The model spells a Hangul syllable in two or three letters.
            0 if matches!(c, '가'..='힣') => 24,
            0 | 1 => TOKEN,
            2 => 0,
            _ if self.is_code => 7,
            3..=6 => 0,
            7..=12 => 1,
            _ => 5,
        };
    }
}
