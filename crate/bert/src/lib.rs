//! BERT's weights and forward pass: the part of `purrsist-encoder` that is compiled for speed.

mod attention;
mod bert;
pub mod error;
pub mod kernels;
pub mod matrix;

pub use bert::{Bert, Embeddings, Layer, Scratch, Settings, Table};
