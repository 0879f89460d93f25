//! Visibility: the one rule for which records a read may see.
//!
//! Every signal, neighbour, source and line of context asks the same [`View`].

pub mod filter;
pub mod item;
pub mod sieve;

use std::ops::Range;

use filter::{Field, Filter, FilterInput};
use foldhash::HashSet;
use itertools::Itertools;
use sieve::{Reads, sieve};

use crate::error::{Error, Result};
use crate::ids::Seq;
use crate::index::entry::{Entry, FactEntry};
use crate::index::{Index, Replica};
use crate::limits::check_name;
use crate::record::history::{End, Ending, Status};
use crate::record::{Kind, Place};
use crate::time::{Time, TimeInput, TimeZone, parse_time};

/// Declares the options of a read: those that set its view, then its own. serde cannot both flatten
/// a struct and refuse unknown fields.
macro_rules! read_options {
    ($(#[$($doc:tt)*])* pub struct $name:ident { $($own:tt)* }) => {
        input! {
            $(#[$($doc)*])*
            pub struct $name {
                /// Which kinds of record to return. By default, messages, facts and those that the filter names.
                pub kinds: Option<Vec<crate::record::Kind>>,
                /// It applies before the limit does. A fact matches through its sources.
                #[cfg_attr(feature = "ts", ts(optional, type = "Filter"))]
                pub filter: Option<crate::view::filter::FilterInput>,
                /// A read sees this scope and the unscoped records.
                pub scope: Option<String>,
                /// Sees every scope, for a screen on which the user manages their memory.
                pub all_scopes: Option<bool>,
                /// Hides what lies further on in this document, all that was derived from it, and other documents.
                pub up_to: Option<crate::record::Place>,
                /// Ids to leave out.
                pub exclude: Option<Vec<String>>,
                /// The time of asking, against which "last week" is resolved.
                pub now: Option<crate::time::TimeInput>,
                /// The world's clock: facts true then, messages said by then.
                pub as_of: Option<crate::time::TimeInput>,
                /// The store's clock: only what had been stored by then.
                pub known_at: Option<crate::time::TimeInput>,
                /// Also returns facts that were superseded, were retired or have expired.
                pub ended: Option<bool>,
                $($own)*
            }
        }

        impl $name {
            pub fn view(&self) -> crate::view::ViewOptions<'_> {
                crate::view::ViewOptions {
                    kinds: self.kinds.as_deref(),
                    filter: self.filter.as_ref(),
                    scope: self.scope.as_deref(),
                    all_scopes: self.all_scopes == Some(true),
                    up_to: self.up_to.as_ref(),
                    exclude: self.exclude.as_deref().unwrap_or_default(),
                    now: self.now.as_ref(),
                    as_of: self.as_of.as_ref(),
                    known_at: self.known_at.as_ref(),
                    ended: self.ended == Some(true),
                }
            }
        }
    };
}
pub(crate) use read_options;

#[derive(Default)]
pub struct ViewOptions<'a> {
    pub kinds: Option<&'a [Kind]>,
    pub filter: Option<&'a FilterInput>,
    pub scope: Option<&'a str>,
    pub all_scopes: bool,
    pub up_to: Option<&'a Place>,
    pub exclude: &'a [String],
    pub now: Option<&'a TimeInput>,
    pub as_of: Option<&'a TimeInput>,
    pub known_at: Option<&'a TimeInput>,
    pub ended: bool,
}

pub struct View<'a> {
    pub index: &'a Index,
    pub zone: &'a dyn TimeZone,
    options: ViewOptions<'a>,
    filter: Option<Filter>,
    pub excluded: HashSet<Seq>,
    /// Whether system messages are seen.
    pub instructions: bool,
    pub now: Time,
    pub as_of: Option<Time>,
    pub known_at: Option<Time>,
    /// The past periods that the question names.
    pub periods: Vec<Range<Time>>,
}

