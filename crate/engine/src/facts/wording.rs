//! Finds the languages' cues for facts in a text, and its clauses and names.

use std::ops::Range;

use purrsist_text::languages::facts::{Cues, DISLIKE, ENDING, IDIOMS, NEGATION, VERB_ENDINGS};

use crate::language;

pub fn each(cues: &Cues) -> impl Iterator<Item = &'static str> {
    cues.iter().flat_map(|list| list.split_ascii_whitespace())
}

/// The same, with a space for each `_`.
pub fn phrases(cues: &Cues) -> impl Iterator<Item = String> {
    each(cues).map(|cue| cue.replace('_', " "))
}

/// A text, folded, with a space on each side of every word.
#[derive(Clone)]
pub struct Wording(pub String);

impl Wording {
    pub fn of(text: &str) -> Self {
        let mut spaced = String::from(" ");
        for c in text.chars().map(language::fold_char).chain([' ']) {
            let c = if c == '’' { '\'' } else { c };
            if c.is_alphanumeric() || c == '\'' {
                spaced.push(c);
            } else if !spaced.ends_with(' ') {
                spaced.push(' ');
            }
        }
        Self(spaced).without(&[IDIOMS])
    }

    fn find_from(&self, from: usize, cue: &str) -> Option<Range<usize>> {
        let (start, is_open) = cue.strip_suffix('*').map_or((cue, false), |start| (start, true));
        self.0[from..].match_indices(&start.replace('_', " ")).find_map(|(at, found)| {
            let (at, end) = (from + at, from + at + found.len());
            if language::is_unspaced(cue) {
                return Some(at..end);
            }
            let rest = self.0[end..].find([' ', '\'']).unwrap_or(0);
            (self.0[..at].ends_with(' ') && (is_open || rest == 0)).then_some(at..end + rest)
        })
    }

    /// The first of the cues in the text.
    pub fn find(&self, cues: &Cues) -> Option<Range<usize>> {
        each(cues).filter_map(|cue| self.find_from(0, cue)).min_by_key(|found| found.start)
    }

    pub fn has(&self, cues: &Cues) -> bool {
        self.find(cues).is_some()
    }

    pub fn has_cue(&self, cue: &str) -> bool {
        self.find_from(0, cue).is_some()
    }

    pub fn opens_with(&self, cues: &Cues) -> bool {
        self.find(cues).is_some_and(|found| found.start == 1)
    }

    pub fn part(&self, range: Range<usize>) -> Self {
        Self(format!(" {} ", self.0[range].trim()))
    }

    pub fn before(&self, cues: &Cues) -> Option<Self> {
        Some(self.part(0..self.find(cues)?.start))
    }

    pub fn after(&self, cues: &Cues) -> Option<Self> {
        Some(self.part(self.find(cues)?.end..self.0.len()))
    }

    pub fn without(mut self, lists: &[Cues]) -> Self {
        for cue in lists.iter().flat_map(each) {
            let mut from = 0;
            while let Some(found) = self.find_from(from, cue) {
                from = found.end;
                self.0.replace_range(found.clone(), &" ".repeat(found.len()));
            }
        }
        self
    }

    /// Whether it says that something is not so, is over, or is disliked.
    pub fn is_negative(&self) -> bool {
        [NEGATION, ENDING, DISLIKE].iter().any(|cues| self.has(cues))
    }
}

/// The runs between commas and the like. A comma before a digit is part of a number or a date.
pub fn clauses(text: &str, sentence: Range<usize>) -> Vec<Range<usize>> {
    let (mut clauses, mut start) = (Vec::new(), sentence.start);
    for (at, mark) in text[sentence.clone()].match_indices([',', ';', '，', '；']) {
        let end = sentence.start + at + mark.len();
        if mark != "," || !text[end..].trim_start().starts_with(|c: char| c.is_ascii_digit()) {
            clauses.push(start..end - mark.len());
            start = end;
        }
    }
    clauses.push(start..sentence.end);
    clauses
}

/// The name that a fact opens with. Every first word has a capital, so it takes a verb or "'s" to tell.
pub fn leading_name(fact: &str) -> Option<String> {
    let mut words = fact.split_whitespace();
    let (first, second) = (words.next()?, words.next()?);
    let is_verb = |word: &str| each(&VERB_ENDINGS).any(|ending| word.ends_with(ending));
    let is_subject = first.contains(['\'', '’'])
        || (is_verb(second) && second.starts_with(char::is_lowercase) && !is_verb(first));
    super::support::stems(first).pop().filter(|_| is_subject && first.starts_with(char::is_uppercase))
}

/// The stems of a fact's capitalised words, less the first word and the user.
pub fn names(fact: &str) -> Vec<String> {
    let inner = fact.split_whitespace().skip(1).filter(|word| word.starts_with(char::is_uppercase));
    inner.flat_map(super::support::stems).collect()
}
