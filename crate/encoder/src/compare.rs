//! Runs the kernels in use and the reference kernels on the same random input.
//!
//! This is not test-only code, so that a test can run it inside the very wasm binary that ships.

use purrsist_bert::kernels::{self as active, Dense, Input, narrow, plain};
use purrsist_bert::matrix::{Linear, Norm, PANEL, Rows};

/// The largest difference from the reference, on shapes and values drawn from `seed`, for each of: the 8-bit
/// product, the 16-bit product, `quantize`, `softmax`, `gelu` and `add_and_norm`. NaN if either side has one.
/// Last comes the largest error in rounding the 8-bit product's input, as a share of its row's largest value.
pub fn compare_kernels(seed: u32) -> [f32; 7] {
    let mut random = Random(seed);
    let len = PANEL * (1 + random.below(64));
    let spread = [0.0, 0.01, 1.0, 8.0, 200.0][random.below(5)];
    let (values, added) = (random.floats(len, spread), random.floats(len, 1.0));
    let norm = Norm { gain: random.floats(len, 2.0), bias: random.floats(len, 2.0), epsilon: 1e-12 };
    let (count, depth, columns) = random.shape();
    let (mut rows, scale) = (Rows::default(), random.floats(1, 0.01)[0]);
    rows.reshape(count, depth);
    for row in 0..count {
        rows.set(row, &(0..depth).map(|_| random.bits() as i16 >> 3).collect::<Vec<_>>());
    }
    let wide = random.linear(depth, columns, |bits| bits as i16 >> 4);
    let (dense, rounding) = compare_dense(&mut random);

    // Runs `$call` with `$kernels` as each of the two modules, on its own copy of `$start`.
    macro_rules! difference {
        ($start:expr, |$kernels:ident, $out:ident| $call:expr) => {{
            let (mut ours, mut reference) = ($start, $start);
            {
                use active as $kernels;
                let $out = &mut ours[..];
                $call;
            }
            {
                use plain as $kernels;
                let $out = &mut reference[..];
                $call;
            }
            largest_difference(&ours, &reference)
        }};
    }
    [
        dense,
        difference!(vec![0.0; count * columns], |k, out| k::multiply(&rows, scale, &wide, out)),
        difference!(vec![0.0; len + 1], |k, out| as_floats(out, |ints| k::quantize(&values, 32767.0, ints))),
        difference!(vec![0i16; len], |k, out| k::softmax(&mut values.clone(), out)),
        difference!(values.clone(), |k, out| k::gelu(out)),
        difference!(values.clone(), |k, out| k::add_and_norm(out, &added, &norm)),
        rounding,
    ]
}

/// The error of a linear layer's product, and that of rounding its input.
fn compare_dense(random: &mut Random) -> (f32, f32) {
    let (count, depth, columns) = random.shape();
    let depth = depth * [1, 1, 8][random.below(3)];
    let weights: [fn(u16) -> i8; 4] = [
        |bits| bits as i8,
        |bits| ((bits % 129) as i16 - 64) as i8,
        |bits| if bits & 256 == 0 { 64 } else { -64 },
        |bits| (bits % 15) as i8 - 7,
    ];
    let weight = weights[random.below(4)];
    let dense = Dense::new(Random(random.0).linear(depth, columns, weight));
    let mut linear = random.linear(depth, columns, weight);
    narrow(&mut linear);

    let mut values = random.floats(count * depth, 4.0);
    for row in values.chunks_exact_mut(depth) {
        let column = random.below(columns);
        let weights = linear.weights.panel(column / PANEL).iter().flat_map(|step| step[column % PANEL]);
        match random.below(8) {
            // A row in line with a column gives the largest sums that a kernel must hold.
            0 => row.iter_mut().zip(weights).for_each(|(value, weight)| *value = weight.into()),
            1 => row.iter_mut().zip(weights).for_each(|(value, weight)| *value = -f32::from(weight)),
            2 => row[random.below(depth)] *= 1000.0,
            3 => row.fill([0.0, 1.0][random.below(2)]),
            _ => {}
        }
    }
    let (mut input, mut ours) = (Input::default(), vec![0.0; count * columns]);
    input.set(&values, &[&dense]);
    input.apply(&dense, &mut ours);

    let (mut reference, mut rounding) = (vec![0.0; count * columns], 0.0f32);
    for (row, (values, out)) in values.chunks(depth).zip(reference.chunks_mut(columns)).enumerate() {
        let (integers, scale) = input.rounded(row);
        plain::product(&integers, scale, &linear.weights, &linear.scales, &linear.bias, out);
        let rounded: Vec<_> = integers.iter().map(|&integer| integer as f32 * scale).collect();
        let largest = values.iter().fold(1.0f32, |largest, value| largest.max(value.abs()));
        rounding = rounding.max(largest_difference(&rounded, values) / largest);
    }
    (largest_difference(&ours, &reference), rounding)
}

/// Fills `out` with the scale that `quantize` returns, and then its integers.
fn as_floats(out: &mut [f32], quantize: impl Fn(&mut [i16]) -> f32) {
    let mut integers = vec![0; out.len() - 1];
    out[0] = quantize(&mut integers);
    out[1..].iter_mut().zip(integers).for_each(|(out, integer)| *out = integer.into());
}

fn largest_difference<T: Copy + Into<f32>>(ours: &[T], reference: &[T]) -> f32 {
    let differences = ours.iter().zip(reference).map(|(&a, &b)| (a.into() - b.into()).abs());
    differences.max_by(f32::total_cmp).unwrap_or(f32::NAN)
}

struct Random(u32);

impl Random {
    fn bits(&mut self) -> u16 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (self.0 >> 16) as u16
    }

    fn below(&mut self, end: usize) -> usize {
        usize::from(self.bits()) % end
    }

    fn floats(&mut self, len: usize, spread: f32) -> Vec<f32> {
        (0..len).map(|_| f32::from(self.bits() as i16) / 32768.0 * spread).collect()
    }

    /// Rows, depth and columns.
    fn shape(&mut self) -> (usize, usize, usize) {
        (1 + self.below(110), PANEL * (1 + self.below(24)), PANEL * (1 + self.below(6)))
    }

    fn linear<T: Copy + Default>(&mut self, depth: usize, columns: usize, weight: fn(u16) -> T) -> Linear<T> {
        let mut linear = Linear {
            scales: self.floats(columns, 0.01),
            bias: self.floats(columns, 1.0),
            ..Linear::default()
        };
        linear.weights.reshape(depth, columns);
        for row in 0..depth {
            linear.weights.set_row(row, 0, (0..columns).map(|_| weight(self.bits())));
        }
        linear
    }
}
