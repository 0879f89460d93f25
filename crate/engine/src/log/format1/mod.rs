//! The rows of format 1, read as operations. No other code knows that format, but for the reader of its exports.
//!
//! Format 1 named records by their numbers in the store. Each row becomes operations by itself, with ids that are made
//! of those numbers. So a store can be upgraded a row at a time, and works while any of its rows is still old.

mod reading;

use std::ops::Range;

use macro_rules_attribute::apply;
pub use reading::reads_otherwise;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Log;
use super::operation::{Addition, Cover, Effect, ErasureOp, EventOp, ReceiptOp, Ref};
use super::record_row::{RecordRow, Stored};
use super::table::{Table, unframe};
use crate::error::{Error, Result};
use crate::ids::{Key, OpId, hash};
use crate::json::{self, parse, to_json};
use crate::limits;
use crate::record::history::{Actor, Before, Ending};
use crate::time::Time;

/// In the head of a store that may still have rows of format 1.
#[apply(stored)]
#[derive(Copy, Debug, Default, PartialEq)]
pub struct Upgrade {
    /// The writer of all that it held.
    pub writer: Key,
    /// The rows below this number are upgraded.
    pub next: u32,
}

impl Upgrade {
    /// Two equal copies of a store get the same ids for their operations, and two that have gone apart do not.
    pub fn of(head: &[u8]) -> Self {
        Self { writer: Key(hash(head)), next: 0 }
    }

    /// These ids come before any that a clock gives, in the order of their numbers.
    fn record(self, number: u32) -> OpId {
        OpId { clock: number.into(), writer: self.writer.0 }
    }

    /// Changes and receipts had a counter of their own.
    fn numbered(self, number: u32) -> OpId {
        OpId { clock: limits::NUMBERS.most as u64 + 1 + u64::from(number), writer: self.writer.0 }
    }
}

/// Reads the rows of one store.
pub struct Reader<'a> {
    pub upgrade: Upgrade,
    /// The key of the record with a number, if that is here.
    pub key_of: &'a dyn Fn(u32) -> Option<Key>,
}

#[apply(stored)]
struct OldEvent {
    change: u32,
    revision: u32,
    at: Time,
    by: Actor,
    action: OldAction,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum OldAction {
    Add,
    Merge { into: u32 },
    Confirm { by: u32 },
    Close { ending: Ending, valid_to: Time, successor: Option<u32> },
    Edit(Box<Before>),
    Revert { change: u32 },
}

#[apply(stored)]
#[derive(Default)]
#[serde(default)]
struct OldReceipt {
    covers: Vec<(u32, Range<u32>)>,
    shown: Vec<u32>,
    candidates: Vec<u32>,
    failure: Option<Error>,
}

pub fn is_old_record(row: &[u8]) -> bool {
    row.starts_with(b"{\"id\":")
}

pub fn is_old_receipt(row: &[u8]) -> bool {
    !row.starts_with(b"{\"op\":")
}

impl Reader<'_> {
    fn name(&self, number: u32) -> Ref {
        Ref { key: (self.key_of)(number).unwrap_or_default(), added: self.upgrade.record(number) }
    }

    pub fn record(&self, number: u32, row: &[u8]) -> Option<RecordRow> {
        let mut fields: Map<String, Value> = json::decode(row)?;
        let history: Vec<OldEvent> = fields
            .remove("history")
            .map_or(Some(Vec::new()), |events| json::decode(to_json(&events).as_bytes()))?;
        let Value::Object(body) = fields.remove("body")? else { return None };
        let (kind, Value::Object(body)) = body.into_iter().next()? else { return None };
        fields.insert("type".into(), if body.contains_key("line") { "block".into() } else { kind.into() });
        fields.extend(body);
        let revision = u32::try_from(fields.get("revision")?.as_u64()?).ok()?;
        let addition = addition(fields, self.upgrade.record(number), &mut |link, value| {
            let number = value.as_u64().unwrap_or_default() as u32;
            Ok(Some(match link {
                Link::Record => self.name(number).to_string(),
                Link::Group => self.upgrade.record(number).to_string(),
                Link::Receipt => self.upgrade.numbered(number).to_string(),
            }))
        });
        let addition = addition.ok()?;

        let mut events: Vec<Stored<EventOp>> = Vec::new();
        for OldEvent { change, revision, at, by, action } in history {
            let nth = events.iter().rev().take_while(|earlier| earlier.change == change).count() as u32;
            let (op, record, action) = (self.upgrade.numbered(change), addition.name(), self.effect(action));
            events.push(Stored { revision, change, op: EventOp { op, nth, record, at, by, action } });
        }
        let mut row = RecordRow::default();
        row.insert(vec![Stored { revision, change: 0, op: addition }], events);
        Some(row)
    }

