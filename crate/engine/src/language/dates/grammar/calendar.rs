//! Dates that name their place in the calendar: 2023-05-01, "1 May", "last summer", 2024年5月1日.

use super::{Day, Days, Parser, Period, Pick, Unit, Word};

/// A number outside these is no year, unless a numeric date says so.
const YEARS: std::ops::RangeInclusive<i32> = 1000..=2100;
/// With no month beside it, an earlier number is more likely an amount.
const FIRST_BARE_YEAR: i32 = 1900;

#[derive(Clone, Copy)]
pub(in crate::language::dates) struct Year {
    number: i32,
    relative: bool,
}

impl Parser<'_> {
    /// 2023-05-01, 2023/5/1, 25.12.2023, 12/25/2023.
    pub(super) fn numeric_date(&mut self) -> Option<Period> {
        use Word::{Number, Sign};
        let (Number(a), Sign(sign @ ('-' | '/' | '.')), Number(b), Number(c)) =
            (self.peek(0), self.peek(1), self.peek(2), self.peek(4))
        else {
            return None;
        };
        let is_whole = self.peek(3) == Sign(sign) && (1..5).all(|ahead| self.is_attached(self.at + ahead));
        let is_in_code = self.is_attached(self.at) && self.behind(1) == Sign(sign)
            || self.peek(5) == Sign(sign) && self.is_attached(self.at + 5) && self.is_attached(self.at + 6);
        let (year, month, day) = match (a, c) {
            _ if !is_whole || is_in_code => return None,
            (1000.., _) => (a, b, c),
            (_, 1000..) if a > 12 || sign == '.' => (c, b, a),
            (_, 1000..) => (c, a, b),
            _ => return None,
        };
        self.at += 5;
        let days = Days::one(Day::from_date(year, month as u32, day as u32)?);
        // 3/4/2023 is read month first, which much of the world does not mean.
        Some(Period { vague: a <= 12 && b <= 12 && a != b && sign != '.', ..Period::exact(days) })
    }

    /// 2024年5月1日, 去年三月, 5月1号, 2023年夏天, 2023年.
    pub(super) fn labelled_date(&mut self) -> Option<Period> {
        let year = self.attempt(|parser| match parser.peek(0) {
            Word::Near(Unit::Year, _) => parser.year(),
            _ => parser.labelled_year().map(|number| Year { number, relative: false }),
        });
        let within = self.attempt(|parser| {
            if let Some(Year { number, .. }) = year {
                parser.skip(Word::Whose);
                // 去年的今天.
                if parser.skip(Word::Near(Unit::Day, 0)) {
                    let today = parser.today();
                    return Some(Period::relative(Days::one(
                        today.plus_months(12 * (number - today.year())),
                    )));
                }
                if let Some(month) = parser.season_name() {
                    return parser
                        .in_year(year, None, &|year| Days::months(year, month, 3))
                        .map(Period::vague);
                }
            }
            let month = parser.labelled(Unit::Month)? as u32;
            let day = parser.labelled(Unit::Day);
            parser.in_year(year, None, &|year| month_or_day(year, month, day.map(|day| day as u32)))
        });
        within.or_else(|| self.in_year(Some(year?), None, &|year| Days::months(year, 1, 12)))
    }

    /// 2024年, 民国113年, and the 24年 of 24年5月.
    fn labelled_year(&mut self) -> Option<i32> {
        let era = self.take(|word| if let Word::Era(start) = word { Some(start) } else { None });
        let year = self.labelled(Unit::Year)? + era.unwrap_or(0);
        if (10..100).contains(&year) && self.peek(1) == Word::Label(Unit::Month) {
            // The latest such year, unless it is at most ten years ahead.
            let latest = self.today().year() + 10;
            return Some(latest - (latest - year).rem_euclid(100));
        }
        YEARS.contains(&year).then_some(year)
    }

    /// A number with its label, which the first of a range may leave to the second: 3到5月.
    pub(super) fn labelled(&mut self, unit: Unit) -> Option<i32> {
        self.attempt(|parser| {
            let (number, label) = (parser.number()?, Word::Label(unit));
            let is_shared = parser.peek(0).is_dash() && parser.peek(1).is_number() && parser.peek(2) == label;
            (is_shared || parser.skip(label)).then_some(number)
        })
    }

    /// "1 May", "May 1st, 2023", "the 3rd of June", "in March", "last March".
    pub(super) fn named_month(&mut self) -> Option<Period> {
        let (start, is_cued) = (self.at, self.is_cued());
        let pick = self.pick();
        let day_first = self.attempt(|parser| parser.day_number().zip(parser.of_month()));
        let (month, name) = day_first.map(|(_, month)| month).or_else(|| self.month_name())?;
        let day = day_first.map(|(day, _)| day).or_else(|| {
            self.attempt(|parser| {
                parser.skip(Word::The);
                parser.day_number()
            })
        });
        let year = self.year_after();
        let is_date = match self.tokens[name].word {
            Word::MonthName(_) => true,
            _ if year.is_some() || pick == Some(Pick::Last) || pick == Some(Pick::Next) => true,
            _ if day.is_some() || pick.is_some() => {
                self.is_certain_month(name) || is_cued && day.is_some() || self.at == self.tokens.len()
            }
            // "April" alone may be a person, and "the march" is a walk.
            _ => {
                let before = start.checked_sub(1).map(|before| self.tokens[before].word);
                let is_plain = matches!(before, Some(Word::In | Word::Since | Word::Part(..)));
                is_cued && before != Some(Word::The) && (is_plain || self.is_certain_month(name))
            }
        };
        is_date.then(|| self.in_year(year, pick, &|year| month_or_day(year, month, day)))?
    }

    /// "last summer", "in the spring", "winter 2022".
    pub(super) fn season(&mut self) -> Option<Period> {
        let is_cued =
            self.behind(if self.behind(1) == Word::The { 2 } else { 1 }) != Word::Of && self.is_cued();
        let pick = self.pick();
        let month = self.season_name()?;
        let year = self.year_after();
        (is_cued || pick.is_some() || year.is_some()).then_some(())?;
        self.in_year(year, pick, &|year| Days::months(year, month, 3)).map(Period::vague)
    }

    /// "in 2022".
    pub(super) fn bare_year(&mut self) -> Option<Period> {
        (self.is_cued() && self.behind(1) != Word::The).then_some(())?;
        let year = self.year_number().filter(|&year| year >= FIRST_BARE_YEAR)?;
        Days::months(year, 1, 12).map(Period::exact)
    }

    /// A period that comes once a year, in the given year or else in the one that is meant.
    pub fn in_year(
        &mut self,
        year: Option<Year>,
        pick: Option<Pick>,
        days: &dyn Fn(i32) -> Option<Days>,
    ) -> Option<Period> {
        if let Some(Year { number, relative }) = year {
            return Some(Period { relative, ..Period::exact(days(number)?) });
        }
        let (day, chosen) = self.anchor(pick);
        let days = chosen.among(day, &|years| days(day.year() + years))?;
        Some(Period { days, relative: pick.is_some(), vague: false, yearless: pick.is_none() })
    }

    /// The year that may follow a month or a day: ", 2023", "of last year".
    pub fn year_after(&mut self) -> Option<Year> {
        self.attempt(|parser| {
            let _ = parser.skip(Word::Of) || parser.skip(Word::Sign(',')) || parser.skip(Word::Sign('-'));
            parser.year()
        })
    }

    fn year(&mut self) -> Option<Year> {
        let (years, length) = match (self.peek(0), self.peek(1)) {
            (Word::Near(Unit::Year, years), _) => (years, 1),
            (Word::Shift(years), Word::Length(Unit::Year)) => (years, 2),
            _ => return self.year_number().map(|number| Year { number, relative: false }),
        };
        self.at += length;
        Some(Year { number: self.today().year() + years, relative: true })
    }

    fn year_number(&mut self) -> Option<i32> {
        self.number().filter(|year| YEARS.contains(year) && !self.goes_on_as_amount())
    }

    pub fn day_number(&mut self) -> Option<u32> {
        self.attempt(|parser| {
            let day = parser.take(|word| if let Word::Ordinal(day) = word { Some(day) } else { None });
            let day = day.or_else(|| parser.number())?;
            ((1..=31).contains(&day) && !parser.goes_on_as_amount()).then_some(day as u32)
        })
    }

    /// Whether the number just read is an amount or a time of day: "2000 words", "10:30", "5%".
    fn goes_on_as_amount(&self) -> bool {
        match (self.peek(0), self.peek(1)) {
            (Word::Counter | Word::Length(_) | Word::Sign('%'), _) => true,
            (Word::Sign(':' | '.'), Word::Number(_)) => self.is_attached(self.at + 1),
            _ => false,
        }
    }

    /// The month after a day's number.
    pub fn of_month(&mut self) -> Option<(u32, usize)> {
        let _ = self.skip(Word::Of) || self.is_attached(self.at) && self.skip(Word::Sign('-'));
        self.month_name()
    }

    /// A month, and the token that names it.
    pub fn month_name(&mut self) -> Option<(u32, usize)> {
        let (Word::MonthName(month) | Word::MonthOrNot(month)) = self.peek(0) else { return None };
        let name = self.at;
        self.at += 1;
        self.skip(Word::Sign('.'));
        Some((month, name))
    }

    /// A capital tells "May" from "may".
    pub fn is_certain_month(&self, name: usize) -> bool {
        let token = &self.tokens[name];
        matches!(token.word, Word::MonthName(_))
            || self.text[token.span.start..].starts_with(char::is_uppercase)
    }

    fn season_name(&mut self) -> Option<u32> {
        self.take(|word| if let Word::Season(month) = word { Some(month) } else { None })
    }
}

fn month_or_day(year: i32, month: u32, day: Option<u32>) -> Option<Days> {
    match day {
        Some(day) => Day::from_date(year, month, day).map(Days::one),
        None => Days::months(year, month, 1),
    }
}
