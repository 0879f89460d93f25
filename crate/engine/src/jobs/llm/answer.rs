//! What to do with a model's answer, or the lack of one.

use serde_json::Value;

use super::Job;
use super::exchange::{end_call, standing};
use crate::error::{Code, Error, Result};
use crate::facts::arbitration::apply_arbitration;
use crate::facts::extraction::apply_extraction;
use crate::facts::linking::apply_linking;
use crate::facts::settings::Settings;
use crate::facts::summary::apply_summary;
use crate::index::Transaction;
use crate::index::{Index, Replica};
use crate::jobs::Jobs;
use crate::jobs::lease::{Lane, leased_transaction};
use crate::llm::standing::Verdict;
use crate::llm::{LlmReply, Outcome};
use crate::record::receipt::Receipt;

pub async fn finish_llm_job(
    replica: &mut Replica,
    llm: Option<&Settings>,
    jobs: &mut Jobs,
    reply: &LlmReply,
) -> Result<()> {
    let Some((job, sent)) = jobs.llm.in_flight.clone() else { return Ok(()) };
    let mut transaction = leased_transaction(replica, Lane::Llm);
    let outcome = match end_call(replica, llm, sent, reply, &mut transaction.head)? {
        Outcome::Json(json) if job.answer_in(&json).is_none() => {
            let cause = format!("The model's JSON has no usable {:?}.", job.field());
            Outcome::Unusable(Error::new(Code::LlmFailed, cause))
        }
        outcome => outcome,
    };
    let mut standing = standing(llm, &transaction.head);
    let is_current = job.is_unchanged(&replica.index);
    let verdict = match job {
        Job::Probe => standing.after_probe(&outcome, replica.now),
        _ => standing.after_job(&outcome, job.subjects().len(), replica.now),
    };
    transaction.head.llm = Some(standing);
    match (&verdict, &outcome) {
        _ if !is_current => {}
        (Verdict::GiveUp(error), _) => give_up(&replica.index, &job, error, &mut transaction),
        (Verdict::Requeue(jobs), _) => requeue(&replica.index, *jobs, &mut transaction),
        (Verdict::GoOn, Outcome::Json(json)) => {
            apply_answer(replica, llm, &job, json, &mut transaction).await?
        }
        (Verdict::GoOn, _) => {}
    }
    replica.commit(transaction).await?;

    let lane = &mut jobs.llm;
    (lane.in_flight, lane.has_unreported_pause) = (None, true);
    match verdict {
        Verdict::GiveUp(error) if is_current => lane.unreported = Some(error),
        Verdict::Requeue(1..) => lane.unreported = None,
        _ => {}
    }
    Ok(())
}

async fn apply_answer(
    replica: &mut Replica,
    llm: Option<&Settings>,
    job: &Job,
    json: &Value,
    transaction: &mut Transaction,
) -> Result<()> {
    match (job, job.answer_in(json)) {
        (Job::Extract(batch), Some(Value::Array(facts))) => {
            apply_extraction(replica, llm, batch, facts, transaction).await?
        }
        (Job::Link(linking), Some(Value::Array(facts))) => {
            apply_linking(replica, llm, linking, facts, transaction).await?
        }
        (Job::Arbitrate(arbitration), Some(Value::Array(decisions))) => {
            if arbitration.is_failed_by(decisions) {
                transaction.head.llm.iter_mut().for_each(|standing| standing.distrust(replica.now));
            } else {
                apply_arbitration(replica, arbitration, decisions, transaction).await?
            }
        }
        (Job::Summarize(inputs), Some(Value::String(summary))) => {
            apply_summary(replica, inputs, summary, transaction)
        }
        _ => {}
    }
    Ok(())
}

/// Takes the latest jobs off the failed list.
fn requeue(index: &Index, jobs: usize, transaction: &mut Transaction) {
    let failed = index.receipts.iter().filter(|(_, call)| call.failure.is_some() && !call.is_import_lock());
    let ops: Vec<_> = failed.map(|(op, _)| op).collect();
    ops.into_iter().rev().take(jobs).for_each(|op| transaction.drop_receipt(index, op));
}

/// The job gets a receipt that says why it failed, and the queue moves on.
fn give_up(index: &Index, job: &Job, error: &Error, transaction: &mut Transaction) {
    let mut receipt = Receipt { failure: Some(error.clone()), ..Receipt::default() };
    match job {
        Job::Extract(batch) => receipt.covers = batch.covers().collect(),
        Job::Link(_) | Job::Arbitrate(_) => receipt.candidates = job.subjects(),
        Job::Summarize(inputs) => receipt.shown = inputs.seqs(),
        Job::Probe => return,
    }
    let op = transaction.next_op();
    transaction.put_receipt(index, op, receipt);
}
