//! A message as a caller gives it: our own fields, among any that a provider puts beside them.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::content::tools::{self, has_field};
use super::{Message, Metadata, Place, Role, content, langchain};
use crate::error::{Error, Result};
use crate::json::{parse, to_json};
use crate::limits;
use crate::time::TimeInput;

const FIELDS: [&str; 9] = ["role", "content", "parts", "speaker", "name", "id", "at", "metadata", "place"];
const OPTIONS: [&str; 3] = ["conversation", "scope", "infer"];

/// A message of ours or of any provider. Fields that are not ours are kept as given.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(type = "MessageInput | ProviderItem"))]
pub struct AnyMessage(Map<String, Value>);

/// Our own fields, but for the content.
#[derive(Deserialize)]
pub struct OwnFields {
    role: Option<Role>,
    speaker: Option<String>,
    name: Option<String>,
    pub id: Option<String>,
    pub at: Option<TimeInput>,
    pub metadata: Option<Metadata>,
    pub place: Option<Place>,
}

/// A string, a message, or an array of either.
pub fn parse_messages(raw: &RawValue, name: &str) -> Result<Vec<(Message, OwnFields)>> {
    let items: Vec<&RawValue> = serde_json::from_str(raw.get()).unwrap_or_else(|_| vec![raw]);
    limits::MESSAGES.check(items.len())?;
    let message = |json: &str| match json.as_bytes().first() {
        Some(b'"') => AnyMessage(Map::from_iter([("content".into(), parse(json)?)])).read(),
        Some(b'{') => parse::<AnyMessage>(json)?.read(),
        _ => Err(Error::invalid("it must be a string, or an object with `role` and `content`.")),
    };
    let parsed = items.iter().enumerate();
    parsed.map(|(n, item)| message(item.get()).map_err(|error| error.at(&format!("{name}[{n}]")))).collect()
}

impl AnyMessage {
    pub fn read(self) -> Result<(Message, OwnFields)> {
        check_spelling(&self.0)?;
        self.read_foreign()
    }

    /// For a message from another product's file, where a field that looks like one of ours is no slip.
    pub fn read_foreign(self) -> Result<(Message, OwnFields)> {
        let mut extras = langchain::unwrapped(self.0);
        let kind = extras.get("type").and_then(Value::as_str).map(str::to_owned);
        if kind.is_none() {
            extras.retain(|_, value| !value.is_null());
        }
        let given_role = extras.get("role").and_then(Value::as_str);
        let is_item = given_role.is_none() && kind.as_deref().is_some_and(Message::is_item_type);
        let role = match given_role {
            Some(name) => Role::named(name),
            None => Some(implied_role(&extras)),
        };
        // Where a field of ours means something else to the provider, it stays among the extras too.
        let keeps_role = role.is_some_and(|role| given_role.is_some_and(|given| given != role.as_str()))
            || given_role.is_some() && kind.as_deref().is_some_and(Message::is_item_type);
        let names_tool =
            given_role.map_or(kind.as_ref().is_some_and(|kind| kind != "message"), |role| role == "function");

        let mut own = Map::new();
        for field in ["role", "speaker", "name", "id", "at", "metadata", "place"] {
            let value = match (field, extras.get(field)) {
                (_, None) => continue,
                ("name", _) if names_tool => continue,
                ("role", Some(Value::String(_))) if keeps_role => continue,
                ("id", Some(id)) if kind.is_some() => {
                    id.as_str().filter(|id| !id.is_empty()).map(Value::from)
                }
                // The AI SDK leaves the id of a reply empty unless it is told how to make one.
                ("id", Some(id)) if id == "" && has_field(&extras, &["parts"]) => {
                    extras.shift_remove(field).and(None)
                }
                _ => extras.shift_remove(field),
            };
            own.extend(value.map(|value| (field.to_owned(), value)));
        }
        let mut own: OwnFields = parse(&to_json(&own))?;

        let mut content = extras.shift_remove("content").unwrap_or_default();
        let has_parts = extras.get("parts").is_some_and(|parts| stand_for(parts, &content));
        if has_parts {
            content = extras.shift_remove("parts").unwrap_or_default();
            drop_copies(&mut extras, tools::list(&content));
        } else if content.is_null() && is_item && kind.as_deref().is_some_and(tools::is_result_item) {
            content = extras.shift_remove("output").unwrap_or_default();
        }
        let message = Message {
            role: own.role.or(role).unwrap_or(Role::User),
            speaker: own.speaker.take().or(own.name.take()),
            in_parts: has_parts
                && tools::list(&content).iter().any(|part| part.is_object() && part["type"].is_null()),
            content,
            extras,
            exchange: None,
            withheld: false,
            deferred: false,
            muted: Vec::new(),
        };
        content::check(&message).map_err(|error| error.at("content"))?;
        let text = content::text(&message);
        limits::TEXT.check(text.len()).map_err(|error| error.at("content"))?;
        // A model may answer nothing. With no role or the user's, it is the caller's mistake.
        if message.content.is_null() && text.is_empty() && message.role == Role::User && kind.is_none() {
            return Err(Error::invalid("it must be a string, a part, or an array of parts.").at("content"));
        }
        Ok((message, own))
    }
}

