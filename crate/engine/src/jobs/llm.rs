//! The LLM lane: what to ask next.

pub(super) mod answer;
pub mod exchange;

use foldhash::HashSet;

use exchange::{Sent, begin_call, standing};
use serde_json::Value;

use super::embed::lost_model;
use super::lease::{Lane, leased_transaction};
use super::{Jobs, NextJob};
use crate::error::{Error, Result};
use crate::facts::arbitration::{Arbitration, arbitration_prompt, plan_arbitration};
use crate::facts::batch::Batch;
use crate::facts::extraction;
use crate::facts::extraction::{extraction_prompt, probe_prompt};
use crate::facts::linking::{Linking, linking_prompt};
use crate::facts::settings::{Safeguards, Settings, Since};
use crate::facts::summary::{SummaryInputs, summary_prompt};
use crate::facts::verdicts::{Trust, fails_control};
use crate::ids::{OpId, Seq};
use crate::index::entry::Entry;
use crate::index::{Embedding, Index, Replica};
use crate::llm::Prompt;
use crate::llm::standing::Standing;
use crate::record::fact::Due;
use crate::record::receipt::ALL_PASSAGES;
use crate::time::Time;

/// Candidates in one arbitration.
const CASES: usize = 24;
const VECTORS_POLL_MS: i64 = 50;

#[derive(Clone)]
enum Job {
    Extract(Batch),
    Link(Linking),
    Arbitrate(Arbitration),
    Summarize(SummaryInputs),
    /// Finds out whether the endpoint works at all. See [`standing`](crate::llm::standing).
    Probe,
}

impl Job {
    /// The records that wait for this job.
    fn subjects(&self) -> Vec<Seq> {
        match self {
            Self::Extract(batch) => batch.covers().map(|cover| cover.0).collect(),
            Self::Link(linking) => linking.seqs(),
            Self::Arbitrate(arbitration) => arbitration.candidates(),
            Self::Summarize(inputs) => inputs.seqs().pop().into_iter().collect(),
            Self::Probe => Vec::new(),
        }
    }

    fn is_unchanged(&self, index: &Index) -> bool {
        match self {
            Self::Extract(batch) => batch.is_unchanged(index),
            Self::Link(linking) => linking.is_unchanged(index),
            Self::Arbitrate(arbitration) => arbitration.is_unchanged(index),
            Self::Summarize(inputs) => inputs.is_unchanged(index),
            Self::Probe => true,
        }
    }

    /// The field of a reply that holds the answer.
    fn field(&self) -> &'static str {
        match self {
            Self::Extract(_) | Self::Link(_) | Self::Probe => "facts",
            Self::Arbitrate(_) => "decisions",
            Self::Summarize(_) => "summary",
        }
    }

    /// A list may also come bare.
    fn answer_in<'a>(&self, json: &'a Value) -> Option<&'a Value> {
        let answer = if json.is_array() { json } else { &json[self.field()] };
        let fits = if matches!(self, Self::Summarize(_)) { answer.is_string() } else { answer.is_array() };
        fits.then_some(answer)
    }
}

/// What this handle alone knows of the lane. The rest is the store's [`standing`](crate::llm::standing).
#[derive(Default)]
pub struct LlmLane {
    in_flight: Option<(Job, Sent)>,
    /// A call has ended since the lane last said that it is blocked. Otherwise a `flush` asks anew, and gets a new try.
    has_unreported_pause: bool,
    /// A job was given up, and no `flush` has said so yet.
    pub unreported: Option<Error>,
}

/// Which waiting messages to extract facts from.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// All of them, now.
    Flush,
    /// A batch that is full, or that a quiet time has followed.
    WhenDue,
    /// None. What has been extracted is still decided on.
    Closing,
}

impl Pace {
    pub fn of(flush: bool, closing: bool) -> Self {
        match (flush, closing) {
            (true, _) => Self::Flush,
            (_, true) => Self::Closing,
            _ => Self::WhenDue,
        }
    }
}

