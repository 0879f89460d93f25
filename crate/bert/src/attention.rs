//! Multi-head self-attention over one window, in 16-bit integers.

use crate::kernels::{CERTAIN, multiply, quantize, softmax};
use crate::matrix::{Linear, PANEL, Rows};

/// The projections of a window, each `tokens × hidden` and row-major.
#[derive(Default)]
pub(crate) struct Projections {
    pub queries: Vec<f32>,
    pub keys: Vec<f32>,
    pub values: Vec<f32>,
}

/// Scratch space, kept between calls.
#[derive(Default)]
pub(crate) struct Attention {
    queries: Vec<i16>,
    keys: Vec<i16>,
    values: Vec<i16>,
    rows: Rows,
    operand: Linear<i16>,
    scores: Vec<f32>,
    probabilities: Vec<i16>,
    mixed: Vec<f32>,
}

impl Attention {
    /// Writes what each token reads from the window to `out`, which has the projections' shape.
    pub fn run(&mut self, input: &Projections, hidden: usize, heads: usize, out: &mut [f32]) {
        let (tokens, width) = (out.len() / hidden, hidden / heads);
        let padded = tokens.next_multiple_of(PANEL);
        // Keeps a sum of `width` products within 31 bits. Values can use all 16 bits, as their weights add up to one.
        let limit = (2e9 / width as f32).sqrt().floor();
        let round = |values: &[f32], limit, out: &mut Vec<i16>| {
            out.resize(values.len(), 0);
            quantize(values, limit, out)
        };
        let query_scale = round(&input.queries, limit, &mut self.queries) / (width as f32).sqrt();
        let key_scale = round(&input.keys, limit, &mut self.keys);
        let value_scale = round(&input.values, 32767.0, &mut self.values);
        self.scores.resize(tokens * padded, 0.0);
        self.probabilities.resize(padded, 0);
        self.mixed.resize(tokens * width, 0.0);

        for head in (0..hidden).step_by(width) {
            let part = |token: usize| token * hidden + head..token * hidden + head + width;

            self.rows.reshape(tokens, width);
            reset(&mut self.operand, width, padded, key_scale);
            // The columns that only fill the last panel get no probability.
            self.operand.bias[tokens..].fill(-1e30);
            for token in 0..tokens {
                self.rows.set(token, &self.queries[part(token)]);
                self.operand.weights.set_column(token, &self.keys[part(token)]);
            }
            multiply(&self.rows, query_scale, &self.operand, &mut self.scores);

            self.rows.reshape(tokens, padded);
            reset(&mut self.operand, padded, width, value_scale);
            for (token, scores) in self.scores.chunks_exact_mut(padded).enumerate() {
                softmax(scores, &mut self.probabilities);
                self.rows.set(token, &self.probabilities);
            }
            for token in (0..tokens).step_by(2) {
                // A row past the last token has no probability, so any values will do.
                let next = (token + 1).min(tokens - 1);
                self.operand.weights.set_rows(token / 2, &self.values[part(token)], &self.values[part(next)]);
            }
            multiply(&self.rows, 1.0 / CERTAIN, &self.operand, &mut self.mixed);

            for (token, mixed) in self.mixed.chunks_exact(width).enumerate() {
                out[part(token)].copy_from_slice(mixed);
            }
        }
    }
}

fn reset(operand: &mut Linear<i16>, depth: usize, columns: usize, scale: f32) {
    operand.weights.reshape(depth, columns);
    operand.scales.clear();
    operand.scales.resize(columns, scale);
    operand.bias.clear();
    operand.bias.resize(columns, 0.0);
}
