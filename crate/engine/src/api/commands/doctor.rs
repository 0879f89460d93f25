//! `doctor`: reads every row of the store, says what is damaged, and has what is derived made again.

use macro_rules_attribute::apply;

use crate::error::Result;
use crate::ids::Seq;
use crate::index::{Index, Replica};
use crate::log::format1::{self, Upgrade};
use crate::log::head::Head;
use crate::log::table::{Row, Table, unframe};
use crate::log::{erasures, snapshot};

#[apply(input)]
pub struct DoctorOptions {
    /// Has damaged vectors and indexes made again. It removes no record.
    pub repair: Option<bool>,
    /// Repairs, and also erases the records that cannot be read.
    pub discard: Option<bool>,
}

#[apply(output)]
pub struct Diagnosis {
    /// No problem is left.
    pub ok: bool,
    /// How many records are intact.
    pub records: usize,
    pub problems: Vec<StoreProblem>,
}

#[apply(output)]
pub struct StoreProblem {
    pub what: StorePart,
    pub count: usize,
    pub repaired: bool,
    pub message: String,
}

#[apply(choice)]
pub enum StorePart {
    Head,
    Records,
    Vectors,
    Indexes,
    Receipts,
    Tombstones,
}

const PARTS: [(StorePart, &[Table], &str); 6] = [
    (StorePart::Head, &[], "The head is unreadable. A repair makes it again from the records."),
    (
        StorePart::Records,
        &[Table::Record],
        "Records are unreadable. Importing an older export brings them back, and `discard` erases what is left of them.",
    ),
    (
        StorePart::Vectors,
        &[Table::Vectors, Table::Word],
        "Vectors are damaged. A repair has them made again.",
    ),
    (
        StorePart::Indexes,
        &[Table::Hnsw, Table::RecordSnapshot, Table::TailSnapshot, Table::VectorsSnapshot, Table::Log],
        "Snapshots or indexes are damaged. A repair has them made again.",
    ),
    (
        StorePart::Receipts,
        &[Table::Receipt],
        "Receipts of LLM calls are damaged, so those calls are made again.",
    ),
    (
        StorePart::Tombstones,
        &[Table::Erasure, Table::OldTombstone],
        "Tombstones are damaged, so an import could bring erased records back.",
    ),
];

/// What reading all rows has shown.
#[derive(Default)]
struct Survey {
    records: usize,
    damaged: Vec<Row>,
    /// The records whose parts are still to be read.
    with_parts: Vec<Row>,
    has_old_rows: bool,
    /// A head whose counters are past every number in use.
    least: Head,
}

impl Survey {
    /// Whether the row is sound.
    fn read(&mut self, Row(table, number): Row, framed: &[u8], index: &Index) -> bool {
        if !Row(table, number).is_possible() {
            return false;
        }
        let Head { next_record, next_number, revision, clock, .. } = &mut self.least;
        let raise = |counter: &mut u32, least: u32| *counter = least.max(*counter);
        match table {
            Table::Record | Table::OldTombstone => raise(next_record, number.saturating_add(1)),
            Table::Word | Table::Receipt | Table::Hnsw => raise(next_number, number),
            Table::Log | Table::Erasure => raise(revision, number),
            _ => {}
        }
        let Some(value) = unframe(framed) else { return false };
        let latest = match table {
            Table::Record => index.record_row(Seq(number), value).and_then(|row| {
                self.has_old_rows |= format1::is_old_record(value);
                self.with_parts.extend((row.bytes_apart() > 0).then_some(Row(table, number)));
                row.numbers().for_each(|numbers| raise(next_number, numbers.changes[1]));
                let latest = row.latest_op();
                raise(revision, index.record_of(row)?.revision);
                self.records += 1;
                Some(latest)
            }),
            Table::Receipt => {
                index.receipt_row(number, value).map(|receipt| receipt.revised.unwrap_or(receipt.op))
            }
            Table::Erasure => {
                erasures::decode(value).map(|row| row.iter().map(|it| it.op).max().unwrap_or_default())
            }
            _ => Some(Default::default()),
        };
        self.has_old_rows |=
            table == Table::OldTombstone || table == Table::Receipt && format1::is_old_receipt(value);
        *clock = latest.map_or(0, |op| op.clock).max(*clock);
        latest.is_some()
    }
}

