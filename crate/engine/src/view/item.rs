//! A record as callers see it.

use macro_rules_attribute::apply;
use serde_json::{Map, Value};

use super::{View, whole_view};
use crate::error::Result;
use crate::index::Replica;
use crate::index::entry::{Entry, FactEntry};
use crate::record::history::Ending;
use crate::record::{Body, Kind, Message, Metadata, Place, Record, Role};

/// A message, a fact, a summary or a passage of a document. Times are ISO 8601 text.
#[apply(output)]
pub struct Item {
    pub id: String,
    pub kind: Kind,
    pub text: String,
    /// When it was said.
    pub at: String,
    /// When it was stored.
    pub known_at: String,
    pub conversation: Option<String>,
    pub role: Option<Role>,
    pub speaker: Option<String>,
    pub scope: Option<String>,
    pub place: Option<Place>,
    /// Where a document's passage starts. Its `place` is where it ends.
    pub start: Option<f64>,
    /// A fact has its first source's, under its own.
    #[cfg_attr(feature = "ts", ts(type = "Record<string, unknown>"))]
    pub metadata: Metadata,
    /// A message's content as it was given. `get` and `list` return it; `search` does not.
    #[cfg_attr(feature = "ts", ts(optional, type = "Content"))]
    pub content: Option<Value>,
    /// A provider's own fields of the message, such as `tool_calls`. Returned with `content`.
    #[cfg_attr(feature = "ts", ts(optional, type = "Record<string, unknown>"))]
    pub extras: Option<Map<String, Value>>,
    /// The ids of the messages that state a fact.
    pub sources: Option<Vec<String>>,
    /// The user's words that a fact rests on.
    pub quote: Option<String>,
    pub valid_from: Option<String>,
    pub valid_to: Option<String>,
    /// Why a fact ended.
    pub ending: Option<Ending>,
    /// The id of the fact that took this one's place. A message has it when something that it states was superseded.
    pub superseded_by: Option<String>,
    pub category: Option<String>,
    /// The LLM cannot end this fact.
    pub immutable: Option<bool>,
    pub expires_at: Option<String>,
}

impl Item {
    pub fn new(view: &View, entry: &Entry, record: &Record) -> Self {
        let mut item = Self {
            id: record.id.clone(),
            kind: entry.kind,
            text: record.text().into_owned(),
            at: record.at.iso(),
            known_at: record.known_at.iso(),
            conversation: record.conversation.clone(),
            role: entry.role,
            speaker: entry.speaker.as_deref().map(str::to_owned),
            scope: record.scope.clone(),
            place: record.places.first().cloned(),
            metadata: record.metadata.clone(),
            start: if let Body::Document(excerpt) = &record.body { Some(excerpt.start) } else { None },
            content: None,
            extras: None,
            sources: None,
            quote: record.fact().and_then(|fact| fact.quote.clone()),
            valid_from: None,
            valid_to: None,
            ending: None,
            superseded_by: None,
            category: None,
            immutable: None,
            expires_at: None,
        };
        if let Some(fact) = &entry.fact {
            item.describe_fact(view, fact);
        } else {
            let successor = view.facts_of(entry).into_iter().find_map(|fact| view.current_successor(fact));
            item.superseded_by = successor.map(|successor| successor.id.to_string());
        }
        item
    }

    pub fn with_content(view: &View, entry: &Entry, record: Record) -> Self {
        let item = Self::new(view, entry, &record);
        let Body::Message(Message { content, extras, .. }) = record.body else { return item };
        Self { content: Some(content), extras: Some(extras).filter(|extras| !extras.is_empty()), ..item }
    }

    fn describe_fact(&mut self, view: &View, fact: &FactEntry) {
        let sources = view.sources(fact);
        if let Some(inherited) = sources.first().and_then(|source| source.metadata.as_deref()) {
            let own = std::mem::replace(&mut self.metadata, inherited.clone());
            self.metadata.extend(own);
        }
        self.speaker = sources.first().and_then(|source| source.speaker.as_deref()).map(str::to_owned);
        self.sources = Some(sources.iter().map(|source| source.id.to_string()).collect());
        self.valid_from = Some(fact.stored.valid_from.iso());
        if let Some(end) = view.end(fact) {
            self.valid_to = Some(end.at.iso());
            self.ending = Some(end.ending);
            self.superseded_by = end.successor.and_then(|seq| Some(view.index.get(seq)?.id.to_string()));
        }
        self.category = fact.stored.category.clone();
        self.immutable = fact.stored.immutable.then_some(true);
        self.expires_at = fact.stored.expires_at.map(|time| time.iso());
    }
}

/// A record as a call that names it returns it.
pub fn item_with_content(replica: &Replica, record: Record) -> Result<Item> {
    Ok(Item::with_content(&whole_view(replica)?, replica.entry(&record.id)?, record))
}
