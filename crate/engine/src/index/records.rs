//! How a record enters the index, with its passages, and how it leaves.

use std::rc::Rc;

use super::entry::{Entry, FactEntry, Indexed, Passage, Rare, Span};
use super::{Index, Slot};
use crate::ids::{Key, OpId, Seq, hash};
use crate::language::{self, Says};
use crate::log::operation::{Effect, Ref};
use crate::log::record_row::RecordRow;
use crate::record::content::quotes;
use crate::record::history::FactState;
use crate::record::{Body, Record, Summary};
use crate::time::{Time, TimeZone};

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
        let same_text = self.get(seq).is_some_and(|old| {
            (old.version, old.edit()) == (record.version, record.edit) && *old.id == record.id
        });
        let kept = if same_text { self.unlink(seq).map(|old| old.text) } else { None };
        let mut text = kept.unwrap_or_else(|| {
            self.remove_record(seq);
            let text = self.index_text(&record, zone);
            self.await_vectors(seq, &text);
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
        self.link(Box::new(entry), exchange);
    }

    pub(super) fn await_vectors(&mut self, seq: Seq, text: &Indexed) {
        if !text.slots.is_empty() {
            self.unembedded.insert(seq);
        }
    }

    /// Adds a record whose passages are already indexed. The inverse of [`Self::unlink`].
    pub(super) fn link(&mut self, mut entry: Box<Entry>, exchange: Option<OpId>) {
        let seq = entry.seq;
        self.intern_names(&mut entry);
        entry.thread = self.threads.join(&entry, exchange);
        self.plain.resize(self.passages.len(), false);
        self.order.note(&entry);
        for slot in entry.text.slots.clone() {
            let passage = &mut self.passages[slot as usize];
            passage.record = Some(seq);
            passage.thread = entry.thread.map_or(0, |thread| thread + 1);
            passage.day = entry.at.utc_day();
            (passage.edited, passage.dated) = (entry.version > 0, !entry.text.dates.is_empty());
            passage.is_fact = entry.fact.is_some();
            if entry.is_plain() {
                self.plain[slot as usize] = true;
                self.plain_words += u64::from(passage.words);
            }
        }
        if !entry.is_plain() {
            self.others.insert(seq);
        }
        self.quoting.extend(entry.text.quotes_memory.then_some(seq));
        self.marked.extend((!entry.marks().is_empty()).then_some(seq));
        self.receipts.enqueue(&entry);
        self.keys.insert(Key::of(&entry.id), seq);
        if entry.at == entry.known_at {
            self.latest = self.latest.max(entry.sorts_at);
        }
        if entry.role.is_some()
            && entry.conversation.as_ref().is_some_and(|name| name.starts_with(super::UNNAMED))
        {
            self.unnamed.insert((entry.text.hash, seq));
        }
        if self.entries.len() <= seq.index() {
            self.entries.resize_with(seq.index() + 1, || None);
        }
        self.entries[seq.index()] = Some(entry);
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

    /// Saves memory. A record's conversation, scope and metadata usually equal those of one of the two records before
    /// it, and then share their allocation.
    fn intern_names(&mut self, entry: &mut Entry) {
        for near in entry.seq.0.saturating_sub(2)..entry.seq.0 {
            let Some(near) = self.get(Seq(near)) else { continue };
            for (own, known) in
                [(&mut entry.conversation, &near.conversation), (&mut entry.scope, &near.scope)]
            {
                if own == known {
                    own.clone_from(known);
                }
            }
            if entry.metadata == near.metadata {
                entry.metadata.clone_from(&near.metadata);
            }
        }
        if let Some(speaker) = &mut entry.speaker {
            match self.speakers.get(speaker) {
                Some(known) => *speaker = known.clone(),
                None => drop(self.speakers.insert(speaker.clone())),
            }
        }
    }

    /// Takes a record out of everything but the passages.
    fn unlink(&mut self, seq: Seq) -> Option<Box<Entry>> {
        self.damaged.remove(&seq);
        self.early.remove(&seq);
        let entry = self.entries.get_mut(seq.index())?.take()?;
        let key = Key::of(&entry.id);
        if self.keys.get(&key) == Some(&seq) {
            self.keys.remove(&key);
        }
        self.unnamed.remove(&(entry.text.hash, seq));
        for slot in entry.text.slots.clone() {
            if std::mem::take(&mut self.plain[slot as usize]) {
                self.plain_words -= u64::from(self.passage(slot).words);
            }
        }
        self.others.remove(&seq);
        self.quoting.remove(&seq);
        self.marked.remove(&seq);
        self.facts.remove(&seq);
        self.summaries.remove(&seq);
        self.spans.remove(&seq);
        for source in entry.fact.iter().flat_map(|fact| &fact.stored.sources) {
            self.stated.remove(&(*source, seq));
        }
        self.threads.leave(&entry);
        self.receipts.dequeue(seq);
        Some(entry)
    }

    pub(super) fn remove_record(&mut self, seq: Seq) {
        self.put_vectors(seq, None);
        self.unembedded.remove(&seq);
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
