//! The LLM lane: what to ask next.

mod answer;

use std::collections::BTreeSet;

use super::NextJob;
use super::backoff::Backoff;
use super::lease::Lane;
use super::usage::LlmUsage;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::facts::arbitration::Hearing;
use crate::facts::batch::Batch;
use crate::facts::extraction;
use crate::facts::summary::Digest;
use crate::ids::Seq;
use crate::llm::{self, Dialect, Outcome, Prompt};
use crate::sort::{Gather, Sort};
use crate::text;

/// Candidates in one arbitration.
const CASES: usize = 24;
const VECTORS_POLL_MS: i64 = 50;

#[derive(Clone)]
enum Job {
    Extract(Batch),
    Arbitrate(Hearing),
    Summarize(Digest),
}

impl Job {
    /// The records that wait for this job.
    fn subjects(&self) -> Vec<Seq> {
        match self {
            Self::Extract(batch) => batch.covers().map(|cover| cover.0).collect(),
            Self::Arbitrate(hearing) => hearing.candidates(),
            Self::Summarize(digest) => digest.seqs().pop().into_iter().collect(),
        }
    }
}

#[derive(Default)]
pub struct LlmLane {
    /// The job in flight, and the estimated tokens of its prompt.
    job: Option<(Job, usize)>,
    /// What its reply meant. It is read once, though the commit may take several attempts.
    outcome: Option<(Outcome, LlmUsage)>,
    pub dialect: Dialect,
    backoff: Backoff,
    tries: u32,
    /// The size of the last job that failed, halved.
    shrunk: Option<usize>,
    /// Records whose job keeps meeting server errors. They wait until the others are done.
    deferred: BTreeSet<Seq>,
    /// A job was given up, and no `flush` has said so yet.
    unreported: Option<Error>,
}

impl LlmLane {
    pub fn forget_failures(&mut self) {
        self.backoff.succeed();
        self.unreported = None;
    }

    pub fn obstacle(&self) -> Option<&Error> {
        self.backoff.obstacle()
    }
}

impl Engine {
    /// In the order of saying, without those of failed jobs.
    fn open_candidates(&self) -> Vec<Seq> {
        let failed: BTreeSet<&Seq> =
            self.index.receipts.iter().flat_map(|(_, call)| &call.candidates).gather();
        let mut open: Vec<_> = self.index.candidates().filter(|entry| !failed.contains(&entry.seq)).collect();
        open.order_by_key(|entry| (entry.at, entry.seq));
        open.into_iter().map(|entry| entry.seq).collect()
    }

    pub(crate) fn pending_llm_count(&self) -> usize {
        self.llm.as_ref().map_or(0, |_| self.index.receipts.waiting().len() + self.open_candidates().len())
    }

    pub(super) async fn next_llm_job(&mut self, flush: bool, vectors: bool) -> Result<NextJob> {
        self.jobs.llm.outcome = None;
        loop {
            if self.pending_llm_count() == 0 {
                self.jobs.llm.backoff.succeed();
                let failure = self.jobs.llm.unreported.take().filter(|_| flush);
                return Ok(failure.map_or(NextJob::Idle, |error| NextJob::Blocked { error, ms: None }));
            }
            if let Some(pause) = self.jobs.llm.backoff.pause(self.now, flush) {
                return Ok(pause);
            }
            match self.plan_llm_job(flush, vectors).await? {
                Plan::Ask(job) => return self.ask(job).await,
                Plan::Wait(ms) => return Ok(NextJob::Wait { ms }),
                Plan::Again => {}
            }
        }
    }

    async fn plan_llm_job(&mut self, flush: bool, vectors: bool) -> Result<Plan> {
        let Some(settings) = &self.llm else { return Ok(Plan::Wait(i64::from(i32::MAX))) };
        let (lane, index) = (&self.jobs.llm, &self.index);
        let size = |full: usize| lane.shrunk.map_or(full, |shrunk| shrunk.min(full));
        let mut candidates = self.open_candidates();
        candidates.retain(|seq| !lane.deferred.contains(seq));
        let waiting = || index.receipts.waiting().filter(|seq| !lane.deferred.contains(seq));

        let newest = waiting().next_back().and_then(|seq| index.get(seq));
        let quiet_in =
            newest.map(|entry| (entry.known_at.0 + settings.quiet_ms - self.now.0).min(settings.quiet_ms));
        let begun = waiting().next().is_some_and(|seq| seq.0 < self.head.extraction_due);
        let due = quiet_in
            .is_some_and(|ms| flush || begun || ms <= 0 || waiting().nth(settings.batch_size - 1).is_some());
        // In a backlog, candidates gather until they fill a call.
        if due && candidates.len() < CASES / 2 {
            let first = waiting().next().and_then(|seq| index.get(seq));
            let digest = first
                .and_then(|first| Digest::plan(index, first, settings.prompt_tokens))
                .map(Job::Summarize);
            if let Some(job) =
                digest.filter(|job| !job.subjects().iter().any(|seq| lane.deferred.contains(seq)))
            {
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
        if std::mem::take(&mut self.jobs.llm.deferred).is_empty() {
            return Ok(Plan::Wait(quiet_in.unwrap_or(0).max(VECTORS_POLL_MS)));
        }
        Ok(Plan::Again)
    }

    async fn ask(&mut self, job: Job) -> Result<NextJob> {
        let prompt = match &job {
            Job::Extract(batch) => self.extraction_prompt(batch).await?,
            Job::Arbitrate(hearing) => self.arbitration_prompt(hearing).await?,
            Job::Summarize(digest) => {
                self.summary_prompt(digest, self.llm.as_ref().map_or(0, |llm| llm.prompt_tokens)).await?
            }
        };
        let tokens = text::tokens(&prompt.system) + text::tokens(&prompt.user);
        if let Some(error) = self.over_cap(tokens) {
            let tomorrow = self.now.day(&*self.zone).plus(1).start(&*self.zone);
            return Ok(NextJob::Blocked { error, ms: Some(tomorrow.0 - self.now.0) });
        }
        let last = job.subjects().into_iter().max().map_or(0, |seq| seq.0 + 1);
        if matches!(job, Job::Extract(_)) && last > self.head.extraction_due {
            let mut transaction = self.holding(Lane::Llm);
            transaction.head.extraction_due = last;
            self.commit(transaction).await?;
        }
        let Some(settings) = &self.llm else { return Ok(NextJob::Idle) };
        // A model that thinks before it answers needs more room than the answer takes.
        let prompt = Prompt {
            max_tokens: prompt.max_tokens << (2 * self.jobs.llm.tries.min(1) + self.jobs.llm.tries / 2),
            ..prompt
        };
        self.jobs.llm.job = Some((job, tokens));
        Ok(NextJob::Llm { call: llm::call(&settings.endpoint, &self.jobs.llm.dialect, &prompt) })
    }
}

enum Plan {
    Ask(Job),
    Wait(i64),
    /// Something was settled without a call.
    Again,
}
