//! The LLM lane: what to ask next.

mod answer;
pub mod exchange;
pub mod standing;

use std::collections::BTreeSet;

use serde_json::Value;

use super::NextJob;
use super::lease::Lane;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::facts::arbitration::Hearing;
use crate::facts::batch::Batch;
use crate::facts::extraction;
use crate::facts::settings::Settings;
use crate::facts::summary::Digest;
use crate::ids::Seq;
use crate::index::Index;
use crate::llm::Prompt;
use exchange::Sent;

/// Candidates in one arbitration.
const CASES: usize = 24;
const VECTORS_POLL_MS: i64 = 50;

#[derive(Clone)]
enum Job {
    Extract(Batch),
    Arbitrate(Hearing),
    Summarize(Digest),
    /// Finds out whether the endpoint works at all. See [`standing`].
    Probe,
}

impl Job {
    /// The records that wait for this job.
    fn subjects(&self) -> Vec<Seq> {
        match self {
            Self::Extract(batch) => batch.covers().map(|cover| cover.0).collect(),
            Self::Arbitrate(hearing) => hearing.candidates(),
            Self::Summarize(digest) => digest.seqs().pop().into_iter().collect(),
            Self::Probe => Vec::new(),
        }
    }

    fn is_unchanged(&self, index: &Index) -> bool {
        match self {
            Self::Extract(batch) => batch.is_unchanged(index),
            Self::Arbitrate(hearing) => hearing.is_unchanged(index),
            Self::Summarize(digest) => digest.is_unchanged(index),
            Self::Probe => true,
        }
    }

