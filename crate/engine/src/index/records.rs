//! How a record enters the index, with its passages, and how it leaves.

use std::rc::Rc;

use super::entry::{Entry, FactEntry, Indexed, Passage, Span};
use super::{Index, Slot};
use crate::ids::{Seq, hash};
use crate::language;
use crate::record::content::{format1, quotes};
use crate::record::history::FactState;
use crate::record::{Body, Record, Summary};
use crate::time::TimeZone;

impl Index {
    pub(super) fn put_record(&mut self, seq: Seq, mut record: Record, bytes: usize, zone: &dyn TimeZone) {
        let same_text =
            self.get(seq).is_some_and(|old| old.version == record.version && *old.id == record.id);
        let kept = if same_text { self.unlink(seq).map(|old| old.text) } else { None };
        let text = kept.unwrap_or_else(|| {
            self.remove_record(seq);
            let text = self.index_text(&record, zone);
            self.await_vectors(seq, &text);
            text
        });
        let metadata = std::mem::take(&mut record.metadata);
        let message = record.message();
        let entry = Entry {
            seq,
            id: record.id.as_str().into(),
            kind: record.kind(),
            version: record.version,
            revision: record.history.last().map_or(record.revision, |event| event.revision),
            at: record.at,
            known_at: record.known_at,
            role: message.map(|message| message.role),
            speaker: message.and_then(|message| message.speaker.as_deref()).map(Rc::from),
            conversation: record.conversation.as_deref().map(Rc::from),
            scope: record.scope.as_deref().map(Rc::from),
            thread: None,
            places: record.places.as_slice().into(),
            metadata: (!metadata.is_empty()).then(|| Rc::new(metadata)),
            withheld: message.is_some_and(|message| message.withheld),
            receipt: record.receipt(),
            changes: record.history.iter().map(|event| (event.change, event.revision)).collect(),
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
            Body::Document(excerpt) => exchange = Some(excerpt.section),
        }
        self.link(Box::new(entry), exchange);
    }

    pub(super) fn await_vectors(&mut self, seq: Seq, text: &Indexed) {
        if !text.slots.is_empty() {
            self.unembedded.insert(seq);
        }
    }

    /// Adds a record whose passages are already indexed. The inverse of [`Self::unlink`].
    pub(super) fn link(&mut self, mut entry: Box<Entry>, exchange: Option<Seq>) {
        let seq = entry.seq;
        self.intern_names(&mut entry);
        entry.thread = self.threads.join(&entry, exchange);
        self.plain.resize(self.passages.len(), false);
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
        self.receipts.enqueue(&entry);
        self.ids.insert(entry.id.clone(), seq);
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
        for range in language::passages(&text) {
            let passage = &text[range];
            // A fact is also found by its triples and its entities' other names.
            let worded = record.fact().map(|fact| format!("{passage}\n{}", fact.graph_words()));
            let (words, traits, languages) =
                self.vocabulary.add(self.passages.len() as Slot, worded.as_deref().unwrap_or(passage));
            let [words, tokens] =
                [words, language::tokens(passage)].map(|count| count.min(u16::MAX.into()) as u16);
            let names = language::names(passage);
            self.passages.push(Passage { words, tokens, traits, languages, names, ..Passage::default() });
        }
        Indexed {
            slots: first..self.passages.len() as Slot,
            hash: hash(text.trim().as_bytes()),
            is_question: language::is_question(&text),
            is_reread: record.message().is_some_and(|message| format1::reads_otherwise(message, &text)),
            quotes_memory: quotes::holds_any(record),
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
        let entry = self.entries.get_mut(seq.index())?.take()?;
        if self.ids.get(&entry.id) == Some(&seq) {
            self.ids.remove(&entry.id);
        }
        self.unnamed.remove(&(entry.text.hash, seq));
        for slot in entry.text.slots.clone() {
            if std::mem::take(&mut self.plain[slot as usize]) {
                self.plain_words -= u64::from(self.passage(slot).words);
            }
        }
        self.others.remove(&seq);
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
