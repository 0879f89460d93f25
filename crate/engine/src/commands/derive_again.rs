//! `failed`, `retry` and `rebuildFacts`. Work is queued again by removing the receipt that ended it.

use macro_rules_attribute::apply;

use super::erase::Erased;
use super::erasure::Erasure;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::store::table::{Row, Table};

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
    #[cfg_attr(feature = "ts", ts(as = "crate::Failure"))]
    pub error: Error,
}

#[apply(output)]
pub struct Retried {
    pub jobs: usize,
}

impl Engine {
    pub(crate) fn failed(&self) -> Vec<FailedJob> {
        let failed = self.index.receipts.iter().filter_map(|(_, call)| {
            let error = call.failure.clone()?;
            let job = match call.covers.is_empty() {
                _ if call.is_failed_summary() => JobKind::Summarize,
                true => JobKind::Arbitrate,
                false => JobKind::Extract,
            };
            let records = call.inputs().filter_map(|seq| Some(self.index.get(seq)?.id.to_string())).collect();
            Some(FailedJob { job, records, error })
        });
        failed.collect()
    }

    pub(crate) async fn retry(&mut self) -> Result<Retried> {
        let (mut transaction, mut jobs) = (self.transaction(), 0);
        for (number, _) in self.index.receipts.iter().filter(|(_, call)| call.failure.is_some()) {
            transaction.remove(Row(Table::Receipt, number));
            jobs += 1;
        }
        // The app has mended something, so what was learned of the LLM may no longer hold.
        if transaction.head.llm.take().is_some() || jobs > 0 {
            self.commit(transaction).await?;
        }
        self.jobs.llm.unreported = None;
        Ok(Retried { jobs })
    }

    /// Facts that the app or the user wrote, edited or made immutable stay, and deleted ones stay deleted.
    pub(crate) async fn rebuild_facts(&mut self) -> Result<Erased> {
        if self.llm.is_none() {
            return Err(Error::invalid("Rebuilding facts needs an LLM. Open the memory with `llm`."));
        }
        let mut erasure = Erasure::default();
        erasure.receipts.extend(self.index.receipts.iter().map(|(number, _)| number));
        let mut transaction = self.transaction();
        transaction.head.extraction_due = transaction.head.next_record;
        transaction.head.llm = None;
        let erased = self.erase(erasure, &mut transaction).await?;
        self.commit(transaction).await?;
        self.jobs.llm.unreported = None;
        Ok(erased)
    }
}
