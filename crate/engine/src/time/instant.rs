//! Points in time, and how they are read and written.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Day;

pub(super) const DAY_MS: i64 = 86_400_000;
const EARLIEST: i64 = Day::MIN.0 as i64 * DAY_MS;
const LATEST: i64 = (Day::MAX.0 as i64 + 1) * DAY_MS - 1;
const WANTED: &str = "must be a Date, epoch milliseconds, or ISO 8601 text such as \"2026-03-04\" or \
                      \"2026-03-04T10:00:00Z\", in the years 1 to 9999";

/// The user's time zone.
pub trait TimeZone {
    /// How far local time is ahead of UTC at that instant.
    fn offset_seconds(&self, epoch_ms: i64) -> i32;
}

impl<F: Fn(i64) -> i32> TimeZone for F {
    fn offset_seconds(&self, epoch_ms: i64) -> i32 {
        self(epoch_ms)
    }
}

/// Milliseconds since 1970 began in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "i64")]
pub struct Time(pub i64);

/// For a time that is read back. Within the calendar, no sum or difference of times overflows.
impl From<i64> for Time {
    fn from(ms: i64) -> Self {
        Self(ms.clamp(EARLIEST, LATEST))
    }
}

impl Time {
    /// Days since the epoch, in UTC.
    pub fn utc_day(self) -> i32 {
        self.0.div_euclid(86_400_000) as i32
    }

    /// As JavaScript's `toISOString` writes it.
    pub fn iso(self) -> String {
        let time = self.0.clamp(EARLIEST, LATEST);
        let (day, ms) = (Day(time.div_euclid(DAY_MS) as i32), time.rem_euclid(DAY_MS));
        format!("{day}T{:02}:{:02}:{:02}.{:03}Z", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
    }

    /// The day on the user's calendar.
    pub fn day(self, zone: &dyn TimeZone) -> Day {
        let time = self.0.clamp(EARLIEST, LATEST);
        Day(0).plus((time + offset_ms(zone, time)).div_euclid(DAY_MS) as i32)
    }

    /// Reads epoch milliseconds or ISO 8601 text. The error completes a sentence that starts with the
    /// option's name.
    pub fn parse(value: &Value, zone: &dyn TimeZone) -> Result<Time, String> {
        match value {
            Value::String(text) => Time::parse_text(text, zone),
            _ => Time::checked(value.as_f64().map(|ms| ms.floor() as i64)),
        }
    }

    /// Reads ISO 8601 text. Without an offset it is the user's local time.
    pub fn parse_text(text: &str, zone: &dyn TimeZone) -> Result<Time, String> {
        Time::checked(Reader(text.trim().as_bytes()).instant(zone))
    }

    /// The user's day, if the value is a date with no time.
    pub fn whole_day(value: &Value, zone: &dyn TimeZone) -> Option<Range<Time>> {
        let mut reader = Reader(value.as_str()?.trim().as_bytes());
        let day = reader.day().filter(|_| reader.0.is_empty())?;
        Some(day.start(zone)..day.plus(1).start(zone))
    }

    fn checked(ms: Option<i64>) -> Result<Time, String> {
        ms.filter(|ms| (EARLIEST..=LATEST).contains(ms)).map(Time).ok_or_else(|| WANTED.to_owned())
    }

    /// When the user's clocks show `local`. As in JavaScript, a time that comes twice is the first, and one
    /// that is skipped moves forward.
    pub(super) fn from_local(local: i64, zone: &dyn TimeZone) -> Time {
        let (before, after) = (offset_ms(zone, local - DAY_MS), offset_ms(zone, local + DAY_MS));
        let holds = |offset: i64| offset_ms(zone, local - offset) == offset;
        Time(local - if before == after || holds(before) || !holds(after) { before } else { after })
    }
}

fn offset_ms(zone: &dyn TimeZone, epoch_ms: i64) -> i64 {
    i64::from(zone.offset_seconds(epoch_ms)) * 1000
}

/// What is left of an ISO 8601 text.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn day(&mut self) -> Option<Day> {
        let year = self.number(4, 9999)?;
        self.skip(b"-")?;
        let month = self.number(2, 12)?;
        self.skip(b"-")?;
        Day::from_date(year as i32, month as u32, self.number(2, 31)? as u32)
    }

    fn instant(&mut self, zone: &dyn TimeZone) -> Option<i64> {
        let day = self.day()?;
        if self.0.is_empty() {
            return Some(day.start(zone).0);
        }
        self.skip(b"Tt ")?;
        let local = i64::from(day.0) * DAY_MS + self.time_of_day()?;
        if self.0.is_empty() {
            return Some(Time::from_local(local, zone).0);
        }
        let offset = self.offset()?;
        self.0.is_empty().then_some(local - offset)
    }

    fn time_of_day(&mut self) -> Option<i64> {
        let mut ms = self.number(2, 24)? * 3_600_000;
        self.skip(b":")?;
        ms += self.number(2, 59)? * 60_000;
        if self.skip(b":").is_some() {
            ms += self.number(2, 59)? * 1000;
            if self.skip(b".,").is_some() {
                ms += self.number(1, 9)? * 100;
                let mut weight = 10;
                while let Some(digit) = self.number(1, 9) {
                    ms += digit * weight;
                    weight /= 10;
                }
            }
        }
        (ms <= DAY_MS).then_some(ms)
    }

    fn offset(&mut self) -> Option<i64> {
        let sign = match self.skip(b"Zz+-")? {
            b'+' => 1,
            b'-' => -1,
            _ => return Some(0),
        };
        let mut minutes = self.number(2, 23)? * 60;
        if self.skip(b":").is_some() || !self.0.is_empty() {
            minutes += self.number(2, 59)?;
        }
        Some(sign * minutes * 60_000)
    }

    fn skip(&mut self, one_of: &[u8]) -> Option<u8> {
        let (&byte, rest) = self.0.split_first().filter(|(byte, _)| one_of.contains(byte))?;
        self.0 = rest;
        Some(byte)
    }

    fn number(&mut self, digits: usize, max: i64) -> Option<i64> {
        let (number, rest) = self.0.split_at_checked(digits)?;
        let push = |sum: i64, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0'));
        let number = number.iter().try_fold(0, push).filter(|&number| number <= max)?;
        self.0 = rest;
        Some(number)
    }
}
