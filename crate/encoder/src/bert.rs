//! A BERT encoder's weights, and the forward pass from token ids to one mean-pooled vector.
//!
//! A file format's reader builds a [`Bert`] and has checked every shape; nothing here knows of formats.

use crate::attention::{Attention, Projections};
use crate::kernels::{add_and_norm, gelu, multiply, quantize};
use crate::matrix::{Linear, Norm, Rows};

/// What a model's weights do not say about it.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// Attention heads in each layer.
    pub heads: usize,
    /// The most tokens that the model reads at once, with the two that mark the start and the end.
    pub window: usize,
    /// The epsilon of its layer normalisations.
    pub epsilon: f32,
}

/// An embedding table of 8-bit values with one scale.
pub(crate) struct Table {
    pub values: Vec<u8>,
    pub zero: f32,
    pub scale: f32,
}

impl Table {
    fn add_row(&self, row: usize, out: &mut [f32]) {
        let values = &self.values[row * out.len()..][..out.len()];
        for (out, &value) in out.iter_mut().zip(values) {
            *out += (f32::from(value) - self.zero) * self.scale;
        }
    }
}

pub(crate) struct Layer {
    pub query: Linear<i8>,
    pub key: Linear<i8>,
    pub value: Linear<i8>,
    pub merge: Linear<i8>,
    pub attention_norm: Norm,
    pub expand: Linear<i8>,
    pub contract: Linear<i8>,
    pub output_norm: Norm,
}

/// A loaded model.
pub struct Bert {
    pub(crate) settings: Settings,
    pub(crate) hidden: usize,
    pub(crate) words: Table,
    pub(crate) positions: Table,
    pub(crate) segments: Table,
    pub(crate) embedding_norm: Norm,
    pub(crate) layers: Vec<Layer>,
}

/// The activations of one window. Kept between calls, so that a warm encoder allocates next to nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    state: Vec<f32>,
    update: Vec<f32>,
    expanded: Vec<f32>,
    projections: Projections,
    attention: Attention,
    input: Input,
}

/// The input of a linear layer, quantized with a scale for each token.
#[derive(Default)]
struct Input {
    rows: Rows,
    row: Vec<i16>,
}

impl Input {
    fn set(&mut self, values: &[f32], depth: usize) {
        // As many bits as keep a sum of `depth` products with 8-bit weights within 31 bits.
        let limit = (i32::MAX as usize / 128 / depth).clamp(1, 32767) as f32;
        self.rows.reshape(values.len() / depth, depth);
        self.row.resize(depth, 0);
        for (token, values) in values.chunks_exact(depth).enumerate() {
            let scale = quantize(values, limit, &mut self.row);
            self.rows.set(token, &self.row, scale);
        }
    }

    fn apply(&self, linear: &Linear<i8>, out: &mut Vec<f32>) {
        out.resize(self.rows.scales().len() * linear.weights.columns(), 0.0);
        multiply(&self.rows, linear, out);
    }
}

impl Bert {
    pub(crate) fn vocabulary(&self) -> usize {
        self.words.values.len() / self.hidden
    }

    /// The sum of the last layer's vectors for `ids`, which are in the vocabulary and fit the window.
    pub(crate) fn pool(&self, ids: &[u32], scratch: &mut Scratch) -> Vec<f32> {
        self.look_up(ids, scratch);
        for layer in &self.layers {
            self.attend(layer, scratch);
            self.feed_forward(layer, scratch);
        }
        let mut sum = vec![0.0; self.hidden];
        for token in scratch.state.chunks_exact(self.hidden) {
            sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
        }
        sum
    }

    fn look_up(&self, ids: &[u32], scratch: &mut Scratch) {
        let mut segment = vec![0.0; self.hidden];
        self.segments.add_row(0, &mut segment);
        scratch.state.clear();
        scratch.state.resize(ids.len() * self.hidden, 0.0);
        for (position, (token, &id)) in scratch.state.chunks_exact_mut(self.hidden).zip(ids).enumerate() {
            self.words.add_row(id as usize, token);
            self.positions.add_row(position, token);
            add_and_norm(token, &segment, &self.embedding_norm);
        }
    }

    fn attend(&self, layer: &Layer, scratch: &mut Scratch) {
        let Scratch { state, update, projections, attention, input, .. } = scratch;
        input.set(state, self.hidden);
        input.apply(&layer.query, &mut projections.queries);
        input.apply(&layer.key, &mut projections.keys);
        input.apply(&layer.value, &mut projections.values);
        update.resize(state.len(), 0.0);
        attention.run(projections, self.hidden, self.settings.heads, update);
        input.set(update, self.hidden);
        input.apply(&layer.merge, update);
        self.absorb(state, update, &layer.attention_norm);
    }

    fn feed_forward(&self, layer: &Layer, scratch: &mut Scratch) {
        let Scratch { state, update, expanded, input, .. } = scratch;
        input.set(state, self.hidden);
        input.apply(&layer.expand, expanded);
        gelu(expanded);
        input.set(expanded, layer.contract.weights.depth());
        input.apply(&layer.contract, update);
        self.absorb(state, update, &layer.output_norm);
    }

    fn absorb(&self, state: &mut [f32], update: &[f32], norm: &Norm) {
        for (token, update) in state.chunks_exact_mut(self.hidden).zip(update.chunks_exact(self.hidden)) {
            add_and_norm(token, update, norm);
        }
    }
}
