//! Linear layers in relaxed SIMD, whose 8-bit dot product does twice the work of the 16-bit one.
//!
//! The instruction gives one result on every processor when its second operand is within 0..=127, and then no
//! pair of products can saturate. So weights are stored plus 64, and each sum starts at what undoes that.
//!
//! Sums stay in 16-bit lanes for a chunk of 64 inputs, as widening each product would cost all the gain. A lane
//! sums a group of 32 of them: the first two of every four, or the last two. It may wrap on the way, but its
//! true total fits, since a dot product is at most the product of the two lengths, and each group's step is
//! chosen to keep that within 16 bits. A step for each group also confines the harm of an outlier.

use std::arch::wasm32::*;
use std::array::from_fn;
use std::hint::black_box;

use super::Dense;
use crate::kernels::TINY;
use crate::kernels::simd::{Ahead, NO_SUMS, ROUNDER, broadcast, lanes, largest_lane, load, store, write_row};
use crate::matrix::{PANEL, Panels, TILE};

const CHUNK: usize = 64;
/// The inputs of a row that one vector holds.
const RUN: usize = 16;
const OFFSET: i8 = 64;
/// Tiles that go through all the panels together, so that they stay in the processor's cache.
const BLOCK: usize = 16;
/// The fewest tiles that read the next panel ahead. On an AMD EPYC that slowed 12 tokens, and sped up 20.
const AHEAD_FROM: usize = 5;
/// Reads ahead in each chunk. Four were no faster.
const TOUCHES: usize = 2;

/// For each four inputs of a chunk, two vectors of four columns by those four inputs.
type WeightChunk = [[[i8; 16]; 2]; CHUNK / 4];

pub struct Weights {
    /// Panel after panel.
    chunks: Vec<WeightChunk>,
    /// For each chunk of the depth and each of its two groups, the greatest length of a column's weights.
    lengths: Vec<[f32; 2]>,
}

impl Weights {
    pub fn new(panels: Panels<i8>) -> Self {
        let panels = panels.padded(CHUNK, PANEL);
        let mut chunks = Vec::with_capacity(panels.depth() / CHUNK * (panels.columns() / PANEL));
        let mut lengths = vec![[1.0f32; 2]; panels.depth() / CHUNK];
        for index in 0..panels.columns() / PANEL {
            for (steps, lengths) in panels.panel(index).chunks_exact(CHUNK / 2).zip(&mut lengths) {
                let mut chunk = [[[0; 16]; 2]; CHUNK / 4];
                let mut squares = [[i32x4_splat(0); 2]; 2];
                for (out, [a, b]) in chunk.iter_mut().zip(steps.as_chunks().0) {
                    let (a, b) = (load(a), load(b));
                    for (squares, pairs) in squares.iter_mut().zip([a, b]) {
                        let halves = [i16x8_extend_low_i8x16(pairs), i16x8_extend_high_i8x16(pairs)];
                        *squares =
                            from_fn(|at| i32x4_add(squares[at], i32x4_dot_i16x8(halves[at], halves[at])));
                    }
                    let (a, b) = (i8x16_add(a, i8x16_splat(OFFSET)), i8x16_add(b, i8x16_splat(OFFSET)));
                    store(&mut out[0], i16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>(a, b));
                    store(&mut out[1], i16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>(a, b));
                }
                for (length, [low, high]) in lengths.iter_mut().zip(squares) {
                    *length = length.max(largest_lane(f32x4_convert_i32x4(i32x4_max(low, high))).sqrt());
                }
                chunks.push(chunk);
            }
        }
        Self { chunks, lengths }
    }

    /// The values of a panel, or none past the last.
    fn values(&self, panel: usize) -> &[i8] {
        let chunks = self.chunks.chunks_exact(self.lengths.len()).nth(panel).unwrap_or_default();
        chunks.as_flattened().as_flattened().as_flattened()
    }
}

/// A chunk of each of a tile's rows. The pairs have a number for each group.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
struct InputChunk {
    starts: [[i16; 2]; TILE],
    runs: [[[i8; RUN]; TILE]; CHUNK / RUN],
    /// A group's step, in steps of its row.
    multipliers: [[i16; 2]; TILE],
}

#[derive(Default)]
pub struct Input {
    /// Tile after tile.
    chunks: Vec<InputChunk>,
    scales: Vec<f32>,
    depth: usize,
    /// For each chunk, one over the length that its groups may have. Lanes 0 and 1 are the first group's.
    tightness: Vec<[f32; 4]>,
    /// The least step that each chunk's groups can have, in the same lanes.
    steps: Vec<[f32; 4]>,
    padded: Vec<f32>,
}

