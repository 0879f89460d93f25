//! What each line of an export does to this memory.
//!
//! It only adds, and it knows what is here already by its content, so a line may be replayed any number of times.
//! What was erased here stays erased, together with all that was derived from it.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::events::{Details, Mark};
use super::fields::{Fields, MISSING, inward};
use super::import::{Cursor, ImportedPiece};
use crate::error::{Code, Error, Result};
use crate::ids::{Seq, hash};
use crate::index::{Index, Replica};
use crate::json::{parse, to_json};
use crate::limits;
use crate::limits::check_name;
use crate::log::Transaction;
use crate::log::table::{Row, Table};
use crate::record::fact::{Fact, Line};
use crate::record::history::HistoryAction;
use crate::record::receipt::{ALL_PASSAGES, Receipt};
use crate::record::{Body, Kind, Metadata, Place, Record, Summary, check_metadata, content};
use crate::time::Time;
use crate::working::blocks::order::between;

const UNFINISHED: &str = "An import has not finished, so no LLM is asked about its records. \
                          Import the file again, or call `retry` to do without the rest.";

/// The fields of every record.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Common {
    id: String,
    at: Time,
    known_at: Time,
    revision: u32,
    #[serde(default)]
    version: u32,
    conversation: Option<String>,
    scope: Option<String>,
    #[serde(default)]
    places: Vec<Place>,
    #[serde(default)]
    metadata: Metadata,
    receipt: Option<u32>,
}

#[derive(Deserialize)]
struct ReceiptLine {
    number: u32,
    #[serde(default)]
    covers: Vec<Cover>,
    #[serde(default)]
    shown: Vec<Seq>,
    #[serde(default)]
    candidates: Vec<Seq>,
    failure: Option<Error>,
}

#[derive(Deserialize)]
struct Cover {
    record: Seq,
    start: u32,
    end: u32,
}

pub(super) struct Replay {
    pub transaction: Transaction,
    pub cursor: Cursor,
    pub result: ImportedPiece,
    /// The tombstones, records and receipts that this piece adds.
    erased: HashSet<u64>,
    added: HashMap<Rc<str>, Seq>,
    receipts: Vec<(u32, Receipt)>,
    lock: Receipt,
    /// The file's revision of the last line that changed anything.
    revision: Option<u32>,
}

impl Replay {
    pub fn new(transaction: Transaction, cursor: Cursor) -> Self {
        Self {
            transaction,
            cursor,
            result: ImportedPiece::default(),
            erased: HashSet::default(),
            added: HashMap::default(),
            receipts: Vec::new(),
            lock: Receipt::default(),
            revision: None,
        }
    }

    pub async fn line(&mut self, replica: &mut Replica, fields: Fields) -> Result<()> {
        let text = |name| fields.get(name).and_then(|value| value.as_str()).unwrap_or_default().to_owned();
        let (kind, erased) = (text("type"), u64::from_str_radix(&text("hash"), 16));
        match (kind.as_str(), erased) {
            _ if self.cursor.ended => {
                return Err(Error::invalid("the export has ended. Import one export at a time."));
            }
            ("erased", Ok(hash)) => {
                if !replica.index.was_erased(hash) && self.erased.insert(hash) {
                    let seq = self.transaction.take_seq();
                    self.transaction.put_tombstone(seq, hash);
                }
                return Ok(());
            }
            ("erased", _) => return Err(Error::invalid("hash: it must be 16 hexadecimal digits.")),
            ("end", _) => {
                if let Some(count @ 1..) = fields.get("damaged").and_then(|count| count.as_u64()) {
                    self.result.skip("unreadable", count.min(1 << 30) as usize, None);
                }
                self.cursor.ended = true;
                return Ok(());
            }
            _ => {}
        }
        let index = &replica.index;
        let row = inward(fields, &|id| self.seq_of(id, index))?;
        match kind.as_str() {
            "receipt" => parse(&row).map(|receipt| self.receipt(receipt, index)),
            "event" => self.event(parse(&row)?, parse(&row)?, replica).await,
            _ => self.record(parse(&to_json(&kind)).map_err(|error| error.at("type"))?, &row, index),
        }
    }

    fn seq_of(&self, id: &str, index: &Index) -> Option<Seq> {
        self.added.get(id).copied().or(index.find(id).map(|entry| entry.seq))
    }

    /// Whether an import that has not finished brought this record.
    fn is_new(seq: Seq, index: &Index) -> bool {
        index.get(seq).is_none() || index.receipts.covered(seq).contains(&ALL_PASSAGES)
    }

