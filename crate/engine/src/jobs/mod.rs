//! Background work. The host pulls a job, performs it and hands back the result.
//!
//! No queue is stored. A job is the gap between the records and what has been made from them, so it
//! is as durable as they are and can hold no text. A result commits only if its inputs are unchanged.

pub mod backlog;
pub mod embed;
mod hnsw;
pub mod lease;
pub mod llm;
pub mod snapshot;

use backlog::Backlog;
use embed::{EmbedJob, finish_embed_job, next_embed_job, wants_embedding};
use hnsw::{finish_hnsw_job, next_hnsw_job, wants_hnsw};
use lease::{Lane, leased_elsewhere, release_lease, take_lease};
use llm::answer::finish_llm_job;
use llm::{LlmLane, Pace, next_llm_job, pending_llm_count};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::facts::settings::Settings;
use crate::index::hnsw::Member;
use crate::index::{Embedding, Replica};
use crate::llm::{LlmCall, LlmReply};
use crate::record::Place;

/// This handle's jobs in flight, and what decides the next ones.
#[derive(Default)]
pub struct Jobs {
    /// The identity of the store that the jobs are about.
    identity: String,
    /// The passages in one HNSW segment.
    segment_size: usize,
    /// Where the user is reading. The passages around it get their vectors first.
    pub focus: Option<Place>,
    embed: Option<EmbedJob>,
    refused: embed::Refused,
    pub backlog: Backlog,
    hnsw: Option<Vec<Member>>,
    pub llm: LlmLane,
    /// This handle has seen the store use its model, so another model there is someone's later choice.
    model_adopted: bool,
    /// The store had no room for a snapshot.
    store_is_full: bool,
}

impl Jobs {
    pub fn new(segment_size: usize) -> Self {
        Self { segment_size, ..Self::default() }
    }

    /// Drops the jobs in flight if the store has a new identity, in which their numbers mean other records.
    pub fn follow(&mut self, identity: &str) {
        if self.identity != identity {
            *self = Self {
                identity: identity.to_owned(),
                focus: self.focus.take(),
                ..Self::new(self.segment_size)
            };
        }
    }
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "status", rename_all = "camelCase")]
pub enum NextJob {
    Idle,
    /// Ask again after this long, or after a write.
    Wait {
        ms: i64,
    },
    /// The lane cannot go on for now.
    Blocked {
        #[cfg_attr(feature = "ts", ts(as = "crate::error::Failure"))]
        error: Error,
        #[cfg_attr(feature = "ts", ts(optional))]
        ms: Option<i64>,
    },
    Embed {
        texts: Vec<String>,
        /// How many records wait for vectors, these included.
        pending: usize,
    },
    /// The output's data is the input of `build_graph`.
    Graph,
    Llm {
        call: LlmCall,
    },
}

/// A job of the graph lane comes with its input. `vectors` is `false` when nothing should wait for any.
pub async fn next_job(
    replica: &mut Replica,
    embedder: &Embedding,
    llm: Option<&Settings>,
    jobs: &mut Jobs,
    lane: Lane,
    pace: Pace,
    vectors: bool,
) -> Result<(NextJob, Vec<u8>)> {
    let waits = match lane {
        Lane::Embed => wants_embedding(replica, embedder),
        Lane::Graph => wants_hnsw(replica, embedder, jobs).await?,
        Lane::Llm => pending_llm_count(&replica.index, llm) > 0,
    };
    if let Some(ms) = leased_elsewhere(replica, lane).filter(|_| waits) {
        return Ok((NextJob::Wait { ms }, Vec::new()));
    }
    let (job, data) = match lane {
        Lane::Embed => (next_embed_job(replica, embedder, jobs, pace == Pace::Flush).await?, Vec::new()),
        Lane::Graph => next_hnsw_job(replica, embedder, jobs).await?,
        Lane::Llm => (next_llm_job(replica, embedder, llm, jobs, pace, vectors).await?, Vec::new()),
    };
    match job {
        NextJob::Embed { .. } | NextJob::Graph | NextJob::Llm { .. } => take_lease(replica, lane).await?,
        _ => release_lease(replica, lane).await?,
    }
    Ok((job, data))
}

/// What the host hands back for a job.
pub struct Made<'a> {
    pub reply: Option<LlmReply>,
    /// Vectors, or a segment.
    pub data: &'a [u8],
    /// The positions of the texts that the embedder failed on.
    pub refused: Vec<usize>,
}

pub async fn finish_job(
    replica: &mut Replica,
    embedder: &Embedding,
    llm: Option<&Settings>,
    jobs: &mut Jobs,
    lane: Lane,
    Made { reply, data, refused }: Made<'_>,
) -> Result<()> {
    match (lane, reply) {
        (Lane::Embed, _) => finish_embed_job(replica, embedder, jobs, data, &refused).await,
        (Lane::Graph, _) => finish_hnsw_job(replica, embedder, jobs, data).await,
        (Lane::Llm, Some(reply)) => finish_llm_job(replica, llm, jobs, &reply).await,
        (Lane::Llm, None) => Err(Error::invalid("reply: an LLM job needs one.")),
    }
}
