//! A stored message as its provider takes it in a request.
//!
//! Most go back as they came. What was a reply loses the fields that only a reply has, and what no provider takes,
//! such as a UI message or a block of MCP's, is converted.

use serde_json::{Map, Value, json};

use super::WindowFormat;
use crate::record::content::tools::{has, has_field, kind, list};
use crate::record::content::{is_reasoning, tools};
use crate::record::{Message, Role, content, langchain};

/// Fields of a reply that a strict server refuses in a request, as it does an empty `tool_calls`.
const REPLY_ONLY: [&str; 11] = [
    langchain::REST,
    "annotations",
    "parsed",
    "parsed_arguments",
    "model",
    "usage",
    "finish_reason",
    "createdAt",
    "isError",
    "structuredContent",
    "_meta",
];

/// Anthropic refuses a message, or a text part, that says nothing.
pub fn is_blank(content: &Value) -> bool {
    content.as_str().map_or(list(content).is_empty(), |text| text.trim().is_empty())
}

/// A message of text alone.
pub fn plain(role: Role, text: &str, format: WindowFormat) -> Value {
    match (format, role) {
        (WindowFormat::Gemini, Role::Assistant) => json!({ "role": "model", "parts": [{ "text": text }] }),
        (WindowFormat::Gemini, _) => json!({ "role": "user", "parts": [{ "text": text }] }),
        _ => json!({ "role": role.as_str(), "content": text }),
    }
}

/// The messages that stand for it. `None` if it can only be sent as plain text.
pub fn send(message: &Message, format: WindowFormat) -> Option<Vec<Value>> {
    let parts = list(&message.content);
    if message.item_type().is_some() {
        return Some(vec![item(message)]);
    }
    if message.in_parts && message.content.is_array() {
        let own = if message.role == Role::Assistant { "model" } else { "user" };
        let own = message.extras.get("role").and_then(Value::as_str).unwrap_or(own);
        let parts: Vec<_> = parts.iter().map(without_nulls).collect();
        return Some(vec![json!({ "role": own, "parts": parts })]);
    }
    if parts.iter().any(is_ui_part) {
        return (format == WindowFormat::AiSdk).then(|| from_ui(message.role, parts));
    }
    let has_calls = !tools::calls_and_results(message)[0].is_empty();
    let is_reply = has_calls || has_field(&message.extras, &["refusal", "audio"]);
    if format == WindowFormat::Gemini || message.content.is_null() && !is_reply && message.role != Role::Tool
    {
        return None;
    }

    let takes_instructions = matches!(format, WindowFormat::OpenAi | WindowFormat::Responses);
    let role = if message.role.instructs() && !takes_instructions { Role::User } else { message.role };
    let mut sent = json!({ "role": role.as_str(), "content": sent_content(message, format) });
    for (name, value) in message.extras.iter().filter(|(name, _)| is_sent(name, message, format)) {
        match (name.as_str(), value) {
            (_, Value::Null) => {}
            (_, Value::Array(items)) if items.is_empty() => {}
            ("audio", Value::Object(audio)) => sent[name] = json!({ "id": audio.get("id") }),
            _ => sent[name] = value.clone(),
        }
    }
    let is_name =
        |name: &&String| name.len() <= 64 && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    if let Some(name) = message.speaker.as_ref().filter(is_name).filter(|_| format == WindowFormat::OpenAi) {
        sent["name"] = name.as_str().into();
    }
    Some(vec![sent])
}

fn is_sent(field: &str, message: &Message, format: WindowFormat) -> bool {
    let is_responses =
        list(&message.content).iter().any(|part| kind(part).contains("put_") || kind(part) == "refusal");
    match field {
        _ if tools::CALL_FIELDS.contains(&field) => true,
        "tool_call_id" | "refusal" | "providerOptions" => true,
        "role" => message.extras["role"] == "function",
        // A whole reply of Anthropic's says much about itself, and a request may have none of it.
        _ if has_field(&message.extras, &["stop_reason"]) => false,
        _ if matches!(format, WindowFormat::Anthropic | WindowFormat::AiSdk) => false,
        "type" | "id" | "status" => is_responses,
        _ => !REPLY_ONLY.contains(&field),
    }
}

fn item(message: &Message) -> Value {
    let mut sent = message.extras.clone();
    sent.retain(|name, value| !value.is_null() && !REPLY_ONLY.contains(&name.as_str()));
    if !message.content.is_null() {
        let field = if message.item_type().is_some_and(tools::is_result_item) { "output" } else { "content" };
        sent.insert(field.into(), message.content.clone());
    }
    sent.into()
}

/// A null field is one that the part does not have. Nulls further in may be a tool's data, and stay.
fn without_nulls(part: &Value) -> Value {
    let mut part = part.clone();
    if let Some(fields) = part.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    part
}

