//! What ranking reads from a text, on top of the words, passages and sentences of `purrsist-text`.

mod cues;
pub mod dates;
mod names;
mod quantities;
mod says;

pub use cues::{Intent, Traits, is_the_user};
pub use names::{in_first_person, names, without_possessive};
pub use purrsist_text::*;
pub use quantities::quantities;
pub use says::{Chance, Says};
