//! Claude Code: a log has a line for each message, tool result and piece of bookkeeping.
//!
//! A resumed or forked session copies earlier lines with their `uuid`, so that alone makes a message's id.

use serde_json::Value;

use super::{Chat, Said, fitting, list, text, title, typed};
use crate::Format;
use crate::batch::{Sink, label};

/// The kinds of bookkeeping that may come before a log's first message.
const OPENERS: [&str; 8] = [
    "queue-operation",
    "permission-mode",
    "mode",
    "custom-title",
    "ai-title",
    "agent-name",
    "agent-setting",
    "last-prompt",
];
/// A line with one of these set was written by the program or by a subagent, whatever its role.
const NOT_SAID: [&str; 5] =
    ["isSidechain", "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage"];

pub fn is_line(item: &Value) -> bool {
    match item["type"].as_str() {
        None => false,
        Some("summary") => item["leafUuid"].is_string(),
        Some("file-history-snapshot") => true,
        Some(kind) => {
            let in_session = item["sessionId"].is_string();
            let is_entry =
                item["isSidechain"].is_boolean() || in_session && item["message"]["role"].is_string();
            item["uuid"].is_string() && is_entry || in_session && OPENERS.contains(&kind)
        }
    }
}

pub fn line(item: &Value, sink: &mut Sink) {
    let (kind, attachment) = (text(&item["type"]), &item["attachment"]);
    let (role, content) = match kind {
        "user" | "assistant" => (kind, &item["message"]["content"]),
        // What the person types while the agent works.
        "attachment" if is_queued_prompt(attachment) => ("user", &attachment["prompt"]),
        _ => return sink.skip("hidden", label("", kind)),
    };
    let blocks = list(content);
    let prose = blocks.iter().filter(|block| block["type"] == "text").map(|block| text(&block["text"]));
    let texts: Vec<_> = content.as_str().into_iter().chain(prose).collect();
    let count = |kinds: &[&str]| blocks.iter().filter(|block| kinds.contains(&text(&block["type"]))).count();
    let files = count(&["image", "document"]);
    let steps = blocks.len() - files - count(&["text"]);
    let example = label("", texts.first().copied().or(content[0]["type"].as_str()).unwrap_or(kind));

    if is_generated(item) || is_generated(attachment) || count(&["tool_result"]) > 0 {
        return sink.skip("hidden", example);
    }
    let words = if role == "user" { typed::words(texts.iter().copied()) } else { texts.join("\n\n") };
    if words.trim().is_empty() {
        let is_blank = steps == 0 && texts.iter().all(|text| text.trim().is_empty());
        return sink.skip(if is_blank { "no_text" } else { "hidden" }, example);
    }
    let Some(id) = item["forkedFrom"]["messageUuid"].as_str().or(item["uuid"].as_str()) else {
        return sink.skip("unreadable", example);
    };
    let Some(session) = item["sessionId"].as_str().filter(|id| !id.is_empty()) else {
        return sink.skip("unreadable", example);
    };
    let mut chat =
        Chat { format: Format::ClaudeCode, id: fitting(session.to_owned()), title: "", latest: None };
    if chat.reaches(item, "timestamp", sink) {
        sink.notes.files += files;
        sink.notes.steps += steps;
        let about = &[("project", title(text(&item["cwd"]))), ("branch", title(text(&item["gitBranch"])))];
        chat.say(Said { id, role, words: &words, about, ..Said::default() }, sink);
    }
}

fn is_queued_prompt(attachment: &Value) -> bool {
    attachment["type"] == "queued_command" && matches!(text(&attachment["commandMode"]), "" | "prompt")
}

fn is_generated(item: &Value) -> bool {
    NOT_SAID.iter().any(|flag| item[flag] == true)
        || !matches!(text(&item["origin"]["kind"]), "" | "human")
        || item["message"]["model"] == "<synthetic>"
        // An approved plan comes back under the user's role, but the agent wrote it.
        || item["planContent"].is_string()
}
