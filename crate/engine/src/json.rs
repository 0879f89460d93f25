//! Reading JSON that is no argument of a call: stored rows, and a server's answers.

use serde::Deserialize;

/// Why it cannot be read is of no use to anyone there.
pub fn decode<'de, T: Deserialize<'de>>(bytes: &'de [u8]) -> Option<T> {
    serde_json::from_slice(bytes).ok()
}
