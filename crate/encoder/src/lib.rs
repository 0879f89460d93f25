//! Text to vectors, with a BERT sentence model.
//!
//! [`OnnxReader`] streams an int8 ONNX file into a [`Bert`], [`WordPiece`] turns text into token ids, and
//! [`Encoder`] joins the two. The crate does no I/O, and is fast only as wasm: other targets run the plain
//! reference kernels.
//!
//! The arithmetic is in `purrsist-bert`, and this crate is compiled for size. Its entry points are
//! `#[inline(never)]`, or the linker would compile them again at their caller's level.

mod compare;
mod encoder;
mod onnx;
mod vocabulary;
mod wordpiece;

pub use compare::compare_kernels;
pub use encoder::{Encoder, Tokenizer};
pub use onnx::OnnxReader;
pub use purrsist_bert::error::Error;
pub use purrsist_bert::{Bert, Settings};
pub use vocabulary::Vocabulary;
pub use wordpiece::WordPiece;
