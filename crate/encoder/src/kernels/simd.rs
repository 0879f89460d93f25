//! The kernels in 128-bit wasm SIMD. `plain` documents each one, and `compare` checks that they agree.
//!
//! `unsafe` is used only to load from and store to a reference to an array of the right size.
#![allow(unsafe_code)]

use std::arch::wasm32::*;

use super::{CERTAIN, GELU_CUBIC, GELU_LINEAR, TINY};
use crate::matrix::{Linear, Norm, PANEL, Rows, TILE};

/// A type that the right operand of a product can have.
pub trait Weight: Copy + Default {
    /// Four columns' pairs, as eight 16-bit lanes.
    fn widen(pairs: &[[Self; 2]; 4]) -> v128;
}

impl Weight for i8 {
    #[inline(always)]
    fn widen(pairs: &[[i8; 2]; 4]) -> v128 {
        // SAFETY: reads the 8 bytes of `pairs`; wasm loads need no alignment.
        unsafe { i16x8_load_extend_i8x8(pairs.as_ptr().cast()) }
    }
}

impl Weight for i16 {
    #[inline(always)]
    fn widen(pairs: &[[i16; 2]; 4]) -> v128 {
        // SAFETY: reads the 16 bytes of `pairs`; wasm loads need no alignment.
        unsafe { v128_load(pairs.as_ptr().cast()) }
    }
}

#[inline(always)]
fn broadcast(pair: &[i16; 2]) -> v128 {
    // SAFETY: reads the 4 bytes of `pair`; wasm loads need no alignment.
    unsafe { v128_load32_splat(pair.as_ptr().cast()) }
}

#[inline(always)]
fn load(values: &[f32; 4]) -> v128 {
    // SAFETY: reads the 16 bytes of `values`; wasm loads need no alignment.
    unsafe { v128_load(values.as_ptr().cast()) }
}

#[inline(always)]
fn store(out: &mut [f32; 4], lanes: v128) {
    // SAFETY: writes the 16 bytes of `out`; wasm stores need no alignment.
    unsafe { v128_store(out.as_mut_ptr().cast(), lanes) }
}

#[inline(always)]
fn store_integers(out: &mut [i16; 8], lanes: v128) {
    // SAFETY: writes the 16 bytes of `out`; wasm stores need no alignment.
    unsafe { v128_store(out.as_mut_ptr().cast(), lanes) }
}

fn quads(values: &[f32]) -> impl Iterator<Item = v128> {
    values.as_chunks().0.iter().map(load)
}

fn lanes(v: v128) -> [f32; 4] {
    let mut out = [0.0; 4];
    store(&mut out, v);
    out
}

fn sum_of_lanes(v: v128) -> f32 {
    let [a, b, c, d] = lanes(v);
    (a + b) + (c + d)
}

fn largest_lane(v: v128) -> f32 {
    lanes(v).into_iter().fold(f32::MIN, |largest, lane| if lane > largest { lane } else { largest })
}

/// Rows that go through all the panels together, so that they stay in the processor's cache.
const BLOCK: usize = 64;

pub fn multiply<T: Weight>(rows: &Rows, linear: &Linear<T>, out: &mut [f32]) {
    let (count, columns) = (rows.scales().len(), linear.weights.columns());
    let (scales, bias) = (linear.scales.as_chunks().0, linear.bias.as_chunks().0);
    for block in (0..count).step_by(BLOCK) {
        for index in 0..columns / PANEL {
            let panel =
                Panel { steps: linear.weights.panel(index), scales: &scales[index], bias: &bias[index] };
            for row in (block..count.min(block + BLOCK)).step_by(TILE) {
                let (left, row_scales) = (rows.tile(row / TILE), &rows.scales()[row..]);
                let out = &mut out[row * columns + index * PANEL..];
                match count - row {
                    1 => tile::<T, 1>(left, row_scales, &panel, out, columns),
                    2 => tile::<T, 2>(left, row_scales, &panel, out, columns),
                    3 => tile::<T, 3>(left, row_scales, &panel, out, columns),
                    _ => tile::<T, TILE>(left, row_scales, &panel, out, columns),
                }
            }
        }
    }
}

struct Panel<'a, T> {
    steps: &'a [[[T; 2]; PANEL]],
    scales: &'a [f32; PANEL],
    bias: &'a [f32; PANEL],
}

