//! Lists of messages, which seldom have ids.
//!
//! A message is then known by its key: what it says, when, and how often the conversation has said that before. So
//! the second "yes" is not taken for the first, and correcting one message leaves the ids of the others alone.
//! Only the engine can tell whether a conversation with no name is one that it holds, so it is sent the first keys.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use xxhash_rust::xxh64::xxh64;

use super::chain::{Chains, link, link_parts};
use super::{fitting, list, metadata, name, text, title};
use crate::batch::{Sink, digest, label};
use crate::split::ITEM_BYTES;
use crate::time::Time;
use crate::{Format, Result};

const TIMES: [&str; 8] =
    ["at", "timestamp", "created_at", "createdAt", "create_time", "created", "time", "date"];
const CONVERSATIONS: [&str; 6] =
    ["conversation", "conversation_id", "conversationId", "thread_id", "session_id", "chat_id"];
/// Fields whose text makes a message with no content worth keeping.
const SPEAKING: [&str; 5] = ["refusal", "thinking", "reasoning", "reasoning_content", "tool_call_id"];
/// An item that has a `type` and one of these is a message too, such as a call in OpenAI's Responses.
const ITEM_FIELDS: [&str; 7] = ["call_id", "content", "output", "summary", "arguments", "action", "kwargs"];
/// A shorter id, such as "1" or "msg-2", is likely to be used by other files too.
const UNIQUE_ID_BYTES: usize = 16;
/// The most keys that the engine takes in an opening.
const OPENING: usize = 200;
/// How much of their messages goes with them, for the engine to tell a correction by. Each batch repeats it.
const OPENING_BYTES: usize = 256 << 10;
/// The engine's limit on the text of a message.
const TEXT_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Messages {
    chains: Chains,
    /// The key that each link of a chain was given, and how often each thing was said. As with `owners`, all are
    /// looked up by hash, since there may be millions.
    keys: HashMap<u64, String>,
    counts: HashMap<u64, u32>,
    /// For each of the file's own ids, the first message that had it.
    owners: HashMap<u64, u64>,
    /// For each named conversation, the digests of its first two messages after the instructions.
    starts: HashMap<u64, Vec<String>>,
    /// The keys in the openings so far.
    opened: HashSet<u64>,
    /// For each chain, the stated or former id of its latest message with a role and content. An item with less may
    /// never have been stored for the user to erase, so it shares that message's fate.
    spoken: HashMap<u64, String>,
    current: Current,
}

#[derive(Default)]
struct Current {
    name: Option<String>,
    title: String,
    /// The time beside the list, and that of the latest message.
    began: Option<Time>,
    latest: Option<Time>,
    /// With no name: the first messages, until the engine has been told of them.
    waiting: Vec<Value>,
    waiting_bytes: usize,
    is_open: bool,
    /// The name of their chain.
    chain: Option<String>,
}

/// A message that is ready for the engine, but for its conversation.
struct Ready {
    record: Value,
    key: String,
    timed: bool,
    /// Its own time, as its chain has it.
    second: Option<String>,
    /// The links of its chain that no opening tells of, since the message before.
    skipped: Vec<[String; 3]>,
    label: String,
}

fn hash(text: &str) -> u64 {
    xxh64(text.as_bytes(), 0)
}

