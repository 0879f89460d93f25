//! Reads what came back from a call.

use serde::Deserialize;
use serde_json::Value;

use super::failure::{self, Complaint};
use super::json::{after_thoughts, beginning, find_json};
use super::{Dialect, Endpoint};
use crate::error::Error;
use crate::language;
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
    },
}

/// Why there was no reply: the network, the time limit, the app's key function or its LLM function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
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
    /// The dialect changed: send the prompt again now. That ends, because the dialect has only a few steps.
    Adjusted,
    /// The model spent its tokens on thought. The dialect now gives it more: send the prompt again.
    NeedsRoom,
    /// A model answered, but with nothing usable: it refused, wrote no JSON, or ran out of room.
    Unusable(Error),
    /// The request was turned down. That may be the prompt's fault, or the account's or the model's.
    Rejected(Error),
    /// The server or the way to it failed, or took too long. That usually passes, but a prompt can cause it.
    Broke(Error),
    /// No prompt would get through now. Later it may.
    Busy { error: Error, retry_after_ms: Option<u64> },
    /// No prompt will get through until the key, the account or the settings change.
    Denied(Error),
}

/// Judges a reply, and notes in `dialect` what it shows of the server. `max_tokens` is that of the prompt.
///
/// The usage is absent when the call cost nothing, because no model worked on it.
pub fn read(
    endpoint: &Endpoint,
    dialect: &mut Dialect,
    wanted: Wanted,
    reply: &LlmReply,
    now: Time,
) -> (Outcome, Option<Usage>) {
    let mut answered = |text: &str, stop_reason: &str, reported: Usage| {
        let usage = Usage { output: reported.output.or(Some(language::tokens(text) as u64)), ..reported };
        (answer(endpoint, dialect, wanted, text, stop_reason), Some(usage))
    };
    let (status, retry_after, body) = match reply {
        LlmReply::Http { status, retry_after, body } => (*status, retry_after.as_deref(), body),
        LlmReply::Text { text } => return answered(text, "", Usage::default()),
        LlmReply::Failure { kind } => {
            // A provider bills a call that the caller stopped waiting for.
            let usage = (*kind == FailureKind::Timeout).then(Usage::default);
            return (failure::of_host(endpoint, dialect, *kind), usage);
        }
    };
    let envelope = match serde_json::from_str(body.trim_start_matches('\u{feff}')).unwrap_or_default() {
        // Gemini wraps its errors in an array.
        Value::Array(items) => items.into_iter().next().unwrap_or_default(),
        envelope => envelope,
    };
    let choice = &envelope["choices"][0];
    let error = [&envelope["error"], &choice["error"]].into_iter().find(|error| is_given(error));
    let usage = usage(&envelope["usage"]);
    if !(200..300).contains(&status) || error.is_some() {
        let retry_after_ms = retry_after.and_then(|header| failure::retry_after_ms(header, now));
        let complaint = Complaint::new(status, error.unwrap_or(&envelope), body);
        (complaint.judge(endpoint.provider, dialect, retry_after_ms), None)
    } else if choice.is_object() {
        let stop = if is_given(&choice["message"]["refusal"]) { Some("refusal") } else { None };
        let stop_reason = stop.or(choice["finish_reason"].as_str()).unwrap_or("");
        answered(&text_of(&choice["message"]["content"]), stop_reason, usage)
    } else if envelope["content"].is_array() {
        answered(&text_of(&envelope["content"]), envelope["stop_reason"].as_str().unwrap_or(""), usage)
    } else {
        (failure::of_envelope(body), None)
    }
}

/// What a call asked for.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub max_tokens: u32,
    /// Whether the beginning of an answer that is cut short will do. A small model may say what matters, and then repeat
    /// itself without end.
    pub takes_beginning: fn(&Value) -> bool,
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

fn answer(
    endpoint: &Endpoint,
    dialect: &mut Dialect,
    wanted: Wanted,
    text: &str,
    stop_reason: &str,
) -> Outcome {
    let Wanted { max_tokens, takes_beginning } = wanted;
    dialect.accept(max_tokens);
    let unusable = |cause| Outcome::Unusable(failure::failed(cause));
    if matches!(stop_reason, "refusal" | "content_filter") {
        return unusable("The LLM refused to process these messages. Try another model.");
    }
    let missing = match find_json(text) {
        Ok(value) => return Outcome::Json(value),
        Err(missing) => missing,
    };
    // An app's function gives no reason, so there the text alone shows a cut.
    let looks_cut = stop_reason.is_empty() && (missing.is_unfinished || text.trim().is_empty());
    if !looks_cut && !matches!(stop_reason, "length" | "max_tokens" | "model_context_window_exceeded") {
        return unusable(
            "The LLM's reply held no valid JSON. Use a model or a server that supports structured output.",
        );
    }
    // Servers hide thoughts in many ways, but all leave an answer that is much shorter than its room.
    let answer_tokens = after_thoughts(text.trim_start()).map_or(0, language::tokens);
    let went_on_thought = answer_tokens < max_tokens as usize / 2 || !text.contains(['{', '[']);
    if went_on_thought && !endpoint.sets_length() && dialect.make_room_for_thought() {
        return Outcome::NeedsRoom;
    }
    if let Some(value) = beginning(text).filter(takes_beginning) {
        return Outcome::Json(value);
    }
    unusable("The LLM's reply was cut short. Give the model a larger context, or have it think less.")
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
