//! A fact. Whether it holds is not stored: that follows from its history.

use macro_rules_attribute::apply;

use super::is_default;
use crate::ids::{OpId, Seq};
use crate::time::Time;

#[derive(Clone, Debug, Default)]
pub struct Fact {
    pub text: String,
    /// The messages that say so.
    pub sources: Vec<Seq>,
    /// The user's words that it rests on.
    pub quote: Option<String>,
    /// The LLM call that wrote the text. `None` when the app or the user wrote it.
    pub receipt: Option<OpId>,
    pub valid_from: Time,
    pub expires_at: Option<Time>,
    pub immutable: bool,
    pub category: Option<String>,
    /// What the fact is about, such as "home city". Two values of one topic may be in conflict.
    pub topic: Option<String>,
    pub entities: Vec<Named>,
    pub triples: Vec<Triple>,
    /// The record is a line of a block, and no fact to the LLM or to a search.
    pub line: Option<Box<Line>>,
    /// What an LLM has yet to do with a fact that was written or edited directly.
    pub due: Option<Due>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Due {
    Linking,
    Arbitration,
}

#[apply(stored)]
#[derive(Debug)]
pub struct Line {
    pub block: String,
    /// A block's lines are in the order of these keys.
    pub order: Vec<u32>,
    /// The record is the block's heading, and its text the block's description.
    #[serde(default, skip_serializing_if = "is_default")]
    pub heading: Option<Heading>,
}

#[apply(stored)]
#[derive(Copy, Debug, PartialEq)]
pub struct Heading {
    pub limit: usize,
    pub read_only: bool,
    pub pinned: bool,
}

impl Fact {
    /// Whether it came of messages, and was not written directly.
    pub fn is_extracted(&self) -> bool {
        self.line.is_none() && (self.receipt.is_some() || !self.sources.is_empty())
    }

    /// The names and relations of its entities and triples that its text lacks. They are indexed with the text.
    pub fn graph_words(&self) -> String {
        let names = self.entities.iter().flat_map(|named| std::iter::once(&named.name).chain(&named.aliases));
        let parts =
            self.triples.iter().flat_map(|triple| [&triple.subject, &triple.relation, &triple.object]);
        names
            .chain(parts)
            .filter(|part| !self.text.contains(*part))
            .fold(String::new(), |all, part| all + " " + part)
    }
}

/// An entity as one fact names it.
#[apply(stored)]
#[derive(Debug, PartialEq)]
pub struct Named {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
}

#[apply(stored)]
#[derive(Debug, PartialEq)]
pub struct Triple {
    pub subject: String,
    pub relation: String,
    pub object: String,
}
