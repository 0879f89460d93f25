//! The host's embedder, as far as the engine knows it.

use crate::log::head::Model;

#[derive(Default)]
pub struct Embedding {
    /// The host has an embedder, though it may not have loaded yet.
    pub is_expected: bool,
    /// Its model, once it has loaded.
    pub model: Option<Model>,
}
