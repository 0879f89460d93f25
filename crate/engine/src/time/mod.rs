//! Instants, the user's calendar days, and the dates that a text mentions.
//!
//! Nothing here reads a clock or a time-zone database: the host supplies both.

mod day;
mod grammar;
mod instant;
mod languages;
mod lexer;
mod mentions;

#[cfg(test)]
mod tests;

pub use day::{Day, Days};
pub use instant::{Time, TimeZone};
pub use mentions::{Mention, mentions};
