//! A receipt lists what one LLM call was shown, or what the engine itself derived a record from.
//!
//! The queue of LLM work is not stored. A message waits for extraction exactly when no receipt
//! covers it, so emptying a cover is all it takes to have its work done again.

use std::ops::Range;

use crate::error::{Code, Error};
use crate::ids::{OpId, Seq};

/// The range that an [import lock](Receipt::is_import_lock) covers in each of its records.
pub const ALL_PASSAGES: Range<u32> = 0..u32::MAX;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Receipt {
    /// The messages that the call extracted from, each with the passages that it read.
    pub covers: Vec<(Seq, Range<u32>)>,
    /// Every other record that the model saw.
    pub shown: Vec<Seq>,
    /// It also saw a summary that has since been erased.
    pub summarized: bool,
    /// The candidates that a failed arbitration was about.
    pub candidates: Vec<Seq>,
    /// Why the call was given up. Its work waits until it is retried.
    pub failure: Option<Error>,
    /// For each input that had been edited, the edit whose text was read. A transaction fills this in.
    pub edits: Vec<(Seq, OpId)>,
}

impl Receipt {
    /// Whether it is an import's lock: no call was made, and the receipt only keeps the LLM away from the records of
    /// an import that has not finished.
    pub fn is_import_lock(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.code == Code::Cancelled)
    }

    pub fn is_failed_summary(&self) -> bool {
        self.failure.is_some() && !self.shown.is_empty()
    }

    pub fn inputs(&self) -> impl Iterator<Item = Seq> {
        self.covers.iter().map(|cover| cover.0).chain(self.shown.iter().chain(&self.candidates).copied())
    }
}
