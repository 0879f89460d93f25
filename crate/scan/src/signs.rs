//! Binary quantization: estimating a cosine from one sign bit for each dimension.
//!
//! A row's score is the sum of the query's magnitudes over the dimensions in which the two have the same sign. It is
//! looked up in tables, four dimensions at a time, for sixteen rows at once.

use crate::kernels::{RUN, TOP, Tables};
use crate::vector::VectorRef;

/// The bytes that a row's signs take.
pub fn width(dimensions: usize) -> usize {
    dimensions.div_ceil(8).next_multiple_of(RUN)
}

/// The top bit of each value, eight to a byte.
pub fn of(values: &[u8]) -> Vec<u8> {
    // The product gathers the top bit of each of eight bytes in its own top byte.
    let gather = |eight: &[u8; 8]| {
        ((u64::from_le_bytes(*eight) & 0x8080_8080_8080_8080).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
    };
    let ((whole, rest), mut signs) = (values.as_chunks(), vec![0; width(values.len())]);
    signs.iter_mut().zip(whole).for_each(|(signs, eight)| *signs = gather(eight));
    if !rest.is_empty() {
        signs[whole.len()] = rest.iter().rev().fold(0, |bits, value| bits << 1 | value >> 7);
    }
    signs
}

/// A query, ready to score signs.
pub struct Probe {
    pub tables: Vec<Tables>,
    /// The score of a row that has nothing to do with the query, and what a cosine of 1 adds to that.
    unrelated: f32,
    per_cosine: f32,
    dimensions: f32,
}

impl Probe {
    pub fn new(query: VectorRef) -> Self {
        let weight = |value: &u8| u32::from(value.cast_signed().unsigned_abs());
        let (mut heaviest, mut total) = (1, 0);
        for four in query.values.chunks(4) {
            let sum = four.iter().map(weight).sum::<u32>();
            (heaviest, total) = (heaviest.max(sum), total + sum);
        }
        let per_weight = TOP as f32 / heaviest as f32;
        let mut tables = vec![Tables::default(); width(query.values.len())];
        for (four, table) in query.values.chunks(4).zip(tables.as_flattened_mut()) {
            // Fills in the sum for all 16 patterns of signs, one dimension at a time.
            let mut sums = [0; 16];
            for bit in 0..4 {
                let value = four.get(bit).unwrap_or(&0);
                let [if_clear, if_set] =
                    if value >> 7 == 1 { [0, weight(value)] } else { [weight(value), 0] };
                for signs in 0..1 << bit {
                    sums[signs | 1 << bit] = sums[signs] + if_set;
                    sums[signs] += if_clear;
                }
            }
            *table = sums.map(|sum| (sum as f32 * per_weight + 0.5) as u8);
        }
        let (unit, dimensions) = (per_weight / 2.0, query.values.len() as f32);
        // The signs of a normally distributed unit vector keep √(2/π) of its length.
        let per_cosine = unit / query.scale * (dimensions * std::f32::consts::FRAC_2_PI).sqrt();
        Self { tables, unrelated: unit * total as f32, per_cosine, dimensions }
    }

    pub fn highest(&self) -> usize {
        self.tables.len() * 2 * TOP as usize
    }

    /// The score that nearly all rows with this cosine reach: two standard errors below their mean.
    pub fn floor(&self, cosine: f32) -> u16 {
        let error = ((std::f32::consts::FRAC_PI_2 - 1.0) / self.dimensions).sqrt();
        (self.unrelated + self.per_cosine * (cosine - 2.0 * error)) as u16
    }
}
