//! The reference kernels: the same results as the SIMD ones, written to be read.

use super::{CERTAIN, GELU_CUBIC, GELU_LINEAR, TINY};
use crate::matrix::{Linear, Norm, PANEL, Panels, Rows};

/// `out = row × weights`, scaled by `scale` and by column, plus the bias.
pub fn product<T: Copy + Default + Into<i32>>(
    row: &[i32],
    scale: f32,
    weights: &Panels<T>,
    scales: &[f32],
    bias: &[f32],
    out: &mut [f32],
) {
    for (column, out) in out.iter_mut().enumerate() {
        let weights = weights.panel(column / PANEL).iter().flat_map(|step| step[column % PANEL]);
        let sum: i64 = row.iter().zip(weights).map(|(&a, b)| i64::from(a) * i64::from(b.into())).sum();
        *out = sum as f32 * scale * scales[column] + bias[column];
    }
}

/// The `product` of each of the rows, which share a scale. `out` is row-major, and says how many there are.
pub fn multiply(rows: &Rows, scale: f32, linear: &Linear<i16>, out: &mut [f32]) {
    for (row, out) in out.chunks_exact_mut(linear.weights.columns()).enumerate() {
        product(&rows.row(row), scale, &linear.weights, &linear.scales, &linear.bias, out);
    }
}

/// Rounds `values` to integers of which the largest is `±limit`, and returns the value of one step.
pub fn quantize(values: &[f32], limit: f32, out: &mut [i16]) -> f32 {
    let largest = values.iter().fold(TINY, |largest, value| largest.max(value.abs()));
    for (out, value) in out.iter_mut().zip(values) {
        *out = (value * (limit / largest)).round_ties_even() as i16;
    }
    largest / limit
}

/// Turns `scores` into probabilities that add up to `CERTAIN`. `scores` is used as scratch space.
pub fn softmax(scores: &mut [f32], out: &mut [i16]) {
    let largest = scores.iter().fold(f32::MIN, |largest, score| largest.max(*score));
    scores.iter_mut().for_each(|score| *score = (*score - largest).exp());
    let factor = CERTAIN / scores.iter().sum::<f32>();
    for (out, score) in out.iter_mut().zip(scores) {
        *out = (*score * factor).round_ties_even() as i16;
    }
}

pub fn gelu(values: &mut [f32]) {
    for x in values {
        *x /= 1.0 + (-*x * (GELU_LINEAR + GELU_CUBIC * *x * *x)).exp();
    }
}

/// `values = layer_norm(values + added)`, for one row.
pub fn add_and_norm(values: &mut [f32], added: &[f32], norm: &Norm) {
    let len = values.len() as f32;
    values.iter_mut().zip(added).for_each(|(value, added)| *value += added);
    let mean = values.iter().sum::<f32>() / len;
    let variance = values.iter().map(|value| (value - mean) * (value - mean)).sum::<f32>() / len;
    let factor = 1.0 / (variance + norm.epsilon).sqrt();
    for ((value, gain), bias) in values.iter_mut().zip(&norm.gain).zip(&norm.bias) {
        *value = (*value - mean) * factor * gain + bias;
    }
}
