//! One handle's copy of a memory: the log, and the index that is kept up to date with it.
//!
//! A command that reads takes a `&Replica`, or only its index. One that writes takes a `&mut Replica`, and commits a
//! transaction through it.

use std::cell::RefCell;

use super::entry::Entry;
use super::touched::Touched;
use super::{Index, Transaction};
use crate::error::{Code, Error, Result};
use crate::ids::{Ids, Seq};
use crate::log::erasures::Erasures;
use crate::log::{Committed, Log};
use crate::record::history::{Action, Actor, Change, Event};
use crate::time::{Time, TimeZone};

pub struct Replica {
    pub log: Log,
    pub index: Index,
    /// The index is up to date with the log's head. Otherwise the next command loads it anew.
    pub loaded: bool,
    /// The head's count of deletions when this handle first read it.
    pub deletions: Option<u32>,
    pub noticed: Noticed,
    /// The records that the running command has written.
    pub touched: Touched,
    /// Tells this handle from the others, in leases.
    pub name: String,
    /// The same, in the ids of its operations.
    writer: u64,
    pub ids: Ids,
    pub zone: Box<dyn TimeZone>,
    /// The most bytes of records that a reply may have.
    pub reply_bytes: u64,
    /// The records that a read had to leave out. The next command finds out whether they are damaged.
    pub unreadable: RefCell<Vec<Seq>>,
    /// The time of the running command.
    pub now: Time,
}

/// Changes to the store that this handle did not make.
#[derive(Default)]
pub struct Noticed {
    /// The records that other handles have written since the host last asked.
    pub records: Touched,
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
            touched: Touched::default(),
            name: ids.token(),
            writer: ids.draw(),
            ids,
            zone,
            reply_bytes: u64::MAX,
            unreadable: RefCell::default(),
            now: Time::default(),
        }
    }

    pub fn transaction(&self) -> Transaction {
        Transaction::new(self.log.writes(), self.writer, self.now)
    }

    /// Rows reach the index only once they are stored.
    pub async fn commit(&mut self, transaction: Transaction) -> Result<()> {
        // Another handle added a record while this one caught up. A new record would be given the same number.
        if self.index.seq_limit() > self.log.head.next_record as usize {
            self.log.stale = true;
            return Err(Error::new(Code::StorageBusy, "Other handles kept writing first. Try again."));
        }
        let writes = self.apply(transaction).await?;
        let reloads = writes.reloads;
        let Committed::Whole { rows, wipes, changes_model, leftovers } =
            self.log.commit(writes, &mut self.ids).await?
        else {
            self.loaded = false;
            self.touched.note_all();
            return Ok(());
        };
        self.loaded &= !reloads;
        if wipes {
            self.index.empty();
            self.touched.note_all();
        } else if changes_model {
            self.index.change_model(self.log.head.model.as_ref());
        }
        for (row, value) in rows {
            self.touched.note(row, &self.index);
            match value {
                Some(value) => self.index.put(row, Some(&value), &*self.zone),
                None => self.index.remove(row),
            }
            self.touched.note(row, &self.index);
        }
        self.index.settle(&*self.zone);
        leftovers.map_or(Ok(()), Err)
    }

    /// An event of the commit that is being prepared.
    pub fn event(&self, change: Change, by: Actor, action: Action) -> Event {
        Event { change, revision: self.log.head.revision + 1, at: self.now, by, action }
    }

    /// Must come before any use of [`Index::erasures`].
    pub async fn load_erasures(&mut self) -> Result<()> {
        if self.index.erasures.is_none() {
            let mut erasures = Erasures::default();
            self.log.erasures().await?.iter().for_each(|(_, erasure)| erasures.add(erasure));
            self.index.erasures = Some(erasures);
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
}
