//! `stats`: what is stored, what waits, and what went wrong.

use macro_rules_attribute::apply;

use crate::error::{Code, Error};
use crate::facts::settings::Settings;
use crate::index::entry::FactEntry;
use crate::index::{Embedding, Replica};
use crate::jobs::embed::unembedded_count;
use crate::jobs::llm::exchange::over_cap;
use crate::jobs::llm::{llm_obstacle, pending_llm_count};
use crate::llm::usage::LlmUsage;
use crate::record::Kind;
use crate::record::history::Status;

#[apply(output)]
pub struct Stats {
    pub messages: usize,
    /// The facts that hold now, and those that were superseded, were retired or have expired.
    pub facts: usize,
    pub ended_facts: usize,
    pub conversations: usize,
    /// The passages of documents, and those of all records.
    pub documents: usize,
    pub passages: usize,
    /// The passages that have a vector.
    pub vectors: usize,
    /// The sealed HNSW graphs.
    pub segments: usize,
    /// The size of the records and their vectors, without the store's overhead.
    pub bytes: u64,
    /// Rises with each commit.
    pub revision: u32,
    /// The id of the model that made the vectors.
    pub model: Option<String>,
    pub pending: PendingWork,
    /// LLM jobs that were given up.
    pub failed: usize,
    pub llm: LlmUsage,
    pub errors: Vec<CurrentError>,
}

/// Records that wait for background work. Work that this handle is not set up for counts as none, but for the
/// messages whose facts must be derived again.
#[apply(output)]
pub struct PendingWork {
    pub embed: usize,
    pub llm: usize,
}

#[apply(choice)]
pub enum ErrorSource {
    Embedder,
    Llm,
    Storage,
}

#[apply(output)]
pub struct CurrentError {
    pub source: ErrorSource,
    pub code: Code,
    pub message: String,
}

pub fn stats(replica: &Replica, embedder: &Embedding, llm: Option<&Settings>) -> Stats {
    let index = &replica.index;
    let labels = |kind: Kind| index.entries.labels.all().filter(move |label| label.kind == kind);
    let facts = || {
        let facts = index.fact_entries().filter(|(entry, _)| entry.kind == Kind::Fact);
        facts.map(|(_, fact)| fact).filter(|fact| fact.state.status == Status::Added)
    };
    let has_ended = |fact: &FactEntry| fact.state.end.is_some() || fact.has_expired(replica.now);
    let vectors = index.codes.count();
    let dimensions = replica.log.head.model.as_ref().map_or(0, |model| model.dimensions);
    let names: foldhash::HashSet<_> = labels(Kind::Message)
        .filter_map(|label| Some((label.conversation.as_ref()?, &label.scope)))
        .collect();
    let failures: Vec<_> = index.receipts.iter().filter_map(|(_, call)| call.failure.as_ref()).collect();
    Stats {
        messages: labels(Kind::Message).map(|label| label.uses).sum(),
        facts: facts().filter(|fact| !has_ended(fact)).count(),
        ended_facts: facts().filter(|fact| has_ended(fact)).count(),
        conversations: names.len(),
        documents: labels(Kind::Document).map(|label| label.uses).sum(),
        passages: index.live_passages,
        vectors,
        segments: index.segments.len(),
        bytes: index.bytes + vectors as u64 * dimensions as u64,
        revision: replica.log.head.revision,
        model: replica.log.head.model.as_ref().map(|model| model.id.clone()),
        pending: PendingWork {
            embed: unembedded_count(replica, embedder),
            llm: llm.map_or_else(|| index.receipts.waiting_again(), |_| pending_llm_count(index, llm)),
        },
        failed: failures.len(),
        llm: replica.log.head.usage.total.clone(),
        errors: current_errors(replica, llm, failures.last().copied()),
    }
}

fn current_errors(
    replica: &Replica,
    llm: Option<&Settings>,
    last_failure: Option<&Error>,
) -> Vec<CurrentError> {
    let count = replica.index.damaged.len();
    let damage = (count > 0).then(|| {
        Error::new(
            Code::StorageDamaged,
            format!("{count} damaged records were left out. The rest are intact. Call `doctor`."),
        )
    });
    let eviction = replica.noticed.eviction.then(|| {
        Error::new(
            Code::StorageDamaged,
            "The store was evicted or removed, and began again. Import an export.",
        )
    });
    let unsealed = replica.log.head.resealing.as_ref().filter(|_| !replica.log.head.deleted).map(|_| {
        let cause = "Not all of the store is encrypted with this key yet. If it is full, make room, and open it again.";
        Error::new(Code::StorageFull, cause)
    });
    let capped = over_cap(replica, llm, &replica.log.head.usage, 1)
        .filter(|_| pending_llm_count(&replica.index, llm) > 0);
    let obstacle = llm_obstacle(replica, llm);
    let all = [
        (ErrorSource::Llm, capped.as_ref()),
        (ErrorSource::Storage, damage.as_ref()),
        (ErrorSource::Storage, eviction.as_ref()),
        (ErrorSource::Storage, unsealed.as_ref()),
        (ErrorSource::Llm, obstacle.as_ref()),
        (ErrorSource::Llm, last_failure),
    ];
    let found = all.into_iter().filter_map(|(source, error)| Some((source, error?)));
    found
        .map(|(source, error)| CurrentError { source, code: error.code, message: error.message.clone() })
        .collect()
}
