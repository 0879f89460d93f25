//! The data structures of search: vectors, postings and HNSW segments.
//!
//! They hold no rule about memory. Their sums are integers, so every host gets the same results.

mod codes;
mod dictionary;
pub mod hnsw;
mod kernels;
mod pack;
mod postings;
mod select;
mod signs;
mod table;
mod vector;
mod vectors;

pub use codes::{Codes, Estimator};
pub use dictionary::Dictionary;
pub use pack::{Packer, Unpacker};
pub use postings::{Posting, Postings};
pub use select::{descending, positions, shortlist};
pub use vector::{Vector, VectorRef};
pub use vectors::Vectors;
