//! Attachments: the pictures, sounds and files in a message. Each is stored apart from its record's row, and once
//! however many versions of the message have it. A placeholder stands in the content.
//!
//! This is only how a store holds them. An operation that leaves the store has its attachments in place.

use macro_rules_attribute::apply;
use serde_json::Value;

use super::operation::{Addition, Effect, NewValues};
use crate::ids::{Key, hash};
use crate::record::Message;
use crate::record::content::{self, quotes};

/// Anything shorter costs less in its row than a row of its own does.
const SHORTEST: usize = 4_096;
/// A placeholder looks like the data that it stands for, so that a reader of text passes over it too.
const PLACEHOLDER: &str = "data:purrsist;base64,";

#[apply(stored)]
#[derive(Copy, PartialEq)]
pub struct Attachment {
    pub hash: Key,
    pub bytes: u32,
    pub part: u32,
}

/// The hash in what may be a placeholder.
pub fn named_by(text: &str) -> Option<Key> {
    text.strip_prefix(PLACEHOLDER)?.parse().ok()
}

pub fn each_string<'a>(value: &'a mut Value, visit: &mut dyn FnMut(&'a mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_string(field, visit)),
        _ => {}
    }
}

impl Addition {
    /// The values of its payload that may have attachments.
    pub fn contents(&mut self) -> Vec<&mut Value> {
        self.payload.extras.values_mut().chain([&mut self.payload.content]).collect()
    }
}

impl Effect {
    /// The same of an event.
    pub fn contents(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Edit(edit) => {
                let NewValues { content, extras, .. } = &mut edit.payload;
                content.iter_mut().chain(extras.iter_mut().flat_map(|extras| extras.values_mut())).collect()
            }
            Self::Edited { payload } => payload.content.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}

fn strings(message: &mut Message) -> Vec<&mut String> {
    let mut strings = Vec::new();
    for value in message.extras.values_mut().chain([&mut message.content]) {
        each_string(value, &mut |text| strings.push(text));
    }
    strings
}

/// Takes the attachments out of a message. Any long run of data counts as one, in whatever provider's form, if the
/// message has the same text without it.
pub fn detach(message: &mut Message) -> Vec<(Key, String)> {
    let is_data = |text: &str| text.len() >= SHORTEST && !text.as_bytes()[..SHORTEST].contains(&b' ');
    // What quotes the memory must stay where an erasure finds it.
    if !strings(message).iter().any(|text| is_data(text)) || quotes::holds_any(message) {
        return Vec::new();
    }
    let said = content::text(message).into_owned();
    let is_said = |text: &str| said.contains(&text[..text.floor_char_boundary(64)]);
    let mut taken = Vec::new();
    for (n, text) in
        strings(message).into_iter().enumerate().filter(|(_, text)| is_data(text) && !is_said(text))
    {
        let key = Key(hash(text.as_bytes()));
        taken.push((n, key, std::mem::replace(text, format!("{PLACEHOLDER}{key}"))));
    }
    if content::text(message) != said {
        let mut strings = strings(message);
        taken.drain(..).for_each(|(n, _, data)| *strings[n] = data);
    }
    taken.into_iter().map(|(_, key, data)| (key, data)).collect()
}
