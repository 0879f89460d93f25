//! Erasing: everything that has to go with a record, in the same commit.
//!
//! That is its vectors, the HNSW segments and snapshots that hold it, the words that only it used, whatever an
//! LLM wrote after seeing it, and the events in other records that refer to it.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use macro_rules_attribute::apply;

use super::keep_facts::{empty_messages, trim_receipts};
use super::quotes::erase_quotes;
use crate::error::Result;
use crate::facts::support;
use crate::ids::{Seq, hash};
use crate::index::{Index, Replica, Slot};
use crate::log::Transaction;
use crate::log::table::{Row, Table};
use crate::record::history::{Action, Ending, Event, Status};
use crate::record::{Body, Kind};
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
    /// Records that stay, but whose old text goes with all that was made from it.
    pub rewritten: BTreeSet<Seq>,
    /// LLM calls whose work is to be done again.
    pub receipts: BTreeSet<u32>,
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
        let mut written: HashMap<u32, Vec<Seq>> = HashMap::default();
        let derived = index.facts.iter().chain(index.summaries.keys()).chain(index.spans.keys());
        for entry in derived.filter_map(|seq| index.get(*seq)) {
            entry.receipt.into_iter().for_each(|number| written.entry(number).or_default().push(entry.seq));
        }
        for seq in self.chosen.iter().chain(&self.rewritten) {
            doomed.extend(index.stated_in(*seq).map(|fact| fact.seq));
        }
        // A call sees only what earlier calls wrote, so one pass in their order finds everything.
        for (number, receipt) in index.receipts.iter() {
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
            if self.receipts.contains(&number) || receipt.inputs().any(goes) {
                self.receipts.insert(number);
                doomed.extend(written.remove(&number).into_iter().flatten());
            }
        }
        // Where a receipt is damaged, nobody knows what the call saw.
        let intact: HashSet<_> = index.receipts.iter().map(|(number, _)| number).collect();
        if !doomed.is_empty() || !self.rewritten.is_empty() {
            let unknown = written.into_iter().filter(|(number, _)| !intact.contains(number));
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
    texts.sort();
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
    let quoting = erase_quotes(replica, &doomed, &erasure, transaction).await?;
    if !quoting.is_empty() {
        erasure.rewritten.extend(quoting);
        doomed = erasure.spread(&replica.index);
    }
    mute(replica, &mut erasure, &doomed, transaction).await?;
    unlink(replica, &doomed, transaction).await?;
    if erasure.keep_facts {
        trim_receipts(&replica.index, &erasure, &doomed, transaction);
        let reworded = empty_messages(replica, &erasure.emptied, &doomed, transaction).await?;
        erasure.rewritten.extend(reworded);
    }

    let mut erased = Erased::default();
    for entry in doomed.iter().filter_map(|seq| replica.index.get(*seq)) {
        transaction.remove(Row(Table::Record, entry.seq.0));
        if erasure.chosen.contains(&entry.seq) {
            transaction.put_tombstone(entry.seq, hash(entry.id.as_bytes()));
        }
        if entry.kind == Kind::Document {
            *erased.documents.get_or_insert(0) += 1;
        }
        erased.messages += usize::from(entry.kind == Kind::Message);
        // A line of a block counts as a fact, unless it only showed one.
        let is_counted =
            entry.kind == Kind::Fact || entry.receipt.is_none() && erasure.chosen.contains(&entry.seq);
        let was_added = entry.fact.as_ref().is_some_and(|fact| fact.state.status == Status::Added);
        erased.facts += usize::from(is_counted && was_added);
    }
    erasure.receipts.iter().for_each(|number| transaction.remove(Row(Table::Receipt, *number)));
    remove_embeddings(&replica.index, &(&doomed | &erasure.rewritten), transaction);
    Ok(erased)
}

fn remove_embeddings(index: &Index, gone: &BTreeSet<Seq>, transaction: &mut Transaction) {
    if gone.is_empty() {
        return;
    }
    transaction.erases = true;
    let stays = |slot: Slot| index.passage(slot).record.is_some_and(|seq| !gone.contains(&seq));
    let broken = index.segments.iter().filter(|(_, segment)| !segment.slots.iter().copied().all(stays));
    let segments = broken.map(|(number, _)| number).chain(&index.stray_segments);
    segments.for_each(|number| transaction.remove(Row(Table::Hnsw, *number)));
    index
        .vocabulary
        .rows_without(&stays)
        .into_iter()
        .for_each(|row| transaction.remove(Row(Table::Word, row)));
    gone.iter().for_each(|seq| transaction.remove(Row(Table::Vectors, seq.0)));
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
        let stays = |seq: &&Seq| !doomed.contains(seq) && !erasure.rewritten.contains(seq);
        for source in sources.iter().filter(stays).filter(|seq| replica.index.get(**seq).is_some()) {
            texts.entry(*source).or_default().push(text);
        }
    }
    for (seq, texts) in texts {
        let mut record = replica.record_in(transaction, seq).await?;
        let marks: Vec<_> = texts.iter().map(|text| support::positions(text, &record.text())).collect();
        if let Body::Message(message) = &mut record.body {
            message.muted.extend(marks);
        }
        transaction.put_record(seq, &record);
    }
    Ok(())
}

/// Takes the events that refer to erased records out of the facts that stay.
async fn unlink(replica: &mut Replica, doomed: &BTreeSet<Seq>, transaction: &mut Transaction) -> Result<()> {
    let dangles = |event: &Event| event.action.other().is_some_and(|other| doomed.contains(&other));
    let linked = replica.index.fact_entries().filter(|(_, fact)| fact.history.iter().any(dangles));
    let linked: Vec<_> = linked.map(|(entry, _)| entry.seq).filter(|seq| !doomed.contains(seq)).collect();
    for seq in linked {
        let mut record = replica.record_in(transaction, seq).await?;
        record
            .history
            .retain_mut(|event| !dangles(event) || bridge(&mut event.action, &replica.index, doomed));
        transaction.put_record(seq, &record);
    }
    Ok(())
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
