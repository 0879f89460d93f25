//! What the index has of each record: all that filtering and ranking need, and none of its text.

use std::ops::Range;
use std::rc::Rc;

use macro_rules_attribute::apply;

use super::Slot;
use super::threads::ThreadId;
use crate::ids::{Key, OpId, Seq};
use crate::language::{LanguageSet, Says, Traits};
use crate::log::operation::{ProfileMark, Ref};
use crate::log::record_row::Numbers;
use crate::record::fact::Fact;
use crate::record::history::{Event, FactState};
use crate::record::{Kind, Metadata, Moment, Place, Role};
use crate::time::{Days, Time};

#[derive(Clone)]
pub struct Entry {
    pub seq: Seq,
    pub id: Rc<str>,
    pub op: OpId,
    pub kind: Kind,
    pub version: u32,
    /// The revision that last changed it.
    pub revision: u32,
    pub at: Time,
    pub sorts_at: Time,
    pub known_at: Time,
    pub role: Option<Role>,
    pub speaker: Option<Rc<str>>,
    pub conversation: Option<Rc<str>>,
    pub scope: Option<Rc<str>>,
    pub thread: Option<ThreadId>,
    pub places: Box<[Place]>,
    pub metadata: Option<Rc<Metadata>>,
    pub withheld: bool,
    pub deferred: bool,
    pub rare: Option<Box<Rare>>,
    /// The size of its row.
    pub bytes: u32,
    pub text: Indexed,
    pub fact: Option<Box<FactEntry>>,
}

/// What an ordinary message does not have.
#[apply(stored)]
#[derive(Default)]
pub struct Rare {
    pub receipt: Option<OpId>,
    pub edit: Option<OpId>,
    /// The additions of its id after the first.
    pub twins: Box<[OpId]>,
    /// Those of its events, one by one or a page at a time.
    pub numbers: Box<[Numbers]>,
    /// The size of its row's parts.
    pub bytes_apart: u32,
    /// What the user has decided about its entries in the profile, by the keys of their sentences.
    pub marks: Box<[(u32, ProfileMark)]>,
    /// The user has decided something about it.
    pub decided: bool,
}

impl Entry {
    pub fn name(&self) -> Ref {
        Ref { key: Key::of(&self.id), added: self.op }
    }

    pub fn moment(&self) -> Moment {
        (self.sorts_at, self.op)
    }

    pub fn additions(&self) -> impl Iterator<Item = OpId> + use<'_> {
        [self.op].into_iter().chain(self.rare.iter().flat_map(|rare| rare.twins.iter().copied()))
    }

    pub fn receipt(&self) -> Option<OpId> {
        self.rare.as_ref()?.receipt
    }

    /// The edit that gave it its text.
    pub fn edit(&self) -> Option<OpId> {
        self.rare.as_ref()?.edit
    }

    pub fn numbers(&self) -> &[Numbers] {
        self.rare.as_ref().map_or(&[], |rare| &rare.numbers)
    }

    /// Whether its history has any event.
    pub fn has_history(&self) -> bool {
        self.numbers().iter().any(|numbers| numbers.changes[1] > 0)
    }

    pub fn marks(&self) -> &[(u32, ProfileMark)] {
        self.rare.as_ref().map_or(&[], |rare| &rare.marks)
    }

    pub fn mark(&self, sentence: u32) -> Option<ProfileMark> {
        self.marks().iter().find(|mark| mark.0 == sentence).map(|mark| mark.1)
    }

    pub fn is_decided(&self) -> bool {
        self.rare.as_ref().is_some_and(|rare| rare.decided)
    }

    pub fn bytes_apart(&self) -> u32 {
        self.rare.as_ref().map_or(0, |rare| rare.bytes_apart)
    }
}

/// What was read from a record's text. It changes only with the record's `version`.
#[derive(Clone, Default)]
pub struct Indexed {
    pub slots: Range<Slot>,
    pub hash: u64,
    pub is_question: bool,
    /// It has a result of one of the memory's own tools. That may quote other records, so an erasure must empty it.
    pub quotes_memory: bool,
    /// The days that the text speaks of, such as "yesterday".
    pub dates: Box<[Days]>,
}

/// A piece of a record's text that is ranked. It copies a few of the record's fields, so that a search need not visit
/// every entry.
#[derive(Clone, Copy, Default)]
pub struct Passage {
    /// `None` once the record is erased or edited.
    pub record: Option<Seq>,
    /// One more than its record's thread, or 0.
    pub thread: u32,
    /// The day on which it was said, in UTC.
    pub day: i32,
    pub words: u16,
    pub tokens: u16,
    pub traits: Traits,
    pub says: Says,
    /// The languages that it may be in.
    pub languages: LanguageSet,
    /// How many capitalised words it has inside its sentences.
    pub names: u8,
    pub edited: bool,
    /// Its record speaks of some day.
    pub dated: bool,
    pub is_fact: bool,
    /// It is in an HNSW segment, so a search need not scan it.
    pub sealed: bool,
}

/// The messages that a window's summary stands for.
pub struct Span {
    pub from: Seq,
    pub through: Seq,
    /// It has not been reverted.
    pub holds: bool,
}

#[derive(Clone)]
pub struct FactEntry {
    /// The stored fact, less its text and its quote.
    pub stored: Fact,
    /// The history, less the edits.
    pub history: Vec<Event>,
    pub state: FactState,
}

impl FactEntry {
    pub fn new(fact: &Fact, history: &[Event]) -> Self {
        Self {
            stored: Fact { text: String::new(), quote: None, ..fact.clone() },
            state: FactState::of(history, None),
            history: history.to_vec(),
        }
    }

    pub fn has_expired(&self, time: Time) -> bool {
        self.stored.expires_at.is_some_and(|expiry| expiry <= time)
    }

    pub fn state_at(&self, known_at: Option<Time>) -> std::borrow::Cow<'_, FactState> {
        match known_at {
            Some(_) => std::borrow::Cow::Owned(FactState::of(&self.history, known_at)),
            None => std::borrow::Cow::Borrowed(&self.state),
        }
    }
}
