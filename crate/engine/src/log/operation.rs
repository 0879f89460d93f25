//! Operations: the truth, in the form in which it is stored, exported and exchanged. `docs/export.md` lists the fields.
//!
//! A memory is a function of its set of operations, in whatever order they arrived. An operation never changes, and
//! names records and other operations only by ids that are the same on every device. All of a user's words are in
//! fields named `payload`.

use std::fmt::{self, Display};
use std::str::FromStr;

use macro_rules_attribute::apply;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use serde_with::{DeserializeFromStr, SerializeDisplay, skip_serializing_none};

use crate::error::Error;
use crate::ids::{Key, OpId};
use crate::record::fact::{Line, Named, Triple};
use crate::record::history::{Actor, Before, Ending, Refusal};
use crate::record::{Kind, Message, Metadata, Place, Role, is_default};
use crate::time::Time;

#[derive(Clone, Debug)]
pub enum Operation {
    Addition(Box<Addition>),
    Event(Box<EventOp>),
    Receipt(ReceiptOp),
    Erasure(ErasureOp),
}

impl Operation {
    pub fn id(&self) -> OpId {
        match self {
            Self::Addition(addition) => addition.op,
            Self::Event(event) => event.op,
            Self::Receipt(receipt) => receipt.op,
            Self::Erasure(erasure) => erasure.op,
        }
    }

    /// The records that must be here, or erased, before it can be applied.
    pub fn named(&self) -> Vec<Ref> {
        match self {
            Self::Addition(addition) => addition.named().collect(),
            Self::Event(event) => [event.record].into_iter().chain(event.action.other()).collect(),
            Self::Receipt(receipt) => receipt.inputs().collect(),
            Self::Erasure(_) => Vec::new(),
        }
    }
}

/// Names a record. An id can be erased and used again, so the addition tells which record with that id is meant.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr,
)]
pub struct Ref {
    pub key: Key,
    pub added: OpId,
}

impl Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}@{}", self.key, self.added)
    }
}

impl FromStr for Ref {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text.split_once('@').and_then(|(key, added)| key.parse().ok().zip(added.parse().ok()));
        parsed.map(|(key, added)| Self { key, added }).ok_or("it must name a record, as `key@op`")
    }
}

/// Adds a record. Most fields belong to one kind, and mean what they do in a [`Record`](crate::record::Record).
#[apply(stored)]
#[derive(Debug)]
pub struct Addition {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub op: OpId,
    pub at: Time,
    pub sorts_at: Option<Time>,
    pub known_at: Time,
    /// How often its text had changed before it came here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub version: u32,
    pub role: Option<Role>,
    /// A message's exchange, or a passage's section.
    pub group: Option<OpId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub withheld: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub deferred: bool,
    /// The fact was written directly, and waits for an LLM to link it and to compare it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub queued: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub muted: Vec<Vec<u32>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sources: Vec<Ref>,
    pub receipt: Option<OpId>,
    pub valid_from: Option<Time>,
    pub expires_at: Option<Time>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub immutable: bool,
    pub from: Option<Ref>,
    pub through: Option<Ref>,
    pub start: Option<f64>,
    pub payload: Payload,
}

#[apply(stored)]
#[derive(Debug, Default)]
pub struct Payload {
    pub id: String,
    pub conversation: Option<String>,
    pub scope: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub places: Vec<Place>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub metadata: Metadata,
    pub speaker: Option<String>,
    /// A string, in all but a message.
    pub content: Value,
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_parts: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub extras: Map<String, Value>,
    pub quote: Option<String>,
    pub category: Option<String>,
    pub topic: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub entities: Vec<Named>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub triples: Vec<Triple>,
    pub line: Option<Box<Line>>,
}

impl Addition {
    /// With none of the fields that belong to a kind.
    pub fn new(kind: Kind, op: OpId, at: Time, known_at: Time) -> Self {
        Self {
            kind,
            op,
            at,
            sorts_at: None,
            known_at,
            version: 0,
            role: None,
            group: None,
            withheld: false,
            deferred: false,
            queued: false,
            muted: Vec::new(),
            sources: Vec::new(),
            receipt: None,
            valid_from: None,
            expires_at: None,
            immutable: false,
            from: None,
            through: None,
            start: None,
            payload: Payload::default(),
        }
    }

