//! The anchor: the latest reply of a call's history that the memory has, or had. What was stored before it is history.

use super::ids;
use super::known::{Call, Words, is_reply};
use crate::ids::OpId;
use crate::index::Index;
use crate::index::entry::Entry;

/// How many stored messages are tried as the question of an erased reply. Each costs a hash of that reply.
const QUESTIONS: usize = 20;

pub struct Anchor {
    pub op: OpId,
    /// The earliest reply with the same words.
    pub first: OpId,
    /// Its id. If it was erased, also that of the stored reply before it.
    pub ids: Vec<String>,
}

/// Also gives the history's messages that follow the anchor, as when a later reply was aborted and never stored.
pub fn find_anchor<'a>(index: &Index, stored: &[&Entry], call: &Call<'a>) -> (Option<Anchor>, &'a [Words]) {
    let history = call.history.unwrap_or_default();
    let Some((end, before)) = history.split_last() else { return (None, &[]) };
    // The model may have answered this very call with the same words as the one before.
    let echo =
        call.messages.last().zip(call.last_reply).map(|(sent, reply)| ids::following(Some(&sent.id), &reply));
    let with_words = |words: Words| {
        let mut replies = stored.iter().filter(|entry| {
            is_reply(entry) && Words::of(entry) == Some(words) && echo.as_deref() != Some(&entry.id)
        });
        let first = replies.next()?;
        let last = replies.next_back().unwrap_or(first);
        Some(Anchor { op: last.op, first: first.op, ids: vec![last.id.to_string()] })
    };
    if let Some(anchor) = with_words(*end).or_else(|| erased_reply(index, stored, call)) {
        return (Some(anchor), &[]);
    }
    match before.iter().enumerate().rev().find_map(|(n, words)| Some((with_words(*words)?, n))) {
        Some((anchor, n)) => (Some(anchor), &before[n + 1..]),
        None => (None, before.rsplit(|words| words.are_reply()).next().unwrap_or_default()),
    }
}

/// A reply's id follows from its question's, so its tombstone can be found while the question is stored.
fn erased_reply(index: &Index, stored: &[&Entry], call: &Call) -> Option<Anchor> {
    let reply = call.last_reply?;
    let (op, id) = stored.iter().rev().take(QUESTIONS).find_map(|question| {
        let id = ids::following(Some(&question.id), &reply);
        Some((index.erased_at(&id)?, id))
    })?;
    let earlier = stored.iter().rfind(|entry| is_reply(entry) && entry.op < op);
    Some(Anchor {
        op,
        first: op,
        ids: earlier.map(|entry| entry.id.to_string()).into_iter().chain([id]).collect(),
    })
}