impl Input {
    /// Rounds `values`, a row for each token, for use with any of `layers`, which have one depth.
    pub fn set(&mut self, values: &[f32], layers: &[&Dense]) {
        let (depth, count) = (layers[0].depth, layers[0].depth.div_ceil(CHUNK));
        self.depth = depth;
        self.tightness.clear();
        self.tightness.extend((0..count).map(|chunk| {
            from_fn(|lane| {
                let lengths = layers.iter().map(|layer| layer.weights.lengths[chunk][lane / 2]);
                // Rounding 32 values adds at most √32 / 2 = 2.83 to their length.
                1.0 / (32767.0 / lengths.fold(1.0, f32::max) - 3.0)
            })
        }));
        self.steps.resize(count, [0.0; 4]);
        self.scales.clear();
        self.chunks.resize((values.len() / depth).div_ceil(TILE) * count, InputChunk::default());
        for (row, mut values) in values.chunks_exact(depth).enumerate() {
            if !depth.is_multiple_of(CHUNK) {
                self.padded.clear();
                self.padded.extend(values);
                self.padded.resize(count * CHUNK, 0.0);
                values = &self.padded;
            }
            let values = values.as_chunks().0;
            // The multipliers keep the sum of all the groups within 32 bits.
            let scale = find_steps(values, &self.tightness, &mut self.steps) / (32000 / count).max(1) as f32;
            round(values, &self.steps, scale, &mut self.chunks[row / TILE * count..], row % TILE);
            self.scales.push(scale);
        }
    }

    /// The integers that stand for a row, and the value of one step.
    pub fn rounded(&self, row: usize) -> (Vec<i32>, f32) {
        let integer = |at: usize| {
            let chunk = &self.chunks[row / TILE * self.steps.len() + at / CHUNK];
            i32::from(chunk.runs[at % CHUNK / RUN][row % TILE][at % RUN])
                * i32::from(chunk.multipliers[row % TILE][at % 4 / 2])
        };
        ((0..self.depth).map(integer).collect(), self.scales[row])
    }

    /// Writes the output of one of the layers given to `set` to `out`, a row for each token.
    pub fn apply(&mut self, layer: &Dense, out: &mut [f32]) {
        let (rows, count) = (self.scales.len(), self.steps.len());
        let (out, stride) = (out.as_chunks_mut().0, layer.columns() / PANEL);
        let (scales, bias) = (layer.scales.as_chunks().0, layer.bias.as_chunks().0);
        for block in (0..rows).step_by(BLOCK * TILE) {
            let tiles = (block..rows.min(block + BLOCK * TILE)).step_by(TILE);
            for (index, right) in layer.weights.chunks.chunks_exact(count).enumerate() {
                let next = if tiles.len() < AHEAD_FROM { &[] } else { layer.weights.values(index + 1) };
                let mut ahead = Ahead::new(next, tiles.len() * count * TOUCHES);
                for row in tiles.clone() {
                    let left = &self.chunks[row / TILE * count..][..count];
                    let (row_scales, out) = (&self.scales[row..], &mut out[row * stride + index..]);
                    let tile =
                        [tile::<1>, tile::<2>, tile::<3>, tile::<TILE>][row_scales.len().min(TILE) - 1];
                    tile(left, right, row_scales, (&scales[index], &bias[index]), out, stride, &mut ahead);
                }
            }
        }
    }
}

fn swap_neighbours(v: v128) -> v128 {
    i32x4_shuffle::<1, 0, 3, 2>(v, v)
}

/// Writes the least step that keeps each group within 8 bits and within its length, and returns the greatest.
#[inline(never)]
fn find_steps(values: &[[f32; CHUNK]], tightness: &[[f32; 4]], steps: &mut [[f32; 4]]) -> f32 {
    let (mut greatest, byte) = black_box((f32x4_splat(TINY), f32x4_splat(1.0 / 127.0)));
    for ((values, tightness), out) in values.iter().zip(tightness).zip(steps) {
        let (mut sum, mut most) = (f32x4_splat(0.0), f32x4_splat(0.0));
        for [a, b] in values.as_chunks::<4>().0.as_chunks().0 {
            let (a, b) = (f32x4_mul(load(a), load(a)), f32x4_mul(load(b), load(b)));
            // Floats that are not negative have the order of their bits.
            (sum, most) = (f32x4_add(sum, f32x4_add(a, b)), i32x4_max(most, i32x4_max(a, b)));
        }
        let length = f32x4_sqrt(f32x4_add(sum, swap_neighbours(sum)));
        let largest = f32x4_sqrt(i32x4_max(most, swap_neighbours(most)));
        let step = f32x4_pmax(f32x4_mul(length, load(tightness)), f32x4_mul(largest, byte));
        greatest = f32x4_pmax(greatest, step);
        store(out, step);
    }
    largest_lane(greatest)
}

