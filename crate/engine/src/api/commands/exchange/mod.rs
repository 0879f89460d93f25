//! `storeExchange`: what the AI SDK's middleware stores of one call of a model.
//!
//! An app sends its whole history with each call. Only what follows the model's last reply can be new, and some of
//! that may be stored or erased already, because a call failed or is repeated. The middleware calls this twice: with
//! the messages before the model answers, and with the reply afterwards.

mod anchor;
mod ids;
mod known;
pub mod traces;

use macro_rules_attribute::apply;
use serde_json::value::RawValue;

use self::ids::Chat;
use self::known::{Call, Known, Sent, Words, messages_of, recognise};
use super::add::{AddOptions, check_add_options, message_record, put_messages};
use crate::error::{Error, Result};
use crate::index::Replica;
use crate::json::parse;
use crate::limits::{self, check_name};
use crate::record::input::{AnyMessage, OwnFields};
use crate::record::{Message, content};

#[apply(input)]
pub struct ExchangeOptions {
    pub conversation: Option<String>,
    pub scope: Option<String>,
    /// A hash of all that came before the messages. Absent when nothing did.
    pub after: Option<String>,
    /// The last messages of that history, up to the model's last reply. They are not stored.
    #[cfg_attr(feature = "ts", ts(optional, type = "AnyMessage[]"))]
    pub history: Option<Vec<Box<RawValue>>>,
}

#[apply(output)]
pub struct StoredExchange {
    /// To store the reply alone, give this as `after`.
    pub after: String,
}

fn read(json: &RawValue, path: &str) -> Result<(Message, OwnFields)> {
    let (message, own) = parse(json.get()).and_then(AnyMessage::read).map_err(|error| error.at(path))?;
    match own.id {
        Some(_) => {
            Err(Error::invalid("the id is made from the message. Leave it out, or call `add`.").at(path))
        }
        None => Ok((message, own)),
    }
}

fn read_all(list: &[Box<RawValue>], name: &str) -> Result<Vec<(Message, OwnFields)>> {
    limits::MESSAGES.check(list.len())?;
    list.iter().enumerate().map(|(n, json)| read(json, &format!("{name}[{n}]"))).collect()
}

fn words((message, _): &(Message, OwnFields)) -> Words {
    Words::new(message.role, &content::text(message))
}

pub async fn store_exchange(
    replica: &mut Replica,
    messages: Vec<Box<RawValue>>,
    reply: Option<Box<RawValue>>,
    options: Option<ExchangeOptions>,
) -> Result<StoredExchange> {
    let ExchangeOptions { conversation, scope, after, history } = options.unwrap_or_default();
    let adding = AddOptions { conversation, scope, ..AddOptions::default() };
    let at = check_add_options(replica, &adding)?;
    check_name(after.as_deref(), "options.after")?;
    let chat = Chat { conversation: adding.conversation.as_deref(), scope: adding.scope.as_deref() };
    let history = history.unwrap_or_default();
    let history_words: Vec<_> = read_all(&history, "options.history")?.iter().map(words).collect();
    let inputs = read_all(&messages, "messages")?;
    replica.load_erasures().await?;

    let mut last = after.clone().unwrap_or_else(|| ids::without_history(chat, at));
    let mut sent = Vec::new();
    for (json, input) in messages.iter().zip(&inputs) {
        last = ids::following(Some(&last), json);
        sent.push(Sent { id: last.clone(), words: words(input) });
    }
    let last_reply = history.last().map(|reply| &**reply);
    let call = Call { chat, history: after.is_some().then_some(&history_words), last_reply, messages: &sent };
    let known = recognise(replica, &call).await?;

    // Words that are said again after the same history have their ids from the conversation's last message instead.
    let index = &replica.index;
    let is_repeat = index.find(&last).is_some();
    let mut end = messages_of(index, chat, 1).pop().map(|entry| entry.id.to_string());
    let mut new = Vec::new();
    for (((input, json), sent), known) in inputs.into_iter().zip(&messages).zip(sent).zip(known) {
        last = match known {
            Known::Stored(id) => id,
            Known::Past => sent.id,
            Known::New => {
                let id = if is_repeat { ids::following(end.as_deref(), json) } else { sent.id };
                let id = end.insert(ids::unused(index, id));
                new.push((id.clone(), input));
                id.clone()
            }
        };
    }
    if let Some(json) = reply {
        let (id, input) = (ids::following(Some(&last), &json), read(&json, "reply")?);
        // A reply that was regenerated word for word is stored once.
        if index.find(&id).is_none() {
            new.push((ids::unused(index, id), input));
        }
    }

    let mut transaction = replica.transaction();
    let mut records = Vec::new();
    for (id, mut input) in new {
        input.1.id = Some(id);
        records.push(message_record(replica, input, &adding, at)?);
    }
    if !records.is_empty() {
        put_messages(&replica.index, records, &mut transaction);
        replica.commit(transaction).await?;
    }
    Ok(StoredExchange { after: last })
}