impl Messages {
    pub fn conversation(&mut self, item: &Value, line: usize, sink: &mut Sink) -> Result<()> {
        self.end(sink);
        let title = title(&name(item, &["title", "name"]).unwrap_or_default()).to_owned();
        let name = name(item, &CONVERSATIONS).or_else(|| name(item, &["id"])).map(fitting);
        let (messages, began) = (list(&item["messages"]), time(item));
        let latest = began.clone().unwrap_or(None);
        if let Some(name) = &name {
            self.chains.resume(name, messages, latest.as_ref());
        }
        self.current = Current { name, title, began: latest.clone(), latest, ..Current::default() };
        for message in messages {
            match &began {
                _ if !is_message(message) => sink.unreadable(line, "a message has no role.")?,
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
        if let Some(name) = name(message, &CONVERSATIONS).map(fitting).or_else(|| self.current.name.clone()) {
            self.store_named(message, &name, sink);
        } else if let Some(chain) = self.current.chain.clone().filter(|_| self.current.is_open) {
            if let Some(ready) = self.ready(message, &chain, sink) {
                ready.store_unnamed(sink);
            }
        } else {
            let Current { waiting, waiting_bytes, .. } = &mut self.current;
            waiting.push(message.clone());
            *waiting_bytes += message.to_string().len();
            if waiting.len() == OPENING || *waiting_bytes > ITEM_BYTES {
                self.open(sink);
            }
        }
    }

    pub fn end(&mut self, sink: &mut Sink) {
        self.open(sink);
        self.current = Current::default();
    }

    fn store_named(&mut self, given: &Value, conversation: &str, sink: &mut Sink) {
        let Some(ready) = self.ready(given, conversation, sink) else { return };
        let starts = self.starts.entry(hash(conversation)).or_default();
        if starts.len() < 2 && !is_instruction(given) && ready.fits() {
            starts.push(digest(&[&said(given)]));
        }
        let Ready { mut record, key, timed, label, .. } = ready;
        if record["id"].is_null() {
            // With no times, only its start tells a file that continues a conversation from a copy of an earlier one.
            let starts = if timed || is_instruction(given) { &[] } else { &starts[..] };
            let id = |start: &str| Value::from(format!("messages:{}", digest(&[conversation, start, &key])));
            record["id"] = id(starts.first().map_or("", String::as_str));
            // An earlier import began with the second message if it had to skip the first.
            if let (Some(second), Some(formerly)) = (starts.get(1), record["formerly"].as_array_mut()) {
                formerly.push(id(second));
            }
        }
        record["options"]["conversation"] = conversation.into();
        sink.record(record, label);
    }

    /// Tells the engine how the conversation with no name begins, and sends the messages that waited for that.
    fn open(&mut self, sink: &mut Sink) {
        let waiting = std::mem::take(&mut self.current.waiting);
        if waiting.is_empty() {
            return;
        }
        let Current { chain, began, .. } = &mut self.current;
        let chain = chain.get_or_insert_with(|| self.chains.open(&waiting, began.as_ref())).clone();
        let (mut ready, mut skipped) = (Vec::new(), Vec::new());
        for message in waiting {
            let mut one = self.ready(&message, &chain, sink);
            match one.as_mut().filter(|one| one.fits() && one.second.is_some()) {
                Some(one) => one.skipped = std::mem::take(&mut skipped),
                None => skipped.extend(message["role"].is_string().then(|| link_parts(&message))),
            }
            ready.extend(one);
        }
        let mut told: Vec<_> = ready.iter().filter(|ready| ready.fits()).collect();
        if told.is_empty() {
            told.extend(ready.first());
        }
        let mut room = OPENING_BYTES;
        let tell = |ready: &Ready| ready.in_opening(!self.opened.insert(hash(&ready.key)), &mut room);
        let messages: Vec<_> = told.into_iter().map(tell).collect();
        (self.current.is_open, self.current.waiting_bytes) = (!messages.is_empty(), 0);
        sink.open(json!({ "messages": messages, "formerly": chain }));
        ready.into_iter().for_each(|ready| ready.store_unnamed(sink));
    }

    /// Gives `None` for a message that it has skipped.
    fn ready(&mut self, given: &Value, chain: &str, sink: &mut Sink) -> Option<Ready> {
        let position = self.chains.extend(chain, given);
        // A question and its answer may both have the id of their request.
        let own = name(given, &["id"]).filter(|id| id.len() >= UNIQUE_ID_BYTES).map(fitting).filter(|id| {
            let said = hash(&link("", given));
            *self.owners.entry(hash(id)).or_insert(said) == said
        });
        let content = content(given);
        let words = content.as_str().or(content[0]["text"].as_str()).unwrap_or_default();
        let Current { title, began, latest, .. } = &mut self.current;
        let own_time =
            time(given).map_err(|value| sink.skip("unreadable_time", label(words, &value))).ok()?;
        *latest = own_time.clone().or(latest.take());
        let is_blank = is_empty(content) || content.as_str().is_some_and(|text| text.trim().is_empty());
        let has_role = given["role"].is_string();
        if is_blank && has_role && !speaks_beside_content(given) {
            sink.skip("no_text", label(title, text(&given["role"])));
            return None;
        }
        let mut message = for_add(given);
        message["at"] = latest.as_ref().map(Time::json).into();
        message["metadata"] = metadata(Format::Messages, &[("title", title)]);
        for (key, value) in given["metadata"].as_object().into_iter().flatten() {
            message["metadata"][key] = value.clone();
        }

        let mut record = sink.message(message, None, true);
        if has_role && !is_blank {
            self.spoken.insert(hash(chain), own.clone().unwrap_or_else(|| format!("messages:{position}")));
        } else if let Some(before) = self.spoken.get(&hash(chain)) {
            record["partOf"] = json!([before]);
        }
        let time = own_time.as_ref().or(began.as_ref());
        let key = if let Some(id) = own {
            let key = digest(&[&id]);
            record["id"] = id.into();
            key
        } else {
            record["formerly"] = json!([format!("messages:{position}")]);
            let key = self.keys.entry(hash(&position)).or_insert_with(|| {
                let second = time.map(|time| (time.ms / 1000).to_string()).unwrap_or_default();
                let said = digest(&[&said(given), &second]);
                let count = self.counts.entry(hash(&digest(&[chain, &said]))).or_default();
                *count += 1;
                digest(&[&said, &count.to_string()])
            });
            key.clone()
        };
        // Many conversations may share their instructions, time and all.
        let timed = time.is_some_and(Time::has_time_of_day) && !is_instruction(given);
        let second = has_role.then(|| own_time.map(|time| (time.ms / 1000).to_string()).unwrap_or_default());
        Some(Ready { record, key, timed, second, skipped: Vec::new(), label: label(title, words) })
    }
}

impl Ready {
    /// A conversation must not be known by a text that the engine refuses, and that the user will shorten.
    fn fits(&self) -> bool {
        text(&self.record["message"]["content"]).len() <= TEXT_BYTES
    }

    /// The message itself goes along if there is `room` for it.
    fn in_opening(&self, recurs: bool, room: &mut usize) -> Value {
        let Self { record, key, timed, second, skipped, .. } = self;
        let left = room.checked_sub(record["message"].to_string().len() + json!(skipped).to_string().len());
        *room = left.unwrap_or(*room);
        json!({
            "key": key,
            "id": record["id"],
            "formerly": record["formerly"][0],
            "timed": timed,
            "second": second,
            "skipped": left.map_or(&[][..], |_| skipped),
            "recurs": recurs,
            "message": left.map(|_| &record["message"]),
        })
    }

    fn store_unnamed(mut self, sink: &mut Sink) {
        self.record["key"] = self.key.into();
        sink.record(self.record, self.label);
    }
}

/// A message, an item, or a provider's whole response.
pub fn is_message(item: &Value) -> bool {
    let is_item = item["type"].is_string() && ITEM_FIELDS.iter().any(|field| !item[field].is_null());
    let inner = [item, &item["message"], &item["choices"][0]["message"], &item["candidates"][0]["content"]];
    is_item || inner.iter().any(|message| message["role"].is_string())
}

fn speaks_beside_content(message: &Value) -> bool {
    let mut fields = message.as_object().into_iter().flatten().filter(|(field, _)| !is_ours(field));
    fields.any(|(field, value)| match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(inner) => !inner.is_empty(),
        _ => SPEAKING.contains(&field.as_str()) && !text(value).is_empty(),
    })
}

/// The message whole, with its role and content where `add` looks for them.
fn for_add(given: &Value) -> Value {
    let mut fields = given.as_object().cloned().unwrap_or_default();
    // A provider's item needs its id to be sent again.
    fields.retain(|field, value| match field.as_str() {
        "id" => given["type"].is_string(),
        "speaker" | "name" => *value != "",
        field => !is_ours(field),
    });
    if given["role"].is_string() {
        // `add` knows these, and keeps the provider's word.
        let is_providers = given["role"] == "model" || given["role"] == "function";
        fields.insert("role".into(), if is_providers { given["role"].clone() } else { role(given).into() });
    }
    if !is_empty(&given["content"]) || is_empty(&given["parts"]) {
        let is_text = is_empty(&given["content"]) && !is_empty(&given["text"]);
        let text = if is_text { fields.shift_remove("text") } else { None };
        fields.extend(
            text.or_else(|| given.get("content").cloned()).map(|content| ("content".into(), content)),
        );
    }
    fields.into()
}

pub fn is_instruction(message: &Value) -> bool {
    matches!(role(message).as_str(), "system" | "developer")
}

/// Its content, or if it has none, the fields that stand in for that, such as its calls.
fn said(message: &Value) -> String {
    if !is_empty(content(message)) {
        return content(message).to_string();
    }
    let fields = message.as_object().into_iter().flatten().filter(|(field, _)| !is_ours(field));
    fields.map(|(field, value)| format!("{field}:{value}")).collect()
}

/// The fields that the importer reads itself.
fn is_ours(field: &str) -> bool {
    ["role", "content", "id", "metadata"].iter().chain(&TIMES).chain(&CONVERSATIONS).any(|own| *own == field)
}

pub fn content(message: &Value) -> &Value {
    ["content", "parts", "text"]
        .map(|field| &message[field])
        .into_iter()
        .find(|value| !is_empty(value))
        .unwrap_or(&message["content"])
}

fn is_empty(content: &Value) -> bool {
    content.is_null() || content == "" || content.as_array().is_some_and(Vec::is_empty)
}

pub fn time(item: &Value) -> Result<Option<Time>, String> {
    Time::with_date(item, &TIMES)
}

pub fn role(message: &Value) -> String {
    match text(&message["role"]).trim().to_ascii_lowercase().as_str() {
        "human" => "user",
        "ai" | "model" | "bot" => "assistant",
        "function" => "tool",
        other => other,
    }
    .to_owned()
}
