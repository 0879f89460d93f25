//! Where records and skips gather into batches of a bounded size.

use std::collections::VecDeque;

use serde_json::{Value, json};
use xxhash_rust::xxh64::xxh64;

use crate::notes::Notes;
use crate::users::Users;
use crate::{Error, Format, Options, Result};

/// Well under the 2 MiB that a Worker takes in one request by default. A larger record goes alone.
pub const BATCH_BYTES: usize = 512 << 10;
const BATCH_RECORDS: usize = 500;
/// How many batches of Mem0's memories wait until the file is known to be one user's. That is at most 64 MiB.
const MOST_HELD: usize = 128;
/// The engine's limit on an id or a name.
pub const NAME_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Batch {
    /// The arguments of the engine's `importRecords`, what to call each record, and what was left out on the way.
    Records { args: String, labels: Vec<String>, skips: Vec<Skip> },
    /// Whole lines of our own export.
    Lines { text: String, last: bool },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skip {
    pub reason: &'static str,
    pub example: String,
}

#[derive(Default)]
pub struct Sink {
    pub options: Options,
    pub ready: VecDeque<Batch>,
    pub detected: Option<Format>,
    pub notes: Notes,
    pub users: Users,
    /// How the present conversation with no name begins, and whether this batch has said so.
    opening: Option<(Value, bool)>,
    has_ended: bool,
    records: String,
    labels: Vec<String>,
    skips: Vec<Skip>,
    /// Says why, if the whole file turns out to be of no known format.
    first_skip: Option<String>,
}

impl Sink {
    pub fn new(options: Options) -> Self {
        Self { users: Users::new(options.from_user.clone()), options, ..Self::default() }
    }

    pub fn detect(&mut self, found: Format) -> Result<()> {
        if let Some(asked) = self.options.format.filter(|asked| *asked != found) {
            let (asked, found) = (asked.name(), found.name());
            return Err(Error::invalid(format!(
                "options.format is {asked:?}, but the file is in the format {found:?}. Leave the option out."
            )));
        }
        if self.options.from_user.is_some()
            && !matches!(found, Format::Mem0 | Format::Claude | Format::OpenWebUi)
        {
            return Err(Error::invalid(format!(
                "A file in the format {:?} names no users. Leave options.fromUser out.",
                found.name()
            )));
        }
        self.detected.get_or_insert(found);
        Ok(())
    }

    /// An empty list is a good export of nothing, in any format.
    pub fn format(&self) -> Result<Format> {
        match (self.detected, &self.first_skip) {
            (None, Some(cause)) => Err(Error::unknown_format(cause)),
            (detected, _) => Ok(detected.or(self.options.format).unwrap_or(Format::Messages)),
        }
    }

    /// The engine's record of a message, which is as `add` takes it.
    pub fn message(&self, message: Value, conversation: Option<&str>, may_infer: bool) -> Value {
        let infer = self.options.infer == Some(true) && may_infer;
        let mut record = json!({ "options": { "conversation": conversation, "scope": self.options.scope, "infer": infer } });
        record["message"] = message;
        if may_infer && self.options.infer.is_none() {
            record["deferred"] = true.into();
        }
        record
    }

    /// Begins a conversation with no name, to which the next records with a `key` belong.
    pub fn open(&mut self, opening: Value) {
        self.opening = Some((opening, false));
    }

    pub fn record(&mut self, mut record: Value, label: String) {
        for part in record.as_object_mut().into_iter().flat_map(|parts| parts.values_mut()) {
            if let Some(fields) = part.as_object_mut() {
                fields.retain(|_, value| !value.is_null());
            }
        }
        let mut json = record.to_string();
        if self.records.len() + json.len() > BATCH_BYTES || self.labels.len() == BATCH_RECORDS {
            self.seal();
        }
        // The engine keeps nothing between batches, so each is told again.
        if let Some((opening, is_told @ false)) = &mut self.opening
            && record["key"].is_string()
        {
            (record["opening"], *is_told) = (opening.clone(), true);
            json = record.to_string();
        }
        self.records.extend([if self.labels.is_empty() { "" } else { "," }, &json]);
        self.labels.push(label);
    }

    /// Whether to import a record of this user. If the caller has chosen nobody, a second user stops the import,
    /// and the rest of the file is read only to name the others.
    pub fn admits(&mut self, user: Option<String>) -> bool {
        let is_admitted = self.users.admit(user);
        if self.users.are_mixed() {
            self.discard();
            self.ready.clear();
        }
        is_admitted
    }

    pub fn next_batch(&mut self) -> Option<Batch> {
        let may_mix = self.detected == Some(Format::Mem0) && self.options.from_user.is_none();
        let is_held = may_mix && !self.has_ended && self.ready.len() <= MOST_HELD;
        if is_held { None } else { self.ready.pop_front() }
    }

    pub fn end(&mut self) {
        self.seal();
        self.has_ended = true;
    }

    /// Fails if the file has been nothing but skips for a whole batch.
    pub fn unreadable(&mut self, line: usize, cause: &str) -> Result<()> {
        if self.skips.len() + 1 >= BATCH_RECORDS {
            self.format()?;
        }
        self.skip("unreadable", format!("Line {line}: {cause}"));
        Ok(())
    }

    pub fn skip(&mut self, reason: &'static str, example: String) {
        self.first_skip.get_or_insert_with(|| example.clone());
        self.skips.push(Skip { reason, example });
        if self.skips.len() >= BATCH_RECORDS {
            self.seal();
        }
    }

    /// Drops the records that are in no batch yet.
    pub fn discard(&mut self) {
        self.records.clear();
        self.labels.clear();
    }

    pub fn seal(&mut self) {
        if !self.labels.is_empty() || !self.skips.is_empty() {
            let args = format!("{{\"records\":[{}]}}", std::mem::take(&mut self.records));
            let (labels, skips) = (std::mem::take(&mut self.labels), std::mem::take(&mut self.skips));
            self.ready.push_back(Batch::Records { args, labels, skips });
            if let Some((_, is_told)) = &mut self.opening {
                *is_told = false;
            }
        }
    }
}

/// Lets a person find the record in their file: where it is, and how it starts.
pub fn label(within: &str, text: &str) -> String {
    let clip = |text: &str| {
        let mut characters = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
        let mut start: String = characters.by_ref().take(60).collect();
        start.extend(characters.next().map(|_| '…'));
        start
    };
    let parts: Vec<_> = [clip(within), clip(text)].into_iter().filter(|part| !part.is_empty()).collect();
    parts.join(": ")
}

/// 128 bits that stand for these parts. Ids are made of it, so it must never change.
pub fn digest(parts: &[&str]) -> String {
    let half = |seed| parts.iter().fold(seed, |seed, part| xxh64(part.as_bytes(), seed));
    format!("{:016x}{:016x}", half(1), half(2))
}
