//! Folding the tool output in a message, and what a message costs.

use serde_json::Value;

use crate::language;
use crate::record::content::{is_attachment, tools};

/// What a provider puts around a message.
pub const MESSAGE_TOKENS: usize = 4;
/// About the most that a provider charges for a picture. A long file can cost more.
const ATTACHMENT_TOKENS: usize = 1_600;

/// Lets `shorten` replace each tool's output in a message as it is sent. `is_output` says that all of it is one.
pub fn fold(sent: &mut Value, is_output: bool, shorten: &dyn Fn(&Value) -> Option<String>) {
    if is_output {
        // Some items' output has a form of its own, such as a screenshot, which no text may stand for.
        let takes_text = matches!(tools::kind(sent), "" | "function_call_output" | "custom_tool_call_output");
        let field = if sent.get("output").is_some() { "output" } else { "content" };
        if let Some(stub) = shorten(&sent[field]).filter(|_| takes_text || sent[field].is_string()) {
            sent[field] = stub.into();
        }
        return;
    }
    let field = if sent.get("parts").is_some() { "parts" } else { "content" };
    for part in sent.get_mut(field).and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(stub) = tools::output(part).and_then(shorten) {
            tools::set_output(part, &stub);
        }
    }
}

/// An estimate that errs on the high side: it counts the names of fields too.
pub fn tokens(value: &Value) -> usize {
    match value {
        Value::String(text) => language::tokens(text),
        Value::Array(items) => total(items.iter().map(|item| 1 + tokens(item))),
        Value::Object(_) if is_attachment(value) => ATTACHMENT_TOKENS,
        Value::Object(fields) => total(fields.iter().map(|(name, field)| {
            // A model reads a tool's data as JSON text, even if that looks like an attachment.
            let is_data = ["input", "args", "response"].contains(&name.as_str())
                || name == "value" && value["type"] != "content" && !field.is_string();
            language::tokens(name)
                + 1
                + if is_data { language::tokens(&field.to_string()) } else { tokens(field) }
        })),
        Value::Number(_) | Value::Bool(_) | Value::Null => language::tokens(&value.to_string()),
    }
}

/// A sum of costs. It stops far above any budget, so that a few of them can be added without overflow.
pub fn total(costs: impl Iterator<Item = usize>) -> usize {
    costs.fold(0, |sum, cost| (sum + cost).min(1 << 28))
}

/// The cost of messages as they are sent.
pub fn cost(messages: &[Value]) -> usize {
    let fields = messages.iter().filter_map(Value::as_object).flatten().filter(|(name, _)| *name != "role");
    messages.len() * MESSAGE_TOKENS
        + total(fields.map(|(name, field)| match field {
            // Ollama's are bare base64.
            Value::Array(images) if name == "images" => total(images.iter().map(|_| ATTACHMENT_TOKENS)),
            _ => tokens(field),
        }))
}
