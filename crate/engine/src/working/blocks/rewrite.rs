//! Turning a block's new text into lines that end and lines that begin. The others stay, with their blame.

use super::order::between;
use super::{Opened, Shelf, line};
use crate::ids::Seq;
use crate::index::Replica;
use crate::log::Transaction;
use crate::record::fact::{Fact, Heading, Line};
use crate::record::history::{Action, Actor, Ending};
use crate::record::{Body, Record};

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

/// Returns each line that it added: its place in `new`, and its record's number.
pub fn rewrite(
    replica: &mut Replica,
    block: &Opened,
    new: &[&str],
    writing: &mut Writing,
) -> Vec<(usize, Seq)> {
    let (shelf, kept) = (&block.shelf, kept(&block.texts(), new));
    let staying: Vec<_> = kept.iter().flatten().copied().collect();
    for (n, (seq, record)) in shelf.lines.iter().zip(&block.lines).enumerate() {
        if staying.binary_search(&n).is_err() {
            end_line(replica, *seq, record.clone(), writing);
        }
    }
    let (mut low, mut added) = (Vec::new(), Vec::new());
    for (n, text) in new.iter().enumerate() {
        let next = staying.get(n - added.len()).and_then(|old| line(&replica.index, shelf.lines[*old]));
        let high = next.map(|line| line.order.as_slice());
        if kept[n].is_some() {
            low = high.unwrap_or_default().to_vec();
        } else {
            low = between(&low, high);
            added.push((n, begin_line(replica, shelf, text, low.clone(), None, writing)));
        }
    }
    added
}

pub fn end_line(replica: &Replica, seq: Seq, mut record: Record, writing: &mut Writing) {
    let close =
        Action::Close { ending: Ending::Retired, valid_to: replica.now.max(record.at), successor: None };
    record.history.push(replica.event(writing.change, writing.by, close));
    writing.transaction.put_record(seq, &record);
}

pub fn begin_line(
    replica: &mut Replica,
    shelf: &Shelf,
    text: &str,
    order: Vec<u32>,
    heading: Option<Heading>,
    writing: &mut Writing,
) -> Seq {
    let line = Some(Box::new(Line { block: shelf.name.clone(), order, heading }));
    begin_fact(
        replica,
        Fact { text: text.into(), valid_from: replica.now, line, ..Fact::default() },
        shelf,
        writing,
    )
}

/// A new record in a block's scope.
pub fn begin_fact(replica: &mut Replica, fact: Fact, shelf: &Shelf, writing: &mut Writing) -> Seq {
    let (id, revision) = (replica.ids.uuid(replica.now), writing.transaction.head.revision);
    let mut record = Record::new(id, fact.valid_from, replica.now, revision, Body::Fact(fact));
    record.scope.clone_from(&shelf.scope);
    record.history.push(replica.event(writing.change, writing.by, Action::Add));
    let seq = writing.transaction.take_seq();
    writing.transaction.put_record(seq, &record);
    seq
}
