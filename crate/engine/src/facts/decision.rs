//! Applying a verdict on a candidate, after checking it.
//!
//! A candidate always ends as a fact or as a repeat of one, and an older fact is at most closed.
//! So the worst that a wrong verdict can do is undone by one `revert`.

use foldhash::HashMap;

use super::conflict::{LaterFact, Statement};
use super::extraction::speaker;
use super::neighbours::cosine;
use super::settings::{Safeguards, Settings};
use crate::error::Result;
use crate::ids::Seq;
use crate::index::Replica;
use crate::index::Transaction;
use crate::log::operation::Effect;
use crate::record::history::{Action, Actor, Ending, FactState, Status};
use crate::record::{Body, Record};

/// The share of a candidate's words that a fact must have for the candidate to add nothing.
const REPEAT_SHARE: f32 = 0.75;

#[derive(Clone, Copy)]
pub enum Verdict {
    New,
    Repeats(Seq),
    Ends(Seq, Ending),
}

/// The records that a transaction has read, with its changes so far.
#[derive(Default)]
pub struct RecordCache {
    records: HashMap<Seq, Record>,
}

impl RecordCache {
    pub fn text(&self, seq: Seq) -> &str {
        self.records.get(&seq).and_then(Record::fact).map_or("", |fact| &fact.text)
    }

    fn statement(&self, seq: Seq) -> Statement<'_> {
        let topic = self.records.get(&seq).and_then(Record::fact).and_then(|fact| fact.topic.as_deref());
        Statement::new(self.text(seq), topic)
    }

    /// The two facts, with the one that was said first in front.
    fn in_order(&self, candidate: Seq, target: Seq) -> (Seq, Seq) {
        if self.records[&candidate].sorts_at < self.records[&target].sorts_at {
            (candidate, target)
        } else {
            (target, candidate)
        }
    }

    pub fn adds_nothing(&self, candidate: Seq, target: Seq) -> bool {
        self.statement(candidate).adds_nothing_to(&self.statement(target), REPEAT_SHARE)
    }

    pub fn state(&self, seq: Seq) -> FactState {
        self.records.get(&seq).map(|record| FactState::of(&record.history, None)).unwrap_or_default()
    }
}

pub async fn load_records(replica: &mut Replica, cache: &mut RecordCache, seqs: &[Seq]) -> Result<()> {
    let missing: Vec<_> = seqs.iter().copied().filter(|seq| !cache.records.contains_key(seq)).collect();
    cache.records.extend(missing.iter().copied().zip(replica.required_records(&missing).await?));
    Ok(())
}

pub async fn decide(
    replica: &mut Replica,
    llm: Option<&Settings>,
    cache: &mut RecordCache,
    candidate: Seq,
    verdicts: &[Verdict],
    by: Actor,
    transaction: &mut Transaction,
) -> Result<()> {
    load_records(replica, cache, &[candidate]).await?;
    let valid_from = |cache: &RecordCache| cache.records[&candidate].fact().map(|fact| fact.valid_from);
    let (mut events, mut repeated, extracted_from) = (Vec::new(), None, valid_from(cache));
    for verdict in verdicts {
        let (Verdict::Repeats(named) | Verdict::Ends(named, _)) = *verdict else { continue };
        let Some(target) = fact_in_force(replica, cache, named, candidate).await? else { continue };
        if events.iter().any(|(closed, _)| *closed == cache.in_order(candidate, target).0) {
            continue;
        }
        match *verdict {
            Verdict::Ends(_, ending) if may_end(replica, llm, cache, candidate, target).await? => {
                events.push(close(cache, candidate, target, ending));
            }
            _ if cache.adds_nothing(candidate, target) => repeated = Some(target),
            _ => {}
        }
    }
    match repeated.filter(|_| events.is_empty()) {
        Some(into) => {
            events.extend([(candidate, Action::Merge { into }), (into, Action::Confirm { by: candidate })])
        }
        None => events.insert(0, (candidate, Action::Add)),
    }
    if let Some(valid_from) = valid_from(cache).filter(|time| Some(*time) != extracted_from) {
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

/// Whether the later of the two gives ground to end the earlier.
pub async fn may_end(
    replica: &mut Replica,
    llm: Option<&Settings>,
    cache: &mut RecordCache,
    candidate: Seq,
    target: Seq,
) -> Result<bool> {
    let (earlier, later) = cache.in_order(candidate, target);
    let sources = cache.records[&later].fact().map_or(&[][..], |fact| &fact.sources);
    let source = sources.iter().copied().find(|source| replica.index.get(*source).is_some());
    load_records(replica, cache, source.as_slice()).await?;
    let (Some(old), Some(new)) = (replica.index.get(earlier), replica.index.get(later)) else {
        return Ok(false);
    };
    let message = source.map(|source| &cache.records[&source]);
    let said = message.map(Record::text).unwrap_or_default();
    let later_fact =
        LaterFact::new(cache.statement(later), &said, message.and_then(speaker).unwrap_or_default());
    let trusted = llm.is_some_and(|llm| llm.safeguards == Safeguards::Light);
    let statement = cache.statement(earlier);
    Ok(old.fact.as_ref().is_some_and(|fact| !fact.stored.immutable)
        && later_fact.concerns(&statement)
        && (trusted || later_fact.conflicts_with(&statement, cosine(&replica.index, new, old))))
}

/// Of two facts in conflict, the one said later wins, in whichever order they arrived.
fn close(cache: &mut RecordCache, candidate: Seq, target: Seq, ending: Ending) -> (Seq, Action) {
    let said = |seq: Seq| cache.records[&seq].at;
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
