//! `failed`, `retry` and `rebuildFacts`. Work is queued again by removing or emptying the receipt that ended it.

use macro_rules_attribute::apply;

use super::erasure::{Erased, Erasure, erase};
use crate::error::{Error, Result};
use crate::facts::settings::Settings;
use crate::index::{Index, Replica};
use crate::jobs::Jobs;

#[apply(choice)]
pub enum JobKind {
    Extract,
    Arbitrate,
    Summarize,
}

#[apply(output)]
pub struct FailedJob {
    pub job: JobKind,
    /// The ids of the records that it was about.
    pub records: Vec<String>,
    #[cfg_attr(feature = "ts", ts(as = "crate::error::Failure"))]
    pub error: Error,
}

#[apply(output)]
pub struct Retried {
    pub jobs: usize,
}

pub fn failed(index: &Index) -> Vec<FailedJob> {
    let failed = index.receipts.iter().filter_map(|(_, call)| {
        let error = call.failure.clone()?;
        let job = match call.covers.is_empty() {
            _ if call.is_failed_summary() => JobKind::Summarize,
            true => JobKind::Arbitrate,
            false => JobKind::Extract,
        };
        let records = call.inputs().filter_map(|seq| Some(index.get(seq)?.id.to_string())).collect();
        Some(FailedJob { job, records, error })
    });
    failed.collect()
}

pub async fn retry(replica: &mut Replica, jobs: &mut Jobs) -> Result<Retried> {
    let (mut transaction, mut count) = (replica.transaction(), 0);
    for (op, _) in replica.index.receipts.iter().filter(|(_, call)| call.failure.is_some()) {
        transaction.drop_receipt(&replica.index, op);
        count += 1;
    }
    // The app has mended something, so what was learned of the LLM may no longer hold.
    if transaction.head.llm.take().is_some() || count > 0 {
        replica.commit(transaction).await?;
    }
    jobs.llm.unreported = None;
    Ok(Retried { jobs: count })
}

/// Facts that the app wrote or the user has decided about stay, and deleted ones stay deleted.
pub async fn rebuild_facts(replica: &mut Replica, llm: Option<&Settings>, jobs: &mut Jobs) -> Result<Erased> {
    if llm.is_none() {
        return Err(Error::invalid("Rebuilding facts needs an LLM. Open the memory with `llm`."));
    }
    let erasure = Erasure { rebuilds: true, ..Erasure::default() };
    let mut transaction = replica.transaction();
    transaction.head.extraction_due = transaction.head.next_record;
    transaction.head.llm = None;
    let erased = erase(replica, erasure, &mut transaction).await?.count(&replica.index);
    replica.commit(transaction).await?;
    jobs.llm.unreported = None;
    Ok(erased)
}
