//! What to do with a model's answer, or the lack of one.

use serde_json::Value;

use super::{Job, LlmLane};
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::jobs::lease::Lane;
use crate::jobs::usage::LlmUsage;
use crate::llm::{self, LlmReply, Outcome};
use crate::record::receipt::Receipt;
use crate::store::Transaction;
use crate::time::Time;

/// Unusable replies before a job goes to the failed list. Each try is half the size of the last.
const TRIES: u32 = 3;

impl Engine {
    pub(in crate::jobs) async fn finish_llm_job(&mut self, reply: &LlmReply) -> Result<()> {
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
        let mut receipt = Receipt { failure: Some(error.clone()), ..Receipt::default() };
        match job {
            Job::Extract(batch) => receipt.covers = batch.covers().collect(),
            Job::Arbitrate(hearing) => receipt.candidates = hearing.candidates(),
            Job::Summarize(digest) => receipt.shown = digest.seqs(),
        }
        let number = transaction.head.take_number();
        transaction.put_receipt(number, &receipt);
        Ended::GivenUp(error)
    }
}

enum Ended {
    Done,
    Shrink,
    TryAgain,
    GivenUp(Error),
    Unanswered,
}

impl LlmLane {
    fn learn(&mut self, job: &Job, outcome: &Outcome, ended: Ended, now: Time) {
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
