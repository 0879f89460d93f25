//! What the importer says about the first messages of a conversation that has no name.

use std::cell::OnceCell;

use macro_rules_attribute::apply;
use serde_json::value::RawValue;
use xxhash_rust::xxh64::xxh64;

use crate::error::{Error, Result};
use crate::json::parse;
use crate::record::Message;
use crate::record::input::{AnyMessage, OwnFields};

/// The importer sends this many keys at most.
pub const MOST_KEYS: usize = 200;

/// How a conversation with no name begins.
#[apply(input)]
pub struct ImportOpening {
    pub messages: Vec<ImportOpeningMessage>,
    /// The conversation that holds the messages if they are stored under their `formerly`.
    pub formerly: String,
}

#[apply(input)]
pub struct ImportOpeningMessage {
    pub key: String,
    /// The file's own id for it.
    pub id: Option<String>,
    pub formerly: Option<String>,
    /// Its key includes a time of day, so no other conversation has it by chance.
    pub timed: bool,
    /// Its own time in epoch seconds, or empty, as `formerly` was made of it. An item with no role has none.
    pub second: Option<String>,
    /// The role, content and time of each message that was skipped just before it. `formerly` was made of those too.
    pub skipped: Vec<Vec<String>>,
    /// An earlier conversation of the same file has it too, so sharing it is no sign of a correction.
    pub recurs: bool,
    /// Left out if the opening would grow too large.
    #[cfg_attr(feature = "ts", ts(optional, as = "Option<AnyMessage>"))]
    pub message: Option<Box<RawValue>>,
}

impl ImportOpening {
    pub fn check(&self) -> Result<()> {
        if (1..=MOST_KEYS).contains(&self.messages.len()) {
            return Ok(());
        }
        Err(Error::invalid(format!("opening.messages: give 1 to {MOST_KEYS}.")))
    }

    pub fn list(&self) -> Vec<Listed<'_>> {
        self.messages.iter().map(|given| Listed { given, read: OnceCell::new() }).collect()
    }
}

/// A message of an opening, which is parsed only if it has to be compared.
pub struct Listed<'a> {
    pub given: &'a ImportOpeningMessage,
    read: OnceCell<Option<(Message, OwnFields)>>,
}

impl Listed<'_> {
    fn read(&self) -> Option<&(Message, OwnFields)> {
        let read = || parse(self.given.message.as_ref()?.get()).and_then(AnyMessage::read_foreign).ok();
        self.read.get_or_init(read).as_ref()
    }

    pub fn message(&self) -> Option<&Message> {
        self.read().map(|(message, _)| message)
    }

    pub fn is_undated(&self) -> bool {
        self.read().is_some_and(|(_, own)| own.at.is_none())
    }
}

/// 128 bits that stand for these parts, as the importer makes them. Stored ids are made of it, so it must never change.
pub fn digest(parts: &[&str]) -> String {
    let half = |seed| parts.iter().fold(seed, |seed, part| xxh64(part.as_bytes(), seed));
    format!("{:016x}{:016x}", half(1), half(2))
}
