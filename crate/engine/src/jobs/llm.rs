//! The LLM lane: what to ask next, and what to do with the answer or the lack of one.

use std::collections::BTreeSet;

use serde_json::Value;

use super::NextJob;
use super::backoff::Backoff;
use super::lease::Lane;
use super::usage::LlmUsage;
use crate::api::to_json;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::facts::arbitration::Hearing;
use crate::facts::batch::Batch;
use crate::facts::extraction;
use crate::facts::summary::Digest;
use crate::ids::Seq;
use crate::llm::{self, Dialect, LlmReply, Outcome, Prompt};
use crate::record::derivation::Derivation;
use crate::sort::{Gather, Sort};
use crate::store::Transaction;
use crate::store::table::{Row, Table};
use crate::text;

/// Candidates in one arbitration.
const CASES: usize = 24;
/// Unusable replies before a job goes to the failed list. Each try is half the size of the last.
const TRIES: u32 = 3;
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
            self.index.derivations.iter().flat_map(|(_, call)| &call.candidates).gather();
        let mut open: Vec<_> = self.index.candidates().filter(|entry| !failed.contains(&entry.seq)).collect();
        open.order_by_key(|entry| (entry.at, entry.seq));
        open.into_iter().map(|entry| entry.seq).collect()
    }

    pub(crate) fn pending_llm_count(&self) -> usize {
        self.llm.as_ref().map_or(0, |_| self.index.derivations.waiting().len() + self.open_candidates().len())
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
        let waiting = || index.derivations.waiting().filter(|seq| !lane.deferred.contains(seq));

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
        if let Some(error) = self.over_cap(text::tokens(&prompt.system) + text::tokens(&prompt.user)) {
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
        self.jobs.llm.job = Some((job, text::tokens(&prompt.system) + text::tokens(&prompt.user)));
        Ok(NextJob::Llm { call: llm::call(&settings.endpoint, &self.jobs.llm.dialect, &prompt) })
    }

    pub(super) async fn finish_llm_job(&mut self, reply: &LlmReply) -> Result<()> {
        let (Some((job, prompt_tokens)), Some(settings)) = (self.jobs.llm.job.clone(), &self.llm) else {
            return Ok(());
        };
        let LlmLane { outcome, dialect, .. } = &mut self.jobs.llm;
        let (outcome, usage) = outcome
            .get_or_insert_with(|| {
                let (outcome, usage) = llm::read(&settings.endpoint, dialect, reply, self.now);
                let usage = LlmUsage::of(&outcome, &usage, prompt_tokens);
                (outcome, usage)
            })
            .clone();
        let mut transaction = self.holding(Lane::Llm);
        transaction.head.usage.count(self.now.day(&*self.zone), &usage);
        let unchanged = match &job {
            Job::Extract(batch) => batch.is_unchanged(&self.index),
            Job::Arbitrate(hearing) => hearing.is_unchanged(&self.index),
            Job::Summarize(digest) => digest.is_unchanged(&self.index),
        };
        let ended = match &outcome {
            _ if !unchanged => Ended::Done,
            Outcome::Json(json) => self.apply_reply(&job, json, &mut transaction).await?,
            Outcome::TooLong(_) if job.subjects().len() > 1 => Ended::Shrink,
            Outcome::TooLong(cause) | Outcome::Unusable(cause) => self.fail(&job, cause, &mut transaction),
            Outcome::Adjusted | Outcome::Unavailable { .. } | Outcome::Denied(_) => Ended::Unanswered,
        };
        self.commit(transaction).await?;
        self.jobs.llm.learn(&job, &outcome, ended, self.now);
        Ok(())
    }

    async fn apply_reply(&mut self, job: &Job, json: &Value, transaction: &mut Transaction) -> Result<Ended> {
        let field = match job {
            Job::Extract(_) => "facts",
            Job::Arbitrate(_) => "decisions",
            Job::Summarize(_) => "summary",
        };
        match (job, if json.is_array() { json } else { &json[field] }) {
            (Job::Extract(batch), Value::Array(facts)) => {
                self.apply_extraction(batch, facts, transaction).await?
            }
            (Job::Arbitrate(hearing), Value::Array(decisions)) => {
                self.apply_hearing(hearing, decisions, transaction).await?
            }
            (Job::Summarize(digest), Value::String(summary)) => {
                self.apply_summary(digest, summary, transaction)
            }
            _ => {
                return Ok(self.fail(
                    job,
                    &format!("The model's JSON has no usable {field:?}."),
                    transaction,
                ));
            }
        }
        Ok(Ended::Done)
    }

    /// After its last try a job gets a receipt that says so, and the queue moves on.
    fn fail(&self, job: &Job, cause: &str, transaction: &mut Transaction) -> Ended {
        if self.jobs.llm.tries + 1 < TRIES {
            return Ended::TryAgain;
        }
        let error = Error::new(Code::LlmFailed, cause);
        let mut receipt = Derivation { failure: Some(error.clone()), ..Derivation::default() };
        match job {
            Job::Extract(batch) => receipt.covers = batch.covers().collect(),
            Job::Arbitrate(hearing) => receipt.candidates = hearing.candidates(),
            Job::Summarize(digest) => receipt.shown = digest.seqs(),
        }
        let number = transaction.head.take_number();
        transaction.put(Row(Table::Derivation, number), to_json(&receipt).into_bytes());
        Ended::GivenUp(error)
    }
}

enum Plan {
    Ask(Job),
    Wait(i64),
    /// Something was settled without a call.
    Again,
}

enum Ended {
    Done,
    Shrink,
    TryAgain,
    GivenUp(Error),
    Unanswered,
}

impl LlmLane {
    fn learn(&mut self, job: &Job, outcome: &Outcome, ended: Ended, now: crate::time::Time) {
        (self.job, self.outcome) = (None, None);
        if self.backoff.learn(outcome, now) {
            self.deferred.extend(job.subjects());
        }
        let half = if matches!(job, Job::Summarize(_)) {
            self.shrunk
        } else {
            Some(job.subjects().len().div_ceil(2))
        };
        match ended {
            // Growing back step by step finds the size that this model can answer.
            Ended::Done => {
                (self.tries, self.shrunk) = (0, self.shrunk.map(|size| size.saturating_add(size.div_ceil(4))))
            }
            Ended::Shrink => self.shrunk = half,
            Ended::TryAgain => (self.tries, self.shrunk) = (self.tries + 1, half),
            Ended::GivenUp(error) => (self.tries, self.shrunk, self.unreported) = (0, None, Some(error)),
            Ended::Unanswered => {}
        }
    }
}
