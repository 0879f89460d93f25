//! ChatGPT: a conversation is a tree, of which the user kept one branch.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Chat, Said, branch, fitting, list, marks, name, text, title, widgets};
use crate::Format;
use crate::batch::{Sink, digest};
use crate::time::Time;

pub fn conversation(item: &Value, sink: &mut Sink) {
    let mapping = &item["mapping"];
    let nodes = || mapping.as_object().into_iter().flatten();
    let parents: BTreeMap<_, _> = nodes().map(|(id, node)| (id.as_str(), text(&node["parent"]))).collect();
    let current = item["current_node"].as_str().filter(|id| parents.contains_key(id));
    let leaf = current.or_else(|| {
        let inner: BTreeSet<_> = parents.values().collect();
        let time = |node: &Value| Time::of(&node["message"], &["create_time"]).ok()?.map(|time| time.ms);
        let leaves = nodes().filter(|(id, _)| !inner.contains(&id.as_str()));
        leaves.max_by_key(|(_, node)| time(node)).map(|(id, _)| id.as_str())
    });
    let way = branch(leaf.unwrap_or_default(), &parents);
    let latest = Time::of(item, &["create_time"]).unwrap_or(None);
    let id = name(item, &["conversation_id", "id"]).map(fitting).unwrap_or_else(|| {
        let began = latest.as_ref().map(|time| time.ms.to_string()).unwrap_or_default();
        digest(&[text(&item["title"]), &began, way.first().unwrap_or(&"")])
    });
    let mut chat = Chat { format: Format::ChatGpt, id, title: title(text(&item["title"])), latest };

    let reports = reports(&way, mapping);
    let has_prose = |id: &&str| is_prose(&mapping[id]["message"]);
    let prose: Vec<_> = (0..way.len()).filter(|n| has_prose(&way[*n])).collect();
    for (n, id) in way.iter().enumerate() {
        let message = &mapping[id]["message"];
        let next = prose.partition_point(|at| *at <= n);
        let beside =
            || prose[next.saturating_sub(1)..].iter().take(next.min(1) + 1).map(|at| way[*at]).collect();
        let (role, words) = (text(&message["author"]["role"]), words(message));
        let files = file_names(message);
        if is_shown(message) {
            if words.trim().is_empty() {
                chat.skip("no_text", &files.join(", "), sink);
            } else if chat.reaches(message, "create_time", sink) {
                sink.notes.files += files.len().max(pointers(message));
                let part_of = if has_prose(id) { Vec::new() } else { beside() };
                chat.say(Said { id, role, words: &words, files, part_of, ..Said::default() }, sink);
            }
        } else if message.is_object() && (role != "system" || !words.is_empty()) && !reports.contains_key(id)
        {
            // Every tree starts with empty nodes, which are nobody's messages.
            chat.skip("hidden", &words, sink);
        }
        if let Some((id, words)) = reports.get(id)
            && chat.reaches(message, "create_time", sink)
        {
            chat.say(Said { id, role: "assistant", words, part_of: beside(), ..Said::default() }, sink);
        }
    }
    let kept: BTreeSet<_> = way.into_iter().collect();
    for (_, node) in nodes().filter(|(id, node)| !kept.contains(id.as_str()) && is_shown(&node["message"])) {
        chat.skip("other_branch", &words(&node["message"]), sink);
    }
}

/// Not instructions, reasoning, or what tools other than Canvas were asked and answered.
fn is_shown(message: &Value) -> bool {
    if is_canvas(message) {
        return true;
    }
    let kind = text(&message["content"]["content_type"]);
    matches!(text(&message["author"]["role"]), "user" | "assistant")
        && matches!(text(&message["recipient"]), "all" | "")
        && message["metadata"]["is_visually_hidden_from_conversation"] != true
        && !matches!(
            kind,
            "thoughts" | "reasoning_recap" | "user_editable_context" | "model_editable_context"
        )
}

fn is_canvas(message: &Value) -> bool {
    message["author"]["role"] == "assistant" && text(&message["recipient"]).starts_with("canmore")
}

/// It has words of its own, beside any widget or document.
fn is_prose(message: &Value) -> bool {
    is_shown(message) && !is_canvas(message) && marks::has_prose(&typed(message))
}

/// The reports of deep research, which lie in the state of a tool's widget. Each is given under the last node that
/// holds it, with its id and its text.
fn reports<'a>(way: &[&'a str], mapping: &Value) -> BTreeMap<&'a str, (String, String)> {
    let (mut reports, mut seen) = (BTreeMap::new(), BTreeSet::new());
    for node in way.iter().rev() {
        let state = &mapping[node]["message"]["metadata"]["chatgpt_sdk"]["widget_state"];
        let parsed = serde_json::from_str::<Value>(text(state)).ok();
        let report = &parsed.as_ref().unwrap_or(state)["report_message"];
        let id = name(report, &["id"]).unwrap_or_else(|| format!("{node} report"));
        let words = marks::shown(&typed(report), &report["metadata"]);
        if !words.trim().is_empty() && mapping[&id].is_null() && seen.insert(id.clone()) {
            reports.insert(*node, (id, words));
        }
    }
    reports
}

fn file_names(message: &Value) -> Vec<&str> {
    list(&message["metadata"]["attachments"]).iter().filter_map(|file| file["name"].as_str()).collect()
}

/// How many pictures it has, which are only pointers in an export.
fn pointers(message: &Value) -> usize {
    let parts = list(&message["content"]["parts"]).iter();
    parts.filter(|part| part["content_type"] == "image_asset_pointer").count()
}

/// Typed text, and the transcripts of speech.
fn typed(message: &Value) -> String {
    let content = &message["content"];
    let parts = list(&content["parts"]).iter().chain([content]);
    let pieces: Vec<_> = parts
        .filter_map(|part| part.as_str().or(part["text"].as_str()))
        .filter(|part| !part.is_empty())
        .collect();
    pieces.join("\n")
}

fn words(message: &Value) -> String {
    let typed = typed(message);
    if message["author"]["role"] != "assistant" {
        return typed;
    }
    let call = is_canvas(message).then(|| serde_json::from_str(&typed).ok()).flatten();
    marks::shown(&call.as_ref().map_or(typed, canvas), &message["metadata"])
}

/// A new document with its name, the new text of an edit, or comments. An edit's pattern only says where it goes.
fn canvas(call: &Value) -> String {
    let edits = list(&call["updates"]).iter().map(|update| &update["replacement"]);
    let comments = list(&call["comments"]).iter().map(|comment| &comment["comment"]);
    let fields: Vec<_> = [&call["name"], &call["content"]].into_iter().chain(edits).chain(comments).collect();
    if !fields.iter().any(|field| field.is_string()) {
        return widgets::words(call);
    }
    let pieces: Vec<_> = fields.into_iter().map(text).filter(|piece| !piece.is_empty()).collect();
    pieces.join("\n\n")
}
