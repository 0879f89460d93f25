//! Merging facts that say the same. With no LLM to ask, that means the same words in the same order.

use foldhash::HashMap;

use super::{Consolidated, MergedFact, was_reverted};
use crate::error::Result;
use crate::facts::support::duplicate_key;
use crate::ids::Seq;
use crate::index::Replica;
use crate::record::history::Action;
use crate::record::{Kind, Record};
use crate::working::blocks::rewrite::Writing;

/// Merging must not hide a fact from any read that sees it now.
fn can_stand_for(kept: &Record, repeat: &Record) -> bool {
    let expiry = |record: &Record| record.fact().map(|fact| (fact.expires_at, fact.category.clone()));
    (&kept.scope, &kept.places, expiry(kept)) == (&repeat.scope, &repeat.places, expiry(repeat))
        && (repeat.metadata.is_empty() || kept.metadata == repeat.metadata)
        && repeat.fact().is_some_and(|fact| {
            !fact.immutable && (!fact.sources.is_empty() || kept.conversation == repeat.conversation)
        })
}

/// Returns the facts that became repeats, in order.
pub async fn merge_duplicates(
    replica: &mut Replica,
    writing: &mut Writing<'_>,
    done: &mut Consolidated,
) -> Result<Vec<Seq>> {
    let mut facts: Vec<_> = replica.index.fact_entries().collect();
    facts.retain(|(entry, fact)| entry.kind == Kind::Fact && fact.state.holds() && !was_reverted(fact));
    // The one that stays is immutable, or has repeats already, or has been true the longest.
    facts.sort_by_cached_key(|(entry, fact)| {
        (!fact.stored.immutable, fact.state.repeats.is_empty(), fact.stored.valid_from, entry.op)
    });
    let seqs: Vec<_> = facts.iter().map(|(entry, _)| entry.seq).collect();
    let records = replica.required_records(&seqs).await?;

    let (mut firsts, mut merged) = (HashMap::<String, u32>::default(), Vec::new());
    for n in 0..records.len() {
        let key = format!(
            "{:?} {}",
            records[n].scope.as_deref().unwrap_or_default(),
            duplicate_key(&records[n].text())
        );
        let first = *firsts.entry(key).or_insert(n as u32) as usize;
        let stands_alone = replica.index.fact(seqs[n]).is_some_and(|fact| fact.state.repeats.is_empty());
        if first == n || !stands_alone || !can_stand_for(&records[first], &records[n]) {
            continue;
        }
        let (id, into, text) = (records[n].id.clone(), records[first].id.clone(), records[n].text().into());
        done.merged.push(MergedFact { id, into, text });
        for (own, action) in
            [(n, Action::Merge { into: seqs[first] }), (first, Action::Confirm { by: seqs[n] })]
        {
            let event = replica.event(writing.change, writing.by, action);
            writing.transaction.add_event(&replica.index, seqs[own], &event);
        }
        merged.push(seqs[n]);
    }
    merged.sort_unstable();
    Ok(merged)
}