/// Whether `parts` say all that `content` does. Version 4 of the AI SDK gives both, and joins the texts in `content`.
fn stand_for(parts: &Value, content: &Value) -> bool {
    let texts = tools::list(parts).iter().filter(|part| tools::kind(part) == "text");
    let words: String =
        texts.filter_map(|part| part["text"].as_str()).flat_map(str::split_whitespace).collect();
    let is_repeated = |text: &str| words.contains(&text.split_whitespace().collect::<String>());
    !parts.is_null() && (content.is_null() || content.as_str().is_some_and(is_repeated))
}

/// That version repeats its calls beside the parts too.
fn drop_copies(extras: &mut Map<String, Value>, parts: &[Value]) {
    let calls = parts.iter().map(|part| &part["toolInvocation"]).filter(|call| !call.is_null());
    if extras.get("toolInvocations").is_some_and(|copies| tools::list(copies).iter().eq(calls)) {
        extras.shift_remove("toolInvocations");
    }
}

/// The role of a message that names none.
fn implied_role(fields: &Map<String, Value>) -> Role {
    let has = |names: &[&str]| has_field(fields, names);
    let kind = fields.get("type").and_then(Value::as_str).unwrap_or_default();
    match Role::named(kind) {
        Some(role) => role,
        None if tools::is_result_item(kind) || kind.starts_with("resource") => Role::Tool,
        None if Message::is_item_type(kind) => Role::Assistant,
        None if has(&["tool_call_id", "isError", "structuredContent"]) => Role::Tool,
        None if fields.get("contents").is_some_and(|contents| contents[0]["uri"].is_string()) => Role::Tool,
        None if has(&["content", "parts"]) => Role::User,
        None => fields.values().find_map(inner_role).unwrap_or(Role::User),
    }
}

/// The role of the message inside a whole response.
fn inner_role(value: &Value) -> Option<Role> {
    match value {
        Value::Array(items) => items.iter().find_map(inner_role),
        Value::Object(fields) => {
            value["role"].as_str().and_then(Role::named).or_else(|| fields.values().find_map(inner_role))
        }
        _ => None,
    }
}

/// Any field may be a provider's, except one that looks like a slip for one of ours.
fn check_spelling(fields: &Map<String, Value>) -> Result<()> {
    for (name, value) in
        fields.iter().filter(|(name, value)| !value.is_null() && !FIELDS.contains(&name.as_str()))
    {
        let lower = name.to_ascii_lowercase();
        if OPTIONS.contains(&lower.as_str()) {
            let cause = format!("`{name}` is no field of a message. Give `{lower}` in the call's options.");
            return Err(Error::invalid(cause));
        }
        // Azure puts `context` beside the content, and MCP lists a resource's `contents`.
        if name == "context" && !value.is_string() || name == "contents" && value[0].is_object() {
            continue;
        }
        let is_meant = |own: &&str| match own.len() {
            _ if lower.len().abs_diff(own.len()) > 2 => false,
            ..=2 => lower.trim_end_matches('s') == *own,
            7.. if !has_field(fields, &[own]) => strsim::osa_distance(&lower, own) <= 2,
            _ => strsim::osa_distance(&lower, own) <= 1,
        };
        if let Some(own) = FIELDS.into_iter().find(is_meant) {
            return Err(Error::invalid(format!("unknown field `{name}`. Did you mean `{own}`?")));
        }
    }
    Ok(())
}
