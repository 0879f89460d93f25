//! Which records go with an erasure or an edit: the facts that rest on its messages alone, and the summaries and lines
//! that were made from them.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::Erasure;
use crate::ids::{OpId, Seq};
use crate::index::Index;
use crate::index::entry::{Entry, FactEntry};
use crate::record::Kind;
use crate::record::history::{Action, Actor};
use crate::working::consolidate::was_moved;

pub struct Reach {
    pub erasure: Erasure,
    /// Every record that goes.
    pub doomed: BTreeSet<Seq>,
    /// The facts that only an erasure of all their messages can take.
    pub(super) kept: HashSet<Seq>,
    /// The facts that stay, but lose some words or a source.
    pub(super) narrowed: BTreeSet<Seq>,
    /// The messages that stay, but lose the results of the memory's tools.
    pub(super) requoted: BTreeSet<Seq>,
    /// The messages that stay, but lose a fact.
    pub(super) unread: BTreeSet<Seq>,
}

/// What becomes of the words of a message, as a call saw them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Stays,
    Edited,
    Emptied,
    Erased,
}

impl Reach {
    pub(super) fn new(mut erasure: Erasure, index: &Index) -> Self {
        let repeats =
            erasure.chosen.iter().filter_map(|seq| index.fact(*seq)).flat_map(|fact| &fact.state.repeats);
        erasure.chosen.extend(repeats.copied().collect::<Vec<_>>());
        erasure.chosen.extend(copies(index, &erasure.chosen));
        let (mut doomed, [narrowed, requoted, unread]) = (erasure.chosen.clone(), Default::default());
        doomed.extend(&erasure.unfounded);
        let mut reach = Self { kept: kept(index, &erasure), erasure, doomed, narrowed, requoted, unread };
        let unsupported = index
            .fact_entries()
            .filter(|(entry, fact)| fact.stored.is_extracted() && !reach.has_support(entry, fact, index));
        reach.doomed.extend(unsupported.map(|(entry, _)| entry.seq).collect::<Vec<_>>());
        reach
    }

    pub(super) fn fate(&self, seq: Seq, call: Option<OpId>, index: &Index) -> Fate {
        let outdated =
            call.filter(|op| self.erasure.outdated.contains(op)).and_then(|op| index.receipts.get(op));
        let is_stale = |entry: &Entry| {
            outdated.is_some_and(|call| {
                entry.edit() > call.edits.iter().find(|read| read.0 == seq).map(|read| read.1)
            })
        };
        match index.get(seq) {
            _ if self.doomed.contains(&seq) => Fate::Erased,
            None if outdated.is_some() => Fate::Erased,
            _ if self.erasure.emptied.contains(&seq) => Fate::Emptied,
            entry if self.erasure.edited.contains_key(&seq) || entry.is_some_and(is_stale) => Fate::Edited,
            _ => Fate::Stays,
        }
    }

    /// Whether a fact no longer rests on one of its sources.
    pub(super) fn loses(&self, fact: &Entry, source: Seq, index: &Index) -> bool {
        match self.fate(source, fact.receipt(), index) {
            Fate::Erased => true,
            Fate::Edited => !self.kept.contains(&fact.seq),
            Fate::Stays | Fate::Emptied => {
                index.get(source).is_none() && self.erasure.orphans.contains(&fact.seq)
            }
        }
    }

    /// The messages on which a fact still rests: its own sources, and those of its repeats.
    pub(super) fn support(&self, entry: &Entry, fact: &FactEntry, index: &Index) -> Vec<Seq> {
        let repeats = repeats(fact).filter(|seq| fact.stored.receipt.is_some() && !self.doomed.contains(seq));
        let mut support = Vec::new();
        for entry in [entry].into_iter().chain(repeats.filter_map(|seq| index.get(seq))) {
            let sources = entry.fact.iter().flat_map(|fact| &fact.stored.sources);
            support.extend(sources.filter(|source| !self.loses(entry, **source, index)));
        }
        support
    }

    fn has_support(&self, entry: &Entry, fact: &FactEntry, index: &Index) -> bool {
        (!self.erasure.rebuilds || self.kept.contains(&entry.seq))
            && !self.support(entry, fact, index).is_empty()
    }

