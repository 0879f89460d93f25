//! `delete`, `rewind` and `forget`: three ways to choose the records of an [`Erasure`].

use std::collections::BTreeSet;

use macro_rules_attribute::apply;

use super::damaged::{Damaged, damaged_records};
use super::erasure::preview::preview;
use super::erasure::{Erased, Erasure, erase};
use super::exchange::traces::leave_traces;
use crate::error::{Error, Result};
use crate::ids::Seq;
use crate::index::Replica;
use crate::index::entry::Entry;
use crate::record::Kind;
use crate::view::filter::{Filter, FilterInput};
use crate::view::sieve::{Reads, sieve};
use crate::view::{matches_through, whole_view};

#[apply(input)]
pub struct DeleteOptions {
    /// Erases a fact's messages with it.
    pub sources: Option<bool>,
    /// Erases nothing, and gives a `preview`.
    pub dry_run: Option<bool>,
}

#[apply(input)]
pub struct EraseOptions {
    /// Erases nothing, and gives a `preview`.
    pub dry_run: Option<bool>,
}

/// With `keep_facts`, a source that also states another fact is emptied and not erased. In Mem0's interfaces each fact
/// is a memory of its own, whose id an app holds.
pub async fn delete(
    replica: &mut Replica,
    id: String,
    options: Option<DeleteOptions>,
    keep_facts: bool,
) -> Result<Erased> {
    let (DeleteOptions { sources, dry_run }, mut erasure) = (options.unwrap_or_default(), Erasure::default());
    let Some(entry) = replica.index.find(&id) else {
        // What is gone already is no error, so a retry is safe. The counts tell.
        let damaged = damaged_records(replica, |entry| *entry.id == id).await?;
        return erase_chosen(replica, erasure, damaged, dry_run).await;
    };
    let seq = entry.seq;
    erasure.chosen.insert(seq);
    let mut damaged = Vec::new();
    if let (Some(fact), Some(true)) = (&entry.fact, sources) {
        let is_another = |other: &Entry| {
            other.kind == Kind::Fact && other.seq != entry.seq && !fact.state.repeats.contains(&other.seq)
        };
        for source in whole_view(replica)?.sources(fact) {
            if keep_facts && replica.index.stated_in(source.seq).any(is_another) {
                erasure.emptied.insert(source.seq);
            } else {
                erasure.chosen.insert(source.seq);
            }
        }
        if !replica.index.damaged.is_empty() {
            let sources = replica.required_rows(&[seq]).await?.remove(0).additions.remove(0).op.sources;
            damaged = damaged_records(replica, |source| sources.contains(&source.name())).await?;
        }
    }
    erase_chosen(replica, erasure, damaged, dry_run).await
}

pub async fn rewind(replica: &mut Replica, id: String, options: Option<EraseOptions>) -> Result<Erased> {
    let entry = replica.entry(&id)?;
    if entry.role.is_none() {
        return Err(Error::invalid("Only a message can be rewound to. To erase a fact, call `delete`."));
    }
    let chosen = replica.index.after(entry).chain([entry.seq]).collect();
    let follows = |other: &Entry| {
        other.role.is_some()
            && (&other.conversation, &other.scope) == (&entry.conversation, &entry.scope)
            // With no conversation, only the messages of one `add` follow each other.
            && (entry.conversation.is_some() || other.known_at == entry.known_at)
            && other.moment() > entry.moment()
    };
    let damaged = damaged_records(replica, follows).await?;
    erase_chosen(
        replica,
        Erasure { chosen, rewinds: true, ..Erasure::default() },
        damaged,
        options.unwrap_or_default().dry_run,
    )
    .await
}

/// Reaches every scope, unless the filter names one.
pub async fn forget(
    replica: &mut Replica,
    filter: FilterInput,
    options: Option<EraseOptions>,
) -> Result<Erased> {
    let filter = Filter::parse(&filter, replica.now, &*replica.zone)?;
    filter.refuse_empty_parts()?;
    let (index, mut reads, mut chosen) = (&replica.index, Reads::default(), BTreeSet::new());
    reads.add(&filter, index);
    let is_chosen = sieve(index, reads, |entry| entry.fact.is_none() && filter.matches(entry, entry));
    chosen.extend(index.seqs().filter(is_chosen));
    let view = whole_view(replica)?;
    for (entry, fact) in replica.index.fact_entries() {
        // A fact that loses only some of its sources still has the others' word for it.
        let sources = view.sources(fact);
        if !sources.iter().any(|source| chosen.contains(&source.seq))
            && matches_through(&filter, entry, &sources)
        {
            chosen.insert(entry.seq);
        }
    }
    let erasure = Erasure { chosen, ..Erasure::default() };
    let damaged = damaged_records(replica, |entry| filter.matches(entry, entry)).await?;
    erase_chosen(replica, erasure, damaged, options.unwrap_or_default().dry_run).await
}

async fn erase_chosen(
    replica: &mut Replica,
    mut erasure: Erasure,
    damaged: Vec<Damaged>,
    dry_run: Option<bool>,
) -> Result<Erased> {
    erasure.chosen.extend(damaged.iter().map(|record| record.seq));
    // What rests on a damaged record cannot tell which one that is.
    erasure.unfounded.extend(damaged.first().map(|_| Seq::MISSING));
    if erasure.chosen.is_empty() && dry_run != Some(true) {
        return Ok(Erased::default());
    }
    let mut transaction = replica.transaction();
    leave_traces(&replica.index, &erasure.chosen, erasure.rewinds, &mut transaction);
    let reach = erase(replica, erasure, &mut transaction).await?;
    let erased = reach.count(&replica.index);
    if dry_run == Some(true) {
        return Ok(Erased { preview: Some(preview(replica, &reach).await?), ..erased });
    }
    damaged.into_iter().for_each(|Damaged { seq, name }| transaction.erase_damaged(seq, name));
    replica.commit(transaction).await?;
    Ok(erased)
}
