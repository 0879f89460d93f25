//! Reads the lines of an export of format 1 as operations.
//!
//! Those lines name records by their ids, and changes and receipts by numbers of the file's own. A record's line has
//! its latest text, and each edit what it replaced.

use macro_rules_attribute::apply;
use serde_json::{Map, Value};

use super::history::{Histories, Mark};
use super::lines::{Envelope, Line};
use crate::error::{Error, Result};
use crate::ids::{Key, OpId};
use crate::index::{Replica, Transaction};
use crate::json::parse;
use crate::log::format1::{self, Link};
use crate::log::operation::{Cover, Effect, ErasureOp, EventOp, Operation, ReceiptOp, Ref};
use crate::record::history::{Actor, Before, Ending, HistoryAction};
use crate::time::Time;

/// What the next piece of the file must know.
#[apply(stored)]
#[derive(Copy)]
pub struct Numbering {
    /// A number of the file becomes the operation that is so many steps after this.
    first: OpId,
    /// The file's last change, if this memory had it already, and what it is called here.
    known: Option<(u32, OpId)>,
}

#[apply(stored)]
struct OldReceipt {
    number: u32,
    #[serde(default)]
    covers: Vec<OldCover>,
    #[serde(default)]
    shown: Vec<String>,
    #[serde(default)]
    candidates: Vec<String>,
    failure: Option<Error>,
}

#[apply(stored)]
struct OldCover {
    record: String,
    start: u32,
    end: u32,
}

/// What told an event from the others of its record.
#[apply(stored)]
struct OldMark {
    at: Value,
    action: HistoryAction,
    other: Option<String>,
    /// How many earlier events agree with it in the three fields above.
    #[serde(default)]
    nth: usize,
}

#[apply(stored)]
struct OldEvent {
    record: String,
    change: u32,
    by: Actor,
    ending: Option<Ending>,
    valid_to: Option<Value>,
    before: Option<Box<Before>>,
    undoes: Option<OldMark>,
}

#[apply(stored)]
struct OldTombstone {
    hash: Key,
}

/// The import finds a record by its key, whatever addition the name has.
fn name(id: &str) -> Ref {
    Ref { key: Key::of(id), added: OpId::default() }
}

fn time(value: &Value, field: &str) -> Result<Time> {
    Time::parse(value, &|_| 0).map_err(|cause| Error::invalid(cause).at(field))
}

impl OldMark {
    fn mark(&self) -> Result<Mark> {
        Ok((time(&self.at, "at")?, self.action, self.other.as_deref().map(Key::of)))
    }
}

impl Numbering {
    pub fn new(replica: &mut Replica, transaction: &mut Transaction) -> Self {
        Self { first: OpId { writer: replica.ids.draw(), ..transaction.next_op() }, known: None }
    }

    fn op(&self, number: u32) -> OpId {
        OpId { clock: self.first.clock.saturating_add(number.into()), ..self.first }
    }

    /// Gives `None` for an event that this memory has, or that is about a record which it does not have.
    pub async fn read(
        &mut self,
        (envelope, line): (&Envelope, &str),
        replica: &mut Replica,
        transaction: &mut Transaction,
        histories: &mut Histories,
    ) -> Result<Option<Line>> {
        Ok(Some(Line::Operation(match envelope.kind.as_str() {
            "end" => return Ok(Some(Line::End(envelope.damaged))),
            "erased" => {
                let OldTombstone { hash } = parse(line)?;
                Operation::Erasure(ErasureOp { marks: vec![hash], ..ErasureOp::default() })
            }
            "receipt" => Operation::Receipt(self.receipt(parse(line)?)),
            "event" => match self.event(line, replica, transaction, histories).await? {
                Some(event) => Operation::Event(Box::new(event)),
                None => return Ok(None),
            },
            _ => self.record(parse(line)?, replica, transaction)?,
        })))
    }

