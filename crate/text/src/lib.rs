//! Text analysis: index terms, passages, sentences and token budgets.
//!
//! All of it is pure, linear in its input and the same on every host. What is known about a language is
//! data, in `languages/`.

pub mod classify;
mod fold;
mod inflection;
pub mod languages;
mod lexicon;
mod passages;
mod scripts;
mod sentences;
pub mod spellings;
mod thesaurus;
mod tokens;
mod words;

#[cfg(test)]
mod tests;

pub use fold::{fold, fold_char};
pub use inflection::{LanguageSet, LanguageVotes};
pub use lexicon::{is_negation, is_ordinal_ending, is_stop, stem, without_question_phrases};
pub use passages::passages;
pub use scripts::Scripts;
pub use sentences::{is_question, sentences};
pub use thesaurus::{ThesaurusEntry, thesaurus_entries};
pub use tokens::{tokens, truncate};
pub use words::{is_unspaced, words};
