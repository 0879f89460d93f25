//! The rows that hold vectors, and how they reach the index.
//!
//! Each row is stamped with its model, and a record's also with the version of its text. A row with
//! another stamp counts as missing, so vectors are never mixed, whatever a stale handle reads.

use super::Index;
use super::vector::Vector;
use crate::ids::{Seq, hash};
use crate::store::head::Model;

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
        self.mark
            .into_iter()
            .chain(version.to_le_bytes())
            .chain(vectors.iter().flat_map(Vector::bytes))
            .collect()
    }

    /// The mark, the vector, then the word.
    pub fn word_row(self, word: &str, vector: &Vector) -> Vec<u8> {
        self.mark.into_iter().chain(vector.bytes()).chain(word.bytes()).collect()
    }
}

impl Index {
    pub fn for_model(model: Option<&Model>) -> Self {
        Self { stamp: model.map(Stamp::of), ..Self::default() }
    }

    /// Drops all that the last model made.
    pub fn change_model(&mut self, model: Option<&Model>) {
        self.segments
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|row| self.remove_segment(row));
        self.stray_segments.clear();
        (0..self.span() as u32).for_each(|seq| self.put_vectors(Seq(seq), None));
        self.vocabulary.remove_vectors();
        self.stamp = model.map(Stamp::of);
    }

    pub(super) fn put_vectors(&mut self, seq: Seq, row: Option<&[u8]>) {
        let Some(entry) = self.get(seq) else { return };
        let slots = entry.text.slots.clone();
        let mut vectors = self.stamp.zip(row).and_then(|(stamp, row)| {
            let values = row.strip_prefix(&stamp.mark)?.strip_prefix(&entry.version.to_le_bytes())?;
            let whole = values.len() == slots.len() * stamp.dimensions;
            whole.then(|| values.chunks(stamp.dimensions.max(1)).map(Vector::from_bytes))
        });
        if vectors.is_some() || slots.is_empty() {
            self.unembedded.remove(&seq);
        } else {
            self.unembedded.insert(seq);
        }
        for passage in &mut self.passages[slots.start as usize..slots.end as usize] {
            self.unsealed -= usize::from(passage.vector.is_some() && !passage.sealed);
            passage.vector = vectors.as_mut().and_then(Iterator::next);
            self.unsealed += usize::from(passage.vector.is_some() && !passage.sealed);
        }
    }

    pub(super) fn put_word(&mut self, number: u32, row: Option<&[u8]>) {
        let stored = self.stamp.zip(row).and_then(|(stamp, row)| {
            let (values, word) = row.strip_prefix(&stamp.mark)?.split_at_checked(stamp.dimensions)?;
            Some((str::from_utf8(word).ok()?, Vector::from_bytes(values)))
        });
        self.vocabulary.put_vector(number, stored);
    }
}
