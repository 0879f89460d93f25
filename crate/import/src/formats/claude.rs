//! Claude: a conversation is a list of messages, which in later exports name their parents.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::widgets::{self, Link, Sources};
use super::{Chat, Said, branch, fitting, list, name, text, title};
use crate::batch::{Sink, digest, label};
use crate::time::Time;
use crate::{Error, Format};

/// The tools that write an artifact or a file, and the fields that hold its text or the new part of it.
const WRITERS: [&str; 3] = ["artifacts", "create_file", "str_replace"];
const WRITTEN: [&str; 3] = ["content", "file_text", "new_str"];
/// A tool with one of these in its name shows its input to the user, as a draft, a recipe or a choice.
const WIDGETS: [&str; 4] = ["_display_", "compose", "ask_user", "widget"];

/// The list of downloads that Claude sends in place of the data. Its links are as good as passwords, so none is quoted.
pub fn manifest(item: &Value) -> Error {
    let chats = list(&item["data_files"]).iter().filter(|file| file["category"] == "conversations");
    let names: Vec<_> =
        chats.filter_map(|file| file["filename"].as_str()).take(10).map(|name| label("", name)).collect();
    let names = if names.is_empty() { "each zip of conversations".to_owned() } else { names.join(", ") };
    Error::invalid(format!(
        "This is the manifest of a Claude export, which holds only links. Download {names} from the export_url that \
         it lists, in a browser that is signed in to Claude, and import that. The links expire, and may work only once."
    ))
}

pub fn conversation(item: &Value, sink: &mut Sink) {
    let account = name(&item["account"], &["uuid"]);
    if !sink.admits(account.clone()) {
        return list(&item["chat_messages"])
            .iter()
            .for_each(|_| sink.skip("other_user", account.clone().unwrap_or_default()));
    }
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
                if content.trim().is_empty() {
                    chat.skip("no_text", file, sink);
                } else {
                    let (id, attachment) = (&format!("{id} {n}"), Some(title(file)));
                    chat.say(Said { id, role, words: content, attachment, ..Said::default() }, sink);
                }
            }
            let (blocks, uploads) = (list(&message["content"]), list(&message["files"]));
            let uploaded = uploads.iter().map(|file| text(&file["file_name"]));
            let written =
                blocks.iter().filter(|block| is_writer(block)).map(|block| text(&block["input"]["path"]));
            let mut files: Vec<_> = uploaded.chain(written).filter(|name| !name.is_empty()).collect();
            files.dedup();
            if words.trim().is_empty() {
                chat.skip("no_text", &files.join(", "), sink);
                continue;
            }
            sink.notes.files += uploads.len();
            sink.notes.steps += blocks.iter().filter(|block| is_step(block)).count();
            let is_only_widgets =
                blocks.iter().any(is_widget) && blocks.iter().all(|block| said(block).is_empty());
            let before = n.checked_sub(1).and_then(|n| messages[n]["uuid"].as_str());
            let question = message["parent_message_uuid"].as_str().or(before);
            let part_of = question.filter(|_| is_only_widgets).into_iter().collect();
            chat.say(Said { id: &id, role, words: &words, files, part_of, ..Said::default() }, sink);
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

fn is_writer(block: &Value) -> bool {
    block["type"] == "tool_use" && WRITERS.contains(&text(&block["name"]))
}

fn is_widget(block: &Value) -> bool {
    block["type"] == "tool_use" && WIDGETS.iter().any(|word| text(&block["name"]).contains(word))
}

/// Reasoning, or a call to a tool that only works towards the reply.
fn is_step(block: &Value) -> bool {
    block["type"] == "thinking" || block["type"] == "tool_use" && !is_writer(block) && !is_widget(block)
}

/// The prose of a block, or the text that it wrote.
fn said(block: &Value) -> &str {
    if is_writer(block) {
        let mut written = WRITTEN.iter().map(|field| text(&block["input"][field]));
        written.find(|text| !text.is_empty()).unwrap_or_default()
    } else if matches!(text(&block["type"]), "text" | "voice_note") {
        text(&block["text"])
    } else {
        ""
    }
}

/// What was said, written and shown, and the pages that it cites. `text` also holds reasoning and placeholders, so
/// blocks come first.
fn words(message: &Value) -> String {
    let blocks = list(&message["content"]);
    let (mut pieces, mut cited) = (Vec::new(), Vec::new());
    for block in blocks {
        if is_writer(block) {
            pieces.push(text(&block["input"]["title"]).to_owned());
        }
        pieces.push(if is_widget(block) { widgets::words(&block["input"]) } else { said(block).to_owned() });
        cited.extend(
            [&block["citations"], &block["input"]["md_citations"]].into_iter().flat_map(Link::all_in),
        );
    }
    pieces.retain(|piece| !piece.trim().is_empty());
    if pieces.is_empty() && blocks.iter().all(|block| block["type"] == "text") {
        return text(&message["text"]).to_owned();
    }
    pieces.join("\n\n") + &Sources::default().footer(cited)
}
