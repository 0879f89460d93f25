//! Tells what each item of a JSON file is by its fields, and holds what the formats share.

mod chain;
mod chatgpt;
mod claude;
mod claude_code;
mod codex;
pub mod gemini;
pub mod histories;
pub mod kindle;
mod marks;
mod mem0;
mod messages;
mod open_webui;
mod sillytavern;
mod typed;
mod widgets;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Value, json};

use crate::batch::{NAME_BYTES, Sink, digest, label};
use crate::split::Item;
use crate::time::Time;
use crate::{Error, Format, Result};

/// The fields under which a list is wrapped.
const WRAPPERS: [&str; 4] = ["results", "memories", "conversations", "data"];

#[derive(Default)]
pub struct Items {
    messages: messages::Messages,
    histories: histories::Histories,
}

impl Items {
    pub fn read(&mut self, item: Item, sink: &mut Sink) -> Result<()> {
        match item {
            Item::Value { line, value } => return self.value(&value, line, sink),
            Item::Unreadable { line } => return sink.unreadable(line, "it is not valid JSON."),
            Item::TooLarge { line } => {
                sink.skip("too_large", format!("Line {line}: it is over 64 MiB or 2,000,000 values."));
            }
            Item::EndOfList => self.end_list(sink),
        }
        Ok(())
    }

    pub fn end_list(&mut self, sink: &mut Sink) {
        self.messages.end(sink);
        self.histories.end(sink);
    }

    /// Whether the items are the lines of a file that a program appends to.
    pub fn is_log(&self) -> bool {
        self.histories.is_log()
    }

    fn value(&mut self, value: &Value, line: usize, sink: &mut Sink) -> Result<()> {
        if is_exported(value) || list(&value["messages"]).iter().any(is_exported) {
            return Err(Error::invalid(format!(
                "Line {line} is from a purrsist export that was reshaped or has lost its start. Import the file as \
                 it was written: one object a line, the first {{\"purrsist\":2}}."
            )));
        } else if list(&value["data_files"]).iter().any(|file| file["export_url"].is_string()) {
            return Err(claude::manifest(value));
        } else if value["mapping"].is_object() {
            sink.detect(Format::ChatGpt)?;
            chatgpt::conversation(value, sink);
        } else if value["chat_messages"].is_array() {
            sink.detect(Format::Claude)?;
            claude::conversation(value, sink);
        } else if self.histories.read(value, sink)? {
            return Ok(());
        } else if value["memory"].is_string() {
            sink.detect(Format::Mem0)?;
            mem0::fact(value, sink);
        } else if value["messages"].is_array() {
            sink.detect(Format::Messages)?;
            self.messages.conversation(value, line, sink)?;
        } else if messages::is_message(value) {
            sink.detect(Format::Messages)?;
            self.messages.message(value, sink);
        } else if let Some(list) =
            value.as_array().or_else(|| WRAPPERS.iter().find_map(|field| value[field].as_array()))
        {
            if value["results"].is_array() && list.is_empty() {
                sink.detect(Format::Mem0)?;
            }
            sink.notes.page(value, list.len());
            self.end_list(sink);
            list.iter().try_for_each(|value| self.value(value, line, sink))?;
            self.end_list(sink);
        } else if value["header"].is_string() && value["products"].is_array() {
            sink.unreadable(line, "it is the activity of another Google product than Gemini Apps.")?;
        } else {
            sink.unreadable(line, "it is no conversation, message or memory.")?;
        }
        Ok(())
    }
}

