//! Results of the memory's own tools, which an agent stores as it does any tool's.
//!
//! They are copies of other records. So they have no text to find, and erasing takes them along.

use serde_json::Value;

use super::tools::{self, first};
use crate::record::history::Action;
use crate::record::{Body, Record};

/// The tools that read. `pkg/src/tools` begins each of their results with this `source`.
pub const LOOK_UPS: [&str; 4] = ["recall", "search_memory", "read_message", "read_blocks"];
const SOURCE: &str = "purrsist";
/// What stands for a result that is gone.
pub const STUB: &str = "[Read from memory.]";

/// Whether an output is that of one of the memory's own tools, however an SDK or MCP has wrapped it.
pub fn is_quote(output: &Value) -> bool {
    match output {
        Value::String(json) => ["{", "\"source\"", ":", "\"", SOURCE, "\""]
            .iter()
            .try_fold(json.as_str(), |rest, token| rest.trim_start().strip_prefix(token))
            .is_some(),
        Value::Array(parts) => matches!(&**parts, [only] if is_quote(only)),
        Value::Object(_) => {
            output["source"] == SOURCE
                || is_quote(first(output, &["text", "content", "json", "output", "result"]))
        }
        _ => false,
    }
}

/// Whether a message holds one, or did before an edit.
pub fn holds_any(record: &Record) -> bool {
    let Some(message) = record.message() else { return false };
    let earlier = record.history.iter().filter_map(|event| match &event.action {
        Action::Edit(before) => before.content.as_ref(),
        _ => None,
    });
    earlier.chain([&message.content]).any(|content| {
        tools::is_output(message) && is_quote(content) || tools::list(content).iter().any(has_quote)
    })
}

fn has_quote(part: &Value) -> bool {
    tools::output(part).is_some_and(is_quote)
}

/// Puts the stub in the place of each.
pub fn remove_all(record: &mut Record) {
    let Body::Message(message) = &mut record.body else { return };
    let is_output = tools::is_output(message);
    if is_output && is_quote(&message.content) {
        message.extras.shift_remove("structuredContent");
    }
    let earlier = record.history.iter_mut().filter_map(|event| match &mut event.action {
        Action::Edit(before) => before.content.as_mut(),
        _ => None,
    });
    for content in earlier.chain([&mut message.content]) {
        if is_output && is_quote(content) {
            *content = STUB.into();
        }
        let parts = match content {
            Value::Array(parts) => parts.as_mut_slice(),
            one => std::slice::from_mut(one),
        };
        parts.iter_mut().filter(|part| has_quote(part)).for_each(|part| tools::set_output(part, STUB));
    }
}