    pub fn named(&self) -> impl Iterator<Item = Ref> {
        self.sources.iter().chain(&self.from).chain(&self.through).copied()
    }

    pub fn name(&self) -> Ref {
        Ref { key: Key::of(&self.payload.id), added: self.op }
    }
}

/// Lends some content and extras to `work` as a message, which is what the rules for reading them take.
pub fn as_message<T>(
    role: Role,
    content: &mut Value,
    extras: &mut Map<String, Value>,
    work: impl FnOnce(&mut Message) -> T,
) -> T {
    let mut message = Message {
        role,
        speaker: None,
        content: content.take(),
        in_parts: false,
        extras: std::mem::take(extras),
        exchange: None,
        withheld: false,
        deferred: false,
        muted: Vec::new(),
    };
    let result = work(&mut message);
    (*content, *extras) = (message.content, message.extras);
    result
}

/// Something that happens to one record. The events of one change share their `op`.
#[apply(stored)]
#[derive(Debug)]
pub struct EventOp {
    pub op: OpId,
    /// How many events of the same change this record had before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nth: u32,
    pub record: Ref,
    pub at: Time,
    pub by: Actor,
    pub action: Effect,
}

impl EventOp {
    /// Tells it from the other events of its record, and orders it among them.
    pub fn identity(&self) -> (OpId, u32, Option<Key>) {
        (self.op, self.nth, self.action.other().map(|other| other.key))
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Effect {
    Add,
    Repeat {
        other: Ref,
    },
    Confirm {
        other: Ref,
    },
    End {
        ending: Ending,
        valid_to: Time,
        other: Option<Ref>,
    },
    Revert {
        undoes: OpId,
    },
    /// The model's verdict on this fact and the other was not applied.
    Refuse {
        other: Ref,
        reason: Refusal,
    },
    Edit(Box<Edit>),
    /// An edit whose result the addition already has. It only tells the history what was there before.
    Edited {
        payload: Box<Before>,
    },
    // The rest follow from some change, and show in no history.
    /// These words of the message, as this edit left it, supported a fact about which the user has decided.
    Mute {
        edit: Option<OpId>,
        words: Vec<Vec<u32>>,
    },
    /// The user has decided about the profile's entry for one sentence, or with no `mark`, has taken that back.
    Profile {
        sentence: u32,
        mark: Option<ProfileMark>,
    },
    /// The deferred message may now be shown to the LLM.
    Release,
    /// The LLM has read the fact, as this edit left it, for its topic, entities and triples.
    Link {
        edit: Option<OpId>,
        payload: Box<Labels>,
    },
    /// And has compared it with the other facts.
    Compare {
        edit: Option<OpId>,
    },
    /// Another device was adding facts at the same time, so this one must be compared again.
    Recompare,
    /// Arbitration has found since when the fact is true.
    Begin {
        valid_from: Time,
    },
    Redact(Redaction),
    /// The fact no longer rests on these messages, and keeps only these words.
    Narrow {
        without: Vec<OpId>,
        payload: Option<Box<Narrowed>>,
    },
}

impl Effect {
    pub fn other(&self) -> Option<Ref> {
        match *self {
            Self::Repeat { other } | Self::Confirm { other } | Self::Refuse { other, .. } => Some(other),
            Self::End { other, .. } => other,
            _ => None,
        }
    }

    pub fn other_mut(&mut self) -> Option<&mut Ref> {
        match self {
            Self::Repeat { other } | Self::Confirm { other } | Self::Refuse { other, .. } => Some(other),
            Self::End { other, .. } => other.as_mut(),
            _ => None,
        }
    }

    pub fn is_edit(&self) -> bool {
        matches!(self, Self::Edit(_) | Self::Edited { .. })
    }

    /// Whether it changes the record's words without being an edit, so that the record is indexed again.
    pub fn rewords(&self) -> bool {
        matches!(self, Self::Redact(_) | Self::Narrow { .. } | Self::Link { .. })
    }

    pub fn shows_in_history(&self) -> bool {
        self.is_edit()
            || self.other().is_some()
            || matches!(self, Self::Add | Self::End { .. } | Self::Revert { .. })
    }
}

#[apply(choice)]
pub enum ProfileMark {
    Pinned,
    Dismissed,
}

/// What a message loses while it stays.
#[apply(choice)]
pub enum Redaction {
    /// The results of the memory's own tools.
    Quotes,
    /// All of its words.
    Words,
}

/// What an LLM says of a fact besides its text.
#[apply(stored)]
#[derive(Debug, Default, PartialEq)]
pub struct Labels {
    pub category: Option<String>,
    pub topic: Option<String>,
    pub entities: Vec<Named>,
    pub triples: Vec<Triple>,
}

/// Takes the place of those fields in a fact's addition.
#[apply(stored)]
#[derive(Debug, PartialEq)]
pub struct Narrowed {
    pub content: String,
    pub quote: Option<String>,
    pub conversation: Option<String>,
    pub labels: Labels,
}

impl Payload {
    pub fn set_labels(&mut self, Labels { category, topic, entities, triples }: Labels) {
        (self.category, self.topic, self.entities, self.triples) = (category, topic, entities, triples);
    }
}

/// Gives new values. Of two edits of one value, the later holds.
#[apply(stored)]
#[derive(Debug, Default)]
pub struct Edit {
    /// The edit whose content the splice applies to. By default, the addition's.
    pub base: Option<OpId>,
    pub immutable: Option<bool>,
    pub payload: NewValues,
}

#[apply(stored)]
#[derive(Debug, Default)]
pub struct NewValues {
    /// It may be `null`, as a message's can.
    #[serde(default, deserialize_with = "present")]
    pub content: Option<Value>,
    pub splice: Option<Splice>,
    pub extras: Option<Map<String, Value>>,
    pub metadata: Option<Metadata>,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// Replaces the bytes from `start` to before `end` in one string of the content.
#[apply(stored)]
#[derive(Debug)]
pub struct Splice {
    /// A JSON Pointer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: String,
    pub start: usize,
    pub end: usize,
    pub text: String,
}

/// A [`Receipt`](crate::record::receipt::Receipt).
#[apply(stored)]
#[derive(Debug, Default)]
pub struct ReceiptOp {
    pub op: OpId,
    /// It replaces an earlier receipt with the same `op`. The latest holds.
    pub revised: Option<OpId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<Cover>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub shown: Vec<Ref>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub candidates: Vec<Ref>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub summarized: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub edits: Vec<(Ref, OpId)>,
    /// A receipt that has one is about this device's endpoint, and is not for other devices.
    pub failure: Option<Error>,
    /// The facts that the call proposed in vain. They may hold words of any input, so a revision has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub payload: Vec<RefusedFact>,
}

#[apply(stored)]
#[derive(Debug)]
pub struct RefusedFact {
    pub text: String,
    pub reason: Refusal,
}

#[apply(stored)]
#[derive(Debug)]
pub struct Cover {
    pub record: Ref,
    pub start: u32,
    pub end: u32,
}

impl ReceiptOp {
    pub fn inputs(&self) -> impl Iterator<Item = Ref> {
        self.covers.iter().map(|cover| cover.record).chain(self.shown.iter().chain(&self.candidates).copied())
    }
}

/// Makes additions and receipts void for good, with every event that names one of them.
#[apply(stored)]
#[derive(Debug, Default)]
pub struct ErasureOp {
    pub op: OpId,
    /// The records that the user erased. Their keys are tombstones.
    #[serde(default, skip_serializing_if = "is_default")]
    pub records: Vec<Ref>,
    /// The records and receipts that went with them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub derived: Vec<OpId>,
    /// Tombstones that erase nothing. They only keep an import or the middleware from storing a record.
    #[serde(default, skip_serializing_if = "is_default")]
    pub marks: Vec<Key>,
    /// For `clear`: the last operation that it had seen of each writer. That one is void, with all of the writer's
    /// before it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cleared: Vec<OpId>,
}
