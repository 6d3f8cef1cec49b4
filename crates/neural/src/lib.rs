#![doc = include_str!("../README.md")]

pub mod activation;
pub mod container;
#[cfg(feature = "burn")]
mod convolution;
#[cfg(feature = "burn")]
mod graph;
pub mod jpeg;
#[cfg(feature = "burn")]
pub mod layers;
#[cfg(feature = "burn")]
pub mod moments;
mod patches;
mod product;
#[cfg(feature = "burn")]
pub mod weights;

#[cfg(feature = "burn")]
pub use convolution::Convolution;
#[cfg(feature = "burn")]
pub use graph::{Operand, Values, record, untracked};
pub use patches::{Spares, convolve};
pub use product::product;

/// `exp(x)` within 4e-6 of its value for `x` from -41 to 41, and level beyond. It makes no library
/// call, which would keep its loop from being vectorised.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    /// Adding it rounds to a whole number, which is left in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let power = (x * std::f32::consts::LOG2_E).clamp(-60.0, 60.0);
    let rounded = power + ROUNDER;
    let r = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    series * f32::from_bits((rounded.to_bits() << 23).wrapping_add(1f32.to_bits()))
}
