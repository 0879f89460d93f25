//! A table of whole vectors, which can also be scanned by their signs.

use crate::signs;
use crate::table::Table;
use crate::vector::VectorRef;

#[derive(Default)]
pub struct Vectors(Table);

impl Vectors {
    pub fn new(dimensions: usize) -> Self {
        Self(Table::new(signs::width(dimensions), dimensions))
    }

    pub fn count(&self) -> usize {
        self.0.count
    }

    pub fn get(&self, row: u32) -> Option<VectorRef<'_>> {
        self.0.get(row).map(|row| VectorRef { values: row.rest, scale: row.scale })
    }

    /// Values of another length than the table's leave the row empty.
    #[inline(never)]
    pub fn set(&mut self, row: u32, values: &[u8]) {
        self.0.set(row, &signs::of(values), values, VectorRef::new(values).scale);
    }

    pub fn remove(&mut self, row: u32) {
        self.0.remove(row);
    }

    /// The cosine of each of these rows that has a vector.
    pub fn cosines(&self, query: VectorRef, rows: &[u32]) -> Vec<(f32, u32)> {
        let mut cosines = Vec::with_capacity(rows.len());
        cosines.extend(rows.iter().filter_map(|row| Some((self.get(*row)?.cosine(query), *row))));
        cosines
    }

    /// The rows whose signs suggest at least this cosine.
    pub fn above_by_signs(&self, query: VectorRef, cosine: f32) -> Vec<u32> {
        self.0.above_by_signs(query, cosine)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vector::fading;

    #[test]
    fn a_floor_on_signs_keeps_the_rows_above_its_cosine_and_drops_those_far_below() {
        let ((query, all), mut table) = (fading(384), Vectors::new(384));
        all.iter().zip(0..).for_each(|(values, row)| table.set(row, values));
        let query = VectorRef::new(&query);
        let rows = table.above_by_signs(query, 0.5);
        for (cosine, row) in table.cosines(query, &(0..1_000).collect::<Vec<_>>()) {
            assert!(if rows.contains(&row) { cosine > 0.3 } else { cosine < 0.52 }, "{row}: {cosine}");
        }
    }
}
