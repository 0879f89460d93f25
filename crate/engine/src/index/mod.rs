//! The resident index: a mirror of the store's rows in the shape that search needs.
//!
//! Rows reach it by one road, [`Index::put`] and [`Index::remove`], whether this handle wrote them,
//! another did, or the store is being opened. So the index is a function of the store's contents.

pub mod derivations;
mod digest;
pub mod embedded;
pub mod entry;
pub mod graph;
mod nearest;
pub mod threads;
pub mod vocabulary;
mod word_vectors;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use purrsist_scan::Vectors;

use crate::ids::{Seq, hash};
use crate::record::history::{Standing, Status};
use crate::record::{Body, Record, Summary};
use crate::store::table::{Row, Table};
use crate::text;
use crate::time::{self, TimeZone};
use derivations::Derivations;
use embedded::Stamp;
use entry::{Entry, FactEntry, Indexed, Passage, Span};
use graph::Segment;
use threads::Threads;
use vocabulary::Vocabulary;

/// A passage's position in this handle's index. It differs between handles, so it is never stored.
pub type Slot = u32;

#[derive(Default)]
pub struct Index {
    entries: Vec<Option<Box<Entry>>>,
    ids: HashMap<Rc<str>, Seq>,
    /// Facts, and the lines of blocks.
    pub facts: BTreeSet<Seq>,
    /// Each message with each fact that it is a source of.
    stated: BTreeSet<(Seq, Seq)>,
    /// Each summary for extraction, and the last message that it covers. Then the summaries for windows.
    pub summaries: BTreeMap<Seq, Seq>,
    pub spans: BTreeMap<Seq, Span>,
    pub passages: Vec<Passage>,
    /// Each passage's vector, by its slot.
    pub vectors: Vectors,
    /// Which passages belong to [plain](Entry::is_plain) records, how many words those have, and all other records.
    pub plain: Vec<bool>,
    pub plain_words: u64,
    pub others: BTreeSet<Seq>,
    /// Everyone who has spoken since the index was loaded.
    pub speakers: HashSet<Rc<str>>,
    pub vocabulary: Vocabulary,
    pub threads: Threads,
    pub derivations: Derivations,
    pub segments: BTreeMap<u32, Segment>,
    /// Graph rows that could not be used. The next graph job or erasure removes them.
    pub stray_segments: BTreeSet<u32>,
    /// The records that wait for vectors.
    pub unembedded: BTreeSet<Seq>,
    /// The snapshots that are in the store and are not known to be unusable.
    pub snapshots: BTreeSet<Row>,
    /// The records whose rows could not be read.
    pub damaged: BTreeSet<Seq>,
    stamp: Option<Stamp>,
    /// By how much distances between the model's vectors grow when they are calibrated.
    stretch: f32,
    /// Whether signs can stand in for the model's vectors, and the last record that was looked at to find out.
    signs_serve: Cell<Option<(bool, Seq)>>,
    /// Passages that died since the vocabulary was last pruned, and last compacted.
    unpruned: usize,
    uncompacted: usize,
}

impl Index {
    pub fn get(&self, seq: Seq) -> Option<&Entry> {
        self.entries.get(seq.index())?.as_deref()
    }

    pub fn find(&self, id: &str) -> Option<&Entry> {
        self.get(*self.ids.get(id)?)
    }

