//! How a record enters the index, with its passages, and how it leaves.

use std::rc::Rc;

use purrsist_scan::Unpacker;

use super::cache::make_room;
use super::entries::{Cell, HalfKey};
use super::entry::{Entry, FactEntry, Indexed, Passage, Rare, Span};
use super::labels::Label;
use super::packed::{Flag, Outline, pack};
use super::{Index, Slot};
use crate::ids::{Key, OpId, Seq, hash};
use crate::language::{self, Says};
use crate::log::operation::{Effect, Ref};
use crate::log::record_row::RecordRow;
use crate::record::content::quotes;
use crate::record::history::FactState;
use crate::record::{Body, Kind, Record, Role, Summary};
use crate::time::{Time, TimeZone};

/// A record on its way into the index.
pub struct Packed<'a> {
    pub seq: Seq,
    pub key: HalfKey,
    pub cell: Cell,
    /// With no conversation, this names its thread.
    pub exchange: Option<OpId>,
    pub bytes: &'a [u8],
}

impl Index {
    /// Where a new record goes in the order of saying. One that was given no time follows all earlier ones that were
    /// given none, even if the clock has stepped back. One that has a time follows any such message of its conversation
    /// that is not dated later.
    pub fn sorts_at(&self, record: &Record) -> Time {
        if record.at == record.known_at {
            return record.sorts_at.max(self.latest);
        }
        let last =
            record.conversation.as_deref().filter(|_| record.at < self.latest && record.message().is_some());
        let last = last.and_then(|name| self.get(self.threads.last(record.scope.as_deref(), name)?));
        last.filter(|last| last.at <= record.at).map_or(record.sorts_at, |last| last.sorts_at.max(record.at))
    }

    /// `value` is `None` for a damaged row. Returns the records that it names and that are not here.
    pub(super) fn put_record(&mut self, seq: Seq, value: Option<&[u8]>, zone: &dyn TimeZone) -> Vec<Ref> {
        let read = value.and_then(|value| {
            let row = self.record_row(seq, value)?;
            let absent: Vec<_> = row.named().filter(|name| self.resolve(*name).is_none()).collect();
            let (rare, quoted) =
                (rare_of(&row), row.edited.as_ref().is_some_and(|edited| edited.quotes_memory));
            Some((self.record_of(row)?, rare, quoted, value.len(), absent))
        });
        let Some((record, rare, quoted, bytes, absent)) = read else {
            self.remove_record(seq);
            self.damaged.insert(seq);
            return Vec::new();
        };
        self.put_entry(seq, record, rare, quoted, bytes, zone);
        absent
    }

