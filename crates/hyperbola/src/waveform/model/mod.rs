//! The echo of a cylinder in level ground, without a grid.
//!
//! Time goes as `exp(-i ω t)`, in nanoseconds. The antenna's field is a sum of plane waves, which
//! cross the surface and are regrouped as cylindrical waves round the cylinder's axis. Each order of
//! those scatters on its own, and by reciprocity the same sum carries it back to the receiver.

mod band;
mod bounces;
mod dipole;
mod direct;
mod paths;
mod scattering;
mod waves;

use echolith_core::LIGHT_M_PER_NS;
use ndarray::Array2;
pub(crate) use num_complex::Complex64 as Complex;

pub(crate) use self::band::Band;
pub(super) use self::direct::Contour;
pub(super) use self::paths::{Paths, Sampling};
pub(super) use self::scattering::responses;
pub(crate) use self::scattering::{Inside, Outside, hankel};

/// One siemens per metre over the permittivity of vacuum, per nanosecond.
pub(super) const CONDUCTION_PER_NS: f64 = 112.941;

/// The sum of the fourth powers of a ray's direction cosines, which is 1 along an axis of a grid.
const TYPICAL_QUARTIC: f64 = 0.8;

/// `[frequency, trace]`.
pub(super) type Spectra = Array2<Complex>;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Medium {
    pub permittivity: f64,
    pub conductivity_s_per_m: f64,
    /// The loss tangent per radian per nanosecond, as of water far below its resonance.
    pub relaxation_ns: f64,
    /// The cells of a simulated medium, or 0.
    pub cell_m: f64,
}

/// The soil, and the antennas' place above it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Ground {
    pub soil: Medium,
    pub height_m: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Body {
    pub x_m: f64,
    /// Of its axis.
    pub depth_m: f64,
    pub radius_m: f64,
    /// `None` for metal.
    pub filling: Option<Medium>,
}

/// Transmitter and receiver, both along the cylinder and apart along the line.
#[derive(Debug, Clone, Copy)]
pub(super) struct Antennas<'a> {
    pub midpoints_m: &'a [f64],
    pub separation_m: f64,
    /// Short dipoles, and not endless lines.
    pub are_points: bool,
    /// Whether their own pattern is known well enough for the waves along the cylinder to matter.
    pub are_exact: bool,
    /// The distance across the cylinder per metre of line: below 1 at an oblique crossing.
    pub scale: f64,
}

impl Medium {
    pub fn wavenumber_squared(self, omega: Complex) -> Complex {
        let conduction = Complex::new(0.0, CONDUCTION_PER_NS * self.conductivity_s_per_m);
        let permittivity = self.permittivity * (1.0 + Complex::I * omega * self.relaxation_ns);
        let square = omega * (omega * permittivity + conduction) / LIGHT_M_PER_NS.powi(2);
        // A Yee grid slows short waves: to second order, with the longest stable step.
        square
            * (1.0
                + square * self.cell_m.powi(2) * (TYPICAL_QUARTIC - 0.4 / self.permittivity) / 12.0)
    }

    pub fn wavenumber(self, omega: Complex) -> Complex {
        decaying_root(self.wavenumber_squared(omega))
    }

    pub fn velocity(self) -> f64 {
        LIGHT_M_PER_NS / self.permittivity.sqrt()
    }
}

impl Antennas<'_> {
    /// From each transmitter to `x_m`, then from each receiver.
    fn offsets_m(&self, x_m: f64) -> Vec<f64> {
        let side = |sign: f64| {
            let shift_m = x_m + sign * self.separation_m / 2.0;
            self.midpoints_m.iter().map(move |midpoint_m| self.scale * (shift_m - midpoint_m))
        };
        side(1.0).chain(side(-1.0)).collect()
    }
}

/// The echo with all that [`Paths`] leaves out for speed: a dipole's waves that run along the
/// cylinder, and one bounce off the surface or a neighbour on the way to this body.
pub(super) fn complete_echo(
    band: &Band,
    antennas: Antennas,
    ground: Ground,
    body: Body,
    neighbours: &[Body],
) -> Spectra {
    let sampling = Sampling::new(band, antennas, ground, body);
    let single = if antennas.are_points && antennas.are_exact {
        dipole::echo(band, &sampling, antennas, ground, body)
    } else {
        Paths::new(band, &sampling, antennas, ground, body).echo(&responses(
            band,
            &sampling.orders,
            ground.soil,
            body,
        ))
    };
    single + bounces::echo(band, antennas, ground, body, &[&[body], neighbours].concat())
}

/// What the neighbours' complete echoes owe to this body. By reciprocity it is the same bounces
/// with transmitter and receiver swapped.
pub(super) fn echo_passed_on(
    band: &Band,
    antennas: Antennas,
    ground: Ground,
    body: Body,
    neighbours: &[Body],
) -> Spectra {
    bounces::echo(
        band,
        Antennas { separation_m: -antennas.separation_m, ..antennas },
        ground,
        body,
        neighbours,
    )
}

/// The square root whose wave dies away. `Complex::sqrt` goes through polar form, and is several
/// times slower.
fn decaying_root(square: Complex) -> Complex {
    let larger = ((square.norm_sqr().sqrt() + square.re.abs()) / 2.0).sqrt();
    let smaller = square.im / (2.0 * larger);
    if square.re >= 0.0 {
        Complex::new(larger.copysign(smaller), smaller.abs())
    } else {
        Complex::new(smaller, larger)
    }
}

/// `exp(i angle)`.
pub(crate) fn turn(angle: Complex) -> Complex {
    Complex::from_polar((-angle.im).exp(), angle.re)
}

/// `(-1)^order`.
fn alternate(order: isize) -> f64 {
    if order % 2 == 0 { 1.0 } else { -1.0 }
}

#[cfg(test)]
mod tests;
