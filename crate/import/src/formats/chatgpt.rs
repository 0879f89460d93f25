//! ChatGPT: a conversation is a tree, of which the user kept one branch.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Chat, branch, fitting, list, name, text, title};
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

    for id in &way {
        let message = &mapping[id]["message"];
        let (role, words) = (text(&message["author"]["role"]), words(message));
        if !is_shown(message) {
            // Every tree starts with empty nodes, which are nobody's messages.
            if message.is_object() && (role != "system" || !words.is_empty()) {
                chat.skip("hidden", &words, sink);
            }
        } else if words.trim().is_empty() {
            chat.skip("no_text", "", sink);
        } else if chat.reaches(message, "create_time", sink) {
            chat.say(id, role, &words, None, sink);
        }
    }
    let kept: BTreeSet<_> = way.into_iter().collect();
    for (_, node) in nodes().filter(|(id, node)| !kept.contains(id.as_str()) && is_shown(&node["message"])) {
        chat.skip("other_branch", &words(&node["message"]), sink);
    }
}

/// Not instructions, reasoning, or what tools were asked and answered.
fn is_shown(message: &Value) -> bool {
    let kind = text(&message["content"]["content_type"]);
    matches!(text(&message["author"]["role"]), "user" | "assistant")
        && matches!(text(&message["recipient"]), "all" | "")
        && message["metadata"]["is_visually_hidden_from_conversation"] != true
        && !matches!(
            kind,
            "thoughts" | "reasoning_recap" | "user_editable_context" | "model_editable_context"
        )
}

/// Typed text, and the transcripts of speech. Pictures and sound are only pointers in an export.
fn words(message: &Value) -> String {
    let content = &message["content"];
    let parts = list(&content["parts"]).iter().chain([content]);
    let pieces: Vec<_> = parts
        .filter_map(|part| part.as_str().or(part["text"].as_str()))
        .filter(|part| !part.is_empty())
        .collect();
    let words = pieces.join("\n");
    if message["author"]["role"] != "assistant" {
        return words;
    }
    let words = replace_marks(&words, ['【', '】'], |inside| inside.contains('†').then(String::new));
    let words = replace_marks(&words, ['\u{e200}', '\u{e201}'], |inside| Some(shown_as(inside)));
    words.replace(|c| ('\u{e200}'..='\u{e206}').contains(&c), "")
}

/// A widget is its kind and its arguments. An entity or a link shows a name, and a citation nothing.
fn shown_as(widget: &str) -> String {
    let mut parts = widget.split('\u{e202}');
    match (parts.next(), parts.next()) {
        (Some("entity" | "product_entity"), Some(json)) => {
            serde_json::from_str::<Value>(json).map(|entity| text(&entity[1]).to_owned()).unwrap_or_default()
        }
        (Some("link_title" | "url"), Some(name)) => name.to_owned(),
        _ => String::new(),
    }
}

fn replace_marks(words: &str, [open, close]: [char; 2], replace: fn(&str) -> Option<String>) -> String {
    let mut pieces = words.split(open);
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(close).and_then(|(inside, after)| Some((replace(inside)?, after))) {
            Some((shown, after)) => result.extend([&shown, after]),
            None => {
                result.push(open);
                result.push_str(piece);
            }
        }
    }
    result
}
