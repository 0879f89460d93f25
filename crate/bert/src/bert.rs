//! A BERT encoder's weights, and the forward pass from token ids to one pooled vector.
//!
//! A file format's reader builds a [`Bert`] and has checked every shape; nothing here knows of formats.

use crate::attention::{Attention, Projections};
use crate::kernels::{Dense, Input, add_and_norm, gelu};
use crate::matrix::Norm;

/// The most tokens that go through the feed-forward layers together, so that they stay in the cache.
const FEED_FORWARD_TOKENS: usize = 96;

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

/// A vector for each token, position or segment, kept as its file format has it.
pub trait Embeddings {
    fn rows(&self, dimensions: usize) -> usize;
    fn add_row(&self, row: usize, out: &mut [f32]);
}

/// An embedding table of 8-bit values with one scale.
pub struct Table {
    pub values: Vec<u8>,
    pub zero: f32,
    pub scale: f32,
}

impl Embeddings for Table {
    fn rows(&self, dimensions: usize) -> usize {
        self.values.len() / dimensions
    }

    fn add_row(&self, row: usize, out: &mut [f32]) {
        let values = &self.values[row * out.len()..][..out.len()];
        for (out, &value) in out.iter_mut().zip(values) {
            *out += (f32::from(value) - self.zero) * self.scale;
        }
    }
}

pub struct Layer {
    pub query: Dense,
    pub key: Dense,
    pub value: Dense,
    pub merge: Dense,
    pub attention_norm: Norm,
    pub expand: Dense,
    pub contract: Dense,
    pub output_norm: Norm,
}

/// A loaded model.
pub struct Bert {
    pub settings: Settings,
    pub hidden: usize,
    /// Whether a text's vector is its first token's, and not the mean of all.
    pub first_token: bool,
    pub words: Box<dyn Embeddings>,
    pub positions: Box<dyn Embeddings>,
    pub segments: Box<dyn Embeddings>,
    pub embedding_norm: Norm,
    pub layers: Vec<Layer>,
}

/// The activations of one window. Kept between calls, so that a warm encoder allocates next to nothing.
#[derive(Default)]
pub struct Scratch {
    state: Vec<f32>,
    update: Vec<f32>,
    expanded: Vec<f32>,
    projections: Projections,
    attention: Attention,
    input: Input,
}

fn apply(input: &mut Input, layer: &Dense, tokens: usize, out: &mut Vec<f32>) {
    out.resize(tokens * layer.columns(), 0.0);
    input.apply(layer, out);
}

impl Bert {
    pub fn vocabulary(&self) -> usize {
        self.words.rows(self.hidden)
    }

    /// The sum of the last layer's pooled vectors for `ids`, which are in the vocabulary and fit the window.
    #[inline(never)]
    pub fn pool(&self, ids: &[u32], scratch: &mut Scratch) -> Vec<f32> {
        self.look_up(ids, scratch);
        for layer in &self.layers {
            self.attend(layer, scratch);
            self.feed_forward(layer, scratch);
        }
        if self.first_token {
            scratch.state.truncate(self.hidden);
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
        let tokens = state.len() / self.hidden;
        input.set(state, &[&layer.query, &layer.key, &layer.value]);
        apply(input, &layer.query, tokens, &mut projections.queries);
        apply(input, &layer.key, tokens, &mut projections.keys);
        apply(input, &layer.value, tokens, &mut projections.values);
        update.resize(state.len(), 0.0);
        attention.run(projections, self.hidden, self.settings.heads, update);
        input.set(update, &[&layer.merge]);
        input.apply(&layer.merge, update);
        self.absorb(state, update, &layer.attention_norm);
    }

    fn feed_forward(&self, layer: &Layer, scratch: &mut Scratch) {
        let Scratch { state, update, expanded, input, .. } = scratch;
        let all = state.len() / self.hidden;
        let share = all.div_ceil(all.div_ceil(FEED_FORWARD_TOKENS)).next_multiple_of(8);
        for state in state.chunks_mut(share * self.hidden) {
            let tokens = state.len() / self.hidden;
            input.set(state, &[&layer.expand]);
            apply(input, &layer.expand, tokens, expanded);
            gelu(expanded);
            input.set(expanded, &[&layer.contract]);
            apply(input, &layer.contract, tokens, update);
            self.absorb(state, update, &layer.output_norm);
        }
    }

    fn absorb(&self, state: &mut [f32], update: &[f32], norm: &Norm) {
        for (token, update) in state.chunks_exact_mut(self.hidden).zip(update.chunks_exact(self.hidden)) {
            add_and_norm(token, update, norm);
        }
    }
}
