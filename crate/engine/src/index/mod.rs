//! The index: a mirror of the store's rows in the shape that search needs. It keeps a packed entry for each record, the
//! postings, and a short code for each vector. Text and whole vectors are read from the store.
//!
//! Rows reach it only through [`Index::put`] and [`Index::remove`], whether this handle wrote them, another did, or the
//! store is being opened. So the index is a function of the store's contents.

mod apply;
mod cache;
mod catch_up;
mod decode;
mod embedding;
mod entries;
pub mod entry;
pub mod hnsw;
mod labels;
pub mod names;
pub mod nearest;
mod order;
pub mod outbox;
pub mod packed;
mod reading;
pub mod receipts;
mod record_snapshot;
mod records;
mod replica;
mod seq_set;
pub mod threads;
pub mod touched;
mod transaction;
mod upgrade;
pub mod vector_rows;
mod vector_snapshot;
pub mod vocabulary;
pub mod word_rows;
mod word_vectors;

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cache::Cache;
pub use embedding::Embedding;
use entries::Entries;
use entry::{Entry, FactEntry, Passage, Span};
use foldhash::HashSet;
use hnsw::Segment;
use order::Order;
use purrsist_scan::{Codes, Vector};
pub use reading::Attached;
use receipts::Receipts;
pub use replica::Replica;
use seq_set::SeqSet;
use threads::Threads;
pub use transaction::{Transaction, receipt_op};
use vector_rows::Stamp;
use vocabulary::Vocabulary;

use crate::ids::{Key, OpId, Seq};
use crate::log::erasures::{self, Erasures};
use crate::log::format1::Upgrade;
use crate::log::head::SignsTrial;
use crate::log::operation::Ref;
use crate::log::table::{Row, Table};
use crate::record::fact::Due;
use crate::record::history::Status;
use crate::record::{Kind, Moment, Role};
use crate::time::{Time, TimeZone};

/// A passage's position in this handle's index. It differs between handles, so it is never stored.
pub type Slot = u32;

/// How the name begins that an import gives to a conversation which has none.
pub const UNNAMED: &str = "chat:";

/// What the app has chosen. Neither changes what is stored about any record.
#[derive(Clone, Copy)]
pub struct IndexSettings {
    pub vector_index: nearest::VectorIndex,
    /// How much of the unpacked entries and the whole vectors is kept from one command to the next.
    pub cache_bytes: usize,
}

impl Default for IndexSettings {
    fn default() -> Self {
        Self { vector_index: nearest::VectorIndex::Auto, cache_bytes: 3_000_000 }
    }
}

/// About what an unpacked entry takes.
const ENTRY_BYTES: usize = 240;

#[derive(Default)]
pub struct Index {
    pub settings: IndexSettings,
    pub entries: Entries,
    /// The size of all records' rows, and the number of their passages.
    pub bytes: u64,
    pub live_passages: usize,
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
    order: Order,
    /// The code of each passage's vector, by its slot, and the vectors that were read lately.
    pub codes: Codes,
    whole_vectors: Cache<Vector>,
    /// Which passages belong to plain records, how many words those have, and all other records. A plain record is a
    /// message that is unscoped, unedited and no system message, so every read without options sees it.
    pub plain: Vec<bool>,
    pub plain_words: u64,
    pub others: SeqSet,
    /// The records whose entries have a [rare](entry::Rare) part.
    unusual: SeqSet,
    /// Everyone who has spoken since the index was loaded.
    pub speakers: HashSet<Rc<str>>,
    pub vocabulary: Vocabulary,
    pub threads: Threads,
    pub receipts: Receipts,
    pub segments: BTreeMap<u32, Segment>,
    /// HNSW rows that could not be used. The next HNSW job or erasure removes them.
    pub stray_segments: BTreeSet<u32>,
    /// The records that wait for vectors.
    pub unembedded: SeqSet,
    /// The snapshots that are in the store and are not known to be unusable.
    pub snapshots: BTreeSet<Row>,
    /// The records whose rows could not be read.
    pub damaged: BTreeSet<Seq>,
    /// What has been erased, once a command has asked for that.
    pub erasures: Option<Erasures>,
    stamp: Option<Stamp>,
    /// By how much distances between the model's vectors grow when they are calibrated.
    stretch: f32,
    /// Kept until a vector of its sample changes.
    signs_trial: Cell<Option<SignsTrial>>,
    /// How many passages were removed since the vocabulary was last pruned, and since it was last compacted.
    unpruned: usize,
    uncompacted: usize,
}

impl Index {
    /// An empty index that reads rows as this one does.
    pub fn blank(&self) -> Self {
        Self { upgrade: self.upgrade, ..Self::default() }
    }

    /// Leaves only the settings.
    pub fn empty(&mut self) {
        *self = Self { settings: self.settings, ..Self::default() };
    }