    /// Whether any of a record's words go.
    pub(super) fn touches(&self, seq: Seq, call: OpId, index: &Index) -> bool {
        self.fate(seq, Some(call), index) != Fate::Stays || self.requoted.contains(&seq)
    }

    /// A summary or a line of the profile can say what its inputs do in other words, so it goes with any of them.
    pub(super) fn add_summaries_and_lines(&mut self, index: &Index) {
        let mut written: HashMap<OpId, Vec<Seq>> = HashMap::default();
        let derived = index.facts.iter().chain(index.summaries.keys()).chain(index.spans.keys());
        for entry in derived.filter_map(|seq| index.get(*seq)).filter(|entry| entry.kind != Kind::Fact) {
            entry.receipt().into_iter().for_each(|op| written.entry(op).or_default().push(entry.seq));
        }
        // A call sees only what earlier calls wrote, so one pass in their order finds everything.
        for (op, receipt) in index.receipts.iter() {
            let Some(written) = written.remove(&op) else { continue };
            let goes = |seq| self.touches(seq, op, index) || self.narrowed.contains(&seq);
            if self.erasure.rebuilds || receipt.inputs().any(goes) {
                self.doomed.extend(written);
            }
        }
        // Where a receipt is damaged, nobody knows what the call saw.
        if self.changed().next().is_some() {
            self.doomed.extend(written.into_values().flatten());
        }
    }

    /// The records that lose any words.
    pub(super) fn changed(&self) -> impl Iterator<Item = Seq> {
        self.doomed
            .iter()
            .chain(self.erasure.edited.keys())
            .chain(&self.erasure.emptied)
            .chain(&self.narrowed)
            .copied()
    }
}

/// A fact that has lost its own sources rests on all that ever repeated it, or undoing a repeat would erase it for good.
pub(super) fn repeats(fact: &FactEntry) -> impl Iterator<Item = Seq> {
    let confirmed = fact.history.iter().filter_map(|event| match event.action {
        Action::Confirm { by } => Some(by),
        _ => None,
    });
    confirmed.filter(|by| fact.stored.sources.is_empty() || fact.state.repeats.contains(by))
}

/// The facts that must not be derived anew: those about which the user has decided, those whose verdict the user has
/// undone, those whose message is empty, and the repeats of all these.
fn kept(index: &Index, erasure: &Erasure) -> HashSet<Seq> {
    let mut kept = HashSet::default();
    for (entry, fact) in index.fact_entries() {
        let is_empty = |seq: &Seq| index.get(*seq).is_some_and(|source| source.text.slots.is_empty());
        let is_emptied = fact.stored.sources.iter().any(|seq| is_empty(seq) || erasure.emptied.contains(seq));
        if entry.is_decided() || fact.stored.receipt.is_none() && fact.stored.is_extracted() || is_emptied {
            kept.insert(entry.seq);
            kept.extend(fact.state.repeats.iter().filter(|_| fact.stored.is_extracted()));
        }
        for undo in fact.history.iter().filter(|event| event.by == Actor::User) {
            let Action::Revert { change } = undo.action else { continue };
            let undone = fact.history.iter().filter(|event| event.change.op == change);
            for other in undone.filter_map(|event| event.action.other()) {
                kept.insert(other);
                kept.extend(index.fact(other).iter().flat_map(|other| &other.state.repeats));
            }
        }
    }
    kept
}

/// A line that is rolled back to, or moved out of its block, is written again. Its copies go with it.
fn copies(index: &Index, chosen: &BTreeSet<Seq>) -> Vec<Seq> {
    let texts: HashSet<_> = (chosen.iter().filter_map(|seq| index.get(*seq)))
        .filter(|entry| entry.kind == Kind::Block || entry.fact.as_deref().is_some_and(was_moved))
        .map(|entry| (entry.text.hash, entry.scope.as_deref()))
        .collect();
    let same = index.fact_entries().filter(|(entry, fact)| {
        texts.contains(&(entry.text.hash, entry.scope.as_deref()))
            && (was_moved(fact) || entry.kind == Kind::Block && !fact.state.holds())
    });
    same.map(|(entry, _)| entry.seq).collect()
}
