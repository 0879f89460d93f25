//! Points in time, and how they are read and written.

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};
use jiff::fmt::temporal::Pieces;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Day;

pub(super) const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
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
        self.0.div_euclid(DAY_MS) as i32
    }

    /// As JavaScript's `toISOString` writes it.
    pub fn iso(self) -> String {
        format!("{:.3}Z", EPOCH.saturating_add(SignedDuration::from_millis(self.0.clamp(EARLIEST, LATEST))))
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
        Time::checked(parse_iso(text.trim(), zone))
    }

    /// The user's day, if the value is a date with no time.
    pub fn whole_day(value: &Value, zone: &dyn TimeZone) -> Option<Range<Time>> {
        let pieces = Pieces::parse(value.as_str()?.trim()).ok().filter(|pieces| pieces.time().is_none())?;
        let day = day_of(&pieces)?;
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

fn parse_iso(text: &str, zone: &dyn TimeZone) -> Option<i64> {
    // ISO 8601 and JavaScript let a day end at 24:00. jiff does not, so that is read as 00:00 a day later.
    let ends_day = text.get(11..16) == Some("24:00");
    let text = if ends_day { &text.replacen("24:00", "00:00", 1) } else { text };
    let pieces = Pieces::parse(text).ok()?;
    let time = pieces.time().unwrap_or_default().duration_since(civil::Time::midnight()).as_millis() as i64;
    if ends_day && time > 0 {
        return None;
    }
    let local = (i64::from(day_of(&pieces)?.0) + i64::from(ends_day)) * DAY_MS + time;
    Some(match pieces.offset() {
        Some(offset) => local - i64::from(offset.to_numeric_offset().seconds()) * 1000,
        None => Time::from_local(local, zone).0,
    })
}

/// `None` for text that names a zone, as in `[Asia/Tokyo]`, because the engine knows only the user's.
fn day_of(pieces: &Pieces) -> Option<Day> {
    let date = pieces.date();
    Day::from_date(date.year().into(), date.month() as u32, date.day() as u32)
        .filter(|_| pieces.time_zone_annotation().is_none())
}
