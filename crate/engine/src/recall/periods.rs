//! Matching by time: compares the periods that a question names with when a record was said, and with the dates that it
//! mentions.

use std::ops::Range;

use crate::index::entry::Entry;
use crate::language::dates::Mention;
use crate::time::{Day, Days, Time, TimeZone};

const DAY_MS: f32 = 86_400_000.0;
/// People talk about an event for some days after it, and hardly before it. These set how fast a match decays on each
/// side.
const DAYS_AFTER: f32 = 5.0;
const DAYS_BEFORE: f32 = 1.0;
/// A record that is more than this many times those days outside a period does not match it at all.
pub const REACH: f32 = 4.0;
/// A date with no year may mean one of a few years before, but less likely.
const EARLIER_YEARS: i32 = 3;
const EARLIER_YEAR_WEIGHT: f32 = 0.7;

struct Period {
    days: Days,
    start: Time,
    end: Time,
    weight: f32,
    /// How many days it may be off by.
    slack: f32,
}

#[derive(Default)]
pub struct Periods(Vec<Period>);

impl Periods {
    pub fn new(mentions: &[Mention], weight: f32, today: Day, zone: &dyn TimeZone) -> Self {
        let mut periods = Vec::new();
        for mention in mentions.iter().take(8) {
            let Days { first, last } = mention.days;
            // "Three months ago" is less exact than "two days ago".
            let slack = if mention.relative { (today.0 - last.0).max(0) as f32 / 8.0 } else { 0.0 };
            for years in 0..=if mention.yearless { EARLIER_YEARS } else { 0 } {
                let days =
                    Days { first: first.plus_months(-12 * years), last: last.plus_months(-12 * years) };
                let weight = weight * if years == 0 { 1.0 } else { EARLIER_YEAR_WEIGHT };
                let slack = slack.min(10.0) + if mention.vague { 1.0 } else { 0.0 };
                periods.push(Period {
                    days,
                    start: days.first.start(zone),
                    end: days.last.plus(1).start(zone),
                    weight,
                    slack,
                });
            }
        }
        Self(periods)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a period began before this day.
    pub fn begin_before(&self, day: Day) -> bool {
        self.0.iter().any(|period| period.days.first < day)
    }

    /// The likeliest readings of the periods that have passed.
    pub fn over_by(&self, now: Time) -> Vec<Range<Time>> {
        let likeliest = self.0.iter().map(|period| period.weight).fold(0.0, f32::max);
        let past = self.0.iter().filter(|period| period.weight == likeliest && period.end <= now);
        past.map(|period| period.start..period.end).collect()
    }

    /// The runs of days, in UTC, that lie within `reach` of a period.
    pub fn within(&self, reach: f32) -> Vec<(i32, i32)> {
        let days = |period: &Period| {
            let [before, after] =
                [DAYS_BEFORE, DAYS_AFTER].map(|days| (reach * (days + period.slack)).ceil() as i32);
            (period.start.utc_day() - before, period.end.utc_day() + after)
        };
        self.0.iter().map(days).collect()
    }

    /// Whether a record was said within the likeliest reading of a period.
    pub fn contains(&self, entry: &Entry) -> bool {
        let likeliest = self.0.iter().map(|period| period.weight).fold(0.0, f32::max);
        self.0
            .iter()
            .any(|period| period.weight == likeliest && (period.start..period.end).contains(&entry.at))
    }

    /// 1 for a record said within a period, and less with each day outside it.
    pub fn said_then(&self, entry: &Entry) -> f32 {
        self.best(|period| {
            let [early, late] =
                [period.start.0 - entry.at.0, entry.at.0 - period.end.0].map(|ms| ms.max(0) as f32 / DAY_MS);
            let off = early / (DAYS_BEFORE + period.slack) + late / (DAYS_AFTER + period.slack);
            if off < REACH { (-off).exp() } else { 0.0 }
        })
    }

    /// 1 for a record that mentions a date within a period. It is less when the record's date is longer than the
    /// period.
    pub fn about_then(&self, entry: &Entry) -> f32 {
        self.best(|period| {
            let overlapping = entry.text.dates.iter().filter(|days| days.overlaps(period.days));
            overlapping
                .map(|days| (period.days.count() as f32 / days.count() as f32).min(1.0).powf(0.3))
                .fold(0.0, f32::max)
        })
    }

    fn best(&self, fit: impl Fn(&Period) -> f32) -> f32 {
        self.0.iter().map(|period| period.weight * fit(period)).fold(0.0, f32::max)
    }
}
