//! Unit vectors in eight bits a dimension.

use crate::kernels::dot;

/// A vector that owns its values. Each is an `i8`, kept as the byte that is stored.
#[derive(Clone, Debug)]
pub struct Vector {
    values: Box<[u8]>,
    scale: f32,
}

/// A borrowed vector.
#[derive(Clone, Copy, Debug)]
pub struct VectorRef<'a> {
    pub(crate) values: &'a [u8],
    /// One over the length of `values`.
    pub(crate) scale: f32,
}

impl Vector {
    /// The vectors in a host's little-endian floats. `None` if one is cut short or not finite.
    pub fn from_floats(bytes: &[u8], dimensions: usize) -> Option<Vec<Self>> {
        if !bytes.len().is_multiple_of(dimensions * 4) {
            return None;
        }
        let mut vectors = Vec::new();
        for row in bytes.chunks(dimensions * 4) {
            vectors.push(Self::quantize(row.as_chunks().0)?);
        }
        Some(vectors)
    }

    fn quantize(floats: &[[u8; 4]]) -> Option<Self> {
        let floats = floats.iter().map(|float| f32::from_le_bytes(*float));
        let largest = floats.clone().try_fold(f32::MIN_POSITIVE, |largest, float| {
            float.is_finite().then(|| largest.max(float.abs()))
        })?;
        let values: Box<[u8]> =
            floats.map(|float| ((float / largest * 127.0).round() as i8).cast_unsigned()).collect();
        Some(Self { scale: VectorRef::new(&values).scale, values })
    }

    /// The direction of this vector plus `weight` times the other, both taken at length 1.
    pub fn blend(&self, other: &Self, weight: f32) -> Self {
        let value = |byte: &u8, scale: f32| f32::from(byte.cast_signed()) * scale;
        let sums = self.values.iter().zip(&other.values);
        let sums = sums.map(|(a, b)| (value(a, self.scale) + value(b, other.scale * weight)).to_le_bytes());
        Self::quantize(&sums.collect::<Vec<_>>()).unwrap_or_else(|| self.clone())
    }

    pub fn borrowed(&self) -> VectorRef<'_> {
        VectorRef { values: &self.values, scale: self.scale }
    }
}

impl<'a> VectorRef<'a> {
    pub fn new(values: &'a [u8]) -> Self {
        Self { values, scale: 1.0 / (dot(values, values).max(1) as f32).sqrt() }
    }

    pub fn bytes(self) -> &'a [u8] {
        self.values
    }

    pub fn cosine(self, other: VectorRef) -> f32 {
        dot(self.values, other.values) as f32 * (self.scale * other.scale)
    }

    pub fn to_vector(self) -> Vector {
        Vector { values: self.values.into(), scale: self.scale }
    }
}

/// A query, and 1,000 copies of it with noise that grows from each to the next.
#[cfg(test)]
pub fn fading(dimensions: usize) -> (Vec<u8>, Vec<Vec<u8>>) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut normal = || (0..4).map(|_| random.f32() - 0.5).sum::<f32>();
    let query: Vec<_> = (0..dimensions).map(|_| normal()).collect();
    let byte = |value: f32| ((value * 50.0) as i8).cast_unsigned();
    let copies = (0..1_000).map(|row| {
        let kept = 0.99f32.powi(row);
        query.iter().map(|value| byte(value * kept + normal() * (1.0 - kept * kept).sqrt())).collect()
    });
    let copies = copies.collect();
    (query.into_iter().map(byte).collect(), copies)
}