    fn effect(&self, action: OldAction) -> Effect {
        match action {
            OldAction::Add => Effect::Add,
            OldAction::Merge { into } => Effect::Repeat { other: self.name(into) },
            OldAction::Confirm { by } => Effect::Confirm { other: self.name(by) },
            OldAction::Close { ending, valid_to, successor } => {
                Effect::End { ending, valid_to, other: successor.map(|successor| self.name(successor)) }
            }
            OldAction::Edit(payload) => Effect::Edited { payload },
            OldAction::Revert { change } => Effect::Revert { undoes: self.upgrade.numbered(change) },
        }
    }

    /// Each edit took the receipts of the text before it, so a receipt that is left is about today's text.
    pub fn receipt(&self, number: u32, row: &[u8]) -> Option<ReceiptOp> {
        let OldReceipt { covers, shown, candidates, failure } = json::decode(row)?;
        let names = |numbers: Vec<u32>| numbers.into_iter().map(|number| self.name(number)).collect();
        let cover = |(number, Range { start, end })| Cover { record: self.name(number), start, end };
        Some(ReceiptOp {
            op: self.upgrade.numbered(number),
            covers: covers.into_iter().map(cover).collect(),
            shown: names(shown),
            candidates: names(candidates),
            failure,
            ..ReceiptOp::default()
        })
    }
}

/// What a field of a record names.
#[derive(Clone, Copy)]
pub enum Link {
    Record,
    Group,
    Receipt,
}

const PAYLOAD: [&str; 13] = [
    "id",
    "conversation",
    "scope",
    "places",
    "metadata",
    "speaker",
    "content",
    "extras",
    "category",
    "topic",
    "entities",
    "triples",
    "line",
];

/// Makes an addition of a record's fields, which a row and an export name alike. `link` gives what a reference becomes.
pub fn addition(
    fields: Map<String, Value>,
    op: OpId,
    link: &mut dyn FnMut(Link, &Value) -> Result<Option<String>>,
) -> Result<Addition> {
    let (mut own, mut payload) = (Map::new(), Map::new());
    for (name, mut value) in fields {
        let (new_name, kind) = match name.as_str() {
            "text" => ("content", None),
            "exchange" | "section" => ("group", Some(Link::Group)),
            "derivation" | "receipt" => ("receipt", Some(Link::Receipt)),
            "sources" | "from" | "through" => (&*name, Some(Link::Record)),
            other => (other, None),
        };
        if let Some(kind) = kind.filter(|_| !value.is_null()) {
            let items = match &mut value {
                Value::Array(items) => items.as_mut_slice(),
                one => std::slice::from_mut(one),
            };
            for item in items {
                *item = link(kind, item).map_err(|error| error.at(&name))?.into();
            }
        }
        if PAYLOAD.contains(&new_name) { &mut payload } else { &mut own }.insert(new_name.into(), value);
    }
    own.extend([("op".into(), op.to_string().into()), ("payload".into(), payload.into())]);
    parse(&to_json(&own))
}

/// The tombstones among these rows. Each had the number of its record, which keeps its place among the others.
pub async fn tombstones(log: &Log, rows: Range<u32>) -> Result<Vec<ErasureOp>> {
    let Some(upgrade) = log.head.upgrade else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    let mut visit = |number, framed: &[u8]| {
        let Some(hash) = unframe(framed).and_then(<[u8]>::first_chunk) else { return };
        let marks = vec![Key(u64::from_le_bytes(*hash))];
        found.push(ErasureOp { op: upgrade.record(number), marks, ..ErasureOp::default() });
    };
    log.port.each_row(Table::OldTombstone, rows, &mut visit).await?;
    Ok(found)
}
