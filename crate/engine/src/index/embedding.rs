//! The host's embedder, as far as the engine knows it.

use crate::language::Scripts;
use crate::log::head::Model;

#[derive(Default)]
pub struct Embedding {
    /// The host has an embedder, though it may not have loaded yet.
    pub is_expected: bool,
    /// Its model, once it has loaded.
    pub model: Option<Model>,
}

impl Embedding {
    /// The scripts that the model can read.
    pub fn scripts(&self) -> Scripts {
        self.model.as_ref().and_then(|model| model.scripts().ok()).unwrap_or_default()
    }
}
