//! The text of a context, filled a passage at a time within its budget.
//!
//! Facts come first, then passages of documents in reading order. Messages follow
//! by conversation, in the order of time, under their dates.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::quote::{inline, quote};
use super::search::Hit;
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::threads::ThreadId;
use crate::language;
use crate::record::Kind;
use crate::time::{Day, TimeZone};
use crate::view::item::Item;

const GAP: &str = "…";
/// A passage is cut to fit only if this much of it would be left.
const SHORTEST_CUT: usize = 12;

struct Quoted<'a> {
    entry: &'a Entry,
    hit: Hit,
    /// Something that it states no longer holds.
    has_changed: bool,
    passages: Vec<Range<usize>>,
    shown: BTreeSet<usize>,
    line: String,
    cost: usize,
}

pub struct ContextText<'a> {
    zone: &'a dyn TimeZone,
    room: usize,
    quoted: BTreeMap<Seq, Quoted<'a>>,
    headings: BTreeSet<Section<'a>>,
}

fn who(item: &Item, has_changed: bool) -> String {
    let who = item.speaker.as_deref().unwrap_or(item.role.map_or(item.kind.as_str(), |role| role.as_str()));
    format!("{who}{}", if has_changed { " (some of this has changed since)" } else { "" })
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section<'a> {
    Facts,
    /// Its title, or else its name.
    Document(&'a str),
    Conversation(ThreadId, Day),
}

impl<'a> Section<'a> {
    fn of(entry: &'a Entry, zone: &dyn TimeZone) -> Self {
        let title = entry.metadata.as_ref().and_then(|metadata| metadata.get("title")?.as_str());
        match (entry.kind, entry.places.first(), entry.thread) {
            (Kind::Document, Some(place), _) => Self::Document(title.unwrap_or(&place.document)),
            (_, _, Some(thread)) => Self::Conversation(thread, entry.at.day(zone)),
            _ => Self::Facts,
        }
    }

    fn heading(self) -> String {
        match self {
            Self::Facts => "[Facts]\n".into(),
            Self::Document(title) => format!("[From {}]\n", inline(language::truncate(title, 24))),
            Self::Conversation(_, day) => format!("[{} {day}]\n", day.weekday()),
        }
    }
}

impl<'a> ContextText<'a> {
    pub fn new(room: usize, zone: &'a dyn TimeZone) -> Self {
        Self { zone, room, quoted: BTreeMap::new(), headings: BTreeSet::new() }
    }

    /// Makes a record's text available to `show`.
    pub fn offer(&mut self, entry: &'a Entry, hit: Hit, has_changed: bool) {
        let passages = language::passages(&hit.item.text);
        self.quoted.insert(
            entry.seq,
            Quoted {
                entry,
                hit,
                has_changed,
                passages,
                shown: BTreeSet::new(),
                line: String::new(),
                cost: 0,
            },
        );
    }

    pub fn records(&self) -> usize {
        self.quoted.values().filter(|quoted| quoted.cost > 0).count()
    }

    pub fn shows(&self, seq: Seq) -> bool {
        self.quoted.get(&seq).is_some_and(|quoted| quoted.cost > 0)
    }

    /// Adds a passage if there is room. The very first passage is cut to fit rather than left out, and `focus` then
    /// scores its sentences to choose where to start.
    pub fn show(&mut self, seq: Seq, passage: usize, focus: &dyn Fn(&str) -> usize) {
        let Some(section) = self.quoted.get(&seq).map(|quoted| Section::of(quoted.entry, self.zone)) else {
            return;
        };
        let opening = if self.headings.contains(&section) { 0 } else { language::tokens(&section.heading()) };
        let Some(quoted) = self.quoted.get_mut(&seq).filter(|quoted| passage < quoted.passages.len()) else {
            return;
        };
        let Some(room) =
            (self.room + quoted.cost).checked_sub(opening).filter(|_| quoted.shown.insert(passage))
        else {
            return;
        };
        let mut line = quoted.render(self.zone);
        if language::tokens(&line) > room && self.headings.is_empty() {
            line = quoted.cut(passage, room, focus, self.zone).unwrap_or(line);
        }
        let cost = language::tokens(&line);
        if cost > room {
            quoted.shown.remove(&passage);
            return;
        }
        (quoted.line, quoted.cost, self.room) = (line, cost, room - cost);
        self.headings.insert(section);
    }

    pub fn finish(self, text: &mut String) -> Vec<Hit> {
        let shown = self.quoted.into_values().filter(|quoted| quoted.cost > 0);
        let mut shown: Vec<_> = shown.map(|quoted| (Section::of(quoted.entry, self.zone), quoted)).collect();
        shown.sort_by_key(|(section, Quoted { entry, .. })| match section {
            Section::Facts => (0, entry.sorts_at.0, entry.op),
            Section::Document(_) => (1, entry.places[0].position as i64, entry.op),
            Section::Conversation(..) => (2, entry.sorts_at.0, entry.op),
        });
        // Sections are ordered by their first records.
        let mut starts = BTreeMap::new();
        shown.iter().enumerate().for_each(|(n, (section, _))| _ = starts.entry(*section).or_insert(n));
        shown.sort_by_key(|(section, _)| starts[section]);
        let mut current = None;
        for (section, quoted) in &shown {
            if current.replace(*section) != Some(*section) {
                text.push_str(&section.heading());
            }
            text.push_str(&quoted.line);
        }
        shown.into_iter().map(|(_, quoted)| quoted.hit).collect()
    }
}

impl Quoted<'_> {
    fn label(&self, zone: &dyn TimeZone) -> String {
        let item = &self.hit.item;
        let Some(fact) = &self.entry.fact else { return who(item, self.has_changed) };
        let end = fact.state.end.filter(|_| item.valid_to.is_some());
        let from = fact.stored.valid_from.day(zone);
        match end.map(|end| end.at).or(fact.stored.expires_at) {
            Some(until) => format!("from {from} until {}", until.day(zone)),
            None => format!("since {from}"),
        }
    }

    fn render(&self, zone: &dyn TimeZone) -> String {
        let (text, mut excerpt, mut end) = (&self.hit.item.text, String::new(), 0);
        let gap =
            |between: &str| if between.trim().is_empty() { between.to_owned() } else { format!(" {GAP} ") };
        for range in self.shown.iter().map(|passage| &self.passages[*passage]) {
            excerpt += &gap(&text[end..range.start]);
            excerpt += &text[range.clone()];
            end = range.end;
        }
        excerpt += &gap(&text[end..]);
        quote(&self.label(zone), excerpt.trim())
    }

    /// Cuts a passage down to its best sentence and as much after it as fits.
    fn cut(
        &mut self,
        passage: usize,
        room: usize,
        focus: &dyn Fn(&str) -> usize,
        zone: &dyn TimeZone,
    ) -> Option<String> {
        let whole = self.passages[passage].clone();
        let text = &self.hit.item.text[whole.clone()];
        let best = language::sentences(text)
            .into_iter()
            .rev()
            .max_by_key(|sentence| focus(&text[sentence.clone()]))?;
        let start = whole.start + best.start;
        for tokens in (SHORTEST_CUT..room).rev().step_by(4) {
            self.passages[passage] =
                start..start + language::truncate(&self.hit.item.text[start..whole.end], tokens).len();
            let line = self.render(zone);
            if language::tokens(&line) <= room {
                return Some(line);
            }
        }
        self.passages[passage] = whole;
        None
    }
}
