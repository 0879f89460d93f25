//! The dates that a text mentions.

mod grammar;
mod languages;
mod lexer;
mod mentions;

#[cfg(test)]
mod tests;

pub use mentions::{Mention, mentions};

use crate::time::{Day, Days};
