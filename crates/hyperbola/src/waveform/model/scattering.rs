//! How a cylinder returns each order of cylindrical wave.

use complex_bessel::{Scaling, besselj_seq, hankel1_seq};

use super::paths::orders_needed;
use super::{Band, Body, Complex, Medium};

/// The waves on the soil's side of the wall, by order.
pub(crate) struct Outside {
    /// The Bessel function and its slope along the radius, then the same of the Hankel function.
    pub(super) walls: Vec<[Complex; 4]>,
}

/// The field's slope over its value on the inner side of the wall, by order and times the radius.
/// It depends on the cylinder's optical size alone.
pub(crate) struct Inside(pub(super) Vec<Complex>);

impl Outside {
    /// `size` is the wavenumber across the cylinder times its radius. Slopes are times the radius.
    pub fn new(size: Complex, orders: usize) -> Self {
        let (j, h) = (bessel_j(size, orders + 1), hankel(size, orders + 1));
        let wall = |n: usize| [j[n], slope(&j, n, size), h[n], slope(&h, n, size)];
        Self { walls: (0..orders).map(wall).collect() }
    }

    /// With only the orders that matter at this size, and `most` of them at most.
    pub fn for_size(size: Complex, most: usize) -> Self {
        Self::new(size, orders_needed(size.norm()).min(most))
    }

    pub fn orders(&self) -> usize {
        self.walls.len()
    }

    /// For an electric field along the cylinder. `None` is metal.
    pub fn responses(&self, inside: Option<&Inside>) -> impl Iterator<Item = Complex> {
        self.walls.iter().enumerate().map(move |(order, &[j, j_slope, h, h_slope])| match inside {
            Some(Inside(ratios)) => (ratios[order] * j - j_slope) / (h_slope - ratios[order] * h),
            None => -j / h,
        })
    }
}

impl Inside {
    pub fn new(size: Complex, orders: usize) -> Self {
        let j = or_nan(besselj_seq(0.0, size, Scaling::Exponential, orders + 1), orders + 1);
        // A function that has underflowed is far inside its turning point, and goes as `r^n`.
        let ratio = |n: usize| Some(slope(&j, n, size) / j[n]).filter(|ratio| ratio.is_finite());
        Self((0..orders).map(|n| ratio(n).unwrap_or((n as f64).into())).collect())
    }

    /// `wavenumber` is that across the body. On a grid, a slope is a difference over two cells.
    pub(super) fn of(body: Body, wavenumber: Complex, orders: usize) -> Self {
        let cell_m = body.filling.map_or(0.0, |filling| filling.cell_m);
        let share = (1.0 + (wavenumber * cell_m).powi(2) / 6.0).inv();
        let ratios = Self::new(wavenumber * body.radius_m, orders).0.into_iter();
        Self(
            ratios
                .zip(0..)
                .map(|(ratio, n)| f64::from(n) + (ratio - f64::from(n)) * share)
                .collect(),
        )
    }
}

/// For each frequency, the body's response to that many `orders`.
pub(crate) fn responses(
    band: &Band,
    orders: &[usize],
    soil: Medium,
    body: Body,
) -> Vec<Vec<Complex>> {
    let at = |(&omega, &orders): (&Complex, &usize)| {
        let inside =
            body.filling.map(|filling| Inside::of(body, filling.wavenumber(omega), orders));
        Outside::new(soil.wavenumber(omega) * body.radius_m, orders)
            .responses(inside.as_ref())
            .collect()
    };
    band.omegas.iter().zip(orders).map(at).collect()
}

pub(super) fn bessel_j(argument: Complex, orders: usize) -> Vec<Complex> {
    or_nan(besselj_seq(0.0, argument, Scaling::Unscaled, orders), orders)
}

pub(crate) fn hankel(argument: Complex, orders: usize) -> Vec<Complex> {
    or_nan(hankel1_seq(0.0, argument, Scaling::Unscaled, orders), orders)
}

/// A model that overflows is not finite, and the fit then rejects it.
fn or_nan<E>(result: Result<complex_bessel::BesselResult<f64>, E>, orders: usize) -> Vec<Complex> {
    result.map_or_else(|_| vec![f64::NAN.into(); orders], |result| result.values)
}

/// `z f'(z)` of a cylinder function of order `n`.
fn slope(values: &[Complex], n: usize, z: Complex) -> Complex {
    n as f64 * values[n] - z * values[n + 1]
}
