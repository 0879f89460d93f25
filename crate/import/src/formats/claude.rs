//! Claude: a conversation is a list of messages, which in later exports name their parents.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Chat, branch, fitting, list, name, text, title};
use crate::Format;
use crate::batch::{Sink, digest};
use crate::time::Time;

/// The tools that write an artifact or a file, and the fields that hold its text or the new part of it.
const WRITERS: [&str; 3] = ["artifacts", "create_file", "str_replace"];
const WRITTEN: [&str; 3] = ["content", "file_text", "new_str"];

pub fn conversation(item: &Value, sink: &mut Sink) {
    let messages = list(&item["chat_messages"]);
    let id = name(item, &["uuid", "id"]).map(fitting).unwrap_or_else(|| {
        digest(&[text(&item["name"]), &messages.first().map(Value::to_string).unwrap_or_default()])
    });
    let latest = Time::of(item, &["created_at"]).unwrap_or(None);
    let mut chat = Chat { format: Format::Claude, id, title: title(text(&item["name"])), latest };
    let kept = kept(item, messages);

    for (n, message) in messages.iter().enumerate() {
        let (id, words) = (name(message, &["uuid"]).unwrap_or_else(|| n.to_string()), words(message));
        let role = match text(&message["sender"]) {
            "human" | "user" => "user",
            "assistant" => "assistant",
            _ => {
                chat.skip("unreadable", &words, sink);
                continue;
            }
        };
        if kept.as_ref().is_some_and(|kept| !kept.contains(id.as_str())) {
            chat.skip("other_branch", &words, sink);
        } else if chat.reaches(message, "created_at", sink) {
            // Each is a message of its own, so that one that is too long costs nothing else.
            for (n, attachment) in list(&message["attachments"]).iter().enumerate() {
                let (content, file) =
                    (text(&attachment["extracted_content"]), text(&attachment["file_name"]));
                if !content.trim().is_empty() {
                    chat.say(&format!("{id} {n}"), role, content, Some(title(file)), sink);
                }
            }
            if words.trim().is_empty() {
                chat.skip("no_text", "", sink);
            } else {
                chat.say(&id, role, &words, None, sink);
            }
        }
    }
}

/// The branch that the user kept, if the messages form a tree.
fn kept<'a>(item: &'a Value, messages: &'a [Value]) -> Option<BTreeSet<&'a str>> {
    let link = |message: &'a Value| (text(&message["uuid"]), text(&message["parent_message_uuid"]));
    let parents: BTreeMap<_, _> = messages.iter().map(link).collect();
    let current = item["current_leaf_message_uuid"].as_str().filter(|id| parents.contains_key(id));
    let way = branch(current.or(messages.last()?["uuid"].as_str())?, &parents);
    // With a link missing, the branch would stop short of the start.
    let root = link(messages.first()?).1;
    let is_tree = parents.values().any(|parent| !parent.is_empty() && parents.contains_key(parent));
    (is_tree && parents.get(way.first()?) == Some(&root)).then(|| way.into_iter().collect())
}

/// What was said, and what was written. `text` also holds reasoning and placeholders, so blocks come first.
fn words(message: &Value) -> String {
    let blocks = list(&message["content"]);
    let pieces = blocks.iter().map(|block| match text(&block["type"]) {
        "text" | "voice_note" => text(&block["text"]),
        "tool_use" if WRITERS.contains(&text(&block["name"])) => WRITTEN
            .iter()
            .find_map(|field| block["input"][field].as_str().filter(|text| !text.is_empty()))
            .unwrap_or_default(),
        _ => "",
    });
    let pieces: Vec<_> = pieces.filter(|piece| !piece.trim().is_empty()).collect();
    if pieces.is_empty() && blocks.iter().all(|block| block["type"] == "text") {
        text(&message["text"]).to_owned()
    } else {
        pieces.join("\n\n")
    }
}
