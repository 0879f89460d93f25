//! LangChain wraps a message in the name of its class. It is stored in OpenAI's form, which windows can send.
//! `pkg/src/langchain/history.ts` makes the class's object again.

use serde_json::{Map, Value, json};

use super::Role;
use super::content::tools::list;
use crate::json::to_json;

/// Holds the fields that OpenAI's form lacks. It is neither searched nor sent.
pub const REST: &str = "langchain_metadata";

/// Takes `{ lc, id: [.., class], kwargs }`, as `toJSON` writes it, and `{ type, data }`, as `toDict` does. Any other
/// message comes back as it is.
pub fn unwrapped(message: Map<String, Value>) -> Map<String, Value> {
    unwrap(&message).unwrap_or(message)
}

fn unwrap(message: &Map<String, Value>) -> Option<Map<String, Value>> {
    let (class, fields) = match message.get("lc") {
        Some(_) => (list(message.get("id")?).last()?.as_str()?, message.get("kwargs")?),
        None => (message.get("type")?.as_str()?, message.get("data")?),
    };
    let class = class.split("Message").next()?.to_ascii_lowercase();
    let mut rest = fields.as_object().filter(|fields| fields.contains_key("content"))?.clone();
    let role = match class.as_str() {
        // A role that we do not know is not the user's, whose words can become instructions.
        "chat" | "generic" => fields["role"].as_str().and_then(Role::named).unwrap_or(Role::Assistant),
        class => Role::named(class)?,
    };

    // Our own fields may stand beside the wrapper, as in a file.
    let mut plain = message.clone();
    plain.retain(|name, value| !["lc", "kwargs", "data"].contains(&name.as_str()) && !value.is_array());
    plain.insert("type".into(), "message".into());
    plain.insert("role".into(), role.as_str().into());
    for name in ["content", "name", "id", "tool_call_id"] {
        if let Some(value) = rest.shift_remove(name).filter(|value| !value.is_null()) {
            plain.insert(name.into(), value);
        }
    }
    let calls: Vec<_> = list(&fields["tool_calls"]).iter().map(call).collect();
    if !calls.is_empty() {
        rest.shift_remove("tool_calls");
        plain.insert("tool_calls".into(), calls.into());
    }
    plain.insert(REST.into(), rest.into());
    Some(plain)
}

fn call(call: &Value) -> Value {
    let function = json!({ "name": call["name"], "arguments": to_json(&call["args"]) });
    json!({ "id": call["id"], "type": "function", "function": function })
}
