//! The ids of the middleware's messages. Each is a hash of the id before it and of the message's JSON, so the same
//! call gives the same ids. Stored conversations rely on these values.

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::index::Index;
use crate::json::to_json;
use crate::time::Time;

const BYTES: usize = 16;

/// The conversation of a call.
#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Chat<'a> {
    pub conversation: Option<&'a str>,
    pub scope: Option<&'a str>,
}

fn digest(values: &impl Serialize) -> String {
    hex::encode(&Sha256::digest(to_json(values))[..BYTES])
}

/// Stands in for the history's hash. With no history, the same words on another day are another message.
pub fn without_history(chat: Chat, now: Time) -> String {
    digest(&(chat, now.utc_day()))
}

pub fn following(before: Option<&str>, message: &impl Serialize) -> String {
    digest(&(before, message))
}

/// The id to use when this one is taken or was erased.
pub fn instead_of(id: &str) -> String {
    digest(&[id])
}

/// An erased id is not used again, because an import would leave its new message out.
pub fn unused(index: &Index, mut id: String) -> String {
    while index.find(&id).is_some() || index.erased_at(&id).is_some() {
        id = instead_of(&id);
    }
    id
}

pub fn is_ours(id: &str) -> bool {
    hex::decode_to_slice(id, &mut [0; BYTES]).is_ok()
}
