//! Each word's own vector, for soft matching, and which words still wait for one.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use purrsist_scan::{VectorRef, Vectors};

use super::vocabulary::{Vocabulary, Word, WordId, is_soft};
use super::{Index, Slot};
use crate::language::Scripts;

/// English chat has about this many words in ten million tokens. Their vectors take 13 MB.
const MOST_VECTORS: usize = 30_000;

#[derive(Clone, Copy)]
struct Owner {
    word: WordId,
    /// The number of the row that holds the vector.
    row: u32,
    /// The first passage that had the word. It may be gone.
    first: Slot,
}

/// A vector's position is its index in `vectors` and in `owners`. It differs between handles.
#[derive(Default)]
pub struct WordVectors {
    vectors: Vectors,
    owners: Vec<Option<Owner>>,
    free: Vec<u32>,
    /// The positions that were filled since the index last settled.
    fresh: Vec<u32>,
    /// The positions of each row's vectors.
    rows: BTreeMap<u32, Vec<u32>>,
    pub waiting: BTreeSet<WordId>,
    /// What the model can read. No other word waits.
    pub scripts: Scripts,
    /// Rows with a word that is unreadable or in no passage. The next erasure rewrites them.
    strays: BTreeSet<u32>,
}

impl WordVectors {
    fn release(&mut self, position: u32) -> Option<Owner> {
        let owner = self.owners[position as usize].take()?;
        self.vectors.remove(position);
        self.rows.get_mut(&owner.row).into_iter().for_each(|row| row.retain(|own| *own != position));
        self.free.push(position);
        Some(owner)
    }

    /// Drops a vector whose row is still in the store.
    pub fn abandon(&mut self, position: u32) {
        if let Some(owner) = self.release(position) {
            self.strays.insert(owner.row);
        }
    }
}