    /// Cuts the caches back to their bounds. A third of the room is for entries.
    pub fn trim_caches(&mut self) {
        self.entries.trim(self.settings.cache_bytes / 3 / ENTRY_BYTES);
        self.trim_vectors();
    }

    pub fn get(&self, seq: Seq) -> Option<&Entry> {
        self.entries.get(seq)
    }

    /// The same without filling the cache, for a walk over many records.
    pub fn peek(&self, seq: Seq) -> Option<Cow<'_, Entry>> {
        self.entries.peek(seq)
    }

    pub fn has(&self, seq: Seq) -> bool {
        self.entries.cell(seq).is_some()
    }

    pub fn kind(&self, seq: Seq) -> Option<Kind> {
        Some(self.entries.label(seq)?.kind)
    }

    pub fn moment(&self, seq: Seq) -> Moment {
        self.entries.cell(seq).map(|cell| cell.moment).unwrap_or_default()
    }

    pub fn find(&self, id: &str) -> Option<&Entry> {
        self.get(self.with_key(Key::of(id))?).filter(|entry| *entry.id == *id)
    }

    pub fn with_key(&self, key: Key) -> Option<Seq> {
        let has_it = |seq: &Seq| self.peek(*seq).is_some_and(|entry| Key::of(&entry.id) == key);
        self.entries.near_key(key).filter(has_it).max()
    }

    /// The messages of [unnamed](UNNAMED) conversations that have this text.
    pub fn unnamed_with_text(&self, text: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        let hash = crate::ids::hash(text.trim().as_bytes());
        self.unnamed.range((hash, Seq(0))..=(hash, Seq(u32::MAX))).filter_map(|(_, seq)| self.get(*seq))
    }

    /// Every record, in the order of arrival.
    pub fn seqs(&self) -> impl DoubleEndedIterator<Item = Seq> {
        (0..self.seq_limit() as u32).map(Seq).filter(|seq| self.has(*seq))
    }

    /// The same, each unpacked for as long as it is needed.
    pub fn peek_all(&self) -> impl DoubleEndedIterator<Item = Cow<'_, Entry>> {
        self.seqs().filter_map(|seq| self.peek(seq))
    }

    /// The records that may have events, which few messages do.
    pub fn with_events(&self) -> impl Iterator<Item = Cow<'_, Entry>> {
        self.unusual.iter().filter_map(|seq| self.peek(seq))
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
        entry.speaker.is_some()
            && (self.before(entry).take(NEIGHBOURS).chain(self.after(entry).take(NEIGHBOURS)))
                .filter_map(|seq| self.entries.label(seq))
                .any(|other| other.role == Some(Role::User) && other.speaker != entry.speaker)
    }

    /// The records that have a word with this stem, some of them more than once.
    pub fn having(&self, stem: &str) -> impl Iterator<Item = Seq> {
        let postings = self.vocabulary.forms(stem).flat_map(|form| form.postings.iter());
        postings.filter_map(|posting| self.passage(posting.slot).record)
    }

    /// One more than the highest [`Seq`].
    pub fn seq_limit(&self) -> usize {
        self.entries.seq_limit()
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
            Table::Word => self.put_words(number, value),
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
            Table::RecordSnapshot | Table::TailSnapshot | Table::VectorsSnapshot => {
                self.snapshots.insert(Row(table, number));
            }
            Table::Erasure => {
                if let Some((known, row)) = self.erasures.as_mut().zip(value.and_then(erasures::decode)) {
                    row.iter().for_each(|erasure| known.add(erasure));
                }
            }
            Table::OldTombstone | Table::OldWordSnapshot | Table::Log | Table::Outbox => {}
        }
    }

    pub fn remove(&mut self, Row(table, number): Row) {
        match table {
            Table::Record => self.remove_record(Seq(number)),
            Table::Vectors => self.put_vectors(Seq(number), None),
            Table::Word => self.vocabulary.remove_vectors_of(number),
            Table::Hnsw => self.remove_segment(number),
            Table::Receipt => self.receipts.remove(number),
            Table::RecordSnapshot | Table::TailSnapshot | Table::VectorsSnapshot => {
                self.snapshots.remove(&Row(table, number));
            }
            Table::Erasure => self.erasures = None,
            Table::OldTombstone | Table::OldWordSnapshot | Table::Log | Table::Outbox => {}
        }
    }

    /// Call it after each batch of `put` and `remove`.
    pub fn settle(&mut self, zone: &dyn TimeZone) {
        for (seq, row) in std::mem::take(&mut self.early) {
            let absent = self.put_record(seq, Some(&row), zone);
            self.missing.extend(absent);
        }
        self.prune_vocabulary();
        let has_changed = self.settle_order();
        self.find_first_uses(has_changed);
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
