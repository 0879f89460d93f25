//! The reference kernels: the same results as the SIMD ones, written to be read.

use super::{CERTAIN, GELU_CUBIC, GELU_LINEAR, TINY};
use crate::matrix::{Linear, Norm, PANEL, Rows, TILE};

/// `out = rows × weights`, scaled by row and by column, plus the bias. `out` is row-major.
pub fn multiply<T: Copy + Default + Into<i32>>(rows: &Rows, linear: &Linear<T>, out: &mut [f32]) {
    let out_rows = out.chunks_exact_mut(linear.weights.columns());
    for (row, (out, row_scale)) in out_rows.zip(rows.scales()).enumerate() {
        for (column, out) in out.iter_mut().enumerate() {
            let mut sum = 0i32;
            for (left, right) in rows.tile(row / TILE).iter().zip(linear.weights.panel(column / PANEL)) {
                let (a, b) = (left[row % TILE], right[column % PANEL]);
                sum = sum
                    .wrapping_add(i32::from(a[0]) * b[0].into())
                    .wrapping_add(i32::from(a[1]) * b[1].into());
            }
            *out = sum as f32 * row_scale * linear.scales[column] + linear.bias[column];
        }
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
