//! `update`: edits a record, keeps what it replaces in the history, and has derived work done again.

use macro_rules_attribute::apply;
use serde_json::Value;

use super::erasure::{Erasure, erase};
use super::read::whole_item;
use crate::error::{Error, Result};
use crate::ids::Seq;
use crate::index::{Index, Replica, Transaction};
use crate::limits;
use crate::log::operation::{Edit, Effect};
use crate::recall::profile::marks_after_edit;
use crate::record::history::{Before, Change};
use crate::record::{Body, Metadata, Record, check_metadata, content};
use crate::view::item::Item;

#[apply(input)]
pub struct RecordChanges {
    pub text: Option<String>,
    /// Replaces all of the metadata.
    #[cfg_attr(feature = "ts", ts(optional, type = "object"))]
    pub metadata: Option<Metadata>,
    /// The LLM cannot end an immutable fact.
    pub immutable: Option<bool>,
}

pub async fn update(replica: &mut Replica, id: String, changes: RecordChanges) -> Result<Item> {
    let RecordChanges { text, metadata, immutable } = changes;
    if text.is_none() && metadata.is_none() && immutable.is_none() {
        return Err(Error::invalid("changes: give `text`, `metadata` or `immutable`."));
    }
    limits::TEXT.check(text.as_ref().map_or(0, String::len)).map_err(|error| error.at("text"))?;
    metadata.as_ref().map(check_metadata).transpose()?;
    let seq = replica.entry(&id)?.seq;
    let record = replica.required_record(seq).await?;
    let content = match (&record.body, text) {
        (Body::Summary(_), _) => {
            return Err(Error::invalid("A summary cannot be edited. Edit its messages, or delete it."));
        }
        (Body::Document(_), _) => {
            return Err(Error::invalid("A document cannot be edited. Forget it, and add it again."));
        }
        (Body::Fact(fact), _) if fact.line.is_some() => {
            return Err(Error::invalid("This is a line of a block. Change it with `editBlock`."));
        }
        (Body::Message(_), _) if immutable.is_some() => {
            return Err(Error::invalid("immutable: only a fact can be. No model can change a message."));
        }
        (Body::Fact(_), Some(text)) if text.trim().is_empty() => {
            return Err(Error::invalid("text: a fact needs some. To erase the fact, call `delete`."));
        }
        (Body::Message(message), Some(text)) => Some(content::with_text(message, &text)?),
        (_, text) => text.map(Into::into),
    };

    let mut transaction = replica.transaction();
    let mut erasure = Erasure::default();
    let (change, values) = (transaction.change(), Before { content, metadata, immutable });
    if edit(&replica.index, seq, record, values, change, &mut transaction, &mut erasure) {
        erase(replica, erasure, &mut transaction).await?;
        replica.commit(transaction).await?;
    }
    whole_item(replica, seq).await
}

/// Gives a record new values, and returns whether any differed.
pub fn edit(
    index: &Index,
    seq: Seq,
    record: Record,
    values: Before,
    change: Change,
    transaction: &mut Transaction,
    erasure: &mut Erasure,
) -> bool {
    let (mut edit, mut after) = (Edit::default(), record.clone());
    edit.payload.metadata = values.metadata.filter(|new| *new != record.metadata);
    match &mut after.body {
        Body::Message(message) => {
            edit.payload.content = values.content.filter(|new| *new != message.content);
            if let Some(content) = &edit.payload.content {
                let extras = message.extras.clone();
                content::drop_reasoning(&mut message.extras);
                edit.payload.extras = Some(message.extras.clone()).filter(|left| *left != extras);
                message.content = content.clone();
            }
        }
        Body::Summary(_) | Body::Document(_) => {}
        Body::Fact(fact) => {
            if let Some(text) =
                values.content.as_ref().and_then(Value::as_str).filter(|new| *new != fact.text)
            {
                (fact.text, edit.payload.content) = (text.into(), Some(text.into()));
                erasure.corrected.insert(seq);
            }
            edit.immutable = values.immutable.filter(|new| *new != fact.immutable);
        }
    }
    let differs = edit.changes_content() || edit.payload.metadata.is_some() || edit.immutable.is_some();
    if edit.changes_content() {
        erasure.edited.insert(seq, after.text().into_owned());
        erasure.with_mutes.extend(record.message().filter(|message| !message.muted.is_empty()).map(|_| seq));
        for (sentence, mark) in
            index.get(seq).map(|entry| marks_after_edit(entry, &record, &after)).unwrap_or_default()
        {
            transaction.amend(index, seq, Effect::Profile { sentence, mark: Some(mark) });
        }
    }
    if differs {
        transaction.edit(index, seq, change, edit);
    }
    differs
}
