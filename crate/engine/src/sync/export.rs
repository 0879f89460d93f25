//! `export`, a page of lines at a time.

use macro_rules_attribute::apply;

use super::fields::{Draft, outward};
use super::markdown::markdown_page;
use super::{VERSION, bad_cursor, cleared, events};
use crate::error::Result;
use crate::ids::Seq;
use crate::index::{Index, Replica};
use crate::json::{parse, to_json};
use crate::record::receipt::Receipt;
use crate::record::{Body, Record};

pub(super) const PAGE_BYTES: usize = 1 << 20;
/// The tombstones among this many rows fit a page.
const ROWS: u32 = 1 << 14;

#[apply(choice)]
pub enum ExportFormat {
    Jsonl,
    Markdown,
}

#[apply(input)]
pub struct ExportOptions {
    /// By default "jsonl", which `import` restores. "markdown" is for people to read.
    pub format: Option<ExportFormat>,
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
    options: Option<ExportOptions>,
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
            let numbers = parse::<Vec<u32>>(numbers).ok();
            position = numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(bad_cursor)?;
            if identity != replica.log.head.identity {
                return Err(cleared());
            }
        }
    }
    let mut lines = String::new();
    let goes_on = if options.unwrap_or_default().format == Some(ExportFormat::Markdown) {
        markdown_page(replica, &mut position, &mut lines).await?
    } else {
        if cursor.is_none() {
            lines = format!("{{\"purrsist\":{VERSION}}}\n");
        }
        journal_page(replica, &mut position, &mut lines).await?
    };
    Ok(ExportPage {
        lines,
        cursor: goes_on.then(|| replica.log.head.identity.clone() + &to_json(&position.to_vec())),
    })
}

/// The first of these records that fill a page. One that turns out to be damaged leaves the index, and the
/// command runs again without it.
pub async fn page_of(
    replica: &mut Replica,
    seqs: &mut dyn Iterator<Item = Seq>,
) -> Result<Vec<(Seq, Record)>> {
    let (mut page, mut bytes) = (Vec::new(), 0);
    while let Some(seq) = seqs.next().filter(|_| bytes < PAGE_BYTES) {
        if let Some(entry) = replica.index.get(seq) {
            page.push(seq);
            bytes += entry.bytes as usize;
        }
    }
    let records = replica.required_records(&page).await?;
    Ok(page.into_iter().zip(records).collect())
}

/// Returns whether there is more.
async fn journal_page(replica: &mut Replica, position: &mut Position, lines: &mut String) -> Result<bool> {
    let [revision, records_end, numbers_end, next_record, next_receipt, last_receipt, next_erased, done @ ..] =
        position;
    let records_end = replica.log.head.next_record.min(*records_end);
    let mut changes = Vec::new();
    for entry in replica.index.entries() {
        let keys = entry.changes.iter().map(|&(change, revision)| [revision, change, entry.seq.0]);
        changes.extend(keys.filter(|key| key > done && key[0] <= *revision));
    }
    changes.sort();
    changes.dedup();
    let records = page_of(replica, &mut (*next_record..records_end).map(Seq)).await?;
    let after = records.last().map_or(records_end, |last| last.0.0 + 1);
    let are_last = (after..records_end).all(|seq| replica.index.get(Seq(seq)).is_none());
    let (mut records, mut changes) = (records.as_slice(), changes.as_slice());

    while lines.len() < PAGE_BYTES && (are_last || !records.is_empty()) {
        let record = records.first();
        // Events follow the records of their revision.
        if let [change, rest @ ..] = changes
            && record.is_none_or(|(seq, record)| change[0] < record.revision && change[2] < seq.0)
        {
            write_events(replica, *change, lines).await?;
            (*done, changes) = (*change, rest);
            continue;
        }
        // Receipts keep their order, and each stands directly before the records that it wrote.
        let index = &replica.index;
        let due = record.map_or(Some(*numbers_end), |(_, record)| record.receipt()).unwrap_or(0);
        let unwritten = index.receipts.from(*next_receipt).find(|(_, receipt)| !receipt.is_import_lock());
        let own = || index.receipts.from(due).next().filter(|own| own.0 == due && due != *last_receipt);
        if let Some((number, receipt)) =
            unwritten.filter(|next| next.0 <= due).or_else(|| record.and_then(|_| own()))
        {
            let mut draft = receipt_draft(number, receipt.clone(), index);
            draft.set("revision", record.map(|(_, record)| record.revision).into());
            write(draft, index, lines);
            (*next_receipt, *last_receipt) = ((number + 1).max(*next_receipt), number);
        } else if let Some((seq, record)) = record {
            write(record_draft(*seq, record, index), index, lines);
            (*next_record, records) = (seq.0 + 1, &records[1..]);
        } else if *next_erased < records_end {
            let rows = *next_erased..next_erased.saturating_add(ROWS);
            *next_erased = rows.end;
            for (hash, _) in replica.log.tombstones_in(rows).await? {
                *lines += &format!("{{\"type\":\"erased\",\"hash\":\"{hash:016x}\"}}\n");
            }
        } else {
            *lines += &format!("{{\"type\":\"end\",\"damaged\":{}}}\n", index.damaged.len());
            return Ok(false);
        }
    }
    Ok(true)
}

