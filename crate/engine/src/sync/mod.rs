//! Operations on their way out and in: by a relay, or in a file. `docs/export.md` describes their format.
//!
//! An export is the store's operations in the order of their arrival, so each names only what came before it. It can be
//! replayed in pieces, and any beginning of it is a state that makes sense.

mod corrections;
pub mod export;
mod format1;
pub mod history;
pub mod import;
pub mod lines;
mod markdown;
pub mod merge;
pub mod opening;
pub mod relay;
mod replay;
pub mod sealed;
pub mod unnamed;

use crate::error::{Code, Error};

fn cleared() -> Error {
    Error::new(
        Code::StorageBusy,
        "The memory was cleared meanwhile, or the cursor is not its own. Start again.",
    )
}

fn bad_cursor() -> Error {
    Error::invalid("cursor: it is not one that the last call returned.")
}
