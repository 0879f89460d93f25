//! The stream of operations, one JSON object a line. `docs/export.md` describes it.

use macro_rules_attribute::apply;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::ids::OpId;
use crate::json::{parse, to_json};
use crate::limits::{self, check_name};
use crate::log::operation::{Addition, Effect, Operation, as_message};
use crate::record::{Kind, Role, check_metadata, content};
use crate::time::Time;

pub enum Line {
    Operation(Operation),
    /// The last line, with the number of records that could not be read.
    End(u64),
}

/// What any line says of itself.
#[apply(stored)]
pub struct Envelope {
    #[serde(rename = "type", default)]
    pub kind: String,
    /// The writer's commit that stored it.
    pub revision: Option<u32>,
    #[serde(default)]
    pub damaged: u64,
}

pub fn write(operation: &Operation, revision: Option<u32>, lines: &mut String) {
    #[serde_with::skip_serializing_none]
    #[derive(Serialize)]
    struct Front {
        #[serde(rename = "type")]
        kind: Option<&'static str>,
        revision: Option<u32>,
    }

    let (kind, json) = match operation {
        Operation::Addition(addition) => (None, to_json(addition)),
        Operation::Event(event) => (Some("event"), to_json(event)),
        Operation::Receipt(receipt) => (Some("receipt"), to_json(receipt)),
        Operation::Erasure(erasure) => (Some("erasure"), to_json(erasure)),
    };
    // The two objects become one.
    let front = to_json(&Front { kind, revision });
    lines.extend([&front[..front.len() - 1], if front == "{}" { "" } else { "," }, &json[1..], "\n"]);
}

pub fn read(envelope: &Envelope, line: &str) -> Result<Line> {
    Ok(Line::Operation(match envelope.kind.as_str() {
        "end" => return Ok(Line::End(envelope.damaged)),
        "event" => Operation::Event(parse(line)?),
        "receipt" => Operation::Receipt(parse(line)?),
        "erasure" => Operation::Erasure(parse(line)?),
        _ => Operation::Addition(parse(line)?),
    }))
}

/// The checked operation in a line, unless it is an export's last.
pub fn operation(line: &str) -> Result<Option<Operation>> {
    match read(&parse(line)?, line)? {
        Line::Operation(mut operation) => check(&mut operation).map(|()| Some(operation)),
        Line::End(_) => Ok(None),
    }
}

/// Checks of an operation what the command that made it would have.
pub fn check(operation: &mut Operation) -> Result<()> {
    let revised = if let Operation::Receipt(receipt) = operation { receipt.revised } else { None };
    // A later clock would leave no room for this store's own operations.
    if operation.id().max(revised.unwrap_or_default()).clock > OpId::clock_at(Time(i64::MAX)) {
        return Err(Error::invalid("op: its clock is past the year 9999."));
    }
    match operation {
        Operation::Addition(addition) => check_addition(addition),
        Operation::Event(event) => {
            if event.action.other().is_some_and(|other| other.key == event.record.key) {
                return Err(Error::invalid("the event names its own record as the other."));
            }
            let metadata = match &event.action {
                Effect::Edit(edit) => edit.payload.metadata.as_ref(),
                Effect::Edited { payload } => payload.metadata.as_ref(),
                _ => None,
            };
            metadata.map(check_metadata).transpose()?;
            event.action.contents().into_iter().try_for_each(|value| {
                limits::CONTENT_DEPTH.check(limits::depth(value))?;
                limits::CONTENT.check(to_json(value).len())
            })
        }
        Operation::Receipt(_) | Operation::Erasure(_) => Ok(()),
    }
}

fn check_addition(addition: &mut Addition) -> Result<()> {
    let Addition { kind, role, payload, .. } = addition;
    let block = payload.line.as_ref().map(|line| &line.block);
    for name in [
        Some(&payload.id),
        payload.conversation.as_ref(),
        payload.scope.as_ref(),
        payload.speaker.as_ref(),
        block,
    ] {
        check_name(name.map(String::as_str), "a name")?;
    }
    check_metadata(&payload.metadata)?;
    // It must leave room for more edits.
    addition.version = addition.version.min(1 << 30);
    let needed = match kind {
        Kind::Message => vec![("role", role.is_some())],
        Kind::Fact => vec![("validFrom", addition.valid_from.is_some())],
        Kind::Block => vec![("validFrom", addition.valid_from.is_some()), ("line", payload.line.is_some())],
        Kind::Summary => {
            vec![("receipt", addition.receipt.is_some()), ("through", addition.through.is_some())]
        }
        Kind::Document => vec![("start", addition.start.is_some()), ("places", !payload.places.is_empty())],
    };
    if let Some((name, _)) = needed.iter().find(|(_, is_given)| !is_given) {
        return Err(Error::invalid(format!("missing field `{name}`.")));
    }
    match (role.filter(|_| *kind == Kind::Message), &payload.content) {
        (Some(role), _) => check_message(role, &mut payload.content, &mut payload.extras),
        (None, Value::String(text)) => {
            let heading = payload.line.as_ref().map(|line| line.heading);
            limits::BLOCK.check(heading.flatten().map_or(0, |heading| heading.limit))?;
            if heading == Some(None) && text.contains('\n') {
                return Err(Error::invalid("a line of a block has a line break in it."));
            }
            limits::TEXT.check(text.len())
        }
        (None, _) => Err(Error::invalid("content: it must be a string.")),
    }
}

fn check_message(role: Role, content: &mut Value, extras: &mut Map<String, Value>) -> Result<()> {
    as_message(role, content, extras, |message| content::check(message))
}
