//! The closed sets of words by which the engine reads a fact's dates and numbers, joined over the languages.
//!
//! `_` joins words. A word of an unspaced script is found anywhere.

use crate::languages::{chinese, english};

/// One list for each language.
pub type Cues = [&'static str; 2];

macro_rules! lists {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        $($(#[$doc])* pub const $name: Cues = [english::facts::$name, chinese::facts::$name];)*
    };
}

lists! {
    /// The copula in the present tense.
    PRESENT,
    /// What makes a habit of a date.
    EVERY,
    /// What comes before the date of an event, and not before one that it is moved to or due by.
    DATING,
    /// Besides those with `PAST_ENDINGS`. The date grammar knows the Chinese signs of the past.
    PAST_VERBS,
    PAST_ENDINGS,
    NOT_PAST,
    /// Zero to twelve.
    NUMBERS,
    /// Thirteen to nineteen, and then the tens from twenty.
    LARGER_NUMBERS,
    /// Another way to write 2.
    TWO,
    /// What may mean 1.
    ONE,
    /// What a fact calls the user: as terms, in an unspaced script, and as it opens.
    USER_TERMS,
    USER_UNSPACED,
    USER_NAMES,
    /// What a triple or an entity may call the user.
    USER_ALIASES,
    /// Openings of a fact whose last word adds nothing.
    IDLE_OPENINGS,
}

/// What multiplies the number before it: the words for 10, 100, 1,000 and so on.
pub const SCALES: &[[&str; 6]] = &[english::facts::SCALES, chinese::facts::SCALES];
