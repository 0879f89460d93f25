//! Recall: from a question to ranked records, and from those to text for a prompt. It calls no LLM.
//!
//! `question` reads the query. `terms` and `meaning` match it against every visible passage and
//! propose candidates. `signals` describes each candidate, and `ranking` weighs that.

pub mod context;
mod meaning;
pub mod question;
mod quote;
mod ranking;
pub mod search;
mod signals;
mod terms;
mod visible;
