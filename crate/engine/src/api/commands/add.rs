//! `add`: checks every message, then stores all of them or none.

use foldhash::HashMap;
use macro_rules_attribute::apply;
use serde_json::value::RawValue;

use crate::error::{Code, Error, Result};
use crate::ids::{OpId, hash};
use crate::index::Transaction;
use crate::index::{Index, Replica};
use crate::json::to_json;
use crate::limits::check_name;
use crate::record::input::{OwnFields, parse_messages};
use crate::record::{Body, Message, Metadata, Place, Record, Role, check_metadata};
use crate::time::{Time, TimeInput, parse_time};

/// A reply that comes this soon after a message with no conversation belongs with it.
const EXCHANGE_GAP_MS: i64 = 3_600_000;

#[apply(input)]
pub struct AddOptions {
    pub conversation: Option<String>,
    /// When the messages were said. By default, now.
    pub at: Option<TimeInput>,
    #[cfg_attr(feature = "ts", ts(optional, type = "object"))]
    pub metadata: Option<Metadata>,
    /// Keeps one character's or agent's memories apart.
    pub scope: Option<String>,
    /// Where in a document the user was.
    pub place: Option<Place>,
    /// `false` keeps these messages from the LLM for good: they yield no facts.
    pub infer: Option<bool>,
}

#[apply(output)]
pub struct AddResult {
    /// One for each message, in order.
    pub ids: Vec<String>,
}

pub async fn add(
    replica: &mut Replica,
    messages: &RawValue,
    options: Option<AddOptions>,
) -> Result<AddResult> {
    let options = options.unwrap_or_default();
    let at = check_add_options(replica, &options)?;
    let mut transaction = replica.transaction();
    let mut records = Vec::new();
    for (n, input) in parse_messages(messages, "messages")?.into_iter().enumerate() {
        let record = message_record(replica, input, &options, at);
        records.push(record.map_err(|error| error.at(&format!("messages[{n}]")))?);
    }
    part_shared_ids(replica, &mut records).await?;
    let ids = records.iter().map(|record| record.id.clone()).collect();
    let fresh = without_repeats(replica, records).await?;
    if !fresh.is_empty() {
        put_messages(&replica.index, fresh, &mut transaction);
        replica.commit(transaction).await?;
    }
    Ok(AddResult { ids })
}

/// Gives the time of the messages that have none of their own.
pub fn check_add_options(replica: &Replica, options: &AddOptions) -> Result<Time> {
    check_name(options.conversation.as_deref(), "options.conversation")?;
    check_name(options.scope.as_deref(), "options.scope")?;
    Ok(parse_time(options.at.as_ref(), &*replica.zone, "options.at")?.unwrap_or(replica.now))
}

pub fn message_record(
    replica: &mut Replica,
    (mut message, input): (Message, OwnFields),
    call: &AddOptions,
    at: Time,
) -> Result<Record> {
    let place = input.place.or_else(|| call.place.clone());
    check_name(input.id.as_deref(), "id")?;
    check_name(message.speaker.as_deref(), "speaker")?;
    check_name(place.as_ref().map(|place| place.document.as_str()), "place.document")?;
    let mut metadata = call.metadata.clone().unwrap_or_default();
    metadata.extend(input.metadata.unwrap_or_default());
    check_metadata(&metadata)?;

    let at = parse_time(input.at.as_ref(), &*replica.zone, "at")?.unwrap_or(at);
    let id = input.id.unwrap_or_else(|| replica.ids.uuid(replica.now));
    message.withheld = call.infer == Some(false);
    Ok(Record {
        conversation: call.conversation.clone(),
        scope: call.scope.clone(),
        places: place.into_iter().collect(),
        metadata,
        ..Record::new(id, at, replica.now, Body::Message(message))
    })
}

/// A provider's id serves as ours, but some servers give every reply the same. A later message then gets an id
/// that is made from what it says, so that the call is still safe to repeat.
async fn part_shared_ids(replica: &mut Replica, records: &mut [Record]) -> Result<()> {
    let mut holders: HashMap<String, u64> = HashMap::default();
    let fingerprint = |record: &Record| {
        let said = record.message().map(|message| (&message.content, &message.extras));
        hash(to_json(&(said, &record.conversation, &record.scope)).as_bytes())
    };
    let has_providers_id =
        |record: &&mut Record| record.message().is_some_and(|said| said.extras.contains_key("id"));
    for record in records.iter_mut().filter(has_providers_id) {
        let own = fingerprint(record);
        let first = match replica.index.find(&record.id).map(|entry| entry.seq) {
            Some(seq) => fingerprint(&replica.required_whole_records(&[seq]).await?[0]),
            None => *holders.entry(record.id.clone()).or_insert(own),
        };
        if first != own {
            record.id = format!("message-{own:016x}");
        }
    }
    Ok(())
}

/// Drops the messages that are stored already, or that the call itself repeats.
async fn without_repeats(replica: &mut Replica, records: Vec<Record>) -> Result<Vec<Record>> {
    let stored: Vec<_> =
        records.iter().filter_map(|record| Some(replica.index.find(&record.id)?.seq)).collect();
    let mut known = replica.required_whole_records(&stored).await?;
    let mut positions: HashMap<_, _> =
        known.iter().enumerate().map(|(n, record)| (record.id.clone(), n)).collect();
    for record in records {
        match positions.get(&record.id) {
            Some(n) if same_message(&known[*n], &record) => {
                let is_withheld =
                    |record: &Record| record.message().is_some_and(|said| said.withheld && !said.deferred);
                if is_withheld(&record) && !is_withheld(&known[*n]) {
                    let cause = format!(
                        "The message {:?} was stored without `infer: false`. Delete it first.",
                        record.id
                    );
                    return Err(Error::new(Code::IdConflict, cause));
                }
            }
            Some(_) => {
                let cause =
                    format!("The id {:?} belongs to another message. Use a new id, or `update`.", record.id);
                return Err(Error::new(Code::IdConflict, cause));
            }
            None => {
                positions.insert(record.id.clone(), known.len());
                known.push(record);
            }
        }
    }
    Ok(known.split_off(stored.len()))
}

pub fn put_messages(index: &Index, records: Vec<Record>, transaction: &mut Transaction) {
    let mut exchange = records.first().and_then(|first| open_exchange(index, first));
    for mut record in records {
        if let (None, Body::Message(message)) = (&record.conversation, &mut record.body) {
            message.exchange = exchange;
        }
        let seq = transaction.add(index, record);
        exchange = exchange.or_else(|| Some(transaction.name(index, seq)?.added));
    }
}

/// The exchange that a reply with no conversation continues.
fn open_exchange(index: &Index, reply: &Record) -> Option<OpId> {
    let last = index.peek_all().rfind(|entry| entry.role.is_some())?;
    let continues = reply.message()?.role != Role::User
        && last.scope.as_deref() == reply.scope.as_deref()
        && (0..=EXCHANGE_GAP_MS).contains(&(index.sorts_at(reply).0 - last.sorts_at.0));
    index.threads.exchange(&last).filter(|_| continues)
}

/// The time is not compared: a retry that gives none has a later one.
fn same_message(stored: &Record, given: &Record) -> bool {
    let said = |a: &Message, b: &Message| {
        (a.role, &a.speaker, &a.content, &a.extras) == (b.role, &b.speaker, &b.content, &b.extras)
    };
    stored.message().zip(given.message()).is_some_and(|(a, b)| said(a, b))
        && (&stored.conversation, &stored.scope) == (&given.conversation, &given.scope)
}
