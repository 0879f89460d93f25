//! Erasing: everything that has to go with a record, in the same commit.
//!
//! That is whatever an LLM wrote after seeing it. The erasure names each such record, so another device needs no rule
//! to do the same. Caches, and the events that name an erased record, go when the transaction is applied.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use macro_rules_attribute::apply;

use super::keep_facts::{empty_messages, trim_receipts};
use super::quotes::erase_quotes;
use crate::error::Result;
use crate::facts::support;
use crate::ids::{OpId, Seq};
use crate::index::{Index, Replica, Transaction};
use crate::log::operation::Effect;
use crate::record::Kind;
use crate::record::history::{Action, Ending, Event, Status};
use crate::working::consolidate::was_moved;

/// How many records were erased, derived ones included.
#[apply(output)]
#[derive(Default)]
pub struct Erased {
    pub messages: usize,
    /// With the lines of blocks.
    pub facts: usize,
    /// Passages of documents. Absent when there were none.
    pub documents: Option<usize>,
}

#[derive(Default)]
pub struct Erasure {
    /// The records that the caller named.
    pub chosen: BTreeSet<Seq>,
    /// Records that rest on what another device has erased.
    pub unfounded: BTreeSet<Seq>,
    /// Records that stay, but whose old text goes with all that was made from it.
    pub rewritten: BTreeSet<Seq>,
    /// LLM calls whose work is to be done again.
    pub receipts: BTreeSet<OpId>,
    /// Facts that must not be extracted again: each one's text and sources.
    pub mutes: Vec<(String, Vec<Seq>)>,
    /// A fact goes only with a message that states it, and not with all else that its call saw.
    /// See [`keep_facts`](super::keep_facts).
    pub keep_facts: bool,
    /// Messages that lose their words, while the facts that they stated stay.
    pub emptied: BTreeSet<Seq>,
    /// The conversation goes on from before the chosen messages.
    pub rewinds: bool,
}

impl Erasure {
    /// The chosen records and all that was derived from them or from a rewritten one.
    fn spread(&mut self, index: &Index) -> BTreeSet<Seq> {
        let repeats =
            self.chosen.iter().filter_map(|seq| index.fact(*seq)).flat_map(|fact| &fact.state.repeats);
        self.chosen.extend(repeats.copied().collect::<Vec<_>>());
        self.chosen.extend(copies(index, &self.chosen));
        let mut doomed = self.chosen.clone();
        doomed.extend(&self.unfounded);
        let mut written: HashMap<OpId, Vec<Seq>> = HashMap::default();
        let derived = index.facts.iter().chain(index.summaries.keys()).chain(index.spans.keys());
        for entry in derived.filter_map(|seq| index.get(*seq)) {
            entry.receipt().into_iter().for_each(|op| written.entry(op).or_default().push(entry.seq));
        }
        for seq in self.chosen.iter().chain(&self.unfounded).chain(&self.rewritten) {
            doomed.extend(index.stated_in(*seq).map(|fact| fact.seq));
        }
        // A call sees only what earlier calls wrote, so one pass in their order finds everything.
        for (op, receipt) in index.receipts.iter() {
            // An import lock derived nothing, but it certifies that its records still have their imported text.
            let goes = |seq: Seq| {
                doomed.contains(&seq) && !receipt.is_import_lock()
                    || self.rewritten.contains(&seq)
                    || self.emptied.contains(&seq)
            };
            let read_others =
                receipt.failure.is_none() && receipt.covers.iter().any(|(seq, _)| !doomed.contains(seq));
            if self.keep_facts && read_others {
                continue;
            }
            if self.receipts.contains(&op) || receipt.inputs().any(goes) {
                self.receipts.insert(op);
                doomed.extend(written.remove(&op).into_iter().flatten());
            }
        }
        // Where a receipt is damaged, nobody knows what the call saw.
        let intact: HashSet<_> = index.receipts.iter().map(|(op, _)| op).collect();
        if !doomed.is_empty() || !self.rewritten.is_empty() {
            let unknown = written.into_iter().filter(|(op, _)| !intact.contains(op));
            let is_kept =
                |seq: &Seq| self.keep_facts && index.get(*seq).is_some_and(|entry| entry.kind == Kind::Fact);
            doomed.extend(unknown.flat_map(|(_, seqs)| seqs).filter(|seq| !is_kept(seq)));
        }
        doomed
    }
}

