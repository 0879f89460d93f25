//! The two integer operands of a matrix product, laid out in the order in which the kernel reads them.
//!
//! The kernel computes a tile of `TILE` rows by `PANEL` columns, two steps of depth at a time, because
//! wasm's integer dot product multiplies pairs of neighbouring 16-bit lanes.

use crate::error::{Error, with_room};

/// Rows in a tile. With `PANEL`, eight accumulators: as many as x86-64's registers hold beside the operands.
pub const TILE: usize = 4;
/// Columns in a panel. Every width in a model is a multiple of this.
pub const PANEL: usize = 8;

/// Eight steps of depth of each of a tile's rows. A row's part is one vector, so it is written at once.
pub type Run = [[i16; 8]; TILE];
/// Two steps of depth of each of a panel's columns.
pub type Step<T> = [[T; 2]; PANEL];

/// The left operand: 16-bit activations, interleaved in tiles.
#[derive(Default)]
pub struct Rows {
    runs: Vec<Run>,
    runs_in_tile: usize,
}

impl Rows {
    /// Gives the matrix a new shape and keeps its memory. Every row must then be written.
    pub fn reshape(&mut self, rows: usize, depth: usize) {
        self.runs_in_tile = depth / 8;
        let len = rows.div_ceil(TILE) * self.runs_in_tile;
        if self.runs.len() < len {
            self.runs.resize(len, Run::default());
        }
    }

    pub fn set(&mut self, row: usize, values: &[i16]) {
        for (run, values) in self.tile_mut(row / TILE).iter_mut().zip(values.as_chunks().0) {
            run[row % TILE] = *values;
        }
    }

    pub fn tile_mut(&mut self, index: usize) -> &mut [Run] {
        &mut self.runs[index * self.runs_in_tile..][..self.runs_in_tile]
    }

    pub fn row(&self, row: usize) -> Vec<i32> {
        self.tile(row / TILE).iter().flat_map(|run| run[row % TILE].map(i32::from)).collect()
    }

    pub fn tile(&self, index: usize) -> &[Run] {
        &self.runs[index * self.runs_in_tile..][..self.runs_in_tile]
    }
}

/// The right operand: 8-bit weights, or attention's 16-bit keys and values, in panels of columns.
#[derive(Default)]
pub struct Panels<T> {
    steps: Vec<Step<T>>,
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

    /// Writes rows `2 * step` and `2 * step + 1`.
    pub fn set_rows(&mut self, step: usize, even: &[T], odd: &[T]) {
        let parts = even.as_chunks::<PANEL>().0.iter().zip(odd.as_chunks::<PANEL>().0);
        for (index, (even, odd)) in parts.enumerate() {
            self.panel_mut(index)[step] = std::array::from_fn(|column| [even[column], odd[column]]);
        }
    }

    /// The same matrix, with zeros that make its sides multiples of `depth` and `columns`.
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    pub fn padded(self, depth: usize, columns: usize) -> Self {
        if self.depth.is_multiple_of(depth) && self.columns.is_multiple_of(columns) {
            return self;
        }
        let mut padded = Self::default();
        padded.reshape(self.depth.next_multiple_of(depth), self.columns.next_multiple_of(columns));
        for index in 0..self.columns / PANEL {
            padded.panel_mut(index)[..self.depth / 2].copy_from_slice(self.panel(index));
        }
        padded
    }

    pub fn set_column(&mut self, column: usize, values: &[T]) {
        for (step, pair) in self.panel_mut(column / PANEL).iter_mut().zip(values.as_chunks().0) {
            step[column % PANEL] = *pair;
        }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The values of `count` panels from `first` on, or of as many as there are.
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128", not(feature = "relaxed")))]
    pub fn values(&self, first: usize, count: usize) -> &[T] {
        let rest = &self.steps.as_flattened().as_flattened()[first * PANEL * self.depth..];
        &rest[..rest.len().min(count * PANEL * self.depth)]
    }

    pub fn panel_mut(&mut self, index: usize) -> &mut [Step<T>] {
        let steps = self.depth / 2;
        &mut self.steps[index * steps..][..steps]
    }

    pub fn panel(&self, index: usize) -> &[Step<T>] {
        let steps = self.depth / 2;
        &self.steps[index * steps..][..steps]
    }
}

impl Panels<i8> {
    /// Writes part of a row-major matrix, from its byte `at` on.
    #[inline(never)]
    pub fn set_bytes(&mut self, mut at: usize, mut bytes: &[u8]) {
        let mut pair = Vec::new();
        while !bytes.is_empty() {
            let (row, column) = (at / self.columns, at % self.columns);
            // Two whole rows fill whole steps, which is several times faster than a byte at a time.
            let has_pair = row.is_multiple_of(2) && column == 0 && bytes.len() >= 2 * self.columns;
            let len = if has_pair { 2 * self.columns } else { bytes.len().min(self.columns - column) };
            let (part, rest) = bytes.split_at(len);
            let values = part.iter().map(|&byte| byte as i8);
            if has_pair {
                pair.clear();
                pair.extend(values);
                let (even, odd) = pair.split_at(self.columns);
                self.set_rows(row / 2, even, odd);
            } else {
                self.set_row(row, column, values);
            }
            (at, bytes) = (at + part.len(), rest);
        }
    }
}

/// An integer matrix, with the scale and the bias that turn each column of a product into real numbers.
#[derive(Default)]
pub struct Linear<T> {
    pub weights: Panels<T>,
    pub scales: Vec<f32>,
    pub bias: Vec<f32>,
}

/// The parameters of a layer normalisation.
pub struct Norm {
    pub gain: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}
