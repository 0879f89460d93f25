//! Applying a verdict on a candidate, or on a fact that was written directly.
//!
//! A candidate always ends as a fact or as a repeat of one, and an older fact is at most closed.
//! So the worst that a wrong verdict can do is undone by one `revert`.

use foldhash::HashMap;

use super::verdicts::Verdict;
use super::wording::Wording;
use crate::error::Result;
use crate::ids::{OpId, Seq};
use crate::index::{Index, Replica, Transaction};
use crate::log::operation::Effect;
use crate::record::history::{Action, Actor, Ending, FactState, Refusal, Status};
use crate::record::{Body, Record};
use crate::time::Time;

/// The records that a transaction has read, with its changes so far.
#[derive(Default)]
pub struct RecordCache {
    records: HashMap<Seq, Record>,
}

impl RecordCache {
    pub fn text(&self, seq: Seq) -> &str {
        self.records.get(&seq).and_then(Record::fact).map_or("", |fact| &fact.text)
    }

    /// The two facts, with the one that was said first in front.
    fn in_order(&self, candidate: Seq, target: Seq) -> (Seq, Seq) {
        let said = |seq: Seq| {
            let record = &self.records[&seq];
            (corrected_at(record).unwrap_or(record.sorts_at), record.op)
        };
        if said(candidate) < said(target) { (candidate, target) } else { (target, candidate) }
    }

    /// Whether the candidate has a number that the other fact lacks, so that it cannot be a mere repeat.
    fn adds_a_number(&self, candidate: Seq, target: Seq) -> bool {
        let [own, known] = [candidate, target].map(|seq| Wording::of(self.text(seq)).numbers());
        own.iter().any(|number| !known.contains(number))
    }

    pub fn state(&self, seq: Seq) -> FactState {
        self.records.get(&seq).map(|record| FactState::of(&record.history, None)).unwrap_or_default()
    }
}

/// A fact that the user has corrected counts as said then.
fn corrected_at(record: &Record) -> Option<Time> {
    record.edit.map(OpId::time)
}

pub async fn load_records(replica: &mut Replica, cache: &mut RecordCache, seqs: &[Seq]) -> Result<()> {
    let missing: Vec<_> = seqs.iter().copied().filter(|seq| !cache.records.contains_key(seq)).collect();
    cache.records.extend(missing.iter().copied().zip(replica.required_records(&missing).await?));
    Ok(())
}

pub async fn decide(
    replica: &mut Replica,
    cache: &mut RecordCache,
    candidate: Seq,
    verdicts: &[Verdict],
    by: Actor,
    transaction: &mut Transaction,
) -> Result<()> {
    load_records(replica, cache, &[candidate]).await?;
    let valid_from = |cache: &RecordCache| cache.records[&candidate].fact().map(|fact| fact.valid_from);
    let (mut events, mut repeated, extracted_from) = (Vec::new(), None, valid_from(cache));
    let (is_new, mut refusals) = (cache.state(candidate).status == Status::Candidate, Vec::new());
    for verdict in verdicts {
        let (Verdict::Repeats(named) | Verdict::Ends(named, _) | Verdict::Refused(named, _)) = *verdict;
        let target = fact_in_force(replica, cache, named, candidate).await?;
        let Some(target) = target.filter(|target| *target != candidate) else { continue };
        let earlier = cache.in_order(candidate, target).0;
        if events.iter().any(|(closed, _)| *closed == earlier)
            || refusals.iter().any(|(other, _)| *other == target)
        {
            continue;
        }
        match *verdict {
            Verdict::Refused(_, reason) => refusals.push((target, reason)),
            Verdict::Ends(..) if cache.records[&earlier].fact().is_some_and(|fact| fact.immutable) => {
                refusals.push((target, Refusal::Immutable));
            }
            Verdict::Ends(_, ending) => events.push(close(cache, candidate, target, ending)),
            Verdict::Repeats(_) if !is_new => repeated = twins(&replica.index, cache, candidate, target),
            Verdict::Repeats(_) if cache.adds_a_number(candidate, target) => {
                refusals.push((target, Refusal::Number))
            }
            Verdict::Repeats(_) => repeated = Some((candidate, target)),
        }
    }
    match repeated.filter(|_| events.is_empty()) {
        Some((by, into)) => events.extend([(by, Action::Merge { into }), (into, Action::Confirm { by })]),
        None if is_new => events.insert(0, (candidate, Action::Add)),
        None => {}
    }
    if !is_new {
        transaction.amend(
            &replica.index,
            candidate,
            Effect::Compare { edit: cache.records[&candidate].edit },
        );
    }
    events.extend(refusals.into_iter().map(|(other, reason)| (candidate, Action::Refuse { other, reason })));
    if let Some(valid_from) = valid_from(cache).filter(|time| is_new && Some(*time) != extracted_from) {
        transaction.amend(&replica.index, candidate, Effect::Begin { valid_from });
    }
    let change = transaction.change();
    for (seq, action) in events {
        let Some(record) = cache.records.get_mut(&seq) else { continue };
        let event = replica.event(change, by, action);
        transaction.add_event(&replica.index, seq, &event);
        record.history.push(event);
    }
    Ok(())
}

