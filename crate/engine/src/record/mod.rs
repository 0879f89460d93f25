//! Records, as commands see them: what the operations in the `log` add up to.

pub mod content;
pub mod fact;
pub mod history;
pub mod input;
pub mod langchain;
pub mod receipt;

use fact::Fact;
use history::Event;
use macro_rules_attribute::apply;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::ids::{OpId, Seq};
use crate::language::classify::{Classes, own_sentences};
use crate::limits;
use crate::time::Time;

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

/// A record's place in the order of saying. It is the same on every device.
pub type Moment = (Time, OpId);

#[derive(Clone, Debug)]
pub struct Record {
    pub id: String,
    /// The operation that added it.
    pub op: OpId,
    /// When it was said.
    pub at: Time,
    /// The same as `at`, unless the clock had stepped back. Then it is the time of the record that it must follow.
    pub sorts_at: Time,
    /// When it was stored, and by which revision.
    pub known_at: Time,
    pub revision: u32,
    /// Rises when the text changes, which outdates all that was made from it.
    pub version: u32,
    /// The edit that gave it its text.
    pub edit: Option<OpId>,
    pub conversation: Option<String>,
    pub scope: Option<String>,
    pub places: Vec<Place>,
    pub metadata: Metadata,
    /// Its edits are left out, unless it was read with its whole history.
    pub history: Vec<Event>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    Message(Message),
    Fact(Fact),
    Summary(Summary),
    Document(Excerpt),
}

/// One passage of a document. The record's place is where it ends.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub text: String,
    pub start: f64,
    /// The passages of one section share this. `None` begins a section.
    pub section: Option<OpId>,
}

#[derive(Clone, Debug)]
pub struct Summary {
    pub text: String,
    pub receipt: OpId,
    /// The first message that it stands for in a window. A summary with none serves extraction.
    pub from: Option<Seq>,
    /// The last message that it covers.
    pub through: Seq,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub role: Role,
    pub speaker: Option<String>,
    /// Its attachments are placeholders, unless it was read with them.
    pub content: Value,
    /// The content came as `parts` that have no `type`, as Gemini's does, and is sent back so.
    pub in_parts: bool,
    /// A provider's own fields, such as `tool_calls`, as given.
    pub extras: Map<String, Value>,
    /// With no conversation, the messages of one exchange share this. `None` begins an exchange.
    pub exchange: Option<OpId>,
    /// The app asked that no LLM sees this message.
    pub withheld: bool,
    /// It is withheld only until `extractFacts` asks for it.
    pub deferred: bool,
    /// The facts that must not be extracted again: for each, which of this message's words supported it.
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
    /// It gets its `op` and `revision` when a transaction adds it.
    pub fn new(id: String, at: Time, known_at: Time, body: Body) -> Self {
        Self {
            id,
            op: OpId::default(),
            at,
            sorts_at: at,
            known_at,
            revision: 0,
            version: 0,
            edit: None,
            conversation: None,
            scope: None,
            places: Vec::new(),
            metadata: Metadata::new(),
            history: Vec::new(),
            body,
        }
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

    /// The sentences of its `text` that may tell of the user, with their classes: a user's own, or a fact as a whole.
    pub fn own_sentences(&self, text: &str) -> Vec<(std::ops::Range<usize>, Classes)> {
        match &self.body {
            Body::Message(message) if content::is_typed(message) && !is_highlight(&self.metadata) => {
                own_sentences(text)
            }
            Body::Fact(Fact { line: None, .. }) => vec![(0..text.len(), Classes::of(text))],
            _ => Vec::new(),
        }
    }

    /// The LLM call that wrote it.
    pub fn receipt(&self) -> Option<OpId> {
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

/// A highlight is an author's words that the user marked. They say nothing of the user, and instruct nobody.
pub fn is_highlight(metadata: &Metadata) -> bool {
    metadata.get("type").is_some_and(|kind| kind == "highlight")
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