/// In the order of saying, without those of failed jobs. What was written directly also waits for its import to end.
fn open_facts(index: &Index, step: Due, since: Since) -> Vec<&Entry> {
    let failed: HashSet<Seq> =
        index.receipts.iter().flat_map(|(_, call)| &call.candidates).copied().collect();
    let is_held = |entry: &Entry| {
        entry.receipt().is_none() && index.receipts.covered(entry.seq).contains(&ALL_PASSAGES)
    };
    let mut open: Vec<_> =
        index.due(step).filter(|entry| !failed.contains(&entry.seq) && !is_held(entry)).collect();
    open.retain(|entry| since.shows(index, entry.seq));
    open.sort_by_cached_key(|entry| entry.moment());
    open
}

pub fn pending_llm_count(index: &Index, llm: Option<&Settings>) -> usize {
    let Some(&Settings { since, .. }) = llm else { return 0 };
    let messages = match since.shows_all() {
        true => index.receipts.waiting_count(),
        false => index.receipts.waiting().filter(|seq| since.shows(index, *seq)).count(),
    };
    messages
        + [Due::Linking, Due::Arbitration]
            .map(|step| open_facts(index, step, since).len())
            .iter()
            .sum::<usize>()
}

/// Why the work waits, if the endpoint is the reason.
pub fn llm_obstacle(replica: &Replica, llm: Option<&Settings>) -> Option<Error> {
    let backoff =
        standing(llm, &replica.log.head).backoff.filter(|_| pending_llm_count(&replica.index, llm) > 0)?;
    Some(backoff.error)
}

pub async fn next_llm_job(
    replica: &mut Replica,
    embedder: &Embedding,
    llm: Option<&Settings>,
    jobs: &mut Jobs,
    pace: Pace,
    vectors: bool,
) -> Result<NextJob> {
    let (standing, flush) = (standing(llm, &replica.log.head), pace == Pace::Flush);
    loop {
        if pending_llm_count(&replica.index, llm) == 0 {
            let failure = jobs.llm.unreported.take().filter(|_| flush);
            return Ok(failure.map_or(NextJob::Idle, |error| NextJob::Blocked { error, ms: None }));
        }
        let insists = flush && !jobs.llm.has_unreported_pause;
        if let Some((ms, error)) =
            standing.backoff.as_ref().and_then(|backoff| backoff.pause(replica.now, insists))
        {
            jobs.llm.has_unreported_pause &= error.is_none();
            return Ok(error.map_or(NextJob::Wait { ms }, |error| NextJob::Blocked { error, ms: Some(ms) }));
        }
        if standing.probe.is_some() {
            return ask(replica, llm, jobs, Job::Probe).await;
        }
        match plan_llm_job(replica, embedder, llm, jobs, pace, &standing, vectors).await? {
            Plan::Ask(job) => return ask(replica, llm, jobs, job).await,
            Plan::Wait(ms) => return Ok(NextJob::Wait { ms }),
            Plan::Again => {}
        }
    }
}

/// How long a record is still left to the device that it came from. A `flush` waits for no other device.
fn claimed_for(replica: &Replica, seq: Seq, pace: Pace) -> Option<i64> {
    replica.log.head.sync.as_ref().filter(|_| pace != Pace::Flush)?.claimed_for(seq, replica.now)
}

/// The messages that wait for this device to extract their facts.
fn own_waiting(replica: &Replica, pace: Pace, since: Since) -> impl DoubleEndedIterator<Item = Seq> {
    replica
        .index
        .receipts
        .waiting()
        .filter(move |seq| since.shows(&replica.index, *seq) && claimed_for(replica, *seq, pace).is_none())
}

