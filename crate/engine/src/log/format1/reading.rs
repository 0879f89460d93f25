//! How the release of format 1 read a message. Its stores hold vectors of that text.

use serde_json::Value;

use crate::log::operation::{Addition, as_message};
use crate::record::{Message, content};

/// Whether it is a message that has another text today, so that its vectors must be made again. What is detached from
/// a message is no text today, so if that was text then, its placeholder makes a difference too.
pub fn reads_otherwise(Addition { role, payload, .. }: &Addition) -> bool {
    let (content, extras) = (&mut payload.content.clone(), &mut payload.extras.clone());
    role.is_some_and(|role| as_message(role, content, extras, |message| differs(message)))
}

fn differs(message: &Message) -> bool {
    let text = &*content::text(message);
    if message.extras.is_empty() && message.content == text {
        return false;
    }
    let (mut pieces, extras) = (Vec::new(), &message.extras);
    for value in
        [Some(&message.content), extras.get("refusal"), extras.get("tool_calls")].into_iter().flatten()
    {
        collect(value, &mut pieces);
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces.join("\n") != text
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
