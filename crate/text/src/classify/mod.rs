//! Small linear classifiers that say what a user's sentence is, what it is about, and what it wants from the memory.
//!
//! They read words, not vectors, so they work the same with any embedder and with none. `npm run fit` fits them on the
//! model-labelled data in `bench/labelled`, whose README defines each class.

mod features;
mod own_words;
pub mod table;

use std::ops::{Index, Range};
use std::sync::LazyLock;

pub use features::Features;
pub use own_words::{clauses, own_sentences, short_clauses};
use table::Table;

macro_rules! classes {
    ($(#[$doc:meta])* $name:ident in $field:ident { $($class:ident $label:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($class,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$class,)*];
            pub const LABELS: &[&str] = &[$($label,)*];

            pub fn label(self) -> &'static str {
                Self::LABELS[self as usize]
            }
        }

        impl Index<$name> for Classes {
            type Output = f32;

            fn index(&self, class: $name) -> &f32 {
                &self.0[$field.start + class as usize]
            }
        }
    };
}

classes! {
    /// What a sentence is.
    SentenceKind in KINDS {
        Circumstance "circumstance", Need "need", Taste "taste", Instruction "instruction",
        Correction "correction", Question "question", Event "event", LeadIn "lead-in", Chat "chat",
    }
}

classes! {
    Topic in TOPICS {
        Identity "identity", Home "home", Household "household", Work "work", Study "study", Family "family",
        Partner "partner", Friends "friends", Pets "pets", Health "health", Food "food", Exercise "exercise",
        Money "money", Travel "travel", Transport "transport", Devices "devices", Code "code", Media "media",
        Hobbies "hobbies", Clothes "clothes", Routine "routine", Replies "replies", Other "other",
    }
}

classes! {
    /// What a turn wants from the memory.
    Want in WANTS {
        Detail "detail", Current "current", Former "former", Advice "advice", Me "me", Summary "summary",
        Period "period", Last "last", General "general", Telling "telling", Nothing "nothing",
    }
}

/// Where each classifier's classes are among the outputs. Those of `CHANGE` are no and yes.
pub const KINDS: Range<usize> = 0..SentenceKind::ALL.len();
pub const CHANGE: Range<usize> = KINDS.end..KINDS.end + 2;
pub const TOPICS: Range<usize> = CHANGE.end..CHANGE.end + Topic::ALL.len();
pub const WANTS: Range<usize> = TOPICS.end..TOPICS.end + Want::ALL.len();
pub const OUTPUTS: usize = WANTS.end;

/// The fitted [`table::Columns`].
pub static WEIGHTS: &[u8] = include_bytes!("weights.bin");

/// The probability of every class. Index it with a [`SentenceKind`], a [`Topic`] or a [`Want`].
#[derive(Clone, Copy)]
pub struct Classes(pub [f32; OUTPUTS]);

impl Classes {
    pub fn of(sentence: &str) -> Self {
        static TABLE: LazyLock<Table> =
            LazyLock::new(|| Table::new(postcard::from_bytes(WEIGHTS).unwrap_or_default()));
        let mut odds = TABLE.weigh(&Features::of(sentence));
        for classes in [KINDS, CHANGE, TOPICS, WANTS] {
            softmax(&mut odds[classes]);
        }
        Self(odds)
    }

    /// The probability that the sentence reports a change, or corrects something.
    pub fn change(&self) -> f32 {
        self.0[CHANGE.start + 1]
    }

    /// The probability that it says something of the user's life that will still hold in a month.
    pub fn lasting(&self) -> f32 {
        self[SentenceKind::Circumstance] + self[SentenceKind::Need] + self[SentenceKind::Taste]
    }

    /// The probability that it tells nothing: it asks, or is small talk.
    pub fn empty(&self) -> f32 {
        self[SentenceKind::Question] + self[SentenceKind::LeadIn] + self[SentenceKind::Chat]
    }

    /// Halfway between the two.
    pub fn mean(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|n| self.0[n].midpoint(other.0[n])))
    }

    pub fn kind(&self) -> SentenceKind {
        SentenceKind::ALL[likeliest(&self.0[KINDS])]
    }

    pub fn topic(&self) -> Topic {
        Topic::ALL[likeliest(&self.0[TOPICS])]
    }
}

pub fn softmax(values: &mut [f32]) {
    let most = values[likeliest(values)];
    values.iter_mut().for_each(|value| *value = (*value - most).exp());
    let total: f32 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= total);
}

pub fn likeliest(values: &[f32]) -> usize {
    (1..values.len()).fold(0, |best, n| if values[n] > values[best] { n } else { best })
}
