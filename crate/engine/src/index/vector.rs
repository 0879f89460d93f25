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

    // Written with one load and an index, because a build for size inlines and merges next to nothing.
    #[expect(unsafe_code)]
    // SAFETY: the array has the 16 bytes that are read, and the load needs no alignment.
    let load = |v: &[i8; 16]| unsafe { v128_load(v.as_ptr().cast()) };
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    let mut sum = i32x4_splat(0);
    for n in 0..a.len().min(b.len()) {
        let (a, b) = (load(&a[n]), load(&b[n]));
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
