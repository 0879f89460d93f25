//! The text inside a message's content, in the forms of OpenAI, Anthropic and the AI SDK.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::api::to_json;
use crate::error::{Error, Result};
use crate::limits;

/// Everything said, and what tools were asked and answered. Images, files and reasoning have no text.
pub fn text<'a>(content: &'a Value, extras: &Map<String, Value>) -> Cow<'a, str> {
    let (calls, refusal) = (extras.get("tool_calls"), extras.get("refusal"));
    if let (Value::String(text), None, None) = (content, calls, refusal) {
        return text.into();
    }
    let mut pieces = Vec::new();
    for value in [Some(content), refusal, calls].into_iter().flatten() {
        collect(value, &mut pieces);
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces.join("\n").into()
}

fn collect(value: &Value, pieces: &mut Vec<String>) {
    match value {
        Value::String(text) => pieces.push(text.clone()),
        Value::Array(parts) => parts.iter().for_each(|part| collect(part, pieces)),
        Value::Object(_) => match value["type"].as_str().unwrap_or_default() {
            "text" | "input_text" | "output_text" => collect(&value["text"], pieces),
            "refusal" => collect(&value["refusal"], pieces),
            "tool_result" => collect(&value["content"], pieces),
            "tool_use" => pieces.push(call(&value["name"], &value["input"])),
            "tool-call" => pieces.push(call(&value["toolName"], &value["input"])),
            "function" => pieces.push(call(&value["function"]["name"], &value["function"]["arguments"])),
            "tool-result" => match &value["output"] {
                output if output["type"] == "content" => collect(&output["value"], pieces),
                output => pieces.push(plain(output.get("value").unwrap_or(output))),
            },
            "document" if value["source"]["type"] == "text" => collect(&value["source"]["data"], pieces),
            _ => {}
        },
        _ => {}
    }
}

fn call(name: &Value, input: &Value) -> String {
    format!("{}({})", plain(name), plain(input))
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub fn check(content: &Value, extras: &Map<String, Value>) -> Result<()> {
    let well_formed = match content {
        Value::String(_) => true,
        Value::Array(parts) => parts.iter().all(|part| part.is_string() || part["type"].is_string()),
        Value::Null => ["tool_calls", "refusal", "audio"].iter().any(|field| extras.contains_key(*field)),
        _ => false,
    };
    if !well_formed {
        return Err(Error::invalid("it must be a string, or an array of parts that each have a `type`."));
    }
    limits::TEXT.check(text(content, extras).len())?;
    limits::CONTENT_DEPTH.check(extras.values().chain([content]).map(limits::depth).max().unwrap_or(0))?;
    if content.is_string() && extras.is_empty() {
        return Ok(());
    }
    limits::CONTENT.check(to_json(content).len() + to_json(extras).len())
}

/// Replaces the output of a tool's result in the AI SDK's form. A failure stays one.
pub fn set_output(output: &mut Value, text: &str) {
    let failed = output["type"].as_str().is_some_and(|kind| kind.starts_with("error"));
    *output = Value::Null;
    output["type"] = if failed { "error-text" } else { "text" }.into();
    output["value"] = text.into();
}

/// The content with other text. Parts that hold no prose, such as images and tool calls, stay.
pub fn with_text(content: &Value, text: &str) -> Result<Value> {
    let Value::Array(parts) = content else { return Ok(text.into()) };
    let is_result = |part: &Value| part["type"] == "tool_result" || part["type"] == "tool-result";
    if parts.len() == 1 && is_result(&parts[0]) {
        let mut parts = parts.clone();
        let result = &mut parts[0];
        if result["type"] == "tool_result" {
            result["content"] = with_text(&result["content"], text)?;
        } else if result["output"]["type"] == "content" {
            result["output"]["value"] = with_text(&result["output"]["value"], text)?;
        } else {
            set_output(&mut result["output"], text);
        }
        return Ok(parts.into());
    }
    if parts.iter().any(|part| is_result(part) || part["type"] == "tool-approval-response") {
        return Err(Error::invalid(
            "text: a tool's result can be edited only if it is the message's one part. Delete it instead.",
        ));
    }
    let is_prose =
        |part: &Value| part.is_string() || part["type"].as_str().is_some_and(|kind| kind.ends_with("text"));
    let first = parts.iter().position(is_prose);
    let mut prose = Value::Null;
    prose["type"] = first.and_then(|first| parts[first]["type"].as_str()).unwrap_or("text").into();
    prose["text"] = text.into();
    let mut kept: Vec<Value> = parts.iter().filter(|part| !is_prose(part)).cloned().collect();
    kept.insert(first.unwrap_or(0), prose);
    Ok(kept.into())
}
