//! `importRecords`: stores a batch that `crate/import` made of another product's file.
//!
//! Unlike `add`, it passes over what it cannot take, and what is or once was here.

use foldhash::HashSet;
use macro_rules_attribute::apply;
use purrsist_json::FromJson;
use serde_json::value::RawValue;

use super::add::{AddOptions, MessageInput};
use super::remember::RememberOptions;
use crate::api::parse;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::ids::hash;
use crate::limits;
use crate::record::{Body, Record};
use crate::store::Transaction;

#[derive(FromJson)]
#[serde(deny_unknown_fields)]
pub struct ImportRecordsArgs {
    records: Vec<Box<RawValue>>,
}

/// A `message` with the `options` of `add`, or a `text` with the options of `remember` as `fact`.
#[apply(input)]
pub struct ImportRecord {
    pub message: Option<MessageInput>,
    pub options: Option<AddOptions>,
    pub text: Option<String>,
    pub fact: Option<RememberOptions>,
}

#[apply(output)]
pub struct SkippedRecord {
    /// Its position in the batch.
    pub index: usize,
    pub reason: &'static str,
    /// Why it was refused.
    pub message: Option<String>,
}

impl Engine {
    pub(crate) async fn import_records(&mut self, args: ImportRecordsArgs) -> Result<Vec<SkippedRecord>> {
        limits::MESSAGES.check(args.records.len())?;
        self.load_tombstones().await?;
        let (mut transaction, mut taken, mut skipped) = (self.transaction(), HashSet::default(), Vec::new());
        for (index, raw) in args.records.iter().enumerate() {
            let (reason, message) = match self.imported_record(raw.get(), &mut transaction) {
                Err(error) if error.code == Code::LimitExceeded => ("too_large", Some(error.message.clone())),
                Err(error) => ("invalid", Some(error.message.clone())),
                Ok(mut record) => {
                    let key = hash(record.id.as_bytes());
                    let is_here = self.index.find(&record.id).is_some();
                    if !is_here && self.index.was_erased(key) {
                        ("erased", None)
                    } else if is_here || !taken.insert(key) {
                        ("already_here", None)
                    } else {
                        let seq = transaction.take_seq();
                        if let (None, Body::Message(message)) = (&record.conversation, &mut record.body) {
                            message.exchange = Some(seq);
                        }
                        transaction.put_record(seq, &record);
                        continue;
                    }
                }
            };
            skipped.push(SkippedRecord { index, reason, message });
        }
        if !transaction.is_empty() {
            self.commit(transaction).await?;
        }
        Ok(skipped)
    }

    fn imported_record(&mut self, json: &str, transaction: &mut Transaction) -> Result<Record> {
        let ImportRecord { message, options, text, fact } = parse(json)?;
        match (message, text) {
            (Some(message), None) => {
                let options = options.unwrap_or_default();
                let at = self.check_add_options(&options)?;
                self.message_record(message, &options, at, transaction.head.revision)
            }
            (None, Some(text)) => self.fact_record(text, fact, transaction),
            _ => Err(Error::invalid("Give either `message` or `text`.")),
        }
    }
}
