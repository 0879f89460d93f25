//! One handle's copy of a memory: the log, and the index that is kept up to date with it.
//!
//! A command that reads takes a `&Replica`, or only its index. One that writes takes a `&mut Replica`, and commits a
//! transaction through it.

use super::Index;
use super::entry::Entry;
use crate::error::{Code, Error, Result};
use crate::ids::{Ids, Seq};
use crate::log::table::{Row, Table, unframe};
use crate::log::{Committed, Log, Transaction};
use crate::record::Record;
use crate::record::history::{Action, Actor, Event};
use crate::time::{Time, TimeZone};

pub struct Replica {
    pub log: Log,
    pub index: Index,
    /// The index is up to date with the log's head. Otherwise the next command loads it anew.
    pub loaded: bool,
    /// The head's count of deletions when this handle first read it.
    pub deletions: Option<u32>,
    pub noticed: Noticed,
    /// Tells this handle from the others, in leases.
    pub name: String,
    pub ids: Ids,
    pub zone: Box<dyn TimeZone>,
    /// The time of the running command.
    pub now: Time,
}

/// Changes to the store that this handle did not make.
#[derive(Default)]
pub struct Noticed {
    /// Another handle may have changed records since the host last asked.
    pub records: bool,
    /// The head vanished, as when a browser evicts the site's data.
    pub eviction: bool,
}

impl Replica {
    /// `deletions` is that of an earlier handle which this one replaces.
    pub fn new(mut ids: Ids, zone: Box<dyn TimeZone>, deletions: Option<u32>) -> Self {
        Self {
            log: Log::default(),
            index: Index::default(),
            loaded: false,
            deletions,
            noticed: Noticed::default(),
            name: ids.token(),
            ids,
            zone,
            now: Time::default(),
        }
    }

    pub fn transaction(&self) -> Transaction {
        self.log.transaction()
    }

    /// Rows reach the index only once they are stored.
    pub async fn commit(&mut self, transaction: Transaction) -> Result<()> {
        let Committed::Whole { rows, wipes, changes_model, leftovers } =
            self.log.commit(transaction, &mut self.ids).await?
        else {
            self.loaded = false;
            return Ok(());
        };
        if wipes {
            self.index = Index::default();
        } else if changes_model {
            self.index.change_model(self.log.head.model.as_ref());
        }
        for (row, value) in rows {
            match value {
                Some(value) => self.index.put(row, Some(&value), &*self.zone),
                None => self.index.remove(row),
            }
        }
        self.index.prune_vocabulary();
        leftovers.map_or(Ok(()), Err)
    }

    /// An event of the commit that is being prepared.
    pub fn event(&self, change: u32, by: Actor, action: Action) -> Event {
        Event { change, revision: self.log.head.revision + 1, at: self.now, by, action }
    }

    /// Must come before [`Index::was_erased`](crate::index::Index::was_erased).
    pub async fn load_tombstones(&mut self) -> Result<()> {
        if self.index.tombstones.is_none() {
            self.index.tombstones = Some(self.log.tombstones_in(0..u32::MAX).await?.into_iter().collect());
        }
        Ok(())
    }

    pub fn entry(&self, id: &str) -> Result<&Entry> {
        self.index.find(id).ok_or_else(|| {
            let id = &id[..id.floor_char_boundary(100)];
            Error::new(
                Code::NotFound,
                format!("There is no record with the id {id:?}. It may have been erased."),
            )
        })
    }

    /// Reads records. One that another handle has just erased or rewritten is left out.
    pub async fn records(&self, seqs: &[Seq]) -> Result<Vec<(&Entry, Record)>> {
        let rows: Vec<_> = seqs.iter().map(|seq| Row(Table::Record, seq.0)).collect();
        let found = seqs.iter().zip(self.log.port.rows(&rows).await?).filter_map(|(seq, framed)| {
            let (entry, record) = (self.index.get(*seq)?, Record::decode(unframe(&framed?)?)?);
            (*entry.id == record.id && entry.version == record.version).then_some((entry, record))
        });
        Ok(found.collect())
    }

    /// Reads records that the command cannot do without. If one is missing, either this handle is stale or the row is
    /// damaged. In both cases the index is corrected and the command runs again.
    pub async fn required_records(&mut self, seqs: &[Seq]) -> Result<Vec<Record>> {
        let found: Vec<_> = self.records(seqs).await?.into_iter().map(|(_, record)| record).collect();
        if found.len() == seqs.len() {
            return Ok(found);
        }
        if self.log.read_head().await?.1 == self.log.head_bytes {
            self.verify(seqs).await?;
        }
        self.log.stale = true;
        Err(Error::new(Code::StorageDamaged, "The store does not return a record that it holds."))
    }

    pub async fn required_record(&mut self, seq: Seq) -> Result<Record> {
        Ok(self.required_records(&[seq]).await?.remove(0))
    }

    /// A record with the changes that a transaction has made to it so far.
    pub async fn record_in(&mut self, transaction: &Transaction, seq: Seq) -> Result<Record> {
        match transaction.record(seq) {
            Some(record) => Ok(record),
            None => self.required_record(seq).await,
        }
    }
}
