//! Erasing and editing: all that has to go with a record's words, in the same commit.
//!
//! `reach` finds the records that rest on them, `borrowed` the facts that hold some of them, and `again` queues what must
//! be derived anew. The erasure names each record that goes, so another device needs no rule to do the same. Caches, and
//! the events that name an erased record, go when the transaction is applied.

mod again;
mod borrowed;
pub mod preview;
mod quotes;
mod reach;

use std::collections::{BTreeMap, BTreeSet};

use macro_rules_attribute::apply;
use preview::Preview;
pub use reach::Reach;

use crate::error::Result;
use crate::ids::{OpId, Seq};
use crate::index::{Index, Replica, Transaction};
use crate::log::operation::{Effect, Redaction};
use crate::record::Kind;
use crate::record::history::{Action, Event, Status};

/// How many records were erased, derived ones included.
#[apply(output)]
#[derive(Default)]
pub struct Erased {
    pub messages: usize,
    /// With the lines of blocks.
    pub facts: usize,
    /// Passages of documents. Absent when there were none.
    pub documents: Option<usize>,
    /// With `dryRun`.
    pub preview: Option<Preview>,
}

#[derive(Default)]
pub struct Erasure {
    /// The records that the caller named.
    pub chosen: BTreeSet<Seq>,
    /// Records that stay, each with its new text.
    pub edited: BTreeMap<Seq, String>,
    /// Those of them that have mutes, which must follow them to their new text.
    pub with_mutes: Vec<Seq>,
    /// Messages that lose their words, while the facts that they stated stay. Mem0's `delete` needs this.
    pub emptied: BTreeSet<Seq>,
    /// Facts that the user is correcting, whose old text must not be extracted again.
    pub corrected: BTreeSet<Seq>,
    /// All that an LLM derived is to be made again.
    pub rebuilds: bool,
    /// The conversation goes on from before the chosen messages.
    pub rewinds: bool,
    /// After a merge: the records whose call another device has erased, the facts that have lost a source to one, and
    /// the calls that saw words which one has erased or edited.
    pub unfounded: BTreeSet<Seq>,
    pub orphans: BTreeSet<Seq>,
    pub outdated: foldhash::HashSet<OpId>,
}

pub async fn erase(replica: &mut Replica, erasure: Erasure, transaction: &mut Transaction) -> Result<Reach> {
    let mut reach = Reach::new(erasure, &replica.index);
    borrowed::take_back(replica, &mut reach, transaction).await?;
    reach.add_summaries_and_lines(&replica.index);
    reach.requoted = quotes::erase_quotes(&replica.index, &reach, transaction);
    reach.add_summaries_and_lines(&replica.index);
    again::mute(replica, &reach, transaction).await?;

    let index = &replica.index;
    again::revise_receipts(index, &reach, transaction);
    relink(index, &reach.doomed, transaction);
    reach
        .erasure
        .emptied
        .iter()
        .for_each(|seq| transaction.amend(index, *seq, Effect::Redact(Redaction::Words)));
    for entry in reach.doomed.iter().filter_map(|seq| index.get(*seq)) {
        transaction.erase(entry, reach.erasure.chosen.contains(&entry.seq));
    }
    Ok(reach)
}

impl Reach {
    /// Call it before the commit.
    pub fn count(&self, index: &Index) -> Erased {
        let mut erased = Erased::default();
        for entry in self.doomed.iter().filter_map(|seq| index.get(*seq)) {
            if entry.kind == Kind::Document {
                *erased.documents.get_or_insert(0) += 1;
            }
            erased.messages += usize::from(entry.kind == Kind::Message);
            // A line of a block counts as a fact, unless it only showed one.
            let is_counted = entry.kind == Kind::Fact
                || entry.receipt().is_none() && self.erasure.chosen.contains(&entry.seq);
            let was_added = entry.fact.as_ref().is_some_and(|fact| fact.state.status == Status::Added);
            erased.facts += usize::from(is_counted && was_added);
        }
        erased
    }
}

/// An event that names an erased record goes with it. This adds the events that must take the place of some.
fn relink(index: &Index, doomed: &BTreeSet<Seq>, transaction: &mut Transaction) {
    let dangles = |event: &&Event| event.action.other().is_some_and(|other| doomed.contains(&other));
    for (entry, fact) in index.fact_entries().filter(|(entry, _)| !doomed.contains(&entry.seq)) {
        for mut event in fact.history.iter().filter(dangles).cloned() {
            // Two devices may each have ended one fact by the other, and then the way leads back.
            if bridge(&mut event.action, index, doomed) && event.action.other() != Some(entry.seq) {
                // It cannot have been known before its new successor was.
                let began = event.action.other().and_then(|other| index.fact(other)?.history.first());
                event.revision = event.revision.max(began.map_or(0, |began| began.revision));
                transaction.add_event(index, entry.seq, &event);
            }
        }
    }
}

/// If an erased successor had a successor of its own, the fact is closed by that one instead.
fn bridge(action: &mut Action, index: &Index, doomed: &BTreeSet<Seq>) -> bool {
    let Action::Close { valid_to, successor, .. } = action else { return false };
    for _ in 0..=doomed.len() {
        let Some(next) = *successor else { return false };
        if !doomed.contains(&next) {
            return true;
        }
        let Some(end) = index.fact(next).and_then(|fact| fact.state.end) else { return false };
        (*valid_to, *successor) = (end.at, end.successor);
    }
    false
}