pub fn view_of<'a>(replica: &'a Replica, options: ViewOptions<'a>) -> Result<View<'a>> {
    check_name(options.scope, "scope")?;
    if options.all_scopes && options.scope.is_some() {
        return Err(Error::invalid("Give `scope` or `allScopes`, not both."));
    }
    let zone = &*replica.zone;
    let now = parse_time(options.now, zone, "now")?;
    let filter =
        options.filter.map(|filter| Filter::parse(filter, now.unwrap_or(replica.now), zone)).transpose()?;
    let as_of = parse_time(options.as_of, zone, "asOf")?;
    let known_at = parse_time(options.known_at, zone, "knownAt")?;
    Ok(View {
        index: &replica.index,
        zone,
        excluded: options.exclude.iter().filter_map(|id| Some(replica.index.find(id)?.seq)).collect(),
        instructions: filter.as_ref().is_some_and(|filter| {
            ["system", "developer"].iter().any(|role| filter.names(&Field::Role, role))
        }),
        now: now.or(as_of).or(known_at).unwrap_or(replica.now),
        as_of,
        known_at,
        periods: Vec::new(),
        filter,
        options,
    })
}

/// The view of a call that names a record by id: it hides nothing.
pub fn whole_view(replica: &Replica) -> Result<View<'_>> {
    let view = view_of(replica, ViewOptions { all_scopes: true, ended: true, ..ViewOptions::default() })?;
    Ok(View { instructions: true, ..view })
}

impl<'a> View<'a> {
    pub fn is_filtered(&self) -> bool {
        self.filter.is_some()
    }

    /// Whether the caller has chosen what to look in, by `kinds` or a filter.
    pub fn is_narrowed(&self) -> bool {
        self.filter.is_some() || self.options.kinds.is_some()
    }

    /// Whether it shows every [plain](Index::plain) record that is not excluded.
    pub fn shows_plain(&self) -> bool {
        let ViewOptions { kinds, up_to, .. } = self.options;
        kinds.is_none_or(|kinds| kinds.contains(&Kind::Message))
            && (self.filter.is_none() && up_to.is_none())
            && (self.as_of.is_none() && self.known_at.is_none())
    }

    /// [`Self::shows`] by number, for a walk over many records.
    pub fn sieve(&self) -> impl FnMut(&Seq) -> bool {
        let mut reads = Reads {
            times: self.as_of.or(self.known_at).is_some(),
            places: self.options.up_to.is_some(),
            named: self.excluded.clone(),
            any_id: false,
        };
        self.filter.iter().for_each(|filter| reads.add(filter, self.index));
        sieve(self.index, reads, |entry| self.shows(entry))
    }

    /// The records that the read may return, in the order of arrival.
    pub fn seqs(&self) -> impl Iterator<Item = Seq> {
        self.index.seqs().filter(self.sieve())
    }

    pub fn shows(&self, entry: &Entry) -> bool {
        self.hidden_by(entry).is_none()
    }

