//! Tool calls and results, in the forms of OpenAI, Anthropic, the AI SDK, Gemini, Bedrock and Ollama.

use serde_json::{Map, Value, json};

use crate::record::{Message, Role};

/// Fields of a message that hold its calls.
pub const CALL_FIELDS: [&str; 3] = ["tool_calls", "toolCalls", "function_call"];
/// Where a part with no `type` keeps its call, and its result.
const CALL_WRAPPERS: [&str; 3] = ["functionCall", "function_call", "toolUse"];
const RESULT_WRAPPERS: [&str; 3] = ["functionResponse", "function_response", "toolResult"];

pub struct Call<'a> {
    /// `None` if its provider pairs calls and results by their order.
    pub id: Option<&'a str>,
    pub name: &'a str,
    pub input: &'a Value,
}

/// Whether any of these fields is set. Python's SDKs write each field that a part lacks as null, so that is no value.
pub fn has(value: &Value, fields: &[&str]) -> bool {
    !first(value, fields).is_null()
}

/// The same, for a message's own fields.
pub fn has_field(message: &Map<String, Value>, fields: &[&str]) -> bool {
    fields.iter().filter_map(|field| message.get(*field)).any(|value| !value.is_null())
}

/// The first of these fields that is set.
pub fn first<'a>(value: &'a Value, fields: &[&str]) -> &'a Value {
    fields.iter().map(|field| &value[field]).find(|found| !found.is_null()).unwrap_or(&Value::Null)
}

pub fn kind(part: &Value) -> &str {
    part["type"].as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn named<'a>(call: &'a Value, id: &'a Value) -> Call<'a> {
    let name = first(call, &["name", "toolName"]).as_str().unwrap_or_default();
    Call { id: id.as_str(), name, input: first(call, &["arguments", "input", "args"]) }
}

/// An entry of one of the [`CALL_FIELDS`]. Ollama's have no `type`, and its results need not name them.
pub fn listed_call(entry: &Value) -> Call<'_> {
    let call = Some(first(entry, &["function", "custom"])).filter(|call| !call.is_null()).unwrap_or(entry);
    named(call, if entry["type"].is_string() { &entry["id"] } else { &Value::Null })
}

/// A part that calls a tool and waits for a result in another part.
pub fn call(part: &Value) -> Option<Call<'_>> {
    match (kind(part), first(part, &CALL_WRAPPERS)) {
        ("tool_use", _) => Some(named(part, &part["id"])),
        ("tool-call", _) => Some(named(part, &part["toolCallId"])),
        ("", call @ Value::Object(_)) => Some(named(call, &call["toolUseId"])),
        _ => None,
    }
}

/// A part of the AI SDK's UI messages, which holds a call together with its `output`.
pub fn ui_call(part: &Value) -> Option<Call<'_>> {
    let name = if kind(part) == "dynamic-tool" {
        part["toolName"].as_str()
    } else {
        kind(part).strip_prefix("tool-")
    };
    let name = name.filter(|_| part["state"].is_string())?;
    Some(Call { id: part["toolCallId"].as_str(), name, input: &part["input"] })
}

/// For a part that answers a call: the call's id, which is empty if it names none.
pub fn result_id(part: &Value) -> Option<&str> {
    let id = match (kind(part), first(part, &RESULT_WRAPPERS)) {
        ("tool_result", _) => first(part, &["tool_use_id", "toolUseId"]),
        ("tool-result", _) => &part["toolCallId"],
        ("", result @ Value::Object(_)) => &result["toolUseId"],
        _ => return None,
    };
    Some(id.as_str().unwrap_or_default())
}

/// A tool's output in a part.
pub fn output(part: &Value) -> Option<&Value> {
    match kind(part) {
        _ if ui_call(part).is_some() => part.get("output"),
        "tool_result" | "mcp_tool_result" => part.get("content"),
        "tool-result" => Some(part["output"].get("value").unwrap_or(first(part, &["output", "result"]))),
        "" => Some(first(first(part, &RESULT_WRAPPERS), &["response", "content"]))
            .filter(|found| !found.is_null()),
        _ => None,
    }
}

/// Replaces that output. A failure stays one.
pub fn set_output(part: &mut Value, text: &str) {
    let wrapper = RESULT_WRAPPERS.into_iter().find(|wrapper| part[wrapper].is_object());
    match (kind(part), wrapper) {
        _ if ui_call(part).is_some() => part["output"] = text.into(),
        ("tool-result", _) => {
            let failed = kind(&part["output"]).starts_with("error");
            part["output"] = json!({ "type": if failed { "error-text" } else { "text" }, "value": text });
        }
        ("", Some("toolResult")) => part["toolResult"]["content"] = json!([{ "text": text }]),
        ("", Some(wrapper)) => part[wrapper]["response"] = json!({ "output": text }),
        _ => part["content"] = text.into(),
    }
}

/// Whether an item of this `type` answers a call, as `function_call_output` does.
pub fn is_result_item(kind: &str) -> bool {
    ["_output", "_result", "_response"].iter().any(|ending| kind.ends_with(ending))
}

/// Whether the whole content is a tool's output, and no list of results.
pub fn is_output(message: &Message) -> bool {
    let is_part = |part: &Value| result_id(part).is_some() || kind(part) == "tool-approval-response";
    (message.role == Role::Tool || has_field(&message.extras, &["tool_call_id"]))
        && !list(&message.content).iter().any(is_part)
}

/// The ids of the calls that a message makes, and of those that it answers. One that has none is empty.
pub fn calls_and_results(message: &Message) -> [Vec<&str>; 2] {
    let field = |names: &[&str]| names.iter().find_map(|name| message.extras.get(*name)?.as_str());
    let listed =
        CALL_FIELDS.iter().filter_map(|name| message.extras.get(*name)).flat_map(list).map(listed_call);
    let parts = list(&message.content);
    let mut calls: Vec<_> =
        listed.chain(parts.iter().filter_map(call)).map(|call| call.id.unwrap_or_default()).collect();
    let mut results: Vec<_> = parts.iter().filter_map(result_id).collect();
    match message.item_type() {
        Some("mcp_approval_request") => calls.extend(field(&["id"])),
        Some("local_shell_call_output") => results.extend(field(&["call_id", "id"])),
        Some(kind) if is_result_item(kind) => {
            results.extend(field(&["call_id", "callId", "approval_request_id"]))
        }
        Some(_) => calls.extend(field(&["call_id", "callId"])),
        None if is_output(message) => {
            results.push(field(&["tool_call_id", "toolCallId"]).unwrap_or_default())
        }
        None => {}
    }
    [calls, results]
}
