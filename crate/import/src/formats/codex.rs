//! Codex: a log is a header, and then what the model was sent (items) and what the person was shown (events).
//!
//! A turn is there as both. Events are read, since items also hold injected text. Items are read only in a log that
//! has no events, such as one in the first layout, whose lines are bare items with no times.
//!
//! A fork copies its parent's header and lines under new times, and messages have no ids. So a message is known by
//! the session that the forks began from, its words, the words before it, and how often that pair has occurred.

use std::collections::HashSet;

use serde_json::Value;

use super::{Chat, Repeats, Said, fitting, list, text, title, typed};
use crate::Format;
use crate::batch::{Sink, digest, label};
use crate::time::Time;

const ENVELOPES: [&str; 5] = ["session_meta", "response_item", "event_msg", "turn_context", "compacted"];
/// An event follows its item at once. After so many items with none, the log is taken to have no events.
const MOST_WAITING: usize = 50;

pub fn is_line(item: &Value) -> bool {
    ENVELOPES.contains(&text(&item["type"])) && item["payload"].is_object()
        || is_bare_header(item)
        || item["record_type"] == "state" && item.as_object().is_some_and(|fields| fields.len() == 1)
}

fn is_bare_header(item: &Value) -> bool {
    const FIELDS: [&str; 6] = ["id", "timestamp", "instructions", "git", "cwd", "model_provider"];
    item["id"].is_string()
        && item["timestamp"].is_string()
        && FIELDS[2..].iter().any(|field| item.get(field).is_some())
        && item.as_object().is_some_and(|fields| fields.keys().all(|field| FIELDS.contains(&field.as_str())))
}

struct Turn {
    role: &'static str,
    words: String,
    time: Option<Time>,
}

#[derive(Default, PartialEq)]
enum Reading {
    #[default]
    Undecided,
    Events,
    Items,
}

#[derive(Default)]
pub struct Log {
    session: String,
    /// The sessions that this one was forked from, and the oldest of them, or else this one.
    ancestors: HashSet<String>,
    root: String,
    is_subagent: bool,
    project: String,
    branch: String,
    began: Option<Time>,
    latest: Option<Time>,
    reading: Reading,
    /// The turns among the items, while it is undecided.
    waiting: Vec<Turn>,
    previous: String,
    repeats: Repeats,
}

impl Log {
    pub fn line(&mut self, line: &Value, sink: &mut Sink) {
        let (kind, time) = (text(&line["type"]), Time::of(line, &["timestamp"]));
        let body = if line["payload"].is_object() { &line["payload"] } else { line };
        if kind == "session_meta" || is_bare_header(line) {
            return self.header(body, time.unwrap_or(None), sink);
        }
        if let Ok(Some(time)) = &time {
            self.latest = Some(time.clone());
        }
        if kind == "turn_context" && body["cwd"].is_string() {
            self.project = title(text(&body["cwd"])).to_owned();
        }
        let spoken = match kind {
            _ if self.is_subagent => None,
            "event_msg" if self.reading != Reading::Items => event(body),
            "response_item" | "message" if self.reading != Reading::Events => item(body),
            _ => None,
        };
        let Some((role, texts)) = spoken else {
            let kind = body["type"].as_str().or(line["type"].as_str());
            return sink.skip("hidden", label("", kind.unwrap_or("state")));
        };
        if self.project.is_empty() {
            // The first layout names the folder only to the model.
            self.project = title(texts.iter().find_map(|text| folder(text)).unwrap_or_default()).to_owned();
        }
        let words = if role == "user" { typed::words(texts.iter().copied()) } else { texts.join("\n\n") };
        if words.trim().is_empty() {
            let example = texts.iter().find(|text| !text.trim().is_empty());
            return sink.skip(example.map_or("no_text", |_| "hidden"), label("", example.unwrap_or(&role)));
        }
        if let Err(value) = time {
            return sink.skip("unreadable_time", label("", &value));
        }
        let turn = Turn { role, words, time: self.latest.clone() };
        if kind == "event_msg" {
            self.reading = Reading::Events;
            self.waiting.drain(..).for_each(|_| sink.skip("hidden", "message".to_owned()));
        }
        self.waiting.push(turn);
        if self.reading == Reading::Undecided && self.waiting.len() == MOST_WAITING {
            self.reading = Reading::Items;
        }
        if self.reading != Reading::Undecided {
            self.release(sink);
        }
    }

