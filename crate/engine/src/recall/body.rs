//! The recalled part of a context. It marks what is outdated, and never shows that without what replaces it.

use foldhash::HashMap;

use super::context_text::ContextText;
use super::ranking::{Ranked, copy_key};
use super::search::Recall;
use super::selection::{Offer, count_copies, later_word};
use super::standing::Standing;
use crate::ids::Seq;
use crate::index::entry::Entry;

/// A chain of corrections is followed this far.
const LONGEST_CHAIN: usize = 4;

/// Each record that may be shown, with those that must come with it.
pub fn later_words<'a>(recall: &Recall<'a>, queue: &[Offer<'a>]) -> HashMap<Seq, Vec<&'a Entry>> {
    let (mut later, mut waiting) =
        (HashMap::default(), queue.iter().map(|offer| offer.entry).collect::<Vec<_>>());
    while let Some(entry) = waiting.pop() {
        later.entry(entry.seq).or_insert_with(|| {
            let found = later_word(entry, &recall.ranking, &recall.view);
            waiting.extend(&found);
            found
        });
    }
    later
}

pub struct Body<'r, 'a> {
    recall: &'r Recall<'a>,
    pub text: ContextText<'a>,
    later: HashMap<Seq, Vec<&'a Entry>>,
    limit: Option<usize>,
}

impl<'r, 'a> Body<'r, 'a> {
    pub fn new(
        recall: &'r Recall<'a>,
        room: usize,
        ranked: &HashMap<Seq, &Ranked>,
        standing: &Standing,
        later: HashMap<Seq, Vec<&'a Entry>>,
        limit: Option<usize>,
    ) -> Self {
        let (view, mut text) = (&recall.view, ContextText::new(room, recall.view.zone));
        // Counting walks the whole memory, which a greeting should not pay for.
        let copies = if later.is_empty() { HashMap::default() } else { count_copies(&recall.ranking, view) };
        for (entry, later) in later.iter().filter_map(|(seq, later)| Some((view.index.get(*seq)?, later))) {
            let ranked = ranked.get(&entry.seq).copied();
            let mut stated = view.facts_of(entry).into_iter().filter_map(|stated| stated.fact.as_deref());
            let remark = if stated.any(|fact| view.has_ended(fact)) {
                " (some of this has changed since)".into()
            } else if !later.is_empty() {
                " (earlier; may have changed since)".into()
            } else {
                let count = ranked.and_then(|ranked| copies.get(&copy_key(ranked.found, view)?));
                count.map_or(String::new(), |count| format!(" (said {count} times in all)"))
            };
            let stands = standing.statements.iter().chain(&standing.elsewhere).filter(|said| {
                said.entry.seq == entry.seq
                    || said.entry.text.hash == entry.text.hash && said.entry.role == entry.role
            });
            if let Some(hit) = recall.hit(entry, ranked) {
                let stands = stands.filter(|said| hit.item.text.get(said.range.clone()) == Some(&said.text));
                let elsewhere = stands.map(|said| said.range.clone()).collect();
                text.offer(entry, hit, remark, elsewhere);
            }
        }
        Self { recall, text, later, limit }
    }

    /// Shows a passage, but only after what replaces it. Says whether it did.
    pub fn show(&mut self, offer: Offer<'a>, depth: usize) -> bool {
        let (matches, seq) = (&self.recall.ranking.matches, offer.entry.seq);
        let later = self.later.get(&seq).filter(|_| depth < LONGEST_CHAIN).cloned().unwrap_or_default();
        later.into_iter().all(|later| self.show(Offer::whole(matches.of(later)), depth + 1))
            && (self.text.shows(seq) || self.limit.is_none_or(|limit| self.text.records() < limit))
            && self.text.show(offer, &matches.question)
    }
}
