//! A fact's dates. The engine, not the model, counts "last week" from the day of the message.

use std::ops::Range;

use purrsist_text::languages::facts::{DATING, EVERY, NOT_PAST, PAST_ENDINGS, PAST_VERBS, PRESENT};

use super::support::{share, stems};
use super::wording::{Wording, each};
use crate::language;
use crate::language::dates::{Mention, mentions};
use crate::time::{Day, Days};

/// A date in a source.
pub struct SourceDate {
    pub mention: Mention,
    words: String,
}

/// The dates in a text, less its habits and its names, such as a song that is called Yesterday.
fn dates_in(text: &str, today: Day) -> Vec<Mention> {
    let mut all = mentions(text, || today);
    all.retain(|mention| {
        let (before, own) = (&text[..mention.span.start], &text[mention.span.clone()]);
        let recurs = if mention.weekless { Wording::of(before) } else { last_word(before) }.has(&EVERY);
        let is_word = mention.relative && !mention.weekless && !own.contains(' ');
        let is_name =
            own.starts_with(char::is_uppercase) && before.trim_end().ends_with(char::is_alphanumeric);
        !(recurs || is_word && is_name)
    });
    all
}

/// The dates in a source. "On Monday" is no guess in a sentence that tells only of the past.
pub fn source_dates(text: &str, today: Day) -> Vec<SourceDate> {
    let ends_sentence = |c| matches!(c, '.' | '!' | '?' | ';' | '\n');
    let mut all = Vec::new();
    for mut mention in dates_in(text, today) {
        let (before, after) = (&text[..mention.span.start], &text[mention.span.end..]);
        if mention.guessed && last_word(before).has(&DATING) {
            let start = before.rfind(ends_sentence).unwrap_or(0);
            let end = mention.span.end + after.find(ends_sentence).unwrap_or(after.len());
            let sentence = Wording::of(&text[start..end]);
            let is_past = sentence.has(&PAST_VERBS)
                || each(&PAST_ENDINGS).any(|ending| sentence.0.contains(&format!("{ending} ")));
            mention.guessed = !is_past || sentence.has(&NOT_PAST);
        }
        all.push(SourceDate { words: text[mention.span.clone()].to_owned(), mention });
    }
    all
}

fn last_word(text: &str) -> Wording {
    Wording::of(text.split_whitespace().next_back().unwrap_or_default())
}

/// A claim whose dates agree with its sources.
pub struct Dated {
    /// With each relative date written out, in brackets, which suits any language.
    pub text: String,
    /// Without its dates.
    pub rest: String,
    pub days: Option<Days>,
}

/// The days of a source that the claim's date means. The same days win over a period that only holds them.
fn agreeing(mention: &Mention, said: &[&SourceDate]) -> Option<Days> {
    let mut best = None;
    for source in said.iter().filter(|source| !(source.mention.guessed && mention.guessed)) {
        for days in source.mention.readings() {
            if mention.readings().contains(&days) {
                return Some(days);
            }
            best = best.or(days.overlaps(mention.days).then_some(days));
        }
    }
    best
}

/// Checks a claim's dates against its sources' dates. One that agrees with none is replaced if the sources have exactly
/// one date. Otherwise it stays in `rest`, to be checked like any number. A guessed date is never written out.
pub fn resolve(claim: &str, today: Day, said: &[&SourceDate]) -> Dated {
    let (mut dated, mut done) = (Dated { text: String::new(), rest: String::new(), days: None }, 0);
    // A date with no year may be a birthday.
    for mention in dates_in(claim, today).iter().filter(|mention| mention.relative || !mention.yearless) {
        let (before, own) = (&claim[done..mention.span.start], &claim[mention.span.clone()]);
        // The days, if they are known, and the words that may stand for them.
        let (days, words) = match (agreeing(mention, said), said) {
            (Some(days), _) if mention.relative => (Some(days), None),
            (Some(_), _) => (Some(mention.days), Some(own)),
            (None, [only]) if !only.mention.guessed => (Some(only.mention.days), None),
            (None, _) if mention.guessed => continue,
            (None, [only]) => (None, Some(&*only.words)),
            (None, []) if mention.days.contains(today) => {
                (Some(mention.days), Some(own).filter(|_| !mention.relative))
            }
            (None, _) => continue,
        };
        dated.text += before;
        dated.rest = dated.rest + before + " ";
        match days.filter(|days| words.is_none() && days.first != Day::MIN && days.last != Day::MAX) {
            Some(days) if days.first == days.last => dated.text += &format!("({})", days.first),
            Some(days) => dated.text += &format!("({} – {})", days.first, days.last),
            None => dated.text += words.unwrap_or(own),
        }
        dated.days = dated.days.or(days.filter(|_| !said.is_empty()));
        done = mention.span.end;
    }
    dated.text += &claim[done..];
    dated.rest += &claim[done..];
    dated
}

/// The runs between commas and the like. A comma before a digit is part of a number or a date.
fn clauses(text: &str, sentence: Range<usize>) -> Vec<Range<usize>> {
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

/// The days to which a message dates the clause that has most of a claim's `words`.
pub fn days_of_clause(said: &str, dates: &[SourceDate], words: &[String]) -> Option<Days> {
    let (mut best, mut found) = (0.0, None);
    for sentence in language::sentences(said) {
        let mut opening = None;
        for range in clauses(said, sentence) {
            let clause = said[range.clone()].trim();
            let date = dates.iter().map(|date| &date.mention).find(|date| range.contains(&date.span.start));
            // "My birthday is on 1 May" dates no event.
            let date =
                date.filter(|date| !(date.guessed || date.yearless && Wording::of(clause).has(&PRESENT)));
            let days = date.map(|date| date.days).or(opening);
            // "Last week, I…" dates the next clause.
            opening = days.filter(|_| date.is_some_and(|date| date.span.len() + 3 >= clause.len()));
            let fit = share(words, &stems(clause));
            if fit > best {
                (best, found) = (fit, days);
            }
        }
    }
    found
}
