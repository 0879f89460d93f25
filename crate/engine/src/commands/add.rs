//! `add`: checks every message, then stores all of them or none.

use foldhash::HashMap;
use macro_rules_attribute::apply;
use purrsist_json::FromJson;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::api::{TimeInput, parse, parse_time};
use crate::engine::Engine;
use crate::error::{Code, Error, Result};
use crate::ids::Seq;
use crate::json;
use crate::limits::{self, check_name};
use crate::record::{Body, Message, Metadata, Place, Record, Role, check_metadata, content};
use crate::store::Transaction;
use crate::time::Time;

/// A reply that comes this soon after a message with no conversation belongs with it.
const EXCHANGE_GAP_MS: i64 = 3_600_000;

/// Declares the message type with the fields that providers put beside `content`. They are kept as
/// given, so that a chat can be stored and replayed without picking it apart.
macro_rules! message_input {
    ($($extra:ident $name:literal),*) => {
        input! {
            pub struct MessageInput {
                /// By default, "user".
                pub role: Option<Role>,
                #[cfg_attr(feature = "ts", ts(optional, type = "Content"))]
                pub content: Option<Value>,
                /// The AI SDK's name for `content` in its UI messages.
                #[cfg_attr(feature = "ts", ts(optional, type = "Content"))]
                pub parts: Option<Value>,
                /// Who spoke, when a role does not say enough.
                pub speaker: Option<String>,
                /// OpenAI's name for `speaker`.
                pub name: Option<String>,
                /// Your own id, which makes the call safe to repeat.
                pub id: Option<String>,
                pub at: Option<TimeInput>,
                /// Laid over the call's.
                #[cfg_attr(feature = "ts", ts(optional, type = "object"))]
                pub metadata: Option<Metadata>,
                pub place: Option<Place>,
                $(
                    #[serde(rename = $name)]
                    #[cfg_attr(feature = "ts", ts(optional, type = "unknown"))]
                    pub $extra: Option<Value>,
                )*
            }
        }

        impl MessageInput {
            fn take_extras(&mut self) -> Map<String, Value> {
                let extras = [$(($name, self.$extra.take())),*].into_iter();
                extras.filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
            }
        }
    };
}

message_input!(
    tool_calls "tool_calls",
    tool_call_id "tool_call_id",
    function_call "function_call",
    parsed "parsed",
    refusal "refusal",
    annotations "annotations",
    audio "audio",
    reasoning "reasoning",
    reasoning_content "reasoning_content",
    reasoning_details "reasoning_details",
    provider_options "providerOptions"
);

impl MessageInput {
    /// Version 4 of the AI SDK gives both fields, and may leave `content` empty.
    pub(crate) fn take_content(&mut self) -> Option<Value> {
        if self.parts.is_some() && self.content.as_ref().is_none_or(|content| content == "") {
            self.parts.take()
        } else {
            self.content.take()
        }
    }
}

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

#[derive(FromJson)]
#[serde(deny_unknown_fields)]
pub struct AddArgs {
    messages: Box<RawValue>,
    options: Option<AddOptions>,
}

/// A string, a message, or an array of either.
pub fn parse_messages(raw: &RawValue, name: &str) -> Result<Vec<MessageInput>> {
    let items: Vec<&RawValue> = json::read(raw.get()).unwrap_or_else(|_| vec![raw]);
    limits::MESSAGES.check(items.len())?;
    let message = |json: &str| match json.as_bytes().first() {
        Some(b'"') => parse(json).map(|text| MessageInput { content: Some(text), ..MessageInput::default() }),
        Some(b'{') => parse(json),
        _ => Err(Error::invalid("it must be a string, or an object with `role` and `content`.")),
    };
    let parsed = items.iter().enumerate();
    parsed.map(|(n, item)| message(item.get()).map_err(|error| error.at(&format!("{name}[{n}]")))).collect()
}

impl Engine {
    pub(crate) async fn add(&mut self, args: AddArgs) -> Result<AddResult> {
        let options = args.options.unwrap_or_default();
        let at = self.check_add_options(&options)?;
        let mut transaction = self.transaction();
        let mut records = Vec::new();
        for (n, input) in parse_messages(&args.messages, "messages")?.into_iter().enumerate() {
            let record = self.message_record(input, &options, at, transaction.head.revision);
            records.push(record.map_err(|error| error.at(&format!("messages[{n}]")))?);
        }
        let ids = records.iter().map(|record| record.id.clone()).collect();
        let fresh = self.without_repeats(records).await?;
        if !fresh.is_empty() {
            self.put_messages(fresh, &mut transaction);
            self.commit(transaction).await?;
        }
        Ok(AddResult { ids })
    }