    /// What was made from a record may come only if that record is here, and cannot have other text than it had.
    fn is_unchanged(seq: Seq, index: &Index) -> bool {
        seq != MISSING && (Self::is_new(seq, index) || index.get(seq).is_some_and(|entry| entry.version == 0))
    }

    /// Revisions keep their order, which says what a window's prefix shows and what `revert` undoes.
    fn own_revision(&mut self, revision: u32) -> u32 {
        let is_later = self.revision.replace(revision).is_some_and(|last| last != revision);
        self.transaction.head.revision += u32::from(is_later);
        self.transaction.head.revision
    }

    fn receipt(
        &mut self,
        ReceiptLine { number, covers, shown, candidates, failure }: ReceiptLine,
        index: &Index,
    ) {
        let covers = covers.into_iter().map(|cover| (cover.record, cover.start..cover.end)).collect();
        let receipt = Receipt { covers, shown, candidates, failure };
        let added = self.receipts.iter().map(|(number, own)| (*number, own));
        let known =
            index.receipts.iter().chain(added).find(|known| *known.1 == receipt).map_or(0, |known| known.0);
        // This memory may have made the same call by itself, and then has facts of its own from it.
        let is_the_files = receipt.covers.iter().all(|cover| Self::is_new(cover.0, index));
        (self.cursor.receipt, self.cursor.own_receipt) = (number, if is_the_files { known } else { 0 });
        let was_done_here = receipt.covers.iter().any(|(seq, passages)| {
            let mut done = index.receipts.covered(*seq).iter();
            done.any(|done| *done != ALL_PASSAGES && done.start < passages.end && passages.start < done.end)
        });
        if known == 0 && !was_done_here && receipt.inputs().all(|seq| Self::is_unchanged(seq, index)) {
            let own = self.transaction.head.take_number();
            self.transaction.put_receipt(own, &receipt);
            self.receipts.push((own, receipt));
            self.cursor.own_receipt = own;
        }
    }

    fn record(&mut self, kind: Kind, row: &str, index: &Index) -> Result<()> {
        let Common { id, at, known_at, revision, version, conversation, scope, places, metadata, receipt } =
            parse(row)?;
        let own = Seq(self.transaction.head.next_record);
        let group = |first: Seq| if first == MISSING { own } else { first };
        // A receipt that the file lacks was damaged, and has a number but no row here too.
        let receipt = receipt.map(|number| match number == self.cursor.receipt {
            true => self.cursor.own_receipt,
            false => self.transaction.head.take_number(),
        });
        let mut is_whole = receipt != Some(0);
        let mut body = match kind {
            Kind::Message => Body::Message(parse(row)?),
            Kind::Document => Body::Document(parse(row)?),
            Kind::Fact | Kind::Block => {
                let line = (kind == Kind::Block).then(|| parse(row)).transpose()?;
                Body::Fact(Fact { receipt, line, ..parse(row)? })
            }
            Kind::Summary => {
                let receipt = receipt.ok_or_else(|| Error::invalid("missing field `receipt`."))?;
                let row = format!("{{\"derivation\":{receipt},{}", &row[1..]);
                Body::Summary(parse(&row)?)
            }
        };
        match &mut body {
            Body::Message(message) => message.exchange = message.exchange.map(group),
            Body::Document(excerpt) => excerpt.section = group(excerpt.section),
            Body::Fact(fact) => is_whole &= fact.sources.iter().all(|seq| Self::is_unchanged(*seq, index)),
            Body::Summary(Summary { from, through, .. }) => {
                is_whole &= *from != Some(MISSING) && *through != MISSING;
            }
        }
        // It must leave room for more edits.
        let version = version.min(1 << 30);
        let history = Vec::new();
        let mut record = Record {
            id,
            at,
            known_at,
            revision,
            version,
            conversation,
            scope,
            places,
            metadata,
            history,
            body,
        };
        check(&record)?;

        let known = self.seq_of(&record.id, index);
        let key = hash(record.id.as_bytes());
        let is_erased = known.is_none() && (index.was_erased(key) || self.erased.contains(&key));
        if known.is_some() || is_whole && !is_erased {
            self.place_line(&mut record, known, index);
        }
        if known.is_some() || is_erased || !is_whole {
            let reason = if known.is_some() {
                "already_here"
            } else if is_erased {
                "erased"
            } else {
                "outdated"
            };
            self.result.skip(reason, 1, Some(record.id));
            return Ok(());
        }
        record.revision = self.own_revision(revision);
        self.transaction.take_seq();
        self.transaction.put_record(own, &record);
        self.added.insert(record.id.as_str().into(), own);
        self.lock.covers.push((own, ALL_PASSAGES));
        self.lock.candidates.extend(record.fact().map(|_| own));
        self.result.imported += 1;
        Ok(())
    }

