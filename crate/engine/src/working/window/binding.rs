//! Thinking blocks and Anthropic's prompt cache, which both depend on all that comes before them.
//!
//! Claude refuses a thinking block unless the request before it is the one that the block was made for. A window's
//! note, folding and summaries change that from turn to turn, so the thinking of earlier turns is never sent. Within a
//! turn a window only grows if it can. The head keeps a hash of the last one, by which the next knows if it has.

use serde_json::{Value, json};

use super::WindowFormat;
use super::forms::is_blank;
use crate::error::{Code, Result};
use crate::ids::fingerprint;
use crate::index::Replica;
use crate::log::head::LastWindow;
use crate::record::content::{is_reasoning, tools};

/// Every command reads the head, so it remembers only the latest. A conversation that drops out loses some thinking.
const CONVERSATIONS: usize = 16;
/// Where gateways put Claude's blocks in OpenAI's form.
const THINKING_FIELDS: [&str; 2] = ["thinking_blocks", "reasoning_details"];

impl LastWindow {
    pub fn begins(&self, messages: &[Value]) -> bool {
        messages.get(..self.messages).is_some_and(|first| self.hash == Some(fingerprint(&first)))
    }
}

pub fn last_window<'a>(replica: &'a Replica, conversation: &str) -> Option<&'a LastWindow> {
    replica.log.head.windows.iter().find(|last| last.conversation == conversation)
}

pub async fn keep_window(replica: &mut Replica, mut window: LastWindow) -> Result<()> {
    if let Some(last) = last_window(replica, &window.conversation).filter(|last| last.end == window.end) {
        if last.hash == window.hash || last.hash.is_none() {
            return Ok(());
        }
        // Nothing will say which of the two the reply is to.
        window.hash = None;
    }
    let mut transaction = replica.transaction();
    let windows = &mut transaction.head.windows;
    windows.retain(|last| last.conversation != window.conversation);
    windows.insert(0, window);
    windows.truncate(CONVERSATIONS);
    match replica.commit(transaction).await {
        Err(error) if error.code == Code::StorageFull => Ok(()),
        outcome => outcome,
    }
}

/// Thinking with Claude's signature, as Anthropic, Bedrock, a gateway or the AI SDK writes it.
fn is_bound(part: &Value) -> bool {
    let is_signed =
        |fields: &Value| ["signature", "redactedData"].iter().any(|name| !is_blank(&fields[name]));
    let options = part["providerOptions"].as_object().into_iter().flat_map(|options| options.values());
    is_reasoning(part)
        && (tools::kind(part) == "redacted_thinking"
            || tools::has(part, &["reasoningContent"])
            || part["format"].as_str().is_some_and(|format| format.starts_with("anthropic"))
            || options.chain([part]).any(is_signed))
}

pub fn has_thinking(message: &Value) -> bool {
    THINKING_FIELDS.iter().chain(&["content"]).any(|field| tools::list(&message[field]).iter().any(is_bound))
}

/// Returns whether anything is left of the message.
pub fn strip_thinking(message: &mut Value) -> bool {
    let Some(fields) = message.as_object_mut() else { return true };
    fields.retain(|name, value| {
        !(THINKING_FIELDS.contains(&name.as_str()) && tools::list(value).iter().any(is_bound))
    });
    if let Some(Value::Array(parts)) = fields.get_mut("content") {
        parts.retain(|part| !is_bound(part));
    }
    !is_blank(&message["content"]) || message.get("tool_calls").is_some()
}

/// Asks Anthropic to cache up to the end of this message. Left to itself it would cache up to the end of the note,
/// which no later turn begins with.
pub fn mark_for_cache(message: &mut Value, format: WindowFormat, for_an_hour: bool) {
    let control = if for_an_hour {
        json!({ "type": "ephemeral", "ttl": "1h" })
    } else {
        json!({ "type": "ephemeral" })
    };
    if format == WindowFormat::AiSdk {
        if message.get("providerOptions").is_none() {
            message["providerOptions"] = json!({ "anthropic": { "cacheControl": control } });
        }
        return;
    }
    if let Some(text) = message["content"].as_str() {
        message["content"] = json!([{ "type": "text", "text": text }]);
    }
    let last = message.get_mut("content").and_then(Value::as_array_mut).and_then(|parts| parts.last_mut());
    if let Some(Value::Object(part)) = last {
        part.entry("cache_control").or_insert(control);
    }
}
