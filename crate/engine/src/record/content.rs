//! A message's content, in any provider's form: its text, its limits, and editing it.
//!
//! `reading` finds the text, `tools` knows the forms of calls and results, and `escapes` decodes their data.

mod escapes;
pub mod quotes;
mod reading;
pub mod tools;

use std::borrow::Cow;

use reading::{Reader, names_reasoning};
pub use reading::{is_attachment, is_reasoning};
use serde_json::{Map, Value, json};

use super::{Message, Role};
use crate::error::{Error, Result};
use crate::json::to_json;
use crate::limits;

/// Everything said, and what tools were asked and answered. A model's reasoning counts only where it is all there is.
pub fn text(message: &Message) -> Cow<'_, str> {
    match &message.content {
        Value::String(text) if message.extras.is_empty() && message.role != Role::Tool => text.into(),
        _ => {
            let reader = Reader::of(message);
            if reader.said.is_empty() { reader.thought } else { reader.said }.join("\n").into()
        }
    }
}

/// Whether all of a message's text was typed by a user. Some providers put a tool's result or a file in a user's turn.
pub fn is_typed(message: &Message) -> bool {
    let is_prose = |part: &Value| part.is_string() || tools::has(part, &["text"]) || is_attachment(part);
    let parts = match &message.content {
        Value::Array(parts) => parts,
        one => std::slice::from_ref(one),
    };
    message.role == Role::User && !tools::is_output(message) && parts.iter().all(is_prose)
}

/// The same as [`text`], but never the reasoning.
pub fn said(message: &Message) -> String {
    Reader::of(message).said.join("\n")
}

/// The text of some content alone.
pub fn text_of(content: &Value) -> String {
    let mut reader = Reader::default();
    reader.part(content);
    reader.said.join("\n")
}

/// The text of a tool's output, even one that quotes the memory.
pub fn output_text(output: &Value) -> String {
    let mut reader = Reader::default();
    reader.output(output);
    reader.said.join("\n")
}

pub fn check(Message { content, extras, .. }: &Message) -> Result<()> {
    let well_formed = match content {
        Value::Array(parts) => parts.iter().all(|part| part.is_string() || part.is_object()),
        Value::Bool(_) | Value::Number(_) => false,
        Value::String(_) | Value::Object(_) | Value::Null => true,
    };
    if !well_formed {
        return Err(Error::invalid("it must be a string, a part, or an array of parts."));
    }
    limits::CONTENT_DEPTH.check(extras.values().chain([content]).map(limits::depth).max().unwrap_or(0))?;
    match content {
        Value::String(text) if extras.is_empty() => limits::TEXT.check(text.len()),
        _ => limits::CONTENT.check(to_json(content).len() + to_json(extras).len()),
    }
}

/// The message's content with other text. Images and tool calls stay. Reasoning goes, since it repeats the old text.
pub fn with_text(message: &Message, text: &str) -> Result<Value> {
    let is_all_reasoning = message.content == text && self::text(message) != said(message);
    if Reader::has_text_beside_content(message) || is_all_reasoning {
        return Err(Error::invalid(
            "text: this message has text outside its `content`, which an edit would leave. Delete it instead.",
        ));
    }
    replace_text(&message.content, text)
}

/// Removes the reasoning that stands beside a message's content, such as `reasoning_content`, at any depth.
pub fn drop_reasoning(extras: &mut Map<String, Value>) {
    extras.retain(|name, _| !names_reasoning(name));
    let others = extras.iter_mut().filter(|(name, _)| !tools::CALL_FIELDS.contains(&name.as_str()));
    others.filter_map(|(_, value)| value.as_object_mut()).for_each(drop_reasoning);
}

fn replace_text(content: &Value, text: &str) -> Result<Value> {
    let Value::Array(parts) = content else { return Ok(text.into()) };
    // Gemini's and Bedrock's parts have no type.
    let is_typed = parts.is_empty() || parts.iter().any(|part| part.is_string() || part["type"].is_string());
    let parts: Vec<_> = parts.iter().filter(|part| !is_reasoning(part)).cloned().collect();
    let is_result = |part: &Value| tools::result_id(part).is_some();
    if parts.len() == 1 && is_result(&parts[0]) {
        let mut result = parts[0].clone();
        let inner = if result["output"]["type"] == "content" { "/output/value" } else { "/content" };
        match result.pointer_mut(inner).filter(|inner| !inner.is_null()) {
            Some(inner) => *inner = replace_text(inner, text)?,
            None => tools::set_output(&mut result, text),
        }
        return Ok(json!([result]));
    }
    if parts.iter().any(|part| is_result(part) || part["type"] == "tool-approval-response") {
        return Err(Error::invalid(
            "text: a tool's result can be edited only if it is the message's one part. Delete it instead.",
        ));
    }
    let is_prose =
        |part: &Value| part.is_string() || part["type"] == "resource" || tools::has(part, &["text"]);
    let first = parts.iter().position(is_prose);
    let kind = first.and_then(|first| parts[first]["type"].as_str()).filter(|kind| kind.ends_with("text"));
    let prose = if is_typed {
        json!({ "type": kind.unwrap_or("text"), "text": text })
    } else {
        json!({ "text": text })
    };
    let mut kept: Vec<Value> = parts.iter().filter(|part| !is_prose(part)).cloned().collect();
    kept.insert(first.unwrap_or(0), prose);
    Ok(kept.into())
}
