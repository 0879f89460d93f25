//! The resident index: a mirror of the store's rows in the shape that search needs.
//!
//! Rows reach it only through [`Index::put`] and [`Index::remove`], whether this handle wrote them, another did, or the
//! store is being opened. So the index is a function of the store's contents.

mod apply;
mod catch_up;
mod decode;
mod embedding;
pub mod entry;
pub mod hnsw;
pub mod names;
mod nearest;
mod order;
pub mod outbox;
mod reading;
pub mod receipts;
mod record_snapshot;
mod records;
mod replica;
pub mod snapshot;
pub mod threads;
pub mod touched;
mod transaction;
mod upgrade;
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
use order::Order;
use purrsist_scan::Vectors;
pub use reading::Attached;
use receipts::Receipts;
pub use replica::Replica;
use threads::Threads;
pub use transaction::{Transaction, receipt_op};
use vector_rows::Stamp;
use vocabulary::Vocabulary;

use crate::ids::{Key, OpId, Seq};
use crate::log::erasures::{self, Erasures};
use crate::log::format1::Upgrade;
use crate::log::operation::Ref;
use crate::log::table::{Row, Table};
use crate::record::Role;
use crate::record::fact::Due;
use crate::record::history::Status;
use crate::time::{Time, TimeZone};

/// A passage's position in this handle's index. It differs between handles, so it is never stored.
pub type Slot = u32;

/// How the name begins that an import gives to a conversation which has none.
pub const UNNAMED: &str = "chat:";

#[derive(Default)]
pub struct Index {
    entries: Vec<Option<Box<Entry>>>,
    keys: HashMap<Key, Seq>,
    /// The rows that name a record which had not been put yet. They are put again when the batch has ended.
    early: BTreeMap<Seq, Vec<u8>>,
    /// What is named, and was not here even then.
    missing: HashSet<Ref>,
    /// The latest time at which a record sorts that was given no time.
    latest: Time,
    /// For reading rows that are not upgraded yet.
    upgrade: Upgrade,
    /// The messages of [unnamed](UNNAMED) conversations, by the hash of their text.
    unnamed: BTreeSet<(u64, Seq)>,
    /// The records with an entry in the profile that the user has pinned or dismissed.
    pub marked: BTreeSet<Seq>,
    /// Facts, and the lines of blocks.
    pub facts: BTreeSet<Seq>,
    /// The messages that [quote the memory](entry::Indexed::quotes_memory).
    pub quoting: BTreeSet<Seq>,
    /// Each message with each fact that it is a source of.
    stated: BTreeSet<(Seq, Seq)>,
    /// Each summary that serves extraction, with the last message that it covers.
    pub summaries: BTreeMap<Seq, Seq>,
    /// Each summary that stands for messages in a window.
    pub spans: BTreeMap<Seq, Span>,
    pub passages: Vec<Passage>,
    pub order: Order,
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
    /// What has been erased, once a command has asked for that.
    pub erasures: Option<Erasures>,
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
    /// An empty index that reads rows as this one does.
    pub fn blank(&self) -> Self {
        Self { upgrade: self.upgrade, ..Self::default() }
    }

    pub fn get(&self, seq: Seq) -> Option<&Entry> {
        self.entries.get(seq.index())?.as_deref()
    }

    pub fn find(&self, id: &str) -> Option<&Entry> {
        self.with_key(Key::of(id)).filter(|entry| *entry.id == *id)
    }

    pub fn with_key(&self, key: Key) -> Option<&Entry> {
        self.get(*self.keys.get(&key)?)
    }

    /// The messages of [unnamed](UNNAMED) conversations that have this text.
    pub fn unnamed_with_text(&self, text: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        let hash = crate::ids::hash(text.trim().as_bytes());
        self.unnamed.range((hash, Seq(0))..=(hash, Seq(u32::MAX))).filter_map(|(_, seq)| self.get(*seq))
    }