    /// The file's lines of a block go after those that it has here, unless the first of them is one of those.
    fn place_line(&mut self, record: &mut Record, known: Option<Seq>, index: &Index) {
        let Body::Fact(Fact { line: Some(line), .. }) = &mut record.body else { return };
        if line.heading.is_some() {
            return;
        }
        let scope = record.scope.as_deref();
        let block = format!("{:016x}", hash(to_json(&(&line.block, &record.scope)).as_bytes()));
        let blocks = &mut self.cursor.blocks;
        let n = blocks.iter().position(|seen| seen.block == block).unwrap_or(blocks.len());
        if n == blocks.len() {
            let mut order = Vec::new();
            let mut last: Option<&Vec<u32>> = None;
            for (entry, fact) in index.fact_entries() {
                let Some(here) = fact.stored.line.as_ref().filter(|here| here.heading.is_none()) else {
                    continue;
                };
                if known == Some(entry.seq) {
                    order = here.order.strip_suffix(line.order.as_slice()).unwrap_or_default().to_vec();
                } else if known.is_none() && here.block == line.block && entry.scope.as_deref() == scope {
                    last = last.max(Some(&here.order));
                }
            }
            blocks.push(Line { block, order: last.map_or(order, |last| between(last, None)), heading: None });
        }
        line.order = [blocks[n].order.as_slice(), &line.order].concat();
    }

    async fn event(&mut self, mark: Mark, details: Details, replica: &mut Replica) -> Result<()> {
        let (seq, undoes) = (details.record, details.undoes);
        if std::mem::replace(&mut self.cursor.change, details.change) != details.change {
            self.cursor.own_change = 0;
        }
        if seq == MISSING || mark.other.is_some_and(|other| other == MISSING || other == seq) {
            return Ok(());
        }
        let mut record = replica.record_in(&self.transaction, seq).await?;
        let undone = undoes.and_then(|undoes| undoes.find(&record.history)).map(|undone| undone.change);
        let mut event = details.event(mark, undone.unwrap_or(u32::MAX))?;
        if let Some(known) = mark.find(&record.history) {
            self.cursor.own_change = known.change;
            return Ok(());
        }
        // A record that was here keeps its text and metadata, so it must not be told that they changed.
        let is_edit = undoes.unwrap_or(mark).action == HistoryAction::Edit;
        let is_added_twice = mark.action == HistoryAction::Add && !record.history.is_empty();
        if (is_edit || is_added_twice) && !Self::is_new(seq, &replica.index) {
            return Ok(());
        }
        if self.cursor.own_change == 0 {
            self.cursor.own_change = self.transaction.head.take_number();
        }
        (event.change, event.revision) = (self.cursor.own_change, self.own_revision(event.revision));
        record.history.push(event);
        self.transaction.put_record(seq, &record);
        self.lock.candidates.retain(|candidate| *candidate != seq);
        Ok(())
    }

    /// Until the file ends, its receipts and decisions may still come. So its records are kept from the LLM by the
    /// receipt of a call that was given up, and from being consolidated.
    pub fn put_import_lock(&mut self, index: &Index) {
        let Self { transaction, lock, .. } = self;
        if self.cursor.ended {
            for (number, _) in index.receipts.iter().filter(|(_, receipt)| receipt.is_import_lock()) {
                transaction.remove(Row(Table::Receipt, number));
            }
            transaction.head.consolidated = 0;
        } else if !lock.covers.is_empty() {
            lock.failure = Some(Error::new(Code::Cancelled, UNFINISHED));
            let number = transaction.head.take_number();
            transaction.put_receipt(number, lock);
            transaction.head.consolidated = transaction.head.next_record;
        }
    }
}

/// What `add` would have checked.
fn check(record: &Record) -> Result<()> {
    let speaker = record.message().and_then(|message| message.speaker.as_ref());
    for name in [Some(&record.id), record.conversation.as_ref(), record.scope.as_ref(), speaker] {
        check_name(name.map(String::as_str), "a name")?;
    }
    check_metadata(&record.metadata)?;
    if let Some(line) = record.fact().and_then(|fact| fact.line.as_ref()) {
        check_name(Some(&line.block), "a name")?;
        limits::BLOCK.check(line.heading.map_or(0, |heading| heading.limit))?;
        if line.heading.is_none() && record.text().contains('\n') {
            return Err(Error::invalid("a line of a block has a line break in it."));
        }
    }
    match record.message() {
        Some(message) => content::check(message),
        None => limits::TEXT.check(record.text().len()),
    }
}
