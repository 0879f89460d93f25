//! The resident index: a mirror of the store's rows in the shape that search needs.
//!
//! Rows reach it only through [`Index::put`] and [`Index::remove`], whether this handle wrote them, another did, or the
//! store is being opened. So the index is a function of the store's contents.

mod catch_up;
mod embedding;
pub mod entry;
pub mod hnsw;
mod nearest;
pub mod receipts;
mod record_snapshot;
mod records;
mod replica;
pub mod snapshot;
pub mod threads;
pub mod vector_rows;
pub mod vocabulary;
mod word_vectors;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use embedding::Embedding;
use entry::{Entry, FactEntry, Passage, Span};
use foldhash::{HashMap, HashSet};
use hnsw::Segment;
use purrsist_scan::Vectors;
use receipts::Receipts;
pub use replica::Replica;
use threads::Threads;
use vector_rows::Stamp;
use vocabulary::Vocabulary;

use crate::ids::Seq;
use crate::log::table::{Row, Table};
use crate::log::tombstones;
use crate::record::Record;
use crate::record::history::Status;
use crate::time::TimeZone;

/// A passage's position in this handle's index. It differs between handles, so it is never stored.
pub type Slot = u32;

/// How the name begins that an import gives to a conversation which has none.
pub const UNNAMED: &str = "chat:";

#[derive(Default)]
pub struct Index {
    entries: Vec<Option<Box<Entry>>>,
    ids: HashMap<Rc<str>, Seq>,
    /// The messages of [unnamed](UNNAMED) conversations, by the hash of their text.
    unnamed: BTreeSet<(u64, Seq)>,
    /// Facts, and the lines of blocks.
    pub facts: BTreeSet<Seq>,
    /// Each message with each fact that it is a source of.
    stated: BTreeSet<(Seq, Seq)>,
    /// Each summary that serves extraction, with the last message that it covers.
    pub summaries: BTreeMap<Seq, Seq>,
    /// Each summary that stands for messages in a window.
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
    pub receipts: Receipts,
    pub segments: BTreeMap<u32, Segment>,
    /// HNSW rows that could not be used. The next HNSW job or erasure removes them.
    pub stray_segments: BTreeSet<u32>,
    /// The records that wait for vectors.
    pub unembedded: BTreeSet<Seq>,
    /// The snapshots that are in the store and are not known to be unusable.
    pub snapshots: BTreeSet<Row>,
    /// The records whose rows could not be read.
    pub damaged: BTreeSet<Seq>,
    /// The hashes of erased ids with their rows' numbers, once a command has asked for them.
    pub tombstones: Option<BTreeSet<(u64, Seq)>>,
    stamp: Option<Stamp>,
    /// By how much distances between the model's vectors grow when they are calibrated.
    stretch: f32,
    /// The cached answer of [`Self::signs_are_reliable`], with the last record that it sampled.
    signs_are_reliable: Cell<Option<(bool, Seq)>>,
    /// How many passages were removed since the vocabulary was last pruned, and since it was last compacted.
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

    /// The messages of [unnamed](UNNAMED) conversations that have this text.
    pub fn unnamed_with_text(&self, text: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        let hash = crate::ids::hash(text.trim().as_bytes());
        self.unnamed.range((hash, Seq(0))..=(hash, Seq(u32::MAX))).filter_map(|(_, seq)| self.get(*seq))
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

    /// The facts, in any state, that were extracted from a message.
    pub fn stated_in(&self, message: Seq) -> impl Iterator<Item = &Entry> {
        self.stated.range((message, Seq(0))..=(message, Seq(u32::MAX))).filter_map(|pair| self.get(pair.1))
    }

    /// The extracted facts that wait for arbitration.
    pub fn candidates(&self) -> impl Iterator<Item = &Entry> {
        self.fact_entries().filter(|(_, fact)| fact.state.status == Status::Candidate).map(|(entry, _)| entry)
    }

    /// One more than the highest [`Seq`].
    pub fn seq_limit(&self) -> usize {
        self.entries.len()
    }

    pub fn passage(&self, slot: Slot) -> &Passage {
        &self.passages[slot as usize]
    }

    pub fn was_erased(&self, id_hash: u64) -> bool {
        self.tombstones_of(id_hash).next().is_some()
    }

    /// The number that the record with this id had when it was last erased.
    pub fn erased_at(&self, id: &str) -> Option<Seq> {
        self.tombstones_of(crate::ids::hash(id.as_bytes())).last()
    }

    pub fn tombstones_of(&self, hash: u64) -> impl Iterator<Item = Seq> {
        let rows = (hash, Seq(0))..=(hash, Seq(u32::MAX));
        self.tombstones.iter().flat_map(move |known| known.range(rows.clone())).map(|(_, seq)| *seq)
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
            Table::Hnsw => self.put_segment(number, value),
            Table::Receipt => self.receipts.put(number, value),
            Table::RecordSnapshot | Table::VectorsSnapshot | Table::WordSnapshot => {
                self.snapshots.insert(Row(table, number));
            }
            Table::Tombstone => {
                if let (Some(known), Some(hash)) = (&mut self.tombstones, value.and_then(tombstones::decode))
                {
                    known.insert((hash, Seq(number)));
                }
            }
            Table::Log => {}
        }
    }

    pub fn remove(&mut self, Row(table, number): Row) {
        match table {
            Table::Record => self.remove_record(Seq(number)),
            Table::Vectors => self.put_vectors(Seq(number), None),
            Table::Word => self.vocabulary.remove_vector(number),
            Table::Hnsw => self.remove_segment(number),
            Table::Receipt => self.receipts.remove(number),
            Table::RecordSnapshot | Table::VectorsSnapshot | Table::WordSnapshot => {
                self.snapshots.remove(&Row(table, number));
            }
            Table::Tombstone => self.tombstones = None,
            Table::Log => {}
        }
    }

    /// Drops the words that no passage has any more. Call it after each batch of `put` and `remove`.
    pub fn prune_vocabulary(&mut self) {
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
}