    /// Stores the turns that wait.
    pub fn release(&mut self, sink: &mut Sink) {
        for Turn { role, words, time } in std::mem::take(&mut self.waiting) {
            let said = digest(&[role, &words]);
            if self.session.is_empty() {
                // The log has lost its header.
                self.session = digest(&[&said, &time.as_ref().map_or(0, |time| time.ms).to_string()]);
                self.root = self.session.clone();
            }
            let id = &self.repeats.numbered(&[&self.root, &self.previous, &said]);
            self.previous = said;
            let chat = Chat { format: Format::Codex, id: self.session.clone(), title: "", latest: time };
            let about = &[("project", self.project.as_str()), ("branch", self.branch.as_str())];
            chat.say(Said { id, role, words: &words, about, ..Said::default() }, sink);
        }
    }

    fn header(&mut self, header: &Value, time: Option<Time>, sink: &mut Sink) {
        let id = fitting(text(&header["id"]).to_owned());
        let has_spoken = !self.previous.is_empty() || !self.waiting.is_empty();
        // A header is also written again when it changes. Where logs were joined, the time goes back instead.
        let ms = |time: &Option<Time>| time.as_ref().map(|time| time.ms);
        let is_update = id == self.session && ms(&time) > ms(&self.began);
        let is_copy = self.ancestors.contains(&id) && (!has_spoken || ms(&time) >= ms(&self.latest));
        if !is_update && !is_copy {
            self.release(sink);
            *self = Self {
                session: id.clone(),
                root: id,
                is_subagent: !header["source"]["subagent"].is_null()
                    || !header["source"]["internal"].is_null(),
                project: title(text(&header["cwd"])).to_owned(),
                branch: title(text(&header["git"]["branch"])).to_owned(),
                began: time.clone(),
                latest: time,
                ..Self::default()
            };
        }
        if let Some(parent) = header["forked_from_id"].as_str().map(|id| fitting(id.to_owned()))
            && self.ancestors.insert(parent.clone())
        {
            self.root = parent;
        }
    }
}

type Spoken<'a> = Option<(&'static str, Vec<&'a str>)>;

fn event(event: &Value) -> Spoken<'_> {
    let item = &event["item"];
    match (text(&event["type"]), text(&item["type"])) {
        ("user_message", _) if matches!(text(&event["kind"]), "" | "plain") => {
            Some(("user", vec![text(&event["message"])]))
        }
        ("agent_message", _) => Some(("assistant", vec![text(&event["message"])])),
        ("item_completed", "UserMessage") => Some(("user", texts(item))),
        ("item_completed", "AgentMessage") => Some(("assistant", texts(item))),
        ("item_completed", "Plan") => Some(("assistant", vec![text(&item["text"])])),
        _ => None,
    }
}

fn item(item: &Value) -> Spoken<'_> {
    let role = ["user", "assistant"].into_iter().find(|role| item["role"] == *role)?;
    Some((role, texts(item)))
}

fn texts(item: &Value) -> Vec<&str> {
    let parts = list(&item["content"]).iter().filter_map(|part| part["text"].as_str());
    item["content"].as_str().into_iter().chain(parts).collect()
}

fn folder(text: &str) -> Option<&str> {
    let context = text.strip_prefix("<environment_context>")?;
    let (_, rest) =
        context.split_once("<cwd>").or_else(|| context.split_once("Current working directory: "))?;
    rest.split(['<', '\n']).next()
}
