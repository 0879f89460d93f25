//! The invariants of `ARCHITECTURE.md`, held against the engine alone, where races can be staged exactly.

mod acts;
mod device;
mod encryption;
mod erasing;
mod handles;
mod host;
mod merging;
mod native;
mod numbers;
mod ranking;
mod relay;
mod scale;
mod snapshots;
mod syncing;
