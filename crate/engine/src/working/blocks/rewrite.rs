//! Turning a block's new text into lines that end and lines that begin. The others stay, with their blame.

use super::order::between;
use super::{Opened, Shelf, line};
use crate::ids::Seq;
use crate::index::Replica;
use crate::index::Transaction;
use crate::record::fact::{Fact, Heading, Line};
use crate::record::history::{Action, Actor, Change, Ending};
use crate::record::receipt::Receipt;
use crate::record::{Body, Record};

/// One change, by one actor, in the making.
pub struct Writing<'a> {
    pub transaction: &'a mut Transaction,
    pub change: Change,
    pub by: Actor,
}

/// For each new line, the old one that it is.
fn kept(old: &[&str], new: &[&str]) -> Vec<Option<usize>> {
    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let (rest, mut next) = (&old[..old.len() - same_end], 0);
    let mut by_text: Vec<_> = rest.iter().copied().zip(0..).collect();
    by_text.sort_unstable();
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

/// `fact_of` gives the fact or message that a line shows, by its place in `new`. Such a line is erased with it.
pub fn rewrite(
    replica: &mut Replica,
    block: &Opened,
    new: &[&str],
    fact_of: &dyn Fn(usize) -> Option<Seq>,
    writing: &mut Writing,
) {
    let (shelf, kept) = (&block.shelf, kept(&block.texts(), new));
    let staying: Vec<_> = kept.iter().flatten().copied().collect();
    for (_, seq) in shelf.lines.iter().enumerate().filter(|(n, _)| staying.binary_search(n).is_err()) {
        end_line(replica, *seq, writing);
    }
    let (mut low, mut added) = (Vec::new(), 0);
    for (n, text) in new.iter().enumerate() {
        let next = staying.get(n - added).and_then(|old| line(&replica.index, shelf.lines[*old]));
        let high = next.map(|line| line.order.as_slice());
        if kept[n].is_some() {
            low = high.unwrap_or_default().to_vec();
            continue;
        }
        (low, added) = (between(&low, high), added + 1);
        let mut line = line_of(replica, shelf, text, low.clone(), None);
        if let Some(fact) = fact_of(n) {
            let op = writing.transaction.next_op();
            writing.transaction.put_receipt(
                &replica.index,
                op,
                Receipt { shown: vec![fact], ..Receipt::default() },
            );
            (line.sources, line.receipt) = (vec![fact], Some(op));
        }
        begin_fact(replica, line, shelf, writing);
    }
}

pub fn end_line(replica: &Replica, seq: Seq, writing: &mut Writing) {
    let valid_to = replica.index.get(seq).map_or(replica.now, |line| line.at.max(replica.now));
    let close = Action::Close { ending: Ending::Retired, valid_to, successor: None };
    writing.transaction.add_event(&replica.index, seq, &replica.event(writing.change, writing.by, close));
}

pub fn line_of(
    replica: &Replica,
    shelf: &Shelf,
    text: &str,
    order: Vec<u32>,
    heading: Option<Heading>,
) -> Fact {
    let line = Some(Box::new(Line { block: shelf.name.clone(), order, heading }));
    Fact { text: text.into(), valid_from: replica.now, line, ..Fact::default() }
}

/// A new record in a block's scope.
pub fn begin_fact(replica: &mut Replica, fact: Fact, shelf: &Shelf, writing: &mut Writing) {
    let mut record =
        Record::new(replica.ids.uuid(replica.now), fact.valid_from, replica.now, Body::Fact(fact));
    record.scope.clone_from(&shelf.scope);
    record.history.push(replica.event(writing.change, writing.by, Action::Add));
    writing.transaction.add(&replica.index, record);
}
