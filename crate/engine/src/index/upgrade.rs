//! Rewrites the rows of a store of format 1, or of one that has a new key, a run of them in each commit.
//!
//! An old row reads the same before and after, so a kill or a full disk between two commits costs nothing. The first
//! commit gives the head the new format, and a handle of the old release writes no more.

use super::apply::put_row;
use super::{Replica, Transaction};
use crate::error::{Code, Result};
use crate::ids::Seq;
use crate::json::to_json;
use crate::log::format1::{self, Upgrade};
use crate::log::table::{Row, Table, unframe};

/// The most that one commit rewrites, unless a single record is larger.
const ROWS: u32 = 1_024;
const BYTES: u32 = 1 << 20;

impl Replica {
    /// If the store is full, the rest waits for the next time that it is opened.
    pub async fn upgrade(&mut self) -> Result<()> {
        loop {
            let head = &self.log.head;
            let transaction = match head.upgrade {
                Some(upgrade) => self.next_step(upgrade).await?,
                // A write would bring a deleted user back.
                None if head.resealing.is_some() && !head.deleted => {
                    let mut transaction = self.transaction();
                    self.log.reseal_some(&mut transaction).await?;
                    transaction
                }
                None => break,
            };
            match self.commit(transaction).await {
                Err(error) if error.code == Code::StorageFull => break,
                outcome => outcome?,
            }
        }
        Ok(())
    }

    async fn next_step(&self, upgrade: Upgrade) -> Result<Transaction> {
        let (index, mut transaction) = (&self.index, self.transaction());
        let (mut end, mut bytes) = (upgrade.next, 0_u32);
        while end < upgrade.next.saturating_add(ROWS) && bytes < BYTES {
            bytes = bytes.saturating_add(index.get(Seq(end)).map_or(0, |entry| entry.bytes));
            end += 1;
        }
        let numbers = upgrade.next..end;

        let mut upgrade_record = |number, framed: &[u8]| {
            let (seq, old) = (Seq(number), unframe(framed).filter(|row| format1::is_old_record(row)));
            let Some(row) = old.and_then(|old| index.record_row(seq, old)) else { return };
            if format1::reads_otherwise(row.first()) {
                transaction.remove(Row(Table::Vectors, number));
                index.segments_with(seq).for_each(|segment| transaction.remove(Row(Table::Hnsw, segment)));
            }
            put_row(seq, row, &mut transaction);
        };
        self.log.port.each_row(Table::Record, numbers.clone(), &mut upgrade_record).await?;

        let mut upgrade_receipt = |number, framed: &[u8]| {
            let old = unframe(framed).filter(|row| format1::is_old_receipt(row));
            if let Some(receipt) = old.and_then(|old| index.receipt_row(number, old)) {
                transaction.put(Row(Table::Receipt, number), to_json(&receipt).into_bytes());
            }
        };
        self.log.port.each_row(Table::Receipt, numbers.clone(), &mut upgrade_receipt).await?;

        transaction.erasures = format1::tombstones(&self.log, numbers.clone()).await?;
        let mut remove = |number, _: &[u8]| transaction.remove(Row(Table::OldTombstone, number));
        self.log.port.each_row(Table::OldTombstone, numbers, &mut remove).await?;

        let is_done = end > transaction.head.next_record.max(transaction.head.next_number);
        transaction.head.upgrade = (!is_done).then_some(Upgrade { next: end, ..upgrade });
        Ok(transaction)
    }
}
