//! Threads: the messages that follow one another, in order.
//!
//! A thread is a conversation within a scope. Messages with no conversation form one thread for
//! each exchange, so that unrelated notes never count as each other's neighbours. A document
//! has one for each section.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashMap;

use super::Index;
use super::entries::Entries;
use super::entry::Entry;
use super::labels::Label;
use crate::ids::{OpId, Seq};
use crate::record::Moment;

pub type ThreadId = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Name {
    scope: Option<Rc<str>>,
    conversation: Option<Rc<str>>,
    exchange: Option<OpId>,
}

struct Thread {
    name: Name,
    /// In the order of their moments.
    members: VecDeque<Seq>,
}

impl Thread {
    /// How many members come before a moment.
    fn position(&self, moment: Moment, entries: &Entries) -> usize {
        let is_before = |seq: &Seq| entries.cell(*seq).is_some_and(|cell| cell.moment < moment);
        match self.members.back().is_none_or(is_before) {
            true => self.members.len(),
            false => self.members.partition_point(is_before),
        }
    }
}

#[derive(Default)]
pub struct Threads {
    ids: HashMap<Name, ThreadId>,
    threads: Vec<Option<Thread>>,
}

impl Threads {
    pub fn join(
        &mut self,
        (seq, moment): (Seq, Moment),
        label: &Label,
        exchange: Option<OpId>,
        entries: &Entries,
    ) -> Option<ThreadId> {
        let name = Name { scope: label.scope.clone(), conversation: label.conversation.clone(), exchange };
        let id = *self.ids.entry(name).or_insert_with_key(|name| {
            self.threads.push(Some(Thread { name: name.clone(), members: VecDeque::new() }));
            self.threads.len() as ThreadId - 1
        });
        let thread = self.threads[id as usize].as_mut()?;
        thread.members.insert(thread.position(moment, entries), seq);
        Some(id)
    }

    pub fn leave(&mut self, entry: &Entry, entries: &Entries) {
        let Some(id) = entry.thread else { return };
        let emptied = self.threads[id as usize].take_if(|thread| {
            let first = thread.position(entry.moment(), entries);
            let own = thread.members.range(first..).position(|seq| *seq == entry.seq);
            own.and_then(|own| thread.members.remove(first + own));
            thread.members.is_empty()
        });
        if let Some(thread) = emptied {
            self.ids.remove(&thread.name);
        }
    }

    /// A conversation's messages, in order.
    pub fn conversation(&self, scope: Option<&str>, conversation: &str) -> Vec<Seq> {
        self.named(scope, conversation).map_or(Vec::new(), |thread| thread.members.clone().into())
    }

    pub fn last(&self, scope: Option<&str>, conversation: &str) -> Option<Seq> {
        self.named(scope, conversation)?.members.back().copied()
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
}

impl Index {
    /// The messages before this one, the nearest first, and those after it.
    pub fn around<'a>(
        &'a self,
        entry: &Entry,
    ) -> (impl Iterator<Item = Seq> + use<'a>, impl Iterator<Item = Seq> + use<'a>) {
        static NONE: VecDeque<Seq> = VecDeque::new();
        let (members, own) = match self.threads.of(entry) {
            Some(thread) => (&thread.members, thread.position(entry.moment(), &self.entries)),
            None => (&NONE, 0),
        };
        (members.range(..own).rev().copied(), members.range(members.len().min(own + 1)..).copied())
    }

    pub fn before<'a>(&'a self, entry: &Entry) -> impl Iterator<Item = Seq> + use<'a> {
        self.around(entry).0
    }

    pub fn after<'a>(&'a self, entry: &Entry) -> impl Iterator<Item = Seq> + use<'a> {
        self.around(entry).1
    }
}
