//! An embedding table as the file has it: each row is a bfloat16 scale and then its values, in 8 bits or 4.

use purrsist_bert::Embeddings;

/// What a 4-bit value stands for: the levels with the least error for a normal distribution.
const LEVELS: [i8; 16] = [-127, -96, -75, -58, -44, -31, -18, -6, 6, 18, 31, 44, 58, 75, 96, 127];

pub(crate) struct ScaledRows {
    pub bytes: Vec<u8>,
    pub bits: usize,
}

pub(crate) fn row_bytes(dimensions: usize, bits: usize) -> usize {
    2 + dimensions * bits / 8
}

impl Embeddings for ScaledRows {
    fn rows(&self, dimensions: usize) -> usize {
        self.bytes.len() / row_bytes(dimensions, self.bits)
    }

    fn add_row(&self, row: usize, out: &mut [f32]) {
        let len = row_bytes(out.len(), self.bits);
        let (scale, values) = self.bytes[row * len..][..len].split_at(2);
        let scale = f32::from_le_bytes([0, 0, scale[0], scale[1]]);
        if self.bits == 8 {
            for (out, &value) in out.iter_mut().zip(values) {
                *out += f32::from(value as i8) * scale;
            }
        } else {
            for ([even, odd], &pair) in out.as_chunks_mut().0.iter_mut().zip(values) {
                *even += f32::from(LEVELS[usize::from(pair & 15)]) * scale;
                *odd += f32::from(LEVELS[usize::from(pair >> 4)]) * scale;
            }
        }
    }
}
