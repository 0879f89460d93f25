//! The innermost loops: in wasm SIMD, and plain for every other target.

/// The rows whose signs are interleaved, and scored together.
pub const LANES: usize = 16;
/// Bytes of signs whose scores are summed in eight bits, before they are widened.
pub const RUN: usize = 4;
/// The highest score of four dimensions. A run holds `2 * RUN` of them.
pub const TOP: u32 = u8::MAX as u32 / (2 * RUN as u32);

/// One byte of signs from each row of a block.
pub type Lanes = [u8; LANES];
/// The score of each value of the low half of such a byte, and of the high half.
pub type Tables = [[u8; 16]; 2];

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
pub use plain::{dot, score_block};
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub use simd::{dot, score_block};

mod plain {
    use super::{LANES, Lanes, Tables};

    pub fn dot(a: &[u8], b: &[u8]) -> i32 {
        a.iter().zip(b).map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b.cast_signed())).sum()
    }

    /// The score of each row, and a bit for each that reaches `floor`.
    #[cfg_attr(all(target_arch = "wasm32", target_feature = "simd128"), expect(dead_code))]
    pub fn score_block(block: &[Lanes], tables: &[Tables], floor: u16) -> ([u16; LANES], u16) {
        let mut scores = [0; LANES];
        for (lanes, [low, high]) in block.iter().zip(tables) {
            for (score, signs) in scores.iter_mut().zip(lanes) {
                *score += u16::from(low[usize::from(signs & 15)] + high[usize::from(signs >> 4)]);
            }
        }
        (scores, scores.iter().rev().fold(0, |bits, score| bits << 1 | u16::from(*score >= floor)))
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[expect(unsafe_code)]
mod simd {
    use std::arch::wasm32::*;

    use super::{LANES, Lanes, RUN, Tables, plain};

    fn load(bytes: &[u8; 16]) -> v128 {
        // SAFETY: the array has the 16 bytes that are read, and the load needs no alignment.
        unsafe { v128_load(bytes.as_ptr().cast()) }
    }

    #[inline(never)]
    pub fn dot(a: &[u8], b: &[u8]) -> i32 {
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
            + plain::dot(a_rest, b_rest)
    }

    pub fn score_block(block: &[Lanes], tables: &[Tables], floor: u16) -> ([u16; LANES], u16) {
        let (mut sums, nibble) = ([u16x8_splat(0); 2], u8x16_splat(15));
        for (run, tables) in block.as_chunks::<RUN>().0.iter().zip(tables.as_chunks::<RUN>().0) {
            let mut sum = u8x16_splat(0);
            for (lanes, [low, high]) in run.iter().zip(tables) {
                let signs = load(lanes);
                let low = u8x16_swizzle(load(low), v128_and(signs, nibble));
                let high = u8x16_swizzle(load(high), v128_and(u16x8_shr(signs, 4), nibble));
                sum = u8x16_add(sum, u8x16_add(low, high));
            }
            sums[0] = u16x8_add(sums[0], u16x8_extend_low_u8x16(sum));
            sums[1] = u16x8_add(sums[1], u16x8_extend_high_u8x16(sum));
        }
        let [low, high] = sums.map(|sums| u16x8_ge(sums, u16x8_splat(floor)));
        // SAFETY: both types are 32 bytes of plain numbers, and wasm's lanes are in the order of memory.
        let scores = unsafe { std::mem::transmute::<[v128; 2], [u16; LANES]>(sums) };
        (scores, i8x16_bitmask(i8x16_narrow_i16x8(low, high)))
    }
}
