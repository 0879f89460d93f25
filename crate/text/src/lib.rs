//! Text analysis: index terms, passages, sentences and token budgets.
//!
//! All of it is pure, linear in its input and the same on every host. What is known about a language is
//! data, in `languages.rs`.

mod fold;
mod languages;
mod lexicon;
mod passages;
mod sentences;
mod tokens;
mod words;

#[cfg(test)]
mod tests;

pub use fold::fold_char;
pub use lexicon::{is_negation, is_stop, stem};
pub use passages::passages;
pub use purrsist_unicode::lower_case;
pub use sentences::{is_question, sentences};
pub use tokens::{tokens, truncate};
pub use words::{is_unspaced, words};
