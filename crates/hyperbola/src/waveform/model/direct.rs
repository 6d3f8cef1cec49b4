//! The wave that goes from transmitter to receiver through the air and by way of the surface.

use std::f64::consts::PI;

use echolith_core::LIGHT_M_PER_NS;

use super::scattering::bessel_j;
use super::{Antennas, Band, Complex, Ground, decaying_root, turn};

/// How far the path runs below the real axis, times the separation.
const DEPTH: f64 = 1.5;
/// The spacing of its nodes, relative to that depth.
const SPACING: f64 = 0.5;
/// The width of the window that ends the integral, times the separation. The integrand need not
/// decay, but it oscillates, so a smooth end loses `exp(-WINDOW² / 4)`.
const WINDOW: f64 = 7.0;

/// A path for the Sommerfeld integral that passes below the branch points of every frequency.
pub(crate) struct Contour {
    /// The squared horizontal wavenumber, and the weights of the waves whose electric field is
    /// parallel to the surface and of the others.
    nodes: Vec<[Complex; 3]>,
}

impl Contour {
    pub fn new(band: &Band, antennas: Antennas, ground: Ground) -> Self {
        let highest = band.omegas[band.omegas.len() - 1];
        // On the source itself the field is infinite.
        let separation_m = antennas.separation_m.max(0.1 * LIGHT_M_PER_NS / highest.re);
        let (depth, width) = (DEPTH / separation_m, WINDOW / separation_m);
        let fade = 1.2 * ground.soil.wavenumber(highest).re + 3.2 * width;
        let mut window = 1.0;
        let mut nodes = Vec::new();
        // The nodes are even far out, and crowd geometrically towards 0 for the low frequencies.
        let first = (0.01 * band.omegas[0].re / LIGHT_M_PER_NS / depth).ln().min(0.0) - 4.0;
        for place in (0..).map(|index| first + SPACING * f64::from(index)) {
            let along = depth * (place.max(0.0) + (-place.abs()).exp().ln_1p());
            if along > fade + 3.5 * width {
                break;
            }
            let step = SPACING * depth / (1.0 + (-place).exp());
            window -= step * (-((along - fade) / width).powi(2)).exp() / (width * PI.sqrt());
            let sunk = (along / depth).tanh();
            let k = Complex::new(along, -depth * sunk);
            let weight = window * step * Complex::new(1.0, sunk * sunk - 1.0);
            let [parallel, other] = if antennas.are_points {
                let j = bessel_j(k * separation_m, 3);
                [j[0] - j[2], j[0] + j[2]].map(|angular| angular * k / (2.0 * PI))
            } else {
                [(k * separation_m).cos() * 2.0 / PI, Complex::ZERO]
            };
            nodes.push([k * k, weight * parallel, weight * other]);
        }
        Self { nodes }
    }

    /// The direct wave at each frequency, on the scale of the echoes.
    pub fn direct_wave(&self, band: &Band, ground: Ground) -> Vec<Complex> {
        let at = |&omega: &Complex| {
            let air = (omega / LIGHT_M_PER_NS).powi(2);
            let soil = ground.soil.wavenumber_squared(omega);
            let term = |&[square, parallel, other]: &[Complex; 3]| {
                let (air_z, soil_z) = (decaying_root(air - square), decaying_root(soil - square));
                let round_trip = if ground.height_m > 0.0 {
                    turn(2.0 * ground.height_m * air_z)
                } else {
                    Complex::ONE
                };
                let reflected = |a: Complex, b: Complex| 1.0 + round_trip * (a - b) / (a + b);
                let mut sum = parallel * reflected(air_z, soil_z) / air_z;
                if other != Complex::ZERO {
                    sum += other * reflected(air * soil_z, soil * air_z) * air_z / air;
                }
                sum
            };
            self.nodes.iter().map(term).sum()
        };
        band.omegas.iter().map(at).collect()
    }
}