/// It trusts neither the index nor the snapshots, which can hide a damaged record.
pub async fn doctor(replica: &mut Replica, options: Option<DoctorOptions>) -> Result<Diagnosis> {
    let options = options.unwrap_or_default();
    let discards = options.discard == Some(true);
    let repairs = discards || options.repair == Some(true);
    let head_bytes = replica.log.port.head().await?;
    let headless = match replica.catch_up().await {
        Err(error) if error == Head::unreadable() => Some(error),
        outcome => outcome.map(|()| None)?,
    };
    let Survey { records, damaged, mut least, has_old_rows, .. } = survey(replica).await?;
    // With no record of ours in it, the store may be another program's.
    if let (Some(error), 0) = (&headless, records) {
        return Err(error.clone());
    }

    let (headless, mut problems) = (headless.is_some(), Vec::new());
    for (what, tables, message) in PARTS {
        let count = damaged.iter().filter(|row| tables.contains(&row.0)).count()
            + usize::from(what == StorePart::Head && headless);
        let repaired = if what == StorePart::Records { discards } else { repairs };
        problems.extend((count > 0).then(|| StoreProblem { what, count, repaired, message: message.into() }));
    }
    if repairs && !problems.is_empty() {
        if headless {
            least.upgrade = has_old_rows.then(|| Upgrade::of(replica.name.as_bytes()));
            replica.log.doubt_keys(&mut least);
            (replica.log.head, replica.log.head_bytes) = (least, head_bytes);
        }
        repair(replica, &damaged, discards).await?;
    }
    Ok(Diagnosis { ok: problems.iter().all(|problem| problem.repaired), records, problems })
}

async fn survey(replica: &Replica) -> Result<Survey> {
    let (mut survey, mut suspects) = (Survey::default(), Vec::new());
    for &table in PARTS.iter().flat_map(|part| part.1) {
        let mut visit = |number, framed: &[u8]| {
            let row = Row(table, number);
            suspects.extend((!survey.read(row, framed, &replica.index)).then_some(row));
        };
        replica.log.port.each_row(table, 0..u32::MAX, &mut visit).await?;
    }
    // Another handle may have rewritten a row between two pages of the scan.
    for row in suspects {
        let framed = replica.log.port.rows(&[row]).await?.pop().flatten();
        if !framed.is_some_and(|framed| survey.read(row, &framed, &replica.index)) {
            survey.damaged.push(row);
        }
    }
    for row in std::mem::take(&mut survey.with_parts) {
        let framed = replica.log.port.rows(&[row]).await?.pop().flatten();
        let Some(record) =
            framed.as_deref().and_then(unframe).and_then(|it| replica.index.record_row(Seq(row.1), it))
        else {
            continue;
        };
        // A part may have gone just now, together with the row that named it.
        if !replica.has_parts(Seq(row.1), record).await? && replica.log.port.rows(&[row]).await? == [framed] {
            survey.records -= 1;
            survey.damaged.push(row);
        }
    }
    Ok(survey)
}

/// The background jobs fill the gaps that this leaves.
async fn repair(replica: &mut Replica, damaged: &[Row], discards: bool) -> Result<()> {
    replica.loaded = false;
    let mut transaction = replica.transaction();
    (transaction.erases, transaction.reloads) = (true, true);
    // A relay may still have what is damaged here.
    transaction.head.sync.iter_mut().for_each(|sync| sync.is_tracked = false);
    for &row in damaged {
        if row.0 != Table::Record || discards {
            transaction.remove(row);
        }
        if row.0 == Table::Record {
            transaction.parts_of.extend(discards.then_some(row.1));
            transaction.remove(Row(Table::Vectors, row.1));
            snapshot::covering(row, &replica.log.head).for_each(|row| transaction.remove(row));
        }
    }
    replica.commit(transaction).await?;
    if discards {
        // Only a fresh index knows which words were the lost records' alone.
        replica.catch_up().await?;
        let mut transaction = replica.transaction();
        transaction.erases = true;
        replica.index.erase_words(&|_| true, &mut transaction);
        replica.commit(transaction).await?;
    }
    Ok(())
}
