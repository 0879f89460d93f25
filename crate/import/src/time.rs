//! Times as exports spell them. One that could mean two days is not guessed.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use serde_json::Value;

/// A month's names in the languages of Kindle's menus, and in short English.
const MONTHS: [&str; 12] = [
    "january jan januar janvier enero gennaio janeiro januari января",
    "february feb februar février febrero febbraio fevereiro februari февраля",
    "march mar märz mars marzo março maart марта",
    "april apr avril abril aprile апреля",
    "may mai mayo maggio maio mei мая",
    "june jun juni juin junio giugno junho июня",
    "july jul juli juillet julio luglio julho июля",
    "august aug août agosto augustus августа",
    "september sep sept septembre septiembre settembre setembro сентября",
    "october oct oktober octobre octubre ottobre outubro октября",
    "november nov novembre noviembre novembro ноября",
    "december dec dezember décembre diciembre dicembre dezembro декабря",
];
const AFTERNOON: [&str; 7] = ["pm", "p.m", "p. m", "下午", "晚上", "午後", "오후"];
const MORNING: [&str; 7] = ["am", "a.m", "a. m", "上午", "凌晨", "午前", "오전"];

#[derive(Clone, Debug)]
pub struct Time {
    /// Epoch milliseconds. For a local time, as if its zone were UTC.
    pub ms: i64,
    /// It had no offset, so the engine reads it in the user's zone.
    local: Option<NaiveDateTime>,
    /// It is a day, with no time of day.
    is_day: bool,
}

impl Time {
    /// The first of these fields that is set. The error is its value.
    pub fn of(item: &Value, fields: &[&str]) -> Result<Option<Self>, String> {
        let Some(value) = Self::given(item, fields) else { return Ok(None) };
        let time = match value {
            Value::String(text) => Self::parse(text),
            _ => value.as_f64().and_then(|number| Self::parse(&number.to_string())),
        };
        time.map(Some).ok_or_else(|| value.to_string())
    }

    /// Like `of`, but beside a `date`, text may be the time of day, and a number that is no time is a duration.
    pub fn with_date(item: &Value, fields: &[&str]) -> Result<Option<Self>, String> {
        Self::of(item, fields).or_else(|value| {
            let date = Self::of(item, &["date"])?;
            let time = match Self::given(item, fields) {
                Some(Value::String(clock)) => {
                    date.and_then(|date| written(&format!("{} {clock}", date.local?.date())))
                }
                _ => date,
            };
            time.map(Some).ok_or(value)
        })
    }

    fn given<'a>(item: &'a Value, fields: &[&str]) -> Option<&'a Value> {
        let is_set = |value: &&Value| !value.is_null() && *value != "" && value.as_f64() != Some(0.0);
        fields.iter().map(|field| &item[field]).find(is_set)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Ok(time) = DateTime::parse_from_rfc3339(text) {
            return Some(Self { ms: time.timestamp_millis(), local: None, is_day: false });
        }
        if !text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') || text.matches('.').count() > 1 {
            return written(text);
        }
        match (text.len(), text.split_once('.').map_or(text, |parts| parts.0).len()) {
            (8, 8) => Some(Self::local(NaiveDate::parse_from_str(text, "%Y%m%d").ok()?.into(), true)),
            // As epoch milliseconds, these would lie in 1976 or after 2600.
            (12, 12) | (14, 14) if text.starts_with("20") => {
                let format = if text.len() == 12 { "%Y%m%d%H%M" } else { "%Y%m%d%H%M%S" };
                Some(Self::local(NaiveDateTime::parse_from_str(text, format).ok()?, false))
            }
            (_, 9..) => Self::epoch(serde_json::from_str(text).ok()?),
            _ => None,
        }
    }

    fn local(time: NaiveDateTime, is_day: bool) -> Self {
        Self { ms: time.and_utc().timestamp_millis(), local: Some(time), is_day }
    }

    /// Seconds, or a smaller unit if as seconds it would lie past the year 5000.
    fn epoch(number: f64) -> Option<Self> {
        let ms = [1e3, 1.0, 1e-3, 1e-6]
            .map(|unit| number * unit)
            .into_iter()
            .find(|ms| (0.0..1e14).contains(ms))?;
        // A thousandth keeps 0.123 s, which a float holds a little short, from becoming 122 ms.
        Some(Self { ms: (ms + 1e-3) as i64, local: None, is_day: false })
    }

    pub fn json(&self) -> Value {
        self.local.map_or(self.ms.into(), |local| local.format("%FT%T%.3f").to_string().into())
    }

    /// Like `json`, but a day stands for its last moment.
    pub fn end_json(&self) -> Value {
        match &self.local {
            Some(local) if self.is_day => format!("{}T23:59:59.999", local.date()).into(),
            _ => self.json(),
        }
    }

    pub fn has_time_of_day(&self) -> bool {
        self.ms % 86_400_000 != 0
    }
}

