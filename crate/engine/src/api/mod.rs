//! The engine as a host sees it: one table of commands, and the steps in which each runs.

mod commands;
#[macro_use]
mod dispatch;
pub mod engine;
#[cfg(not(target_family = "wasm"))]
pub mod native;
pub mod run;
mod table;
#[cfg(feature = "ts")]
pub mod typescript;
