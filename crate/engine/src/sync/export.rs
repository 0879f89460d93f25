//! `export`, a page of lines at a time.

use std::collections::BTreeSet;

use foldhash::HashMap;
use macro_rules_attribute::apply;

use super::markdown::markdown_page;
use super::{bad_cursor, cleared, lines};
use crate::error::Result;
use crate::ids::{OpId, Seq};
use crate::index::{Attached, Index, Replica, receipt_op};
use crate::json::{decode, to_json};
use crate::log::head::FORMAT;
use crate::log::operation::{EventOp, Operation, ReceiptOp, Ref};
use crate::log::record_row::{RecordRow, Stored};

const PAGE_BYTES: usize = 1 << 20;

#[apply(choice)]
pub enum ExportFormat {
    Jsonl,
    Markdown,
}

#[apply(input)]
pub struct ExportOptions {
    /// By default "jsonl", which `import` restores. "markdown" is for people to read.
    pub format: Option<ExportFormat>,
    /// Encrypts the export with the memory's key, which `import` then needs.
    pub encrypt: Option<bool>,
}

#[apply(output)]
pub struct ExportPage {
    pub lines: String,
    pub cursor: Option<String>,
}

/// The head's revision, next record and next number when the export began, and then how far it has come.
pub(super) type Position = [u32; 10];

pub async fn export(
    replica: &mut Replica,
    options: ExportOptions,
    cursor: Option<String>,
) -> Result<ExportPage> {
    let mut position = [0; 10];
    match &cursor {
        None => position[..3].copy_from_slice(&[
            replica.log.head.revision,
            replica.log.head.next_record,
            replica.log.head.next_number,
        ]),
        Some(cursor) => {
            let (identity, numbers) = cursor.split_at(cursor.find('[').unwrap_or(0));
            let numbers = decode::<Vec<u32>>(numbers.as_bytes());
            position = numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(bad_cursor)?;
            if identity != replica.log.head.identity {
                return Err(cleared());
            }
        }
    }
    let mut lines = String::new();
    let goes_on = if options.format == Some(ExportFormat::Markdown) {
        markdown_page(replica, &mut position, &mut lines).await?
    } else {
        if cursor.is_none() {
            lines = format!("{{\"purrsist\":{FORMAT}}}\n");
        }
        operations_page(replica, &mut position, &mut lines).await?
    };
    Ok(ExportPage {
        lines,
        cursor: goes_on.then(|| replica.log.head.identity.clone() + &to_json(&position.to_vec())),
    })
}

/// The first of these records that fill a page.
pub fn page_of(index: &Index, seqs: &mut dyn Iterator<Item = Seq>) -> Vec<Seq> {
    let (mut page, mut bytes) = (Vec::new(), 0);
    while let Some(seq) = seqs.next().filter(|_| bytes < PAGE_BYTES) {
        if let Some(outline) = index.entries.outline(seq) {
            page.push(seq);
            bytes += outline.size() as usize;
        }
    }
    page
}

