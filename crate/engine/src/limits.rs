//! The stated limits on input. `docs/api.md` lists them for users.

use serde_json::Value;

use crate::error::{Code, Error, Result};

pub struct Limit {
    pub most: usize,
    unit: &'static str,
    cure: &'static str,
}

const fn limit(most: usize, unit: &'static str, cure: &'static str) -> Limit {
    Limit { most, unit, cure }
}

pub const TEXT: Limit = limit(1 << 20, "bytes of text", "Split it into several messages");
pub const DOCUMENT: Limit =
    limit(16 << 20, "bytes of a document in one call", "Add a few sections at a time");
pub const CONTENT: Limit = limit(32 << 20, "bytes of content", "Refer to large attachments by URL");
pub const CONTENT_DEPTH: Limit = limit(64, "levels of content", "Pass deeply nested data as a string");
pub const METADATA: Limit = limit(64 << 10, "bytes of metadata", "Keep large values in the content");
pub const METADATA_DEPTH: Limit = limit(16, "levels of metadata", "Flatten it");
pub const MESSAGES: Limit = limit(10_000, "messages in one call", "Send them in several calls");
pub const ARGUMENTS: Limit = limit(256 << 20, "bytes in one call", "Send them in several calls");
pub const FILTER_DEPTH: Limit = limit(16, "levels in a filter", "Flatten it");
pub const FILTER_SIZE: Limit = limit(1_000, "conditions in a filter", "Use `in` for a list of values");
pub const NAME: Limit = limit(1_024, "bytes in an id or a name", "Use a shorter one");
pub const RESULTS: Limit = limit(10_000, "results in one call", "Page through them with `list`");
pub const BLOCK: Limit = limit(100_000, "characters in a block", "Use several blocks, or `addDocument`");
pub const BLOCK_LINES: Limit = limit(5_000, "lines in a block", "Use several blocks");
pub const WINDOW: Limit = limit(10_000_000, "tokens in a window", "Ask for fewer");
/// The index has a place for every number, used or not, so this also bounds what a damaged one can cost.
pub const NUMBERS: Limit =
    limit(1 << 24, "records in the life of a memory", "Export it, and import that into a new one");
pub const DIMENSIONS: Limit = limit(8_192, "dimensions", "Use a smaller model");

impl Limit {
    pub fn check(&self, amount: usize) -> Result<()> {
        if amount <= self.most {
            return Ok(());
        }
        let Self { most, unit, cure } = self;
        let most = match (unit.starts_with("bytes"), most) {
            (true, 1_048_576..) => format!("{} MiB, or {most}", most >> 20),
            (true, 2_048..) => format!("{} KiB, or {most}", most >> 10),
            _ => most.to_string(),
        };
        Err(Error::new(Code::LimitExceeded, format!("{amount} is over the limit of {most} {unit}. {cure}.")))
    }
}

/// Checks an id, or the name of a conversation, scope, speaker or document.
pub fn check_name(name: Option<&str>, path: &str) -> Result<()> {
    match name {
        Some("") => Err(Error::invalid("it is empty. Give some text, or leave it out.").at(path)),
        Some(name) => NAME.check(name.len()).map_err(|error| error.at(path)),
        None => Ok(()),
    }
}

/// How many objects and arrays lie inside each other. The JSON parser has bounded this already.
pub fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

pub fn check_limit(limit: Option<usize>, default: usize) -> Result<usize> {
    match limit.unwrap_or(default) {
        0 => Err(Error::invalid("limit: it must be at least 1.")),
        limit => RESULTS.check(limit).map(|()| limit),
    }
}
