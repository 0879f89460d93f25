//! Background work. The host pulls a job, performs it and hands back the result.
//!
//! No queue is stored. A job is the gap between the records and what has been made from them, so it
//! is as durable as they are and can hold no text. A result commits only if its inputs are unchanged.

mod backlog;
mod backoff;
pub mod embed;
mod graph;
pub mod lease;
pub mod llm;
mod snapshot;
pub mod usage;

use serde::{Deserialize, Serialize};

use crate::engine::{Engine, Output, reply};
use crate::error::{Error, Result};
use crate::index::graph::Member;
use crate::llm::{LlmCall, LlmReply};
use backlog::Backlog;
use embed::EmbedJob;
use lease::Lane;
use llm::{LlmLane, Pace};

/// This handle's jobs in flight.
pub struct Jobs {
    holder: String,
    embed: Option<EmbedJob>,
    pub backlog: Backlog,
    graph: Option<Vec<Member>>,
    pub llm: LlmLane,
    /// This handle has seen the store use its model, so another model there is someone's later choice.
    model_adopted: bool,
    /// The store had no room for a snapshot.
    store_is_full: bool,
}

impl Jobs {
    pub fn new(holder: String) -> Self {
        Self {
            holder,
            embed: None,
            backlog: Backlog::default(),
            graph: None,
            llm: LlmLane::default(),
            model_adopted: false,
            store_is_full: false,
        }
    }

    /// The store has a new identity, in which the numbers of jobs in flight mean other records.
    pub fn start_afresh(&mut self) {
        *self = Self::new(std::mem::take(&mut self.holder));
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
        #[cfg_attr(feature = "ts", ts(as = "crate::Failure"))]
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobArgs {
    lane: Lane,
    #[serde(default)]
    flush: bool,
    /// The memory is closing, so no new extraction begins.
    #[serde(default)]
    closing: bool,
    /// `false` when the embedder has failed, so that nothing waits for vectors.
    vectors: Option<bool>,
    reply: Option<LlmReply>,
}

impl Engine {
    pub(crate) async fn next_job(&mut self, args: JobArgs) -> Result<Output> {
        let lane = args.lane;
        let waits = match lane {
            Lane::Embed => self.wants_embedding(),
            Lane::Graph => self.wants_graph(),
            Lane::Llm => self.pending_llm_count() > 0,
        };
        if let Some(ms) = self.leased_elsewhere(lane).filter(|_| waits) {
            return reply(NextJob::Wait { ms });
        }
        let (job, data) = match lane {
            Lane::Embed => (self.next_embed_job().await?, Vec::new()),
            Lane::Graph => self.next_graph_job(),
            Lane::Llm => {
                let pace = match (args.flush, args.closing) {
                    (true, _) => Pace::Flush,
                    (_, true) => Pace::Closing,
                    _ => Pace::WhenDue,
                };
                (self.next_llm_job(pace, args.vectors != Some(false)).await?, Vec::new())
            }
        };
        match job {
            NextJob::Embed { .. } | NextJob::Graph | NextJob::Llm { .. } => self.hold(lane).await?,
            _ => self.release(lane).await?,
        }
        Ok(Output { data, ..reply(job)? })
    }

    pub(crate) async fn finish_job(&mut self, args: JobArgs, data: &[u8]) -> Result<()> {
        match (args.lane, args.reply) {
            (Lane::Embed, _) => self.finish_embed_job(data).await,
            (Lane::Graph, _) => self.finish_graph_job(data).await,
            (Lane::Llm, Some(reply)) => self.finish_llm_job(&reply).await,
            (Lane::Llm, None) => Err(Error::invalid("reply: an LLM job needs one.")),
        }
    }

    pub(crate) async fn renew_job(&mut self, args: JobArgs) -> Result<()> {
        self.hold(args.lane).await
    }

    pub(crate) async fn drop_job(&mut self, args: JobArgs) -> Result<()> {
        self.release(args.lane).await
    }
}
