//! The invariants of `ARCHITECTURE.md`, held against the engine alone, where races can be staged exactly.

mod device;
mod erasing;
mod handles;
mod host;
mod merging;
mod native;
mod numbers;
mod ranking;
mod snapshots;
