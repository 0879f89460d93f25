//! Recall: from a question to ranked records, and from those to text for a prompt. It calls no LLM.
//!
//! `question` parses the query, and `turn` finds what in it is asked. `matches` compares it with the `visible` records
//! by `terms`, `meaning`, `periods` and `speakers`, and so finds the candidates. `signals` computes each candidate's
//! features, and `ranking` scores them with the `weights`. It then reads the `leaders`, to find the records that go
//! with them and those that are their `replacement`.
//!
//! A context has the `standing` part of the `profile`, and then the passages that `selection` offers, as far as the turn
//! has earned `room`. `body` keeps each with what replaces it, and `context_text` fits them to the budget.

mod absence;
mod body;
mod confidence;
pub mod context;
mod context_text;
mod entity_walk;
mod excerpt;
mod leaders;
mod matches;
mod meaning;
pub mod nearest;
pub mod need;
mod novelty;
mod periods;
pub mod profile;
mod proposals;
pub mod question;
pub mod quote;
mod ranking;
pub mod records;
mod related;
mod replacement;
mod room;
pub mod search;
mod selection;
mod signals;
mod sitting;
mod speakers;
mod spellings;
mod standing;
mod succession;
mod synonyms;
mod term;
mod terms;
pub mod turn;
mod visible;
pub mod weights;
pub mod why;
mod words;
