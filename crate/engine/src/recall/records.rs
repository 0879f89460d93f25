//! The records that one command has read, so that it reads none twice.

use foldhash::HashMap;
use itertools::Itertools;

use crate::error::Result;
use crate::ids::Seq;
use crate::index::Replica;
use crate::record::Record;

pub struct Records<'a> {
    pub replica: &'a Replica,
    read: HashMap<Seq, Record>,
}

impl<'a> Records<'a> {
    pub fn new(replica: &'a Replica) -> Self {
        Self { replica, read: HashMap::default() }
    }

    pub async fn fetch(&mut self, seqs: Vec<Seq>) -> Result<()> {
        let unread: Vec<_> =
            seqs.into_iter().filter(|seq| !self.read.contains_key(seq)).sorted_unstable().dedup().collect();
        if !unread.is_empty() {
            let records = self.replica.records(&unread).await?;
            self.read.extend(records.into_iter().map(|(entry, record)| (entry.seq, record)));
        }
        Ok(())
    }

    /// `None` if it was not fetched, is damaged, or has just been erased by another handle.
    pub fn get(&self, seq: Seq) -> Option<&Record> {
        self.read.get(&seq)
    }
}
