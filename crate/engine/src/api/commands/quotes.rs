//! Erasing the copies that an agent has stored of what it read from its memory.

use std::collections::BTreeSet;

use super::erasure::Erasure;
use crate::ids::Seq;
use crate::index::{Index, Transaction};
use crate::log::operation::{Effect, Redaction};

/// Empties every result of the memory's tools that is newer than one of these records, since any of them may quote
/// it. The model can look again. Returns the messages that changed.
pub fn erase_quotes(
    index: &Index,
    doomed: &BTreeSet<Seq>,
    erasure: &Erasure,
    transaction: &mut Transaction,
) -> Vec<Seq> {
    let gone = [doomed, &erasure.rewritten, &erasure.emptied].into_iter().flatten();
    // Nothing tells how old a damaged record is.
    let Some(oldest) = gone.map(|seq| index.get(*seq).map(|entry| entry.op)).min() else { return Vec::new() };
    let quoting = index.quoting.iter().copied().filter(|seq| !doomed.contains(seq));
    let quoting: Vec<_> = quoting.filter(|seq| index.get(*seq).map(|entry| entry.op) > oldest).collect();
    quoting.iter().for_each(|seq| transaction.amend(index, *seq, Effect::Redact(Redaction::Quotes)));
    quoting
}
