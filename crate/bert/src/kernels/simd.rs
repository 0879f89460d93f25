//! The kernels in 128-bit wasm SIMD. `plain` documents each one, and `compare` checks that they agree.
//!
//! `unsafe` is used only to load from and store to a reference of the right size.
#![allow(unsafe_code)]

use std::arch::wasm32::*;
use std::f32::consts::LOG2_E;
use std::hint::black_box;

use super::{CERTAIN, GELU_CUBIC, GELU_LINEAR, TINY};
use crate::matrix::{Linear, Norm, PANEL, Rows, Run, Step, TILE};

/// A type that the right operand of a product can have.
pub trait Weight: Copy + Default {
    /// The two vectors of 16-bit lanes that a step gives.
    fn vectors(step: &Step<Self>) -> [v128; 2];
}

impl Weight for i16 {
    #[inline(always)]
    fn vectors(step: &Step<i16>) -> [v128; 2] {
        let halves = step.as_chunks::<4>().0;
        [load(&halves[0]), load(&halves[1])]
    }
}

/// Arrays of numbers: they have no padding, and any bits are a value.
pub trait Numbers: Copy {}
impl Numbers for i8 {}
impl Numbers for i16 {}
impl Numbers for i32 {}
impl Numbers for f32 {}
impl<T: Numbers, const N: usize> Numbers for [T; N] {}

#[inline(always)]
pub fn broadcast<T: Numbers>(values: &T) -> v128 {
    const { assert!(size_of::<T>() == 4) };
    // SAFETY: reads the 4 bytes of `values`; wasm loads need no alignment.
    unsafe { v128_load32_splat(std::ptr::from_ref(values).cast()) }
}

#[inline(always)]
pub fn load<T: Numbers>(values: &T) -> v128 {
    const { assert!(size_of::<T>() == 16) };
    // SAFETY: reads the 16 bytes of `values`; wasm loads need no alignment.
    unsafe { v128_load(std::ptr::from_ref(values).cast()) }
}

#[inline(always)]
pub fn store<T: Numbers>(out: &mut T, lanes: v128) {
    const { assert!(size_of::<T>() == 16) };
    // SAFETY: writes the 16 bytes of `out`; wasm stores need no alignment.
    unsafe { v128_store(std::ptr::from_mut(out).cast(), lanes) }
}

fn quads(values: &[f32]) -> impl Iterator<Item = v128> {
    values.as_chunks::<4>().0.iter().map(load)
}

pub fn lanes(v: v128) -> [f32; 4] {
    let mut out = [0.0; 4];
    store(&mut out, v);
    out
}

fn sum_of_lanes(v: v128) -> f32 {
    let [a, b, c, d] = lanes(v);
    (a + b) + (c + d)
}

pub fn largest_lane(v: v128) -> f32 {
    lanes(v).into_iter().fold(f32::MIN, |largest, lane| if lane > largest { lane } else { largest })
}

/// The integer products of a tile: for each row, two vectors of four columns.
pub type Sums = [[v128; 2]; TILE];
pub const NO_SUMS: Sums = [[i32x4(0, 0, 0, 0); 2]; TILE];

#[inline(never)]
pub fn multiply(rows: &Rows, scale: f32, linear: &Linear<i16>, out: &mut [f32]) {
    let (scales, bias) = (linear.scales.as_chunks().0, linear.bias.as_chunks().0);
    let (panels, mut sums, mut nothing) = (scales.len(), [NO_SUMS; 8], Ahead::new(&[], 1));
    for (tile, out) in out.as_chunks_mut().0.chunks_mut(TILE * panels).enumerate() {
        let (left, count) = (rows.tile(tile), out.len() / panels);
        for first in (0..panels).step_by(sums.len()) {
            let sums = &mut sums[..(panels - first).min(8)];
            accumulate(count, |index| (left, linear.weights.panel(first + index)), &mut nothing, sums);
            for (row, out) in out.chunks_exact_mut(panels).enumerate() {
                let columns = scales[first..].iter().zip(&bias[first..]);
                for ((sums, (scales, bias)), out) in sums.iter().zip(columns).zip(&mut out[first..]) {
                    write_row(sums[row % TILE], scale, scales, bias, out);
                }
            }
        }
    }
}

/// Reads through the weights that come next, a little in each round of a kernel's loop.
///
/// The weights do not fit the cache, and wasm has no prefetch. Read in a burst when they are needed, they leave
/// the processor idle; read at an even pace, they arrive while it multiplies.
#[derive(Clone, Copy)]
pub struct Ahead<'a> {
    bytes: &'a [i8],
    at: usize,
    pace: usize,
}