    /// Every record, in the order of arrival.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().flatten().map(|entry| &**entry)
    }

    pub fn fact(&self, seq: Seq) -> Option<&FactEntry> {
        self.get(seq)?.fact.as_deref()
    }

    pub fn fact_entries(&self) -> impl Iterator<Item = (&Entry, &FactEntry)> {
        self.facts.iter().filter_map(|seq| Some((self.get(*seq)?, self.fact(*seq)?)))
    }

    /// The facts, in any state, that were extracted from a message, and the lines of the profile that show a record.
    pub fn stated_in(&self, message: Seq) -> impl Iterator<Item = &Entry> {
        self.stated.range((message, Seq(0))..=(message, Seq(u32::MAX))).filter_map(|pair| self.get(pair.1))
    }

    /// The facts that wait for this step. One that was extracted waits only for arbitration.
    pub fn due(&self, step: Due) -> impl Iterator<Item = &Entry> {
        let waits = move |fact: &FactEntry| match fact.state.status {
            Status::Candidate => step == Due::Arbitration,
            _ => fact.stored.due == Some(step) && fact.state.holds() && fact.stored.line.is_none(),
        };
        self.fact_entries().filter(move |(_, fact)| waits(fact)).map(|(entry, _)| entry)
    }

    /// The message that first stated a fact, or else one that repeated it.
    pub fn first_source(&self, fact: &FactEntry) -> Option<&Entry> {
        let repeats = fact.state.repeats.iter().filter_map(|repeat| self.fact(*repeat));
        [fact].into_iter().chain(repeats).flat_map(|fact| &fact.stored.sources).find_map(|seq| self.get(*seq))
    }

    /// Whether a message, or the one that stated a fact, is from a conversation in which several people speak.
    pub fn is_in_group(&self, entry: &Entry) -> bool {
        /// Another speaker is looked for in this many messages on each side.
        const NEIGHBOURS: usize = 4;
        let entry = entry.fact.as_ref().and_then(|fact| self.first_source(fact)).unwrap_or(entry);
        let around =
            self.threads.before(entry).take(NEIGHBOURS).chain(self.threads.after(entry).take(NEIGHBOURS));
        entry.speaker.is_some()
            && around
                .filter_map(|seq| self.get(seq))
                .any(|other| other.role == Some(Role::User) && other.speaker != entry.speaker)
    }

    /// The records that have a word with this stem, some of them more than once.
    pub fn having(&self, stem: &str) -> impl Iterator<Item = &Entry> {
        let postings = self.vocabulary.forms(stem).flat_map(|form| form.postings.iter());
        postings.filter_map(|posting| self.get(self.passage(posting.slot).record?))
    }

    /// One more than the highest [`Seq`].
    pub fn seq_limit(&self) -> usize {
        self.entries.len()
    }

    pub fn passage(&self, slot: Slot) -> &Passage {
        &self.passages[slot as usize]
    }

    pub fn was_erased(&self, key: Key) -> bool {
        self.tombstones(key).next().is_some()
    }

    /// The addition of the record with this id that was last erased.
    pub fn erased_at(&self, id: &str) -> Option<OpId> {
        self.tombstones(Key::of(id)).last()
    }

    pub fn tombstones(&self, key: Key) -> impl Iterator<Item = OpId> {
        self.erasures.iter().flat_map(move |erasures| erasures.tombstones(key))
    }

    pub fn is_void(&self, op: OpId) -> bool {
        self.erasures.as_ref().is_some_and(|erasures| erasures.is_void(op))
    }

    /// Mirrors a row. `value` is `None` when the row is there but damaged.
    pub fn put(&mut self, Row(table, number): Row, value: Option<&[u8]>, zone: &dyn TimeZone) {
        let value = value.filter(|_| Row(table, number).is_possible());
        match table {
            Table::Record => {
                let absent = self.put_record(Seq(number), value, zone);
                self.early
                    .extend(value.filter(|_| !absent.is_empty()).map(|value| (Seq(number), value.to_vec())));
            }
            Table::Vectors => self.put_vectors(Seq(number), value),
            Table::Word => self.put_word(number, value),
            Table::Hnsw => self.put_segment(number, value),
            Table::Receipt => {
                self.receipts.remove(number);
                // A damaged row counts as missing, so its work is done again.
                if let Some(op) = value.and_then(|value| self.receipt_row(number, value)) {
                    let absent: Vec<_> = op.inputs().filter(|name| self.resolve(*name).is_none()).collect();
                    self.missing.extend(absent);
                    self.receipts.put(number, (op.op, op.revised), self.receipt_of(op));
                }
            }
            Table::RecordSnapshot | Table::VectorsSnapshot | Table::WordSnapshot => {
                self.snapshots.insert(Row(table, number));
            }
            Table::Erasure => {
                if let Some((known, row)) = self.erasures.as_mut().zip(value.and_then(erasures::decode)) {
                    row.iter().for_each(|erasure| known.add(erasure));
                }
            }
            Table::OldTombstone | Table::Log | Table::Outbox => {}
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
            Table::Erasure => self.erasures = None,
            Table::OldTombstone | Table::Log | Table::Outbox => {}
        }
    }

    /// Call it after each batch of `put` and `remove`.
    pub fn settle(&mut self, zone: &dyn TimeZone) {
        for (seq, row) in std::mem::take(&mut self.early) {
            let absent = self.put_record(seq, Some(&row), zone);
            self.missing.extend(absent);
        }
        self.prune_vocabulary();
        let has_changed = self.order.settle();
        self.vocabulary.find_first_uses(&self.order, &self.passages, has_changed);
    }

    /// Drops the words that no passage has any more.
    fn prune_vocabulary(&mut self) {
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
