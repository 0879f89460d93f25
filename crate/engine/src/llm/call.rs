//! Writes a prompt as the call that this endpoint accepts.
//!
//! No call sets a temperature or forces a tool, because several models reject both.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::dialect::{Dialect, Format, Request};
use super::endpoint::{Endpoint, LENGTH_FIELDS, Provider};

/// A request for one JSON value.
#[derive(Clone, Debug)]
pub struct Prompt {
    pub system: String,
    /// What a user said and the right reply, shown as earlier turns.
    pub examples: Vec<(String, String)>,
    pub user: String,
    /// The reply's JSON Schema. Servers enforce it best when each object requires all its properties and
    /// allows no others.
    pub schema: Value,
    /// The most that the answer itself may take. The dialect adds room for thought.
    pub max_tokens: u32,
}

/// One turn of a prompt.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct ChatMessage {
    #[cfg_attr(feature = "ts", ts(type = r#""system" | "user" | "assistant""#))]
    pub role: &'static str,
    pub content: String,
}

/// A call for the host to make.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum LlmCall {
    /// A POST. If there is a key, the host sets the header `keyHeader` to `keyPrefix` and the key.
    Http {
        url: String,
        #[cfg_attr(feature = "ts", ts(type = "Record<string, string>"))]
        headers: Value,
        key_header: &'static str,
        key_prefix: &'static str,
        body: String,
        timeout_ms: u32,
        /// The app named no address, so without a key nothing is sent: it may have meant a model of its own.
        needs_key: bool,
    },
    /// A call of the app's own function.
    Function {
        #[cfg_attr(feature = "ts", ts(inline))]
        messages: Vec<ChatMessage>,
        #[cfg_attr(feature = "ts", ts(type = "Record<string, unknown>"))]
        schema: Value,
        max_tokens: u32,
        timeout_ms: u32,
    },
}

/// The call that puts this prompt to this endpoint.
pub fn call(endpoint: &Endpoint, dialect: &Dialect, prompt: &Prompt) -> LlmCall {
    let (request, timeout_ms) = (dialect.current, endpoint.timeout_ms);
    let max_tokens = dialect.length(prompt.max_tokens);
    let mut headers = json!({});
    let (mut body, key_header, key_prefix) = match endpoint.provider {
        Provider::Function => {
            // The function may ignore the schema that it is given.
            let messages = messages(prompt, Format::PromptAlone);
            return LlmCall::Function { messages, schema: prompt.schema.clone(), max_tokens, timeout_ms };
        }
        Provider::OpenAi => (openai_body(endpoint, request, prompt, max_tokens), "authorization", "Bearer "),
        Provider::Anthropic => {
            headers["anthropic-dangerous-direct-browser-access"] = "true".into();
            headers["anthropic-version"] = "2023-06-01".into();
            (anthropic_body(endpoint, request, prompt, max_tokens), "x-api-key", "")
        }
    };
    headers["content-type"] = "application/json".into();
    overlay(&mut body, &endpoint.extra_body);
    let (url, needs_key) = (endpoint.url(), endpoint.base_url.is_none());
    LlmCall::Http { url, headers, key_header, key_prefix, body: body.to_string(), timeout_ms, needs_key }
}

fn openai_body(endpoint: &Endpoint, request: Request, prompt: &Prompt, max_tokens: u32) -> Value {
    let mut body = json!({ "model": endpoint.model, "messages": messages(prompt, request.format) });
    if !endpoint.sets_length() {
        // OpenAI refuses the older name. Other servers may ignore the newer without a word, so they start
        // with the older.
        let field = LENGTH_FIELDS[usize::from(endpoint.is_openai_itself() != request.other_length_field)];
        body[field] = max_tokens.into();
    }
    match request.format {
        Format::Schema => {
            let schema =
                json!({ "name": "reply", "strict": is_strict(&prompt.schema), "schema": prompt.schema });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": schema });
        }
        Format::Object => body["response_format"] = json!({ "type": "json_object" }),
        Format::PromptAlone => {}
    }
    body
}

fn anthropic_body(endpoint: &Endpoint, request: Request, prompt: &Prompt, max_tokens: u32) -> Value {
    let messages = messages(prompt, request.format);
    let mut body = json!({
        "model": endpoint.model,
        "max_tokens": max_tokens,
        "system": messages[0].content,
        "messages": messages[1..],
    });
    if request.format == Format::Schema {
        body["output_config"] = json!({ "format": { "type": "json_schema", "schema": prompt.schema } });
    }
    body
}

/// The system message, then the turns. What never changes comes first, for the servers' prefix caches.
fn messages(prompt: &Prompt, format: Format) -> Vec<ChatMessage> {
    let system = match format {
        Format::Schema => prompt.system.clone(),
        _ => format!("{}\n\nReply with JSON alone, following this schema:\n{}", prompt.system, prompt.schema),
    };
    let mut messages = vec![ChatMessage { role: "system", content: system }];
    for (user, assistant) in &prompt.examples {
        messages.push(ChatMessage { role: "user", content: user.clone() });
        messages.push(ChatMessage { role: "assistant", content: assistant.clone() });
    }
    messages.push(ChatMessage { role: "user", content: prompt.user.clone() });
    messages
}

/// Whether OpenAI's strict mode would take the schema. It refuses an object with optional or unknown fields.
fn is_strict(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().all(is_strict),
        Value::Object(fields) => {
            let is_closed = schema["properties"].as_object().is_none_or(|properties| {
                schema["additionalProperties"] == false
                    && schema["required"].as_array().map(Vec::len) == Some(properties.len())
            });
            is_closed && fields.values().all(is_strict)
        }
        _ => true,
    }
}

/// Objects merge, so that an app can add to `output_config` without losing the format.
fn overlay(body: &mut Value, extra: &Map<String, Value>) {
    let Value::Object(body) = body else { return };
    for (name, value) in extra {
        match (body.get_mut(name), value) {
            (_, Value::Null) => body.retain(|field, _| field != name),
            // An object with a type is one choice among several, and is taken whole.
            (Some(own @ Value::Object(_)), Value::Object(extra)) if !extra.contains_key("type") => {
                overlay(own, extra)
            }
            _ => drop(body.insert(name.clone(), value.clone())),
        }
    }
}
