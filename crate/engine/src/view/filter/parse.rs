//! Reading a filter from JSON. A failure names the path of the part that is wrong.

use std::cmp::Ordering;
use std::ops::Range;

use serde_json::{Map, Value};

use super::{Field, Filter, FilterInput, Test, order};
use crate::error::{Error, Result};
use crate::limits;
use crate::time::{Time, TimeZone};

const FIELDS: &str =
    "conversation, role, speaker, scope, kind, id, document, category, at, metadata, and, or, not";
const OPERATORS: &str = "eq, ne, gt, gte, lt, lte, in, nin, contains, icontains, exists";

impl Filter {
    pub fn parse(input: &FilterInput, now: Time, zone: &dyn TimeZone) -> Result<Self> {
        Parser { now, zone, tests: 0 }.filter(&input.0, "filter", 1)
    }
}

struct Parser<'a> {
    now: Time,
    zone: &'a dyn TimeZone,
    tests: usize,
}

impl Parser<'_> {
    fn filter(&mut self, value: &Value, path: &str, depth: usize) -> Result<Filter> {
        limits::FILTER_DEPTH.check(depth).map_err(|error| error.at("filter"))?;
        let mut parts = Vec::new();
        for (key, value) in object(value, path)? {
            let path = &format!("{path}.{key}");
            let field = match key.as_str() {
                "and" | "or" | "not" => {
                    parts.push(self.combination(key, value, path, depth)?);
                    continue;
                }
                "metadata" => {
                    let conditions = object(value, path)?.iter().map(|(key, value)| {
                        self.condition(&Field::Metadata(key.clone()), value, &format!("{path}.{key}"))
                    });
                    parts.push(Filter::All(conditions.collect::<Result<_>>()?));
                    continue;
                }
                "conversation" => Field::Conversation,
                "role" => Field::Role,
                "speaker" => Field::Speaker,
                "scope" => Field::Scope,
                "kind" => Field::Kind,
                "id" => Field::Id,
                "document" => Field::Document,
                "category" => Field::Category,
                "at" => Field::At,
                _ => return Err(Error::invalid(format!("unknown field. A filter has {FIELDS}.")).at(path)),
            };
            parts.push(self.condition(&field, value, path)?);
        }
        Ok(Filter::All(parts))
    }

    fn combination(&mut self, key: &str, value: &Value, path: &str, depth: usize) -> Result<Filter> {
        let parts = match value {
            Value::Array(parts) => parts.as_slice(),
            Value::Object(_) if key == "not" => std::slice::from_ref(value),
            _ => return Err(Error::invalid("it must be an array of filters.").at(path)),
        };
        let parts = parts.iter().map(|part| self.filter(part, path, depth + 1)).collect::<Result<_>>()?;
        Ok(match key {
            "and" => Filter::All(parts),
            "or" => Filter::Any(parts),
            _ => Filter::Not(Box::new(Filter::Any(parts))),
        })
    }

    fn condition(&mut self, field: &Field, value: &Value, path: &str) -> Result<Filter> {
        match value {
            Value::Object(_) => {
                let tests = object(value, path)?.iter();
                let tests =
                    tests.map(|(name, operand)| self.test(field, name, operand, &format!("{path}.{name}")));
                Ok(Filter::All(tests.collect::<Result<_>>()?))
            }
            Value::Array(_) if !matches!(field, Field::Metadata(_)) => self.test(field, "in", value, path),
            _ => self.test(field, "eq", value, path),
        }
    }

    fn test(&mut self, field: &Field, operator: &str, operand: &Value, path: &str) -> Result<Filter> {
        self.tests += 1;
        limits::FILTER_SIZE.check(self.tests).map_err(|error| error.at("filter"))?;
        let wrong = |wanted: &str| Err(Error::invalid(format!("it must be {wanted}.")).at(path));
        let value = |operand| self.operand(field, operand, path);
        // A date with no time is that whole day, so "after the 3rd" begins on the 4th.
        let day = |operand: &Value| self.whole_day(operand).filter(|_| *field == Field::At);
        let span = |operand| day(operand).map_or_else(|| self.instant(operand, path), Ok);
        let test = match (operator, operand) {
            ("eq" | "ne", _) if *field == Field::At => Test::within(vec![span(operand)?]),
            ("in" | "nin", Value::Array(times)) if *field == Field::At => {
                Test::within(times.iter().map(span).collect::<Result<_>>()?)
            }
            ("gte", _) if let Some(day) = day(operand) => Test::Compare(day.start.0.into(), Ordering::is_ge),
            ("lt", _) if let Some(day) = day(operand) => Test::Compare(day.start.0.into(), Ordering::is_lt),
            ("gt", _) if let Some(day) = day(operand) => Test::Compare(day.end.0.into(), Ordering::is_ge),
            ("lte", _) if let Some(day) = day(operand) => Test::Compare(day.end.0.into(), Ordering::is_lt),
            ("eq" | "ne", _) => Test::OneOf(vec![value(operand)?]),
            ("in" | "nin", Value::Array(values)) => {
                let mut values = values.iter().map(value).collect::<Result<Vec<_>>>()?;
                values.sort_unstable_by(|a, b| order(a.into(), b.into()));
                Test::OneOf(values)
            }
            ("in" | "nin", _) => return wrong("an array"),
            ("gt", Value::Number(_) | Value::String(_)) => Test::Compare(value(operand)?, Ordering::is_gt),
            ("gte", Value::Number(_) | Value::String(_)) => Test::Compare(value(operand)?, Ordering::is_ge),
            ("lt", Value::Number(_) | Value::String(_)) => Test::Compare(value(operand)?, Ordering::is_lt),
            ("lte", Value::Number(_) | Value::String(_)) => Test::Compare(value(operand)?, Ordering::is_le),
            ("gt" | "gte" | "lt" | "lte", _) => return wrong("a number, a string or a date"),
            ("contains", _) => Test::Contains(value(operand)?),
            ("icontains", Value::String(text)) => Test::ContainsAnyCase(text.to_lowercase()),
            ("icontains", _) => return wrong("a string"),
            ("exists", Value::Bool(_)) => Test::Exists,
            ("exists", _) => return wrong("true or false"),
            _ => return Err(Error::invalid(format!("unknown operator. Use {OPERATORS}.")).at(path)),
        };
        let negated = matches!(operator, "ne" | "nin") || (operator == "exists" && *operand == false);
        let filter = Filter::Test(field.clone(), test);
        Ok(if negated { Filter::Not(Box::new(filter)) } else { filter })
    }

    /// A model seldom knows the user's date, so it may write "today" or "yesterday".
    fn whole_day(&self, value: &Value) -> Option<Range<Time>> {
        let text = value.as_str()?.trim();
        let back = ["today", "yesterday"].iter().position(|name| name.eq_ignore_ascii_case(text));
        let Some(back) = back else { return Time::whole_day(value, self.zone) };
        let day = self.now.day(self.zone).plus(-(back as i32));
        Some(day.start(self.zone)..day.plus(1).start(self.zone))
    }

    fn instant(&self, value: &Value, path: &str) -> Result<Range<Time>> {
        let time = Time::parse(value, self.zone).map_err(|cause| Error::invalid(cause).at(path))?;
        Ok(time..Time(time.0 + 1))
    }

    fn operand(&self, field: &Field, value: &Value, path: &str) -> Result<Value> {
        let one_of = |names: &[&str]| match value.as_str() {
            Some(name) if names.contains(&name) => Ok(value.clone()),
            _ => Err(format!("it must be one of {}.", names.join(", "))),
        };
        let checked = match field {
            Field::At => Time::parse(value, self.zone).map(|time| time.0.into()),
            Field::Role => one_of(&["user", "assistant", "system", "developer", "tool"]),
            Field::Kind => one_of(&["message", "fact", "summary", "document", "block"]),
            Field::Metadata(_) => Ok(value.clone()),
            _ if value.is_string() || value.is_null() => Ok(value.clone()),
            _ => Err("it must be a string.".into()),
        };
        checked.map_err(|cause| Error::invalid(cause).at(path))
    }
}

fn object<'v>(value: &'v Value, path: &str) -> Result<&'v Map<String, Value>> {
    value.as_object().ok_or_else(|| Error::invalid("it must be an object.").at(path))
}
