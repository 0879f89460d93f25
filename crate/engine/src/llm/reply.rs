//! Reads what came back from a call.

use purrsist_json::FromJson;
use serde::Deserialize;
use serde_json::Value;

use super::failure::{self, Complaint};
use super::json::find_json;
use super::{Dialect, Endpoint};
use crate::json;
use crate::time::Time;

/// What the host got for a call.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum LlmReply {
    Http {
        status: u16,
        #[cfg_attr(feature = "ts", ts(optional))]
        retry_after: Option<String>,
        body: String,
    },
    /// What the app's function returned.
    Text { text: String },
    Failure {
        #[cfg_attr(feature = "ts", ts(inline))]
        kind: FailureKind,
        message: String,
    },
}

/// Why there was no reply: the network, the time limit, the app's key function or its LLM function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromJson)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    Network,
    Timeout,
    Key,
    Thrown,
}

/// Tokens, as the server counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input: Option<u64>,
    pub output: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// An object or an array. Nothing has checked it against the schema.
    Json(Value),
    /// The dialect fell back: send the prompt again now. It happens at most three times in a row.
    Adjusted,
    /// The reply was cut by length, or the prompt is over the model's context.
    TooLong(String),
    /// This prompt got no usable reply. Another may.
    Unusable(String),
    /// No prompt would get through now. Later it may.
    Unavailable { message: String, retry_after_ms: Option<u64> },
    /// No prompt will get through until the key, the account or the settings change.
    Denied(String),
}

/// Judges a reply, and notes in `dialect` what it shows of the server.
pub fn read(endpoint: &Endpoint, dialect: &mut Dialect, reply: &LlmReply, now: Time) -> (Outcome, Usage) {
    let (status, retry_after, body) = match reply {
        LlmReply::Http { status, retry_after, body } => (*status, retry_after.as_deref(), body),
        LlmReply::Text { text } => return (answer(text, ""), Usage::default()),
        LlmReply::Failure { kind, message } => {
            return (failure::of_host(endpoint, *kind, message), Usage::default());
        }
    };
    let envelope = match json::read(body.trim_start_matches('\u{feff}')).unwrap_or_default() {
        // Gemini wraps its errors in an array.
        Value::Array(items) => items.into_iter().next().unwrap_or_default(),
        envelope => envelope,
    };
    let choice = &envelope["choices"][0];
    let error = [&envelope["error"], &choice["error"]].into_iter().find(|error| is_given(error));
    let outcome = if !(200..300).contains(&status) || error.is_some() {
        let complaint = Complaint::new(status, error.unwrap_or(&envelope), body);
        complaint.judge(
            endpoint,
            dialect,
            retry_after.and_then(|header| failure::retry_after_ms(header, now)),
        )
    } else if choice.is_object() {
        dialect.proven = true;
        let stop = if is_given(&choice["message"]["refusal"]) { Some("refusal") } else { None };
        answer(
            &text_of(&choice["message"]["content"]),
            stop.or(choice["finish_reason"].as_str()).unwrap_or(""),
        )
    } else if envelope["content"].is_array() {
        dialect.proven = true;
        answer(&text_of(&envelope["content"]), envelope["stop_reason"].as_str().unwrap_or(""))
    } else {
        failure::of_envelope(body)
    };
    (outcome, usage(&envelope["usage"]))
}

fn is_given(value: &Value) -> bool {
    !(value.is_null() || value == false || value == "")
}

/// The text of a string, or of the blocks that are text rather than thought.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks
            .iter()
            .filter(|block| block["type"] == "text")
            .filter_map(|block| block["text"].as_str())
            .collect(),
        _ => content.as_str().unwrap_or_default().to_owned(),
    }
}

fn answer(text: &str, stop_reason: &str) -> Outcome {
    if matches!(stop_reason, "refusal" | "content_filter") {
        return Outcome::Unusable(failure::REFUSED.to_owned());
    }
    let was_cut = matches!(stop_reason, "length" | "max_tokens" | "model_context_window_exceeded");
    match find_json(text) {
        Ok(value) => Outcome::Json(value),
        Err(missing) if was_cut || missing.is_unfinished && stop_reason.is_empty() => Outcome::TooLong(
            "The LLM's reply was cut short. If the model thinks before it answers, turn that off or raise its \
             token limit in llm.extraBody."
                .to_owned(),
        ),
        Err(_) => Outcome::Unusable(
            "The LLM's reply held no valid JSON. Use a model or a server that supports structured output.".to_owned(),
        ),
    }
}

fn usage(usage: &Value) -> Usage {
    let sum = |fields: &[&str]| {
        fields.iter().filter_map(|field| usage[*field].as_u64()).reduce(u64::saturating_add)
    };
    // Anthropic counts cached input apart.
    let anthropic_input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    Usage {
        input: sum(&["prompt_tokens"]).or_else(|| sum(&anthropic_input)),
        output: sum(&["completion_tokens"]).or_else(|| sum(&["output_tokens"])),
    }
}
