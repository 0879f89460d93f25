//! The rows that hold the vectors of passages. The index keeps a code of each vector, and reads a whole one when a
//! command needs it.
//!
//! Each row is stamped with its model, and a record's also with the version of its text. A row with
//! another stamp counts as missing, so vectors are never mixed, whatever a stale handle reads.

use purrsist_scan::{Codes, Vector, VectorRef};

use super::nearest::SCANNED;
use super::{Index, Replica, Slot};
use crate::error::Result;
use crate::ids::{Seq, hash};
use crate::log::head::Model;
use crate::log::rows::PAGE;
use crate::log::table::{Row, Table, unframe};

#[derive(Clone, Copy)]
pub struct Stamp {
    pub(super) mark: [u8; 4],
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
}

impl Index {
    /// Drops all that the last model made.
    pub fn change_model(&mut self, model: Option<&Model>) {
        while let Some(number) = self.segments.keys().next() {
            self.remove_segment(*number);
        }
        self.stray_segments.clear();
        self.snapshots.retain(|row| row.0 != Table::VectorsSnapshot);
        (0..self.seq_limit() as u32).for_each(|seq| self.put_vectors(Seq(seq), None));
        let dimensions = model.map_or(0, |model| model.dimensions);
        self.codes = Codes::new(dimensions);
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

    /// A passage's vector, if [`Replica::read_vectors`] has read it in this command.
    pub fn vector(&self, slot: Slot) -> Option<VectorRef<'_>> {
        self.whole_vectors.get(slot).map(Vector::borrowed)
    }

    /// The calibrated cosine of two passages whose vectors were read.
    pub fn similarity(&self, a: Slot, b: Slot) -> Option<f32> {
        Some(self.calibrated(self.vector(a)?.cosine(self.vector(b)?)))
    }

    /// The vector of each of a record's passages. `None` if the row is not for this model and this text.
    fn vectors_in<'a>(
        &self,
        seq: Seq,
        row: &'a [u8],
    ) -> Option<impl Iterator<Item = Option<VectorRef<'a>>> + use<'a>> {
        let (stamp, outline) = self.stamp.zip(self.entries.outline(seq))?;
        let values = row.strip_prefix(&stamp.mark)?.strip_prefix(&outline.version.to_le_bytes())?;
        let size = (outline.passages as usize).checked_mul(stamp.dimensions)?;
        let vector =
            |values: &'a [u8]| values.iter().any(|value| *value != 0).then(|| VectorRef::new(values));
        (values.is_empty() || values.len() == size)
            .then(|| values.chunks(stamp.dimensions.max(1)).map(vector))
    }

    pub(super) fn put_vectors(&mut self, seq: Seq, row: Option<&[u8]>) {
        let (slots, mut vectors) = (self.entries.slots(seq), row.and_then(|row| self.vectors_in(seq, row)));
        self.unembedded.set(seq, vectors.is_none() && !slots.is_empty());
        self.signs_trial.set(self.signs_trial.get().filter(|trial| seq.0 > trial.through));
        for slot in slots {
            self.whole_vectors.take(slot);
            self.codes.remove(slot);
            if let Some(vector) = vectors.as_mut().and_then(Iterator::next).flatten() {
                self.codes.set(slot, vector);
                self.whole_vectors.get_or_make(slot, || Some(vector.to_vector()));
            }
        }
        self.trim_vectors();
    }

    /// A search that needs every vector keeps them all, or each search would read them again.
    pub(super) fn trim_vectors(&mut self) {
        if self.codes.count() > SCANNED && !self.needs_all_vectors() {
            let dimensions = self.stamp.map_or(1, |stamp| stamp.dimensions);
            self.whole_vectors.trim(SCANNED.max(self.settings.cache_bytes / 3 * 2 / dimensions));
        }
    }
}

impl Replica {
    /// Reads those of these passages' vectors that are not in the cache. One whose row is damaged stays unknown.
    pub async fn read_vectors(&self, slots: &[Slot]) -> Result<()> {
        let index = &self.index;
        let unread = slots.iter().filter(|slot| index.vector(**slot).is_none() && index.codes.has(**slot));
        let mut seqs: Vec<_> = unread.filter_map(|slot| Some(index.passage(*slot).record?.0)).collect();
        seqs.sort_unstable();
        seqs.dedup();
        let mut keep = |number, framed: &[u8]| {
            let vectors = unframe(framed).and_then(|row| index.vectors_in(Seq(number), row));
            for (slot, vector) in index.entries.slots(Seq(number)).zip(vectors.into_iter().flatten()) {
                index.whole_vectors.get_or_make(slot, || vector.map(VectorRef::to_vector));
            }
        };
        for page in seqs.chunks(PAGE) {
            // A store reads a range faster than it does many keys.
            let range = page[0]..page[page.len() - 1] + 1;
            if page.len() > 8 && range.len() < page.len() * 2 {
                self.log.port.each_row(Table::Vectors, range, &mut keep).await?;
                continue;
            }
            let rows: Vec<_> = page.iter().map(|number| Row(Table::Vectors, *number)).collect();
            for (number, framed) in page.iter().zip(self.log.port.rows(&rows).await?) {
                keep(*number, &framed.unwrap_or_default());
            }
        }
        Ok(())
    }
}
