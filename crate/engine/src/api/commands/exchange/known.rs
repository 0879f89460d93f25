//! Telling a message that is sent again from one that is said again.
//!
//! A message is known by its id if the call has the same history as before. Otherwise it is known by its words and
//! its position: it follows the reply with which the history ends.
//!
//! Say that "Sure?" is the last stored reply, and a call that failed has stored "yes" after it. A call with the
//! history "… Sure?" and the message "yes" is then a retry. Once the reply "Done." is stored, a call with the history
//! "… Done." says "yes" again, because nothing follows that reply yet.

use foldhash::HashMap;
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::anchor::{Anchor, find_anchor};
use super::ids::{self, Chat};
use super::traces::Trace;
use crate::error::Result;
use crate::ids::{OpId, Seq, hash};
use crate::index::entry::Entry;
use crate::index::{Index, Replica};
use crate::record::{Record, Role};

/// How far back in a conversation a call's messages are sought by their words.
const LOOK_BACK: usize = 1_000;

/// A message's role and the hash of its text, which the index has without reading the store.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Words(&'static str, u64);

impl Words {
    pub fn of(entry: &Entry) -> Option<Self> {
        Some(Self(entry.role?.as_str(), entry.text.hash))
    }

    pub fn new(role: Role, text: &str) -> Self {
        Self(role.as_str(), hash(text.trim().as_bytes()))
    }

    pub fn are_reply(self) -> bool {
        self.0 == Role::Assistant.as_str()
    }
}

pub fn is_reply(entry: &Entry) -> bool {
    entry.role == Some(Role::Assistant)
}

/// The latest messages of a conversation, in order.
pub fn messages_of<'a>(index: &'a Index, chat: Chat, most: usize) -> Vec<&'a Entry> {
    let mut messages: Vec<_> = match chat.conversation {
        Some(name) => {
            let seqs = index.threads.conversation(chat.scope, name);
            seqs.into_iter().rev().filter_map(|seq| index.get(seq)).take(most).collect()
        }
        None => {
            let is_own = |seq: &Seq| {
                index.entries.label(*seq).is_some_and(|label| {
                    label.role.is_some()
                        && label.conversation.is_none()
                        && label.scope.as_deref() == chat.scope
                })
            };
            index.seqs().rev().filter(is_own).filter_map(|seq| index.get(seq)).take(most).collect()
        }
    };
    messages.reverse();
    messages
}

/// One of a call's messages, with the id that follows from the call's history.
pub struct Sent {
    pub id: String,
    pub words: Words,
}

/// A call, as far as it decides what is new.
pub struct Call<'a> {
    pub chat: Chat<'a>,
    /// The last messages of the history. `None` when the call has no history.
    pub history: Option<&'a [Words]>,
    /// The very last, which is the model's reply, as it was sent.
    pub last_reply: Option<&'a RawValue>,
    pub messages: &'a [Sent],
}

pub enum Known {
    Stored(String),
    /// It was erased, or is stored under an id that the call does not need.
    Past,
    New,
}

/// What the memory knows of each of the call's messages.
pub async fn recognise(replica: &Replica, call: &Call<'_>) -> Result<Vec<Known>> {
    let Some((newest, others)) = call.messages.split_last() else { return Ok(Vec::new()) };
    let mut position = Position::find(replica, call);
    let mut known: Vec<_> = others.iter().map(|sent| position.earlier_message(sent)).collect();
    let last = position.newest_message(newest).await?;
    // The call that stored the newest under this id dealt with all before it.
    if matches!(&last, Known::Stored(id) if *id == newest.id) {
        known.fill_with(|| Known::Past);
    }
    // When the newest is said again, so are those that came with it before.
    if matches!(last, Known::New) && replica.index.find(&newest.id).is_some() {
        known
            .iter_mut()
            .filter(|known| matches!(known, Known::Stored(_)))
            .for_each(|known| *known = Known::New);
    }
    known.push(last);
    Ok(known)
}

/// Where a call stands in the stored conversation.
struct Position<'a> {
    replica: &'a Replica,
    call: &'a Call<'a>,
    stored: Vec<&'a Entry>,
    anchor: Option<Anchor>,
    /// The stored messages that an earlier try of this call may have left.
    tried: HashMap<Words, Vec<&'a Entry>>,
    /// How often the call has had these words since the anchor. Two equal messages need two stored ones.
    seen: HashMap<Words, usize>,
}

impl<'a> Position<'a> {
    fn find(replica: &'a Replica, call: &'a Call<'a>) -> Self {
        let stored = messages_of(&replica.index, call.chat, LOOK_BACK + call.messages.len());
        let (anchor, since) = find_anchor(&replica.index, &stored, call);
        let mut candidates = stored.rsplit(|entry| is_reply(entry)).next().unwrap_or_default();
        let mut answered: &[&Entry] = &[];
        if let Some(anchor) = &anchor {
            let later =
                &stored[stored.iter().rposition(|entry| entry.op <= anchor.op).map_or(0, |n| n + 1)..];
            match later.iter().position(|entry| is_reply(entry)) {
                Some(reply) => answered = &later[..reply],
                None => candidates = later,
            }
        }
        let mut tried: HashMap<_, Vec<_>> = HashMap::default();
        for entry in answered.iter().chain(candidates) {
            Words::of(entry).into_iter().for_each(|words| tried.entry(words).or_default().push(*entry));
        }
        let mut seen = HashMap::default();
        since.iter().for_each(|words| *seen.entry(*words).or_default() += 1);
        Self { replica, call, stored, anchor, tried, seen }
    }

