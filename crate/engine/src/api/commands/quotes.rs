//! Erasing the copies that an agent has stored of what it read from its memory.

use std::collections::BTreeSet;

use super::erasure::Erasure;
use crate::error::Result;
use crate::ids::Seq;
use crate::index::Replica;
use crate::log::Transaction;
use crate::log::table::{Row, Table};
use crate::record::content::quotes;

/// Empties every result of the memory's tools that is newer than one of these records, since any of them may quote
/// it. The model can look again. Returns the messages that changed.
pub async fn erase_quotes(
    replica: &mut Replica,
    doomed: &BTreeSet<Seq>,
    erasure: &Erasure,
    transaction: &mut Transaction,
) -> Result<Vec<Seq>> {
    let firsts = [doomed, &erasure.rewritten, &erasure.emptied].map(BTreeSet::first);
    let Some(oldest) = firsts.into_iter().flatten().min() else {
        return Ok(Vec::new());
    };
    let newer = replica.index.entries().rev().take_while(|entry| entry.seq > *oldest);
    let quoting: Vec<_> = newer
        .filter(|entry| entry.text.quotes_memory && !doomed.contains(&entry.seq))
        .map(|entry| entry.seq)
        .collect();
    for seq in &quoting {
        let mut record = replica.record_in(transaction, *seq).await?;
        quotes::remove_all(&mut record);
        record.raise_version();
        transaction.put_record(*seq, &record);
        transaction.goes_if_full.push(Row(Table::Record, seq.0));
    }
    Ok(quoting)
}