/// The header or a record of our own export. As plain messages, its records would lose their scopes and get past
/// their tombstones.
fn is_exported(item: &Value) -> bool {
    item["purrsist"].is_number()
        || item["type"].is_string() && !item["knownAt"].is_null() && item["revision"].is_number()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The first of these fields that holds some text or a number.
fn name(item: &Value, fields: &[&str]) -> Option<String> {
    fields.iter().find_map(|field| match &item[field] {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}

/// A name as it is, if the engine takes it.
fn fitting(name: String) -> String {
    if name.len() > NAME_BYTES { digest(&[&name]) } else { name }
}

/// Each message repeats it, so it has a bound.
fn title(text: &str) -> &str {
    &text[..text.floor_char_boundary(NAME_BYTES)]
}

fn metadata(format: Format, fields: &[(&str, &str)]) -> Value {
    let given = fields.iter().copied().filter(|field| !field.1.is_empty());
    [("source", format.name())].into_iter().chain(given).collect()
}

/// The way from a tree's root to `leaf`. A loop of parents ends it.
fn branch<'a>(leaf: &'a str, parents: &BTreeMap<&'a str, &'a str>) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    let up = std::iter::successors(Some(leaf), |id| parents.get(id).copied());
    let mut way: Vec<_> = up.take_while(|id| parents.contains_key(id) && seen.insert(*id)).collect();
    way.reverse();
    way
}

/// Tells equal messages of one log apart.
#[derive(Default)]
struct Repeats(HashMap<String, u32>);

impl Repeats {
    /// An id for these parts, and for how often they have come before.
    fn numbered(&mut self, parts: &[&str]) -> String {
        let key = digest(parts);
        let count = self.0.entry(key.clone()).or_default();
        *count += 1;
        format!("{key} {count}")
    }
}

/// A conversation in a product's own format, which gives each message an id.
struct Chat<'a> {
    format: Format,
    id: String,
    title: &'a str,
    /// Stands in for the time of a message that has none.
    latest: Option<Time>,
}

impl Chat<'_> {
    fn skip(&self, reason: &'static str, words: &str, sink: &mut Sink) {
        sink.skip(reason, label(self.title, words));
    }

    /// Moves on to a message's time, or skips the message if that cannot be read.
    fn reaches(&mut self, message: &Value, field: &str, sink: &mut Sink) -> bool {
        /// Servers' clocks differ by less. Such a reply would otherwise be listed before its question.
        const SKEW_MS: i64 = 60_000;

        match Time::of(message, &[field]) {
            Ok(Some(time)) => {
                if self.latest.as_ref().is_none_or(|latest| !(1..SKEW_MS).contains(&(latest.ms - time.ms))) {
                    self.latest = Some(time);
                }
            }
            Ok(None) => {}
            Err(value) => {
                self.skip("unreadable_time", &value, sink);
                return false;
            }
        }
        true
    }

    fn record_id(&self, id: &str) -> String {
        // These copy messages from one conversation to another, or do not always name the conversation.
        let stands_alone =
            matches!(self.format, Format::ClaudeCode | Format::Codex | Format::SillyTavern | Format::Gemini);
        let within = if stands_alone { "" } else { &self.id };
        format!("{}:{}", self.format.name(), digest(&[within, id]))
    }

    fn say(&self, said: Said, sink: &mut Sink) {
        let Said { id, role, words, speaker, about, attachment, files, part_of } = said;
        let mut metadata = metadata(
            self.format,
            &[&[("title", self.title), ("attachment", attachment.unwrap_or(""))], about].concat(),
        );
        if !files.is_empty() {
            metadata["files"] = files.into_iter().map(title).take(MOST_FILES).collect();
        }
        let message = json!({
            "id": self.record_id(id),
            "role": role,
            "speaker": speaker,
            "content": words,
            "at": self.latest.as_ref().map(Time::json),
            "metadata": metadata,
        });
        let mut record = sink.message(message, Some(&self.id), attachment.is_none());
        if !part_of.is_empty() {
            record["partOf"] = part_of.into_iter().map(|id| self.record_id(id)).collect();
        }
        sink.record(record, label(self.title, words));
    }
}

/// So many names fit into a message's metadata.
const MOST_FILES: usize = 50;

#[derive(Default)]
struct Said<'a> {
    id: &'a str,
    role: &'a str,
    words: &'a str,
    speaker: Option<&'a str>,
    /// More fields for its metadata.
    about: &'a [(&'a str, &'a str)],
    /// The name of the file whose text this is.
    attachment: Option<&'a str>,
    /// The names of the files that came with it.
    files: Vec<&'a str>,
    /// The messages that it stands between, if it is only a document or a widget. A user who erased one of those may
    /// never have had this one to erase.
    part_of: Vec<&'a str>,
}
