//! The digest of all that was said in a conversation up to each message.
//!
//! It tells a message that a log of requests repeats from one that was said twice. Stores and their tombstones also
//! hold ids that were made of it, so no digest here may change.

use std::collections::BTreeMap;

use serde_json::Value;

use super::messages::{content, is_instruction, role, time};
use crate::batch::digest;
use crate::time::Time;

/// An opening is the instructions and the first message after them, but no more than this many.
const OPENING: usize = 8;

#[derive(Default)]
pub struct Chains {
    /// For each conversation, the digest of its messages so far.
    chains: BTreeMap<String, String>,
    /// How many unnamed conversations had each opening.
    openings: BTreeMap<String, usize>,
    /// For the first turn of each named list of messages, the digest that its chain began with.
    first_turns: BTreeMap<String, String>,
}

impl Chains {
    /// Sets where the chain of these messages begins. A log of requests repeats a conversation each time that it
    /// grows, so a list that goes on from an earlier one's first turn begins where that did. Any other is new.
    pub fn resume(&mut self, conversation: &str, messages: &[Value], began: Option<&Time>) {
        let (mut turn, mut repeated) = (conversation.to_owned(), None);
        let mut has_asked = false;
        for message in messages {
            repeated = self.first_turns.get(&turn).or(repeated);
            if role(message) == "user" && std::mem::replace(&mut has_asked, true) {
                break;
            }
            turn = link(&turn, message);
        }
        let start = repeated.cloned().unwrap_or_else(|| {
            let before = self.chains.get(conversation).map_or(conversation, String::as_str);
            // Only this tells one file's "yes" from another's, unless the messages have times of their own.
            match began.filter(|_| messages.first().is_some_and(|first| matches!(time(first), Ok(None)))) {
                Some(began) => digest(&[before, &(began.ms / 1000).to_string()]),
                None => before.to_owned(),
            }
        });
        if has_asked {
            self.first_turns.insert(turn, start.clone());
        }
        self.chains.insert(conversation.to_owned(), start);
    }

    /// Names the chain of an unnamed conversation by its opening.
    pub fn open(&mut self, messages: &[Value], began: Option<&Time>) -> String {
        let mut opening = began.map(|time| time.ms.to_string()).unwrap_or_default();
        for message in messages.iter().filter(|message| message["role"].is_string()).take(OPENING) {
            opening = link(&opening, message);
            if !is_instruction(message) {
                break;
            }
        }
        let count = self.openings.entry(opening.clone()).or_default();
        *count += 1;
        format!("chat:{}", digest(&[&opening, &count.to_string()]))
    }

    /// Adds a message, and gives its digest. An item with no role hangs on the chain and is no link of it.
    pub fn extend(&mut self, conversation: &str, message: &Value) -> String {
        let chain = self.chains.entry(conversation.to_owned()).or_insert_with(|| conversation.to_owned());
        if !message["role"].is_string() {
            return digest(&[chain, &message.to_string()]);
        }
        *chain = link(chain, message);
        chain.clone()
    }
}

/// The digest of what came before and this message.
pub fn link(before: &str, message: &Value) -> String {
    let [role, content, second] = link_parts(message);
    digest(&[before, &role, &content, &second])
}

/// Its role, content and time. The spelling of its time plays no part.
pub fn link_parts(message: &Value) -> [String; 3] {
    let second = time(message).ok().flatten().map(|time| (time.ms / 1000).to_string());
    [role(message), content(message).to_string(), second.unwrap_or_default()]
}
