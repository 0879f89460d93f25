#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

// Each module uses only those before it, and `tests/layers.rs` holds them to that. The blank lines keep this order.

mod error;

mod time;

#[macro_use]
mod json;

mod ids;
mod limits;

mod language;

mod llm;
mod record;

mod store;

mod log;

mod index;

mod view;

mod facts;

mod jobs;

mod recall;

mod working;

mod sync;

mod api;

pub use api::engine::{Command, Engine, Output};
#[cfg(not(target_family = "wasm"))]
pub use api::native::{Embedder, Memory, Options};
pub use api::run::{Run, Step};
#[cfg(feature = "ts")]
#[doc(hidden)]
pub use api::typescript::generated_files;
pub use error::{Code, Error, Failure};
pub use purrsist_scan::hnsw::build as build_graph;
pub use serde_json;
pub use store::port::Answer;
pub use store::{Batch, Guard, MemoryStore, Range, Store, Write};
pub use time::TimeZone;
