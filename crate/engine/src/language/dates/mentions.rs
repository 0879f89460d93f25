//! Finds the dates in a text, and joins periods into ranges: "between", "since", "before", "after".

use std::ops::Range;

use super::grammar::{Parser, Period, Pick, Tense};
use super::lexer::{Lexer, Token};
use super::{Day, Days, Unit, Word};

/// A date or a period that a text speaks of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// An open end, as in "before March", is `Day::MIN` or `Day::MAX`.
    pub days: Days,
    /// The bytes of the text that say it.
    pub span: Range<usize>,
    /// It is counted from today: "yesterday", "last March", "on Friday".
    pub relative: bool,
    /// Its ends are a guess: "a few days ago", "early June", "last summer", "after 1 May".
    pub vague: bool,
    /// It is a date whose year was guessed: "1 May".
    pub yearless: bool,
    /// It names only a day of the week, so it may mean that day of any week: "Monday", 周三.
    pub weekless: bool,
    /// Nothing says whether it is past or still to come, and it was taken to be past: "my exam is on Monday".
    pub guessed: bool,
}

impl Mention {
    /// The same days, and those of the week or year after if they may be meant instead.
    pub fn readings(&self) -> [Days; 2] {
        let later = |day: Day| match (self.guessed, self.yearless) {
            (false, _) => day,
            (true, false) => day.plus(7),
            (true, true) => day.plus_months(12),
        };
        [self.days, Days { first: later(self.days.first), last: later(self.days.last) }]
    }
}

/// The dates in a question or a message, in order. `today` is called at most once, and only when a date
/// depends on it.
///
/// Weeks start on Monday. A date without a year is the nearest past one, unless its sentence is about the
/// future.
pub fn mentions(text: &str, mut today: impl FnMut() -> Day) -> Vec<Mention> {
    let mut known = None;
    find(text, &mut || *known.get_or_insert_with(&mut today))
}

fn find(text: &str, today: &mut dyn FnMut() -> Day) -> Vec<Mention> {
    let mut found = Vec::new();
    let mut lexer = Lexer::new(text);
    while let Some(tokens) = lexer.sentence() {
        if !tokens.iter().any(|token| is_essential(token.word)) {
            continue;
        }
        let tense = Tense::of(tokens);
        for clause in tokens.split(|token| token.word == Word::Pause) {
            let mut parser = Parser::new(text, clause, Tense::of(clause).or(tense), today);
            while let Some(first) = clause.get(parser.at) {
                let start = parser.at;
                match parser.attempt(Parser::range) {
                    Some(Period { days, relative, vague, yearless }) => {
                        let span = first.span.start..clause[parser.at - 1].span.end;
                        let weekless = is_weekless(&clause[start..parser.at]);
                        let guessed = std::mem::take(&mut parser.guessed);
                        found.push(Mention { days, span, relative, vague, yearless, weekless, guessed });
                    }
                    None => parser.at += 1,
                }
            }
        }
    }
    found
}

fn is_weekless(date: &[Token]) -> bool {
    matches!(date, [Token { word: Word::Weekday(_), .. }] | [Token { word: Word::Label(Unit::Week), .. }, _])
}

/// Every date has one of these, so a sentence with none is skipped.
fn is_essential(word: Word) -> bool {
    use Word::*;
    matches!(word, Near(..) | Lately(..) | Length(_) | Label(_) | TimeOfDay | MonthName(_) | MonthOrNot(_))
        || matches!(word, Over(_) | PartOf(..) | Weekday(_) | Season(_) | Number(1000..))
}

impl Parser<'_> {
    fn range(&mut self) -> Option<Period> {
        if matches!(self.peek(0), Word::Other | Word::Sign(_)) {
            return None;
        }
        let opener = self.take(|word| {
            matches!(word, Word::Between | Word::From | Word::Since | Word::Before | Word::After)
                .then_some(word)
        });
        if opener.is_some() {
            self.skip(Word::The);
        }
        let start = self.at;
        let period = self.attempt(Self::days_of_one_month).or_else(|| self.period())?;
        if let Some(range) = self.attempt(|parser| parser.until(start, period, opener == Some(Word::Between)))
        {
            return Some(range);
        }
        let closer = self.take(|word| match word {
            Word::SinceThen => Some(Word::Since),
            Word::Earlier => Some(Word::Before),
            Word::Later => Some(Word::After),
            _ => None,
        });
        let Days { first, last } = period.days;
        self.guessed &= closer.or(opener) != Some(Word::Since);
        let days = match closer.or(opener) {
            Some(Word::Since) => Days { first, last: self.today().max(last) },
            Some(Word::Before) => Days { first: Day::MIN, last: first.plus(-1) },
            Some(Word::After) if last < self.today() => Days { first: last.plus(1), last: self.today() },
            Some(Word::After) => Days { first: last.plus(1), last: Day::MAX },
            // "From" and "between" are no part of a date that stands alone.
            Some(_) => return None,
            None => return Some(period),
        };
        Some(Period { days, vague: true, ..period })
    }

    /// The rest of a range whose first period began at the token `start`. An end that lacks its year, or
    /// its week, takes it from the other.
    fn until(&mut self, start: usize, mut from: Period, and_joins: bool) -> Option<Period> {
        self.take(|word| (word.is_dash() || and_joins && word == Word::And).then_some(()))?;
        self.skip(Word::The);
        let same_month = self.attempt(|parser| parser.day_of(from.days.first));
        let to = same_month.or_else(|| self.period_from(from.days.first, Pick::Upcoming))?;
        if from.yearless && !to.yearless && same_month.is_none() {
            let end = std::mem::replace(&mut self.at, start);
            from = self.period_from(to.days.last, Pick::Recent)?;
            (from.yearless, self.guessed) = (false, false);
            self.at = end;
        }
        (from.days.first <= to.days.last).then_some(Period {
            days: Days { first: from.days.first, last: to.days.last },
            relative: from.relative || to.relative,
            vague: from.vague || to.vague,
            yearless: from.yearless,
        })
    }

    /// The "5" of "May 1-5" and the 5日 of 5月1日到5日, with the year that may follow.
    fn day_of(&mut self, from: Day) -> Option<Period> {
        let day = from.first_of_month().plus(self.day_number()? as i32 - 1);
        let is_alone =
            self.skip(Word::Label(Unit::Day)) || matches!(self.peek(0), Word::Sign(',') | Word::Other);
        (is_alone && from < day && day.first_of_month() <= from).then(|| Period::exact(Days::one(day)))
    }

    /// "1 to 5 May", "May 1-5, 2023".
    fn days_of_one_month(&mut self) -> Option<Period> {
        let and_joins = self.behind(1) == Word::Between;
        let month_first = self.month_name();
        let first = self.day_number()?;
        self.take(|word| (word.is_dash() || and_joins && word == Word::And).then_some(()))?;
        let last = self.day_number().filter(|&last| last > first)?;
        let month = match (month_first, self.attempt(Self::of_month)) {
            (Some(month), None) | (None, Some(month)) => month,
            _ => return None,
        };
        if !self.is_certain_month(month.1) {
            return None;
        }
        let year = self.year_after();
        self.in_year(year, None, &|year| {
            Some(Days {
                first: Day::from_date(year, month.0, first)?,
                last: Day::from_date(year, month.0, last)?,
            })
        })
    }
}