    /// Gives the time of the messages that have none of their own.
    pub(super) fn check_add_options(&self, options: &AddOptions) -> Result<Time> {
        check_name(options.conversation.as_deref(), "options.conversation")?;
        check_name(options.scope.as_deref(), "options.scope")?;
        Ok(parse_time(options.at.as_ref(), &*self.zone, "options.at")?.unwrap_or(self.now))
    }

    pub(super) fn message_record(
        &mut self,
        mut input: MessageInput,
        call: &AddOptions,
        at: Time,
        revision: u32,
    ) -> Result<Record> {
        let extras = input.take_extras();
        let content = input.take_content().unwrap_or_default();
        content::check(&content, &extras).map_err(|error| error.at("content"))?;
        let speaker = input.speaker.or(input.name);
        let place = input.place.or_else(|| call.place.clone());
        check_name(input.id.as_deref(), "id")?;
        check_name(speaker.as_deref(), "speaker")?;
        check_name(place.as_ref().map(|place| place.document.as_str()), "place.document")?;
        let mut metadata = call.metadata.clone().unwrap_or_default();
        metadata.extend(input.metadata.unwrap_or_default());
        check_metadata(&metadata)?;

        let at = parse_time(input.at.as_ref(), &*self.zone, "at")?.unwrap_or(at);
        let id = input.id.unwrap_or_else(|| self.ids.uuid(self.now));
        let (role, withheld) = (input.role.unwrap_or(Role::User), call.infer == Some(false));
        let message = Message { role, speaker, content, extras, exchange: None, withheld, muted: Vec::new() };
        Ok(Record {
            conversation: call.conversation.clone(),
            scope: call.scope.clone(),
            places: place.into_iter().collect(),
            metadata,
            ..Record::new(id, at, self.now, revision, Body::Message(message))
        })
    }

    /// Drops the messages that are stored already, or that the call itself repeats.
    async fn without_repeats(&mut self, records: Vec<Record>) -> Result<Vec<Record>> {
        let stored: Vec<_> =
            records.iter().filter_map(|record| Some(self.index.find(&record.id)?.seq)).collect();
        let mut known = self.required_records(&stored).await?;
        let mut positions: HashMap<_, _> =
            known.iter().enumerate().map(|(n, record)| (record.id.clone(), n)).collect();
        for record in records {
            match positions.get(&record.id) {
                Some(n) if same_message(&known[*n], &record) => {
                    let is_withheld = |record: &Record| record.message().is_some_and(|said| said.withheld);
                    if is_withheld(&record) && !is_withheld(&known[*n]) {
                        let cause = format!(
                            "The message {:?} was stored without `infer: false`. Delete it first.",
                            record.id
                        );
                        return Err(Error::new(Code::IdConflict, cause));
                    }
                }
                Some(_) => {
                    let cause = format!(
                        "The id {:?} belongs to another message. Use a new id, or `update`.",
                        record.id
                    );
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

    fn put_messages(&self, records: Vec<Record>, transaction: &mut Transaction) {
        let mut exchange = records.first().and_then(|first| self.open_exchange(first));
        for mut record in records {
            let seq = transaction.take_seq();
            if let (None, Body::Message(message)) = (&record.conversation, &mut record.body) {
                message.exchange = Some(*exchange.get_or_insert(seq));
            }
            transaction.put_record(seq, &record);
        }
    }

    /// The exchange that a reply with no conversation continues.
    fn open_exchange(&self, reply: &Record) -> Option<Seq> {
        let last = self.index.entries().rfind(|entry| entry.role.is_some())?;
        let continues = reply.message()?.role != Role::User
            && last.scope.as_deref() == reply.scope.as_deref()
            && (0..=EXCHANGE_GAP_MS).contains(&(reply.at.0 - last.at.0));
        self.index.threads.exchange(last).filter(|_| continues)
    }
}

/// The time is not compared: a retry that gives none has a later one.
fn same_message(stored: &Record, given: &Record) -> bool {
    let said = |a: &Message, b: &Message| {
        (a.role, &a.speaker, &a.content, &a.extras) == (b.role, &b.speaker, &b.content, &b.extras)
    };
    stored.message().zip(given.message()).is_some_and(|(a, b)| said(a, b))
        && (&stored.conversation, &stored.scope) == (&given.conversation, &given.scope)
}
