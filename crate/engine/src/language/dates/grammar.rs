//! The grammar of one period, such as "last Friday" or 去年三月, over the words of any language.
//!
//! A rule reads tokens and gives a period. `attempt` puts the tokens back when it gives none. No rule loops
//! over tokens, so the work at each is bounded.

mod calendar;
mod relative;

use super::lexer::Token;
use super::{Day, Days, Unit, Word};

#[derive(Clone, Copy)]
pub(super) struct Period {
    pub days: Days,
    pub relative: bool,
    pub vague: bool,
    pub yearless: bool,
}

impl Period {
    pub fn exact(days: Days) -> Period {
        Period { days, relative: false, vague: false, yearless: false }
    }

    fn relative(days: Days) -> Period {
        Period { relative: true, ..Period::exact(days) }
    }

    fn vague(self) -> Period {
        Period { vague: true, ..self }
    }

    /// One of so many equal parts.
    fn part(self, index: i32, parts: i32) -> Period {
        let Days { first, last } = self.days;
        let edge = |index: i32| first.plus(self.days.count() * index / parts);
        let days = Days { first: edge(index), last: edge(index + 1).plus(-1).clamp(edge(index), last) };
        Period { days, vague: true, ..self }
    }
}

/// Which of the Fridays, Marches or summers is meant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pick {
    /// The latest that is over.
    Last,
    /// The latest that has begun.
    Recent,
    /// The one under way, or else this week's or this year's.
    This,
    /// The first that is not over.
    Upcoming,
    /// The first that has not begun.
    Next,
}

