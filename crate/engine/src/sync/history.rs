//! The events that records have, so that an import or a merge adds none twice.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use crate::error::Result;
use crate::ids::{Key, OpId, Seq};
use crate::index::Replica;
use crate::log::operation::{Effect, EventOp, Redaction};
use crate::record::history::{Ending, HistoryAction};
use crate::time::Time;

/// When an event happened, what it did, and to which other record. An event keeps these in any format, while its `op`
/// depends on how it came from format 1.
pub type Mark = (Time, HistoryAction, Option<Key>);

#[derive(Default)]
pub struct History {
    identities: HashSet<(OpId, u32, Option<Key>)>,
    counts: HashMap<OpId, u32>,
    marks: HashMap<Mark, Vec<OpId>>,
    /// The changes that did more than edit it.
    pub decisions: HashSet<OpId>,
    /// The message has lost its words, and with them the edits that a splice could rest on.
    pub is_emptied: bool,
}

/// Each record's is read once.
#[derive(Default)]
pub struct Histories(HashMap<Seq, History>);

impl Histories {
    pub async fn of(&mut self, replica: &mut Replica, seq: Seq) -> Result<&mut History> {
        Ok(match self.0.entry(seq) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let mut history = History::default();
                if replica.index.get(seq).is_some_and(|entry| !entry.numbers().is_empty()) {
                    replica.unpaged_row(seq).await?.events.iter().for_each(|event| history.add(&event.op));
                }
                unknown.insert(history)
            }
        })
    }
}

impl History {
    pub fn add(&mut self, event: &EventOp) {
        *self.counts.entry(event.op).or_default() += u32::from(self.identities.insert(event.identity()));
        self.is_emptied |= matches!(event.action, Effect::Redact(Redaction::Words));
        if let Some(mark) = mark_of(event) {
            self.marks.entry(mark).or_default().push(event.op);
            self.decisions.extend((!event.action.is_edit()).then_some(event.op));
        }
    }

    pub fn has(&self, event: &EventOp) -> bool {
        self.identities.contains(&event.identity())
    }

    /// Whether it has what is surely the same event under another writer's id.
    pub fn has_copy_of(&self, event: &EventOp) -> bool {
        let same = mark_of(event).and_then(|mark| self.marks.get(&mark));
        same.is_some_and(|ops| ops.iter().any(|op| op.writer != event.op.writer))
    }

    pub fn nth(&self, mark: Mark, nth: usize) -> Option<OpId> {
        self.marks.get(&mark)?.get(nth).copied()
    }

    /// How many events it has of one change.
    pub fn count(&self, change: OpId) -> u32 {
        self.counts.get(&change).copied().unwrap_or(0)
    }
}

fn mark_of(event: &EventOp) -> Option<Mark> {
    let action = match event.action {
        Effect::Add => HistoryAction::Add,
        Effect::Repeat { .. } => HistoryAction::Repeat,
        Effect::Confirm { .. } => HistoryAction::Confirm,
        Effect::End { ending: Ending::Retired, .. } => HistoryAction::Retire,
        Effect::End { .. } => HistoryAction::Supersede,
        Effect::Edit(_) | Effect::Edited { .. } => HistoryAction::Edit,
        Effect::Revert { .. } => HistoryAction::Revert,
        _ => return None,
    };
    Some((event.at, action, event.action.other().map(|other| other.key)))
}
