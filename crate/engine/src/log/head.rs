//! The head: the one entry that every commit is guarded by and replaces.

use macro_rules_attribute::apply;
use serde::{Deserialize, Serialize};

use super::format1::Upgrade;
use super::sealing::Resealing;
use super::sync_state::SyncState;
use crate::error::{Code, Error, Result};
use crate::language::Scripts;
use crate::llm::standing::Standing;
use crate::llm::usage::Usage;
use crate::time::Time;
use crate::{json, limits};

pub const KEY: &[u8] = b"h";
pub const FORMAT: u32 = 2;

/// JSON with no frame, so that any version can read any other's `format`.
#[apply(stored)]
#[derive(Debug, Default)]
pub struct Head {
    pub format: u32,
    /// New whenever the store starts from nothing. Empty until the first commit.
    pub identity: String,
    pub revision: u32,
    /// No operation in the store has a later clock.
    #[serde(default)]
    pub clock: u64,
    pub upgrade: Option<Upgrade>,
    pub resealing: Option<Resealing>,
    pub sync: Option<SyncState>,
    /// How often this user was deleted. A handle from before a deletion may not write.
    pub deletions: u32,
    /// Nothing was written since the last deletion.
    pub deleted: bool,
    pub next_record: u32,
    /// The counter that numbers rows of words, receipts, HNSW segments and changes.
    pub next_number: u32,
    /// The model that made every vector in the store.
    pub model: Option<Model>,
    /// So that no handle has to try them again.
    pub signs: Option<SignsTrial>,
    /// Messages below this number were sent for extraction once, so they wait for no quiet time again.
    pub extraction_due: u32,
    /// Records below this number were there when the memory was last consolidated.
    #[serde(default)]
    pub consolidated: u32,
    pub leases: Leases,
    pub usage: Usage,
    /// How calls to the LLM have gone.
    pub llm: Option<Standing>,
    /// The latest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub windows: Vec<LastWindow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    pub id: String,
    pub dimensions: usize,
    /// The scripts that it reads. By default, all.
    pub scripts: Option<Vec<String>>,
    /// Its mean cosine between unrelated sentences. By default, MiniLM's.
    pub baseline: Option<f64>,
}

/// Whether the signs of the model's vectors find their neighbours.
#[apply(stored)]
#[derive(Copy, Debug, PartialEq)]
pub struct SignsTrial {
    pub reliable: bool,
    /// The last record whose vectors were tried.
    pub through: u32,
}

/// Which handle works on a lane, and until when.
#[apply(stored)]
#[derive(Debug)]
pub struct Lease {
    pub holder: String,
    pub until: Time,
}

pub type Leases = [Option<Lease>; 3];

/// The last window of a conversation. It holds no text and no name.
#[apply(stored)]
#[derive(Debug, PartialEq)]
pub struct LastWindow {
    /// Hashes of the conversation's name and scope, of the id of the turn's request, and of the last message's id.
    pub conversation: String,
    pub turn: String,
    pub end: String,
    /// When its note was made. The rest of the turn recalls as of then.
    pub at: Time,
    pub revision: u32,
    /// How many steps it had, and how many of the first were without their thinking.
    pub steps: usize,
    pub stripped: usize,
    pub messages: usize,
    /// The hash of those messages. `None` when the next reply's thinking must not be sent.
    pub hash: Option<String>,
}

impl Model {
    /// The error is the name of a script that is not known.
    pub fn scripts(&self) -> Result<Scripts, &str> {
        self.scripts.as_deref().map_or(Ok(Scripts::default()), Scripts::named)
    }
}

impl Head {
    pub(super) fn decode(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        match json::decode::<Self>(bytes).filter(|head| head.check().is_ok()) {
            Some(head) if head.format == FORMAT => Ok(head),
            Some(head) if head.format == 1 => Ok(Self { upgrade: Some(Upgrade::of(bytes)), ..head }),
            _ => Err(match json::decode(bytes) {
                Some(Versioned { format }) if format > FORMAT => Error::new(
                    Code::FormatTooNew,
                    format!(
                        "This memory has format {format}, and this version reads {FORMAT}. Upgrade purrsist."
                    ),
                ),
                _ => Self::unreadable(),
            }),
        }
    }

    /// The head has no checksum, and its numbers size tables and loops. One that fails is neither read nor written.
    pub fn check(&self) -> Result<()> {
        limits::NUMBERS.check(self.next_record.max(self.next_number) as usize)?;
        limits::DIMENSIONS.check(self.model.as_ref().map_or(0, |model| model.dimensions))?;
        if self.revision.max(self.deletions) > i32::MAX.cast_unsigned() {
            return Err(Self::unreadable());
        }
        Ok(())
    }

    pub fn unreadable() -> Error {
        let cause =
            "The store's head is unreadable, or the store is not purrsist's. Open it with `repair: true`.";
        Error::new(Code::StorageDamaged, cause)
    }

    pub fn take_number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number
    }
}
