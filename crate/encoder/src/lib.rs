//! Text to vectors, with a BERT sentence model.
//!
//! [`OnnxReader`] streams an int8 ONNX file into a [`Bert`], [`WordPiece`] turns text into token ids, and
//! [`Encoder`] joins the two. The crate does no I/O, and is fast only as wasm: other targets run the plain
//! reference kernels.

mod attention;
mod bert;
mod encoder;
mod error;
mod kernels;
mod matrix;
mod onnx;
mod wordpiece;

pub use bert::{Bert, Settings};
pub use encoder::Encoder;
pub use error::Error;
pub use kernels::compare_kernels;
pub use onnx::OnnxReader;
pub use wordpiece::WordPiece;
