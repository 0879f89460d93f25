//! Filters: parsed once from JSON, then tested against the resident index.

mod empty;
mod parse;

use std::cmp::Ordering;
use std::ops::Range;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::index::entry::Entry;
use crate::time::Time;

/// A filter as the caller wrote it. `api/filter.ts` has its TypeScript type.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct FilterInput(pub Value);

pub enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Not(Box<Filter>),
    Test(Field, Test),
}

#[derive(Clone, PartialEq)]
pub enum Field {
    Conversation,
    Role,
    Speaker,
    Scope,
    Kind,
    Id,
    Document,
    Category,
    At,
    Metadata(String),
}

pub enum Test {
    /// Sorted by [`order`], so that a long list costs little. An array also passes by any of its items.
    OneOf(Vec<Value>),
    /// Spans of time, in order and with no overlap.
    Within(Vec<Range<Time>>),
    Compare(Value, fn(Ordering) -> bool),
    Contains(Value),
    /// The text is in lower case.
    ContainsAnyCase(String),
    Exists,
}

impl Filter {
    /// Tests a record. A fact is tested with each of its sources as `said`; any other with itself.
    pub fn matches(&self, record: &Entry, said: &Entry) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.matches(record, said)),
            Self::Any(parts) => parts.iter().any(|part| part.matches(record, said)),
            Self::Not(part) => !part.matches(record, said),
            Self::Test(field, test) => field.passes(test, record, said),
        }
    }

    /// Whether the filter asks for this value of a field by name.
    pub fn names(&self, wanted: &Field, value: &str) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.names(wanted, value)),
            Self::Test(field, Test::OneOf(values)) => {
                field == wanted && values.iter().any(|named| named == value)
            }
            _ => false,
        }
    }
}

/// A field's value, borrowed from the index.
#[derive(Clone, Copy)]
enum Found<'a> {
    Nothing,
    Number(f64),
    Text(&'a str),
    Other(&'a Value),
}

impl<'a> From<&'a Value> for Found<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Nothing,
            Value::Number(number) => number.as_f64().map_or(Self::Nothing, Self::Number),
            Value::String(text) => Self::Text(text),
            other => Self::Other(other),
        }
    }
}

/// A total order, in which values of different types are never equal.
fn order(a: Found, b: Found) -> Ordering {
    let rank = |found| match found {
        Found::Nothing => 0,
        Found::Number(_) => 1,
        Found::Text(_) => 2,
        Found::Other(_) => 3,
    };
    match (a, b) {
        (Found::Number(a), Found::Number(b)) => a.partial_cmp(&b).unwrap_or(Ordering::Equal),
        (Found::Text(a), Found::Text(b)) => a.cmp(b),
        (Found::Other(a), Found::Other(b)) if a != b => a.to_string().cmp(&b.to_string()),
        _ => rank(a).cmp(&rank(b)),
    }
}

impl Field {
    fn passes(&self, test: &Test, record: &Entry, said: &Entry) -> bool {
        let text = |text: Option<&str>| test.passes(text.map_or(Found::Nothing, Found::Text));
        match self {
            Self::Conversation => text(said.conversation.as_deref()),
            Self::Role => text(said.role.map(|role| role.as_str())),
            Self::Speaker => text(said.speaker.as_deref()),
            Self::Scope => text(record.scope.as_deref()),
            Self::Kind => text(Some(record.kind.as_str())),
            Self::Id => text(Some(&record.id)),
            Self::Document => text(said.places.first().map(|place| place.document.as_str())),
            Self::Category => text(record.fact.as_ref().and_then(|fact| fact.stored.category.as_deref())),
            Self::At => test.passes(Found::Number(said.at.0 as f64)),
            Self::Metadata(key) => {
                let value =
                    [record, said].into_iter().find_map(|entry| look_up(entry.metadata.as_deref()?, key));
                test.passes(value.map_or(Found::Nothing, Found::from))
            }
        }
    }
}

/// A key as written, or else as a dotted path into nested objects.
fn look_up<'a>(metadata: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    metadata.get(key).or_else(|| {
        let (first, rest) = key.split_once('.')?;
        look_up(metadata.get(first)?.as_object()?, rest)
    })
}

impl Test {
    /// Each span is a day or an instant, so two that overlap lie one inside the other.
    fn within(mut spans: Vec<Range<Time>>) -> Self {
        spans.sort_unstable_by(|a, b| a.start.cmp(&b.start).then(b.end.cmp(&a.end)));
        spans.dedup_by(|inner, outer| inner.end <= outer.end);
        Self::Within(spans)
    }

    fn passes(&self, found: Found) -> bool {
        match (self, found) {
            (Self::OneOf(values), _) => {
                let is_one = |found| values.binary_search_by(|value| order(value.into(), found)).is_ok();
                is_one(found)
                    || matches!(found, Found::Other(Value::Array(items)) if items.iter().map(Found::from).any(is_one))
            }
            (Self::Within(spans), Found::Number(ms)) => {
                let time = Time(ms as i64);
                spans
                    .get(spans.partition_point(|span| span.end <= time))
                    .is_some_and(|span| span.start <= time)
            }
            (Self::Compare(bound @ Value::Number(_), holds), Found::Number(_))
            | (Self::Compare(bound @ Value::String(_), holds), Found::Text(_)) => {
                holds(order(found, bound.into()))
            }
            (Self::Contains(Value::String(part)), Found::Text(text)) => text.contains(part.as_str()),
            (Self::Contains(item), Found::Other(Value::Array(items))) => items.contains(item),
            (Self::ContainsAnyCase(part), Found::Text(text)) => text.to_lowercase().contains(part.as_str()),
            (Self::ContainsAnyCase(part), Found::Other(Value::Array(items))) => {
                items.iter().filter_map(Value::as_str).any(|item| item.to_lowercase() == *part)
            }
            (Self::Exists, _) => !matches!(found, Found::Nothing),
            _ => false,
        }
    }
}
