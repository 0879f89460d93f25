//! Queues the messages whose facts must be derived again, and keeps that from undoing what the user has decided.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::reach::{Fate, Reach};
use crate::error::Result;
use crate::facts::mutes::{carry_over, mute_of};
use crate::ids::Seq;
use crate::index::{Index, Replica, Transaction};
use crate::log::operation::Effect;
use crate::record::Kind;

/// Mutes each fact that is deleted or corrected, and each that is kept while its message is read again. An edited
/// message takes its mutes along to its new text.
pub async fn mute(replica: &mut Replica, reach: &Reach, transaction: &mut Transaction) -> Result<()> {
    let (index, erasure) = (&replica.index, &reach.erasure);
    let mut facts: BTreeMap<Seq, Vec<Seq>> = BTreeMap::new();
    facts.extend(erasure.with_mutes.iter().map(|seq| (*seq, Vec::new())));
    for (entry, fact) in index.fact_entries().filter(|(entry, _)| entry.kind == Kind::Fact) {
        let is_replaced = erasure.chosen.contains(&entry.seq) || erasure.corrected.contains(&entry.seq);
        let stays = reach.kept.contains(&entry.seq) && !reach.doomed.contains(&entry.seq);
        for source in fact.stored.sources.iter().filter_map(|seq| index.get(*seq)) {
            let is_read_again = erasure.rebuilds
                || erasure.edited.contains_key(&source.seq)
                || reach.unread.contains(&source.seq);
            // A fact that is older than the message's text, or has been corrected, was muted then.
            if (is_replaced || stays && is_read_again)
                && source.edit() < Some(entry.op)
                && entry.edit().is_none()
            {
                facts.entry(source.seq).or_default().push(entry.seq);
            }
        }
    }
    facts.retain(|seq, _| matches!(reach.fate(*seq, None, index), Fate::Stays | Fate::Edited));
    for (seq, facts) in facts {
        let record = replica.required_record(seq).await?;
        let (Some(message), text) = (record.message(), record.text()) else { continue };
        let mut words: Vec<_> =
            replica.required_records(&facts).await?.iter().map(|fact| mute_of(&fact.text(), &text)).collect();
        words.retain(|mute| !message.muted.contains(mute));
        if let Some(new) = erasure.edited.get(&seq) {
            words.extend(message.muted.iter().cloned());
            carry_over(&mut words, &text, new);
        }
        if !words.is_empty() {
            let edit = transaction.edit_of(&replica.index, seq);
            transaction.amend(&replica.index, seq, Effect::Mute { edit, words });
        }
    }
    Ok(())
}

/// Takes erased records out of the receipts, and empties the cover of each message that is to be read again. A receipt
/// goes once it stands for nothing.
pub fn revise_receipts(index: &Index, reach: &Reach, transaction: &mut Transaction) {
    let derived = index.facts.iter().chain(index.summaries.keys()).chain(index.spans.keys());
    let staying =
        derived.filter(|seq| !reach.doomed.contains(seq)).filter_map(|seq| index.get(*seq)?.receipt());
    let (staying, rebuilds): (HashSet<_>, _) = (staying.collect(), reach.erasure.rebuilds);
    for (op, receipt) in index.receipts.iter() {
        let fate = |seq: Seq| reach.fate(seq, Some(op), index);
        let is_touched = |seq: Seq| match receipt.is_import_lock() {
            // It derived nothing, but it certifies that its records still have their imported text.
            true => reach.touches(seq, op, index) && fate(seq) != Fate::Erased,
            false => {
                reach.touches(seq, op, index)
                    || reach.unread.contains(&seq)
                    || receipt.covers.is_empty() && reach.narrowed.contains(&seq)
            }
        };
        if !rebuilds && !receipt.inputs().any(is_touched) {
            continue;
        }
        let mut revised = receipt.clone();
        revised.summarized |= receipt.shown.iter().any(|seq| index.summaries.contains_key(seq));
        revised.shown.retain(|seq| fate(*seq) != Fate::Erased);
        revised.covers.retain(|(seq, _)| fate(*seq) != Fate::Erased);
        // An empty cover shows that its message waits to be read again, until that is done.
        let is_needed = revised
            .covers
            .iter()
            .any(|(seq, passages)| !passages.is_empty() || index.receipts.uncovered(*seq).is_some());
        for (seq, passages) in &mut revised.covers {
            if rebuilds || fate(*seq) == Fate::Edited || reach.unread.contains(seq) {
                *passages = 0..0;
            }
        }
        match receipt.failure.is_none() && (is_needed || staying.contains(&op)) {
            true => transaction.put_receipt(index, op, revised),
            false => transaction.erase_receipt(index, op),
        }
    }
}
