//! Text to vectors, with a BERT sentence model.
//!
//! [`OnnxReader`] streams an int8 ONNX file into a [`Bert`], [`WordPiece`] turns text into token ids, and
//! [`Encoder`] joins the two. The crate does no I/O, and is fast only as wasm: other targets run the plain
//! reference kernels.
//!
//! [`shards`] reads converted models instead. The arithmetic is in `purrsist-bert`.

mod compare;
mod encoder;
mod onnx;
pub mod shards;
mod vocabulary;
mod wordpiece;

pub use compare::compare_kernels;
pub use encoder::{Encoder, Tokenizer};
pub use onnx::OnnxReader;
pub use purrsist_bert::error::Error;
pub use purrsist_bert::{Bert, Settings};
pub use vocabulary::Vocabulary;
pub use wordpiece::WordPiece;