/// A line that is rolled back to, or moved out of its block, is written again. Its copies go with it.
fn copies(index: &Index, chosen: &BTreeSet<Seq>) -> Vec<Seq> {
    let mut texts: Vec<_> = (chosen.iter().filter_map(|seq| index.get(*seq)))
        .filter(|entry| entry.kind == Kind::Block || entry.fact.as_deref().is_some_and(was_moved))
        .map(|entry| (entry.text.hash, entry.scope.as_deref()))
        .collect();
    texts.sort_unstable();
    let same = index.fact_entries().filter(|(entry, fact)| {
        texts.binary_search(&(entry.text.hash, entry.scope.as_deref())).is_ok()
            && (was_moved(fact) || entry.kind == Kind::Block && !fact.state.holds())
    });
    same.map(|(entry, _)| entry.seq).collect()
}

pub async fn erase(
    replica: &mut Replica,
    mut erasure: Erasure,
    transaction: &mut Transaction,
) -> Result<Erased> {
    let mut doomed = erasure.spread(&replica.index);
    let quoting = erase_quotes(&replica.index, &doomed, &erasure, transaction);
    if !quoting.is_empty() {
        erasure.rewritten.extend(quoting);
        doomed = erasure.spread(&replica.index);
    }
    mute(replica, &mut erasure, &doomed, transaction).await?;
    relink(&replica.index, &doomed, transaction);
    if erasure.keep_facts {
        trim_receipts(&replica.index, &erasure, &doomed, transaction);
        empty_messages(replica, &erasure.emptied, &doomed, transaction).await?;
    }

    let mut erased = Erased::default();
    for entry in doomed.iter().filter_map(|seq| replica.index.get(*seq)) {
        transaction.erase(entry, erasure.chosen.contains(&entry.seq));
        if entry.kind == Kind::Document {
            *erased.documents.get_or_insert(0) += 1;
        }
        erased.messages += usize::from(entry.kind == Kind::Message);
        // A line of a block counts as a fact, unless it only showed one.
        let is_counted =
            entry.kind == Kind::Fact || entry.receipt().is_none() && erasure.chosen.contains(&entry.seq);
        let was_added = entry.fact.as_ref().is_some_and(|fact| fact.state.status == Status::Added);
        erased.facts += usize::from(is_counted && was_added);
    }
    erasure.receipts.iter().for_each(|op| transaction.erase_receipt(&replica.index, *op));
    Ok(erased)
}

/// Marks, in the messages that stay, the words behind each fact that the user deleted or retired.
async fn mute(
    replica: &mut Replica,
    erasure: &mut Erasure,
    doomed: &BTreeSet<Seq>,
    transaction: &mut Transaction,
) -> Result<()> {
    let unwanted = doomed.iter().copied().filter(|seq| {
        replica.index.fact(*seq).is_some_and(|fact| {
            erasure.chosen.contains(seq) || fact.state.end.is_some_and(|end| end.ending == Ending::Retired)
        })
    });
    for record in replica.required_records(&unwanted.collect::<Vec<_>>()).await? {
        erasure.mutes.extend(record.fact().map(|fact| (fact.text.clone(), fact.sources.clone())));
    }
    let mut texts: BTreeMap<Seq, Vec<&str>> = BTreeMap::new();
    for (text, sources) in &erasure.mutes {
        let stays = |seq: &&Seq| {
            ![doomed, &erasure.rewritten, &erasure.emptied].iter().any(|gone| gone.contains(seq))
        };
        for source in sources.iter().filter(stays).filter(|seq| replica.index.get(**seq).is_some()) {
            texts.entry(*source).or_default().push(text);
        }
    }
    for (seq, texts) in texts {
        let record = replica.required_record(seq).await?;
        if record.message().is_some() {
            let words = texts.iter().map(|text| support::positions(text, &record.text())).collect();
            transaction.amend(&replica.index, seq, Effect::Mute { edit: record.edit, words });
        }
    }
    Ok(())
}

/// An event that names an erased record goes with it. This adds the events that must take the place of some.
fn relink(index: &Index, doomed: &BTreeSet<Seq>, transaction: &mut Transaction) {
    let dangles = |event: &&Event| event.action.other().is_some_and(|other| doomed.contains(&other));
    for (entry, fact) in index.fact_entries().filter(|(entry, _)| !doomed.contains(&entry.seq)) {
        for mut event in fact.history.iter().filter(dangles).cloned() {
            if bridge(&mut event.action, index, doomed) {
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
