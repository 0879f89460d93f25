//! Linear layers without SIMD, for targets other than wasm.

use super::Dense;
use crate::kernels::plain::{product, quantize};
use crate::matrix::Panels;

pub struct Weights(Panels<i8>);

impl Weights {
    pub fn new(panels: Panels<i8>) -> Self {
        Self(panels)
    }
}

#[derive(Default)]
pub struct Input {
    rows: Vec<(Vec<i32>, f32)>,
}

impl Input {
    /// Rounds `values`, a row for each token, for use with any of `layers`, which have one depth.
    pub fn set(&mut self, values: &[f32], layers: &[&Dense]) {
        let depth = layers[0].depth;
        let limit = (i32::MAX as usize / 64 / depth).clamp(1, 32767) as f32;
        let round = |values| {
            let mut row = vec![0; depth];
            let scale = quantize(values, limit, &mut row);
            (row.into_iter().map(i32::from).collect(), scale)
        };
        self.rows = values.chunks_exact(depth).map(round).collect();
    }

    /// The integers that stand for a row, and the value of one step.
    pub fn rounded(&self, row: usize) -> (Vec<i32>, f32) {
        self.rows[row].clone()
    }

    /// Writes the layer's output to `out`, a row for each token.
    pub fn apply(&mut self, layer: &Dense, out: &mut [f32]) {
        for ((row, scale), out) in self.rows.iter().zip(out.chunks_exact_mut(layer.columns())) {
            product(row, *scale, &layer.weights.0, &layer.scales, &layer.bias, out);
        }
    }
}
