//! `update`: edits a record, keeps what it replaces in the history, and has derived work done again.

use macro_rules_attribute::apply;

use super::erasure::{Erasure, erase};
use super::read::whole_item;
use crate::error::{Error, Result};
use crate::ids::Seq;
use crate::index::{Index, Replica, Transaction};
use crate::limits;
use crate::log::operation::{Edit, Effect};
use crate::record::history::{Before, Change};
use crate::record::{Body, Message, Metadata, Record, check_metadata, content};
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
    let mut erasure = Erasure { keep_facts, ..Erasure::default() };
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
    let mut edit = Edit::default();
    edit.payload.metadata = values.metadata.filter(|new| *new != record.metadata);
    match record.body {
        Body::Message(Message { content: old, extras, .. }) => {
            edit.payload.content = values.content.filter(|new| *new != old);
            let mut left = extras.clone();
            content::drop_reasoning(&mut left);
            edit.payload.extras = Some(left).filter(|left| edit.changes_content() && *left != extras);
        }
        Body::Summary(_) | Body::Document(_) => {}
        Body::Fact(fact) => {
            edit.payload.content =
                values.content.filter(|new| new.as_str().is_some_and(|new| new != fact.text));
            edit.immutable = values.immutable.filter(|new| *new != fact.immutable);
            // A fact that the user has corrected or made immutable is theirs. It outlives the call that
            // wrote it, and is not extracted a second time.
            if (edit.changes_content() || edit.immutable == Some(true)) && fact.receipt.is_some() {
                transaction.amend(index, seq, Effect::Adopt);
                erasure.mutes.push((fact.text, fact.sources));
            }
        }
    }
    let differs = edit.changes_content() || edit.payload.metadata.is_some() || edit.immutable.is_some();
    if differs {
        erasure.rewritten.extend(edit.changes_content().then_some(seq));
        transaction.edit(index, seq, change, edit);
    }
    differs
}
