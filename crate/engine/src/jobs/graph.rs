//! The graph lane: seals passages into an HNSW segment whenever there are enough that need one.

use super::NextJob;
use super::lease::Lane;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::store::table::{Row, Table};

/// While more records than this wait for vectors, each batch would change the sample on which signs are tried.
const BACKLOG: usize = 256;

impl Engine {
    pub(super) fn wants_graph(&self) -> bool {
        self.has_own_vectors()
            && self.index.unembedded.len() <= BACKLOG
            && self.index.unsealed() >= self.segment_size
            && !self.index.signs_serve()
    }

    pub(super) fn next_graph_job(&mut self) -> (NextJob, Vec<u8>) {
        if !self.wants_graph() {
            return (NextJob::Idle, Vec::new());
        }
        let (members, data) = self.index.next_segment(self.segment_size);
        self.jobs.graph = Some(members);
        (NextJob::Graph, data)
    }

    pub(super) async fn finish_graph_job(&mut self, graph: &[u8]) -> Result<()> {
        let unchanged =
            |members: &Vec<_>| members.iter().all(|member| self.index.unsealed_slot(*member).is_some());
        if self.has_own_vectors() && self.jobs.graph.as_ref().is_some_and(unchanged) {
            if self.index.read_segment(graph).is_none() {
                return Err(Error::new(Code::Internal, "The data is not the graph of this job."));
            }
            let mut transaction = self.holding(Lane::Graph);
            self.index
                .stray_segments
                .iter()
                .for_each(|number| transaction.remove(Row(Table::Graph, *number)));
            let number = transaction.head.take_number();
            transaction.put(Row(Table::Graph, number), graph.to_vec());
            self.commit(transaction).await?;
        }
        self.jobs.graph = None;
        Ok(())
    }
}