impl<'a> Ahead<'a> {
    pub fn new(bytes: &'a [i8], touches: usize) -> Self {
        Self { bytes, at: 0, pace: bytes.len().div_ceil(touches) }
    }

    #[inline(always)]
    pub fn touch(&mut self) {
        if let Some(byte) = self.bytes.get(self.at) {
            // SAFETY: reads through a reference.
            unsafe { std::ptr::read_volatile(byte) };
        }
        self.at += self.pace;
    }
}

/// For each index of `out`, multiplies the first `rows` rows of the tile that `operands` gives by its panel.
#[inline(always)]
pub fn accumulate<'a, T: Weight + 'a>(
    rows: usize,
    operands: impl Fn(usize) -> (&'a [Run], &'a [Step<T>]),
    ahead: &mut Ahead,
    out: &mut [Sums],
) {
    match rows {
        1 => tiles::<T, 1>(operands, ahead, out),
        2 => tiles::<T, 2>(operands, ahead, out),
        3 => tiles::<T, 3>(operands, ahead, out),
        _ => tiles::<T, TILE>(operands, ahead, out),
    }
}

/// Not inlined: a small function is optimised by the host within a millisecond of becoming hot, and its
/// loop has the registers to itself.
///
/// Two things keep V8's machine code tight, and both need a number that the compiler cannot see, `opaque`.
/// Masking the index with it lets constant offsets become part of the loads. And an exit that is never taken
/// ends each step: without it V8 moves the loads of all the steps to the front, and spills the sums.
#[inline(never)]
fn tiles<'a, T: Weight + 'a, const ROWS: usize>(
    operands: impl Fn(usize) -> (&'a [Run], &'a [Step<T>]),
    ahead: &mut Ahead,
    out: &mut [Sums],
) {
    let (opaque, mut reader) = (black_box(usize::MAX), *ahead);
    for (index, out) in out.iter_mut().enumerate() {
        let (left, right) = operands(index);
        let right = &right.as_chunks::<4>().0[..left.len()];
        let (mut sums, mut at) = ([[i32x4_splat(0); 2]; ROWS], 0);
        'depth: while at < left.len() {
            reader.touch();
            for (index, step) in right[at].iter().enumerate() {
                let [low, high] = T::vectors(step);
                for (sums, run) in sums.iter_mut().zip(&left[at]) {
                    let pair = broadcast(&run.as_chunks::<2>().0[index]);
                    sums[0] = i32x4_add(sums[0], i32x4_dot_i16x8(pair, low));
                    sums[1] = i32x4_add(sums[1], i32x4_dot_i16x8(pair, high));
                }
                if index < 3 && opaque ^ at == index {
                    break 'depth;
                }
            }
            at = (at + 1) & opaque;
        }
        out[..ROWS].copy_from_slice(&sums);
    }
    *ahead = reader;
}

/// Turns one row of a tile's sums into real numbers.
#[inline(always)]
pub fn write_row(
    sums: [v128; 2],
    scale: f32,
    scales: &[f32; PANEL],
    bias: &[f32; PANEL],
    out: &mut [f32; PANEL],
) {
    let (scales, bias) = (scales.as_chunks::<4>().0, bias.as_chunks::<4>().0);
    for (half, out) in out.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let real = f32x4_mul(f32x4_convert_i32x4(sums[half]), f32x4_splat(scale));
        store(out, f32x4_add(f32x4_mul(real, load(&scales[half])), load(&bias[half])));
    }
}

/// Adding 1.5 × 2²³ rounds a small float and leaves the integer in its low bits, which is several
/// instructions shorter on x86-64 than wasm's saturating conversion.
pub const ROUNDER: f32 = 12_582_912.0;

/// A constant that stays in a register. V8 builds a literal one anew, in three instructions, at each use.
#[inline(always)]
fn held(value: f32) -> v128 {
    black_box(f32x4_splat(value))
}

fn round_into(values: &[f32], factor: f32, out: &mut [i16]) {
    let (rounder, factor) = (held(ROUNDER), held(factor));
    let round = |quad: &[f32; 4]| i32x4_sub(f32x4_add(f32x4_mul(load(quad), factor), rounder), rounder);
    for (out, [low, high]) in out.as_chunks_mut::<8>().0.iter_mut().zip(values.as_chunks().0.as_chunks().0) {
        store(out, i16x8_narrow_i32x4(round(low), round(high)));
    }
}

