//! Finds the conversation that an imported list of messages belongs to, when its file gives it no name.
//!
//! The importer gives each message a key, which stands for what it says. A new conversation is named after the first
//! of its keys that names no other, and a message's id is made of that name and its own key. So the keys of a list
//! lead to every stored conversation that it could be a copy of, and nothing but ids needs to be kept.
//!
//! For example, `[Hi, Lisbon]` is named after "Hi". `[Hi, Lisbon, Thanks]` finds it, and only adds to it.
//! `[Hi, Porto]` finds it too, but goes another way, so it is named after "Porto".

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use macro_rules_attribute::apply;
use xxhash_rust::xxh64::xxh64;

use crate::error::{Error, Result};
use crate::ids::hash;
use crate::index::Index;
use crate::index::entry::Entry;
use crate::record::Record;

/// The importer sends this many keys at most.
const MOST_KEYS: usize = 200;
/// How many stored messages are compared. Fewer than the keys, because some of those may never have been stored.
const COMPARED: usize = MOST_KEYS / 2;

/// How a conversation with no name begins.
#[apply(input)]
pub struct ImportOpening {
    pub messages: Vec<ImportOpeningMessage>,
    /// The conversation that holds the messages if they are stored under their `formerly`.
    pub formerly: String,
    /// Another conversation of the same file opens alike, so a difference between them is no correction.
    pub has_twin: bool,
}

#[apply(input)]
pub struct ImportOpeningMessage {
    pub key: String,
    /// The file's own id for it.
    pub id: Option<String>,
    pub formerly: Option<String>,
    /// Its key includes a time of day, so no other conversation has it by chance.
    pub timed: bool,
}

/// Where the messages of a list go.
pub struct Home {
    pub conversation: String,
    /// The conversations that share a message with the list. What was erased from any of them stays out.
    pub alike: Vec<String>,
    /// It is the opening's `formerly`.
    pub is_former: bool,
}

/// Stored ids are made by this, so it must never change.
pub fn message_id(conversation: &str, key: &str) -> String {
    let half = |seed| xxh64(key.as_bytes(), xxh64(conversation.as_bytes(), seed));
    format!("messages:{:016x}{:016x}", half(1), half(2))
}

fn named_after(key: &str) -> String {
    format!("chat:{key}")
}

/// The stored records, with those that the present batch has added.
#[derive(Default)]
pub struct Holdings {
    conversations: HashMap<String, Option<String>>,
    members: HashMap<String, Vec<String>>,
}

impl Holdings {
    pub fn add(&mut self, record: &Record) {
        self.conversations.insert(record.id.clone(), record.conversation.clone());
        if let Some(conversation) = &record.conversation {
            self.members.entry(conversation.clone()).or_default().push(record.id.clone());
        }
    }

    pub fn has(&self, index: &Index, id: &str) -> bool {
        self.conversations.contains_key(id) || index.find(id).is_some()
    }

    pub fn has_erased(&self, index: &Index, id: &str) -> bool {
        index.was_erased(hash(id.as_bytes())) && !self.has(index, id)
    }

    fn conversation_of<'a>(&'a self, index: &'a Index, id: &str) -> Option<&'a str> {
        match self.conversations.get(id) {
            Some(conversation) => conversation.as_deref(),
            None => index.find(id)?.conversation.as_deref(),
        }
    }

    /// The ids of a conversation's first imported messages. What the user added to it later is in no file.
    fn first_members<'a>(&'a self, index: &'a Index, scope: Option<&str>, name: &str) -> Vec<&'a str> {
        let is_imported =
            |entry: &&Entry| entry.metadata.as_ref().is_some_and(|it| it.contains_key("source"));
        let stored = index.threads.conversation(scope, name).into_iter().filter_map(|seq| index.get(seq));
        let added = self.members.get(name).into_iter().flatten().map(String::as_str);
        stored.filter(is_imported).map(|entry| &*entry.id).chain(added).take(COMPARED).collect()
    }