/// A date as people and logs write it, in words or in figures.
fn written(text: &str) -> Option<Time> {
    if text.len() > 200 {
        return None;
    }
    let (date, mut clock, after) = split_at_clock(text);
    let (offset, after) = zone(after)?;
    let fraction = clock.find(['.', ',']).map_or("", |dot| {
        let fraction = &clock[dot + 1..];
        clock = &clock[..dot];
        fraction
    });
    let ms: u32 = fraction.chars().chain("000".chars()).take(3).collect::<String>().parse().ok()?;
    let mut parts = numbers(clock).map(|part| part.parse::<u8>().ok().map(u32::from));
    let mut part = || parts.next().unwrap_or(Some(0));
    let (mut hour, minute, second) = (part()?, part()?, part()?);

    // Before the clock, "am" is German for "on".
    let (date, after) = (date.to_lowercase(), after.to_lowercase());
    let says = |words: &[&str]| {
        words
            .iter()
            .any(|word| after.trim_start().starts_with(word) || !word.is_ascii() && date.contains(word))
    };
    if says(&AFTERNOON) && hour < 12 {
        hour += 12;
    } else if says(&MORNING) && hour == 12 {
        hour = 0;
    }
    // Some put the year last: "Tue Mar 3 21:14:05 2026".
    let (year, month, day) = calendar(&format!("{date} {after}"))?;
    let date = NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day)?;
    let time = Time::local(
        date.and_time(NaiveTime::from_hms_milli_opt(hour, minute, second, ms)?),
        clock.is_empty(),
    );
    Some(match offset {
        Some(minutes) => Time { ms: time.ms - minutes * 60_000, local: None, ..time },
        None => time,
    })
}

pub fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty())
}

/// What is before the time of day, that time, and what follows.
fn split_at_clock(text: &str) -> (&str, &str, &str) {
    let is_digit = |c: char| c.is_ascii_digit();
    let colon = text.match_indices(':').map(|found| found.0).find(|at| text[..*at].ends_with(is_digit));
    let Some(colon) = colon else { return (text, "", "") };
    let (date, rest) = text.split_at(text[..colon].trim_end_matches(is_digit).len());
    let end = rest.find(|c: char| !is_digit(c) && !":.,".contains(c)).unwrap_or(rest.len());
    (date, &rest[..end], &rest[end..])
}

/// The offset in minutes, if one is given, and the text before it. A name such as CST could be several zones.
fn zone(text: &str) -> Option<(Option<i64>, &str)> {
    if let Some((before, offset)) = text.split_once(['+', '-']) {
        let offset = offset.split(' ').next()?;
        let digits: String = numbers(offset).collect();
        let number = i64::from(digits.parse::<u16>().ok()?);
        let (hours, minutes) = if digits.len() > 2 { (number / 100, number % 100) } else { (number, 0) };
        let sign = if text[before.len()..].starts_with('-') { -1 } else { 1 };
        return (hours < 24 && minutes < 60).then_some((Some(sign * (hours * 60 + minutes)), before));
    }
    let is_name = |word: &&str| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    match text.split(' ').find(|word| is_name(word) || word.eq_ignore_ascii_case("z")) {
        Some("Z" | "z" | "UTC" | "GMT") => Some((Some(0), text)),
        Some(_) => None,
        None => Some((None, text)),
    }
}

/// The month that lowercase text names, from 1.
pub fn named_month(text: &str) -> Option<u32> {
    let named = |word| MONTHS.iter().position(|names| names.split(' ').any(|name| name == word));
    // The last, because a short weekday can look like a month.
    text.split(|c: char| !c.is_alphabetic()).rev().find_map(named).map(|month| month as u32 + 1)
}

fn calendar(text: &str) -> Option<(u32, u32, u32)> {
    let month = named_month(text);
    let parts: Vec<_> = numbers(text)
        .map(|digits| Some((digits.len(), digits.parse::<u16>().ok()?.into())))
        .collect::<Option<_>>()?;
    match (month, &parts[..]) {
        (Some(month), &[(4, year), (_, day)] | &[(_, day), (4, year)])
        | (None, &[(4, year), (_, month), (_, day)]) => Some((year, month, day)),
        (None, &[(_, first), (_, second), (4, year)]) => {
            let dotted = text.split_once('.').is_some_and(|parts| numbers(parts.0).count() == 1);
            if dotted || first > 12 || first == second {
                Some((year, second, first))
            } else {
                (second > 12).then_some((year, first, second))
            }
        }
        _ => None,
    }
}
