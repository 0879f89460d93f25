//! Which waiting messages go into one extraction, and which others the model sees with them.

use std::ops::Range;

use crate::ids::Seq;
use crate::index::Index;
use crate::index::entry::Entry;

/// A line's JSON around its text.
pub const LINE_TOKENS: usize = 24;
/// The model sees this much of a message that is shown only as context.
pub const CONTEXT_TOKENS: usize = 60;
/// How many messages are shown before a conversation's first new one. A later new message gets only the one before it.
const RECENT: usize = 4;

#[derive(Clone)]
pub struct Line {
    pub seq: Seq,
    pub version: u32,
    /// The passages to extract from. `None` for context.
    pub covers: Option<Range<u32>>,
}

/// The lines of one prompt, in order. They share a scope.
#[derive(Clone, Default)]
pub struct Batch {
    pub lines: Vec<Line>,
}

impl Batch {
    /// Takes waiting messages in order, up to `size` of them and `tokens` in all. A message that is
    /// too long by itself is read a run of passages at a time. Only records that `may_show` allows are context.
    pub fn plan(
        index: &Index,
        waiting: impl Iterator<Item = Seq>,
        size: usize,
        tokens: usize,
        may_show: &dyn Fn(Seq) -> bool,
    ) -> Self {
        let mut waiting = waiting.filter_map(|seq| index.get(seq)).peekable();
        let Some(scope) = waiting.peek().map(|first| first.scope.clone()) else { return Self::default() };
        let mut chosen: Vec<(&Entry, Option<Range<u32>>)> = Vec::new();
        let mut room = tokens;
        for entry in waiting.filter(|entry| entry.scope == scope).take(size) {
            let Some(gap) = index.receipts.uncovered(entry.seq) else { continue };
            let cost = |passage: u32| usize::from(index.passage(entry.text.slots.start + passage).tokens);
            let starts_thread = !chosen.iter().any(|(other, _)| other.thread == entry.thread);
            let before = index.before(entry).take(if starts_thread { RECENT } else { 1 });
            let context: Vec<_> = before
                .filter(|seq| may_show(*seq))
                .filter_map(|seq| index.get(seq))
                .filter(|near| is_context(near) && !chosen.iter().any(|(other, _)| other.seq == near.seq))
                .collect();
            let context_cost = |near: &&Entry| {
                LINE_TOKENS + CONTEXT_TOKENS.min(index.passage(near.text.slots.start).tokens.into())
            };
            let summary =
                super::summary::before(index, entry).filter(|summary| starts_thread && may_show(summary.seq));
            let summary_cost = summary
                .iter()
                .flat_map(|summary| summary.text.slots.clone())
                .map(|slot| LINE_TOKENS + usize::from(index.passage(slot).tokens));
            let mut spent = LINE_TOKENS + context.iter().map(context_cost).chain(summary_cost).sum::<usize>();
            let mut end = gap.start;
            while end < gap.end && (spent + cost(end) <= room || (chosen.is_empty() && end == gap.start)) {
                spent += cost(end);
                end += 1;
            }
            if end < gap.end && !chosen.is_empty() {
                break;
            }
            room = room.saturating_sub(spent);
            chosen.retain(|(other, _)| other.seq != entry.seq);
            chosen.extend(
                summary
                    .into_iter()
                    .chain(context)
                    .map(|near| (near, None))
                    .chain([(entry, Some(gap.start..end))]),
            );
        }
        let first_of_thread =
            |entry: &Entry| chosen.iter().position(|(other, _)| other.thread == entry.thread);
        let mut lines: Vec<_> = chosen.iter().collect();
        lines.sort_by_cached_key(|(entry, _)| (first_of_thread(entry), entry.moment()));
        let line = |(entry, covers): &(&Entry, Option<_>)| Line {
            seq: entry.seq,
            version: entry.version,
            covers: covers.clone(),
        };
        Self { lines: lines.into_iter().map(line).collect() }
    }

    pub fn seqs(&self) -> Vec<Seq> {
        self.lines.iter().map(|line| line.seq).collect()
    }

    pub fn covers(&self) -> impl Iterator<Item = (Seq, Range<u32>)> {
        self.lines.iter().filter_map(|line| Some((line.seq, line.covers.clone()?)))
    }

    /// Whether every message is as it was, and no other handle has done this work meanwhile.
    pub fn is_unchanged(&self, index: &Index) -> bool {
        let waits = |(seq, range): (Seq, Range<u32>)| {
            index.receipts.uncovered(seq).is_some_and(|gap| gap.start == range.start && gap.end >= range.end)
        };
        self.lines.iter().all(|line| index.get(line.seq).is_some_and(|entry| entry.version == line.version))
            && self.covers().all(waits)
    }
}

pub fn is_context(entry: &Entry) -> bool {
    !entry.withheld && !entry.text.slots.is_empty() && entry.role.is_some_and(|role| !role.instructs())
}