async fn write_events(
    replica: &mut Replica,
    [revision, change, seq]: [u32; 3],
    lines: &mut String,
) -> Result<()> {
    let seq = Seq(seq);
    // The index has a fact's history, unless there are edits in it.
    let count = replica.index.get(seq).map_or(0, |entry| entry.changes.len());
    let history = match replica.index.fact(seq).filter(|fact| fact.history.len() == count) {
        Some(fact) => fact.history.clone(),
        None => replica.required_record(seq).await?.history,
    };
    for (n, event) in history.iter().enumerate() {
        if (event.revision, event.change) == (revision, change) {
            write(events::draft(seq, &history, n), &replica.index, lines);
        }
    }
    Ok(())
}

/// A line that cannot do without a damaged record is left out with it.
fn write(draft: Draft, index: &Index, lines: &mut String) {
    if let Some(line) = outward(draft.0, &|seq| Some(index.get(seq)?.id.to_string())) {
        lines.extend([to_json(&line).as_str(), "\n"]);
    }
}

fn record_draft(seq: Seq, record: &Record, index: &Index) -> Draft {
    let is_here = |seq: &Seq| index.get(*seq).is_some();
    // The first of an exchange or a section may be gone. Then the first that is left stands for it.
    let group = |first: Seq| match index.get(seq) {
        Some(entry) if !is_here(&first) => index.threads.before(entry).fold(seq, Seq::min).0,
        _ => first.0,
    };
    let mut draft = Draft::of(record.kind().as_str());
    draft.add(record);
    // The fields of its body, which is an object of one key, stand beside its own.
    let body =
        draft.0.get_mut("body").and_then(|body| body.as_object_mut()?.values_mut().next()?.as_object_mut());
    for (name, value) in body.map(std::mem::take).unwrap_or_default() {
        draft.set(&name, value);
    }
    draft.set("receipt", record.receipt().into());
    match &record.body {
        Body::Message(message) => draft.set("exchange", message.exchange.map(group).into()),
        Body::Document(excerpt) => draft.set("section", group(excerpt.section).into()),
        Body::Fact(fact) => {
            if !fact.sources.iter().all(is_here) {
                draft.set(
                    "sources",
                    fact.sources.iter().filter(|seq| is_here(seq)).map(|seq| seq.0).collect(),
                );
            }
            if let Some(line) = &fact.line {
                draft.add(line);
            }
        }
        Body::Summary(_) => {}
    }
    draft
}

fn receipt_draft(number: u32, mut receipt: Receipt, index: &Index) -> Draft {
    for seqs in [&mut receipt.shown, &mut receipt.candidates] {
        seqs.retain(|seq| index.get(*seq).is_some());
    }
    let mut covers = Vec::new();
    for (seq, passages) in std::mem::take(&mut receipt.covers) {
        let mut cover = Draft::default();
        for (name, number) in [("record", seq.0), ("start", passages.start), ("end", passages.end)] {
            cover.set(name, number.into());
        }
        covers.extend(index.get(seq).map(|_| serde_json::Value::Object(cover.0)));
    }
    let mut draft = Draft::of("receipt");
    draft.set("number", number.into());
    if !covers.is_empty() {
        draft.set("covers", serde_json::Value::Array(covers));
    }
    draft.add(&receipt);
    draft
}
