//! Recall: from a question to ranked records, and from those to text for a prompt. It calls no LLM.
//!
//! `question` reads the query. `matches` holds it against the `visible` records by `terms`, `meaning`,
//! `periods` and `speakers`, which propose candidates. `signals` describes each, and `ranking` applies
//! the `weights`. For a context, `selection` orders the passages and `page` fits them to the budget.

mod absence;
mod confidence;
pub mod context;
mod kin;
mod links;
mod matches;
mod meaning;
pub mod nearest;
mod news;
mod page;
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
mod term;
mod terms;
mod visible;
pub mod weights;
pub mod why;
mod words;
