//! The commands that write, read and erase records. Search is in `recall`, background work in `jobs`.

pub mod add;
pub mod conversations;
mod damaged;
pub mod delete;
pub mod derive_again;
pub mod doctor;
pub mod documents;
pub mod erasure;
pub mod exchange;
pub mod extract_facts;
pub mod history;
pub mod import_records;
pub mod merge;
pub mod read;
pub mod refused;
pub mod remember;
pub mod revert;
mod settle;
pub mod stats;
pub mod sync;
pub mod update;
pub mod user;