/// Of two facts that were added apart and say the same, the one to merge and the one to keep. The later always goes into
/// the earlier, so two devices that decide at once agree. What the user wrote or decided about is never merged away.
fn twins(index: &Index, cache: &RecordCache, one: Seq, other: Seq) -> Option<(Seq, Seq)> {
    let (one, other) = index.get(one).zip(index.get(other))?;
    let (later, earlier) = if one.op > other.op { (one, other) } else { (other, one) };
    let is_derived = one.receipt().is_some() && later.receipt().is_some() && !later.is_decided();
    (is_derived && cache.state(later.seq).holds() && !cache.adds_a_number(later.seq, earlier.seq))
        .then_some((later.seq, earlier.seq))
}

/// Follows merges and replacements from the fact that a verdict names to the one that was in force when the candidate
/// was said. An earlier decision of the same call may have merged or replaced it.
async fn fact_in_force(
    replica: &mut Replica,
    cache: &mut RecordCache,
    mut seq: Seq,
    candidate: Seq,
) -> Result<Option<Seq>> {
    for _ in 0..=replica.index.facts.len() {
        if replica.index.get(seq).is_none() {
            break;
        }
        load_records(replica, cache, &[seq]).await?;
        let FactState { status, end, .. } = cache.state(seq);
        let next = match (status, end.filter(|end| end.at <= cache.records[&candidate].at)) {
            (Status::Merged(into), _) => Some(into),
            (Status::Added, Some(end)) => end.successor,
            (Status::Added, None) => return Ok(Some(seq)),
            _ => None,
        };
        let Some(next) = next else { break };
        seq = next;
    }
    Ok(None)
}

/// Of two facts in conflict, the one said later wins, in whichever order they arrived.
fn close(cache: &mut RecordCache, candidate: Seq, target: Seq, ending: Ending) -> (Seq, Action) {
    let said = |seq: Seq| corrected_at(&cache.records[&seq]).unwrap_or(cache.records[&seq].at);
    let from = |seq: Seq| cache.records[&seq].fact().map_or(said(seq), |fact| fact.valid_from);
    let (earlier, later) = cache.in_order(candidate, target);
    // "Last month" cannot reach back past the time at which the user still said otherwise.
    let valid_to = if from(later) > said(earlier) { from(later) } else { said(later) };
    if let (true, Some(Body::Fact(fact))) =
        (later == candidate, cache.records.get_mut(&later).map(|record| &mut record.body))
    {
        fact.valid_from = valid_to;
    }
    (earlier, Action::Close { ending, valid_to, successor: Some(later) })
}
