//! What to do with a model's answer, or the lack of one.

use serde_json::Value;

use super::Job;
use super::standing::Verdict;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::jobs::lease::Lane;
use crate::llm::{LlmReply, Outcome};
use crate::record::receipt::Receipt;
use crate::store::Transaction;
use crate::store::table::{Row, Table};

impl Engine {
    pub(in crate::jobs) async fn finish_llm_job(&mut self, reply: &LlmReply) -> Result<()> {
        let Some((job, sent)) = self.jobs.llm.in_flight.clone() else { return Ok(()) };
        let mut transaction = self.holding(Lane::Llm);
        let outcome = match self.end_call(sent, reply, &mut transaction.head)? {
            Outcome::Json(json) if job.answer_in(&json).is_none() => {
                let cause = format!("The model's JSON has no usable {:?}.", job.field());
                Outcome::Unusable(Error::new(Code::LlmFailed, cause))
            }
            outcome => outcome,
        };
        let mut standing = self.standing(&transaction.head);
        let is_current = job.is_unchanged(&self.index);
        let verdict = match job {
            Job::Probe => standing.after_probe(&outcome, self.now),
            _ => standing.after_job(&outcome, job.subjects().len(), self.now),
        };
        transaction.head.llm = Some(standing);
        match (&verdict, &outcome) {
            _ if !is_current => {}
            (Verdict::GiveUp(error), _) => give_up(&job, error, &mut transaction),
            (Verdict::Requeue(jobs), _) => self.requeue(*jobs, &mut transaction),
            (Verdict::GoOn, Outcome::Json(json)) => self.apply_answer(&job, json, &mut transaction).await?,
            (Verdict::GoOn, _) => {}
        }
        self.commit(transaction).await?;

        let lane = &mut self.jobs.llm;
        (lane.in_flight, lane.has_unreported_pause) = (None, true);
        match verdict {
            Verdict::GiveUp(error) if is_current => lane.unreported = Some(error),
            Verdict::Requeue(1..) => lane.unreported = None,
            _ => {}
        }
        Ok(())
    }

    async fn apply_answer(&mut self, job: &Job, json: &Value, transaction: &mut Transaction) -> Result<()> {
        match (job, job.answer_in(json)) {
            (Job::Extract(batch), Some(Value::Array(facts))) => {
                self.apply_extraction(batch, facts, transaction).await?
            }
            (Job::Arbitrate(hearing), Some(Value::Array(decisions))) => {
                self.apply_hearing(hearing, decisions, transaction).await?
            }
            (Job::Summarize(digest), Some(Value::String(summary))) => {
                self.apply_summary(digest, summary, transaction)
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes the latest jobs off the failed list.
    fn requeue(&self, jobs: usize, transaction: &mut Transaction) {
        let failed = self.index.receipts.iter().filter(|(_, call)| call.failure.is_some() && !call.is_hold());
        let numbers: Vec<_> = failed.map(|(number, _)| number).collect();
        for number in numbers.into_iter().rev().take(jobs) {
            transaction.remove(Row(Table::Receipt, number));
        }
    }
}

/// The job gets a receipt that says why it failed, and the queue moves on.
fn give_up(job: &Job, error: &Error, transaction: &mut Transaction) {
    let mut receipt = Receipt { failure: Some(error.clone()), ..Receipt::default() };
    match job {
        Job::Extract(batch) => receipt.covers = batch.covers().collect(),
        Job::Arbitrate(hearing) => receipt.candidates = hearing.candidates(),
        Job::Summarize(digest) => receipt.shown = digest.seqs(),
        Job::Probe => return,
    }
    let number = transaction.head.take_number();
    transaction.put_receipt(number, &receipt);
}
