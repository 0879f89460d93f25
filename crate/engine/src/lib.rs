//! Long-term memory for one user's conversations with an AI.
//!
//! The engine is a state machine with no I/O and no clock. A host [starts](Engine::start) a
//! [`Command`] and answers each [`Step`] from its store until the command is done. Work that needs
//! the outside world, such as embedding or calling an LLM, is a job that the host pulls with a command.

#[macro_use]
mod api;
mod blocks;
mod commands;
mod consolidate;
mod engine;
mod error;
mod facts;
mod graph;
mod ids;
mod index;
mod jobs;
mod limits;
mod llm;
mod recall;
mod record;
mod run;
mod sort;
mod store;
mod text;
mod time;
mod transfer;
mod view;
mod window;

use purrsist_json as json;

#[cfg(feature = "ts")]
pub use api::typescript::declarations;
pub use engine::{Command, Engine, Output};
pub use error::{Code, Error, Failure};
pub use purrsist_graph::build as build_graph;
pub use run::{Answer, Run, Step};
pub use store::{Batch, Guard, MemoryStore, Range, Write};
pub use time::TimeZone;
