//! The word lists behind the engine's checks on what an LLM decides about facts, joined over the languages.
//!
//! `_` joins words, and a final `*` is any ending. A cue in an unspaced script is found anywhere.

use crate::languages::{chinese, english};

/// One list of cues for each language.
pub type Cues = [&'static str; 2];

/// A constant of each language's `facts.rs`, or one field of it.
macro_rules! in_each_language {
    ($name:ident $(. $field:ident)?) => {
        [english::facts::$name$(.$field)?, chinese::facts::$name$(.$field)?]
    };
}

macro_rules! lists {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        $($(#[$doc])* pub const $name: Cues = in_each_language!($name);)*
    };
}

lists! {
    /// Phrases that only look like cues. They are removed first.
    IDIOMS,
    NEGATION,
    /// Something is over.
    ENDING,
    DISLIKE,
    TASTE,
    /// A value takes the place of another.
    REPLACING,
    INSTEAD_OF,
    /// Things are not as they were.
    CHANGE,
    ADDING,
    /// It may never come true.
    HEDGE,
    /// It happened, and no later fact undoes it.
    HISTORY,
    ORDER,
    /// What an order to the memory is about.
    MACHINERY,
    /// Those of whom a user tells, and who can live, work and eat as the user does.
    OTHERS,
    PRONOUNS,
    /// In a question, what follows one of these is taken for granted,
    GRANTING,
    /// unless the question opens with one of these.
    DOUBTING,
    POSSESSIVE,
    COPULA,
    PRESENT,
    EVERY,
    /// What comes before the date of an event, and not before one that it is moved to or due by.
    DATING,
    /// Besides those with `PAST_ENDINGS`. The date grammar knows the Chinese signs of the past.
    PAST_VERBS,
    NOT_PAST,
    REASON,
    /// Words that say when or how, and not what.
    FILLER,
    HAVING,
    PREFERRING,
    NUMBERS,
    BEING_ALLERGIC,
    OWNING,
    SPEAKING,
    PLAYING,
    WATCHING,
    DRINKING,
    EATING,
    TAKING,
    GOING,
    LEARNING,
    USING,
    WEARING,
    /// Another way to write 2.
    TWO,
    /// What may mean 1.
    ONE,
    /// A second value, beside the first.
    ANOTHER,
    /// What opens a condition.
    CONDITION,
    /// What joins the parts of a fact. Here `_` is a space that must be there.
    CONJUNCTIONS,
    /// The copula that area cues such as "car_is" end with.
    IS,
    /// The endings of a verb that follows its subject, and those of a past verb.
    VERB_ENDINGS,
    PAST_ENDINGS,
    /// What a fact calls the user: as terms, in an unspaced script, and at the start of a possessive phrase.
    USER_TERMS,
    USER_UNSPACED,
    THE_USERS,
    /// What a triple or an entity may call the user.
    USER_ALIASES,
    /// Openings of a fact whose last word adds nothing.
    IDLE_OPENINGS,
    /// Thirteen to nineteen, and then the tens from twenty.
    LARGER_NUMBERS,
}

/// Verbs that can be true of many objects at once.
pub const VERBS_OF_MANY: [Cues; 11] =
    [TASTE, BEING_ALLERGIC, OWNING, SPEAKING, PLAYING, WATCHING, DRINKING, EATING, TAKING, GOING, LEARNING];
/// Verbs whose new object, with a sign of change, may end the old.
pub const VERBS_OF_FEW: [Cues; 3] = [USING, PREFERRING, WEARING];
/// What multiplies the number before it: the words for 10, 100, 1,000 and so on.
pub const SCALES: &[[&str; 6]] = &in_each_language!(SCALES);

/// One language's part of an [`Area`].
pub struct AreaWords {
    pub states: &'static str,
    pub hints: &'static str,
    pub ends: &'static str,
}

/// A side of life, such as one's home, in which a later fact can end an earlier one that shares no word with it.
pub struct Area {
    /// A fact with one of these gives the area a value.
    pub states: Cues,
    /// A person has one value at a time.
    pub single: bool,
    /// With a sign of change, these tell of a new value.
    pub hints: Cues,
    /// These tell of the end of a value.
    pub ends: Cues,
}

macro_rules! area {
    ($name:ident, single: $single:expr) => {
        Area {
            states: in_each_language!($name.states),
            single: $single,
            hints: in_each_language!($name.hints),
            ends: in_each_language!($name.ends),
        }
    };
}

pub const AREAS: [Area; 10] = [
    area!(PREGNANCY, single: false),
    area!(HOME, single: true),
    area!(EMPLOYER, single: true),
    area!(OCCUPATION, single: true),
    area!(DIET, single: true),
    area!(MARITAL_STATUS, single: true),
    area!(PARTNER, single: false),
    area!(AGE, single: true),
    area!(CAR, single: true),
    area!(SCHOOLING, single: false),
];
