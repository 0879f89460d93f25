//! The text of a context, filled a passage at a time within its budget.
//!
//! Facts come first, then passages of documents in reading order. Messages follow
//! by conversation, in the order of time, under their dates.

use std::ops::Range;

use foldhash::HashMap;
use itertools::Itertools;

use super::question::Question;
use super::quote::{inline, quote};
use super::search::Hit;
use super::selection::Offer;
use crate::ids::Seq;
use crate::index::entry::Entry;
use crate::index::threads::ThreadId;
use crate::language;
use crate::record::{Kind, is_highlight};
use crate::time::{Day, TimeZone};

const GAP: &str = "…";
/// A passage is cut to fit only if this much of it would be left.
const SHORTEST_CUT: usize = 12;
/// How much is shown of the passage that a note is about.
const PASSAGE_TOKENS: usize = 40;

struct Quoted<'a> {
    entry: &'a Entry,
    hit: Hit,
    /// What its label says after the speaker.
    remark: String,
    passages: Vec<Range<usize>>,
    /// The parts of its text that are shown, in order.
    shown: Vec<Range<usize>>,
    /// The parts that the standing part has already.
    elsewhere: Vec<Range<usize>>,
    line: String,
    cost: usize,
}

pub struct ContextText<'a> {
    zone: &'a dyn TimeZone,
    room: usize,
    quoted: HashMap<Seq, Quoted<'a>>,
    headings: Vec<Section<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Section<'a> {
    Facts,
    /// Its title, or else its name.
    Document(&'a str),
    /// With the title of the document in which it took place, if it did.
    Conversation(ThreadId, Day, Option<&'a str>),
}

impl<'a> Section<'a> {
    fn of(entry: &'a Entry, zone: &dyn TimeZone) -> Self {
        let title = entry.metadata.as_ref().and_then(|metadata| metadata.get("title")?.as_str());
        match (entry.kind, entry.places.first(), entry.thread) {
            (Kind::Document, Some(place), _) => Self::Document(title.unwrap_or(&place.document)),
            (_, place, Some(thread)) => Self::Conversation(thread, entry.at.day(zone), place.and(title)),
            _ => Self::Facts,
        }
    }

    fn heading(self) -> String {
        let name = |title| inline(language::truncate(title, 24));
        match self {
            Self::Facts => "[Facts]\n".into(),
            Self::Document(title) => format!("[From {}]\n", name(title)),
            Self::Conversation(_, day, None) => format!("[{} {day}]\n", day.weekday()),
            Self::Conversation(_, day, Some(title)) => {
                format!("[{} {day}, reading {}]\n", day.weekday(), name(title))
            }
        }
    }
}

impl<'a> ContextText<'a> {
    pub fn new(room: usize, zone: &'a dyn TimeZone) -> Self {
        Self { zone, room, quoted: HashMap::default(), headings: Vec::new() }
    }

    /// Makes a record's text available to `show`, less the parts that are shown `elsewhere`.
    pub fn offer(&mut self, entry: &'a Entry, hit: Hit, remark: String, elsewhere: Vec<Range<usize>>) {
        let passages = language::passages(&hit.item.text);
        let (shown, line) = Default::default();
        self.quoted
            .insert(entry.seq, Quoted { entry, hit, remark, passages, shown, elsewhere, line, cost: 0 });
    }

    pub fn records(&self) -> usize {
        self.quoted.values().filter(|quoted| quoted.cost > 0).count()
    }

    pub fn shows(&self, seq: Seq) -> bool {
        self.quoted.get(&seq).is_some_and(|quoted| quoted.cost > 0)
    }

    /// Adds a passage if there is room, and says whether it is in the context. The very first passage is cut to fit
    /// rather than left out.
    pub fn show(&mut self, Offer { entry, slot, excerpt }: Offer<'a>, question: &Question) -> bool {
        let section = Section::of(entry, self.zone);
        let opening = if self.headings.contains(&section) { 0 } else { language::tokens(&section.heading()) };
        let Some(quoted) = self.quoted.get_mut(&entry.seq) else { return false };
        let passage = slot.checked_sub(entry.text.slots.start).and_then(|n| quoted.passages.get(n as usize));
        let Some(passage) = passage.cloned() else { return false };
        let mut shown = quoted.with(excerpt.of(&quoted.hit.item.text, passage.clone(), question));
        if shown == quoted.shown {
            return true;
        }
        let Some(room) = (self.room + quoted.cost).checked_sub(opening) else { return false };
        let mut line = quoted.render(&shown, self.zone);
        if language::tokens(&line) > room && self.headings.is_empty() {
            (shown, line) = quoted.cut(passage, room, question, self.zone).unwrap_or((shown, line));
        }
        let cost = language::tokens(&line);
        if cost <= room {
            (quoted.shown, quoted.line, quoted.cost, self.room) = (shown, line, cost, room - cost);
            self.headings.extend((opening > 0).then_some(section));
        }
        cost <= room
    }

    pub fn finish(self, text: &mut String) -> Vec<Hit> {
        let shown = self.quoted.into_values().filter(|quoted| quoted.cost > 0);
        let mut shown: Vec<_> = shown.map(|quoted| (Section::of(quoted.entry, self.zone), quoted)).collect();
        shown.sort_by_cached_key(|(section, Quoted { entry, .. })| match section {
            Section::Facts => (0, entry.sorts_at.0, entry.op),
            Section::Document(_) => (1, entry.places[0].position as i64, entry.op),
            Section::Conversation(..) => (2, entry.sorts_at.0, entry.op),
        });
        // Sections are ordered by their first records.
        let mut starts = HashMap::default();
        shown.iter().enumerate().for_each(|(n, (section, _))| _ = starts.entry(*section).or_insert(n));
        shown.sort_by_cached_key(|(section, _)| starts[section]);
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
        let Some(fact) = &self.entry.fact else {
            let role = item.role.map_or(item.kind.as_str(), |role| role.as_str());
            let passage = item.metadata.get("quote").and_then(|quote| quote.as_str());
            let reading = match passage.filter(|_| item.place.is_some()) {
                _ if is_highlight(&item.metadata) => " highlighted".into(),
                Some(passage) => format!(", on {}", inline(language::truncate(passage, PASSAGE_TOKENS))),
                None => String::new(),
            };
            return format!("{}{reading}{}", item.speaker.as_deref().unwrap_or(role), self.remark);
        };
        let end = fact.state.end.filter(|_| item.valid_to.is_some());
        let from = fact.stored.valid_from.day(zone);
        match end.map(|end| end.at).or(fact.stored.expires_at) {
            Some(until) => format!("from {from} until {}", until.day(zone)),
            None => format!("since {from}"),
        }
    }

    /// What is shown once these parts are too: in order, with no overlap, and without what is shown elsewhere.
    fn with(&self, mut parts: Vec<Range<usize>>) -> Vec<Range<usize>> {
        for gap in &self.elsewhere {
            let sides =
                |part: Range<usize>| [part.start..part.end.min(gap.start), part.start.max(gap.end)..part.end];
            parts = parts.into_iter().flat_map(sides).filter(|part| !part.is_empty()).collect();
        }
        parts.retain(|part| !self.hit.item.text[part.clone()].trim().is_empty());
        parts.extend_from_slice(&self.shown);
        parts.sort_by_cached_key(|part| part.start);
        let merged = parts
            .into_iter()
            .coalesce(|a, b| if b.start <= a.end { Ok(a.start..a.end.max(b.end)) } else { Err((a, b)) });
        merged.collect()
    }

    fn render(&self, shown: &[Range<usize>], zone: &dyn TimeZone) -> String {
        let (text, mut excerpt, mut end) = (&self.hit.item.text, String::new(), 0);
        let gap =
            |between: &str| if between.trim().is_empty() { between.to_owned() } else { format!(" {GAP} ") };
        for range in shown {
            excerpt += &gap(&text[end..range.start]);
            excerpt += &text[range.clone()];
            end = range.end;
        }
        excerpt += &gap(&text[end..]);
        quote(&self.label(zone), excerpt.trim())
    }

    /// Cuts a passage down to its best sentence and as much after it as fits.
    fn cut(
        &self,
        passage: Range<usize>,
        room: usize,
        question: &Question,
        zone: &dyn TimeZone,
    ) -> Option<(Vec<Range<usize>>, String)> {
        let text = &self.hit.item.text[passage.clone()];
        let sentences = language::sentences(text).into_iter().rev();
        let from = sentences.max_by_key(|sentence| question.words_in(&text[sentence.clone()]))?.start;
        let start = passage.start + from;
        let cuts = (SHORTEST_CUT..room).rev().step_by(4).map(|tokens| {
            let part = start..start + language::truncate(&text[from..], tokens).len();
            let shown = self.with(vec![part]);
            let line = self.render(&shown, zone);
            (shown, line)
        });
        cuts.into_iter().find(|(shown, line)| !shown.is_empty() && language::tokens(line) <= room)
    }
}
