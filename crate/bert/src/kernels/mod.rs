//! The arithmetic that takes the time. `plain` says what each kernel means, and `simd` does it fast in wasm.
//!
//! Every slice has a length that is a multiple of 8.

mod dense;
pub mod plain;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd;

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
use plain as active;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use simd as active;

pub use active::{add_and_norm, gelu, multiply, quantize, softmax};
pub use dense::{Dense, Input, narrow};

/// The integer that stands for a probability of one in `softmax`'s output.
pub const CERTAIN: f32 = 32767.0;

/// GELU's tanh form is `x * sigmoid(x * (GELU_LINEAR + GELU_CUBIC * x * x))`.
const GELU_LINEAR: f32 = 1.595_769;
const GELU_CUBIC: f32 = GELU_LINEAR * 0.044_715;

/// The smallest magnitude that `quantize` scales up, so that a row of zeros divides by something.
const TINY: f32 = 1e-20;
