//! Unit vectors in eight bits a dimension. Dot products are integers, so they are the same on every host.

use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Vector {
    values: Arc<[i8]>,
    /// One over the length of `values`.
    scale: f32,
}

impl Vector {
    /// The vectors in a host's little-endian floats.
    pub fn from_floats(bytes: &[u8], dimensions: usize) -> Option<Vec<Self>> {
        if !bytes.len().is_multiple_of(dimensions * 4) {
            return None;
        }
        let floats =
            |row: &[u8]| row.as_chunks().0.iter().map(|float| f32::from_le_bytes(*float)).collect::<Vec<_>>();
        bytes.chunks(dimensions * 4).map(|row| Self::quantize(&floats(row))).collect()
    }

    /// `None` if a value is not finite.
    pub fn quantize(floats: &[f32]) -> Option<Self> {
        let largest = floats.iter().fold(f32::MIN_POSITIVE, |largest, float| largest.max(float.abs()));
        let values = floats.iter().map(|float| (float / largest * 127.0).round() as i8);
        floats.iter().all(|float| float.is_finite()).then(|| Self::new(values.collect()))
    }

    pub fn mean(vectors: &[&Self]) -> Option<Self> {
        let mut sum = vec![0.0; vectors.first()?.values.len()];
        for vector in vectors {
            sum.iter_mut()
                .zip(&*vector.values)
                .for_each(|(sum, value)| *sum += f32::from(*value) * vector.scale);
        }
        Self::quantize(&sum)
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::new(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    fn new(values: Arc<[i8]>) -> Self {
        let scale = 1.0 / (dot(&values, &values).max(1) as f32).sqrt();
        Self { values, scale }
    }

    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        self.values.iter().map(|value| value.cast_unsigned())
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) as f32 * (self.scale * other.scale)
    }
}

fn plain_dot(a: &[i8], b: &[i8]) -> i32 {
    a.iter().zip(b).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum()
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
use plain_dot as dot;

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
fn dot(a: &[i8], b: &[i8]) -> i32 {
    use std::arch::wasm32::*;

    let load = |v: &[i8; 16]| {
        i8x16(
            v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11], v[12], v[13], v[14],
            v[15],
        )
    };
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    let mut sum = i32x4_splat(0);
    for (a, b) in a.iter().zip(b) {
        let (a, b) = (load(a), load(b));
        let low = i32x4_dot_i16x8(i16x8_extend_low_i8x16(a), i16x8_extend_low_i8x16(b));
        let high = i32x4_dot_i16x8(i16x8_extend_high_i8x16(a), i16x8_extend_high_i8x16(b));
        sum = i32x4_add(sum, i32x4_add(low, high));
    }
    i32x4_extract_lane::<0>(sum)
        + i32x4_extract_lane::<1>(sum)
        + i32x4_extract_lane::<2>(sum)
        + i32x4_extract_lane::<3>(sum)
        + plain_dot(a_rest, b_rest)
}