    /// `quoted` says that an earlier version of its text quotes the memory.
    fn put_entry(
        &mut self,
        seq: Seq,
        mut record: Record,
        mut rare: Rare,
        quoted: bool,
        bytes: usize,
        zone: &dyn TimeZone,
    ) {
        let same_text = self.peek(seq).is_some_and(|old| {
            (old.version, old.edit()) == (record.version, record.edit) && *old.id == record.id
        });
        let kept = if same_text { self.unlink(seq) } else { None };
        let replaced = kept.as_ref().map(|old| old.op);
        let mut text = kept.map(|old| old.text).unwrap_or_else(|| {
            self.remove_record(seq);
            let text = self.index_text(&record, zone);
            self.unembedded.set(seq, !text.slots.is_empty());
            text
        });
        text.quotes_memory |= quoted;
        (rare.receipt, rare.edit) = (record.receipt(), record.edit);
        let is_rare = rare.receipt.is_some()
            || rare.bytes_apart > 0
            || rare.twins.len() + rare.numbers.len() + rare.marks.len() > 0;
        let metadata = std::mem::take(&mut record.metadata);
        let message = record.message();
        let entry = Entry {
            seq,
            id: record.id.as_str().into(),
            kind: record.kind(),
            version: record.version,
            op: record.op,
            revision: rare.numbers.iter().map(|numbers| numbers.revisions[1]).fold(record.revision, u32::max),
            at: record.at,
            sorts_at: record.sorts_at,
            known_at: record.known_at,
            role: message.map(|message| message.role),
            speaker: message.and_then(|message| message.speaker.as_deref()).map(Rc::from),
            conversation: record.conversation.as_deref().map(Rc::from),
            scope: record.scope.as_deref().map(Rc::from),
            thread: None,
            places: record.places.as_slice().into(),
            metadata: (!metadata.is_empty()).then(|| Rc::new(metadata)),
            withheld: message.is_some_and(|message| message.withheld),
            deferred: message.is_some_and(|message| message.deferred),
            rare: is_rare.then(|| Box::new(rare)),
            bytes: bytes as u32,
            text,
            fact: record.fact().map(|fact| Box::new(FactEntry::new(fact, &record.history))),
        };
        let mut exchange = None;
        match &record.body {
            Body::Fact(fact) => {
                self.facts.insert(seq);
                self.stated.extend(fact.sources.iter().map(|source| (*source, seq)));
            }
            &Body::Summary(Summary { from: Some(from), through, .. }) => {
                self.spans
                    .insert(seq, Span { from, through, holds: FactState::of(&record.history, None).holds() });
            }
            Body::Summary(summary) => drop(self.summaries.insert(seq, summary.through)),
            Body::Message(message) => exchange = message.exchange,
            Body::Document(excerpt) => exchange = excerpt.section,
        }
        let cell = Cell::new(
            entry.moment(),
            self.entries.labels.intern(&Label::pack(&entry)),
            entry.text.slots.start,
        );
        let key = HalfKey::of(Key::of(&entry.id));
        self.link(Packed { seq, key, cell, exchange, bytes: &pack(&entry) }, replaced);
        if !matches!(entry.kind, Kind::Message | Kind::Document) {
            self.entries.keep(entry);
        }
    }

    /// Adds a record whose passages are already indexed. If they were another addition's, that is `replaced`. The
    /// inverse of [`Self::unlink`].
    pub(super) fn link(
        &mut self,
        Packed { seq, key, mut cell, exchange, bytes }: Packed,
        replaced: Option<OpId>,
    ) {
        let (sorts_at, op) = cell.moment;
        let outline = Outline::read(&mut Unpacker::new(bytes), sorts_at);
        if outline.version == 0 && outline.passages > 0 {
            self.note_written(op, replaced);
        }
        self.note_said(Some((seq, cell.moment)));
        let label = self.entries.labels.get(cell.label);
        if label.is_verbatim() {
            let thread = self.threads.join((seq, cell.moment), label, exchange, &self.entries);
            cell.thread = thread.map_or(0, |thread| thread + 1);
        }
        let is_plain =
            label.role.is_some_and(|role| !role.instructs()) && label.scope.is_none() && outline.version == 0;
        self.plain.resize(self.passages.len(), false);
        self.whole_vectors.grow(self.passages.len());
        for slot in cell.first_slot..cell.first_slot + outline.passages {
            let passage = &mut self.passages[slot as usize];
            (passage.record, passage.thread, passage.day) = (Some(seq), cell.thread, outline.at.utc_day());
            (passage.edited, passage.dated) = (outline.version > 0, outline.is(Flag::Dated));
            passage.is_fact = matches!(label.kind, Kind::Fact | Kind::Block);
            if is_plain {
                self.plain[slot as usize] = true;
                self.plain_words += u64::from(passage.words);
            }
        }
        self.others.set(seq, !is_plain);
        self.unusual.set(seq, outline.is(Flag::Rare));
        if outline.is(Flag::QuotesMemory) {
            self.quoting.insert(seq);
        }
        if outline.is(Flag::Marked) {
            self.marked.insert(seq);
        }
        // Only what the user says becomes a fact. The assistant may repeat or invent things.
        if label.role == Some(Role::User) && !outline.is(Flag::Withheld) {
            self.receipts.expect(seq, outline.passages);
        }
        if outline.at == outline.known_at {
            self.latest = self.latest.max(sorts_at);
        }
        if label.role.is_some()
            && label.conversation.as_ref().is_some_and(|name| name.starts_with(super::UNNAMED))
        {
            self.unnamed.insert((outline.hash, seq));
        }
        if let Some(speaker) = label.speaker.clone().filter(|_| label.uses == 0) {
            self.speakers.insert(speaker);
        }
        self.bytes += outline.size();
        self.live_passages += outline.passages as usize;
        self.entries.insert(seq, key, cell, bytes);
    }

