//! Linear layers in plain SIMD, with one level of Strassen's algorithm: seven half-size products for eight.
//!
//! The tile is bound by its vector instructions, so only fewer multiplications make it faster. In integers the
//! algorithm is exact. The quarters of the input `A` are even and odd tokens by the halves of the depth, and
//! those of the weights `B` are the halves of the depth by even and odd panels. A sum of two 7-bit weights fits
//! a byte, so the sums are cheap enough to make anew for each use, and take no memory.
//!
//! Weights are not widened. A 16-bit lane holds two: a signed high byte, and a low byte that an offset keeps from
//! being negative. The tile multiplies the whole lane and its high byte, and `take_apart` separates them.

use std::arch::wasm32::*;
use std::hint::black_box;
use std::ops::Range;

use super::Dense;
use crate::kernels::simd::{Ahead, NO_SUMS, Sums, Weight, accumulate, load, quantize, store, write_row};
use crate::matrix::{PANEL, Panels, Rows, Step, TILE};

/// Tiles that go through all the panels together, so that they stay in the processor's cache.
const BLOCK: usize = 12;
/// With fewer tokens, adding up the weights costs more than it saves, and the product is taken directly.
const LEAST_TOKENS: usize = 28;
/// The fewest tiles that read ahead in a direct product. On an AMD EPYC that slowed 6 tokens, and sped up 12.
const AHEAD_FROM: usize = 3;
/// Added to a weight in a low byte. A sum then has twice this, and a difference is given as much.
const OFFSET: i16 = 64;

impl Weight for i8 {
    #[inline(always)]
    fn vectors(step: &Step<i8>) -> [v128; 2] {
        let lanes = load(step);
        [lanes, i16x8_shr(lanes, 8)]
    }
}

/// Padded so that each quarter is made of whole runs and panels. A panel's first four columns are the low bytes.
pub struct Weights(Panels<i8>);

impl Weights {
    pub fn new(panels: Panels<i8>) -> Self {
        let mut panels = panels.padded(2 * PANEL, 2 * PANEL);
        for index in 0..panels.columns() / PANEL {
            for step in panels.panel_mut(index) {
                let v = load(step);
                let lanes = i8x16_shuffle::<0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15>(v, v);
                store(step, i8x16_add(lanes, i16x8_splat(OFFSET)));
            }
        }
        Self(panels)
    }
}

#[derive(Default)]
pub struct Input {
    /// The left operands of the seven products, with a row for each pair of tokens.
    operands: [Rows; 7],
    /// The left operand of a direct product, with a row for each token.
    whole: Rows,
    scales: Vec<f32>,
    /// For each token, what the offsets add to its products with an even panel and with an odd one.
    offsets: Vec<[i32; 2]>,
    depth: usize,
    pair: [Vec<i16>; 2],
    /// The five right operands that are sums.
    sums: [Vec<Step<i8>>; 5],
}

impl Input {
    /// Rounds `values`, a row for each token, for use with any of `layers`, which have one depth.
    pub fn set(&mut self, values: &[f32], layers: &[&Dense]) {
        let (depth, padded) = (layers[0].depth, layers[0].weights.0.depth());
        // The sum of two values must fit 16 bits, and a row's product 32. Sums on the way may wrap.
        let limit = (i32::MAX as usize / 64 / depth).clamp(1, 16383) as f32;
        self.depth = depth;
        self.scales.clear();
        self.offsets.clear();
        let tokens = values.len() / depth;
        self.pair.iter_mut().for_each(|row| row.resize(padded, 0));
        if tokens < LEAST_TOKENS {
            self.whole.reshape(tokens, padded);
            let row = &mut self.pair[0];
            row[depth..].fill(0);
            for (token, slot) in values.chunks_exact(depth).zip(slots(tokens)) {
                self.scales.push(quantize(token, limit, &mut row[..depth]));
                self.whole.set(slot, row);
                let total: i32 = row.iter().map(|&value| i32::from(value)).sum();
                self.offsets.push([total.wrapping_mul(OFFSET.into()); 2]);
            }
            return;
        }
        let pairs = tokens.div_ceil(2);
        self.operands.iter_mut().for_each(|operand| operand.reshape(pairs, padded / 2));
        for (tokens, slot) in values.chunks(2 * depth).zip(slots(pairs)) {
            self.pair.iter_mut().for_each(|row| row[depth..].fill(0));
            // A last token without a partner is paired with whatever the row held, which cancels.
            for (token, row) in tokens.chunks_exact(depth).zip(&mut self.pair) {
                self.scales.push(quantize(token, limit, &mut row[..depth]));
            }
            let [even, odd] = self.pair.each_ref().map(|row| row.split_at(padded / 2));
            let [a11, a12, a21, a22] = spread([even.0, even.1, odd.0, odd.1], &mut self.operands, slot);
            for row in [a11 + a12, a21 + a22] {
                self.offsets.push([a22, a11].map(|part| (row + 2 * part).wrapping_mul(OFFSET.into())));
            }
        }
    }

