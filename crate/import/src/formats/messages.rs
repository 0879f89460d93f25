//! OpenAI-style messages, which seldom have ids.
//!
//! A message's id then stands for all that was said up to it. So a log that has grown keeps its ids, and the
//! second "yes" of a conversation is not taken for the first.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use xxhash_rust::xxh64::xxh64;

use super::{fitting, list, metadata, name, text, title};
use crate::batch::{Sink, digest, label};
use crate::time::Time;
use crate::{Format, Result};

const TIMES: [&str; 8] =
    ["at", "timestamp", "created_at", "createdAt", "create_time", "created", "time", "date"];
const CONVERSATIONS: [&str; 6] =
    ["conversation", "conversation_id", "conversationId", "thread_id", "session_id", "chat_id"];
/// What `add` keeps beside the content. `tests/node/import.test.js` holds the two to each other.
const KEPT: [&str; 14] = [
    "speaker",
    "name",
    "place",
    "tool_calls",
    "tool_call_id",
    "function_call",
    "parsed",
    "refusal",
    "annotations",
    "audio",
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "providerOptions",
];
/// A shorter id, such as "1" or "msg-2", is likely to be used by other files too.
const UNIQUE_ID_BYTES: usize = 16;
const MOST_WAITING: usize = 8;

#[derive(Default)]
pub struct Messages {
    /// For each conversation, the digest of its messages so far.
    chains: BTreeMap<String, String>,
    /// How many unnamed conversations had each opening.
    openings: BTreeMap<String, usize>,
    /// For the first turn of each named list of messages, the digest that its chain began with.
    first_turns: BTreeMap<String, String>,
    /// For each of the file's own ids, the first message that had it. Both are hashed, as there may be millions.
    owners: BTreeMap<u64, u64>,
    current: Current,
}

#[derive(Default)]
struct Current {
    id: Option<String>,
    title: String,
    latest: Option<Time>,
    /// Instructions. Many conversations share them, so an unnamed one is named only by what comes next.
    waiting: Vec<Value>,
}

impl Messages {
    pub fn conversation(&mut self, item: &Value, line: usize, sink: &mut Sink) -> Result<()> {
        self.end(sink);
        let title = title(&name(item, &["title", "name"]).unwrap_or_default()).to_owned();
        let id = name(item, &CONVERSATIONS).or_else(|| name(item, &["id"])).map(fitting);
        let (messages, began) = (list(&item["messages"]), time(item));
        let latest = began.clone().unwrap_or(None);
        if let Some(id) = &id {
            self.resume(id, messages, latest.as_ref());
        }
        self.current = Current { id, title, latest, waiting: Vec::new() };
        for message in messages {
            match &began {
                _ if !message["role"].is_string() => sink.unreadable(line, "a message has no role.")?,
                Err(value) if matches!(time(message), Ok(None)) => {
                    sink.skip("unreadable_time", label(&self.current.title, value));
                }
                _ => self.message(message, sink),
            }
        }
        self.end(sink);
        Ok(())
    }

    pub fn message(&mut self, message: &Value, sink: &mut Sink) {
        if let Some(id) = name(message, &CONVERSATIONS).map(fitting).or_else(|| self.current.id.clone()) {
            return self.store(message, &id, sink);
        }
        self.current.waiting.push(message.clone());
        if !matches!(role(message).as_str(), "system" | "developer")
            || self.current.waiting.len() == MOST_WAITING
        {
            self.open(sink);
        }
    }

    pub fn end(&mut self, sink: &mut Sink) {
        self.open(sink);
        self.current = Current::default();
    }

