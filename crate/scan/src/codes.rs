//! Vectors in two bits a dimension: a value's sign, and whether it is large. That is a quarter of their size, and gives
//! a cosine to within about 0.02 at 384 dimensions.
//!
//! The two levels and the threshold between them are Lloyd and Max's for normally distributed values. As in RaBitQ, each
//! code is scaled so that it has a cosine of 1 with its own vector, which removes the estimate's bias.

use crate::signs;
use crate::table::Table;
use crate::vector::VectorRef;

const SMALL: i32 = 3;
const LARGE: i32 = 10;
/// In standard deviations.
const THRESHOLD: f32 = 0.98;

#[derive(Default)]
pub struct Codes {
    table: Table,
    dimensions: usize,
}

/// A query, ready to estimate its cosines.
pub struct Estimator {
    /// For each eight dimensions, the sum of the query's values in every subset of them.
    sums: Vec<[i16; 256]>,
    scale: f32,
}

impl Estimator {
    pub fn new(query: VectorRef) -> Self {
        let mut sums = vec![[0; 256]; query.values.len().div_ceil(8)];
        for (eight, sums) in query.values.chunks(8).zip(&mut sums) {
            for bit in 0..8 {
                let value = eight.get(bit).map_or(0, |value| i16::from(value.cast_signed()));
                let (without, with) = sums.split_at_mut(1 << bit);
                with.iter_mut().zip(without).for_each(|(with, without)| *with = *without + value);
            }
        }
        Self { sums, scale: query.scale }
    }
}

impl Codes {
    pub fn new(dimensions: usize) -> Self {
        let width = signs::width(dimensions);
        Self { table: Table::new(width, width), dimensions }
    }

    pub fn count(&self) -> usize {
        self.table.count
    }

    pub fn has(&self, row: u32) -> bool {
        self.table.get(row).is_some()
    }

    pub fn remove(&mut self, row: u32) {
        self.table.remove(row);
    }

    #[inline(never)]
    pub fn set(&mut self, row: u32, vector: VectorRef) {
        let threshold = (THRESHOLD / vector.scale / (vector.values.len() as f32).sqrt()) as u8;
        let (mut large, mut product) = (vec![0; vector.values.len()], 0);
        for (large, value) in large.iter_mut().zip(vector.values) {
            let size = value.cast_signed().unsigned_abs();
            *large = if size > threshold { u8::MAX } else { 0 };
            product += i32::from(size) * if size > threshold { LARGE } else { SMALL };
        }
        let scale = 1.0 / (product as f32 * vector.scale);
        self.table.set(row, &signs::of(vector.values), &signs::of(&large), scale);
    }

    /// A row's code as bytes, which are none if it has none.
    pub fn stored(&self, row: u32) -> Vec<u8> {
        let Some(row) = self.table.get(row) else { return Vec::new() };
        [&row.scale.to_le_bytes(), &row.signs().collect::<Vec<_>>()[..], row.rest].concat()
    }

    /// Sets a row from what [`Self::stored`] gave.
    #[inline(never)]
    pub fn restore(&mut self, row: u32, stored: &[u8]) {
        let (scale, bits) = stored.split_first_chunk().unwrap_or((&[0; 4], &[]));
        let (signs, large) = bits.split_at(bits.len() / 2);
        self.table.set(row, signs, large, f32::from_le_bytes(*scale));
    }

    #[inline(never)]
    pub fn cosine(&self, query: &Estimator, row: u32) -> Option<f32> {
        let (row, mut of_all, mut of_large) = (self.table.get(row)?, 0, 0);
        for ((negative, large), sums) in row.signs().zip(row.rest).zip(&query.sums) {
            let sum = |subset: u8| i32::from(sums[usize::from(subset)]);
            of_all += sum(u8::MAX) - 2 * sum(negative);
            of_large += sum(*large) - 2 * sum(large & negative);
        }
        Some((SMALL * of_all + (LARGE - SMALL) * of_large) as f32 * (row.scale * query.scale))
    }

    /// The cosine of two rows.
    #[inline(never)]
    pub fn similarity(&self, a: u32, b: u32) -> Option<f32> {
        let (a, b) = (self.table.get(a)?, self.table.get(b)?);
        let (mut of_all, mut of_either, mut of_both) = (self.dimensions as i32, 0, 0);
        for ((a_signs, b_signs), (a, b)) in a.signs().zip(b.signs()).zip(a.rest.iter().zip(b.rest)) {
            let differ = a_signs ^ b_signs;
            let agreement = |among: u8| among.count_ones() as i32 - 2 * (among & differ).count_ones() as i32;
            of_all -= 2 * differ.count_ones() as i32;
            of_either += agreement(*a) + agreement(*b);
            of_both += agreement(a & b);
        }
        let step = LARGE - SMALL;
        let product = SMALL * SMALL * of_all + SMALL * step * of_either + step * step * of_both;
        Some((product as f32 * (a.scale * b.scale)).min(1.0))
    }

    /// The `count` shown rows whose signs agree best with the query, and all that tie with the last.
    pub fn best_by_signs(&self, query: VectorRef, shown: &[bool], count: usize) -> Vec<u32> {
        self.table.best_by_signs(query, shown, count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vector::fading;

    fn codes_of(all: &[Vec<u8>]) -> Codes {
        let mut codes = Codes::new(all[0].len());
        all.iter().zip(0..).for_each(|(values, row)| codes.set(row, VectorRef::new(values)));
        codes
    }

    #[test]
    fn signs_find_the_nearest_shown_rows_at_any_width() {
        for dimensions in [301, 384, 8_192] {
            let (query, all) = fading(dimensions);
            let mut codes = codes_of(&all);
            codes.remove(2);
            let shown: Vec<_> = (0..1_000).map(|row| row % 2 == 0).collect();
            let rows = codes.best_by_signs(VectorRef::new(&query), &shown, 30);
            assert!((30..36).contains(&rows.len()) && rows.iter().all(|row| row % 2 == 0), "{rows:?}");
            assert_eq!(rows[..10], [0, 4, 6, 8, 10, 12, 14, 16, 18, 20]);
        }
    }

    #[test]
    fn estimates_are_near_the_cosines_and_survive_being_stored() {
        for dimensions in [301, 384] {
            let (query, all) = fading(dimensions);
            let (query, made, mut codes) = (VectorRef::new(&query), codes_of(&all), Codes::new(dimensions));
            (0..1_001).for_each(|row| codes.restore(row, &made.stored(row)));
            assert_eq!(codes.count(), 1_000);
            let (estimator, mut squares) = (Estimator::new(query), [0.0; 2]);
            for (values, row) in all.iter().zip(0..) {
                let exact = VectorRef::new(values).cosine(query);
                squares[0] += (codes.cosine(&estimator, row).unwrap() - exact).powi(2);
                squares[1] += (codes.similarity(0, row).unwrap() - exact).powi(2);
            }
            let [of_query, of_rows] = squares.map(|sum| (sum / 1_000.0).sqrt());
            assert!(of_query < 0.025 && of_rows < 0.035, "{of_query} {of_rows}");
        }
    }
}
