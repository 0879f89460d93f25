//! `profile`: what the user has said that lasts, in their own words.
//!
//! It is not stored. It is read from the records each time, so it obeys the view and erasure as a search does. Only the
//! user's decisions about it are stored, as events of those records.

pub mod statements;
mod withdrawals;

use itertools::Itertools;
use macro_rules_attribute::apply;
use statements::{Group, Statement, choose, sentence_key, statements};

use super::records::Records;
use crate::error::{Code, Error, Result};
use crate::facts::support::{share, stems};
use crate::ids::Seq;
use crate::index::Replica;
use crate::index::entry::Entry;
use crate::limits::check_limit;
use crate::log::operation::ProfileMark;
use crate::record::{Kind, Record};
use crate::view::{View, view_of};

crate::view::read_options! {
    pub struct ProfileOptions {
        /// The most entries in each list, besides the pinned ones. By default, the latest 100.
        pub limit: Option<usize>,
        /// Also returns the entries that were dismissed.
        pub dismissed: Option<bool>,
    }
}

/// In each list, the entries of one topic stand together, the latest first.
#[apply(output)]
pub struct Profile {
    /// How the user wants to be answered.
    pub instructions: Vec<ProfileEntry>,
    /// What advice must respect, such as an allergy or a budget.
    pub needs: Vec<ProfileEntry>,
    pub tastes: Vec<ProfileEntry>,
    pub circumstances: Vec<ProfileEntry>,
}

#[apply(output)]
pub struct ProfileEntry {
    /// For `editProfile`. A fact's entry has the fact's id.
    pub id: String,
    /// A sentence of the user's, or a fact.
    pub text: String,
    /// Such as "food", "work" or "other".
    pub topic: &'static str,
    /// When it was said.
    pub at: String,
    /// The ids of the messages that say it.
    pub sources: Vec<String>,
    pub pinned: Option<bool>,
    pub dismissed: Option<bool>,
}

/// Prefers the latest.
pub fn by_lateness(_probability: f32, later: usize) -> f32 {
    -(later as f32)
}

pub async fn profile(replica: &Replica, options: Option<ProfileOptions>) -> Result<Profile> {
    let options = options.unwrap_or_default();
    let (limit, view) = (check_limit(options.limit, 100)?, view_of(replica, options.view())?);
    // A record that is chosen as a circumstance may turn out to be in any group.
    let chosen = choose(view.seqs().collect(), view.index, &Group::ALL, limit * 2, by_lateness);
    let mut all = statements(&chosen, &view, &mut Records::new(replica)).await?;
    all.retain(|said| said.mark != Some(ProfileMark::Dismissed) || options.dismissed == Some(true));
    let [instructions, needs, tastes, circumstances] = Group::ALL.map(|group| {
        let of_group = all.iter().filter(|said| said.group == group).enumerate();
        let mut listed: Vec<_> =
            of_group.filter(|(n, said)| *n < limit || said.mark.is_some()).map(|(_, said)| said).collect();
        let topics: Vec<_> = listed.iter().map(|said| said.topic).unique_by(|topic| *topic as u8).collect();
        listed.sort_by_cached_key(|said| topics.iter().take_while(|topic| **topic != said.topic).count());
        listed.into_iter().map(|said| describe(said, &view)).collect()
    });
    Ok(Profile { instructions, needs, tastes, circumstances })
}

fn describe(said: &Statement, view: &View) -> ProfileEntry {
    let Statement { entry, text, .. } = said;
    let records = said.copies.iter().rev().chain([entry]);
    let sources =
        records.flat_map(|entry| entry.fact.as_ref().map_or(vec![*entry], |fact| view.sources(fact)));
    ProfileEntry {
        id: match entry.kind {
            Kind::Fact => entry.id.to_string(),
            _ => format!("{}#{:08x}", entry.id, sentence_key(entry, text)),
        },
        text: text.clone(),
        topic: said.topic.label(),
        at: entry.fact.as_ref().map_or(entry.at, |fact| fact.stored.valid_from).iso(),
        sources: sources.unique_by(|source| source.seq).map(|source| source.id.to_string()).collect(),
        pinned: (said.mark == Some(ProfileMark::Pinned)).then_some(true),
        dismissed: (said.mark == Some(ProfileMark::Dismissed)).then_some(true),
    }
}

/// The record and the sentence that an entry's id names.
pub async fn entry_named(replica: &mut Replica, id: &str) -> Result<(Seq, u32)> {
    if let Some(fact) = replica.index.find(id).filter(|entry| entry.kind == Kind::Fact) {
        return Ok((fact.seq, sentence_key(fact, "")));
    }
    let unknown =
        || Error::new(Code::NotFound, "No entry of the profile has that id. Take one from `profile()`.");
    let (message, key) = id.rsplit_once('#').ok_or_else(unknown)?;
    let seq = replica.index.find(message).ok_or_else(unknown)?.seq;
    let record = replica.required_record(seq).await?;
    let (entry, text) = (replica.entry(message)?, record.text());
    let mut keys =
        record.own_sentences(&text).into_iter().map(|(range, _)| sentence_key(entry, &text[range]));
    Ok((seq, keys.find(|own| format!("{own:08x}") == key).ok_or_else(unknown)?))
}

/// The marks that an edited message needs anew: a sentence that has mostly the words of a marked one takes its mark.
pub fn marks_after_edit(entry: &Entry, before: &Record, after: &Record) -> Vec<(u32, ProfileMark)> {
    let sentences = |record: &Record| {
        let text = if entry.marks().is_empty() { "".into() } else { record.text() };
        let own = record.own_sentences(&text).into_iter().map(|(range, _)| &text[range]);
        own.map(|sentence| (sentence_key(entry, sentence), stems(sentence))).collect::<Vec<_>>()
    };
    let (old, mut new) = (sentences(before), sentences(after));
    new.retain(|(key, _)| old.iter().all(|known| known.0 != *key));
    let heir = |(key, words): &(u32, Vec<String>)| {
        let (mark, shares) = (entry.mark(*key)?, new.iter().map(|(key, own)| (share(words, own), *key)));
        shares.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 >= 0.5).map(|best| (best.1, mark))
    };
    old.iter().filter_map(heir).collect()
}