    /// The integers that stand for a row, and the value of one step.
    pub fn rounded(&self, row: usize) -> (Vec<i32>, f32) {
        if self.scales.len() < LEAST_TOKENS {
            let slot = slots(self.scales.len()).nth(row).unwrap_or_default();
            return (self.whole.row(slot)[..self.depth].to_vec(), self.scales[row]);
        }
        let slot = slots(self.scales.len().div_ceil(2)).nth(row / 2).unwrap_or_default();
        let operand = |index: usize| self.operands[index].row(slot);
        let less = |sum, part| operand(sum).into_iter().zip(operand(part)).map(|(a, b)| a - b).collect();
        let halves = if row.is_multiple_of(2) { [operand(2), less(4, 2)] } else { [less(1, 3), operand(3)] };
        (halves.concat()[..self.depth].to_vec(), self.scales[row])
    }

    /// Writes the layer's output to `out`, a row for each token.
    pub fn apply(&mut self, layer: &Dense, out: &mut [f32]) {
        if self.scales.len() < LEAST_TOKENS {
            self.directly(layer, out)
        } else {
            self.by_quarters(layer, out)
        }
    }

    fn directly(&self, layer: &Dense, out: &mut [f32]) {
        let (tokens, out) = (self.scales.len(), out.as_chunks_mut().0);
        let (scales, bias) = (layer.scales.as_chunks().0, layer.bias.as_chunks().0);
        let mut product = [NO_SUMS];
        let tiles: Vec<_> =
            (0..tokens.div_ceil(TILE)).map(|tile| (self.whole.tile(tile), rows_of(tile, tokens))).collect();
        for panel in 0..scales.len() {
            let right = layer.weights.0.panel(panel);
            let next = if tiles.len() < AHEAD_FROM { &[] } else { layer.weights.0.values(panel + 1, 1) };
            let mut ahead = Ahead::new(next, tiles.len() * right.len() / 4);
            for (left, rows) in &tiles {
                accumulate(rows.len(), |_| (left, right), &mut ahead, &mut product);
                for (token, [lanes, high]) in rows.clone().zip(product[0]) {
                    let sums = take_apart(lanes, high, self.offsets[token][0]);
                    let out = &mut out[token * scales.len() + panel];
                    write_row(sums, self.scales[token], &scales[panel], &bias[panel], out);
                }
            }
        }
    }

    fn by_quarters(&mut self, layer: &Dense, out: &mut [f32]) {
        let (weights, pairs) = (&layer.weights.0, self.scales.len().div_ceil(2));
        let (tiles, half) = (pairs.div_ceil(TILE), weights.depth() / 4);
        let mut products = [NO_SUMS; 7];
        for block in (0..tiles).step_by(BLOCK) {
            for panel in (0..weights.columns() / PANEL).step_by(2) {
                let (b11, b21) = weights.panel(panel).split_at(half);
                let (b12, b22) = weights.panel(panel + 1).split_at(half);
                add_quarters([b11, b12, b21, b22], &mut self.sums);
                let [s1, s3, s4, s6, s7] = &self.sums;
                let right: [&[Step<i8>]; 7] = [s1, b11, s3, s4, b22, s6, s7];
                let block = block..tiles.min(block + BLOCK);
                let mut ahead = Ahead::new(weights.values(panel + 2, 2), block.len() * 7 * half / 4);
                for tile in block {
                    let rows = rows_of(tile, pairs);
                    let operands = |index: usize| (self.operands[index].tile(tile), right[index]);
                    accumulate(rows.len(), operands, &mut ahead, &mut products);
                    self.combine(&products, rows, layer, panel, out);
                }
            }
        }
    }

