//! The graph lane: seals passages into an HNSW segment whenever there are enough that need one.

use super::embed::has_own_vectors;
use super::lease::{Lane, leased_transaction};
use super::{Jobs, NextJob};
use crate::error::{Code, Error, Result};
use crate::index::nearest::VectorIndex;
use crate::index::{Embedding, Replica};
use crate::log::table::{Row, Table};

/// While more records than this wait for vectors, each batch would change the sample on which signs are tried.
pub const BACKLOG: usize = 256;

pub async fn wants_hnsw(replica: &Replica, embedder: &Embedding, jobs: &Jobs) -> Result<bool> {
    let index = &replica.index;
    let has_enough = has_own_vectors(replica, embedder)
        && index.unembedded.len() <= BACKLOG
        && index.unsealed() >= jobs.segment_size;
    Ok(has_enough
        && match index.settings.vector_index {
            VectorIndex::Auto => !replica.try_signs().await?.is_some_and(|trial| trial.reliable),
            chosen => chosen == VectorIndex::Hnsw,
        })
}

pub async fn next_hnsw_job(
    replica: &Replica,
    embedder: &Embedding,
    jobs: &mut Jobs,
) -> Result<(NextJob, Vec<u8>)> {
    if !wants_hnsw(replica, embedder, jobs).await? {
        return Ok((NextJob::Idle, Vec::new()));
    }
    let (members, data) = replica.next_segment(jobs.segment_size).await?;
    // A segment of only some would leave enough for another job, for ever.
    if members.len() < jobs.segment_size {
        let error = Error::new(Code::StorageDamaged, "Some vectors are damaged. Call `doctor`.");
        return Ok((NextJob::Blocked { error, ms: None }, Vec::new()));
    }
    jobs.hnsw = Some(members);
    Ok((NextJob::Graph, data))
}

pub async fn finish_hnsw_job(
    replica: &mut Replica,
    embedder: &Embedding,
    jobs: &mut Jobs,
    graph: &[u8],
) -> Result<()> {
    let unchanged =
        |members: &Vec<_>| members.iter().all(|member| replica.index.unsealed_slot(*member).is_some());
    if has_own_vectors(replica, embedder) && jobs.hnsw.as_ref().is_some_and(unchanged) {
        if replica.index.read_segment(graph).is_none() {
            return Err(Error::new(Code::Internal, "The data is not the graph of this job."));
        }
        let mut transaction = leased_transaction(replica, Lane::Graph);
        replica.index.stray_segments.iter().for_each(|number| transaction.remove(Row(Table::Hnsw, *number)));
        let number = transaction.head.take_number();
        transaction.put(Row(Table::Hnsw, number), graph.to_vec());
        replica.commit(transaction).await?;
    }
    jobs.hnsw = None;
    Ok(())
}
