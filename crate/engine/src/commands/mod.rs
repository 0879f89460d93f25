//! The commands that write, read and erase records. Search is in `recall`, background work in `jobs`.

pub mod add;
pub mod conversations;
mod damaged;
pub mod derive_again;
pub mod doctor;
pub mod documents;
pub mod erase;
pub mod erasure;
pub mod history;
pub mod import_records;
mod keep_facts;
mod quotes;
pub mod read;
pub mod remember;
pub mod revert;
pub mod stats;
pub mod update;
mod user;

use serde::Deserialize;

use crate::api::item::Item;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::record::Record;
use crate::store::Transaction;
use crate::store::table::{Row, Table, unframe};

/// The arguments of a command that takes an id.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ById {
    pub id: String,
}

/// The arguments of a command that takes only options.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WithOptions<T> {
    pub options: Option<T>,
}

impl Engine {
    pub(crate) fn entry(&self, id: &str) -> Result<&Entry> {
        self.index.find(id).ok_or_else(|| {
            let id = &id[..id.floor_char_boundary(100)];
            Error::new(
                Code::NotFound,
                format!("There is no record with the id {id:?}. It may have been erased."),
            )
        })
    }

    /// A record as a call that names it returns it.
    pub(crate) fn item(&self, record: &Record) -> Result<Item> {
        Ok(Item::with_content(&self.whole_view()?, self.entry(&record.id)?, record))
    }

    /// Reads records. One that another handle has just erased or rewritten is left out.
    pub(crate) async fn records(&self, seqs: &[Seq]) -> Result<Vec<(&Entry, Record)>> {
        let rows: Vec<_> = seqs.iter().map(|seq| Row(Table::Record, seq.0)).collect();
        let found = seqs.iter().zip(self.port.rows(&rows).await?).filter_map(|(seq, framed)| {
            let (entry, record) = (self.index.get(*seq)?, Record::decode(unframe(&framed?)?)?);
            (*entry.id == record.id && entry.version == record.version).then_some((entry, record))
        });
        Ok(found.collect())
    }

    /// Reads records that the command cannot do without. If one is missing, either this handle is
    /// stale or the row is damaged. Both are cured by learning it and running the command again.
    pub(crate) async fn required_records(&mut self, seqs: &[Seq]) -> Result<Vec<Record>> {
        let found: Vec<_> = self.records(seqs).await?.into_iter().map(|(_, record)| record).collect();
        if found.len() == seqs.len() {
            return Ok(found);
        }
        if self.read_head().await?.1 == self.head_bytes {
            self.verify(seqs).await?;
        }
        self.stale = true;
        Err(Error::new(Code::StorageDamaged, "The store does not return a record that it holds."))
    }

    pub(crate) async fn required_record(&mut self, seq: Seq) -> Result<Record> {
        Ok(self.required_records(&[seq]).await?.remove(0))
    }

    /// A record with the changes that a transaction has made to it so far.
    pub(crate) async fn record_in(&mut self, transaction: &Transaction, seq: Seq) -> Result<Record> {
        match transaction.record(seq) {
            Some(record) => Ok(record),
            None => self.required_record(seq).await,
        }
    }
}
