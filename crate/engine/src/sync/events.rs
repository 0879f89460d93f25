//! The events of a record's history as lines of their own, since one may name a record that was written later.

use serde::{Deserialize, Serialize};

use super::fields::Draft;
use crate::error::{Error, Result};
use crate::ids::Seq;
use crate::record::history::{Action, Actor, Before, Ending, Event, HistoryAction};
use crate::record::is_default;
use crate::time::Time;

/// What tells an event from the others of its record, in any store. The numbers of changes differ between stores.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    at: Time,
    pub action: HistoryAction,
    pub other: Option<Seq>,
    /// How many earlier events agree with it in the three fields above.
    #[serde(default, skip_serializing_if = "is_default")]
    nth: usize,
}

impl Mark {
    fn first(event: &Event) -> Self {
        let action = match event.action {
            Action::Add => HistoryAction::Add,
            Action::Merge { .. } => HistoryAction::Repeat,
            Action::Confirm { .. } => HistoryAction::Confirm,
            Action::Close { ending: Ending::Retired, .. } => HistoryAction::Retire,
            Action::Close { .. } => HistoryAction::Supersede,
            Action::Edit(_) => HistoryAction::Edit,
            Action::Revert { .. } => HistoryAction::Revert,
        };
        Self { at: event.at, action, other: event.action.other(), nth: 0 }
    }

    fn of(history: &[Event], n: usize) -> Self {
        let first = Self::first(&history[n]);
        Self { nth: history[..n].iter().filter(|earlier| Self::first(earlier) == first).count(), ..first }
    }

    pub fn find(self, history: &[Event]) -> Option<&Event> {
        history.iter().filter(|event| Self::first(event) == Self { nth: 0, ..self }).nth(self.nth)
    }
}

/// The fields of an event's line besides its [`Mark`].
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    pub record: Seq,
    pub revision: u32,
    pub change: u32,
    by: Actor,
    ending: Option<Ending>,
    valid_to: Option<Time>,
    before: Option<Before>,
    pub undoes: Option<Mark>,
}

pub fn draft(record: Seq, history: &[Event], n: usize) -> Draft {
    let Event { change, revision, by, ref action, .. } = history[n];
    let mut details =
        Details { record, revision, change, by, ending: None, valid_to: None, before: None, undoes: None };
    match action {
        &Action::Close { ending, valid_to, .. } => {
            details.ending = Some(ending).filter(|ending| *ending != Ending::Retired);
            details.valid_to = Some(valid_to);
        }
        Action::Edit(before) => details.before = Some((**before).clone()),
        Action::Revert { change } => {
            let undone = history[..n].iter().position(|event| event.change == *change);
            details.undoes = undone.map(|undone| Mark::of(history, undone));
        }
        _ => {}
    }
    let mut draft = Draft::of("event");
    draft.add(&Mark::of(history, n));
    draft.add(&details);
    draft
}

impl Details {
    /// The event, still with the numbers of the file. `undone` is the change here that a revert undoes.
    pub fn event(self, mark: Mark, undone: u32) -> Result<Event> {
        let action = match (mark.action, mark.other, self.valid_to, self.before) {
            (HistoryAction::Add, None, ..) => Action::Add,
            (HistoryAction::Repeat, Some(into), ..) => Action::Merge { into },
            (HistoryAction::Confirm, Some(by), ..) => Action::Confirm { by },
            (HistoryAction::Retire, successor, Some(valid_to), _) => {
                Action::Close { ending: Ending::Retired, valid_to, successor }
            }
            (HistoryAction::Supersede, successor, Some(valid_to), _)
                if self.ending != Some(Ending::Retired) =>
            {
                Action::Close { ending: self.ending.unwrap_or(Ending::Updated), valid_to, successor }
            }
            (HistoryAction::Edit, None, _, Some(before)) => Action::Edit(Box::new(before)),
            (HistoryAction::Revert, None, ..) => Action::Revert { change: undone },
            _ => return Err(Error::invalid("the event's fields do not fit its action.")),
        };
        Ok(Event { change: self.change, revision: self.revision, at: mark.at, by: self.by, action })
    }
}
