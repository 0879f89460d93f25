//! Finds the conversation that an imported list of messages belongs to, when its file gives it no name.
//!
//! The importer gives each message a key, which stands for what it says. A new conversation is named after the first
//! of its keys that names no other, and a message's id is made of that name and its own key. So the keys of a list
//! lead to every stored conversation that it could be a copy of, and nothing but ids needs to be kept.
//!
//! For example, `[Hi, Lisbon]` is named after "Hi". `[Hi, Lisbon, Thanks]` finds it, and only adds to it.
//! `[Hi, Porto]` finds it too, but goes another way, so it is named after "Porto".
//! If the message that gave the name was corrected, the conversation is found by the text of the next ones.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::corrections::Alignment;
use super::opening::{ImportOpening, ImportOpeningMessage, Listed, MOST_KEYS, digest};
use crate::error::Result;
use crate::ids::{Key, hash};
use crate::index::entry::Entry;
use crate::index::{Index, Replica, UNNAMED};
use crate::record::{Record, content};

/// How many stored messages are compared. Fewer than the keys, because some of those may never have been stored.
const COMPARED: usize = MOST_KEYS / 2;
/// How many of a list's messages are looked up by their text.
const LOOKED_UP: usize = 8;
/// A text that more messages have is a stock line, and leads nowhere.
const MOST_HOLDERS: usize = 8;

/// Where the messages of a list go.
pub struct Home {
    pub conversation: String,
    /// The conversations that share a message with the list. What was erased from any of them stays out.
    pub alike: Vec<String>,
    /// It is the opening's `formerly`.
    pub is_former: bool,
    /// By key: further ids under which a message may be stored in that conversation, or was erased from any.
    pub aliases: Vec<(String, String)>,
}

/// Stored ids are made by this, so it must never change.
pub fn message_id(conversation: &str, key: &str) -> String {
    format!("messages:{}", digest(&[conversation, key]))
}

