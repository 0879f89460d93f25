//! Results of the memory's own tools, which an agent stores as it does any tool's.
//!
//! They are copies of other records. So they have no text to find, and erasing takes them along.

use serde_json::Value;

use super::tools::{self, first};
use crate::record::Message;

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

pub fn holds_any(message: &Message) -> bool {
    tools::is_output(message) && is_quote(&message.content)
        || tools::list(&message.content).iter().any(has_quote)
}

fn has_quote(part: &Value) -> bool {
    tools::output(part).is_some_and(is_quote)
}

/// Puts the stub in the place of each.
pub fn remove_all(message: &mut Message) {
    if tools::is_output(message) && is_quote(&message.content) {
        message.extras.shift_remove("structuredContent");
        message.content = STUB.into();
    }
    let parts = match &mut message.content {
        Value::Array(parts) => parts.as_mut_slice(),
        one => std::slice::from_mut(one),
    };
    parts.iter_mut().filter(|part| has_quote(part)).for_each(|part| tools::set_output(part, STUB));
}
