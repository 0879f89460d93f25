//! What follows when this device's operations meet another's. It is worked out once the relay has no more to give, and
//! before anything is sent.
//!
//! The relay takes operations only from a device that has read all it holds. So of two that were made apart, one is
//! still in its device's outbox when it meets the other, and that device sees to the pair.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::erasure::{Erasure, erase};
use crate::error::Result;
use crate::ids::{Key, Seq};
use crate::index::Replica;
use crate::index::entry::Entry;
use crate::index::names::ERASURES;
use crate::log::operation::{Effect, Redaction};
use crate::log::sync_state::Unsettled;
use crate::log::table::{Row, Table};
use crate::record::Kind;

pub async fn settle(replica: &mut Replica, arrived: Unsettled) -> Result<()> {
    let outbox = replica.outbox().await?.into_iter().flat_map(|(_, entries)| entries);
    let unsent: HashSet<_> = outbox.filter(|entry| !entry.removes).filter_map(|entry| entry.row).collect();
    // The outbox also has what an emptied relay must be given again, which the other devices know well.
    let sent_at = replica.log.head.sync.as_ref().map_or(0, |sync| sync.sent_at);
    let is_unsent = |entry: &Entry| {
        unsent.contains(&Row(Table::Record, entry.seq.0))
            && entry.revision > sent_at
            && (entry.seq.0 < arrived.first || !arrived.were_compared)
    };
    let is_own = |row: u32| row > sent_at && (row < arrived.revision || !arrived.were_compared);
    let has_erased = unsent.contains(&ERASURES)
        && replica.log.erasures().await?.iter().any(|(row, _)| row.is_none_or(is_own));
    erase_unfounded(replica).await?;
    replica.catch_up().await?;

    let (index, mut transaction) = (&replica.index, replica.transaction());
    for (entry, fact) in index.fact_entries().filter(|(entry, _)| arrived.has_facts && is_unsent(entry)) {
        if entry.kind == Kind::Fact && fact.state.holds() && fact.stored.due.is_none() {
            transaction.amend(index, entry.seq, Effect::Recompare);
        }
    }
    // A stored result of the memory's tools may quote what the other device was erasing.
    for entry in index.quoting.iter().filter_map(|seq| index.get(*seq)) {
        if arrived.has_erasures && is_unsent(entry) || has_erased && entry.seq.0 >= arrived.first {
            transaction.amend(index, entry.seq, Effect::Redact(Redaction::Quotes));
        }
    }
    transaction.head.sync.iter_mut().for_each(|sync| sync.unsettled = None);
    replica.commit(transaction).await
}

/// An erasure or an edit names what its own device had derived. This erases what other devices had made of the same
/// words meanwhile, and their own copies of an erased record.
pub async fn erase_unfounded(replica: &mut Replica) -> Result<()> {
    replica.catch_up().await?;
    replica.load_erasures().await?;
    let (index, mut erasure) = (&replica.index, Erasure::default());
    let Some(known) = &index.erasures else { return Ok(()) };
    let is_absent = |seq: &Seq| index.get(*seq).is_none();
    let copies = index.peek_all().filter(|entry| known.erased_since(Key::of(&entry.id), entry.op));
    erasure.chosen.extend(copies.map(|entry| entry.seq));

    for (row, op, receipt) in index.receipts.from(0).filter(|(.., receipt)| !receipt.is_import_lock()) {
        let read: HashMap<_, _> = receipt.edits.iter().copied().collect();
        let is_outdated =
            |seq: Seq| index.get(seq).is_some_and(|input| input.edit() > read.get(&seq).copied());
        // An input may also be absent because it is damaged, which only its name can tell.
        let has_erased_input = receipt.inputs().any(|seq| is_absent(&seq))
            && replica
                .receipt_op(row)
                .await?
                .is_some_and(|it| it.inputs().any(|name| known.is_void(name.added)));
        if has_erased_input || receipt.inputs().any(is_outdated) {
            erasure.outdated.insert(op);
        }
    }
    let derived = index.facts.iter().chain(index.summaries.keys()).chain(index.spans.keys());
    let mut suspects = BTreeSet::new();
    for entry in derived.filter_map(|seq| index.get(*seq)) {
        erasure.unfounded.extend(entry.receipt().filter(|op| known.is_void(*op)).map(|_| entry.seq));
        suspects.extend(
            entry.fact.iter().filter(|fact| fact.stored.sources.iter().any(is_absent)).map(|_| entry.seq),
        );
    }
    let suspects: Vec<_> = suspects.into_iter().collect();
    for (seq, row) in suspects.iter().zip(replica.required_rows(&suspects).await?) {
        let is_fact = row.first().kind == Kind::Fact;
        if is_fact { &mut erasure.orphans } else { &mut erasure.unfounded }
            .extend(row.first().named().any(|name| replica.index.is_void(name.added)).then_some(*seq));
    }

    if erasure.chosen.len() + erasure.unfounded.len() + erasure.orphans.len() + erasure.outdated.len() > 0 {
        let mut transaction = replica.transaction();
        erase(replica, erasure, &mut transaction).await?;
        replica.commit(transaction).await?;
    }
    Ok(())
}
