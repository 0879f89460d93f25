//! Points in time, and how they are read and written.

use std::ops::Range;

use chrono::{DateTime, Timelike};
use ixdtf::parsers::IxdtfParser;
use ixdtf::records::DateRecord;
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
        self.0.div_euclid(DAY_MS) as i32
    }

    /// As JavaScript's `toISOString` writes it.
    pub fn iso(self) -> String {
        let at =
            DateTime::from_timestamp_millis(self.0.clamp(EARLIEST, LATEST)).unwrap_or_default().naive_utc();
        format!(
            "{}T{:02}:{:02}:{:02}.{:03}Z",
            at.date(),
            at.hour(),
            at.minute(),
            at.second(),
            at.nanosecond() / 1_000_000
        )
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
        let Iso { day, time: None, .. } = Iso::read(value.as_str()?.trim())? else { return None };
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
    // ISO 8601 and JavaScript let a day end at 24:00. The parser does not, so that is read as 00:00 a day later.
    let ends_day = text.get(11..16) == Some("24:00");
    let text = if ends_day { &text.replacen("24:00", "00:00", 1) } else { text };
    let Iso { day, time, offset } = Iso::read(text)?;
    let time = time.unwrap_or(0);
    if ends_day && time > 0 {
        return None;
    }
    let local = (i64::from(day.0) + i64::from(ends_day)) * DAY_MS + time;
    Some(offset.map_or_else(|| Time::from_local(local, zone).0, |offset| local - offset))
}

/// The parts of ISO 8601 text. The time and the offset are in milliseconds.
struct Iso {
    day: Day,
    time: Option<i64>,
    offset: Option<i64>,
}

impl Iso {
    /// `None` also for text that names a zone, as in `[Asia/Tokyo]`, because the engine knows only the user's.
    fn read(text: &str) -> Option<Self> {
        let parsed = IxdtfParser::from_str(text).parse().ok().filter(|parsed| parsed.tz.is_none())?;
        let DateRecord { year, month, day } = parsed.date?;
        let ms = |parts: [u8; 3]| parts.into_iter().fold(0, |sum, part| sum * 60 + i64::from(part)) * 1000;
        let time = parsed.time.map(|time| {
            let fraction =
                time.fraction.map_or(0, |fraction| fraction.to_truncated_nanoseconds() / 1_000_000);
            ms([time.hour, time.minute, time.second.min(59)]) + i64::from(fraction)
        });
        let offset = parsed.offset.map(|offset| offset.resolve_rfc_9557());
        let offset =
            offset.map(|it| it.sign() as i64 * ms([it.hour(), it.minute(), it.second().unwrap_or(0)]));
        Some(Self { day: Day::from_date(year, month.into(), day.into())?, time, offset })
    }
}
