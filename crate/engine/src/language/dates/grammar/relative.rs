//! Dates that are counted from another: "last Friday", "two weeks ago", "the day after 1 May", 上周三.

use super::{Day, Days, Parser, Period, Pick, Unit, Word};

const SATURDAY: i32 = 5;

/// A length of time, from `least` to `most` units.
#[derive(Clone, Copy)]
struct Amount {
    least: i32,
    most: i32,
    unit: Unit,
}

impl Amount {
    fn of(count: i32, unit: Unit) -> Amount {
        Amount { least: count, most: count, unit }
    }

    /// What lies this far from `day`, in the direction of `sign`. "Two weeks ago" is give or take half a week.
    fn away_from(self, day: Day, sign: i32) -> Period {
        let (near, far) = (step(day, self.unit, sign * self.least), step(day, self.unit, sign * self.most));
        let (first, last) = (near.min(far), near.max(far));
        let slack = match self.unit {
            Unit::Day => 0,
            Unit::Week => 3,
            Unit::Month => 15,
            Unit::Year => 182,
            Unit::Weekend => {
                let days = Days { first: first.monday().plus(SATURDAY), last: last.monday().plus(6) };
                return Period { vague: first != last, ..Period::relative(days) };
            }
        };
        let days = Days { first: first.plus(-slack), last: last.plus(slack) };
        Period { vague: days.count() > 1, ..Period::relative(days) }
    }
}

fn step(day: Day, unit: Unit, count: i32) -> Day {
    match unit {
        Unit::Day => day.plus(count),
        Unit::Week | Unit::Weekend => day.plus(count * 7),
        Unit::Month => day.plus_months(count),
        Unit::Year => day.plus_months(count * 12),
    }
}

/// The day, week, month or year of the calendar that is `count` away from the one that holds `day`.
fn calendar_unit(day: Day, unit: Unit, count: i32) -> Option<Days> {
    let day = step(day, unit, count);
    match unit {
        Unit::Day => Some(Days::one(day)),
        Unit::Week => Some(Days::starting(day.monday(), 7)),
        Unit::Weekend => Some(Days::starting(day.monday().plus(SATURDAY), 2)),
        Unit::Month => Some(Days::months_from(day.first_of_month(), 1)),
        Unit::Year => Days::months(day.year(), 1, 12),
    }
}

/// The `length` days from a weekday on, in the week that `pick` chooses.
fn in_week(day: Day, pick: Pick, (weekday, length): (i32, i32)) -> Option<Days> {
    pick.among(day, &|weeks| Some(Days::starting(day.monday().plus(weeks * 7 + weekday), length)))
}

