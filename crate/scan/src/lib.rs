//! The loops that touch every vector, posting or entry.
//!
//! They hold no rule about memory. They are a crate of their own so that they are built for speed, while
//! the engine is built for size. Their sums are integers, so every host gets the same results.

mod kernels;
mod pack;
mod postings;
mod select;
mod signs;
mod table;
mod vector;

pub use pack::{Packer, Unpacker};
pub use postings::{Posting, Postings};
pub use select::{descending, positions, shortlist};
pub use table::Vectors;
pub use vector::{Direction, Vector};
