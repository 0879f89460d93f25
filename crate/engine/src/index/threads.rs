//! Threads: the messages that follow one another, in order.
//!
//! A thread is a conversation within a scope. Messages with no conversation form one thread for
//! each exchange, so that unrelated notes never count as each other's neighbours. A document
//! has one for each section.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};
use std::rc::Rc;

use foldhash::HashMap;

use super::entry::Entry;
use crate::ids::{OpId, Seq};
use crate::record::{Kind, Moment};

pub type ThreadId = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Name {
    scope: Option<Rc<str>>,
    conversation: Option<Rc<str>>,
    exchange: Option<OpId>,
}

struct Thread {
    name: Name,
    members: BTreeMap<Moment, Seq>,
}

#[derive(Default)]
pub struct Threads {
    ids: HashMap<Name, ThreadId>,
    threads: Vec<Option<Thread>>,
}

impl Threads {
    pub fn join(&mut self, entry: &Entry, exchange: Option<OpId>) -> Option<ThreadId> {
        if !matches!(entry.kind, Kind::Message | Kind::Document) {
            return None;
        }
        let name = Name { scope: entry.scope.clone(), conversation: entry.conversation.clone(), exchange };
        let id = *self.ids.entry(name).or_insert_with_key(|name| {
            self.threads.push(Some(Thread { name: name.clone(), members: BTreeMap::new() }));
            self.threads.len() as ThreadId - 1
        });
        self.threads[id as usize].as_mut()?.members.insert(entry.moment(), entry.seq);
        Some(id)
    }

    pub fn leave(&mut self, entry: &Entry) {
        let Some(id) = entry.thread else { return };
        let emptied = self.threads[id as usize].take_if(|thread| {
            thread.members.remove(&entry.moment());
            thread.members.is_empty()
        });
        if let Some(thread) = emptied {
            self.ids.remove(&thread.name);
        }
    }

    /// A conversation's messages, in order.
    pub fn conversation(&self, scope: Option<&str>, conversation: &str) -> Vec<Seq> {
        self.named(scope, conversation)
            .map_or(Vec::new(), |thread| thread.members.values().copied().collect())
    }

    pub fn last(&self, scope: Option<&str>, conversation: &str) -> Option<Seq> {
        self.named(scope, conversation)?.members.values().next_back().copied()
    }

    fn named(&self, scope: Option<&str>, conversation: &str) -> Option<&Thread> {
        let name =
            Name { scope: scope.map(Rc::from), conversation: Some(conversation.into()), exchange: None };
        self.threads[*self.ids.get(&name)? as usize].as_ref()
    }

    /// One more than the highest id.
    pub fn id_limit(&self) -> usize {
        self.threads.len()
    }

    fn of(&self, entry: &Entry) -> Option<&Thread> {
        self.threads[entry.thread? as usize].as_ref()
    }

    pub fn exchange(&self, entry: &Entry) -> Option<OpId> {
        self.of(entry)?.name.exchange
    }

    /// The messages before this one, the nearest first.
    pub fn before(&self, entry: &Entry) -> impl Iterator<Item = Seq> {
        let own = entry.moment();
        self.of(entry)
            .into_iter()
            .flat_map(move |thread| thread.members.range(..own).rev())
            .map(|member| *member.1)
    }

    /// The messages after this one, the nearest first.
    pub fn after(&self, entry: &Entry) -> impl Iterator<Item = Seq> {
        let later = (Excluded(entry.moment()), Unbounded);
        self.of(entry).into_iter().flat_map(move |thread| thread.members.range(later)).map(|member| *member.1)
    }
}
