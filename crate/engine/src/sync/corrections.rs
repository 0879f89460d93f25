//! Tells a corrected copy of a stored conversation from another conversation that shares some lines with it.
//!
//! Counting equal messages cannot: most lines of two support chats may be "Hi", "Done." and "Thanks". So each stored
//! message that the list lacks must have a small edit of itself in its place. `[Hi, I live in Gent, Noted]` is
//! corrected by `[Hi, I live in Ghent, Noted]`, and not by `[Hi, I live in Porto, Noted]`.

use foldhash::HashMap;

use super::opening::{Listed, digest};
use crate::error::Result;
use crate::index::Replica;
use crate::record::{Body, Message, content};

/// A small edit changes one letter, and one more for each so many letters of the text, up to a most.
const LETTERS_PER_EDIT: usize = 40;
const MOST_EDITS: usize = 8;
/// One letter of fewer makes another word.
const FEWEST_LETTERS: usize = 3;
/// The most letters from the first difference to the last. Comparing takes the square of this.
const WIDEST: usize = 2_000;

/// How the messages of a stored conversation line up with a list's.
#[derive(Default)]
pub struct Alignment {
    /// The list has each stored message, or a small edit of it.
    pub is_complete: bool,
    /// By position in the list: the id of the message that was first stored in that place.
    ids: HashMap<usize, String>,
    /// The positions at which that has the same words, under an id that the list does not lead to.
    unchanged: Vec<usize>,
}

impl Alignment {
    /// `members` are the stored ids in order, and `shared` has the position in the list of those that it leads to.
    /// Unless it is `thorough`, it stops at the first message that makes it incomplete.
    pub async fn of(
        replica: &Replica,
        members: &[&str],
        shared: &HashMap<&str, usize>,
        list: &[Listed<'_>],
        thorough: bool,
    ) -> Result<Self> {
        let mut alignment = Self { is_complete: true, ..Self::default() };
        let (mut next, mut reworded) = (0, Vec::new());
        for &id in members {
            if let Some(&position) = shared.get(id) {
                alignment.ids.entry(position).or_insert_with(|| id.to_owned());
                next = position + 1;
                continue;
            }
            // Its place is after the message before it, and no later than the next that is shared.
            let end =
                shared.values().filter(|position| **position >= next).min().map_or(list.len(), |n| n + 1);
            let stored = stored_message(replica, id).await?;
            let compare =
                |position: usize| Some((position, change(stored.as_ref()?, list[position].message()?)?));
            if let Some((position, change)) = (next..end).find_map(compare) {
                alignment.ids.entry(position).or_insert_with(|| id.to_owned());
                alignment.unchanged.extend((change == Change::None).then_some(position));
                reworded.push(position);
                next = position + 1;
            // An earlier correction was stored after the messages that follow it in the file.
            } else if !reworded.iter().any(|position| compare(*position).is_some()) {
                alignment.is_complete = false;
                if !thorough {
                    break;
                }
            }
        }
        Ok(alignment)
    }

    pub fn has_counterpart(&self, position: usize) -> bool {
        self.ids.contains_key(&position)
    }

    /// The ids under which version 0.1.0 would have stored the list's messages before the correction.
    ///
    /// It made each id of the one before, so a correction hides every later message, and every later erasure.
    pub fn former_ids(&self, list: &[Listed]) -> Vec<(usize, String)> {
        let mut ids: Vec<_> = self
            .unchanged
            .iter()
            .filter(|n| list[**n].is_undated())
            .map(|n| (*n, self.ids[n].clone()))
            .collect();
        let mut before: Option<String> = None;
        for (position, listed) in list.iter().enumerate() {
            let Some(second) = &listed.given.second else { continue };
            let id = before.zip(listed.message()).map(|(before, message)| {
                let own = vec![message.role.as_str().into(), message.content.to_string(), second.clone()];
                listed.given.skipped.iter().chain([&own]).fold(before, |before, parts| {
                    digest(&[&before].into_iter().chain(parts).map(String::as_str).collect::<Vec<_>>())
                })
            });
            ids.extend(id.as_ref().map(|id| (position, format!("messages:{id}"))));
            let stored = self.ids.get(&position).and_then(|id| id.strip_prefix("messages:"));
            before = stored.map(str::to_owned).or(id);
        }
        ids
    }
}

async fn stored_message(replica: &Replica, id: &str) -> Result<Option<Message>> {
    let Some(entry) = replica.index.find(id) else { return Ok(None) };
    Ok(match replica.whole_records(&[entry.seq]).await?.pop().map(|(_, record)| record.body) {
        Some(Body::Message(message)) => Some(message),
        _ => None,
    })
}

#[derive(PartialEq)]
enum Change {
    None,
    Small,
}

/// Gives `None` if they are different messages.
fn change(old: &Message, new: &Message) -> Option<Change> {
    if old.role != new.role {
        return None;
    }
    let (old_text, new_text) = (content::text(old), content::text(new));
    if old.content == new.content && old_text == new_text {
        return Some(Change::None);
    }
    is_small_edit(&old_text, &new_text).then_some(Change::Small)
}

/// Case, spaces and punctuation do not count. Another number is never a small edit: order 18 is not order 17.
fn is_small_edit(old: &str, new: &str) -> bool {
    // This also spares a long text from being read for each short one that it is compared with.
    if old.len().abs_diff(new.len()) > WIDEST {
        return false;
    }
    let [old, new] = [old, new].map(|text| {
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<Vec<_>>()
    });
    let is_digit = |c: &&char| c.is_numeric();
    if old.is_empty() || !old.iter().filter(is_digit).eq(new.iter().filter(is_digit)) {
        return false;
    }
    let letters = old.len().min(new.len());
    let allowed = if letters < FEWEST_LETTERS { 0 } else { (1 + letters / LETTERS_PER_EDIT).min(MOST_EDITS) };
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let [old, new] = [&old, &new].map(|text| &text[start..text.len() - end]);
    old.len().abs_diff(new.len()) <= allowed
        && old.len() <= WIDEST
        && strsim::osa_distance(&String::from_iter(old), &String::from_iter(new)) <= allowed
}
