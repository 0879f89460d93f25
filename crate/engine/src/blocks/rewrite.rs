//! Turning a block's new text into lines that end and lines that begin. The others stay, with their blame.

use super::order::between;
use super::{Opened, Shelf, line};
use crate::engine::Engine;
use crate::ids::Seq;
use crate::record::fact::{Fact, Heading, Line};
use crate::record::history::{Action, Actor, Ending};
use crate::record::{Body, Record};
use crate::store::Transaction;

/// One change, by one actor, in the making.
pub struct Writing<'a> {
    pub transaction: &'a mut Transaction,
    pub change: u32,
    pub by: Actor,
}

/// For each new line, the old one that it is.
fn kept(old: &[&str], new: &[&str]) -> Vec<Option<usize>> {
    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let (rest, mut next) = (&old[..old.len() - same_end], 0);
    let mut by_text: Vec<_> = rest.iter().copied().zip(0..).collect();
    by_text.sort();
    let mut kept = Vec::new();
    for line in &new[..new.len() - same_end] {
        let found = by_text.get(by_text.partition_point(|old| *old < (*line, next)));
        // A blank line further on is no reason to give up the lines before it.
        let found =
            found.filter(|(old, n)| old == line && (*n == next || !line.trim().is_empty())).map(|old| old.1);
        next = found.map_or(next, |found| found + 1);
        kept.push(found);
    }
    kept.extend((rest.len()..old.len()).map(Some));
    kept
}

impl Engine {
    /// Returns each line that it added: its place in `new`, and its record's number.
    pub(crate) fn rewrite(
        &mut self,
        block: &Opened,
        new: &[&str],
        writing: &mut Writing,
    ) -> Vec<(usize, Seq)> {
        let (shelf, kept) = (&block.shelf, kept(&block.texts(), new));
        let staying: Vec<_> = kept.iter().flatten().copied().collect();
        for (n, (seq, record)) in shelf.lines.iter().zip(&block.lines).enumerate() {
            if staying.binary_search(&n).is_err() {
                self.end_line(*seq, record.clone(), writing);
            }
        }
        let (mut low, mut added) = (Vec::new(), Vec::new());
        for (n, text) in new.iter().enumerate() {
            let next = staying.get(n - added.len()).and_then(|old| line(&self.index, shelf.lines[*old]));
            let high = next.map(|line| line.order.as_slice());
            if kept[n].is_some() {
                low = high.unwrap_or_default().to_vec();
            } else {
                low = between(&low, high);
                added.push((n, self.begin_line(shelf, text, low.clone(), None, writing)));
            }
        }
        added
    }

    pub(crate) fn end_line(&self, seq: Seq, mut record: Record, writing: &mut Writing) {
        let close =
            Action::Close { ending: Ending::Retired, valid_to: self.now.max(record.at), successor: None };
        record.history.push(self.event(writing.change, writing.by, close));
        writing.transaction.put_record(seq, &record);
    }

    pub(super) fn begin_line(
        &mut self,
        shelf: &Shelf,
        text: &str,
        order: Vec<u32>,
        heading: Option<Heading>,
        writing: &mut Writing,
    ) -> Seq {
        let line = Some(Box::new(Line { block: shelf.name.clone(), order, heading }));
        self.begin_fact(
            Fact { text: text.into(), valid_from: self.now, line, ..Fact::default() },
            shelf,
            writing,
        )
    }

    /// A new record in a block's scope.
    pub(crate) fn begin_fact(&mut self, fact: Fact, shelf: &Shelf, writing: &mut Writing) -> Seq {
        let (id, revision) = (self.ids.uuid(self.now), writing.transaction.head.revision);
        let mut record = Record::new(id, fact.valid_from, self.now, revision, Body::Fact(fact));
        record.scope.clone_from(&shelf.scope);
        record.history.push(self.event(writing.change, writing.by, Action::Add));
        let seq = writing.transaction.take_seq();
        writing.transaction.put_record(seq, &record);
        seq
    }
}
