//! The dates that a text mentions.

mod grammar;
mod lexer;
mod mentions;

#[cfg(test)]
mod tests;

pub use mentions::{Mention, mentions};

use purrsist_text::languages::dates::{Unit, Word};

use crate::time::{Day, Days};
