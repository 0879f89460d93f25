//! Finding the text of a message.
//!
//! Parts that we know are read by their form. In any other, every string is text unless its field's name or its own
//! look says that it is an id, a signature or bytes. So a provider's next kind of part is found with no change here.

use serde_json::{Map, Value};

use super::escapes::{decode, is_blob};
use super::quotes::{LOOK_UPS, STUB, is_quote};
use super::tools::{self, CALL_FIELDS, Call, has, kind, list};
use crate::record::Message;

/// Fields that hold text, even if it is one word.
const TEXT_FIELDS: [&str; 7] = ["text", "content", "contents", "parts", "refusal", "transcript", "message"];
const OUTPUT_FIELDS: [&str; 3] = ["output", "result", "structuredContent"];
/// A field is never read if the last word of its name is one of these, as in `call_id` and `thoughtSignature`.
const MACHINE_WORDS: &str = "id ids type kind role object model status state reason signature fingerprint format \
                             blob bytes base64 image images usage logprobs annotations citations parsed options \
                             metadata meta control at timestamp $purrsist";

#[derive(Default)]
pub struct Reader {
    pub said: Vec<String>,
    pub thought: Vec<String>,
    /// It is inside a tool's output, whose strings may be escaped.
    in_output: bool,
    /// It is beside a message's content, where a lone word such as "standard" is a setting.
    wants_phrases: bool,
}

pub fn names_reasoning(name: &str) -> bool {
    ["reasoning", "thinking", "thought"].iter().any(|word| name.contains(word))
}

pub fn is_reasoning(part: &Value) -> bool {
    names_reasoning(kind(part)) || part["thought"] == true || has(part, &["reasoningContent"])
}

/// A picture, a sound or a file, and no text.
pub fn is_attachment(part: &Value) -> bool {
    let media = ["image", "file", "document", "audio", "video", "media", "screenshot"];
    match kind(part) {
        "" => {
            has(part, &["inlineData", "inline_data", "fileData", "file_data"])
                || media.iter().any(|name| has(&part[name], &["source"]))
        }
        "resource" => has(&part["resource"], &["blob"]),
        kind => {
            kind.split(['_', '-']).any(|word| media.contains(&word))
                && has(
                    part,
                    &[
                        "image",
                        "image_url",
                        "file",
                        "file_id",
                        "file_data",
                        "file_url",
                        "data",
                        "source",
                        "input_audio",
                        "url",
                    ],
                )
                && !matches!(tools::kind(&part["source"]), "text" | "content")
        }
    }
}

fn set_fields(fields: &Map<String, Value>) -> impl Iterator<Item = &str> {
    fields.iter().filter(|(_, value)| !value.is_null()).map(|(name, _)| name.as_str())
}

fn is_for_machines(field: &str) -> bool {
    let start = field.rfind(|c: char| c == '_' || c.is_ascii_uppercase()).unwrap_or(0);
    let last = field[start..].trim_start_matches('_');
    field.starts_with("encrypted")
        || field.ends_with("ID")
        || field == "extra_content"
        || MACHINE_WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(last))
}

fn is_phrase(text: &str) -> bool {
    text.trim().contains(char::is_whitespace) || !text.is_ascii()
}

impl Reader {
    pub fn of(message: &Message) -> Self {
        let mut reader = Self::default();
        if !tools::is_output(message) {
            reader.part(&message.content);
        } else if is_quote(&message.content) {
            return reader;
        } else {
            reader.output(&message.content);
        }
        reader.beside_content(message);
        for entry in CALL_FIELDS.iter().filter_map(|name| message.extras.get(*name)).flat_map(list) {
            reader.call(&tools::listed_call(entry));
        }
        reader
    }

    pub fn has_text_beside_content(message: &Message) -> bool {
        let mut reader = Self::default();
        reader.beside_content(message);
        !reader.said.is_empty() || message.item_type().is_some_and(|kind| !tools::is_result_item(kind))
    }

    fn beside_content(&mut self, message: &Message) {
        if message.content.is_null() && message.extras.contains_key("type") {
            return self.part(&Value::Object(message.extras.clone()));
        }
        self.wants_phrases = true;
        self.fields(&message.extras, &CALL_FIELDS);
        self.wants_phrases = false;
    }