impl Vocabulary {
    pub fn vector(&self, word: &str) -> Option<VectorRef<'_>> {
        self.word_vectors.vectors.get(self.find(word)?.vector?)
    }

    pub fn word_at(&self, position: u32) -> Option<&Word> {
        self.word(self.word_vectors.owners[position as usize]?.word)
    }

    /// The cosine and the position of every word's vector, or only of those that are likely to reach a floor.
    pub fn cosines(&self, query: VectorRef, floor: Option<f32>) -> Vec<(f32, u32)> {
        let WordVectors { vectors, owners, .. } = &self.word_vectors;
        let positions = match floor {
            Some(floor) => vectors.above_by_signs(query, floor),
            None => (0..owners.len() as u32).collect(),
        };
        vectors.cosines(query, &positions)
    }

    /// Counts for each shown passage the words with a vector that it is the first to use.
    pub fn count_first_uses(&self, shown: &[bool], index: &Index, counts: &mut [u8]) {
        // An edited record's slots depend on when a handle learned of the edit, so they cannot be first.
        let can_be_first = |slot: &Slot| shown[*slot as usize] && !index.passage(*slot).edited;
        for owner in &self.word_vectors.owners {
            let Some(Owner { word, mut first, .. }) = *owner else { continue };
            // A plain record is unedited, and that is much quicker to look up.
            if !(shown[first as usize] && index.plain[first as usize] || can_be_first(&first)) {
                let slots = self.word(word).map(|word| word.postings.iter().map(|posting| posting.slot));
                let Some(later) = slots.and_then(|slots| index.first_written(slots.filter(can_be_first)))
                else {
                    continue;
                };
                first = later;
            }
            counts[first as usize] = counts[first as usize].saturating_add(1);
        }
    }

    /// The rows that have a word which is not used. A word whose first passage stays is not asked about.
    pub(super) fn rows_losing_words(
        &self,
        stays: &dyn Fn(Slot) -> bool,
        is_used: &dyn Fn(&Word) -> bool,
    ) -> Vec<u32> {
        let owners = self.word_vectors.owners.iter().flatten();
        let gone = owners.filter(|owner| !stays(owner.first) && !self.word(owner.word).is_some_and(is_used));
        let mut rows: Vec<_> =
            gone.map(|owner| owner.row).chain(self.word_vectors.strays.iter().copied()).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// The number of each row, and how many words it has.
    pub(super) fn word_rows(&self) -> impl DoubleEndedIterator<Item = (u32, usize)> {
        self.word_vectors.rows.iter().map(|(number, positions)| (*number, positions.len()))
    }

    pub(super) fn words_of(&self, row: u32) -> impl Iterator<Item = (&Word, VectorRef<'_>)> {
        let positions = self.word_vectors.rows.get(&row).into_iter().flatten();
        positions.filter_map(|position| self.word_at(*position).zip(self.word_vectors.vectors.get(*position)))
    }

    /// The words that wait for a vector, as many as there is room for.
    pub fn unembedded(&self) -> impl Iterator<Item = &Rc<str>> {
        let room = MOST_VECTORS.saturating_sub(self.word_vectors.vectors.count());
        self.word_vectors.waiting.iter().filter_map(|id| Some(&self.word(*id)?.text)).take(room)
    }

    pub fn wants_vector(&self, word: &str) -> bool {
        self.find(word).is_some_and(|word| word.vector.is_none())
    }

    /// A row with no words is damaged, or is another model's.
    pub(super) fn put_vectors(&mut self, row: u32, words: &[(&[u8], &[u8])]) {
        self.remove_vectors_of(row);
        self.word_vectors.rows.insert(row, Vec::with_capacity(words.len()));
        let known = words.iter().filter_map(|(text, values)| self.put_vector(row, text, values)).count();
        if known < words.len().max(1) {
            self.word_vectors.strays.insert(row);
        }
    }

    fn put_vector(&mut self, row: u32, text: &[u8], values: &[u8]) -> Option<()> {
        let (id, word_vectors) = (self.id_of(text)?, &mut self.word_vectors);
        let word = self.words[id as usize].as_mut()?;
        let owner = Owner { word: id, row, first: word.postings.iter().next()?.slot };
        if let Some(replaced) = word.vector {
            word_vectors.abandon(replaced);
        }
        let position = word_vectors.free.pop().unwrap_or_else(|| {
            word_vectors.owners.push(None);
            word_vectors.owners.len() as u32 - 1
        });
        (word.vector, word_vectors.owners[position as usize]) = (Some(position), Some(owner));
        word_vectors.vectors.set(position, values);
        word_vectors.rows.get_mut(&row)?.push(position);
        word_vectors.fresh.push(position);
        word_vectors.waiting.remove(&owner.word);
        Some(())
    }

    pub(super) fn remove_vectors_of(&mut self, row: u32) {
        self.word_vectors.strays.remove(&row);
        for position in self.word_vectors.rows.remove(&row).unwrap_or_default() {
            let Some(owner) = self.word_vectors.release(position) else { continue };
            if let Some(word) = &mut self.words[owner.word as usize] {
                word.vector = None;
                self.word_vectors.waiting.insert(owner.word);
            }
        }
    }

    /// Makes room for another model's vectors.
    pub(super) fn remove_vectors(&mut self, dimensions: usize, scripts: Scripts) {
        while let Some(row) = self.word_vectors.rows.keys().next() {
            self.remove_vectors_of(*row);
        }
        (self.word_vectors.vectors, self.word_vectors.scripts) = (Vectors::new(dimensions), scripts);
        self.word_vectors.waiting.clear();
        for (word, id) in self.words.iter().zip(0..) {
            if word.as_ref().is_some_and(|word| is_soft(&word.text, scripts)) {
                self.word_vectors.waiting.insert(id);
            }
        }
    }
}

impl Index {
    /// Corrects the first passage of new words, or of `all`, where slots are not in the order of writing.
    pub(super) fn find_first_uses(&mut self, all: bool) {
        let WordVectors { owners, fresh, .. } = &mut self.vocabulary.word_vectors;
        let fresh = std::mem::take(fresh);
        let positions = if all { (0..owners.len() as u32).collect() } else { fresh };
        for position in if self.is_out_of_order() { positions } else { Vec::new() } {
            let counts = |slot: &Slot| self.passage(*slot).record.is_some() && !self.passage(*slot).edited;
            let slots = self.vocabulary.word_at(position).map(|word| word.postings.iter().map(|it| it.slot));
            let first = slots.and_then(|slots| self.first_written(slots.filter(counts)));
            if let Some(owner) = &mut self.vocabulary.word_vectors.owners[position as usize] {
                owner.first = first.unwrap_or(owner.first);
            }
        }
    }
}
