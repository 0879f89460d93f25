//! `update`: edits a record, keeps what it replaces in the history, and has derived work done again.

use macro_rules_attribute::apply;

use super::erasure::{Erasure, erase};
use crate::error::{Error, Result};
use crate::ids::Seq;
use crate::index::Replica;
use crate::limits;
use crate::log::Transaction;
use crate::record::history::{Action, Actor, Before};
use crate::record::{Body, Metadata, Record, check_metadata, content};
use crate::view::item::{Item, item_with_content};

#[apply(input)]
pub struct RecordChanges {
    pub text: Option<String>,
    /// Replaces all of the metadata.
    #[cfg_attr(feature = "ts", ts(optional, type = "object"))]
    pub metadata: Option<Metadata>,
    /// The LLM cannot end an immutable fact.
    pub immutable: Option<bool>,
}

pub async fn update(
    replica: &mut Replica,
    id: String,
    changes: RecordChanges,
    keep_facts: bool,
) -> Result<Item> {
    let RecordChanges { text, metadata, immutable } = changes;
    if text.is_none() && metadata.is_none() && immutable.is_none() {
        return Err(Error::invalid("changes: give `text`, `metadata` or `immutable`."));
    }
    limits::TEXT.check(text.as_ref().map_or(0, String::len)).map_err(|error| error.at("text"))?;
    metadata.as_ref().map(check_metadata).transpose()?;
    let seq = replica.entry(&id)?.seq;
    let mut record = replica.required_record(seq).await?;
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

    if let (Body::Message(message), Some(new)) = (&mut record.body, &content)
        && *new != message.content
    {
        content::drop_reasoning(&mut message.extras);
    }

    let mut transaction = replica.transaction();
    let mut erasure = Erasure { keep_facts, ..Erasure::default() };
    let change = transaction.head.take_number();
    if edit(
        replica,
        seq,
        &mut record,
        Before { content, metadata, immutable },
        change,
        &mut transaction,
        &mut erasure,
    ) {
        erase(replica, erasure, &mut transaction).await?;
        replica.commit(transaction).await?;
    }
    item_with_content(replica, &record)
}

/// Gives a record new values, and returns whether any differed.
pub fn edit(
    replica: &Replica,
    seq: Seq,
    record: &mut Record,
    values: Before,
    change: u32,
    transaction: &mut Transaction,
    erasure: &mut Erasure,
) -> bool {
    let old_text = record.text().into_owned();
    let mut before = Before { metadata: swap(&mut record.metadata, values.metadata), ..Before::default() };
    match &mut record.body {
        Body::Message(message) => {
            before.content = swap(&mut message.content, values.content);
            message.muted.retain(|_| before.content.is_none());
        }
        Body::Summary(_) | Body::Document(_) => {}
        Body::Fact(fact) => {
            let text = values.content.and_then(|content| content.as_str().map(str::to_owned));
            before.content = swap(&mut fact.text, text).map(Into::into);
            before.immutable = swap(&mut fact.immutable, values.immutable);
            if before.content.is_some() {
                // They were the model's reading of the old text.
                (fact.entities, fact.triples) = (Vec::new(), Vec::new());
            }
            // A fact that the user has corrected or made immutable is theirs. It outlives the call that
            // wrote it, and is not extracted a second time.
            if (before.content.is_some() || fact.immutable) && fact.receipt.take().is_some() {
                erasure.mutes.push((old_text, fact.sources.clone()));
            }
        }
    }
    if before.content.is_none() && before.metadata.is_none() && before.immutable.is_none() {
        return false;
    }
    if before.content.is_some() {
        record.raise_version();
        erasure.rewritten.insert(seq);
    }
    record.history.push(replica.event(change, Actor::User, Action::Edit(Box::new(before))));
    transaction.put_record(seq, record);
    true
}

/// Replaces a value that differs, and returns the old one.
fn swap<T: PartialEq>(value: &mut T, new: Option<T>) -> Option<T> {
    new.filter(|new| new != value).map(|new| std::mem::replace(value, new))
}
