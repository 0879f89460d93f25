//! What a device and its relay say to each other. `docs/sync.md` describes it.

use macro_rules_attribute::apply;
use purrsist_cipher::{Key, Nonces, Purpose};

use crate::error::{Code, Error, Result};
use crate::json::{self, Bytes};
use crate::log::operation::Operation;
use crate::log::sync_state::Name;
use crate::sync::lines;

/// The most that one blob may hold: an edit with content and extras at their limits.
pub const LARGEST_BLOB: usize = 96 << 20;
/// The JSON around one name, and around one piece.
pub const NAME_BYTES: usize = 36;
pub const PIECE_BYTES: usize = 100;

/// A blob's first byte says whether its sender has an LLM.
const WITH_LLM: u8 = b'L';
const WITHOUT_LLM: u8 = b'-';

#[apply(choice)]
#[derive(Default)]
pub enum Verb {
    /// Gives the blobs past `after`. If there are none, it removes `names` and stores `pieces`.
    #[default]
    Exchange,
    /// Gives the names past `after`.
    List,
    /// Gives the blobs with these `names`, the first from `start` on.
    Get,
    /// Gives the blobs past `after` once the relay's digest is not `digest`, or nothing after a while.
    Wait,
    /// Removes all blobs and takes `next` as its pass, if there is no blob past `after`.
    Rekey,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Default, serde::Serialize)]
pub struct Request {
    pub verb: Verb,
    pub pass: Bytes,
    /// So that a handle is not woken by its own writes.
    pub handle: String,
    pub after: u64,
    pub pieces: Vec<Piece>,
    pub names: Vec<Name>,
    /// It is part of an erasure, which a full relay has room for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub frees: bool,
    pub start: Option<usize>,
    pub digest: Option<Name>,
    pub next: Option<Bytes>,
}

/// A blob, or as much of it as fits.
#[apply(stored)]
#[derive(Debug)]
pub struct Piece {
    pub name: Name,
    pub start: usize,
    /// That of the whole blob.
    pub size: usize,
    pub bytes: Bytes,
}

#[apply(choice)]
pub enum Outcome {
    Done,
    /// The relay has more to give first.
    Behind,
    Full,
    /// The pass is not the relay's.
    Locked,
}

#[apply(stored)]
pub struct Reply {
    pub outcome: Outcome,
    #[serde(default)]
    pub pieces: Vec<Piece>,
    /// For `list`, or those that `get` asked for in vain.
    #[serde(default)]
    pub names: Vec<Name>,
    /// How far this reply goes, and whether the relay has blobs past that.
    pub position: u64,
    pub more: bool,
    /// That of all its blobs.
    pub digest: Name,
    pub now: i64,
    /// The largest request that it takes, in bytes.
    pub limit: usize,
}

impl Reply {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        json::decode(bytes).ok_or_else(|| failed("The relay's reply is not purrsist's. Check `sync.url`."))
    }
}

pub fn failed(cause: &str) -> Error {
    Error::new(Code::RelayFailed, cause)
}

/// An operation as a relay holds it, bound to its name.
pub fn seal(key: &Key, nonces: &Nonces, name: Name, operation: &Operation, has_llm: bool) -> Vec<u8> {
    let mut plain = char::from(if has_llm { WITH_LLM } else { WITHOUT_LLM }).to_string();
    lines::write(operation, None, &mut plain);
    key.seal(Purpose::Relay, &name.0.to_be_bytes(), plain.as_bytes(), nonces)
}

/// A blob that one of the user's devices has written.
#[derive(Clone)]
pub struct Opened {
    pub name: Name,
    plain: Vec<u8>,
}

impl Opened {
    pub fn of(key: &Key, name: Name, blob: Vec<u8>) -> Option<Self> {
        Some(Self { name, plain: key.open(Purpose::Relay, &name.0.to_be_bytes(), blob)? })
    }

    pub fn sender_has_llm(&self) -> bool {
        self.plain.first() == Some(&WITH_LLM)
    }

    /// `None` if a later version of purrsist wrote what this one cannot read.
    pub fn operation(&self) -> Option<Operation> {
        let ([WITH_LLM | WITHOUT_LLM], line) = self.plain.split_first_chunk()? else { return None };
        lines::operation(str::from_utf8(line).ok()?).ok()?
    }
}