/// Not inlined: a small function is optimised by the host within a millisecond of becoming hot, and its
/// loop has the registers to itself.
#[inline(never)]
fn tile<T: Weight, const ROWS: usize>(
    left: &[[[i16; 2]; TILE]],
    row_scales: &[f32],
    panel: &Panel<T>,
    out: &mut [f32],
    stride: usize,
) {
    let mut sums = [[i32x4_splat(0); 2]; ROWS];
    for (pairs, step) in left.iter().zip(panel.steps) {
        let halves = step.as_chunks().0;
        let (low, high) = (T::widen(&halves[0]), T::widen(&halves[1]));
        for (sums, pair) in sums.iter_mut().zip(pairs) {
            let pair = broadcast(pair);
            sums[0] = i32x4_add(sums[0], i32x4_dot_i16x8(pair, low));
            sums[1] = i32x4_add(sums[1], i32x4_dot_i16x8(pair, high));
        }
    }
    let (scales, bias) = (panel.scales.as_chunks().0, panel.bias.as_chunks().0);
    for row in 0..ROWS {
        let out = out[row * stride..][..PANEL].as_chunks_mut().0;
        for half in 0..2 {
            let real = f32x4_mul(f32x4_convert_i32x4(sums[row][half]), f32x4_splat(row_scales[row]));
            store(&mut out[half], f32x4_add(f32x4_mul(real, load(&scales[half])), load(&bias[half])));
        }
    }
}

/// Adding 1.5 × 2²³ rounds a small float and leaves the integer in its low bits, which is several
/// instructions shorter on x86-64 than wasm's saturating conversion.
const ROUNDER: f32 = 12_582_912.0;

fn round_into(values: &[f32], factor: f32, out: &mut [i16]) {
    let rounder = f32x4_splat(ROUNDER);
    let round = |quad| i32x4_sub(f32x4_add(f32x4_mul(load(quad), f32x4_splat(factor)), rounder), rounder);
    for (out, [low, high]) in out.as_chunks_mut().0.iter_mut().zip(values.as_chunks().0.as_chunks().0) {
        store_integers(out, i16x8_narrow_i32x4(round(low), round(high)));
    }
}

#[inline(never)]
pub fn quantize(values: &[f32], limit: f32, out: &mut [i16]) -> f32 {
    let largest =
        largest_lane(quads(values).fold(f32x4_splat(TINY), |most, v| f32x4_pmax(most, f32x4_abs(v))));
    round_into(values, limit / largest, out);
    largest / limit
}

/// `e^x` to five digits, as a power of two times a polynomial. `x` is clamped to ±40, which keeps later
/// products clear of subnormal numbers and their slow path.
#[inline(always)]
fn exp(x: v128) -> v128 {
    let x = f32x4_pmin(f32x4_pmax(x, f32x4_splat(-40.0)), f32x4_splat(40.0));
    let power = f32x4_mul(x, f32x4_splat(std::f32::consts::LOG2_E));
    let whole = f32x4_add(power, f32x4_splat(ROUNDER));
    let rest = f32x4_sub(power, f32x4_sub(whole, f32x4_splat(ROUNDER)));
    // Interpolates 2^x at the Chebyshev points of [-0.5, 0.5].
    let series = [0.055_921_976, 0.240_223_5, 0.693_121, 1.0]
        .into_iter()
        .fold(f32x4_splat(0.009_666_368), |sum, term| f32x4_add(f32x4_mul(sum, rest), f32x4_splat(term)));
    i32x4_add(series, i32x4_shl(whole, 23))
}

#[inline(never)]
pub fn softmax(scores: &mut [f32], out: &mut [i16]) {
    let largest =
        f32x4_splat(largest_lane(quads(scores).fold(f32x4_splat(f32::MIN), |a, b| f32x4_pmax(a, b))));
    let mut sum = f32x4_splat(0.0);
    for quad in scores.as_chunks_mut().0 {
        let weight = exp(f32x4_sub(load(quad), largest));
        sum = f32x4_add(sum, weight);
        store(quad, weight);
    }
    round_into(scores, CERTAIN / sum_of_lanes(sum), out);
}

#[inline(never)]
pub fn gelu(values: &mut [f32]) {
    for quad in values.as_chunks_mut().0 {
        let x = load(quad);
        let slope = f32x4_sub(f32x4_splat(-GELU_LINEAR), f32x4_mul(f32x4_splat(GELU_CUBIC), f32x4_mul(x, x)));
        store(quad, f32x4_div(x, f32x4_add(f32x4_splat(1.0), exp(f32x4_mul(x, slope)))));
    }
}

#[inline(never)]
pub fn add_and_norm(values: &mut [f32], added: &[f32], norm: &Norm) {
    let len = values.len() as f32;
    let mut sum = f32x4_splat(0.0);
    for (quad, added) in values.as_chunks_mut().0.iter_mut().zip(quads(added)) {
        let value = f32x4_add(load(quad), added);
        sum = f32x4_add(sum, value);
        store(quad, value);
    }
    let mean = f32x4_splat(sum_of_lanes(sum) / len);
    let deviations = quads(values).map(|value| f32x4_sub(value, mean));
    let squares = deviations.fold(f32x4_splat(0.0), |sum, v| f32x4_add(sum, f32x4_mul(v, v)));
    let factor = f32x4_splat(1.0 / (sum_of_lanes(squares) / len + norm.epsilon).sqrt());
    for ((quad, gain), bias) in
        values.as_chunks_mut().0.iter_mut().zip(quads(&norm.gain)).zip(quads(&norm.bias))
    {
        store(quad, f32x4_add(f32x4_mul(f32x4_mul(f32x4_sub(load(quad), mean), factor), gain), bias));
    }
}