    /// The field of a reply that holds the answer.
    fn field(&self) -> &'static str {
        match self {
            Self::Extract(_) | Self::Probe => "facts",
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

/// What this handle alone knows of the lane. The rest is the store's [`standing`].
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

impl Engine {
    /// In the order of saying, without those of failed jobs.
    fn open_candidates(&self) -> Vec<Seq> {
        let failed: BTreeSet<&Seq> =
            self.index.receipts.iter().flat_map(|(_, call)| &call.candidates).collect();
        let mut open: Vec<_> = self.index.candidates().filter(|entry| !failed.contains(&entry.seq)).collect();
        open.sort_by_key(|entry| (entry.at, entry.seq));
        open.into_iter().map(|entry| entry.seq).collect()
    }

    pub(crate) fn pending_llm_count(&self) -> usize {
        self.llm.as_ref().map_or(0, |_| self.index.receipts.waiting().len() + self.open_candidates().len())
    }

    /// Why the work waits, if the endpoint is the reason.
    pub(crate) fn llm_obstacle(&self) -> Option<Error> {
        let backoff = self.standing(&self.head).backoff.filter(|_| self.pending_llm_count() > 0)?;
        Some(backoff.error)
    }

    pub(super) async fn next_llm_job(&mut self, pace: Pace, vectors: bool) -> Result<NextJob> {
        let (standing, flush) = (self.standing(&self.head), pace == Pace::Flush);
        loop {
            if self.pending_llm_count() == 0 {
                let failure = self.jobs.llm.unreported.take().filter(|_| flush);
                return Ok(failure.map_or(NextJob::Idle, |error| NextJob::Blocked { error, ms: None }));
            }
            let insists = flush && !self.jobs.llm.has_unreported_pause;
            if let Some(pause) =
                standing.backoff.as_ref().and_then(|backoff| backoff.pause(self.now, insists))
            {
                self.jobs.llm.has_unreported_pause &= !matches!(pause, NextJob::Blocked { .. });
                return Ok(pause);
            }
            if standing.probe.is_some() {
                return self.ask(Job::Probe).await;
            }
            match self.plan_llm_job(pace, standing.job_size, vectors).await? {
                Plan::Ask(job) => return self.ask(job).await,
                Plan::Wait(ms) => return Ok(NextJob::Wait { ms }),
                Plan::Again => {}
            }
        }
    }

    /// How long until the waiting messages are due for extraction. Absent if none waits.
    fn extraction_due_in(&self, settings: &Settings) -> Option<i64> {
        let waiting = || self.index.receipts.waiting();
        let stored_at = |seq: Seq| self.index.get(seq).map_or(self.now, |entry| entry.known_at).0;
        let was_begun = waiting().next()?.0 < self.head.extraction_due;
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
        let quiet_for = self.now.0 - stored_at(waiting().next_back()?);
        Some((settings.quiet_ms - quiet_for).clamp(0, settings.quiet_ms))
    }

    async fn plan_llm_job(&mut self, pace: Pace, job_size: Option<usize>, vectors: bool) -> Result<Plan> {
        let Some(settings) = &self.llm else { return Ok(Plan::Wait(i64::from(i32::MAX))) };
        let index = &self.index;
        let size = |full: usize| job_size.map_or(full, |most| most.clamp(1, full));
        let mut candidates = self.open_candidates();
        let waiting = || index.receipts.waiting();

        let due_in = self.extraction_due_in(settings);
        let due = due_in.is_some_and(|ms| pace == Pace::Flush || (pace == Pace::WhenDue && ms == 0));
        // In a backlog, candidates gather until they fill a call.
        if due && candidates.len() < CASES / 2 {
            let first = waiting().next().and_then(|seq| index.get(seq));
            let digest = first
                .and_then(|first| Digest::plan(index, first, settings.prompt_tokens))
                .map(Job::Summarize);
            if let Some(job) = digest {
                return Ok(Plan::Ask(job));
            }
            let tokens = settings.prompt_tokens.saturating_sub(extraction::overhead(settings));
            return Ok(Plan::Ask(Job::Extract(Batch::plan(
                index,
                waiting(),
                size(settings.batch_size),
                tokens,
            ))));
        }
        if !candidates.is_empty() {
            candidates.truncate(size(CASES));
            let coming = vectors && self.expects_vectors && !self.lost_model();
            if coming && candidates.iter().any(|seq| index.unembedded.contains(seq)) {
                return Ok(Plan::Wait(VECTORS_POLL_MS));
            }
            let hearing = self.plan_hearing(&candidates, settings.prompt_tokens).await?;
            match hearing {
                None => return Ok(Plan::Again),
                Some(hearing) if !hearing.candidates().is_empty() => {
                    return Ok(Plan::Ask(Job::Arbitrate(hearing)));
                }
                Some(_) => {}
            }
        }
        Ok(Plan::Wait(due_in.unwrap_or(0).max(VECTORS_POLL_MS)))
    }

    async fn ask(&mut self, job: Job) -> Result<NextJob> {
        let prompt = match &job {
            Job::Extract(batch) => self.extraction_prompt(batch).await?,
            Job::Arbitrate(hearing) => self.arbitration_prompt(hearing).await?,
            Job::Summarize(digest) => {
                self.summary_prompt(digest, self.llm.as_ref().map_or(0, |llm| llm.prompt_tokens)).await?
            }
            Job::Probe => self.probe_prompt()?,
        };
        // One record cannot be halved, so an answer that may have been too long gets more room instead.
        let tries = if matches!(job, Job::Probe) { 0 } else { self.standing(&self.head).tries };
        let prompt = Prompt { max_tokens: prompt.max_tokens << tries.min(2), ..prompt };
        let mut transaction = self.holding(Lane::Llm);
        let call = match self.begin_call(&prompt, &mut transaction.head) {
            Ok(call) => call,
            Err(error) => {
                let tomorrow = self.now.day(&*self.zone).plus(1).start(&*self.zone);
                return Ok(NextJob::Blocked { error, ms: Some(tomorrow.0 - self.now.0) });
            }
        };
        if let (Job::Extract(_), Some(last)) = (&job, job.subjects().into_iter().max()) {
            transaction.head.extraction_due = self.head.extraction_due.max(last.0 + 1);
        }
        self.commit(transaction).await?;
        self.jobs.llm.in_flight = Some((job, Sent::of(&prompt)));
        Ok(NextJob::Llm { call })
    }
}

enum Plan {
    Ask(Job),
    Wait(i64),
    /// Something was settled without a call.
    Again,
}
