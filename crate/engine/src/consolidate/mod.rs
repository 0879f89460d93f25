//! `consolidate`: tidying the memory, with no LLM. It only appends to histories, all under one change, so one
//! `revert` undoes it. What the user has reverted is left alone from then on.

mod cold;
mod duplicates;
mod profile;

use macro_rules_attribute::apply;
use serde::Deserialize;

use crate::blocks::rewrite::Writing;
use crate::commands::WithOptions;
use crate::engine::Engine;
use crate::error::Result;
use crate::ids::Seq;
use crate::index::entry::FactEntry;
use crate::record::history::{Action, Actor};
use crate::window::{self, summaries::Chains};
pub use cold::was_moved;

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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct IdleArgs {
    idle_ms: u32,
    #[serde(default)]
    closing: bool,
}

/// When the host should ask again, unless a write comes first.
#[apply(output)]
pub struct Due {
    pub ms: Option<i64>,
}

fn was_reverted(fact: &FactEntry) -> bool {
    fact.history.iter().any(|event| matches!(event.action, Action::Revert { .. }))
}

impl Engine {
    pub(crate) async fn consolidate(
        &mut self,
        args: WithOptions<ConsolidateOptions>,
    ) -> Result<Consolidated> {
        let (mut transaction, mut done) = (self.transaction(), Consolidated::default());
        let change = transaction.head.take_number();
        let writing = &mut Writing { transaction: &mut transaction, change, by: Actor::Engine };
        let merged = self.merge_duplicates(writing, &mut done).await?;
        self.condense_summaries(writing, &mut done).await?;
        self.update_profiles(&merged, writing, &mut done).await?;
        self.move_cold_lines(writing, &mut done).await?;
        let is_due = self.head.consolidated < self.head.next_record;
        if args.options.unwrap_or_default().dry_run != Some(true) && (is_due || !transaction.is_empty()) {
            done.change = (!transaction.is_empty()).then_some(change);
            transaction.head.consolidated = transaction.head.next_record;
            self.commit(transaction).await?;
        }
        Ok(done)
    }

    /// Consolidates if something was added since the last time, and nothing for `idle_ms`.
    pub(crate) async fn consolidate_if_idle(
        &mut self,
        IdleArgs { idle_ms, closing }: IdleArgs,
    ) -> Result<Due> {
        // A memory that is opened only to be written to never sees the idle time pass, but it sees the gap.
        if closing && self.had_pause(idle_ms) {
            self.consolidate(WithOptions { options: None }).await?;
        }
        let last = self.index.entries().next_back().filter(|last| last.seq.0 >= self.head.consolidated);
        let Some(idle_for) = last.map(|last| self.now.0.saturating_sub(last.known_at.0)) else {
            return Ok(Due { ms: None });
        };
        let ms = Some(i64::from(idle_ms) - idle_for.max(0)).filter(|ms| *ms > 0);
        if ms.is_none() {
            self.consolidate(WithOptions { options: None }).await?;
        }
        Ok(Due { ms })
    }

    /// Whether two of the records since the last consolidation were stored that far apart.
    fn had_pause(&self, ms: u32) -> bool {
        let latest_first =
            || self.index.entries().rev().take_while(|entry| entry.seq.0 >= self.head.consolidated);
        let mut pairs = latest_first().zip(latest_first().skip(1));
        pairs.any(|(later, earlier)| later.known_at.0 - earlier.known_at.0 >= i64::from(ms))
    }

    /// All but a conversation's latest summary become one of half their size.
    async fn condense_summaries(&mut self, writing: &mut Writing<'_>, done: &mut Consolidated) -> Result<()> {
        let (index, chains) = (&self.index, Chains::of(&self.index));
        let mut firsts: Vec<_> = index.spans.values().filter_map(|span| index.get(span.from)).collect();
        firsts.sort_by(|a, b| (a.thread, a.at, a.seq).cmp(&(b.thread, b.at, b.seq)));
        firsts.dedup_by_key(|first| first.thread);
        for from in firsts.iter().map(|first| first.seq).collect::<Vec<_>>() {
            let index = &self.index;
            let Some(first) = index.get(from) else { continue };
            let messages: Vec<Seq> = [from].into_iter().chain(index.threads.after(first)).collect();
            let (mut older, _) = chains.along(index, &messages);
            older.pop();
            let was_reverted =
                chains.starting_at(from).any(|seq| index.spans.get(&seq).is_some_and(|span| !span.holds));
            if older.len() > 1 && !was_reverted {
                done.condensed.extend(first.conversation.as_deref().map(str::to_owned));
                let summaries = self.required_records(&older).await?;
                self.condense(&older, &summaries, window::cost(&summaries) / 2, writing);
            }
        }
        Ok(())
    }
}
