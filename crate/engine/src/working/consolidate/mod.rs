//! `consolidate`: tidying the memory, with no LLM. It only appends to histories, all under one change, so one
//! `revert` undoes it. What the user has reverted is left alone from then on.

mod cold;
mod duplicates;
pub mod profile;

use cold::move_cold_lines;
pub use cold::was_moved;
use duplicates::merge_duplicates;
use macro_rules_attribute::apply;
use profile::update_profiles;

use super::blocks::rewrite::Writing;
use super::window;
use super::window::summaries::{Chains, condense};
use crate::error::Result;
use crate::ids::Seq;
use crate::index::entry::FactEntry;
use crate::index::{Index, Replica};
use crate::record::history::{Action, Actor};

#[apply(input)]
pub struct ConsolidateOptions {
    /// Says what would be done, and does nothing.
    pub dry_run: Option<bool>,
}

#[apply(output)]
#[derive(Default)]
pub struct Consolidated {
    /// What `revert` takes. Absent after a dry run, and when there was nothing to do.
    pub change: Option<u32>,
    /// Facts that say the same as another, and now count as its repeats.
    pub merged: Vec<MergedFact>,
    /// The conversations whose older summaries became one.
    pub condensed: Vec<String>,
    /// The lines that each scope's profile gained and lost.
    pub profiled: Vec<MovedLine>,
    pub unprofiled: Vec<MovedLine>,
    /// Lines that left a full block and became facts.
    pub moved: Vec<MovedLine>,
}

#[apply(output)]
pub struct MergedFact {
    pub id: String,
    pub into: String,
    pub text: String,
}

#[apply(output)]
pub struct MovedLine {
    pub block: String,
    pub scope: Option<String>,
    pub text: String,
}

/// When the host should ask again, unless a write comes first.
#[apply(output)]
pub struct Due {
    pub ms: Option<i64>,
}

fn was_reverted(fact: &FactEntry) -> bool {
    fact.history.iter().any(|event| matches!(event.action, Action::Revert { .. }))
}

pub async fn consolidate(replica: &mut Replica, options: Option<ConsolidateOptions>) -> Result<Consolidated> {
    let (mut transaction, mut done) = (replica.transaction(), Consolidated::default());
    let change = transaction.change();
    let writing = &mut Writing { transaction: &mut transaction, change, by: Actor::Engine };
    let merged = merge_duplicates(replica, writing, &mut done).await?;
    condense_summaries(replica, writing, &mut done).await?;
    update_profiles(replica, &merged, writing, &mut done).await?;
    move_cold_lines(replica, writing, &mut done).await?;
    let is_due = replica.log.head.consolidated < replica.log.head.next_record;
    if options.unwrap_or_default().dry_run != Some(true) && (is_due || !transaction.is_empty()) {
        done.change = (!transaction.is_empty()).then_some(change.number);
        transaction.head.consolidated = transaction.head.next_record;
        replica.commit(transaction).await?;
    }
    Ok(done)
}

/// Consolidates if something was added since the last time, and nothing for `idle_ms`.
pub async fn consolidate_if_idle(replica: &mut Replica, idle_ms: u32, closing: bool) -> Result<Due> {
    // A memory that is opened only for a write is never open long enough to be idle. So on closing, a long gap between
    // two writes counts instead.
    if closing && had_pause(&replica.index, replica.log.head.consolidated, idle_ms) {
        consolidate(replica, None).await?;
    }
    let last =
        replica.index.peek_all().next_back().filter(|last| last.seq.0 >= replica.log.head.consolidated);
    let Some(idle_for) = last.map(|last| replica.now.0.saturating_sub(last.known_at.0)) else {
        return Ok(Due { ms: None });
    };
    let ms = Some(i64::from(idle_ms) - idle_for.max(0)).filter(|ms| *ms > 0);
    if ms.is_none() {
        consolidate(replica, None).await?;
    }
    Ok(Due { ms })
}

/// Whether any two consecutive records, from `first_seq` on, were stored at least `ms` apart.
fn had_pause(index: &Index, first_seq: u32, ms: u32) -> bool {
    let latest_first = || index.peek_all().rev().take_while(|entry| entry.seq.0 >= first_seq);
    let mut pairs = latest_first().zip(latest_first().skip(1));
    pairs.any(|(later, earlier)| later.known_at.0 - earlier.known_at.0 >= i64::from(ms))
}

/// All but a conversation's latest summary become one of half their size.
async fn condense_summaries(
    replica: &mut Replica,
    writing: &mut Writing<'_>,
    done: &mut Consolidated,
) -> Result<()> {
    let (index, chains) = (&replica.index, Chains::of(&replica.index));
    let mut firsts: Vec<_> = index.spans.values().filter_map(|span| index.get(span.from)).collect();
    firsts.sort_by_cached_key(|first| (first.thread, first.moment()));
    firsts.dedup_by_key(|first| first.thread);
    for from in firsts.iter().map(|first| first.seq).collect::<Vec<_>>() {
        let index = &replica.index;
        let Some(first) = index.get(from) else { continue };
        let messages: Vec<Seq> = [from].into_iter().chain(index.after(first)).collect();
        let (mut older, _) = chains.along(index, &messages);
        older.pop();
        let was_reverted =
            chains.starting_at(from).any(|seq| index.spans.get(&seq).is_some_and(|span| !span.holds));
        if older.len() > 1 && !was_reverted {
            done.condensed.extend(first.conversation.as_deref().map(str::to_owned));
            let summaries = replica.required_records(&older).await?;
            condense(replica, &older, &summaries, window::cost(&summaries) / 2, None, writing);
        }
    }
    Ok(())
}
