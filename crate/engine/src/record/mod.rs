//! Records: the truth from which every index is built. This is their stored form.
//!
//! Rows are JSON, so a later version can add a field without a migration.

pub mod content;
pub mod fact;
pub mod history;
pub mod input;
pub mod receipt;

use fact::Fact;
use history::Event;
use macro_rules_attribute::apply;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::ids::Seq;
use crate::time::Time;
use crate::{json, limits};

pub type Metadata = Map<String, Value>;

#[apply(choice)]
pub enum Kind {
    Message,
    Fact,
    Summary,
    Document,
    Block,
}

#[apply(choice)]
pub enum Role {
    User,
    Assistant,
    System,
    Developer,
    Tool,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Message => "message",
            Self::Fact => "fact",
            Self::Summary => "summary",
            Self::Document => "document",
            Self::Block => "block",
        }
    }
}

impl Role {
    /// By our name for it, or a provider's.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "user" | "human" => Some(Self::User),
            "assistant" | "model" | "ai" | "agent" => Some(Self::Assistant),
            "system" => Some(Self::System),
            "developer" => Some(Self::Developer),
            "tool" | "function" | "ipython" => Some(Self::Tool),
            _ => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::System => "system",
            Self::Developer => "developer",
            Self::Tool => "tool",
        }
    }

    /// The app's instructions to its model, which are kept but not recalled unless asked for.
    pub fn instructs(self) -> bool {
        matches!(self, Self::System | Self::Developer)
    }
}

/// A point in a document. Positions are the app's own numbers, and rise as one reads on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(deny_unknown_fields, expecting = "{ document, position }")]
pub struct Place {
    pub document: String,
    pub position: f64,
}

impl Place {
    /// The furthest place in each document.
    pub fn furthest<'a>(places: impl Iterator<Item = &'a Self>) -> Vec<Self> {
        let mut furthest: Vec<Self> = Vec::new();
        for place in places {
            match furthest.iter_mut().find(|known| known.document == place.document) {
                Some(known) => known.position = known.position.max(place.position),
                None => furthest.push(place.clone()),
            }
        }
        furthest
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub id: String,
    /// When it was said.
    pub at: Time,
    /// When it was stored, and by which revision.
    pub known_at: Time,
    pub revision: u32,
    /// Rises when the text changes, which outdates all that was made from it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub version: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub conversation: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scope: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub places: Vec<Place>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub metadata: Metadata,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Event>,
    pub body: Body,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Body {
    Message(Message),
    Fact(Fact),
    Summary(Summary),
    Document(Excerpt),
}

/// One passage of a document. The record's place is where it ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    pub text: String,
    pub start: f64,
    /// The first passage of its section.
    pub section: Seq,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub text: String,
    #[serde(rename = "derivation")]
    pub receipt: u32,
    /// The first message that it stands for in a window. A summary with none serves extraction.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Option<Seq>,
    /// The last message that it covers.
    pub through: Seq,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub role: Role,
    #[serde(default, skip_serializing_if = "is_default")]
    pub speaker: Option<String>,
    pub content: Value,
    /// The content came as `parts` that have no `type`, as Gemini's does, and is sent back so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_parts: bool,
    /// A provider's own fields, such as `tool_calls`, as given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extras: Map<String, Value>,
    /// For a message with no conversation: the first message of the exchange that it belongs to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exchange: Option<Seq>,
    /// The app asked that no LLM sees this message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub withheld: bool,
    /// The tombstones of deleted facts: for each, which of this message's words supported it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub muted: Vec<Vec<u32>>,
}

impl Message {
    /// Whether something of this `type` stands in a conversation by itself, as `function_call` does in OpenAI's
    /// Responses. Otherwise the type is a message's, a role's or a part's.
    pub fn is_item_type(kind: &str) -> bool {
        !["", "message", "constructor", "text", "image", "audio", "resource", "resource_link"].contains(&kind)
            && Role::named(kind).is_none()
    }

    /// The `type` of such an item, which came with no role.
    pub fn item_type(&self) -> Option<&str> {
        let kind = self.extras.get("type")?.as_str()?;
        (Self::is_item_type(kind) && !self.extras.contains_key("role")).then_some(kind)
    }
}

impl Record {
    pub fn new(id: String, at: Time, known_at: Time, revision: u32, body: Body) -> Self {
        Self {
            id,
            at,
            known_at,
            revision,
            version: 0,
            conversation: None,
            scope: None,
            places: Vec::new(),
            metadata: Metadata::new(),
            history: Vec::new(),
            body,
        }
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        json::decode(bytes)
    }

    /// Marks the text as changed. The version never returns to 0, which is that of a record that was never edited.
    pub fn raise_version(&mut self) {
        self.version = self.version.checked_add(1).unwrap_or(1);
    }

    pub fn kind(&self) -> Kind {
        match self.body {
            Body::Message(_) => Kind::Message,
            Body::Fact(Fact { line: Some(_), .. }) => Kind::Block,
            Body::Fact(_) => Kind::Fact,
            Body::Summary(_) => Kind::Summary,
            Body::Document(_) => Kind::Document,
        }
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        match &self.body {
            Body::Message(message) => content::text(message),
            Body::Fact(Fact { text, .. })
            | Body::Summary(Summary { text, .. })
            | Body::Document(Excerpt { text, .. }) => text.as_str().into(),
        }
    }

    /// The LLM call that wrote it.
    pub fn receipt(&self) -> Option<u32> {
        match &self.body {
            Body::Message(_) | Body::Document(_) => None,
            Body::Fact(fact) => fact.receipt,
            Body::Summary(summary) => Some(summary.receipt),
        }
    }

    pub fn message(&self) -> Option<&Message> {
        if let Body::Message(message) = &self.body { Some(message) } else { None }
    }

    pub fn fact(&self) -> Option<&Fact> {
        if let Body::Fact(fact) = &self.body { Some(fact) } else { None }
    }
}

pub fn check_metadata(metadata: &Metadata) -> Result<()> {
    let depth = 1 + metadata.values().map(limits::depth).max().unwrap_or(0);
    limits::METADATA_DEPTH
        .check(depth)
        .and_then(|()| limits::METADATA.check(crate::json::to_json(metadata).len()))
        .map_err(|error: Error| error.at("metadata"))
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
