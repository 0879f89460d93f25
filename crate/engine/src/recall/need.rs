//! What a read may need from its host: the vectors of a query, or a model's summary.
//!
//! The engine does no I/O and keeps no text between commands. So the command stops with a [`Need`], and the host runs
//! it again with what was asked for. Every host has the same short loop for this, and knows no command by name.

use serde::Serialize;

use crate::error::Error;
use crate::index::Embedding;
use crate::llm::LlmCall;

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Need {
    /// Call `useEmbedder` once the model has loaded. To go on without, pass `embedded: []`, unless it is `required`.
    Model { required: bool },
    /// Pass `embedded: texts`, with their vectors as the data. To go on without, pass `embedded: []`, as above.
    Vectors { texts: Vec<String>, required: bool },
    /// Make the call, and pass `answer: { ticket, reply }`. To go on without, leave out the `reply`.
    Reply { ticket: String, call: LlmCall },
}

/// Why a command has no result.
pub enum Stop {
    Failed(Error),
    Needs(Box<Need>),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Need> for Stop {
    fn from(need: Need) -> Self {
        Self::Needs(Box::new(need))
    }
}

/// The argument `embedded`.
pub type Texts = Option<Vec<String>>;

/// The vectors that the host made for a query: their texts, and their little-endian floats.
#[derive(Clone, Copy)]
pub struct QueryVectors<'a> {
    /// Absent until the host has been asked.
    pub texts: Option<&'a [String]>,
    pub data: &'a [u8],
}

impl<'a> QueryVectors<'a> {
    pub fn new(texts: &'a Texts, data: &'a [u8]) -> Self {
        Self { texts: texts.as_deref(), data }
    }

    /// Stops the command for the vectors of these texts, unless the host has answered or has no embedder.
    pub fn ask(self, embedder: &Embedding, texts: Vec<String>, required: bool) -> Result<(), Stop> {
        match &embedder.model {
            _ if self.texts.is_some() || !embedder.is_expected => Ok(()),
            None => Err(Need::Model { required }.into()),
            Some(_) if texts.is_empty() => Ok(()),
            Some(_) => Err(Need::Vectors { texts, required }.into()),
        }
    }
}
