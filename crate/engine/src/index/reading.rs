//! Reading records from the store, with as much of each as a command needs.

use foldhash::HashMap;

use super::Replica;
use super::entry::Entry;
use crate::error::{Code, Error, Result};
use crate::ids::{Key, Seq};
use crate::log::attachments::{self, Attachment};
use crate::log::operation::ReceiptOp;
use crate::log::record_row::RecordRow;
use crate::log::table::{Part, Row, Table, unframe};
use crate::record::{Body, Record};

impl Replica {
    /// A row is `None` if it is damaged, or if another handle has just erased or rewritten it.
    async fn rows(&self, seqs: &[Seq]) -> Result<Vec<Option<RecordRow>>> {
        let rows: Vec<_> = seqs.iter().map(|seq| Row(Table::Record, seq.0)).collect();
        let found = seqs.iter().zip(self.log.port.rows(&rows).await?).map(|(seq, framed)| {
            let (entry, row) = (self.index.get(*seq)?, self.index.record_row(*seq, unframe(&framed?)?)?);
            (*entry.id == row.first().payload.id && row.text_version() == Some((entry.version, entry.edit())))
                .then_some(row)
        });
        let found: Vec<_> = found.collect();
        let missing = seqs.iter().zip(&found).filter(|(_, row)| row.is_none());
        self.unreadable.borrow_mut().extend(missing.map(|(seq, _)| *seq));
        Ok(found)
    }

    /// Reads records without their attachments. One that cannot be read is left out.
    pub async fn records(&self, seqs: &[Seq]) -> Result<Vec<(&Entry, Record)>> {
        let rows = seqs.iter().zip(self.rows(seqs).await?);
        Ok(rows.filter_map(|(seq, row)| Some((self.index.get(*seq)?, self.index.record_of(row?)?))).collect())
    }

    /// The same with their attachments.
    pub async fn whole_records(&self, seqs: &[Seq]) -> Result<Vec<(&Entry, Record)>> {
        let mut records = Vec::new();
        for (seq, row) in seqs.iter().zip(self.rows(seqs).await?) {
            let Some((entry, mut row)) = self.index.get(*seq).zip(row) else { continue };
            let attached = Attached::of(*seq, &mut row);
            let Some(mut record) = self.index.record_of(row) else { continue };
            let values = match &mut record.body {
                Body::Message(message) => message.extras.values_mut().chain([&mut message.content]).collect(),
                _ => Vec::new(),
            };
            if attached.fill(self, values).await? {
                records.push((entry, record));
            } else {
                self.unreadable.borrow_mut().push(*seq);
            }
        }
        Ok(records)
    }

    /// How many of these records, from the first on, a reply has room for. It is at least one.
    pub fn fitting(&self, seqs: &[Seq], with_attachments: bool) -> usize {
        let outlines = seqs.iter().filter_map(|seq| self.index.entries.outline(*seq));
        let sizes = outlines.map(|it| if with_attachments { it.size() } else { it.bytes[0].into() });
        let totals = sizes.scan(0, |total, size| {
            *total += size;
            Some(*total)
        });
        seqs.len() - totals.skip(1).filter(|total| *total > self.reply_bytes).count()
    }

    /// For a reply that cannot be cut short.
    pub fn check_fit(&self, seqs: &[Seq]) -> Result<()> {
        let (fitting, most) = (self.fitting(seqs, true), self.reply_bytes);
        if fitting == seqs.len() {
            return Ok(());
        }
        let cause = format!("Only {fitting} of these records fit in a reply of {most} bytes. Ask for fewer.");
        Err(Error::new(Code::LimitExceeded, cause))
    }

    /// Reads records that the command cannot do without.
    pub async fn required_records(&mut self, seqs: &[Seq]) -> Result<Vec<Record>> {
        let found = self.records(seqs).await?.into_iter().map(|(_, record)| record).collect();
        self.all_of(seqs, found).await
    }

    pub async fn required_whole_records(&mut self, seqs: &[Seq]) -> Result<Vec<Record>> {
        let found = self.whole_records(seqs).await?.into_iter().map(|(_, record)| record).collect();
        self.all_of(seqs, found).await
    }

    pub async fn required_record(&mut self, seq: Seq) -> Result<Record> {
        Ok(self.required_records(&[seq]).await?.remove(0))
    }

    pub async fn required_rows(&mut self, seqs: &[Seq]) -> Result<Vec<RecordRow>> {
        let found = self.rows(seqs).await?.into_iter().flatten().collect();
        self.all_of(seqs, found).await
    }

