//! What an [`Erasure`] does besides, when it keeps the facts that do not rest on what it erases.
//!
//! Mem0's interfaces ask for this. There each fact is a memory of its own, whose id an app holds, so deleting one
//! must leave the others as they are, with no call to an LLM. Say that one message gave "keeps bees" and "lives in
//! Leeds", and the first is deleted with its sources. The message loses its words, and stays as the source that
//! gives the second fact its conversation and metadata.

use std::collections::BTreeSet;

use foldhash::HashSet;
use itertools::Itertools;

use super::erasure::Erasure;
use crate::error::Result;
use crate::facts::support::{share, stems};
use crate::ids::Seq;
use crate::index::Transaction;
use crate::index::{Index, Replica};
use crate::log::operation::{Effect, Redaction, Relations};
use crate::record::Body;
use crate::record::fact::Fact;

/// Takes erased records out of the receipts that stay. A message is read again if its text changed, or if it
/// also stated a fact that went with another message.
pub fn trim_receipts(
    index: &Index,
    erasure: &Erasure,
    doomed: &BTreeSet<Seq>,
    transaction: &mut Transaction,
) {
    let lost = doomed.difference(&erasure.chosen).filter_map(|seq| index.fact(*seq));
    let unread: HashSet<_> =
        lost.flat_map(|fact| &fact.stored.sources).chain(&erasure.rewritten).copied().collect();
    for (op, receipt) in index.receipts.iter() {
        let is_touched = receipt.inputs().any(|seq| doomed.contains(&seq) || unread.contains(&seq));
        if !is_touched || receipt.failure.is_some() || erasure.receipts.contains(&op) {
            continue;
        }
        let mut trimmed = receipt.clone();
        trimmed.shown.retain(|seq| !doomed.contains(seq));
        trimmed.covers.retain(|(seq, _)| !doomed.contains(seq));
        for (_, passages) in trimmed.covers.iter_mut().filter(|(seq, _)| unread.contains(seq)) {
            *passages = 0..0;
        }
        transaction.put_receipt(index, op, trimmed);
    }
}

pub async fn empty_messages(
    replica: &mut Replica,
    emptied: &BTreeSet<Seq>,
    doomed: &BTreeSet<Seq>,
    transaction: &mut Transaction,
) -> Result<()> {
    let stated = emptied.iter().flat_map(|seq| replica.index.stated_in(*seq)).map(|fact| fact.seq);
    let stated: Vec<_> = stated.filter(|seq| !doomed.contains(seq)).sorted_unstable().dedup().collect();
    for seq in stated {
        let Body::Fact(mut fact) = replica.required_record(seq).await?.body else { continue };
        // It cannot be derived again, so it must outlive its call, as one that the user wrote does.
        transaction.amend(&replica.index, seq, Effect::Adopt);
        if keep_own_words(&mut fact) {
            let payload = Box::new(Relations { entities: fact.entities, triples: fact.triples });
            transaction.amend(&replica.index, seq, Effect::Narrow { payload });
        }
    }
    emptied.iter().for_each(|seq| transaction.amend(&replica.index, *seq, Effect::Redact(Redaction::Words)));
    Ok(())
}

/// A fact's entities and triples may come from anywhere in its sources. This drops those that its own text does not
/// bear out, and returns whether there were any.
fn keep_own_words(fact: &mut Fact) -> bool {
    let (before, own) = (fact.graph_words(), stems(&fact.text));
    let is_own = |part: &String| {
        let words = stems(part);
        words.is_empty() || share(&words, &own) == 1.0
    };
    fact.entities.retain(|named| is_own(&named.name));
    fact.entities.iter_mut().for_each(|named| named.aliases.retain(is_own));
    fact.triples.retain(|triple| [&triple.subject, &triple.relation, &triple.object].into_iter().all(is_own));
    fact.graph_words() != before
}
