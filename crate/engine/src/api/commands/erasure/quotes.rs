//! Erasing the copies that an agent has stored of what it read from its memory.

use std::collections::BTreeSet;

use super::reach::Reach;
use crate::ids::Seq;
use crate::index::{Index, Transaction};
use crate::log::operation::{Effect, Redaction};

/// Empties every result of the memory's tools that is newer than a record that loses words, since any of them may quote
/// it. The model can look again. Returns the messages that changed.
pub fn erase_quotes(index: &Index, reach: &Reach, transaction: &mut Transaction) -> BTreeSet<Seq> {
    let mut quoting = BTreeSet::new();
    // Nothing tells how old a damaged record is.
    if let Some(oldest) = reach.changed().map(|seq| index.get(seq).map(|entry| entry.op)).min() {
        let stays = index.quoting.iter().copied().filter(|seq| !reach.doomed.contains(seq));
        quoting.extend(stays.filter(|seq| index.get(*seq).map(|entry| entry.op) > oldest));
    }
    quoting.iter().for_each(|seq| transaction.amend(index, *seq, Effect::Redact(Redaction::Quotes)));
    quoting
}