    fn index_text(&mut self, record: &Record, zone: &dyn TimeZone) -> Indexed {
        let text = record.text();
        let first = self.passages.len() as Slot;
        let mut sentences = record.own_sentences(&text).into_iter().peekable();
        for range in language::passages(&text) {
            let mut says = Says::default();
            while let Some((_, classes)) = sentences.next_if(|(sentence, _)| sentence.start < range.end) {
                says.add(&classes);
            }
            let passage = &text[range];
            // A fact is also found by its triples and its entities' other names.
            let worded = record.fact().map(|fact| format!("{passage}\n{}", fact.graph_words()));
            let (words, traits, languages) =
                self.vocabulary.add(self.passages.len() as Slot, worded.as_deref().unwrap_or(passage));
            let [words, tokens] =
                [words, language::tokens(passage)].map(|count| count.min(u16::MAX.into()) as u16);
            let names = language::names(passage);
            make_room(&mut self.passages, 1);
            self.passages.push(Passage {
                words,
                tokens,
                traits,
                says,
                languages,
                names,
                ..Passage::default()
            });
        }
        Indexed {
            slots: first..self.passages.len() as Slot,
            hash: hash(text.trim().as_bytes()),
            is_question: language::is_question(&text),
            quotes_memory: record.message().is_some_and(quotes::holds_any),
            dates: crate::language::dates::mentions(&text, || record.at.day(zone))
                .iter()
                .map(|mention| mention.days)
                .collect(),
        }
    }

    /// Takes a record out of everything but the passages.
    fn unlink(&mut self, seq: Seq) -> Option<Entry> {
        self.damaged.remove(&seq);
        self.early.remove(&seq);
        let entry = self.peek(seq)?.into_owned();
        self.unnamed.remove(&(entry.text.hash, seq));
        for slot in entry.text.slots.clone() {
            if std::mem::take(&mut self.plain[slot as usize]) {
                self.plain_words -= u64::from(self.passage(slot).words);
            }
        }
        self.others.set(seq, false);
        self.unusual.set(seq, false);
        self.quoting.remove(&seq);
        self.marked.remove(&seq);
        self.facts.remove(&seq);
        self.summaries.remove(&seq);
        self.spans.remove(&seq);
        for source in entry.fact.iter().flat_map(|fact| &fact.stored.sources) {
            self.stated.remove(&(*source, seq));
        }
        self.threads.leave(&entry, &self.entries);
        self.receipts.expect(seq, 0);
        self.note_said(None);
        self.bytes -= u64::from(entry.bytes) + u64::from(entry.bytes_apart());
        self.live_passages -= entry.text.slots.len();
        self.entries.remove(&entry);
        Some(entry)
    }

    pub(super) fn remove_record(&mut self, seq: Seq) {
        self.put_vectors(seq, None);
        self.unembedded.set(seq, false);
        let Some(entry) = self.unlink(seq) else { return };
        self.unpruned += entry.text.slots.len();
        entry.text.slots.for_each(|slot| self.passages[slot as usize].record = None);
    }
}

fn rare_of(row: &RecordRow) -> Rare {
    // The last decision about a sentence holds.
    let mut marks = Vec::new();
    for event in &row.events {
        if let Effect::Profile { sentence, mark } = event.op.action {
            marks.retain(|(earlier, _)| *earlier != sentence);
            marks.extend(mark.map(|mark| (sentence, mark)));
        }
    }
    Rare {
        marks: marks.into(),
        decided: row.is_decided(),
        twins: row.additions[1..].iter().map(|twin| twin.op.op).collect(),
        numbers: row.numbers().collect(),
        bytes_apart: row.bytes_apart(),
        ..Rare::default()
    }
}
