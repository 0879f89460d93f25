//! `remember` and `retire`: beginning and ending a fact directly, with no LLM.

use macro_rules_attribute::apply;
use serde::Deserialize;

use crate::api::item::Item;
use crate::api::{TimeInput, parse_time};
use crate::blocks::edit::ActorOptions;
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::index::entry::Entry;
use crate::limits::{self, check_name};
use crate::record::fact::Fact;
use crate::record::history::{Action, Actor, Ending};
use crate::record::{Body, Kind, Metadata, Place, Record, check_metadata};
use crate::store::Transaction;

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
    /// Who writes it, for the history. By default, "user".
    #[cfg_attr(feature = "ts", ts(optional, type = r#""user" | "model""#))]
    pub by: Option<Actor>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RememberArgs {
    text: String,
    options: Option<RememberOptions>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RetireArgs {
    id: String,
    options: Option<ActorOptions>,
}

impl Engine {
    pub(crate) async fn remember(&mut self, RememberArgs { text, options }: RememberArgs) -> Result<Item> {
        let mut transaction = self.transaction();
        let record = self.fact_record(text, options, &mut transaction)?;
        if let Some(seq) = self.index.find(&record.id).map(|entry| entry.seq) {
            let stored = self.required_record(seq).await?;
            if stored.fact().is_none_or(|fact| fact.text != record.text()) || stored.scope != record.scope {
                return Err(Error::new(
                    Code::IdConflict,
                    format!("The id {:?} belongs to another record. Use a new id, or `update`.", record.id),
                ));
            }
            return self.item(&stored);
        }
        let seq = transaction.take_seq();
        transaction.put_record(seq, &record);
        self.commit(transaction).await?;
        self.item(&record)
    }

    pub(super) fn fact_record(
        &mut self,
        text: String,
        options: Option<RememberOptions>,
        transaction: &mut Transaction,
    ) -> Result<Record> {
        let RememberOptions {
            id,
            immutable,
            expires_at,
            at,
            scope,
            conversation,
            place,
            metadata,
            category,
            by,
        } = options.unwrap_or_default();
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
        let at = parse_time(at.as_ref(), &*self.zone, "at")?.unwrap_or(self.now);
        let expires_at = parse_time(expires_at.as_ref(), &*self.zone, "expiresAt")?;

        let id = id.unwrap_or_else(|| self.ids.uuid(self.now));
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
            history: vec![self.event(transaction.head.take_number(), Actor::of_call(by)?, Action::Add)],
            ..Record::new(id, at, self.now, transaction.head.revision, Body::Fact(fact))
        })
    }

    pub(crate) async fn retire(&mut self, RetireArgs { id, options }: RetireArgs) -> Result<Item> {
        let ActorOptions { scope, by } = options.unwrap_or_default();
        check_name(scope.as_deref(), "scope")?;
        let by = Actor::of_call(by)?;
        if by != Actor::User {
            may_retire(self.index.find(&id), scope.as_deref())?;
        }
        let entry = self.entry(&id)?;
        if scope.is_some() && entry.scope.is_some() && entry.scope.as_deref() != scope.as_deref() {
            return Err(Error::new(Code::NotFound, "That scope has no record with that id."));
        }
        let Some(fact) = &entry.fact else {
            return Err(Error::invalid("Only a fact can be retired. To erase a message, call `delete`."));
        };
        let holds = fact.standing.holds();
        let (seq, valid_to) = (entry.seq, self.now.max(fact.stored.valid_from));
        let mut record = self.required_record(seq).await?;
        if holds {
            let mut transaction = self.transaction();
            let close = Action::Close { ending: Ending::Retired, valid_to, successor: None };
            record.history.push(self.event(transaction.head.take_number(), by, close));
            transaction.put_record(seq, &record);
            self.commit(transaction).await?;
        }
        self.item(&record)
    }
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