    /// Sets where the chain of these messages begins. A log of requests repeats a conversation each time that it
    /// grows, so a list that goes on from an earlier one's first turn begins where that did. Any other is new.
    fn resume(&mut self, conversation: &str, messages: &[Value], began: Option<&Time>) {
        let (mut turn, mut repeated) = (conversation.to_owned(), None);
        let mut has_asked = false;
        for message in messages {
            repeated = self.first_turns.get(&turn).or(repeated);
            if role(message) == "user" && std::mem::replace(&mut has_asked, true) {
                break;
            }
            turn = link(&turn, message);
        }
        let start = repeated.cloned().unwrap_or_else(|| {
            let before = self.chains.get(conversation).map_or(conversation, String::as_str);
            // Only this tells one file's "yes" from another's, unless the messages have times of their own.
            match began.filter(|_| messages.first().is_some_and(|first| matches!(time(first), Ok(None)))) {
                Some(began) => digest(&[before, &(began.ms / 1000).to_string()]),
                None => before.to_owned(),
            }
        });
        if has_asked {
            self.first_turns.insert(turn, start.clone());
        }
        self.chains.insert(conversation.to_owned(), start);
    }

    /// Names an unnamed conversation by its opening.
    fn open(&mut self, sink: &mut Sink) {
        let waiting = std::mem::take(&mut self.current.waiting);
        if waiting.is_empty() {
            return;
        }
        let began = self.current.latest.as_ref().map(|time| time.ms.to_string()).unwrap_or_default();
        let opening = waiting.iter().fold(began, |before, message| link(&before, message));
        let count = self.openings.entry(opening.clone()).or_default();
        *count += 1;
        let id = format!("chat:{}", digest(&[&opening, &count.to_string()]));
        waiting.iter().for_each(|message| self.store(message, &id, sink));
        self.current.id = Some(id);
    }

    fn store(&mut self, given: &Value, conversation: &str, sink: &mut Sink) {
        let chain = self.chains.entry(conversation.to_owned()).or_insert_with(|| conversation.to_owned());
        *chain = link(chain, given);
        // A question and its answer may both have the id of their request.
        let own = name(given, &["id"]).filter(|id| id.len() >= UNIQUE_ID_BYTES).map(fitting).filter(|id| {
            let said = xxh64(link("", given).as_bytes(), 0);
            *self.owners.entry(xxh64(id.as_bytes(), 0)).or_insert(said) == said
        });
        let content = content(given);
        let words = content.as_str().or(content[0]["text"].as_str()).unwrap_or_default();
        let Current { title, latest, .. } = &mut self.current;
        match time(given) {
            Ok(time) => *latest = time.or(latest.take()),
            Err(value) => return sink.skip("unreadable_time", label(words, &value)),
        }
        let is_blank = is_empty(content) || content.as_str().is_some_and(|text| text.trim().is_empty());
        if is_blank && list(&given["tool_calls"]).is_empty() && given["refusal"].is_null() {
            return sink.skip("no_text", label(title, text(&given["role"])));
        }
        let mut message = json!({
            "id": own.unwrap_or_else(|| format!("messages:{chain}")),
            "role": role(given),
            "content": content,
            "at": latest.as_ref().map(Time::json),
            "metadata": metadata(Format::Messages, &[("title", title)]),
        });
        for field in KEPT.into_iter().filter(|field| given[field] != "") {
            message[field] = given[field].clone();
        }
        for (key, value) in given["metadata"].as_object().into_iter().flatten() {
            message["metadata"][key] = value.clone();
        }
        sink.message(message, conversation, true, label(title, words));
    }
}

fn content(message: &Value) -> &Value {
    ["content", "parts", "text"]
        .map(|field| &message[field])
        .into_iter()
        .find(|value| !is_empty(value))
        .unwrap_or(&message["content"])
}

fn is_empty(content: &Value) -> bool {
    content.is_null() || content == "" || content.as_array().is_some_and(Vec::is_empty)
}

fn time(item: &Value) -> Result<Option<Time>, String> {
    Time::with_date(item, &TIMES)
}

fn role(message: &Value) -> String {
    match text(&message["role"]).trim().to_ascii_lowercase().as_str() {
        "human" => "user",
        "ai" | "model" | "bot" => "assistant",
        "function" => "tool",
        other => other,
    }
    .to_owned()
}

/// The digest of what came before and this message. The spelling of its time plays no part.
fn link(before: &str, message: &Value) -> String {
    let time = time(message).ok().flatten().map(|time| (time.ms / 1000).to_string());
    digest(&[before, &role(message), &content(message).to_string(), &time.unwrap_or_default()])
}
