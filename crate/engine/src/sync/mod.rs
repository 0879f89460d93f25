//! Export and import of a whole memory. `docs/export.md` describes the format.
//!
//! An export is a journal: records, receipts and events in the order in which they were written, each naming only
//! what came before it, by id. So it can be replayed in pieces, and any beginning of it is a state that makes sense.

mod corrections;
mod events;
pub mod export;
mod fields;
pub mod import;
mod markdown;
pub mod opening;
mod replay;
pub mod unnamed;

use crate::error::{Code, Error};

const VERSION: u32 = 1;

fn cleared() -> Error {
    Error::new(
        Code::StorageBusy,
        "The memory was cleared meanwhile, or the cursor is not its own. Start again.",
    )
}

fn bad_cursor() -> Error {
    Error::invalid("cursor: it is not one that the last call returned.")
}