    /// A row with the edits of its pages.
    pub async fn unpaged_row(&mut self, seq: Seq) -> Result<RecordRow> {
        let mut row = self.required_rows(&[seq]).await?.remove(0);
        self.unpage(seq, &mut row).await?;
        Ok(row)
    }

    /// A record with its edits in its history.
    pub async fn record_with_edits(&mut self, seq: Seq) -> Result<Record> {
        let row = self.unpaged_row(seq).await?;
        let found = self.index.record_with_edits(row).into_iter().collect();
        Ok(self.all_of(&[seq], found).await?.remove(0))
    }

    /// The receipt in a row, as it is stored.
    pub async fn receipt_op(&self, number: u32) -> Result<Option<ReceiptOp>> {
        let framed = self.log.port.rows(&[Row(Table::Receipt, number)]).await?.pop().flatten();
        Ok(framed.as_deref().and_then(unframe).and_then(|row| self.index.receipt_row(number, row)))
    }

    pub async fn unpage(&mut self, seq: Seq, row: &mut RecordRow) -> Result<()> {
        let parts: Vec<_> = row.pages.iter().map(|page| Part(seq.0, page.part)).collect();
        match self.log.port.parts(&parts).await?.and_then(|pages| row.unpage(&pages)) {
            Some(()) => Ok(()),
            None => Err(self.lacks(&[seq]).await),
        }
    }

    async fn all_of<T>(&mut self, seqs: &[Seq], found: Vec<T>) -> Result<Vec<T>> {
        if found.len() == seqs.len() { Ok(found) } else { Err(self.lacks(seqs).await) }
    }

    /// One of these records could not be read. Either this handle is stale or the record is damaged. In both cases the
    /// index is corrected, and the command runs again.
    pub async fn lacks(&mut self, seqs: &[Seq]) -> Error {
        let verified = match self.log.read_head().await {
            Ok((_, bytes)) if bytes == self.log.head_bytes => self.verify(seqs).await,
            other => other.map(drop),
        };
        self.log.stale = verified.is_ok();
        let cause = "The store does not return a record that it holds.";
        verified.err().unwrap_or_else(|| Error::new(Code::StorageDamaged, cause))
    }

    /// Whether all parts of a row can be read.
    pub async fn has_parts(&self, seq: Seq, mut row: RecordRow) -> Result<bool> {
        for attachment in
            row.attachments.iter().filter(|attachment| !row.unsaved.contains_key(&attachment.part))
        {
            if self.log.port.parts(&[Part(seq.0, attachment.part)]).await?.is_none() {
                return Ok(false);
            }
        }
        let pages: Vec<_> = row.pages.iter().map(|page| Part(seq.0, page.part)).collect();
        Ok(self.log.port.parts(&pages).await?.and_then(|pages| row.unpage(&pages)).is_some())
    }
}

/// Where one record's attachments are.
pub struct Attached {
    seq: Seq,
    known: Vec<Attachment>,
    /// Those of a row that is not upgraded yet, which came with the row.
    at_hand: HashMap<u32, Vec<u8>>,
}

impl Attached {
    pub fn of(seq: Seq, row: &mut RecordRow) -> Self {
        let unsaved = std::mem::take(&mut row.unsaved).into_iter();
        let at_hand = unsaved.filter_map(|(part, bytes)| Some((part, bytes?))).collect();
        Self { seq, known: std::mem::take(&mut row.attachments), at_hand }
    }

    /// Puts the attachments in the place of their placeholders. Returns whether all could be read.
    pub async fn fill(&self, replica: &Replica, values: Vec<&mut serde_json::Value>) -> Result<bool> {
        let mut places = Vec::new();
        for value in values.into_iter().filter(|_| !self.known.is_empty()) {
            attachments::each_string(value, &mut |text| {
                places.extend(
                    attachments::named_by(text).and_then(|hash| self.part(hash)).map(|part| (text, part)),
                );
            });
        }
        for (place, part) in places {
            let bytes = match self.at_hand.get(&part) {
                Some(bytes) => Some(bytes.clone()),
                None => {
                    replica.log.port.parts(&[Part(self.seq.0, part)]).await?.and_then(|mut one| one.pop())
                }
            };
            let Some(data) = bytes.and_then(|bytes| String::from_utf8(bytes).ok()) else { return Ok(false) };
            *place = data;
        }
        Ok(true)
    }

    fn part(&self, hash: Key) -> Option<u32> {
        self.known.iter().find(|attachment| attachment.hash == hash).map(|attachment| attachment.part)
    }
}