/// How long until the waiting messages are due for extraction. Absent if none waits.
fn extraction_due_in(replica: &Replica, settings: &Settings, pace: Pace) -> Option<i64> {
    let waiting = || own_waiting(replica, pace, settings.since);
    let stored_at = |seq: Seq| replica.index.get(seq).map_or(replica.now, |entry| entry.known_at).0;
    let was_begun = waiting().next()?.0 < replica.log.head.extraction_due;
    let is_full = || waiting().nth(settings.batch_size - 1).is_some();
    // A memory that was closed during the quiet time sees it only afterwards, as a gap between two messages.
    let had_quiet = || {
        waiting()
            .zip(waiting().skip(1))
            .any(|(one, next)| stored_at(next) - stored_at(one) >= settings.quiet_ms)
    };
    if was_begun || is_full() || had_quiet() {
        return Some(0);
    }
    let quiet_for = replica.now.0 - stored_at(waiting().next_back()?);
    Some((settings.quiet_ms - quiet_for).clamp(0, settings.quiet_ms))
}

/// The same for the facts that were written directly.
fn linking_due_in(unlinked: &[&Entry], now: Time, settings: &Settings) -> Option<i64> {
    let first = unlinked.iter().map(|entry| entry.edit().map_or(entry.known_at, OpId::time)).min()?;
    let wait = if unlinked.len() < settings.batch_size { settings.quiet_ms } else { 0 };
    Some((first.0 + wait - now.0).clamp(0, wait))
}

async fn plan_llm_job(
    replica: &mut Replica,
    embedder: &Embedding,
    llm: Option<&Settings>,
    jobs: &Jobs,
    pace: Pace,
    standing: &Standing,
    vectors: bool,
) -> Result<Plan> {
    let Some(settings) = llm else { return Ok(Plan::Wait(i64::from(i32::MAX))) };
    let index = &replica.index;
    let size = |full: usize| standing.job_size.map_or(full, |most| most.clamp(1, full));
    let [mut undecided, mut unlinked] =
        [Due::Arbitration, Due::Linking].map(|step| open_facts(index, step, settings.since));
    let all = undecided.iter().chain(&unlinked).map(|entry| entry.seq).chain(index.receipts.waiting());
    let unclaimed_in = all.filter_map(|seq| claimed_for(replica, seq, pace)).min();
    for facts in [&mut undecided, &mut unlinked] {
        facts.retain(|entry| claimed_for(replica, entry.seq, pace).is_none());
    }
    let mut candidates: Vec<_> = undecided.iter().map(|entry| entry.seq).collect();
    let waiting = || own_waiting(replica, pace, settings.since);

    let is_due = |ms: i64| pace == Pace::Flush || (pace == Pace::WhenDue && ms == 0);
    let tokens = || settings.prompt_tokens.saturating_sub(extraction::overhead(llm));
    let linking_in = linking_due_in(&unlinked, replica.now, settings);
    if linking_in.is_some_and(is_due) && candidates.len() < CASES / 2 {
        return Ok(Plan::Ask(Job::Link(Linking::plan(
            index,
            &unlinked,
            size(settings.batch_size),
            tokens(),
        ))));
    }
    let extraction_in = extraction_due_in(replica, settings, pace);
    let (due, due_in) = (
        extraction_in.is_some_and(is_due),
        extraction_in.into_iter().chain(linking_in).chain(unclaimed_in).min(),
    );
    // In a backlog, candidates gather until they fill a call.
    if due && candidates.len() < CASES / 2 {
        let first = waiting().next().and_then(|seq| index.get(seq));
        let inputs = first
            .and_then(|first| SummaryInputs::plan(index, first, settings.prompt_tokens))
            .filter(|inputs| inputs.seqs().into_iter().all(|seq| settings.since.shows(index, seq)))
            .map(Job::Summarize);
        if let Some(job) = inputs {
            return Ok(Plan::Ask(job));
        }
        // What the endpoint will not take must not fail its neighbours too, as their context.
        let failed = index.receipts.iter().filter(|(_, call)| call.failure.is_some());
        let failed: HashSet<_> = failed.flat_map(|(_, call)| &call.covers).map(|cover| cover.0).collect();
        let may_show =
            |seq| !standing.is_last_try() && !failed.contains(&seq) && settings.since.shows(index, seq);
        let batch = Batch::plan(index, waiting(), size(settings.batch_size), tokens(), &may_show);
        return Ok(Plan::Ask(Job::Extract(batch)));
    }
    if !candidates.is_empty() {
        candidates.truncate(size(CASES));
        let coming = vectors && embedder.is_expected && !lost_model(replica, embedder, jobs);
        if coming && candidates.iter().any(|seq| index.unembedded.contains(seq)) {
            return Ok(Plan::Wait(VECTORS_POLL_MS));
        }
        let trust = match settings.safeguards {
            Safeguards::Light => Trust::Full,
            Safeguards::Strict if standing.is_weak(replica.now) => Trust::Weak,
            Safeguards::Strict => Trust::Tested,
        };
        let arbitration = plan_arbitration(replica, &candidates, settings, trust).await?;
        match arbitration {
            None => return Ok(Plan::Again),
            Some(arbitration) if !arbitration.candidates().is_empty() => {
                return Ok(Plan::Ask(Job::Arbitrate(arbitration)));
            }
            Some(_) => {}
        }
    }
    Ok(Plan::Wait(due_in.unwrap_or(0).max(VECTORS_POLL_MS)))
}

