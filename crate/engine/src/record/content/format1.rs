//! How version 0.1.0 read a message. Its stores hold vectors of that text, with nothing to say which text it was.
//!
//! Where the text is now another, the vectors carry another stamp, so the old ones count as missing and are made again.

use serde_json::Value;

use crate::record::Message;

pub fn reads_otherwise(message: &Message, text: &str) -> bool {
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
