//! A record's history, and a fact's state as that history gives it at any time.
//!
//! Events are only appended, and removed when the record that they refer to is erased. So every
//! change can be undone, and erasing the move to Chengdu makes Hangzhou current again.

use macro_rules_attribute::apply;
use serde_json::Value;

use super::Metadata;
use crate::error::Error;
use crate::ids::{OpId, Seq};
use crate::time::Time;

/// One decision, which may have events in several records.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    pub op: OpId,
    /// What this store calls it, for `revert`.
    pub number: u32,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub change: Change,
    pub revision: u32,
    pub at: Time,
    pub by: Actor,
    pub action: Action,
}

/// Who made a change: the app or its user, the LLM, or the engine by a rule that needed no call.
#[apply(choice)]
pub enum Actor {
    User,
    Model,
    Engine,
}

impl Actor {
    /// Whom a call says that it acts for.
    pub fn of_call(by: Option<Self>) -> Result<Self, Error> {
        match by {
            Some(Self::Engine) => Err(Error::invalid("by: it must be \"user\" or \"model\".")),
            by => Ok(by.unwrap_or(Self::User)),
        }
    }
}

/// Why a fact ended.
#[apply(choice)]
pub enum Ending {
    Updated,
    Contradicted,
    Retired,
    /// Its `expiresAt` has passed.
    Expired,
}

/// Why the engine did not take a model's fact or verdict.
#[apply(choice)]
pub enum Refusal {
    Quote,
    Speaker,
    Number,
    Length,
    Decoy,
    Unsure,
    Immutable,
}

impl Refusal {
    pub fn explain(self) -> &'static str {
        match self {
            Self::Quote => "No message of the user's has the words that it rests on.",
            Self::Speaker => "It gives one speaker's words to another.",
            Self::Number => "Its numbers are not those that were said.",
            Self::Length => "It is too long to be one fact.",
            Self::Decoy => "In the same reply, the model took an unrelated sentence for a match.",
            Self::Unsure => {
                "The model failed a control case or confused the facts, and the change is not obvious."
            }
            Self::Immutable => "The other fact is immutable.",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Action {
    /// The candidate became a fact.
    Add,
    /// The candidate repeats another fact. It is kept, to stand in if that one's source is erased.
    Merge {
        into: Seq,
    },
    /// The other side of a merge.
    Confirm {
        by: Seq,
    },
    Close {
        ending: Ending,
        valid_to: Time,
        successor: Option<Seq>,
    },
    /// The model's verdict on this fact and the other was not applied.
    Refuse {
        other: Seq,
        reason: Refusal,
    },
    /// The values that an update replaced.
    Edit(Box<Before>),
    Revert {
        change: OpId,
    },
}

#[apply(stored)]
#[derive(Debug, Default)]
pub struct Before {
    pub content: Option<Value>,
    pub metadata: Option<Metadata>,
    pub immutable: Option<bool>,
}

impl Action {
    /// The other record that the event refers to. Erasing that record removes the event.
    pub fn other(&self) -> Option<Seq> {
        match *self {
            Self::Merge { into: other } | Self::Confirm { by: other } | Self::Refuse { other, .. } => {
                Some(other)
            }
            Self::Close { successor, .. } => successor,
            Self::Add | Self::Edit(_) | Self::Revert { .. } => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// Extracted, and waiting for arbitration.
    #[default]
    Candidate,
    Added,
    Merged(Seq),
    /// Its adding was reverted.
    Withdrawn,
}

#[derive(Clone, Copy, Debug)]
pub struct End {
    pub ending: Ending,
    pub at: Time,
    pub successor: Option<Seq>,
}

#[derive(Clone, Debug, Default)]
pub struct FactState {
    pub status: Status,
    pub end: Option<End>,
    pub repeats: Vec<Seq>,
}

/// The events that were in force at `known_at` (by default, now), the latest first.
pub fn in_force(history: &[Event], known_at: Option<Time>) -> impl Iterator<Item = &Event> {
    let mut reverted = foldhash::HashSet::default();
    known(history, known_at).rev().filter(move |event| {
        let holds = !reverted.contains(&event.change.op);
        if let (true, Action::Revert { change }) = (holds, &event.action) {
            reverted.insert(*change);
        }
        holds
    })
}

fn known(history: &[Event], known_at: Option<Time>) -> impl DoubleEndedIterator<Item = &Event> {
    history.iter().filter(move |event| known_at.is_none_or(|time| event.at <= time))
}

impl FactState {
    pub fn holds(&self) -> bool {
        self.status == Status::Added && self.end.is_none()
    }

    pub fn of(history: &[Event], known_at: Option<Time>) -> Self {
        let decided =
            known(history, known_at).any(|event| matches!(event.action, Action::Add | Action::Merge { .. }));
        let mut state =
            Self { status: if decided { Status::Withdrawn } else { Status::Candidate }, ..Self::default() };
        for event in in_force(history, known_at) {
            match event.action {
                // A fact that was added may be merged later.
                Action::Add if state.status == Status::Withdrawn => state.status = Status::Added,
                Action::Merge { into } => state.status = Status::Merged(into),
                Action::Confirm { by } => state.repeats.insert(0, by),
                // History can arrive out of order, so a fact may have several endings. The first counts.
                Action::Close { ending, valid_to, successor }
                    if state.end.is_none_or(|end| valid_to <= end.at) =>
                {
                    state.end = Some(End { ending, at: valid_to, successor });
                }
                _ => {}
            }
        }
        state
    }
}

#[apply(choice)]
pub enum HistoryAction {
    Add,
    Repeat,
    Confirm,
    Supersede,
    Retire,
    Edit,
    Revert,
    Refuse,
}