fn named_after(key: &str) -> String {
    format!("{UNNAMED}{key}")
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
        index.was_erased(Key::of(id)) && !self.has(index, id)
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

    pub async fn home(
        &self,
        replica: &Replica,
        opening: &ImportOpening,
        scope: Option<&str>,
    ) -> Result<Home> {
        let (index, messages, list) = (&replica.index, &opening.messages, opening.list());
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
        names.extend([opening.formerly.clone(), whole_name(opening)]);
        names.extend(taken.iter().map(|message| named_after(&message.key)));
        names.extend(by_own_id.map(str::to_owned));
        let mut by_text = by_text(index, &list);
        by_text.retain(|name| !names.contains(name));

        let mut overlaps: Vec<_> = names.into_iter().map(|name| self.overlap(index, opening, name)).collect();
        overlaps.retain(|overlap| !overlap.here.is_empty() || !overlap.erased.is_empty());
        let mut alike: Vec<_> = overlaps.iter().map(|overlap| overlap.conversation.clone()).collect();
        let erased: HashSet<_> = overlaps.iter().flat_map(|overlap| overlap.erased.iter().copied()).collect();
        overlaps.extend(by_text.into_iter().map(|name| self.overlap(index, opening, name)));

        let (mut copies, mut aliases) = (Vec::new(), Vec::new());
        for (n, overlap) in overlaps.iter().enumerate() {
            let known: HashSet<_> = overlap.here.iter().map(|(_, position)| *position).collect();
            let brings_nothing =
                (0..messages.len()).all(|n| known.contains(&n) || erased.contains(&*messages[n].key));
            // One that only has some of the same words is not taken for a copy so lightly.
            let (likeness, ids) = if brings_nothing && n < alike.len() {
                (Some(Likeness::Copy), Vec::new())
            } else {
                self.likeness(replica, &list, overlap, scope).await?
            };
            let Overlap { conversation, here, erased, reach } = overlap;
            aliases.extend(ids.iter().filter(|(_, id)| self.has_erased(index, id)).cloned());
            let closeness = likeness.map(|likeness| (here.len(), erased.len(), likeness, Reverse(reach)));
            copies.extend(closeness.map(|closeness| (closeness, conversation.clone(), ids)));
        }
        let conversation = match copies.into_iter().max() {
            Some((_, conversation, ids)) => {
                aliases.extend(ids);
                conversation
            }
            None => match free.iter().find(|message| !erased.contains(message.key.as_str())) {
                Some(message) => named_after(&message.key),
                // Each of its messages already names a conversation.
                None => whole_name(opening),
            },
        };
        alike.push(conversation.clone());
        let aliases =
            aliases.into_iter().map(|(position, id)| (messages[position].key.clone(), id)).collect();
        Ok(Home { is_former: conversation == opening.formerly, conversation, alike, aliases })
    }

    fn overlap<'a>(&self, index: &Index, opening: &'a ImportOpening, conversation: String) -> Overlap<'a> {
        let (mut here, mut erased, mut reach) = (Vec::new(), Vec::new(), 0);
        for (n, message) in opening.messages.iter().enumerate() {
            let id = message.id.clone().unwrap_or_else(|| message_id(&conversation, &message.key));
            let former = message.formerly.clone().filter(|_| conversation == opening.formerly);
            let ids: Vec<_> = [id].into_iter().chain(former).collect();
            if let Some(id) = ids.iter().find(|id| self.conversation_of(index, id) == Some(&conversation)) {
                here.push((id.clone(), n));
                reach = n;
            } else if ids.iter().any(|id| self.has_erased(index, id)) {
                erased.push(message.key.as_str());
            }
        }
        Overlap { conversation, here, erased, reach }
    }

    /// Gives `None` if the list is another conversation than the stored one. Beside that are the aliases of the
    /// list's messages, by their positions.
    async fn likeness(
        &self,
        replica: &Replica,
        list: &[Listed<'_>],
        Overlap { conversation, here, erased, .. }: &Overlap<'_>,
        scope: Option<&str>,
    ) -> Result<(Option<Likeness>, Vec<(usize, String)>)> {
        let index = &replica.index;
        let stored = here.iter().find_map(|(id, _)| index.find(id));
        let scope = stored.map_or(scope, |entry| entry.scope.as_deref());
        let shared: HashMap<_, _> = here.iter().map(|(id, position)| (id.as_str(), *position)).collect();
        let members = self.first_members(index, scope, conversation);
        if members.iter().all(|id| shared.contains_key(id)) {
            return Ok(((here.len() + erased.len() > 0).then_some(Likeness::Copy), Vec::new()));
        }
        if list.iter().all(|listed| listed.given.recurs) {
            return Ok((None, Vec::new()));
        }
        let signs = || shared.values().map(|position| list[*position].given).filter(|given| !given.recurs);
        let is_certain = signs().any(|given| given.timed || given.id.is_some());
        let alignment = Alignment::of(replica, &members, &shared, list, is_certain).await?;
        let aliases = alignment.former_ids(list);
        let is_stored = |(_, id): &&(usize, String)| self.has(index, id) || self.has_erased(index, id);
        let aliased: HashSet<_> = aliases.iter().filter(is_stored).map(|(position, _)| *position).collect();
        let has_sign =
            signs().next().is_some() || aliased.iter().any(|position| !list[*position].given.recurs);
        // The stored one may go on after the list, or hold a second chat that version 0.1.0 merged into it.
        let is_known = |n: usize| {
            alignment.has_counterpart(n) || aliased.contains(&n) || erased.contains(&&*list[n].given.key)
        };
        let is_corrected = is_certain || has_sign && (alignment.is_complete || (0..list.len()).all(is_known));
        Ok((is_corrected.then_some(Likeness::Corrected), aliases))
    }
}

/// The conversations with no name of their own that have the text of one of the list's first messages.
fn by_text(index: &Index, list: &[Listed]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for message in list.iter().filter(|it| !it.given.recurs).take(LOOKED_UP).filter_map(Listed::message) {
        let holders: Vec<_> =
            index.unnamed_with_text(&content::text(message)).take(MOST_HOLDERS + 1).collect();
        if holders.len() <= MOST_HOLDERS {
            names.extend(holders.iter().filter_map(|entry| Some(entry.conversation.as_deref()?.to_owned())));
        }
    }
    names
}

/// A name that is made of all of a list's keys.
fn whole_name(opening: &ImportOpening) -> String {
    let keys: String = opening.messages.iter().map(|message| message.key.as_str()).collect();
    named_after(&format!("{:016x}", hash(keys.as_bytes())))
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
    /// The ids of the messages that it holds, with their positions in the list.
    here: Vec<(String, usize)>,
    /// The keys of those that were erased from it.
    erased: Vec<&'a str>,
    /// Where in the list the last that it holds is. The earlier, the fewer it lacks in between.
    reach: usize,
}
