//! The parts that prompts about facts are made of.

use serde_json::{Map, Value, json};

use crate::language;
use crate::llm::Prompt;

/// What the prompts call a user who has no name.
pub const USER: &str = "User";
/// Of a fact that the app wrote at length, the model sees this much.
pub const SHOWN_TOKENS: usize = 150;
/// What a server puts around one turn.
const TURN_TOKENS: usize = 8;

/// Reads a file in which inputs and their right replies take turns, one to a line.
pub fn examples(file: &str) -> Vec<(String, String)> {
    let mut lines = file.lines().map(String::from);
    std::iter::from_fn(|| lines.next().zip(lines.next())).collect()
}

/// The schema counts too: a server that cannot enforce it is sent it as text.
pub fn tokens(prompt: &Prompt) -> usize {
    let schema = prompt.schema.to_string();
    let examples = prompt.examples.iter().flat_map(|(input, reply)| [input, reply]);
    examples
        .chain([&prompt.system, &prompt.user, &schema])
        .map(|turn| TURN_TOKENS + language::tokens(turn))
        .sum()
}

/// The schema of an object with exactly these fields, which is the kind that servers enforce.
pub fn object(fields: Vec<(&str, Value)>) -> Value {
    let names: Vec<_> = fields.iter().map(|field| field.0).collect();
    let properties: Map<_, _> = fields.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    json!({ "type": "object", "properties": properties, "required": names, "additionalProperties": false })
}

pub fn list(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

/// A position from 0, out of a model's count from 1, which may come as text.
pub fn ordinal(value: &Value) -> Option<usize> {
    let n = value.as_u64().or_else(|| value.as_str()?.trim().parse().ok())?;
    usize::try_from(n).ok()?.checked_sub(1)
}