    pub fn home(&self, index: &Index, opening: &ImportOpening, scope: Option<&str>) -> Result<Home> {
        let messages = &opening.messages;
        if !(1..=MOST_KEYS).contains(&messages.len()) {
            return Err(Error::invalid(format!("opening.messages: give 1 to {MOST_KEYS}.")));
        }
        let is_taken = |message: &ImportOpeningMessage| {
            let name = named_after(&message.key);
            let id = message_id(&name, &message.key);
            self.has(index, &id)
                || self.has_erased(index, &id)
                || !self.first_members(index, scope, &name).is_empty()
        };
        let (taken, free): (Vec<_>, Vec<_>) = messages.iter().partition(|message| is_taken(message));
        let by_own_id = messages.iter().filter_map(|it| self.conversation_of(index, it.id.as_ref()?));
        let mut names = BTreeSet::new();
        names.extend([opening.formerly.clone(), opening.whole_name()]);
        names.extend(taken.iter().map(|message| named_after(&message.key)));
        names.extend(by_own_id.map(str::to_owned));

        let mut overlaps: Vec<_> = names.into_iter().map(|name| self.overlap(index, opening, name)).collect();
        overlaps.retain(|overlap| !overlap.here.is_empty() || !overlap.erased.is_empty());
        let erased: HashSet<_> = overlaps.iter().flat_map(|overlap| overlap.erased.iter().copied()).collect();
        let closeness = |overlap: &Overlap| {
            let likeness = self.likeness(index, opening, overlap, &erased, scope)?;
            Some((overlap.here.len(), overlap.erased.len(), likeness, Reverse(overlap.reach)))
        };
        let copies = overlaps.iter().filter_map(|overlap| Some((closeness(overlap)?, &overlap.conversation)));
        let conversation = match copies.max() {
            Some((_, conversation)) => conversation.clone(),
            None => match free.iter().find(|message| !erased.contains(message.key.as_str())) {
                Some(message) => named_after(&message.key),
                // Each of its messages already names a conversation.
                None => opening.whole_name(),
            },
        };
        let alike = overlaps.into_iter().map(|overlap| overlap.conversation).collect();
        Ok(Home { is_former: conversation == opening.formerly, conversation, alike })
    }

    fn overlap<'a>(&self, index: &Index, opening: &'a ImportOpening, conversation: String) -> Overlap<'a> {
        let (mut here, mut erased, mut reach) = (Vec::new(), Vec::new(), 0);
        for (n, message) in opening.messages.iter().enumerate() {
            let id = message.id.clone().unwrap_or_else(|| message_id(&conversation, &message.key));
            let former = message.formerly.clone().filter(|_| conversation == opening.formerly);
            let ids: Vec<_> = [id].into_iter().chain(former).collect();
            if let Some(id) = ids.iter().find(|id| self.conversation_of(index, id) == Some(&conversation)) {
                here.push((id.clone(), message));
                reach = n;
            } else if ids.iter().any(|id| self.has_erased(index, id)) {
                erased.push(message.key.as_str());
            }
        }
        Overlap { conversation, here, erased, reach }
    }

    /// Gives `None` if the list is another conversation than the stored one.
    fn likeness(
        &self,
        index: &Index,
        opening: &ImportOpening,
        Overlap { conversation, here, .. }: &Overlap,
        erased: &HashSet<&str>,
        scope: Option<&str>,
    ) -> Option<Likeness> {
        let keys: HashSet<_> = here.iter().map(|(_, message)| message.key.as_str()).collect();
        let brings_nothing =
            opening.messages.iter().all(|it| keys.contains(&*it.key) || erased.contains(&*it.key));
        if brings_nothing {
            return Some(Likeness::Copy);
        }
        let stored = here.iter().find_map(|(id, _)| index.find(id));
        let scope = stored.map_or(scope, |entry| entry.scope.as_deref());
        let shared: HashSet<_> = here.iter().map(|(id, _)| id.as_str()).collect();
        let members = self.first_members(index, scope, conversation);
        let Some(parting) = members.iter().position(|id| !shared.contains(id)) else {
            return Some(Likeness::Copy);
        };
        // Two conversations stay apart once they differ. A corrected one goes on as it did before.
        let (same, different): (Vec<&str>, Vec<&str>) =
            members[parting..].iter().partition(|id| shared.contains(*id));
        let is_corrected = same.len() > different.len() || here.iter().any(|(_, message)| message.timed);
        (is_corrected && !opening.has_twin).then_some(Likeness::Corrected)
    }
}

impl ImportOpening {
    /// A name that is made of all of its keys.
    fn whole_name(&self) -> String {
        let keys: String = self.messages.iter().map(|message| message.key.as_str()).collect();
        named_after(&format!("{:016x}", hash(keys.as_bytes())))
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Corrected,
    /// The same, shorter or grown.
    Copy,
}

/// What a stored conversation has of a list.
struct Overlap<'a> {
    conversation: String,
    /// The messages that it holds, with their ids.
    here: Vec<(String, &'a ImportOpeningMessage)>,
    /// The keys of those that were erased from it.
    erased: Vec<&'a str>,
    /// Where in the list the last that it holds is. The earlier, the fewer it lacks in between.
    reach: usize,
}
