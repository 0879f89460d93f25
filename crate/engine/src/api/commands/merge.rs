//! `merge`: takes another device's operations.
//!
//! Unlike an import, it decides nothing: every operation counts, erasures included. So two stores that have taken the
//! same operations are the same memory, in whatever order and pieces those came.

use std::collections::BTreeSet;

use foldhash::HashMap;
use macro_rules_attribute::apply;

use super::erasure::{Erasure, erase};
use crate::error::Result;
use crate::ids::{Key, OpId, Seq};
use crate::index::{Replica, Transaction};
use crate::json::parse;
use crate::log::erasures::Erasures;
use crate::log::operation::{Effect, EventOp, Operation, Ref};
use crate::log::table::{Row, Table};
use crate::record::Kind;
use crate::sync::history::Histories;
use crate::sync::lines::{self, Envelope, Line};

#[apply(output)]
pub struct Merged {
    /// The lines that rest on an operation which has not come yet. Give them again with later ones.
    pub waiting: String,
}

/// `last` says that the other devices have no more operations for now.
pub async fn merge(replica: &mut Replica, text: &str, last: bool) -> Result<Merged> {
    let mut offered = Vec::new();
    for (n, line) in text.lines().enumerate() {
        let read = parse::<Envelope>(line).and_then(|envelope| match lines::read(&envelope, line)? {
            Line::Operation(mut operation) => lines::check(&mut operation).map(|()| Some(operation)),
            Line::End(_) => Ok(None),
        });
        offered.extend(read.map_err(|error| error.at(&format!("Line {}", n + 1)))?.map(|it| (it, line)));
    }
    offered.sort_by_cached_key(|(operation, _)| operation.id());

    replica.load_erasures().await?;
    let mut transaction = replica.transaction();
    let erasures = take_erasures(replica, &mut offered, &mut transaction).await?;
    let mut merging = Merging { transaction, erasures, histories: Histories::default() };
    // An operation is nearly always later than those it rests on, so the second round finds little.
    loop {
        let count = offered.len();
        for (operation, line) in std::mem::take(&mut offered) {
            offered.extend(merging.take(replica, operation).await?.map(|operation| (operation, line)));
        }
        if offered.len() == count {
            break;
        }
    }
    if !merging.transaction.is_empty() {
        replica.commit(merging.transaction).await?;
    }
    if last {
        replica.catch_up().await?;
        replica.load_erasures().await?;
        erase_unfounded(replica).await?;
    }
    Ok(Merged { waiting: offered.iter().flat_map(|(_, line)| [line, "\n"]).collect() })
}

/// Erasures rest on nothing, and go first so that what they make void is never stored. Returns all that are known.
async fn take_erasures(
    replica: &Replica,
    offered: &mut Vec<(Operation, &str)>,
    transaction: &mut Transaction,
) -> Result<Erasures> {
    let (mut known, mut new) = (replica.index.erasures.clone().unwrap_or_default(), Vec::new());
    for (operation, _) in offered.extract_if(.., |(operation, _)| matches!(operation, Operation::Erasure(_)))
    {
        if let Operation::Erasure(erasure) = operation
            && !known.has(erasure.op)
        {
            known.add(&erasure);
            new.push(erasure);
        }
    }
    if new.iter().any(|erasure| !erasure.cleared.is_empty()) {
        // The tombstones that it has cleared go from here too.
        for (row, erasure) in replica.log.erasures().await? {
            row.into_iter().for_each(|row| transaction.remove(Row(Table::Erasure, row)));
            new.extend(row.map(|_| erasure));
        }
        transaction.erases = true;
    }
    if !new.is_empty() {
        transaction.remove_void(&replica.index, &|op| known.is_void(op));
    }
    for erasure in new.into_iter().filter_map(|erasure| known.after_clears(erasure)) {
        transaction.receive(&replica.index, Operation::Erasure(erasure));
    }
    Ok(known)
}

struct Merging {
    transaction: Transaction,
    erasures: Erasures,
    histories: Histories,
}

