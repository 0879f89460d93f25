//! The rule for a filter that erases: it has no empty part.
//!
//! An empty part is nearly always a variable that was never filled. Under `not` or `ne` it matches every record.
//! The rule is checked on the parsed filter, so it holds however the part was spelt.

use serde_json::Value;

use super::{Field, Filter, Test};
use crate::error::{Error, Result};

impl Filter {
    pub fn refuse_empty_parts(&self) -> Result<()> {
        let Some(part) = self.empty_part() else { return Ok(()) };
        Err(Error::invalid(format!(
            "filter: {part} is empty or undefined, so nothing was erased. Say what to forget, or call `clear`."
        )))
    }

    /// Describes the first empty part.
    fn empty_part(&self) -> Option<String> {
        match self {
            Self::All(parts) | Self::Any(parts) if parts.is_empty() => Some("an object or a list".into()),
            Self::All(parts) | Self::Any(parts) => parts.iter().find_map(Self::empty_part),
            Self::Not(part) => part.empty_part(),
            Self::Test(Field::Metadata(key), _) if key.is_empty() => Some("a key of `metadata`".into()),
            Self::Test(field, test) => test.is_empty().then(|| format!("a value of `{}`", field.name())),
        }
    }
}

impl Test {
    fn is_empty(&self) -> bool {
        match self {
            Self::OneOf(values) => values.is_empty() || values.iter().any(has_empty_part),
            Self::Within(spans) => spans.is_empty(),
            Self::Compare(value, _) | Self::Contains(value) => has_empty_part(value),
            Self::ContainsAnyCase(text) => text.is_empty(),
            Self::Exists => false,
        }
    }
}

fn has_empty_part(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty() || items.iter().any(has_empty_part),
        Value::Object(fields) => fields.is_empty() || fields.values().any(has_empty_part),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

impl Field {
    fn name(&self) -> String {
        match self {
            Self::Conversation => "conversation",
            Self::Role => "role",
            Self::Speaker => "speaker",
            Self::Scope => "scope",
            Self::Kind => "kind",
            Self::Id => "id",
            Self::Document => "document",
            Self::Category => "category",
            Self::At => "at",
            Self::Metadata(key) => return format!("metadata.{key}"),
        }
        .into()
    }
}
