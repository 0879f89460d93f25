//! The rows that hold vectors, and how they reach the index.
//!
//! Each row is stamped with its model, and a record's also with the version of its text. A row with
//! another stamp counts as missing, so vectors are never mixed, whatever a stale handle reads.

use purrsist_scan::{Vector, Vectors};

use super::Index;
use crate::ids::{Seq, hash};
use crate::store::head::Model;
use crate::store::table::Table;

#[derive(Clone, Copy)]
pub struct Stamp {
    mark: [u8; 4],
    pub dimensions: usize,
}

impl Stamp {
    pub fn of(model: &Model) -> Self {
        Self { mark: (hash(model.id.as_bytes()) as u32).to_le_bytes(), dimensions: model.dimensions }
    }

    /// The mark, the text's version, then one byte for each dimension of each passage.
    pub fn record_row(self, version: u32, vectors: &[Vector]) -> Vec<u8> {
        let mut row = [self.mark, version.to_le_bytes()].concat();
        vectors.iter().for_each(|vector| row.extend_from_slice(vector.direction().bytes()));
        row
    }

    /// The mark, the vector, then the word.
    pub fn word_row(self, word: &str, vector: &Vector) -> Vec<u8> {
        [&self.mark, vector.direction().bytes(), word.as_bytes()].concat()
    }
}

impl Index {
    pub fn for_model(model: Option<&Model>) -> Self {
        let mut index = Self::default();
        index.change_model(model);
        index
    }

    /// Drops all that the last model made.
    pub fn change_model(&mut self, model: Option<&Model>) {
        while let Some(number) = self.segments.keys().next() {
            self.remove_segment(*number);
        }
        self.stray_segments.clear();
        while let Some(row) = self.snapshots.last().filter(|row| row.0 != Table::RecordSnapshot).copied() {
            self.snapshots.remove(&row);
        }
        (0..self.span() as u32).for_each(|seq| self.put_vectors(Seq(seq), None));
        let dimensions = model.map_or(0, |model| model.dimensions);
        self.vectors = Vectors::new(dimensions);
        self.vocabulary.remove_vectors(dimensions);
        self.stamp = model.map(Stamp::of);
    }

    pub(super) fn put_vectors(&mut self, seq: Seq, row: Option<&[u8]>) {
        let Some(entry) = self.get(seq) else { return };
        let slots = entry.text.slots.clone();
        let mut vectors = self.stamp.zip(row).and_then(|(stamp, row)| {
            let values = row.strip_prefix(&stamp.mark)?.strip_prefix(&entry.version.to_le_bytes())?;
            let whole = values.len() == slots.len().checked_mul(stamp.dimensions)?;
            whole.then(|| values.chunks(stamp.dimensions.max(1)))
        });
        if vectors.is_some() || slots.is_empty() {
            self.unembedded.remove(&seq);
        } else {
            self.unembedded.insert(seq);
        }
        self.signs_serve.set(self.signs_serve.get().filter(|(_, last)| seq > *last));
        for slot in slots {
            match vectors.as_mut().and_then(Iterator::next) {
                Some(values) => self.vectors.set(slot, values),
                None => self.vectors.remove(slot),
            }
        }
    }

    pub(super) fn put_word(&mut self, number: u32, row: Option<&[u8]>) {
        let stored = self.stamp.zip(row).and_then(|(stamp, row)| {
            let (values, word) = row.strip_prefix(&stamp.mark)?.split_at_checked(stamp.dimensions)?;
            Some((str::from_utf8(word).ok()?, values))
        });
        self.vocabulary.put_vector(number, stored);
    }
}
