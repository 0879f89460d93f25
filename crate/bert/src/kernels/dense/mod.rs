//! The linear layers, where nine tenths of the time goes. A build has one of three forms of them.
//!
//! Each form has `Weights`, laid out for its kernel, and an `Input` that rounds activations, each token by
//! itself, and multiplies them. In every form the product of the rounded numbers is exact.

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
#[path = "plain.rs"]
mod form;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128", not(feature = "relaxed")))]
#[path = "strassen.rs"]
mod form;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128", feature = "relaxed"))]
#[path = "relaxed.rs"]
mod form;

use crate::matrix::{Linear, PANEL};

pub use form::Input;

/// A linear layer with 7-bit weights.
pub struct Dense {
    weights: form::Weights,
    depth: usize,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Dense {
    #[inline(never)]
    pub fn new(mut linear: Linear<i8>) -> Self {
        narrow(&mut linear);
        let Linear { weights, scales, bias } = linear;
        Self { depth: weights.depth(), weights: form::Weights::new(weights), scales, bias }
    }

    pub fn columns(&self) -> usize {
        self.scales.len()
    }
}

/// Brings the weights within -64..=63, which both fast forms need.
///
/// A file made for 7 bits spans -64..=64. A column that holds 64 is negated along with its scale, so a weight
/// moves, by one step, only where a column holds both ends. A column of 8-bit weights is halved.
pub fn narrow(linear: &mut Linear<i8>) {
    for (index, scales) in linear.scales.chunks_exact_mut(PANEL).enumerate() {
        let panel = linear.weights.panel_mut(index).as_flattened_mut().as_flattened_mut();
        let steps = panel.as_chunks_mut::<{ 2 * PANEL }>().0;
        let (mut least, mut most) = ([0; 2 * PANEL], [0; 2 * PANEL]);
        for step in &*steps {
            for lane in 0..2 * PANEL {
                (least[lane], most[lane]) = (least[lane].min(step[lane]), most[lane].max(step[lane]));
            }
        }
        let mut flips = [0; 2 * PANEL];
        for (column, scale) in scales.iter_mut().enumerate() {
            let (a, b) = (2 * column, 2 * column + 1);
            let (least, most) = (least[a].min(least[b]), most[a].max(most[b]));
            if least < -64 || most > 64 {
                *scale *= 2.0;
                for step in &mut *steps {
                    step[a..=b].iter_mut().for_each(|w| *w = (f32::from(*w) / 2.0).round_ties_even() as i8);
                }
            } else if most == 64 {
                *scale = -*scale;
                flips[a..=b].fill(-1);
            }
        }
        for step in steps {
            step.iter_mut().zip(flips).for_each(|(weight, flip)| *weight = ((*weight ^ flip) - flip).min(63));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_keeps_a_column_exact_unless_it_holds_both_ends_or_needs_eight_bits() {
        let mut linear = Linear { scales: vec![1.0; PANEL], ..Linear::default() };
        linear.weights.reshape(PANEL, PANEL);
        linear.weights.set_row(0, 0, [64, -64, 64, 127, -128].into_iter());
        linear.weights.set_row(1, 0, [-63, 63, -64, 10, 4].into_iter());
        narrow(&mut linear);
        let columns = linear.weights.panel(0)[0];
        assert!(columns.as_flattened().iter().all(|weight| (-64..=63).contains(weight)));
        let real = [0, 1, 2, 3, 4].map(|at| columns[at].map(|weight| f32::from(weight) * linear.scales[at]));
        assert_eq!(real, [[64.0, -63.0], [-64.0, 63.0], [64.0, -63.0], [126.0, 10.0], [-128.0, 4.0]]);
    }
}