/// The greatest of `floor` and of `measure` of each value.
#[inline(always)]
fn greatest(values: &[f32], floor: f32, measure: impl Fn(v128) -> v128) -> f32 {
    let pairs = values.as_chunks::<4>().0.as_chunks().0.iter();
    let larger = pairs.map(|[a, b]| f32x4_pmax(measure(load(a)), measure(load(b))));
    largest_lane(larger.fold(f32x4_splat(floor), |most, v| f32x4_pmax(most, v)))
}

#[inline(never)]
pub fn quantize(values: &[f32], limit: f32, out: &mut [i16]) -> f32 {
    let magnitude = black_box(i32x4_splat(i32::MAX));
    let largest = greatest(values, TINY, |v| v128_and(v, magnitude));
    round_into(values, limit / largest, out);
    largest / limit
}

/// Gives `2^x` to five digits, as a whole power times a polynomial. `x` must be within `±MOST_POWER`.
#[inline(always)]
fn power_of_two() -> impl Fn(v128) -> v128 {
    let rounder = held(ROUNDER);
    // Interpolates 2^x at the Chebyshev points of [-0.5, 0.5].
    let [first, terms @ ..] = [0.009_666_368, 0.055_921_976, 0.240_223_5, 0.693_121, 1.0].map(held);
    move |x| {
        let whole = f32x4_add(x, rounder);
        let rest = f32x4_sub(x, f32x4_sub(whole, rounder));
        let series = terms.iter().fold(first, |sum, &term| f32x4_add(f32x4_mul(sum, rest), term));
        i32x4_add(series, i32x4_shl(whole, 23))
    }
}

/// Keeps later products clear of subnormal numbers and their slow path.
const MOST_POWER: f32 = 58.0;

#[inline(never)]
pub fn softmax(scores: &mut [f32], out: &mut [i16]) {
    let largest = held(greatest(scores, f32::MIN, |v| v));
    let (power, least, log2_e) = (power_of_two(), held(-MOST_POWER), held(LOG2_E));
    let mut sum = f32x4_splat(0.0);
    for quad in scores.as_chunks_mut::<4>().0 {
        let weight = power(f32x4_pmax(f32x4_mul(f32x4_sub(load(quad), largest), log2_e), least));
        sum = f32x4_add(sum, weight);
        store(quad, weight);
    }
    round_into(scores, CERTAIN / sum_of_lanes(sum), out);
}

#[inline(never)]
pub fn gelu(values: &mut [f32]) {
    let (linear, cubic) = (held(-GELU_LINEAR * LOG2_E), held(GELU_CUBIC * LOG2_E));
    let (power, least, most, one) = (power_of_two(), held(-MOST_POWER), held(MOST_POWER), held(1.0));
    // Three short loops, because the processor overlaps too few rounds of one long chain of instructions.
    let mut powers = [[0.0; 4]; 64];
    for quads in values.as_chunks_mut::<4>().0.chunks_mut(powers.len()) {
        for (out, x) in powers.iter_mut().zip(quads.iter().map(load)) {
            let exponent = f32x4_mul(x, f32x4_sub(linear, f32x4_mul(cubic, f32x4_mul(x, x))));
            store(out, f32x4_pmin(f32x4_pmax(exponent, least), most));
        }
        for quad in &mut powers[..quads.len()] {
            store(quad, power(load(quad)));
        }
        for (quad, power) in quads.iter_mut().zip(&powers) {
            store(quad, f32x4_div(load(quad), f32x4_add(one, load(power))));
        }
    }
}

#[inline(never)]
pub fn add_and_norm(values: &mut [f32], added: &[f32], norm: &Norm) {
    let len = values.len() as f32;
    let mut sum = f32x4_splat(0.0);
    for (quad, added) in values.as_chunks_mut::<4>().0.iter_mut().zip(quads(added)) {
        let value = f32x4_add(load(quad), added);
        sum = f32x4_add(sum, value);
        store(quad, value);
    }
    let mean = f32x4_splat(sum_of_lanes(sum) / len);
    let deviations = quads(values).map(|value| f32x4_sub(value, mean));
    let squares = deviations.fold(f32x4_splat(0.0), |sum, v| f32x4_add(sum, f32x4_mul(v, v)));
    let factor = f32x4_splat(1.0 / (sum_of_lanes(squares) / len + norm.epsilon).sqrt());
    for ((quad, gain), bias) in
        values.as_chunks_mut::<4>().0.iter_mut().zip(quads(&norm.gain)).zip(quads(&norm.bias))
    {
        store(quad, f32x4_add(f32x4_mul(f32x4_mul(f32x4_sub(load(quad), mean), factor), gain), bias));
    }
}
