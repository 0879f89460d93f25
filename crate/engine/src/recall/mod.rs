//! Recall: from a question to ranked records, and from those to text for a prompt. It calls no LLM.
//!
//! `question` parses the query. `matches` compares it with the `visible` records by `terms`, `meaning`, `periods` and
//! `speakers`, and so finds the candidates. `signals` computes each candidate's features, and `ranking` scores them
//! with the `weights`. For a context, `selection` orders the passages and `context_text` fits them to the budget.

mod absence;
mod confidence;
pub mod context;
mod context_text;
mod entity_walk;
mod matches;
mod meaning;
pub mod nearest;
pub mod need;
mod novelty;
mod periods;
pub mod question;
pub mod quote;
mod ranking;
mod related;
pub mod search;
mod selection;
mod signals;
mod speakers;
mod succession;
mod synonyms;
mod term;
mod terms;
mod visible;
pub mod weights;
pub mod why;
mod words;