async fn ask(replica: &mut Replica, llm: Option<&Settings>, jobs: &mut Jobs, job: Job) -> Result<NextJob> {
    let prompt = match &job {
        Job::Extract(batch) => extraction_prompt(replica, llm, batch).await?,
        Job::Link(linking) => linking_prompt(replica, llm, linking).await?,
        Job::Arbitrate(arbitration) => arbitration_prompt(replica, arbitration).await?,
        Job::Summarize(inputs) => {
            summary_prompt(replica, inputs, llm.map_or(0, |llm| llm.prompt_tokens)).await?
        }
        Job::Probe => probe_prompt(llm),
    };
    // One record cannot be halved, so an answer that may have been too long gets more room instead.
    let tries = if matches!(job, Job::Probe) { 0 } else { standing(llm, &replica.log.head).tries };
    let prompt = Prompt { max_tokens: prompt.max_tokens << tries.min(2), ..prompt };
    let mut transaction = leased_transaction(replica, Lane::Llm);
    let call = match begin_call(replica, llm, &prompt, &mut transaction.head) {
        Ok(call) => call,
        Err(error) => {
            let tomorrow = replica.now.day(&*replica.zone).plus(1).start(&*replica.zone);
            return Ok(NextJob::Blocked { error, ms: Some(tomorrow.0 - replica.now.0) });
        }
    };
    // A batch that takes several calls is finished before its facts are decided on.
    let batch = replica.index.receipts.waiting().take(llm.map_or(0, |llm| llm.batch_size));
    let is_new = matches!(job, Job::Extract(_))
        && job.subjects().iter().any(|seq| seq.0 >= replica.log.head.extraction_due);
    if let Some(last) = batch.chain(job.subjects()).max().filter(|_| is_new) {
        transaction.head.extraction_due = last.0 + 1;
    }
    replica.commit(transaction).await?;
    let mut sent = Sent::of(&prompt);
    let is_last_try = standing(llm, &replica.log.head).is_last_try();
    match &job {
        Job::Extract(_) if is_last_try => {
            sent.wanted.takes_beginning = |json| json["facts"][0]["text"].is_string()
        }
        Job::Arbitrate(_) if is_last_try => {
            sent.wanted.takes_beginning = |json| json["decisions"][0]["op"].is_string()
        }
        Job::Arbitrate(arbitration) if arbitration.has_control() => {
            sent.wanted.takes_beginning =
                |json| json["decisions"].as_array().is_some_and(|all| fails_control(all));
        }
        _ => {}
    }
    jobs.llm.in_flight = Some((job, sent));
    Ok(NextJob::Llm { call })
}

enum Plan {
    Ask(Job),
    Wait(i64),
    /// Something was settled without a call.
    Again,
}
