//! Days on the user's calendar, and runs of them. Arithmetic stops at the years 1 and 9999.

use std::fmt;

use jiff::civil::Date;
use jiff::{SignedDuration, Span};
use serde::{Deserialize, Serialize};

use super::instant::{DAY_MS, EPOCH, Time, TimeZone};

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
        let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        (year >= 1).then(|| Day::of(date))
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
        self.date().weekday().to_monday_zero_offset().into()
    }

    pub fn monday(self) -> Day {
        self.plus(-self.days_since_monday())
    }

    pub fn year(self) -> i32 {
        self.date().year().into()
    }

    pub fn first_of_month(self) -> Day {
        Day::of(self.date().first_of_month())
    }

    fn last_of_month(self) -> Day {
        Day::of(self.date().last_of_month())
    }

    pub fn plus(self, days: i32) -> Day {
        Day(self.0.saturating_add(days)).clamp(Day::MIN, Day::MAX)
    }

    pub fn plus_months(self, months: i32) -> Day {
        let date = Span::new().try_months(months).and_then(|span| self.date().checked_add(span));
        date.map_or(if months < 0 { Day::MIN } else { Day::MAX }, Day::of)
    }

    fn of(date: Date) -> Day {
        Day(0).plus((date.duration_since(EPOCH.date()).as_hours() / 24) as i32)
    }

    fn date(self) -> Date {
        let day = self.clamp(Day::MIN, Day::MAX);
        EPOCH.date().saturating_add(SignedDuration::from_hours(i64::from(day.0) * 24))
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