#[inline(never)]
fn round(values: &[[f32; CHUNK]], steps: &[[f32; 4]], scale: f32, out: &mut [InputChunk], row: usize) {
    let (one, rounder, scale) = black_box((f32x4_splat(1.0), f32x4_splat(ROUNDER), f32x4_splat(scale)));
    for ((values, step), out) in values.iter().zip(steps).zip(out) {
        let multiplier = f32x4_pmax(one, f32x4_ceil(f32x4_div(load(step), scale)));
        let factor = f32x4_div(one, f32x4_mul(multiplier, scale));
        let round = |quad| i32x4_sub(f32x4_add(f32x4_mul(load::<[f32; 4]>(quad), factor), rounder), rounder);
        let mut sum = i16x8_splat(0);
        for ([a, b, c, d], run) in values.as_chunks().0.as_chunks().0.iter().zip(&mut out.runs) {
            let (low, high) =
                (i16x8_narrow_i32x4(round(a), round(b)), i16x8_narrow_i32x4(round(c), round(d)));
            sum = i16x8_add(sum, i16x8_add(low, high));
            store(&mut run[row % TILE], i8x16_narrow_i16x8(low, high));
        }
        let sums = lanes(i32x4_extadd_pairwise_i16x8(sum)).map(f32::to_bits);
        let start = |group: usize| {
            (sums[group].wrapping_add(sums[group + 2]) as i16).wrapping_mul(-i16::from(OFFSET))
        };
        out.starts[row % TILE] = [start(0), start(1)];
        let multiplier = f32x4_add(multiplier, rounder);
        out.multipliers[row % TILE] =
            [i16x8_extract_lane::<0>(multiplier), i16x8_extract_lane::<4>(multiplier)];
    }
}

/// `simd::tiles` explains `opaque`.
#[inline(never)]
#[target_feature(enable = "relaxed-simd")]
fn tile<const ROWS: usize>(
    left: &[InputChunk],
    right: &[WeightChunk],
    row_scales: &[f32],
    (scales, bias): (&[f32; PANEL], &[f32; PANEL]),
    out: &mut [[f32; PANEL]],
    stride: usize,
    ahead: &mut Ahead,
) {
    let mut totals = NO_SUMS;
    let opaque = black_box(usize::MAX);
    let (mut at, mut reader) = (0, *ahead);
    while let (Some(left), Some(right)) = (left.get(at), right.get(at)) {
        let mut sums: [_; ROWS] = from_fn(|row| [broadcast(&left.starts[row]); 2]);
        'chunk: {
            macro_rules! steps {
                ($($step:literal)*) => {$(
                    if $step % (CHUNK / 4 / TOUCHES) == 0 { reader.touch(); }
                    let (low, high) = (load(&right[$step][0]), load(&right[$step][1]));
                    for (sums, run) in sums.iter_mut().zip(&left.runs[$step / 4]) {
                        let four = broadcast(&run.as_chunks::<4>().0[$step % 4]);
                        sums[0] = i16x8_add(sums[0], i16x8_relaxed_dot_i8x16_i7x16(four, low));
                        sums[1] = i16x8_add(sums[1], i16x8_relaxed_dot_i8x16_i7x16(four, high));
                    }
                    if at ^ opaque == $step {
                        break 'chunk;
                    }
                )*};
            }
            steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        }
        // The totals stay in memory, because the 16-bit sums need the registers.
        for ((totals, sums), multipliers) in
            black_box(&mut totals).iter_mut().zip(sums).zip(&left.multipliers)
        {
            let multipliers = broadcast(multipliers);
            totals[0] = i32x4_add(totals[0], i32x4_dot_i16x8(sums[0], multipliers));
            totals[1] = i32x4_add(totals[1], i32x4_dot_i16x8(sums[1], multipliers));
        }
        at = (at + 1) & opaque;
    }
    *ahead = reader;
    for (row, &row_scale) in row_scales[..ROWS].iter().enumerate() {
        write_row(totals[row], row_scale, scales, bias, &mut out[row * stride]);
    }
}
