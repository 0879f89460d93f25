//! `refused`: the facts and verdicts of the model's that the engine did not take.

use std::cmp::Reverse;

use macro_rules_attribute::apply;

use crate::error::Result;
use crate::ids::Seq;
use crate::index::{Index, Replica};
use crate::limits::check_limit;
use crate::record::history::{Action, Refusal};

#[apply(input)]
pub struct RefusedOptions {
    /// By default, the latest 100.
    pub limit: Option<usize>,
}

#[apply(output)]
pub struct Refused {
    /// The fact that the model proposed.
    pub text: String,
    pub check: Refusal,
    pub reason: &'static str,
    pub at: String,
    /// The ids of the messages that the model was reading.
    pub sources: Vec<String>,
    /// For a verdict: the id of the fact, which was kept, and of the other one that it was to end or repeat.
    pub id: Option<String>,
    pub other: Option<String>,
}

fn id_of(index: &Index, seq: Seq) -> Option<String> {
    Some(index.get(seq)?.id.to_string())
}

pub async fn refused(replica: &Replica, options: Option<RefusedOptions>) -> Result<Vec<Refused>> {
    let (index, limit) = (&replica.index, check_limit(options.unwrap_or_default().limit, 100)?);
    let describe = |text, check: Refusal, at: String, sources: &mut dyn Iterator<Item = Seq>| {
        let sources = sources.filter_map(|seq| id_of(index, seq)).collect();
        Refused { text, check, reason: check.explain(), at, sources, id: None, other: None }
    };
    // Each verdict and each extraction, the latest first. Only as many are read as the limit needs.
    let mut places = Vec::new();
    for (entry, fact) in index.fact_entries() {
        for event in &fact.history {
            if let Action::Refuse { other, reason } = event.action {
                places.push((event.change.op, Some((entry.seq, other, reason))));
            }
        }
    }
    places
        .extend(index.receipts.iter().filter(|(_, call)| !call.covers.is_empty()).map(|(op, _)| (op, None)));
    places.sort_by_cached_key(|place| Reverse(place.0));

    let mut all = Vec::new();
    for (op, verdict) in places {
        if all.len() >= limit {
            break;
        } else if let Some((seq, other, reason)) = verdict {
            for (_, record) in replica.records(&[seq]).await? {
                let mut sources = record.fact().into_iter().flat_map(|fact| fact.sources.iter().copied());
                let refused = describe(record.text().into_owned(), reason, op.time().iso(), &mut sources);
                all.push(Refused { id: id_of(index, seq), other: id_of(index, other), ..refused });
            }
        } else if let Some((row, call)) = index.receipts.row_of(op).zip(index.receipts.get(op)) {
            for fact in replica.receipt_op(row).await?.into_iter().flat_map(|receipt| receipt.payload) {
                all.push(describe(
                    fact.text,
                    fact.reason,
                    op.time().iso(),
                    &mut call.covers.iter().map(|cover| cover.0),
                ));
            }
        }
    }
    all.truncate(limit);
    Ok(all)
}
