//! The invariants of `ARCHITECTURE.md`, held against the engine alone, where races can be staged exactly.

mod erasing;
mod handles;
mod host;
mod native;
mod numbers;
mod ranking;
mod snapshots;