    fn earlier_message(&mut self, sent: &Sent) -> Known {
        let copies = self.tried.get(&sent.words).map_or(0, Vec::len);
        let erased = self.erased_copies(sent.words, None);
        if self.count(sent.words) < copies + erased {
            return Known::Past;
        }
        self.by_id(sent)
    }

    /// Only this message can be a question that was answered before, and is now asked again.
    async fn newest_message(&mut self, sent: &Sent) -> Result<Known> {
        let occurrence = self.count(sent.words);
        let last_reply = self.stored.iter().copied().rfind(|entry| is_reply(entry));
        let erased = self.erased_copies(sent.words, last_reply.map(|reply| reply.op));
        let mut copies = self.tried.remove(&sent.words).unwrap_or_default();
        if copies.is_empty() && occurrence == 0 && self.call.history.is_none() {
            // Other calls may have been answered since this one failed.
            let today = self.replica.now.utc_day();
            let same = self.stored.iter().copied().rfind(|entry| Words::of(entry) == Some(sent.words));
            copies.extend(same.filter(|entry| ids::is_ours(&entry.id) && entry.at.utc_day() == today));
        }
        if let Some(latest) = copies.last()
            && self.is_settled(latest).await?
        {
            copies.clear();
        }
        if occurrence < copies.len() + erased {
            return Ok(copies.last().map_or(Known::Past, |copy| Known::Stored(copy.id.to_string())));
        }
        Ok(match self.by_id(sent) {
            Known::Stored(id) if self.is_settled(self.replica.entry(&id)?).await? => Known::New,
            // It has no trace, so it was answered.
            Known::Past if self.call.history.is_none() => Known::New,
            known => known,
        })
    }

    /// How often these words came before.
    fn count(&mut self, words: Words) -> usize {
        let seen = self.seen.entry(words).or_default();
        *seen += 1;
        *seen - 1
    }

    /// With no anchor, only what was erased after `otherwise` counts.
    fn erased_copies(&self, words: Words, otherwise: Option<OpId>) -> usize {
        let (index, anchor) = (&self.replica.index, self.anchor.as_ref());
        let since = anchor.map(|anchor| anchor.op).or(otherwise);
        let unanswered = Trace::Unanswered(self.call.chat, words).found(index).filter(|op| Some(*op) > since);
        let replies = anchor.into_iter().flat_map(|anchor| &anchor.ids);
        unanswered.chain(replies.flat_map(|id| Trace::After(id, words).found(index))).count()
    }

    fn by_id(&self, sent: &Sent) -> Known {
        let (index, mut id) = (&self.replica.index, sent.id.clone());
        loop {
            if index.find(&id).is_some() {
                return Known::Stored(id);
            }
            let Some(added) = index.erased_at(&id) else { return Known::New };
            // A conversation that was erased and is held again has the same history, but its replies are newer.
            let is_held_again = self.anchor.as_ref().is_some_and(|anchor| anchor.first > added);
            if !is_held_again && Trace::Rewound(&id).found(index).next().is_none() {
                return Known::Past;
            }
            id = ids::instead_of(&id);
        }
    }

    /// Whether the same words would now be a new message, and neither a retry nor a call to regenerate the reply.
    async fn is_settled(&self, message: &Entry) -> Result<bool> {
        let Some(n) = self.stored.iter().rposition(|entry| entry.seq == message.seq) else { return Ok(true) };
        let later = &self.stored[n + 1..];
        let may_regenerate =
            self.call.history.is_some() && later.iter().all(|entry| entry.role != message.role);
        if may_regenerate || !later.iter().any(|entry| is_reply(entry)) {
            return Ok(false);
        }
        // An answer that was erased, edited or added by the app does not show what it answered.
        let (next, is_erased) = (later[0], self.replica.index.get(Seq(message.seq.0 + 1)).is_none());
        if is_erased || is_reply(next) && (next.has_history() || !ids::is_ours(&next.id)) {
            return Ok(true);
        }
        // Calls may overlap, so only its id tells which message a reply follows.
        for page in later.chunks(16) {
            let records =
                self.replica.whole_records(&page.iter().map(|entry| entry.seq).collect::<Vec<_>>()).await?;
            if records.iter().any(|(_, record)| follows(record, &message.id)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn follows(record: &Record, id: &str) -> bool {
    let Some(message) = record.message() else { return false };
    let mut sent = json!({ "role": message.role, "content": message.content });
    if !record.metadata.is_empty() {
        sent["metadata"] = json!(record.metadata);
    }
    record.id == ids::following(Some(id), &sent)
}
