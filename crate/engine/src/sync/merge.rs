//! Takes another device's operations.
//!
//! Unlike an import, it decides nothing: every operation counts, erasures included. So two stores that have taken the
//! same operations are the same memory, in whatever order and pieces those came.

use super::history::Histories;
use crate::error::Result;
use crate::ids::OpId;
use crate::index::{Replica, Transaction};
use crate::log::erasures::Erasures;
use crate::log::operation::{Effect, EventOp, Operation, Ref};
use crate::log::table::{Row, Table};

/// Each operation comes with a number. Returns the transaction, and the numbers of those that rest on an operation which
/// has not come yet.
pub async fn merge(
    replica: &mut Replica,
    mut offered: Vec<(Operation, usize)>,
) -> Result<(Transaction, Vec<usize>)> {
    if offered.is_empty() {
        return Ok((replica.transaction(), Vec::new()));
    }
    offered.sort_by_cached_key(|(operation, _)| operation.id());
    replica.load_erasures().await?;
    let mut transaction = replica.transaction();
    let erasures = take_erasures(replica, &mut offered, &mut transaction).await?;
    let mut merging = Merging { transaction, erasures, histories: Histories::default() };
    // An operation is nearly always later than those it rests on, so the second round finds little.
    loop {
        let count = offered.len();
        for (operation, n) in std::mem::take(&mut offered) {
            offered.extend(merging.take(replica, operation).await?.map(|operation| (operation, n)));
        }
        if offered.len() == count {
            return Ok((merging.transaction, offered.into_iter().map(|(_, n)| n).collect()));
        }
    }
}

/// Erasures rest on nothing, and go first so that what they make void is never stored. Returns all that are known.
async fn take_erasures(
    replica: &Replica,
    offered: &mut Vec<(Operation, usize)>,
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
