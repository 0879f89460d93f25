//! Tool calls and results in the forms of OpenAI, Anthropic and the AI SDK, and what a message costs.

use serde_json::Value;

use crate::record::{Message, content};
use crate::text;

/// What a provider puts around a message.
pub const MESSAGE_TOKENS: usize = 4;
/// About the most that a provider charges for a picture. A long file can cost more.
const ATTACHMENT_TOKENS: usize = 1_600;

fn parts(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The ids of the calls that a message makes, and of those that it answers.
pub fn calls_and_results(message: &Message) -> [Vec<&str>; 2] {
    let mut calls: Vec<_> = parts(message.extras.get("tool_calls")).iter().map(|call| &call["id"]).collect();
    let mut results: Vec<_> = message.extras.get("tool_call_id").into_iter().collect();
    for part in parts(Some(&message.content)) {
        match part["type"].as_str().unwrap_or_default() {
            "tool_use" => calls.push(&part["id"]),
            "tool-call" => calls.push(&part["toolCallId"]),
            "tool_result" => results.push(&part["tool_use_id"]),
            "tool-result" => results.push(&part["toolCallId"]),
            _ => {}
        }
    }
    [calls, results].map(|ids| ids.into_iter().map(|id| id.as_str().unwrap_or_default()).collect())
}

/// Lets `shorten` replace each tool's output in a message as it is sent. It is given the output as content.
pub fn fold(sent: &mut Value, shorten: &dyn Fn(&Value) -> Option<String>) {
    let replace = |output: &mut Value| {
        if let Some(stub) = shorten(output) {
            *output = stub.into();
        }
    };
    if sent.get("tool_call_id").is_some() {
        return replace(&mut sent["content"]);
    }
    for part in sent["content"].as_array_mut().into_iter().flatten() {
        if part["type"] == "tool_result" {
            part.get_mut("content").into_iter().for_each(replace);
        } else if let Some(stub) = (part["type"] == "tool-result").then(|| shorten(part)).flatten() {
            content::set_output(&mut part["output"], &stub);
        }
    }
}

pub fn object(fields: [(&str, &str); 2]) -> Value {
    let mut object = Value::Null;
    fields.into_iter().for_each(|(name, text)| object[name] = text.into());
    object
}

/// An estimate that errs on the high side: it counts the names of fields too.
pub fn tokens(value: &Value) -> usize {
    match value {
        Value::String(text) => text::tokens(text),
        Value::Array(items) => total(items.iter().map(|item| 1 + tokens(item))),
        Value::Object(_) if is_attachment(value) => ATTACHMENT_TOKENS,
        Value::Object(fields) => total(fields.iter().map(|(name, field)| {
            // A model reads a tool's data as JSON text, even if that looks like an attachment.
            let is_data =
                name == "input" || name == "value" && value["type"] != "content" && !field.is_string();
            text::tokens(name) + 1 + if is_data { text::tokens(&field.to_string()) } else { tokens(field) }
        })),
        Value::Number(_) | Value::Bool(_) | Value::Null => text::tokens(&value.to_string()),
    }
}

/// A sum of costs. It stops far above any budget, so that a few of them can be added without overflow.
pub fn total(costs: impl Iterator<Item = usize>) -> usize {
    costs.fold(0, |sum, cost| (sum + cost).min(1 << 28))
}

fn is_attachment(part: &Value) -> bool {
    let kinds = ["image", "image_url", "image-data", "file", "file-data", "document", "input_audio", "media"];
    let payloads = ["image", "image_url", "file", "data", "source", "input_audio"];
    part["type"].as_str().is_some_and(|kind| kinds.contains(&kind))
        && payloads.iter().any(|payload| part.get(payload).is_some())
        && part["source"]["type"] != "text"
}

/// The cost of messages as they are sent.
pub fn cost(messages: &[Value]) -> usize {
    let fields = messages.iter().filter_map(Value::as_object).flatten().filter(|(name, _)| *name != "role");
    messages.len() * MESSAGE_TOKENS + total(fields.map(|(_, field)| tokens(field)))
}
