//! `revert`: undoes changes by appending to the history, so it can itself be undone.

use macro_rules_attribute::apply;

use super::erasure::{Erasure, erase};
use super::update::edit;
use crate::error::{Code, Error, Result};
use crate::index::Replica;
use crate::log::record_row::Numbers;
use crate::record::history::{Action, Actor, Before, Event, in_force};

/// Give `change` or `since`.
#[apply(input)]
pub struct RevertOptions {
    /// One change, as `history` numbers it.
    pub change: Option<u32>,
    /// Every change after this revision, as `stats` gives it. Messages that were added stay.
    pub since: Option<u32>,
    /// Undoes it in this record alone: to bring an old fact back, and keep the new one too.
    pub id: Option<String>,
}

#[apply(output)]
pub struct Reverted {
    /// The revert's own number, unless there was nothing to undo.
    pub change: Option<u32>,
    pub records: usize,
}

pub async fn revert(replica: &mut Replica, options: Option<RevertOptions>) -> Result<Reverted> {
    let RevertOptions { change, since, id } = options.unwrap_or_default();
    if change.is_some() == since.is_some() {
        return Err(Error::invalid("Give `change`, from `history`, or `since`, a revision from `stats`."));
    }
    let is_meant =
        |number: u32, revision: u32| change == Some(number) || since.is_some_and(|since| revision > since);
    let may_have = |numbers: &Numbers| {
        let [first, last] = numbers.changes;
        change.is_some_and(|change| (first.max(1)..=last).contains(&change))
            || since.is_some_and(|since| numbers.revisions[1] > since)
    };
    let only = id.map(|id| replica.entry(&id).map(|entry| entry.seq)).transpose()?;
    let changed = replica.index.with_events().filter(|entry| entry.numbers().iter().any(may_have));
    let seqs: Vec<_> =
        changed.map(|entry| entry.seq).filter(|seq| only.is_none_or(|only| only == *seq)).collect();

    let (mut transaction, mut erasure, mut records) = (replica.transaction(), Erasure::default(), 0);
    let (own, mut is_known) = (transaction.change(), false);
    for seq in seqs {
        let record = replica.record_with_edits(seq).await?;
        is_known |= record.history.iter().any(|event| change == Some(event.change.number));
        // Going back to a revision cancels every later event, also those that a later one cancelled.
        let events: Vec<&Event> = match since {
            Some(_) => record.history.iter().rev().collect(),
            None => in_force(&record.history, None).collect(),
        };
        let (mut undone, mut values) = (Vec::new(), Before::default());
        for event in events.into_iter().filter(|event| is_meant(event.change.number, event.revision)) {
            undone.push(event.change.op);
            if let Action::Edit(before) = &event.action {
                values.content = before.content.clone().or(values.content);
                values.metadata = before.metadata.clone().or(values.metadata);
                values.immutable = before.immutable.or(values.immutable);
            }
        }
        if undone.is_empty() {
            continue;
        }
        undone.dedup();
        for change in undone {
            transaction.add_event(
                &replica.index,
                seq,
                &replica.event(own, Actor::User, Action::Revert { change }),
            );
        }
        edit(&replica.index, seq, record, values, own, &mut transaction, &mut erasure);
        records += 1;
    }
    if let (Some(change), false) = (change, is_known) {
        let cause = format!("There is no change {change}. Its records may have been erased.");
        return Err(Error::new(Code::NotFound, cause));
    }
    if records > 0 {
        erase(replica, erasure, &mut transaction).await?;
        replica.commit(transaction).await?;
    }
    Ok(Reverted { change: (records > 0).then_some(own.number), records })
}