    fn receipt(&self, OldReceipt { number, covers, shown, candidates, failure }: OldReceipt) -> ReceiptOp {
        let names = |ids: Vec<String>| ids.iter().map(|id| name(id)).collect();
        let cover = |OldCover { record, start, end }| Cover { record: name(&record), start, end };
        ReceiptOp {
            op: self.op(number),
            covers: covers.into_iter().map(cover).collect(),
            shown: names(shown),
            candidates: names(candidates),
            failure,
            ..ReceiptOp::default()
        }
    }

    fn record(
        &self,
        mut fields: Map<String, Value>,
        replica: &Replica,
        transaction: &mut Transaction,
    ) -> Result<Operation> {
        fields.retain(|name, value| !value.is_null() || name == "content");
        for field in ["at", "knownAt", "validFrom", "expiresAt"] {
            if let Some(value) = fields.get_mut(field) {
                *value = time(value, field)?.0.into();
            }
        }
        if fields.get("type").is_some_and(|kind| kind == "block") {
            let line = ["block", "order", "heading"].iter().filter_map(|field| fields.remove_entry(*field));
            let line = line.collect::<Map<_, _>>().into();
            fields.insert("line".into(), line);
        }
        let (op, index) = (transaction.next_op(), &replica.index);
        let addition =
            format1::addition(fields, op, &mut |link, value| match (link, value.as_str(), value.as_u64()) {
                (Link::Record, Some(id), _) => Ok(Some(name(id).to_string())),
                (Link::Group, Some(id), _) => {
                    let first = transaction.with_key(index, Key::of(id));
                    let joined = first.and_then(|first| index.threads.exchange(index.get(first)?));
                    Ok(joined
                        .or_else(|| Some(transaction.name(index, first?)?.added))
                        .map(|op| op.to_string()))
                }
                (Link::Receipt, _, Some(number)) => Ok(Some(self.op(number as u32).to_string())),
                (Link::Receipt, ..) => Err(Error::invalid("it must be a number.")),
                _ => Err(Error::invalid("it must be a record's id.")),
            });
        Ok(Operation::Addition(Box::new(addition?)))
    }

    async fn event(
        &mut self,
        line: &str,
        replica: &mut Replica,
        transaction: &Transaction,
        histories: &mut Histories,
    ) -> Result<Option<EventOp>> {
        let (own, OldEvent { record, change, by, ending, valid_to, before, undoes }): (OldMark, _) =
            (parse(line)?, parse(line)?);
        let (mark, other) = (own.mark()?, own.other.as_deref().map(name));
        let valid_to = valid_to.map(|value| time(&value, "validTo")).transpose()?;
        let Some(seq) = transaction.with_key(&replica.index, Key::of(&record)) else { return Ok(None) };
        let history = histories.of(replica, seq).await?;
        let undone =
            undoes.map(|undone| Ok::<_, Error>(history.nth(undone.mark()?, undone.nth))).transpose()?;
        let action = match (own.action, other, valid_to, before) {
            (HistoryAction::Add, None, ..) => Effect::Add,
            (HistoryAction::Repeat, Some(other), ..) => Effect::Repeat { other },
            (HistoryAction::Confirm, Some(other), ..) => Effect::Confirm { other },
            (HistoryAction::Retire, other, Some(valid_to), _) => {
                Effect::End { ending: Ending::Retired, valid_to, other }
            }
            (HistoryAction::Supersede, other, Some(valid_to), _) if ending != Some(Ending::Retired) => {
                Effect::End { ending: ending.unwrap_or(Ending::Updated), valid_to, other }
            }
            (HistoryAction::Edit, None, _, Some(payload)) => Effect::Edited { payload },
            (HistoryAction::Revert, None, ..) => {
                Effect::Revert { undoes: undone.flatten().unwrap_or_default() }
            }
            _ => return Err(Error::invalid("the event's fields do not fit its action.")),
        };
        if let Some(known) = history.nth(mark, own.nth) {
            self.known = Some((change, known));
            return Ok(None);
        }
        let op = self.known.filter(|known| known.0 == change).map_or(self.op(change), |known| known.1);
        Ok(Some(EventOp { op, nth: history.count(op), record: name(&record), at: mark.0, by, action }))
    }
}
