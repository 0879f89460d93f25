//! Instants, and the user's calendar days.
//!
//! Nothing here reads a clock or a time-zone database: the host supplies both.

mod day;
mod input;
mod instant;

pub use day::{Day, Days};
pub use input::{TimeInput, parse_time};
pub use instant::{Time, TimeZone};
