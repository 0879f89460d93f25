//! Reads the models that `purrsist model` writes. `docs/models.md` describes the format.
//!
//! It is apart from `purrsist-encoder` so that a page with the default model downloads none of it.

mod normalizer;
mod reader;
mod shape;
mod table;
mod unigram;

pub use reader::Reader;
pub use shape::{Shape, Splitting};
