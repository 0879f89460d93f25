//! Export and import: a whole memory as JSON Lines. `docs/storage.md` describes the format.
//!
//! Records, receipts and tombstones travel. Vectors and graphs are made again where they arrive.

pub mod export;
pub mod import;

use serde::{Deserialize, Serialize};

use crate::ids::Seq;
use crate::record::Record;
use crate::record::derivation::Derivation;

const VERSION: u32 = 1;

/// Numbers are those of the exporting store, by which its lines refer to each other.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Line {
    /// The first line, with the format's version.
    Purrsist(u32),
    Record(Seq, Box<Record>),
    Receipt(u32, Derivation),
    /// The hash of an erased record's id, in hexadecimal.
    Erased(String),
    /// The last line, so that a file that was cut short is noticed.
    End(bool),
}
