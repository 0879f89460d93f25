//! Runs the kernels in use and the reference kernels on the same random input.
//!
//! This is not test-only code, so that a test can run it inside the very wasm binary that ships.

use super::{active, plain};
use crate::matrix::{Linear, Norm, PANEL, Rows};

/// The largest difference from the reference, on shapes and values drawn from `seed`, for each of: the 8-bit
/// product, the 16-bit product, `quantize`, `softmax`, `gelu` and `add_and_norm`. NaN if either side has one.
pub fn compare_kernels(seed: u32) -> [f32; 6] {
    let mut random = Random(seed);
    let len = PANEL * (1 + random.below(64));
    let spread = [0.0, 0.01, 1.0, 8.0, 200.0][random.below(5)];
    let (values, added) = (random.floats(len, spread), random.floats(len, 1.0));
    let norm = Norm { gain: random.floats(len, 2.0), bias: random.floats(len, 2.0), epsilon: 1e-12 };
    let narrow = random.product(|bits| bits as i8);
    let wide = random.product(|bits| bits as i16 >> 4);
    let size = |rows: &Rows, columns: usize| vec![0.0; rows.scales().len() * columns];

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
        difference!(size(&narrow.0, narrow.1.bias.len()), |k, out| k::multiply(&narrow.0, &narrow.1, out)),
        difference!(size(&wide.0, wide.1.bias.len()), |k, out| k::multiply(&wide.0, &wide.1, out)),
        difference!(vec![0.0; len + 1], |k, out| as_floats(out, |ints| k::quantize(&values, 32767.0, ints))),
        difference!(vec![0i16; len], |k, out| k::softmax(&mut values.clone(), out)),
        difference!(values.clone(), |k, out| k::gelu(out)),
        difference!(values.clone(), |k, out| k::add_and_norm(out, &added, &norm)),
    ]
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

    #[inline(never)]
    fn floats(&mut self, len: usize, spread: f32) -> Vec<f32> {
        (0..len).map(|_| f32::from(self.bits() as i16) / 32768.0 * spread).collect()
    }

    fn product<T: Copy + Default>(&mut self, weight: fn(u16) -> T) -> (Rows, Linear<T>) {
        let (count, depth, columns) =
            (1 + self.below(80), PANEL * (1 + self.below(24)), PANEL * (1 + self.below(6)));
        let mut rows = Rows::default();
        rows.reshape(count, depth);
        for (row, scale) in self.floats(count, 0.01).into_iter().enumerate() {
            rows.set(row, &(0..depth).map(|_| self.bits() as i16 >> 3).collect::<Vec<_>>(), scale);
        }
        let mut linear = Linear {
            scales: self.floats(columns, 0.01),
            bias: self.floats(columns, 1.0),
            ..Linear::default()
        };
        linear.weights.reshape(depth, columns);
        for row in 0..depth {
            linear.weights.set_row(row, 0, (0..columns).map(|_| weight(self.bits())));
        }
        (rows, linear)
    }
}
