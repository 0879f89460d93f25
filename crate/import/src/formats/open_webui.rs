//! Open WebUI: a chat is a tree of messages, of which `currentId` names the leaf that the user kept.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Chat, Said, branch, fitting, list, name, text, title};
use crate::Format;
use crate::batch::{Sink, digest};
use crate::time::Time;

/// The types of the `<details>` in which a reply shows its work. Any other is the model's own Markdown.
const WORK: [&str; 3] = [" type=\"reasoning\"", " type=\"tool_calls\"", " type=\"code_interpreter\""];

pub fn is_chat(item: &Value) -> bool {
    let chat = &item["chat"];
    let history = &body(item)["history"];
    history["messages"].is_object() && (chat.is_object() || history.get("currentId").is_some())
        || chat["messages"].is_array() && chat["models"].is_array()
}

/// The first exports have no wrapper around a chat.
fn body(item: &Value) -> &Value {
    if item["chat"].is_object() { &item["chat"] } else { item }
}

pub fn conversation(item: &Value, sink: &mut Sink) {
    let (body, user) = (body(item), name(item, &["user_id"]));
    let (kept, others) = messages(body);
    let heading = title(item["title"].as_str().unwrap_or(text(&body["title"])));
    let id = name(item, &["id"]).map(fitting).unwrap_or_else(|| {
        digest(&[&kept
            .first()
            .map(|(id, message)| format!("{id} {}", message["content"]))
            .unwrap_or_default()])
    });
    let latest = Time::of(item, &["created_at", "timestamp"]).unwrap_or(None);
    let mut chat = Chat { format: Format::OpenWebUi, id, title: heading, latest };

    // An admin's export has a copy of each shared chat, under a user that does not exist.
    let is_copy = user.as_ref().is_some_and(|user| user.starts_with("shared-"));
    let all = 0..kept.len() + others.len();
    if is_copy {
        return all.for_each(|_| sink.skip("hidden", "A shared copy of a chat".to_owned()));
    } else if !sink.admits(user.clone()) {
        return all
            .for_each(|_| sink.skip("other_user", title(user.as_deref().unwrap_or_default()).to_owned()));
    }
    others.into_iter().for_each(|message| chat.skip("other_branch", &words(message).0, sink));
    for (id, message) in &kept {
        let (role, (words, steps)) = (text(&message["role"]), words(message));
        let uploads = list(&message["files"]);
        let files: Vec<_> = uploads.iter().filter_map(|file| file["name"].as_str()).collect();
        if role.is_empty() {
            chat.skip("unreadable", &words, sink);
        } else if !matches!(role, "user" | "assistant")
            || [item, message].iter().any(|it| it["meta"]["internal"] == true)
        {
            chat.skip("hidden", &words, sink);
        } else if words.trim().is_empty() {
            chat.skip(if steps > 0 { "hidden" } else { "no_text" }, &files.join(", "), sink);
        } else if chat.reaches(message, "timestamp", sink) {
            sink.notes.files += uploads.len();
            sink.notes.steps += steps;
            chat.say(Said { id, role, words: &words, files, ..Said::default() }, sink);
        }
    }
}

/// The branch that the user kept, with each message's id, and the other messages.
fn messages(chat: &Value) -> (Vec<(String, &Value)>, Vec<&Value>) {
    let Some(tree) = chat["history"]["messages"].as_object().filter(|tree| !tree.is_empty()) else {
        let listed = list(&chat["messages"]).iter().enumerate();
        let with_id =
            |(n, message): (usize, _)| (name(message, &["id"]).unwrap_or_else(|| n.to_string()), message);
        return (listed.map(with_id).collect(), Vec::new());
    };
    let parents: BTreeMap<_, _> =
        tree.iter().map(|(id, message)| (id.as_str(), text(&message["parentId"]))).collect();
    let current = chat["history"]["currentId"].as_str().filter(|id| parents.contains_key(id));
    let newest_leaf = || {
        let inner: BTreeSet<_> = parents.values().collect();
        let leaves = parents.keys().filter(|id| !inner.contains(id));
        leaves
            .max_by_key(|id| Time::of(&tree[**id], &["timestamp"]).unwrap_or(None).map(|time| time.ms))
            .copied()
    };
    let way = current.or_else(newest_leaf).map(|leaf| branch(leaf, &parents)).unwrap_or_default();
    let on_way: BTreeSet<_> = way.iter().copied().collect();
    let others = tree.iter().filter(|(id, _)| !on_way.contains(id.as_str())).map(|(_, message)| message);
    (way.iter().map(|id| ((*id).to_owned(), &tree[*id])).collect(), others.collect())
}

/// What a message says, and how many steps of work were left out of it.
fn words(message: &Value) -> (String, usize) {
    let content = match &message["content"] {
        Value::String(content) => content.clone(),
        parts => prose([parts]),
    };
    if message["role"] != "assistant" {
        return (content, 0);
    }
    let (words, steps) = without_work(&content);
    let output = list(&message["output"]);
    if !words.is_empty() || output.is_empty() {
        return (words, steps);
    }
    let said = output.iter().filter(|item| item["type"] == "message").map(|item| &item["content"]);
    let is_step = |item: &&Value| !matches!(text(&item["type"]), "message" | "function_call_output");
    (prose(said), output.iter().filter(is_step).count())
}

fn prose<'a>(contents: impl IntoIterator<Item = &'a Value>) -> String {
    let texts = contents.into_iter().flat_map(list).map(|part| text(&part["text"]).trim());
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// The reply is Markdown, which an HTML parser would change. A block that was stopped has no end.
fn without_work(reply: &str) -> (String, usize) {
    let thought = reply.trim_start().strip_prefix("<think>");
    let reply = thought.map_or(reply, |rest| rest.split_once("</think>").map_or("", |parts| parts.1));
    let mut pieces = reply.split("<details");
    let (mut words, mut steps) =
        (pieces.next().unwrap_or_default().to_owned(), usize::from(thought.is_some()));
    for piece in pieces {
        if WORK.iter().any(|kind| piece.starts_with(kind)) {
            words.push_str(piece.split_once("</details>").map_or("", |parts| parts.1));
            steps += 1;
        } else {
            words.extend(["<details", piece]);
        }
    }
    (words.trim().to_owned(), steps)
}