impl Pick {
    /// Chooses among the repeats of a period. `repeat(0)` is in the week or year of `day`.
    fn among(self, day: Day, repeat: &dyn Fn(i32) -> Option<Days>) -> Option<Days> {
        // Eight years can pass between two leap days.
        let (mut back, mut forth) = ((-8..=1).rev().filter_map(repeat), (-1..=8).filter_map(repeat));
        match self {
            Pick::Last => back.find(|days| days.last < day),
            Pick::Recent => back.find(|days| days.first <= day),
            Pick::This => repeat(-1).filter(|days| days.contains(day)).or_else(|| repeat(0)),
            Pick::Upcoming => forth.find(|days| days.last >= day),
            Pick::Next => forth.find(|days| days.first > day),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tense {
    Past,
    Future,
}

impl Tense {
    pub fn of(tokens: &[Token]) -> Option<Tense> {
        let has = |word: Word| tokens.iter().any(|token| token.word == word);
        if has(Word::PastTense) { Some(Tense::Past) } else { has(Word::FutureTense).then_some(Tense::Future) }
    }
}

pub(super) struct Parser<'a> {
    text: &'a str,
    tokens: &'a [Token],
    /// The next token.
    pub at: usize,
    today: &'a mut dyn FnMut() -> Day,
    is_past: bool,
    is_future: bool,
    /// Inside a range, what an incomplete date is completed from.
    anchor: Option<(Day, Pick)>,
    /// A date that was read named no week or year, and no tense said which.
    pub guessed: bool,
}

impl<'a> Parser<'a> {
    pub fn new(
        text: &'a str,
        tokens: &'a [Token],
        tense: Option<Tense>,
        today: &'a mut dyn FnMut() -> Day,
    ) -> Self {
        let (is_past, is_future) = (tense == Some(Tense::Past), tense == Some(Tense::Future));
        Parser { text, tokens, at: 0, today, is_past, is_future, anchor: None, guessed: false }
    }

    pub fn period(&mut self) -> Option<Period> {
        self.attempt(Self::counted_from_period).or_else(|| self.plain_period())
    }

    pub fn period_from(&mut self, day: Day, pick: Pick) -> Option<Period> {
        self.anchor = Some((day, pick));
        let period = self.period();
        self.anchor = None;
        period
    }

    fn plain_period(&mut self) -> Option<Period> {
        if self.behind(1) == Word::Every {
            return None;
        }
        let period =
            self.attempt(Self::part_of).or_else(|| self.attempt(Self::nth_of)).or_else(|| self.whole())?;
        if period.days.count() == 1 {
            self.attempt(|parser| parser.own_weekday(period.days.first));
        }
        let part = self.attempt(|parser| {
            parser.skip(Word::Whose);
            parser.take(|word| match word {
                _ if period.days.count() <= 7 => None,
                Word::PartAfter(index, parts) | Word::PartOf(_, index, parts) => Some((index, parts)),
                Word::End => Some((2, 3)),
                _ => None,
            })
        });
        Some(part.map_or(period, |(index, parts)| period.part(index, parts)))
    }

    fn whole(&mut self) -> Option<Period> {
        let rules = [
            Self::numeric_date,
            Self::counted_from_today,
            Self::labelled_date,
            Self::named_month,
            Self::stretch,
            Self::near,
            Self::lone_part,
            Self::shifted,
            Self::weekday,
            Self::season,
            Self::bare_year,
        ];
        rules.into_iter().find_map(|rule| self.attempt(rule))
    }

    /// "early June", "the end of last year".
    fn part_of(&mut self) -> Option<Period> {
        let (index, parts) =
            self.take(|word| if let Word::Part(i, n) = word { Some((i, n)) } else { None })?;
        let _ = self.skip(Word::Of) || self.skip(Word::In) || self.skip(Word::Sign('-'));
        self.whole().filter(|whole| whole.days.count() >= 7).map(|whole| whole.part(index, parts))
    }

    /// "the first week of May", "the last Friday in June".
    fn nth_of(&mut self) -> Option<Period> {
        let nth = self.take(|word| match word {
            Word::Ordinal(nth @ 1..=5) => Some(Some(nth - 1)),
            Word::Shift(-1) => Some(None),
            _ => None,
        })?;
        let (step, weekday, length) = self.take(|word| match word {
            Word::Length(Unit::Day) => Some((1, None, 1)),
            Word::Length(Unit::Week) => Some((7, None, 7)),
            Word::Length(Unit::Weekend) => Some((7, Some(5), 2)),
            Word::Weekday(weekday) => Some((7, Some(weekday), 1)),
            _ => None,
        })?;
        (self.skip(Word::Of) || self.skip(Word::In)).then_some(())?;
        let whole = self.whole().filter(|whole| whole.days.count() >= 28)?;
        let from = nth.map_or(whole.days.last.plus(1 - step), |nth| whole.days.first.plus(nth * step));
        let first =
            from.plus(weekday.map_or(0, |weekday| (weekday - from.days_since_monday()).rem_euclid(7)));
        Some(Period { days: Days::starting(first, length), vague: length == 7, ..whole })
    }

    pub fn today(&mut self) -> Day {
        (self.today)().plus(0)
    }

    /// What a date that names no week or year is completed from.
    fn anchor(&mut self, pick: Option<Pick>) -> (Day, Pick) {
        self.guessed |= pick.is_none() && self.anchor.is_none() && !self.is_past && !self.is_future;
        match (pick, self.anchor) {
            (None, Some(anchor)) => anchor,
            _ => (self.today(), pick.unwrap_or(if self.is_future { Pick::Upcoming } else { Pick::Recent })),
        }
    }

    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = (self.at, self.guessed);
        let found = rule(self);
        if found.is_none() {
            (self.at, self.guessed) = start;
        }
        found
    }

    pub fn peek(&self, ahead: usize) -> Word {
        self.tokens.get(self.at + ahead).map_or(Word::Other, |token| token.word)
    }

    pub fn behind(&self, back: usize) -> Word {
        self.at.checked_sub(back).map_or(Word::Other, |at| self.tokens[at].word)
    }

    pub fn take<T>(&mut self, read: impl FnOnce(Word) -> Option<T>) -> Option<T> {
        let found = read(self.tokens.get(self.at)?.word)?;
        self.at += 1;
        Some(found)
    }

    pub fn skip(&mut self, wanted: Word) -> bool {
        self.take(|word| (word == wanted).then_some(())).is_some()
    }

    fn number(&mut self) -> Option<i32> {
        self.take(|word| if let Word::Number(n) | Word::Numeral(n @ 0..) = word { Some(n) } else { None })
    }

    /// Whether the token at `at` touches the one before it.
    fn is_attached(&self, at: usize) -> bool {
        at > 0 && self.tokens.get(at).is_some_and(|token| token.span.start == self.tokens[at - 1].span.end)
    }

    /// Whether the word before the next leads one to expect a date.
    fn is_cued(&self) -> bool {
        use Word::*;
        let before = self.behind(if self.behind(1) == The { 2 } else { 1 });
        matches!(before, In | Of | Since | Before | After | Between | From | Part(..))
            || matches!((self.behind(2), before), (Part(..), Sign('-')))
            || matches!(
                (self.behind(3), self.behind(2), before),
                (In, MonthName(_) | MonthOrNot(_) | Number(1900..), And)
            )
            || self.anchor.is_some()
    }
}
