//! The rows that hold vectors, and how they reach the index.
//!
//! Each row is stamped with its model, and a record's also with the version of its text. A row with
//! another stamp counts as missing, so vectors are never mixed, whatever a stale handle reads.

use purrsist_scan::{Vector, Vectors};

use super::{Index, Slot};
use crate::ids::{Seq, hash};
use crate::log::head::Model;
use crate::log::table::Table;

#[derive(Clone, Copy)]
pub struct Stamp {
    mark: [u8; 4],
    pub dimensions: usize,
}

/// MiniLM's mean cosine between unrelated sentences. Every threshold on a cosine was measured with that model.
pub const BASELINE: f32 = 0.08;

impl Stamp {
    pub fn of(model: &Model) -> Self {
        let mark = hash(model.id.as_bytes()) as u32 ^ u32::from(model.scripts().unwrap_or_default().missing);
        Self { mark: mark.to_le_bytes(), dimensions: model.dimensions }
    }

    /// The mark, the text's version, then one byte for each dimension of each passage. A passage that the model
    /// cannot read has zeros, and if it can read none, nothing follows the version.
    pub fn record_row(self, version: u32, vectors: &[Option<&Vector>]) -> Vec<u8> {
        let mut row = [self.mark, version.to_le_bytes()].concat();
        for vector in vectors.iter().filter(|_| vectors.iter().any(Option::is_some)) {
            match vector {
                Some(vector) => row.extend_from_slice(vector.borrowed().bytes()),
                None => row.resize(row.len() + self.dimensions, 0),
            }
        }
        row
    }

    /// The mark, the vector, then the word.
    pub fn word_row(self, word: &str, vector: &Vector) -> Vec<u8> {
        [&self.mark, vector.borrowed().bytes(), word.as_bytes()].concat()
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
        (0..self.seq_limit() as u32).for_each(|seq| self.put_vectors(Seq(seq), None));
        let dimensions = model.map_or(0, |model| model.dimensions);
        self.vectors = Vectors::new(dimensions);
        self.vocabulary
            .remove_vectors(dimensions, model.and_then(|model| model.scripts().ok()).unwrap_or_default());
        self.stamp = model.map(Stamp::of);
        let baseline = model.and_then(|model| model.baseline).map_or(BASELINE, |baseline| baseline as f32);
        self.stretch = (1.0 - BASELINE) / (1.0 - baseline) - 1.0;
    }

    /// Maps one of this model's cosines to MiniLM's scale, on which the thresholds were measured.
    pub fn calibrated(&self, cosine: f32) -> f32 {
        cosine - (1.0 - cosine) * self.stretch
    }

    /// The inverse of [`Self::calibrated`].
    pub fn uncalibrated(&self, cosine: f32) -> f32 {
        (cosine + self.stretch) / (1.0 + self.stretch)
    }

    /// The calibrated cosine of two passages.
    pub fn similarity(&self, a: Slot, b: Slot) -> Option<f32> {
        Some(self.calibrated(self.vectors.get(a)?.cosine(self.vectors.get(b)?)))
    }

    pub(super) fn put_vectors(&mut self, seq: Seq, row: Option<&[u8]>) {
        let Some(entry) = self.get(seq) else { return };
        let slots = entry.text.slots.clone();
        let mut vectors = self.stamp.zip(row).and_then(|(stamp, row)| {
            let values = row.strip_prefix(&stamp.mark)?.strip_prefix(&entry.version.to_le_bytes())?;
            let whole = values.is_empty() || values.len() == slots.len().checked_mul(stamp.dimensions)?;
            whole.then(|| values.chunks(stamp.dimensions.max(1)))
        });
        if vectors.is_some() || slots.is_empty() {
            self.unembedded.remove(&seq);
        } else {
            self.unembedded.insert(seq);
        }
        self.signs_are_reliable.set(self.signs_are_reliable.get().filter(|(_, last)| seq > *last));
        for slot in slots {
            match vectors
                .as_mut()
                .and_then(Iterator::next)
                .filter(|values| values.iter().any(|value| *value != 0))
            {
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