/// Returns whether there is more. A record that turns out to be damaged leaves the index, and the command runs again
/// without it.
async fn operations_page(replica: &mut Replica, position: &mut Position, lines: &mut String) -> Result<bool> {
    let [
        revision,
        records_end,
        numbers_end,
        next_record,
        next_receipt,
        last_receipt,
        erasures_done,
        done @ ..,
    ] = position;
    let records_end = replica.log.head.next_record.min(*records_end);
    let mut events = Events::after(*done, *revision, &replica.index);
    let page = page_of(&replica.index, &mut (*next_record..records_end).map(Seq));
    let after = page.last().map_or(records_end, |last| last.0 + 1);
    let are_last = (after..records_end).all(|seq| !replica.index.has(Seq(seq)));
    let mut records = page.iter().copied().zip(replica.required_rows(&page).await?).peekable();

    while lines.len() < PAGE_BYTES && (are_last || records.peek().is_some()) {
        let record = records.peek().map(|(seq, row)| (*seq, row.additions[0].revision, row.first().receipt));
        // Events follow the records of their revision.
        if let Some(&next) = events.coming.first()
            && record.is_none_or(|(seq, revision, _)| next[0] < revision && next[2] < seq.0)
        {
            events.write_next(replica, done, lines).await?;
            continue;
        }
        // Receipts keep their order, and each stands directly before the records that it wrote.
        let index = &replica.index;
        let due =
            record.map_or(Some(*numbers_end), |(.., receipt)| index.receipts.row_of(receipt?)).unwrap_or(0);
        let unwritten = index.receipts.from(*next_receipt).find(|(.., receipt)| !receipt.is_import_lock());
        let own = || index.receipts.from(due).next().filter(|own| own.0 == due && due != *last_receipt);
        let next = unwritten.filter(|next| next.0 <= due).or_else(|| record.and_then(|_| own()));
        if let Some((row, op)) = next.map(|(row, op, _)| (row, op)) {
            if let Some(receipt) = exported_receipt(replica, row, op).await? {
                lines::write(&Operation::Receipt(receipt), record.map(|record| record.1), lines);
            }
            (*next_receipt, *last_receipt) = ((row + 1).max(*next_receipt), row);
        } else if let Some((seq, row)) = records.next() {
            write_additions(replica, seq, row, lines).await?;
            *next_record = seq.0 + 1;
        } else {
            for (_, erasure) in replica.log.erasures().await?.into_iter().skip(*erasures_done as usize) {
                if lines.len() >= PAGE_BYTES {
                    return Ok(true);
                }
                lines::write(&Operation::Erasure(erasure), None, lines);
                *erasures_done += 1;
            }
            *lines += &format!("{{\"type\":\"end\",\"damaged\":{}}}\n", replica.index.damaged.len());
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether a record is here or was erased, as against damaged. In the middle of a merge, an operation may still name an
/// erased record. It must keep that name, or the next device would not know to erase what came of it.
fn is_accounted_for(name: Ref, index: &Index) -> bool {
    index.resolve(name).is_some() || index.is_void(name.added)
}

/// The receipt in a row, without its damaged inputs.
async fn exported_receipt(replica: &mut Replica, row: u32, op: OpId) -> Result<Option<ReceiptOp>> {
    let (stored, index) = (replica.receipt_op(row).await?, &replica.index);
    let Some(receipt) = index.receipts.get(op) else { return Ok(None) };
    if stored.is_some() && receipt.inputs().all(|seq| index.get(seq).is_some()) {
        return Ok(stored);
    }
    let revised = index.receipts.revised(row).flatten();
    let known = ReceiptOp { revised, ..receipt_op(op, receipt, &|seq| Some(index.get(seq)?.name())) };
    replica.load_erasures().await?;
    Ok(stored.filter(|stored| stored.inputs().any(|name| replica.index.is_void(name.added))).or(Some(known)))
}

async fn write_additions(
    replica: &mut Replica,
    seq: Seq,
    mut row: RecordRow,
    lines: &mut String,
) -> Result<()> {
    let attached = Attached::of(seq, &mut row);
    for Stored { revision, op: mut addition, .. } in row.additions {
        if !attached.fill(replica, addition.contents()).await? {
            return Err(replica.lacks(&[seq]).await);
        }
        // A fact does without a damaged source. A summary that needs a damaged message is left out with it.
        if addition.named().any(|name| replica.index.resolve(name).is_none()) {
            replica.load_erasures().await?;
        }
        addition.sources.retain(|source| is_accounted_for(*source, &replica.index));
        if addition.named().all(|name| is_accounted_for(name, &replica.index)) {
            lines::write(&Operation::Addition(Box::new(addition)), Some(revision), lines);
        }
    }
    Ok(())
}

/// The revision and the number of a change, and the record that it befell.
type EventKey = [u32; 3];

/// The events of all records, in order. A record's row is read once, when its first event is due.
struct Events {
    /// For edits that are still in their page, this has a key that is no later than theirs.
    coming: BTreeSet<EventKey>,
    last_revision: u32,
    read: HashMap<EventKey, Vec<EventOp>>,
    attached: HashMap<Seq, Attached>,
}

impl Events {
    fn after(done: EventKey, last_revision: u32, index: &Index) -> Self {
        let mut coming = BTreeSet::new();
        for entry in index.with_events() {
            for numbers in entry.numbers().iter().filter(|numbers| numbers.revisions[0] <= last_revision) {
                let [first, last] =
                    [0, 1].map(|end| [numbers.revisions[end], numbers.changes[end], entry.seq.0]);
                coming.extend((last > done).then_some(first));
            }
        }
        Self { coming, last_revision, read: HashMap::default(), attached: HashMap::default() }
    }

    async fn write_next(
        &mut self,
        replica: &mut Replica,
        done: &mut EventKey,
        lines: &mut String,
    ) -> Result<()> {
        let Some(key) = self.coming.pop_first() else { return Ok(()) };
        let seq = Seq(key[2]);
        let Some(attached) = self.attached.get(&seq) else {
            let mut row = replica.unpaged_row(seq).await?;
            self.attached.insert(seq, Attached::of(seq, &mut row));
            for Stored { revision, change, op } in row.events {
                let key = [revision, change, seq.0];
                if key > *done && revision <= self.last_revision {
                    self.coming.insert(key);
                    self.read.entry(key).or_default().push(op);
                }
            }
            return Ok(());
        };
        for mut event in self.read.remove(&key).into_iter().flatten() {
            if !attached.fill(replica, event.action.contents()).await? {
                return Err(replica.lacks(&[seq]).await);
            }
            if event.action.other().is_none_or(|other| replica.index.resolve(other).is_some()) {
                lines::write(&Operation::Event(Box::new(event)), Some(key[0]), lines);
            }
            *done = key;
        }
        Ok(())
    }
}