impl Merging {
    /// Gives the operation back if it has to wait.
    async fn take(&mut self, replica: &mut Replica, operation: Operation) -> Result<Option<Operation>> {
        let Self { transaction, erasures, histories } = self;
        let (index, named) = (&replica.index, operation.named());
        let is_void = |name: &Ref| erasures.is_void(name.added);
        let is_done_with = match &operation {
            Operation::Addition(addition) => {
                erasures.is_void(addition.op) || transaction.has(index, addition.name())
            }
            Operation::Event(_) => named.iter().any(is_void),
            Operation::Receipt(receipt) => erasures.is_void(receipt.op) || receipt.failure.is_some(),
            Operation::Erasure(_) => true,
        };
        if is_done_with {
            return Ok(None);
        }
        let receipt = if let Operation::Addition(addition) = &operation { addition.receipt } else { None };
        if receipt.is_some_and(|op| !erasures.is_void(op) && !transaction.has_receipt(index, op))
            || !named.iter().all(|name| is_void(name) || transaction.has(index, *name))
        {
            return Ok(Some(operation));
        }
        if let Operation::Event(event) = &operation
            && let Some(seq) = transaction.with_key(index, event.record.key)
        {
            let history = histories.of(replica, seq).await?;
            if history.has(event) {
                return Ok(None);
            }
            if base_of(event).is_some_and(|base| history.count(base) == 0 && !history.is_emptied) {
                return Ok(Some(operation));
            }
            history.add(event);
        }
        transaction.receive(&replica.index, operation);
        Ok(None)
    }
}

fn base_of(event: &EventOp) -> Option<OpId> {
    if let Effect::Edit(edit) = &event.action { edit.base } else { None }
}

/// An erasure or an edit names what its own device had derived. This erases what other devices had made of the same
/// words meanwhile, and their own copies of an erased record.
async fn erase_unfounded(replica: &mut Replica) -> Result<()> {
    let (index, mut erasure) = (&replica.index, Erasure::default());
    let Some(known) = &index.erasures else { return Ok(()) };
    let is_absent = |seq: &Seq| index.get(*seq).is_none();
    let copies = index.entries().filter(|entry| known.erased_since(Key::of(&entry.id), entry.op));
    erasure.chosen.extend(copies.map(|entry| entry.seq));

    for (row, op, receipt) in index.receipts.from(0).filter(|(.., receipt)| !receipt.is_import_lock()) {
        let read: HashMap<_, _> = receipt.edits.iter().copied().collect();
        let is_outdated =
            |seq: Seq| index.get(seq).is_some_and(|input| input.edit() > read.get(&seq).copied());
        // An input may also be absent because it is damaged, which only its name can tell.
        let has_erased_input = receipt.inputs().any(|seq| is_absent(&seq))
            && replica
                .receipt_op(row)
                .await?
                .is_some_and(|it| it.inputs().any(|name| known.is_void(name.added)));
        if has_erased_input || receipt.inputs().any(is_outdated) {
            erasure.outdated.insert(op);
        }
    }
    let derived = index.facts.iter().chain(index.summaries.keys()).chain(index.spans.keys());
    let mut suspects = BTreeSet::new();
    for entry in derived.filter_map(|seq| index.get(*seq)) {
        erasure.unfounded.extend(entry.receipt().filter(|op| known.is_void(*op)).map(|_| entry.seq));
        suspects.extend(
            entry.fact.iter().filter(|fact| fact.stored.sources.iter().any(is_absent)).map(|_| entry.seq),
        );
    }
    let suspects: Vec<_> = suspects.into_iter().collect();
    for (seq, row) in suspects.iter().zip(replica.required_rows(&suspects).await?) {
        let is_fact = row.first().kind == Kind::Fact;
        if is_fact { &mut erasure.orphans } else { &mut erasure.unfounded }
            .extend(row.first().named().any(|name| replica.index.is_void(name.added)).then_some(*seq));
    }

    if erasure.chosen.len() + erasure.unfounded.len() + erasure.orphans.len() + erasure.outdated.len() > 0 {
        let mut transaction = replica.transaction();
        erase(replica, erasure, &mut transaction).await?;
        replica.commit(transaction).await?;
    }
    Ok(())
}