fn sent_content(message: &Message, format: WindowFormat) -> Value {
    let parts = match &message.content {
        Value::Array(parts) => parts,
        part @ Value::Object(_) if !tools::is_output(message) && !kind(part).is_empty() => list(part),
        data @ Value::Object(_) => return content::output_text(data).into(),
        text => return text.clone(),
    };
    let said = parts.iter().filter(|part| kind(part) != "text" || !is_blank(&part["text"]));
    let sent: Vec<_> = said.map(|part| from_mcp(part, message.role, format)).collect();
    if sent.is_empty() { "".into() } else { sent.into() }
}

/// A part with MCP's blocks in the provider's form. What the provider has no form for is named.
fn from_mcp(part: &Value, role: Role, format: WindowFormat) -> Value {
    let text = |text: String| json!({ "type": "text", "text": text });
    let mut part = without_nulls(part);
    match (kind(&part), part["mimeType"].as_str().zip(part["data"].as_str())) {
        ("image", Some((media, data))) if format == WindowFormat::Anthropic => {
            json!({ "type": "image", "source": { "type": "base64", "media_type": media, "data": data } })
        }
        ("image", Some((media, data))) if format == WindowFormat::OpenAi && role == Role::User => {
            json!({ "type": "image_url", "image_url": { "url": format!("data:{media};base64,{data}") } })
        }
        ("image" | "audio", Some((media, data))) if format == WindowFormat::AiSdk => {
            json!({ "type": "file", "mediaType": media, "data": data })
        }
        ("image" | "audio", Some((media, _))) => text(format!("[File: {media}]")),
        ("resource" | "resource_link", _) => match content::text_of(&part) {
            said if said.is_empty() => {
                text(format!("[File: {}]", part["resource"]["uri"].as_str().unwrap_or_default()))
            }
            said => text(said),
        },
        ("text", _) if has(&part, &["annotations", "_meta", "state"]) => text(content::text_of(&part)),
        ("tool_result", _) => {
            for block in part.get_mut("content").and_then(Value::as_array_mut).into_iter().flatten() {
                *block = from_mcp(block, Role::Tool, format);
            }
            part
        }
        _ => part,
    }
}

/// Whether only the AI SDK's UI messages have such a part.
fn is_ui_part(part: &Value) -> bool {
    tools::ui_call(part).is_some()
        || matches!(kind(part), "step-start" | "source-url" | "source-document" | "tool-invocation")
        || kind(part).starts_with("data-")
        || kind(part) == "file" && has(part, &["url"])
        || is_reasoning(part) && has(part, &["state", "providerMetadata", "details"])
}

/// A UI message holds several steps of the model. Each becomes a message, followed by one with its tools' results.
fn from_ui(role: Role, parts: &[Value]) -> Vec<Value> {
    let role = if role == Role::Assistant { role } else { Role::User };
    let mut messages = Vec::new();
    for step in parts.split(|part| kind(part) == "step-start") {
        let (mut said, mut results) = (Vec::new(), Vec::new());
        for part in step {
            if let Some(call) = tools::ui_call(part) {
                // A call that has no outcome is left out, because providers refuse it.
                let Some(output) = ui_output(part) else { continue };
                let input = if call.input.is_null() { json!({}) } else { call.input.clone() };
                let mut asked = json!({ "type": "tool-call", "toolCallId": call.id, "toolName": call.name, "input": input });
                let result = json!({ "type": "tool-result", "toolCallId": call.id, "toolName": call.name, "output": output });
                if part["providerExecuted"] == true {
                    asked["providerExecuted"] = true.into();
                    said.extend([with_options(asked, &part["callProviderMetadata"]), result]);
                } else {
                    said.push(with_options(asked, &part["callProviderMetadata"]));
                    results.push(result);
                }
                continue;
            }
            let fields: &[[&str; 2]] = match kind(part) {
                "text" if is_blank(&part["text"]) => continue,
                "reasoning" if !has(part, &["text"]) => continue,
                "text" | "reasoning" => &[["type"; 2], ["text"; 2]],
                "file" => &[["type"; 2], ["mediaType"; 2], ["filename"; 2], ["url", "data"]],
                _ => continue,
            };
            let kept: Map<_, _> = fields
                .iter()
                .filter_map(|[from, to]| {
                    Some(((*to).to_owned(), part.get(from).filter(|value| !value.is_null())?.clone()))
                })
                .collect();
            said.push(with_options(kept.into(), &part["providerMetadata"]));
        }
        for (role, content) in [(role, said), (Role::Tool, results)] {
            messages
                .extend((!content.is_empty()).then(|| json!({ "role": role.as_str(), "content": content })));
        }
    }
    messages
}

fn ui_output(part: &Value) -> Option<Value> {
    match part["state"].as_str()? {
        "output-available" => Some(
            json!({ "type": if part["output"].is_string() { "text" } else { "json" }, "value": part["output"] }),
        ),
        "output-error" | "output-denied" => Some(
            json!({ "type": "error-text", "value": part["errorText"].as_str().unwrap_or("It was denied.") }),
        ),
        _ => None,
    }
}

fn with_options(mut part: Value, metadata: &Value) -> Value {
    if metadata.is_object() {
        part["providerOptions"] = metadata.clone();
    }
    part
}