    fn push(&mut self, text: String) {
        self.said.extend((!text.is_empty()).then_some(text));
    }

    pub fn part(&mut self, part: &Value) {
        let fields = match part {
            Value::String(text) => {
                return self.push(if self.in_output { decode(text) } else { text.clone() });
            }
            Value::Array(parts) => return parts.iter().for_each(|part| self.part(part)),
            Value::Object(fields) => fields,
            _ => return,
        };
        if let Some(call) = tools::call(part).or_else(|| tools::ui_call(part)) {
            self.call(&call);
            self.part(&part["errorText"]);
        } else if is_reasoning(part) {
            self.reasoning(fields);
        } else if kind(part).ends_with("text") && has(part, &["text"]) {
            self.part(&part["text"]);
        } else if part["source"]["type"] == "text" {
            self.part(&part["source"]["data"]);
        } else if part["name"].is_string() && has(part, &["arguments", "input"]) {
            // A call of another kind. If its provider ran it, the output is beside it.
            self.call(&tools::listed_call(part));
            self.fields(fields, &["name", "arguments", "input", "parsed_arguments", "providerData"]);
        } else if !is_attachment(part) && tools::output(part).is_none() && tools::result_id(part).is_none() {
            self.fields(fields, &[]);
        }
        if let Some(output) = tools::output(part).filter(|output| !is_quote(output)) {
            // The AI SDK says when a list is the tool's own data, whose rows may look like parts.
            let is_data =
                output.is_array() && (part["output"]["type"] == "json" || tools::ui_call(part).is_some());
            if is_data { self.push(data(output)) } else { self.output(output) }
        }
    }

    fn call(&mut self, call: &Call) {
        // A look-up would be the best match of its own query.
        if !LOOK_UPS.contains(&call.name) {
            self.push(format!("{}({})", call.name, data(call.input)));
        }
    }

    /// An output is a list of parts, MCP's result with such a list, or else the tool's own data.
    pub fn output(&mut self, output: &Value) {
        let is_block = |part: &Value| {
            is_attachment(part)
                || matches!(
                    kind(part),
                    "text" | "input_text" | "resource" | "resource_link" | "document" | "search_result"
                )
                || part.as_object().is_some_and(|fields| set_fields(fields).eq(["text"]))
        };
        let has_blocks = |value: &Value| value.as_array().is_some_and(|parts| parts.iter().any(is_block));
        // OpenAI's Agents SDK gives one block with no list around it.
        let is_one_block = match kind(output) {
            "text" => output["text"].is_string(),
            "image" | "file" => is_attachment(output),
            kind => kind == "computer_screenshot",
        };
        if has_blocks(output) || has_blocks(&output["content"]) || is_one_block {
            let outer = std::mem::replace(&mut self.in_output, true);
            self.part(output);
            self.in_output = outer;
        } else if output != STUB && output.as_array().is_none_or(|parts| !parts.is_empty()) {
            self.push(data(output));
        }
    }

    fn reasoning(&mut self, fields: &Map<String, Value>) {
        let mut inner = Self::default();
        for (name, value) in fields.iter().filter(|(name, _)| !is_for_machines(name)) {
            inner.value(name, value);
        }
        self.thought.extend(inner.said.into_iter().chain(inner.thought));
    }

    fn fields(&mut self, fields: &Map<String, Value>, but: &[&str]) {
        for (name, value) in
            fields.iter().filter(|(name, _)| !is_for_machines(name) && !but.contains(&name.as_str()))
        {
            if names_reasoning(name) {
                self.reasoning(&Map::from_iter([(name.clone(), value.clone())]));
            } else if !OUTPUT_FIELDS.contains(&name.as_str()) {
                self.value(name, value);
            } else if !is_quote(value) {
                self.output(value);
            }
        }
    }

    fn value(&mut self, field: &str, value: &Value) {
        match value {
            Value::String(text) => {
                let may_be_one_word = !self.wants_phrases && field != "data" && !is_blob(text);
                if TEXT_FIELDS.contains(&field) || is_phrase(text) || may_be_one_word {
                    self.part(value);
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.value(field, item)),
            _ => self.part(value),
        }
    }
}

fn data(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => decode(text),
        other => decode(&other.to_string()),
    }
}
