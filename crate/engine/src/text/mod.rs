//! What ranking reads from a text, on top of the words, passages and sentences of `purrsist-text`.

mod cues;
mod names;

pub use cues::{Intent, Traits};
pub use names::{in_first_person, names};
pub use purrsist_text::*;
