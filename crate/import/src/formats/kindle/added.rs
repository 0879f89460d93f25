//! When a clipping was added. Each language and firmware writes that in its own way, but all give the day first, then
//! the time of day, and perhaps a zone.

use crate::time::{Time, named_month, numbers};

/// Words that a Kindle may write, and those that `Time` knows for the same.
const SYNONYMS: [(&str, &str); 9] = [
    ("greenwich mean time", "gmt"),
    ("jänner", "januar"),
    ("中午", "下午"),
    ("傍晚", "下午"),
    ("晚間", "下午"),
    ("清晨", "上午"),
    ("早上", "上午"),
    ("午夜", "上午"),
    ("\u{2212}", "-"),
];

/// Rewrites the time of day with colons, whatever stood between its numbers: `21h07min44s`, `03时27分05秒` or `4.46 Uhr`.
pub fn parse(added: &str) -> Option<Time> {
    let spaced = added.to_lowercase().replace(char::is_whitespace, " ");
    let text = SYNONYMS.iter().fold(spaced, |text, (word, known)| text.replace(word, known));
    let has_named_month = named_month(&text).is_some();
    let Some((date, rest)) = after_numbers(&text, if has_named_month { 2 } else { 3 }) else {
        return Time::parse(added);
    };
    // A year of two digits comes last, and no Kindle is older than 2007.
    let year = numbers(date).last()?;
    let is_short = has_named_month && numbers(date).all(|number| number.len() <= 2);
    let date = format!("{}{}{year}", &date[..date.len() - year.len()], if is_short { "20" } else { "" });

    let Some(start) = rest.find(|c: char| c.is_ascii_digit()) else { return Time::parse(&date) };
    let (between, rest) = rest.split_at(start);
    let (clock, offset) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
    let parts: Vec<_> = numbers(clock).take(3).collect();
    let words = clock.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
    // Under any other name, the zone is the one that the reader lived in, which the memory's stands for.
    let is_universal = offset.is_empty() && ["gmt", "utc"].iter().any(|name| words.contains(name));
    let offset = if is_universal { "+0" } else { offset };
    let minutes = if parts.len() == 1 { ":00" } else { "" };
    Time::parse(&format!("{date}{between} {}{minutes} {words} {offset}", parts.join(":")))
}

/// Cuts a text after this many numbers.
fn after_numbers(text: &str, count: usize) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    let ends_number =
        |at: &usize| bytes[at - 1].is_ascii_digit() && !bytes.get(*at).is_some_and(u8::is_ascii_digit);
    (1..=bytes.len()).filter(ends_number).nth(count - 1).map(|end| text.split_at(end))
}
