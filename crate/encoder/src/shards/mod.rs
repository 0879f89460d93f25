//! Reads the models that `purrsist model` writes. `docs/models.md` describes the format.

mod normalizer;
mod reader;
mod shape;
mod table;
mod unigram;

pub use reader::Reader;
pub use shape::{Shape, Splitting};