    /// Turns the seven products of a tile into two panels of output for each of its tokens.
    #[inline(never)]
    fn combine(
        &self,
        products: &[Sums; 7],
        pairs: Range<usize>,
        layer: &Dense,
        panel: usize,
        out: &mut [f32],
    ) {
        let (scales, bias) = (&layer.scales.as_chunks().0[panel..], &layer.bias.as_chunks().0[panel..]);
        let (add, sub) = (i32x4_add, i32x4_sub);
        let (out, stride) = (out.as_chunks_mut().0, layer.columns() / PANEL);
        for (row, pair) in (0..TILE).zip(pairs) {
            let [lanes, high] = [0, 1].map(|half| {
                let [m1, m2, m3, m4, m5, m6, m7] = products.each_ref().map(|product| product[row][half]);
                [[add(add(m1, m4), sub(m7, m5)), add(m3, m5)], [add(m2, m4), add(sub(m1, m2), add(m3, m6))]]
            });
            for (token, (lanes, high)) in (2 * pair..).zip(lanes.into_iter().zip(high)) {
                let (Some(&scale), Some(offsets)) = (self.scales.get(token), self.offsets.get(token)) else {
                    break;
                };
                for side in 0..2 {
                    let (Some(scales), Some(bias)) = (scales.get(side), bias.get(side)) else { break };
                    let sums = take_apart(lanes[side], high[side], offsets[side]);
                    write_row(sums, scale, scales, bias, &mut out[token * stride + panel + side]);
                }
            }
        }
    }
}

/// The products with the low bytes and with the high ones, from those with whole lanes and with the high ones.
#[inline(always)]
fn take_apart(lanes: v128, high: v128, offset: i32) -> [v128; 2] {
    [i32x4_sub(i32x4_sub(lanes, i32x4_shl(high, 8)), i32x4_splat(offset)), high]
}

/// Which of `count` rows a tile has. They are shared evenly, as two tiles of three are faster than four and two.
fn rows_of(tile: usize, count: usize) -> Range<usize> {
    let tiles = count.div_ceil(TILE);
    tile * count / tiles..(tile + 1) * count / tiles
}

/// Where each of `count` rows lies in an operand.
fn slots(count: usize) -> impl Iterator<Item = usize> {
    (0..count.div_ceil(TILE)).flat_map(move |tile| tile * TILE..tile * TILE + rows_of(tile, count).len())
}

/// Writes a pair's row of each operand, and returns the total of each quarter.
#[inline(never)]
fn spread(quarters: [&[i16]; 4], operands: &mut [Rows; 7], slot: usize) -> [i32; 4] {
    let len = quarters[0].len() / 8;
    let quarters = quarters.map(|quarter| &quarter.as_chunks::<8>().0[..len]);
    let mut operands = operands.each_mut().map(|operand| &mut operand.tile_mut(slot / TILE)[..len]);
    let (add, sub) = (i16x8_add, i16x8_sub);
    let (ones, mut totals) = (black_box(i16x8_splat(1)), [i32x4_splat(0); 4]);
    for at in 0..len {
        let all @ [a11, a12, a21, a22] = quarters.map(|quarter| load(&quarter[at]));
        let runs = [add(a11, a22), add(a21, a22), a11, a22, add(a11, a12), sub(a21, a11), sub(a12, a22)];
        operands.iter_mut().zip(runs).for_each(|(operand, run)| store(&mut operand[at][slot % TILE], run));
        totals = std::array::from_fn(|index| i32x4_add(totals[index], i32x4_dot_i16x8(all[index], ones)));
    }
    totals.map(|total| {
        let mut lanes = [0i32; 4];
        store(&mut lanes, total);
        lanes.iter().sum()
    })
}

#[inline(never)]
fn add_quarters(quarters: [&[Step<i8>]; 4], sums: &mut [Vec<Step<i8>>; 5]) {
    let len = quarters[0].len();
    let [b11, b12, b21, b22] = quarters.map(|quarter| &quarter[..len]);
    sums.iter_mut().for_each(|sum| sum.resize(len, Step::default()));
    let [s1, s3, s4, s6, s7] = sums;
    let (s1, s3, s4, s6, s7) =
        (&mut s1[..len], &mut s3[..len], &mut s4[..len], &mut s6[..len], &mut s7[..len]);
    let offset = black_box(i16x8_splat(2 * OFFSET));
    for at in 0..len {
        let (b11, b12, b21, b22) = (load(&b11[at]), load(&b12[at]), load(&b21[at]), load(&b22[at]));
        store(&mut s1[at], i8x16_add(b11, b22));
        store(&mut s3[at], i8x16_add(i8x16_sub(b12, b22), offset));
        store(&mut s4[at], i8x16_add(i8x16_sub(b21, b11), offset));
        store(&mut s6[at], i8x16_add(b11, b12));
        store(&mut s7[at], i8x16_add(b21, b22));
    }
}
