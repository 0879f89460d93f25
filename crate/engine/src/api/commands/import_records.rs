//! `importRecords`: stores a batch that `crate/import` made of another product's file.
//!
//! Unlike `add`, it passes over what it cannot take, and what is or once was here.

use macro_rules_attribute::apply;
use serde_json::value::RawValue;

use super::add::{AddOptions, check_add_options, message_record};
use super::erasure::{Erasure, erase};
use super::remember::{RememberOptions, fact_record};
use crate::error::{Code, Error, Result};
use crate::index::Transaction;
use crate::index::{Index, Replica};
use crate::json::parse;
use crate::limits;
use crate::record::Record;
use crate::record::input::AnyMessage;
use crate::sync::opening::ImportOpening;
use crate::sync::unnamed::{Holdings, Home, message_id};

/// A `message` with the `options` of `add`, or a `text` with the options of `remember` as `fact`.
#[apply(input)]
pub struct ImportRecord {
    /// Read after `opening`, which holds for the records that follow even if this message is refused.
    #[cfg_attr(feature = "ts", ts(optional, as = "Option<AnyMessage>"))]
    pub message: Option<Box<RawValue>>,
    pub options: Option<AddOptions>,
    pub text: Option<String>,
    pub fact: Option<RememberOptions>,
    /// The id of a message. Its own `id` may be a provider's.
    pub id: Option<String>,
    /// Other ids under which it may be stored, or have been erased.
    pub formerly: Option<Vec<String>>,
    /// The ids of its earlier versions, the oldest first. They are erased, unless the user has edited them.
    pub replaces: Option<Vec<String>>,
    /// It is skipped if one of these was erased.
    pub part_of: Option<Vec<String>>,
    /// For a message whose conversation has no name: what its id is made of.
    pub key: Option<String>,
    /// `extractFacts` may ask for this message, although its options have `infer: false`.
    pub deferred: Option<bool>,
    /// Decides the conversation of this record, and of those after it that have a `key`.
    pub opening: Option<ImportOpening>,
}

#[apply(output)]
pub struct SkippedRecord {
    /// Its position in the batch.
    pub index: usize,
    pub reason: &'static str,
    /// Why it was refused.
    pub message: Option<String>,
}

/// What a batch has done so far.
struct Import {
    transaction: Transaction,
    holdings: Holdings,
    /// That of the latest `opening`.
    home: Option<Home>,
    replaced: Erasure,
}

/// A record, and the ids that decide whether it is stored.
struct Arrival {
    record: Record,
    formerly: Vec<String>,
    replaces: Vec<String>,
    part_of: Vec<String>,
}

pub async fn import_records(
    replica: &mut Replica,
    records: Vec<Box<RawValue>>,
) -> Result<Vec<SkippedRecord>> {
    limits::MESSAGES.check(records.len())?;
    replica.load_erasures().await?;
    let mut import = Import {
        transaction: replica.transaction(),
        holdings: Holdings::default(),
        home: None,
        replaced: Erasure::default(),
    };
    let mut skipped = Vec::new();
    for (index, raw) in records.iter().enumerate() {
        let given = parse::<ImportRecord>(raw.get())
            .and_then(|given| given.opening.as_ref().map_or(Ok(()), ImportOpening::check).map(|()| given));
        // This reads the store, whose failure is no fault of the record.
        if let Ok(ImportRecord { opening: Some(opening), options, .. }) = &given {
            let scope = options.as_ref().and_then(|options| options.scope.as_deref());
            import.home = Some(import.holdings.home(replica, opening, scope).await?);
        }
        let (reason, message) = match given.and_then(|given| arrival(replica, given, &mut import)) {
            Err(error) if error.code == Code::LimitExceeded => ("too_large", Some(error.message.clone())),
            Err(error) => ("invalid", Some(error.message.clone())),
            Ok(arrival) => match import.take(arrival, &replica.index) {
                Ok(()) => continue,
                Err(reason) => (reason, None),
            },
        };
        skipped.push(SkippedRecord { index, reason, message });
    }
    let Import { mut transaction, replaced, .. } = import;
    if !replaced.chosen.is_empty() {
        erase(replica, replaced, &mut transaction).await?;
    }
    if !transaction.is_empty() {
        replica.commit(transaction).await?;
    }
    Ok(skipped)
}

fn arrival(replica: &mut Replica, given: ImportRecord, import: &mut Import) -> Result<Arrival> {
    let ImportRecord {
        message, options, text, fact, id, mut formerly, replaces, part_of, key, deferred, ..
    } = given;
    let mut part_of = part_of.unwrap_or_default();
    let record = match (message, text) {
        (Some(message), None) => {
            let mut options = options.unwrap_or_default();
            let (mut message, mut own) = parse(message.get())
                .and_then(AnyMessage::read_foreign)
                .map_err(|error| error.at("message"))?;
            (own.id, message.deferred) = (id.or(own.id), deferred == Some(true));
            if let Some(key) = key {
                let home = import.home.as_ref();
                let home = home.ok_or_else(|| Error::invalid("key: it needs an `opening` before it."))?;
                own.id.get_or_insert_with(|| message_id(&home.conversation, &key));
                options.conversation = Some(home.conversation.clone());
                part_of.extend(home.alike.iter().map(|conversation| message_id(conversation, &key)));
                // Under its former id, it may belong to another conversation that opens alike.
                if !home.is_former {
                    part_of.extend(formerly.take().into_iter().flatten());
                }
                let aliases = home.aliases.iter().filter(|(of, _)| *of == key).map(|(_, id)| id.clone());
                formerly.get_or_insert_default().extend(aliases);
            }
            let at = check_add_options(replica, &options)?;
            message_record(replica, (message, own), &options, at)?
        }
        (None, Some(text)) => fact_record(replica, text, fact, &mut import.transaction)?,
        _ => return Err(Error::invalid("Give either `message` or `text`.")),
    };
    let (formerly, replaces) = (formerly.unwrap_or_default(), replaces.unwrap_or_default());
    Ok(Arrival { record, formerly, replaces, part_of })
}

impl Import {
    /// Stores a record, or gives the reason not to.
    fn take(&mut self, arrival: Arrival, index: &Index) -> Result<(), &'static str> {
        let Arrival { record, formerly, replaces, part_of } = arrival;
        let is_here = |id: &&String| self.holdings.has(index, id);
        let is_erased = |id: &&String| self.holdings.has_erased(index, id);
        let own = || [&record.id].into_iter().chain(&formerly);
        let was_here = own().any(|id| is_here(&id));
        // Replacing a version erases it too, so only the fate of the newest tells what the user did.
        let newest = replaces.iter().rfind(|id| is_here(id) || is_erased(id));
        if !was_here && own().chain(&part_of).chain(newest).any(|id| is_erased(&id)) {
            return Err("erased");
        }
        let earlier = replaces.iter().filter(|id| **id != record.id).filter_map(|id| index.find(id));
        let unedited = earlier.filter(|entry| entry.role.is_some() && !entry.has_history());
        self.replaced.chosen.extend(unedited.map(|entry| entry.seq));
        if was_here {
            return Err("already_here");
        }
        self.holdings.add(&record);
        self.transaction.add(index, record);
        Ok(())
    }
}
