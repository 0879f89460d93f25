//! `remember` and `retire`: beginning and ending a fact directly. Neither waits for an LLM.

use macro_rules_attribute::apply;

use crate::error::{Code, Error, Result};
use crate::ids::{Seq, hash};
use crate::index::Replica;
use crate::index::Transaction;
use crate::index::entry::{Entry, FactEntry};
use crate::limits;
use crate::limits::check_name;
use crate::record::fact::{Due, Fact};
use crate::record::history::{Action, Actor, Ending};
use crate::record::{Body, Kind, Metadata, Place, Record, check_metadata};
use crate::time::{TimeInput, parse_time};
use crate::view::item::{Item, item_with_content};
use crate::working::blocks::edit::ActorOptions;

#[apply(input)]
pub struct RememberOptions {
    /// Your own id, which makes the call safe to repeat.
    pub id: Option<String>,
    /// The LLM cannot end this fact.
    pub immutable: Option<bool>,
    pub expires_at: Option<TimeInput>,
    /// Since when it is true. By default, now.
    pub at: Option<TimeInput>,
    pub scope: Option<String>,
    pub conversation: Option<String>,
    pub place: Option<Place>,
    #[cfg_attr(feature = "ts", ts(optional, type = "object"))]
    pub metadata: Option<Metadata>,
    pub category: Option<String>,
    /// Who writes it, for the history. By default, "user". A model's exact repeat of a fact returns the stored one.
    #[cfg_attr(feature = "ts", ts(optional, type = r#""user" | "model""#))]
    pub by: Option<Actor>,
}

pub async fn remember(replica: &mut Replica, text: String, options: Option<RememberOptions>) -> Result<Item> {
    let mut transaction = replica.transaction();
    // A model cannot tell whether an earlier session has stored the same.
    let may_repeat = options.as_ref().is_some_and(|it| it.by == Some(Actor::Model) && it.id.is_none());
    let mut record = fact_record(replica, text, options, &mut transaction)?;
    if let Some(seq) = same_fact(replica, &record).filter(|_| may_repeat) {
        let stored = replica.required_record(seq).await?;
        return item_with_content(replica, stored);
    }
    if let Body::Fact(fact) = &mut record.body {
        fact.due = Some(Due::Linking);
    }
    if let Some(seq) = replica.index.find(&record.id).map(|entry| entry.seq) {
        let stored = replica.required_record(seq).await?;
        if stored.fact().is_none_or(|fact| fact.text != record.text()) || stored.scope != record.scope {
            return Err(Error::new(
                Code::IdConflict,
                format!("The id {:?} belongs to another record. Use a new id, or `update`.", record.id),
            ));
        }
        return item_with_content(replica, stored);
    }
    transaction.add(&replica.index, record.clone());
    replica.commit(transaction).await?;
    item_with_content(replica, record)
}

/// A fact that holds, has the same text, and is seen wherever this one would be.
fn same_fact(replica: &Replica, record: &Record) -> Option<Seq> {
    let text = hash(record.text().trim().as_bytes());
    let is_same = |(entry, fact): &(&Entry, &FactEntry)| {
        entry.kind == Kind::Fact
            && entry.text.hash == text
            && (entry.scope.is_none() || entry.scope.as_deref() == record.scope.as_deref())
            && fact.state.holds()
            && !fact.has_expired(replica.now)
    };
    replica.index.fact_entries().find(is_same).map(|(entry, _)| entry.seq)
}

pub fn fact_record(
    replica: &mut Replica,
    text: String,
    options: Option<RememberOptions>,
    transaction: &mut Transaction,
) -> Result<Record> {
    let RememberOptions { id, immutable, expires_at, at, scope, conversation, place, metadata, category, by } =
        options.unwrap_or_default();
    if text.trim().is_empty() {
        return Err(Error::invalid("text: a fact needs some."));
    }
    limits::TEXT.check(text.len())?;
    for (name, path) in
        [(&id, "id"), (&scope, "scope"), (&conversation, "conversation"), (&category, "category")]
    {
        check_name(name.as_deref(), path)?;
    }
    check_name(place.as_ref().map(|place| place.document.as_str()), "place.document")?;
    let metadata = metadata.unwrap_or_default();
    check_metadata(&metadata)?;
    let at = parse_time(at.as_ref(), &*replica.zone, "at")?.unwrap_or(replica.now);
    let expires_at = parse_time(expires_at.as_ref(), &*replica.zone, "expiresAt")?;

    let id = id.unwrap_or_else(|| replica.ids.uuid(replica.now));
    let fact = Fact {
        text,
        valid_from: at,
        expires_at,
        immutable: immutable == Some(true),
        category,
        ..Fact::default()
    };
    Ok(Record {
        conversation,
        scope,
        places: place.into_iter().collect(),
        metadata,
        history: vec![replica.event(transaction.change(), Actor::of_call(by)?, Action::Add)],
        ..Record::new(id, at, replica.now, Body::Fact(fact))
    })
}

pub async fn retire(replica: &mut Replica, id: String, options: Option<ActorOptions>) -> Result<Item> {
    let ActorOptions { scope, by } = options.unwrap_or_default();
    check_name(scope.as_deref(), "scope")?;
    let by = Actor::of_call(by)?;
    if by != Actor::User {
        may_retire(replica.index.find(&id), scope.as_deref())?;
    }
    let entry = replica.entry(&id)?;
    if scope.is_some() && entry.scope.is_some() && entry.scope.as_deref() != scope.as_deref() {
        return Err(Error::new(Code::NotFound, "That scope has no record with that id."));
    }
    let Some(fact) = &entry.fact else {
        return Err(Error::invalid("Only a fact can be retired. To erase a message, call `delete`."));
    };
    let holds = fact.state.holds();
    let (seq, valid_to) = (entry.seq, replica.now.max(fact.stored.valid_from));
    let record = replica.required_record(seq).await?;
    if holds {
        let mut transaction = replica.transaction();
        let close = Action::Close { ending: Ending::Retired, valid_to, successor: None };
        let event = replica.event(transaction.change(), by, close);
        transaction.add_event(&replica.index, seq, &event);
        replica.commit(transaction).await?;
    }
    item_with_content(replica, record)
}

/// A model has the rights of the LLM that arbitrates, and learns nothing of another scope.
fn may_retire(entry: Option<&Entry>, scope: Option<&str>) -> Result<()> {
    let is_seen = |entry: &&Entry| entry.scope.is_none() || entry.scope.as_deref() == scope;
    let cause = match entry.filter(is_seen).filter(|entry| entry.kind == Kind::Fact) {
        None => {
            return Err(Error::new(Code::NotFound, "No fact has that id. Take one from a search's facts."));
        }
        Some(entry) if entry.fact.as_ref().is_some_and(|fact| fact.stored.immutable) => "is immutable",
        Some(entry) if entry.scope.as_deref() != scope => "is shared beyond this scope",
        Some(_) => return Ok(()),
    };
    Err(Error::new(Code::Forbidden, format!("That fact {cause}, so only the user can retire it.")))
}
