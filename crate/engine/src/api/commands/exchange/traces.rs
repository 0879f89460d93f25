//! What erasing leaves behind of a message that the middleware stored, so that it is known if an app sends it again.
//!
//! The tombstone of its id is not enough: the id depends on the history, which an app may trim differently in each
//! call. So the message gets a second tombstone, its trace, which depends on no history.

use std::collections::BTreeSet;

use itertools::Itertools;

use serde::Serialize;

use super::ids::{self, Chat};
use super::known::{Words, is_reply, messages_of};
use crate::ids::{Key, OpId, Seq};
use crate::index::Index;
use crate::index::Transaction;
use crate::index::entry::Entry;
use crate::json::to_json;

#[derive(Serialize)]
pub enum Trace<'a> {
    /// These words had no reply when they were erased. The app sends them again with each call until one succeeds.
    Unanswered(Chat<'a>, Words),
    /// These words followed the reply with this id. The app sends them again to regenerate their answer.
    After(&'a str, Words),
    /// The message with this id was rewound with its answer. Apps do that to ask it again, so it may be stored anew.
    Rewound(&'a str),
}

impl Trace<'_> {
    fn key(&self) -> Key {
        Key::of(&to_json(self))
    }

    /// The operations that left it, which tell what was stored before it and what since.
    pub fn found<'a>(&self, index: &'a Index) -> impl Iterator<Item = OpId> + use<'a> {
        index.tombstones(self.key())
    }
}

pub fn leave_traces(index: &Index, erased: &BTreeSet<Seq>, rewinds: bool, transaction: &mut Transaction) {
    let is_traced = |entry: &Entry| {
        erased.contains(&entry.seq) && entry.role.is_some() && !is_reply(entry) && ids::is_ours(&entry.id)
    };
    let traced = erased.iter().filter_map(|seq| index.get(*seq)).filter(|entry| is_traced(entry));
    let chats: Vec<_> = traced
        .map(|entry| Chat { conversation: entry.conversation.as_deref(), scope: entry.scope.as_deref() })
        .sorted_unstable()
        .dedup()
        .collect();
    for chat in chats {
        let messages = messages_of(index, chat, usize::MAX);
        let answered = messages.iter().rposition(|entry| is_reply(entry)).unwrap_or(0);
        let mut reply: Option<&Entry> = None;
        for (n, entry) in messages.into_iter().enumerate() {
            if is_reply(entry) {
                reply = Some(entry).filter(|reply| !erased.contains(&reply.seq));
            }
            let Some(words) = Words::of(entry).filter(|_| is_traced(entry)) else { continue };
            let trace = match reply {
                _ if n >= answered => Trace::Unanswered(chat, words),
                _ if rewinds => Trace::Rewound(&entry.id),
                Some(reply) => Trace::After(&reply.id, words),
                None => continue,
            };
            transaction.mark(trace.key());
        }
    }
}
