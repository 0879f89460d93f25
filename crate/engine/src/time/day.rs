//! Days on the user's calendar, and runs of them. Arithmetic stops at the years 1 and 9999.

use std::fmt;

use chrono::{Datelike, Months, NaiveDate};
use serde::{Deserialize, Serialize};

use super::instant::{DAY_MS, Time, TimeZone};

/// Local days since 1 January 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Day(pub i32);

/// A run of days that includes both its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Days {
    pub first: Day,
    pub last: Day,
}

impl Day {
    /// 0001-01-01, which also stands for "no beginning".
    pub const MIN: Day = Day(-719_162);
    /// 9999-12-31, which also stands for "no end".
    pub const MAX: Day = Day(2_932_896);

    /// The day of that date, if there is one.
    pub fn from_date(year: i32, month: u32, day: u32) -> Option<Day> {
        NaiveDate::from_ymd_opt(year, month, day).filter(|_| (1..=9999).contains(&year)).map(Day::of)
    }

    /// The day's first instant.
    pub fn start(self, zone: &dyn TimeZone) -> Time {
        Time::from_local(i64::from(self.0) * DAY_MS, zone)
    }

    /// "Mon" to "Sun".
    pub fn weekday(self) -> &'static str {
        ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"][self.days_since_monday() as usize]
    }

    pub fn days_since_monday(self) -> i32 {
        self.date().weekday().num_days_from_monday().cast_signed()
    }

    pub fn monday(self) -> Day {
        self.plus(-self.days_since_monday())
    }

    pub fn year(self) -> i32 {
        self.date().year()
    }

    pub fn first_of_month(self) -> Day {
        self.date().with_day(1).map_or(self, Day::of)
    }

    fn last_of_month(self) -> Day {
        self.date().with_day(self.date().num_days_in_month().into()).map_or(self, Day::of)
    }

    pub fn plus(self, days: i32) -> Day {
        Day(self.0.saturating_add(days)).clamp(Day::MIN, Day::MAX)
    }

    pub fn plus_months(self, months: i32) -> Day {
        let shift = if months < 0 { NaiveDate::checked_sub_months } else { NaiveDate::checked_add_months };
        let date = shift(self.date(), Months::new(months.unsigned_abs()));
        date.map_or(if months < 0 { Day::MIN } else { Day::MAX }, Day::of)
    }

    fn of(date: NaiveDate) -> Day {
        Day(0).plus(date.to_epoch_days())
    }

    fn date(self) -> NaiveDate {
        NaiveDate::from_epoch_days(self.clamp(Day::MIN, Day::MAX).0).unwrap_or_default()
    }
}

impl fmt::Display for Day {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.date().fmt(formatter)
    }
}

impl Days {
    /// That day alone.
    pub fn one(day: Day) -> Days {
        Days { first: day, last: day }
    }

    pub fn contains(self, day: Day) -> bool {
        self.first <= day && day <= self.last
    }

    pub fn overlaps(self, other: Days) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    /// How many days there are.
    pub fn count(self) -> i32 {
        self.last.0.saturating_sub(self.first.0).saturating_add(1)
    }

    pub fn starting(first: Day, count: i32) -> Days {
        Days { first, last: first.plus(count - 1) }
    }

    /// `count` whole months.
    pub fn months(year: i32, month: u32, count: i32) -> Option<Days> {
        Day::from_date(year, month, 1).map(|first| Days::months_from(first, count))
    }

    pub fn months_from(first: Day, count: i32) -> Days {
        Days { first, last: first.plus_months(count - 1).last_of_month() }
    }
}
