//! Every record's entry, packed in about 80 bytes. One is unpacked when a command asks for it, and is then cached.
//!
//! Code that looks at all records uses their numbers, cells and labels, or [`Entries::peek`], which caches nothing.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use hashbrown::HashTable;
use purrsist_scan::{Packer, Unpacker};

use super::Slot;
use super::cache::Cache;
use super::entry::Entry;
use super::labels::{Label, LabelId, Labels};
use super::packed::{Outline, unpack};
use super::threads::ThreadId;
use crate::ids::{Key, Seq};
use crate::record::Moment;

const PAGE: usize = 1_024;

/// What can be read of a record without unpacking anything.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub moment: Moment,
    pub label: LabelId,
    /// One more than its thread, or 0.
    pub thread: u32,
    pub first_slot: Slot,
    /// One more than the place of its packed bytes in the page, or 0 if there is no such record.
    start: u32,
}

impl Cell {
    pub fn new(moment: Moment, label: LabelId, first_slot: Slot) -> Self {
        Self { moment, label, first_slot, ..Self::default() }
    }

    pub fn thread(&self) -> Option<ThreadId> {
        self.thread.checked_sub(1)
    }
}

#[derive(Default)]
struct Page {
    cells: Vec<Cell>,
    packed: Packer,
}

/// Half of a [`Key`]. It finds the few records that may have the key.
#[derive(Clone, Copy, PartialEq)]
pub struct HalfKey(pub u32);

impl HalfKey {
    pub fn of(key: Key) -> Self {
        Self(key.0 as u32)
    }

    fn hash(self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.0)
    }
}

#[derive(Default)]
pub struct Entries {
    pages: Vec<Page>,
    pub labels: Labels,
    keys: HashTable<(HalfKey, Seq)>,
    unpacked: Cache<Entry>,
    /// Facts and summaries stay unpacked, because jobs walk all of them.
    kept: HashMap<Seq, Box<Entry>>,
}

impl Entries {
    pub fn count(&self) -> usize {
        self.keys.len()
    }

    /// One more than the highest number that was ever here.
    pub fn seq_limit(&self) -> usize {
        self.pages.last().map_or(0, |last| (self.pages.len() - 1) * PAGE + last.cells.len())
    }

    pub fn cell(&self, seq: Seq) -> Option<&Cell> {
        self.pages.get(seq.index() / PAGE)?.cells.get(seq.index() % PAGE).filter(|cell| cell.start > 0)
    }

    pub fn packed(&self, seq: Seq) -> Option<(&Cell, &[u8])> {
        let cell = self.cell(seq)?;
        let bytes = &self.pages[seq.index() / PAGE].packed.0[cell.start as usize - 1..];
        Some((cell, Unpacker::new(bytes).bytes()))
    }

    pub fn outline(&self, seq: Seq) -> Option<Outline> {
        self.packed(seq).map(|(cell, packed)| Outline::read(&mut Unpacker::new(packed), cell.moment.0))
    }

    pub fn slots(&self, seq: Seq) -> Range<Slot> {
        let both = self.cell(seq).zip(self.outline(seq));
        both.map_or(0..0, |(cell, outline)| cell.first_slot..cell.first_slot + outline.passages)
    }

    pub fn label(&self, seq: Seq) -> Option<&Label> {
        Some(self.labels.get(self.cell(seq)?.label))
    }

    fn at_hand(&self, seq: Seq) -> Option<&Entry> {
        self.unpacked.get(seq.0).or_else(|| self.kept.get(&seq).map(|entry| &**entry))
    }

    fn unpack(&self, seq: Seq) -> Option<Entry> {
        self.packed(seq).map(|(cell, packed)| unpack(seq, cell, self.labels.get(cell.label), packed))
    }

    pub fn get(&self, seq: Seq) -> Option<&Entry> {
        self.at_hand(seq).or_else(|| self.unpacked.get_or_make(seq.0, || self.unpack(seq)))
    }

    pub fn peek(&self, seq: Seq) -> Option<Cow<'_, Entry>> {
        self.at_hand(seq).map(Cow::Borrowed).or_else(|| self.unpack(seq).map(Cow::Owned))
    }

    /// The records that may have this key.
    pub fn near_key(&self, key: Key) -> impl Iterator<Item = Seq> {
        let half = HalfKey::of(key);
        self.keys.iter_hash(half.hash()).filter(move |known| known.0 == half).map(|known| known.1)
    }

    /// Makes room for about this many records at once. The count may be a damaged head's, or be mostly of erased records.
    pub fn reserve(&mut self, count: usize) {
        self.keys.reserve(count.min(100_000), |known| known.0.hash());
    }

    /// The record must not be here.
    pub fn insert(&mut self, seq: Seq, key: HalfKey, cell: Cell, packed: &[u8]) {
        while self.pages.len() <= seq.index() / PAGE {
            self.pages.last_mut().into_iter().for_each(|full| full.packed.0.shrink_to_fit());
            self.pages.push(Page::default());
        }
        let (page, at) = (&mut self.pages[seq.index() / PAGE], seq.index() % PAGE);
        page.cells.resize(page.cells.len().max(at + 1), Cell::default());
        page.cells[at] = Cell { start: page.packed.0.len() as u32 + 1, ..cell };
        page.packed.bytes(packed);
        self.labels.add_use(cell.label);
        self.keys.insert_unique(key.hash(), (key, seq), |known| known.0.hash());
        self.unpacked.grow(seq.index() + 1);
    }

    pub fn keep(&mut self, entry: Entry) {
        self.unpacked.take(entry.seq.0);
        self.kept.insert(entry.seq, Box::new(entry));
    }

    pub fn remove(&mut self, entry: &Entry) {
        let (seq, half) = (entry.seq, HalfKey::of(Key::of(&entry.id)));
        let Some(&Cell { label, start, .. }) = self.cell(seq) else { return };
        let page = &mut self.pages[seq.index() / PAGE];
        page.cells[seq.index() % PAGE].start = 0;
        // The bytes after it move up, so a record that is rewritten again and again takes no more room.
        let (start, mut rest) = (start as usize - 1, Unpacker::new(&page.packed.0[start as usize - 1..]));
        rest.bytes();
        let length = page.packed.0.len() - rest.rest().len() - start;
        page.packed.0.drain(start..start + length);
        for cell in page.cells.iter_mut().filter(|cell| cell.start as usize > start) {
            cell.start -= length as u32;
        }
        self.labels.remove_use(label);
        if let Ok(known) = self.keys.find_entry(half.hash(), |known| known.1 == seq) {
            known.remove();
        }
        self.unpacked.take(seq.0);
        self.kept.remove(&seq);
    }

    pub fn trim(&mut self, most: usize) {
        self.unpacked.trim(most);
    }
}
