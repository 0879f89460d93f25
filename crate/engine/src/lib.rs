#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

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
mod json;
mod limits;
mod llm;
#[cfg(not(target_family = "wasm"))]
mod native;
mod recall;
mod record;
mod run;
mod store;
mod text;
mod time;
mod transfer;
mod view;
mod window;

#[cfg(feature = "ts")]
#[doc(hidden)]
pub use api::typescript::declarations;
pub use engine::{Command, Engine, Output};
pub use error::{Code, Error, Failure};
#[cfg(not(target_family = "wasm"))]
pub use native::{Embedder, Memory, Options};
pub use purrsist_scan::hnsw::build as build_graph;
pub use run::{Answer, Run, Step};
pub use serde_json;
pub use store::{Batch, Guard, MemoryStore, Range, Store, Write};
pub use time::TimeZone;