    /// The option that hides a record.
    pub fn hidden_by(&self, entry: &Entry) -> Option<&'static str> {
        if !self.wants(entry.kind) {
            return Some("kinds");
        }
        if self.excluded.contains(&entry.seq) {
            return Some("exclude");
        }
        if let Some(option) = self.out_of_reach(entry) {
            return Some(option);
        }
        if !self.instructions && entry.role.is_some_and(|role| role.instructs()) {
            return Some("role");
        }
        if entry.kind == Kind::Summary && self.index.spans.get(&entry.seq).is_some_and(|span| !span.holds) {
            return Some("status");
        }
        let Some(fact) = &entry.fact else {
            return self
                .filter
                .as_ref()
                .is_some_and(|filter| !filter.matches(entry, entry))
                .then_some("filter");
        };
        if fact.state_at(self.known_at).status != Status::Added {
            return Some("status");
        }
        if !self.options.ended && self.has_ended(fact) && !self.held_then(fact) {
            return Some("ended");
        }
        let sources = self.sources(fact);
        if !sources.is_empty() && sources.iter().all(|source| self.excluded.contains(&source.seq)) {
            return Some("exclude");
        }
        self.filter
            .as_ref()
            .is_some_and(|filter| !matches_through(filter, entry, &sources))
            .then_some("filter")
    }

    /// With no `kinds`: messages, facts, and any kind that the filter names.
    fn wants(&self, kind: Kind) -> bool {
        match (self.options.kinds, kind) {
            (Some(kinds), _) => kinds.contains(&kind),
            (None, Kind::Message | Kind::Fact) => true,
            (None, _) => self.filter.as_ref().is_some_and(|filter| filter.names(&Field::Kind, kind.as_str())),
        }
    }

    /// The option, if any, that hides a record completely: `scope`, `upTo`, `asOf` or `knownAt`. Unlike a filter, these
    /// also hide it as a successor or as a repeat's source.
    pub fn out_of_reach(&self, entry: &Entry) -> Option<&'static str> {
        let ViewOptions { scope, all_scopes, up_to, .. } = self.options;
        let beyond = |limit: &Place| {
            // Nothing says how far another document has been read, so all of it is beyond.
            entry.places.iter().any(|place| match place.document == limit.document {
                true => place.position > limit.position,
                false => entry.kind == Kind::Document,
            })
        };
        let began = entry.fact.as_ref().map_or(entry.at, |fact| fact.stored.valid_from);
        if !all_scopes && entry.scope.is_some() && entry.scope.as_deref() != scope {
            Some("scope")
        } else if up_to.is_some_and(beyond) {
            Some("upTo")
        } else if self.as_of.is_some_and(|time| began > time) {
            Some("asOf")
        } else if self.known_at.is_some_and(|time| entry.known_at > time) {
            Some("knownAt")
        } else {
            None
        }
    }

    /// How a fact ends, as far as this read may know: a successor beyond `upTo` ends nothing yet.
    pub fn end(&self, fact: &FactEntry) -> Option<End> {
        let closed = fact.state_at(self.known_at).end.filter(|end| {
            let successor = end.successor.and_then(|successor| self.index.get(successor));
            successor.is_none_or(|successor| self.out_of_reach(successor) != Some("upTo"))
        });
        let expiry = fact.stored.expires_at.filter(|at| {
            *at <= self.as_of.unwrap_or(self.now) && closed.is_none_or(|closed| *at < closed.at)
        });
        expiry.map(|at| End { ending: Ending::Expired, at, successor: None }).or(closed)
    }

    pub fn has_ended(&self, fact: &FactEntry) -> bool {
        self.end(fact).is_some_and(|end| self.as_of.is_none_or(|time| end.at <= time))
    }

    /// Whether a fact that has ended held in a period that is asked about. A retired one may never have been true.
    pub fn held_then(&self, fact: &FactEntry) -> bool {
        self.periods.iter().any(|period| {
            fact.stored.valid_from < period.end
                && self.end(fact).is_some_and(|end| end.ending != Ending::Retired && period.start < end.at)
        })
    }

    /// The facts that a message states, ended or not. A repeat stands for the fact that it repeats.
    pub fn facts_of(&self, message: &Entry) -> Vec<&'a Entry> {
        let facts =
            self.index.stated_in(message.seq).filter(|entry| entry.kind == Kind::Fact).filter_map(|entry| {
                match entry.fact.as_ref()?.state_at(self.known_at).status {
                    Status::Added => Some(entry),
                    Status::Merged(into) => self.index.get(into),
                    Status::Candidate | Status::Withdrawn => None,
                }
            });
        // In an order that is the same on every device.
        facts.filter(|fact| self.out_of_reach(fact).is_none()).sorted_by_cached_key(|fact| fact.op).collect()
    }

    /// Follows a fact's chain of replacements to its end, as of this read's `asOf` and `knownAt`.
    pub fn current_successor(&self, fact: &'a Entry) -> Option<&'a Entry> {
        let next = |entry: &&'a Entry| {
            let end =
                self.end(entry.fact.as_ref()?).filter(|end| self.as_of.is_none_or(|time| end.at <= time))?;
            self.index.get(end.successor?)
        };
        std::iter::successors(next(&fact), next).take(self.index.facts.len()).last()
    }

    /// The messages that state a fact: its own sources, then those of its repeats.
    pub fn sources(&self, fact: &FactEntry) -> Vec<&'a Entry> {
        let state = fact.state_at(self.known_at);
        let repeats = state.repeats.iter().filter_map(|repeat| self.index.fact(*repeat));
        let repeated =
            repeats.flat_map(|repeat| &repeat.stored.sources).filter_map(|source| self.index.get(*source));
        let own = fact.stored.sources.iter().filter_map(|source| self.index.get(*source));
        let mut sources: Vec<_> =
            own.chain(repeated.filter(|source| self.out_of_reach(source).is_none())).collect();
        sources.sort_by_cached_key(|source| source.moment());
        sources.dedup_by_key(|source| source.seq);
        sources
    }
}

/// Tests a fact against a filter. It passes if it does so with any one of its sources.
pub fn matches_through(filter: &Filter, fact: &Entry, sources: &[&Entry]) -> bool {
    match sources {
        [] => filter.matches(fact, fact),
        _ => sources.iter().any(|source| filter.matches(fact, source)),
    }
}