    /// Every record, in the order of writing.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().flatten().map(|entry| &**entry)
    }

    pub fn fact(&self, seq: Seq) -> Option<&FactEntry> {
        self.get(seq)?.fact.as_deref()
    }

    pub fn fact_entries(&self) -> impl Iterator<Item = (&Entry, &FactEntry)> {
        self.facts.iter().filter_map(|seq| Some((self.get(*seq)?, self.fact(*seq)?)))
    }

    /// The facts, in any standing, that were extracted from a message.
    pub fn stated_in(&self, message: Seq) -> impl Iterator<Item = &Entry> {
        self.stated.range((message, Seq(0))..=(message, Seq(u32::MAX))).filter_map(|pair| self.get(pair.1))
    }

    /// The extracted facts that wait for arbitration.
    pub fn candidates(&self) -> impl Iterator<Item = &Entry> {
        self.fact_entries()
            .filter(|(_, fact)| fact.standing.status == Status::Candidate)
            .map(|(entry, _)| entry)
    }

    /// One more than the highest [`Seq`].
    pub fn span(&self) -> usize {
        self.entries.len()
    }

    pub fn passage(&self, slot: Slot) -> &Passage {
        &self.passages[slot as usize]
    }

    /// Mirrors a row. `value` is `None` when the row is there but damaged.
    pub fn put(&mut self, Row(table, number): Row, value: Option<&[u8]>, zone: &dyn TimeZone) {
        let value = value.filter(|_| Row(table, number).is_possible());
        match table {
            Table::Record => match value.and_then(|bytes| Some((Record::decode(bytes)?, bytes.len()))) {
                Some((record, bytes)) => self.put_record(Seq(number), record, bytes, zone),
                None => {
                    self.remove_record(Seq(number));
                    self.damaged.insert(Seq(number));
                }
            },
            Table::Vectors => self.put_vectors(Seq(number), value),
            Table::Word => self.put_word(number, value),
            Table::Graph => self.put_segment(number, value),
            Table::Derivation => self.derivations.put(number, value),
            Table::RecordSnapshot | Table::VectorsSnapshot | Table::WordSnapshot => {
                self.snapshots.insert(Row(table, number));
            }
            Table::Tombstone | Table::Log => {}
        }
    }

    pub fn remove(&mut self, Row(table, number): Row) {
        match table {
            Table::Record => self.remove_record(Seq(number)),
            Table::Vectors => self.put_vectors(Seq(number), None),
            Table::Word => self.vocabulary.remove_vector(number),
            Table::Graph => self.remove_segment(number),
            Table::Derivation => self.derivations.remove(number),
            Table::RecordSnapshot | Table::VectorsSnapshot | Table::WordSnapshot => {
                self.snapshots.remove(&Row(table, number));
            }
            Table::Tombstone | Table::Log => {}
        }
    }

    /// Ends a round of changes: words that lost their last passage go.
    pub fn settle(&mut self) {
        if self.unpruned == 0 {
            return;
        }
        self.uncompacted += std::mem::take(&mut self.unpruned);
        let compact = self.uncompacted * 8 > self.passages.len();
        self.vocabulary.prune(&|slot| self.passages[slot as usize].record.is_some(), compact);
        if compact {
            self.uncompacted = 0;
        }
    }

    fn put_record(&mut self, seq: Seq, mut record: Record, bytes: usize, zone: &dyn TimeZone) {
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
            derivation: record.derivation(),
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
                    .insert(seq, Span { from, through, holds: Standing::of(&record.history, None).holds() });
            }
            Body::Summary(summary) => drop(self.summaries.insert(seq, summary.through)),
            Body::Message(message) => exchange = message.exchange,
            Body::Document(excerpt) => exchange = Some(excerpt.section),
        }
        self.link(Box::new(entry), exchange);
    }

    fn await_vectors(&mut self, seq: Seq, text: &Indexed) {
        if !text.slots.is_empty() {
            self.unembedded.insert(seq);
        }
    }

    /// Enters a record whose passages are there. The inverse of [`Self::unlink`].
    fn link(&mut self, mut entry: Box<Entry>, exchange: Option<Seq>) {
        let seq = entry.seq;
        self.share(&mut entry);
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
        self.derivations.enqueue(&entry);
        self.ids.insert(entry.id.clone(), seq);
        if self.entries.len() <= seq.index() {
            self.entries.resize_with(seq.index() + 1, || None);
        }
        self.entries[seq.index()] = Some(entry);
    }

    fn index_text(&mut self, record: &Record, zone: &dyn TimeZone) -> Indexed {
        let text = record.text();
        let first = self.passages.len() as Slot;
        for range in text::passages(&text) {
            let passage = &text[range];
            // A fact is also found by its triples and its entities' other names.
            let worded = record.fact().map(|fact| format!("{passage}\n{}", fact.graph_words()));
            let (words, traits, languages) =
                self.vocabulary.add(self.passages.len() as Slot, worded.as_deref().unwrap_or(passage));
            let [words, tokens] =
                [words, text::tokens(passage)].map(|count| count.min(u16::MAX.into()) as u16);
            let names = text::names(passage);
            self.passages.push(Passage { words, tokens, traits, languages, names, ..Passage::default() });
        }
        Indexed {
            slots: first..self.passages.len() as Slot,
            hash: hash(text.trim().as_bytes()),
            is_question: text::is_question(&text),
            dates: time::mentions(&text, || record.at.day(zone)).iter().map(|mention| mention.days).collect(),
        }
    }

    /// A record mostly has the names and metadata of one of the two before it, and then holds no copy.
    fn share(&mut self, entry: &mut Entry) {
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
        self.derivations.dequeue(seq);
        Some(entry)
    }

    fn remove_record(&mut self, seq: Seq) {
        self.put_vectors(seq, None);
        self.unembedded.remove(&seq);
        let Some(entry) = self.unlink(seq) else { return };
        self.unpruned += entry.text.slots.len();
        entry.text.slots.for_each(|slot| self.passages[slot as usize].record = None);
    }
}
