//! The two integer operands of a matrix product, laid out in the order in which the kernel reads them.
//!
//! The kernel computes a tile of `TILE` rows by `PANEL` columns, two steps of depth at a time, because
//! wasm's integer dot product multiplies pairs of neighbouring 16-bit lanes.

use crate::error::{Error, with_room};

/// Rows in a tile. With `PANEL`, eight accumulators: as many as x86-64's registers hold beside the operands.
pub(crate) const TILE: usize = 4;
/// Columns in a panel. Every width in a model is a multiple of this.
pub(crate) const PANEL: usize = 8;

/// The left operand: 16-bit activations with a scale for each row, interleaved in tiles.
#[derive(Default)]
pub(crate) struct Rows {
    pairs: Vec<[[i16; 2]; TILE]>,
    scales: Vec<f32>,
    depth: usize,
}

impl Rows {
    /// Gives the matrix a new shape and keeps its memory. Every row must then be `set`.
    pub fn reshape(&mut self, rows: usize, depth: usize) {
        self.depth = depth;
        self.scales.resize(rows, 0.0);
        let len = rows.div_ceil(TILE) * (depth / 2);
        if self.pairs.len() < len {
            self.pairs.resize(len, [[0; 2]; TILE]);
        }
    }

    pub fn set(&mut self, row: usize, values: &[i16], scale: f32) {
        let steps = self.depth / 2;
        let tile = &mut self.pairs[row / TILE * steps..][..steps];
        for (step, pair) in tile.iter_mut().zip(values.as_chunks().0) {
            step[row % TILE] = *pair;
        }
        self.scales[row] = scale;
    }

    pub fn scales(&self) -> &[f32] {
        &self.scales
    }

    pub fn tile(&self, index: usize) -> &[[[i16; 2]; TILE]] {
        let steps = self.depth / 2;
        &self.pairs[index * steps..][..steps]
    }
}

/// The right operand: 8-bit weights, or attention's 16-bit keys and values, in panels of columns.
#[derive(Default)]
pub(crate) struct Panels<T> {
    steps: Vec<[[T; 2]; PANEL]>,
    depth: usize,
    columns: usize,
}

impl<T: Copy + Default> Panels<T> {
    pub fn zeros(depth: usize, columns: usize) -> Result<Self, Error> {
        if depth == 0 || columns == 0 || !depth.is_multiple_of(PANEL) || !columns.is_multiple_of(PANEL) {
            return Err(Error::new("a weight matrix has a side that is not a multiple of 8"));
        }
        let mut panels =
            Self { steps: with_room((depth / 2).saturating_mul(columns / PANEL))?, depth, columns };
        panels.reshape(depth, columns);
        Ok(panels)
    }

    /// Gives the matrix a new shape, filled with zeros, and keeps its memory.
    pub fn reshape(&mut self, depth: usize, columns: usize) {
        (self.depth, self.columns) = (depth, columns);
        self.steps.clear();
        self.steps.resize(depth / 2 * (columns / PANEL), [[T::default(); 2]; PANEL]);
    }

    /// Writes part of a row, from column `first` on.
    pub fn set_row(&mut self, row: usize, first: usize, values: impl Iterator<Item = T>) {
        for (column, value) in (first..).zip(values) {
            self.steps[column / PANEL * (self.depth / 2) + row / 2][column % PANEL][row % 2] = value;
        }
    }

    pub fn set_column(&mut self, column: usize, values: &[T]) {
        let steps = self.depth / 2;
        let panel = &mut self.steps[column / PANEL * steps..][..steps];
        for (step, pair) in panel.iter_mut().zip(values.as_chunks().0) {
            step[column % PANEL] = *pair;
        }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn panel(&self, index: usize) -> &[[[T; 2]; PANEL]] {
        let steps = self.depth / 2;
        &self.steps[index * steps..][..steps]
    }
}

/// An integer matrix, with the scale and the bias that turn each column of a product into real numbers.
#[derive(Default)]
pub(crate) struct Linear<T> {
    pub weights: Panels<T>,
    pub scales: Vec<f32>,
    pub bias: Vec<f32>,
}

/// The parameters of a layer normalisation.
pub(crate) struct Norm {
    pub gain: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}