impl Parser<'_> {
    /// "yesterday", "the other day", 上周三, 上个月5号.
    pub(super) fn near(&mut self) -> Option<Period> {
        if let Word::Lately(unit, most) = self.peek(0) {
            self.at += 1;
            return Some(Amount { least: 1, most, unit }.away_from(self.today(), -1));
        }
        let (unit, count) =
            self.take(|word| if let Word::Near(u, n) = word { Some((u, n)) } else { None })?;
        let whole = calendar_unit(self.today(), unit, count)?;
        let within = self.attempt(|parser| {
            let is_joined = parser.skip(Word::Whose);
            let (day, length) = match unit {
                Unit::Week => {
                    // 上周三次 is three times last week.
                    let is_amount = matches!(parser.peek(1), Word::Counter | Word::Length(_));
                    (parser.skip(Word::Label(Unit::Week)) || !is_joined && !is_amount).then_some(())?;
                    parser.labelled_weekday()?
                }
                Unit::Month => (parser.labelled(Unit::Day)? - 1, 1),
                _ => return None,
            };
            Some(Days::starting(whole.first.plus(day), length))
        });
        Some(Period::relative(within.filter(|days| whole.overlaps(*days)).unwrap_or(whole)))
    }

    /// 月底 and 上半年, with no month or year before them.
    pub(super) fn lone_part(&mut self) -> Option<Period> {
        let Word::PartOf(unit, index, parts) = self.take(Some)? else { return None };
        let (day, pick) = self.anchor((!self.is_past && !self.is_future).then_some(Pick::This));
        let part = |count| Some(Period::exact(calendar_unit(day, unit, count)?).part(index, parts).days);
        pick.among(day, &part).map(|days| Period::relative(days).vague())
    }

    /// The weekday that follows a day and only repeats it: 明天是周六, 5月1日（周三）.
    pub(super) fn own_weekday(&mut self, day: Day) -> Option<()> {
        let is_bracketed = self.skip(Word::Sign('('));
        self.skip(Word::Other);
        self.skip(Word::Label(Unit::Week)).then_some(())?;
        let agrees = self.labelled_weekday()? == (day.days_since_monday(), 1);
        (agrees && (!is_bracketed || self.skip(Word::Sign(')')))).then_some(())
    }

    /// "last week", "this morning", "next month".
    pub(super) fn shifted(&mut self) -> Option<Period> {
        let (count, unit) = match (self.peek(0), self.peek(1), self.peek(2)) {
            // "My last year of school" and "the next day" count from something other than today.
            (_, _, Word::Of) => return None,
            (Word::Shift(0), Word::TimeOfDay, _) => (0, Unit::Day),
            (Word::Shift(count), Word::Length(unit @ (Unit::Week | Unit::Month | Unit::Year)), _) => {
                (count, unit)
            }
            _ => return None,
        };
        self.at += 2;
        calendar_unit(self.today(), unit, count).map(Period::relative)
    }

    /// "Friday", "last weekend", "Tuesday last week", 周三.
    pub(super) fn weekday(&mut self) -> Option<Period> {
        let follows_the = self.behind(1) == Word::The && self.is_cued();
        let follows_number = self.behind(1).is_number();
        let pick = self.pick();
        let days = match self.take(Some)? {
            Word::Weekday(weekday) => (weekday, 1),
            Word::Length(Unit::Weekend) if pick.is_some() || follows_the => (SATURDAY, 2),
            Word::Label(Unit::Week) if !follows_number => self.labelled_weekday()?,
            _ => return None,
        };
        let date = self.attempt(|parser| {
            parser.skip(Word::Sign(','));
            parser.skip(Word::The);
            let date = parser.attempt(Self::numeric_date).or_else(|| parser.named_month());
            let agrees = |day: Day| pick.is_none() || day.days_since_monday() == days.0;
            date.filter(|date| date.days.count() == 1 && agrees(date.days.first))
        });
        if date.is_some() {
            return date;
        }
        let within = self.attempt(|parser| {
            parser.skip(Word::Of);
            parser.attempt(Self::shifted).or_else(|| parser.counted_from_today()).filter(|_| pick.is_none())
        });
        let (day, pick) = match (within, pick) {
            (Some(week), _) if week.days.count() == 7 => (week.days.first, Pick::Upcoming),
            // "The Friday two months ago" could be any of several.
            (Some(longer), _) => return Some(longer),
            // On a Monday, "this weekend was fun" is about the one just gone.
            (_, Some(Pick::This)) if self.is_past => self.anchor(Some(Pick::Recent)),
            (_, Some(Pick::This)) if self.is_future => self.anchor(Some(Pick::Upcoming)),
            _ => self.anchor(pick),
        };
        in_week(day, pick, days).map(Period::relative)
    }

    /// What follows 周: a weekday and a length in days.
    fn labelled_weekday(&mut self) -> Option<(i32, i32)> {
        self.take(|word| match word {
            Word::Numeral(day @ 1..=6) => Some((day - 1, 1)),
            Word::Label(Unit::Day) | Word::Length(Unit::Day) => Some((6, 1)),
            Word::End => Some((SATURDAY, 2)),
            _ => None,
        })
    }

    /// "last", "this", "next", "this past", "this coming".
    pub(super) fn pick(&mut self) -> Option<Pick> {
        let (pick, length) = match (self.peek(0), self.peek(1)) {
            (Word::Shift(0), Word::Past) => (Pick::Last, 2),
            (Word::Shift(0), Word::Shift(1)) => (Pick::Next, 2),
            (Word::Shift(-1), _) => (Pick::Last, 1),
            (Word::Past, _) if self.behind(1) == Word::The => (Pick::Last, 1),
            (Word::Shift(0), _) => (Pick::This, 1),
            (Word::Shift(1), _) => (Pick::Next, 1),
            _ => return None,
        };
        self.at += length;
        Some(pick)
    }

    /// "the past three months", "the next few days", "in the last year".
    pub(super) fn stretch(&mut self) -> Option<Period> {
        let follows_the = self.behind(1) == Word::The;
        let direction = self.take(|word| matches!(word, Word::Past | Word::Shift(-1 | 1)).then_some(word))?;
        let _ = self.skip(Word::Of) || self.skip(Word::Whose);
        let amount = self.attempt(Self::amount).or_else(|| {
            let unit = self.length().filter(|unit| !matches!(unit, Unit::Day | Unit::Weekend))?;
            let is_spaced = !self.is_attached(self.at - 1);
            (is_spaced && (follows_the || direction == Word::Past)).then_some(Amount::of(1, unit))
        })?;
        if self.peek(0) == Word::Of && !self.is_attached(self.at) {
            return None;
        }
        let today = self.today();
        let other =
            step(today, amount.unit, if direction == Word::Shift(1) { amount.most } else { -amount.most });
        let days = Days { first: today.min(other), last: today.max(other) };
        Some(Period { vague: amount.least != amount.most, ..Period::relative(days) })
    }

    /// "two weeks ago", "in three days", "the week before last", 三天前.
    pub(super) fn counted_from_today(&mut self) -> Option<Period> {
        if let (Word::Length(unit), Word::Before, Word::Shift(-1)) =
            (self.peek(0), self.peek(1), self.peek(2))
        {
            self.at += 3;
            return calendar_unit(self.today(), unit, -2).map(Period::relative);
        }
        // "In three days" is a date only in a sentence about the future; otherwise it is how long a thing took.
        let is_ahead = self.is_future && self.behind(1) == Word::In;
        let amount = self.amount().filter(|amount| amount.most < 1000)?;
        let sign = self.take(|word| match word {
            Word::Ago | Word::Earlier => Some(-1),
            Word::Hence | Word::Later => Some(1),
            _ => None,
        });
        // In a story, 三天后 counts from the event before it.
        let sign = sign.or(is_ahead.then_some(1)).filter(|&sign| sign < 0 || !self.is_past)?;
        Some(amount.away_from(self.today(), sign))
    }

    /// "the day before yesterday", "two weeks after 1 May", "the Friday before 9 June".
    pub(super) fn counted_from_period(&mut self) -> Option<Period> {
        self.skip(Word::Shift(-1));
        let (word, amount) = (self.peek(0), self.attempt(Self::amount));
        if amount.is_none() {
            self.take(|word| matches!(word, Word::Length(_) | Word::Weekday(_)).then_some(()))?;
        }
        let (sign, pick) = self.take(|word| match word {
            Word::Before => Some((-1, Pick::Last)),
            Word::After => Some((1, Pick::Next)),
            Word::From if amount.is_some() => Some((1, Pick::Next)),
            _ => None,
        })?;
        let is_from = self.behind(1) == Word::From;
        self.skip(Word::The);
        let base = self.plain_period().filter(|base| !is_from || base.relative && base.days.count() == 1)?;
        let edge = if sign < 0 { base.days.first } else { base.days.last };
        let days = match (amount, word) {
            (Some(amount), _) => amount.away_from(edge, sign).days,
            (_, Word::Weekday(weekday)) => in_week(edge, pick, (weekday, 1))?,
            (_, Word::Length(Unit::Weekend)) => in_week(edge, pick, (SATURDAY, 2))?,
            (_, Word::Length(unit)) => {
                let (near, far) = (edge.plus(sign), step(edge, unit, sign));
                Days { first: near.min(far), last: near.max(far) }
            }
            _ => return None,
        };
        Some(Period { days, vague: base.vague || days.count() > 2, ..base })
    }

    /// "three days", "a couple of weeks", "half a year", "two or three months".
    fn amount(&mut self) -> Option<Amount> {
        // The "5" of "1.5 years" is no amount of its own.
        if matches!((self.behind(2), self.behind(1)), (Word::Number(_), Word::Sign('.' | ',')))
            && self.is_attached(self.at)
        {
            return None;
        }
        let has_article = self.skip(Word::Article);
        if self.skip(Word::Half) {
            self.skip(Word::Article);
            let unit = self.length()?;
            self.skip(Word::More);
            return match unit {
                Unit::Year => Some(Amount::of(6, Unit::Month)),
                Unit::Month => Some(Amount::of(2, Unit::Week)),
                _ => None,
            };
        }
        let (least, most) = if let Word::Few(least, most) = self.peek(0) {
            self.at += 1;
            self.skip(Word::Of);
            (least, most)
        } else if has_article {
            (1, 1)
        } else {
            self.counts()?
        };
        // 一个半月, 两年多.
        if let Some(unit) = self.take(|word| if let Word::Over(unit) = word { Some(unit) } else { None }) {
            return Some(Amount { least, most: most + 1, unit });
        }
        let unit = self.length()?;
        let is_over = self.is_attached(self.at) && (self.skip(Word::Half) || self.skip(Word::More));
        Some(Amount { least, most: most + i32::from(is_over), unit })
    }

    /// "3", "twenty-five", "2-3", "two to three", 十几.
    fn counts(&mut self) -> Option<(i32, i32)> {
        let first = self.number()?;
        if self.is_attached(self.at) && matches!(self.peek(0), Word::More | Word::Few(..)) {
            self.at += 1;
            return Some((first + 1, first + 9));
        }
        let second = self.attempt(|parser| {
            let _ = parser.skip(Word::Sign('-')) || parser.skip(Word::To);
            parser.number()
        });
        match second {
            None => Some((first, first)),
            Some(ones @ 1..=9) if matches!(first, 20 | 30 | 40 | 50) => Some((first + ones, first + ones)),
            Some(second) => (first < second).then_some((first, second)),
        }
    }

    fn length(&mut self) -> Option<Unit> {
        self.take(|word| match word {
            Word::Length(unit) | Word::Label(unit @ (Unit::Week | Unit::Year)) => Some(unit),
            _ => None,
        })
    }
}
