//! Facts: what an LLM draws from the user's messages, and how the engine checks its work.
//!
//! `extraction` turns a `batch` of messages into candidates, each on a quote that `grounding` has found. `arbitration`
//! compares a candidate with its `neighbours`, and `decision` applies the verdict. The model proposes; it never erases.

pub mod arbitration;
pub mod batch;
mod dates;
mod decision;
pub mod entities;
pub mod estimate;
pub mod extraction;
mod grounding;
pub mod linking;
pub mod mutes;
mod neighbours;
mod numbers;
pub mod prompt;
pub mod settings;
pub mod summary;
pub mod support;
mod triples;
pub mod verdicts;
mod wording;
