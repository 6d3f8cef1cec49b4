//! The way to the cylinder's axis and back, which does not depend on what the cylinder is.

use std::f64::consts::{PI, TAU};

use echolith_core::LIGHT_M_PER_NS;
use ndarray::{Array2, Axis};

use super::waves::{Expansion, Lane, Parity, Waves};
use super::{Antennas, Band, Body, Complex, Ground, Spectra, alternate};

/// Plane waves that arrive this many nepers weaker are left out.
const DECAY: f64 = 8.0;

/// How finely the sums are taken. Nearby models share one, so that their differences are smooth.
#[derive(Debug, Clone)]
pub(crate) struct Sampling {
    /// Even steps in wavenumber repeat the antenna along the line. The copies must be this far
    /// away for their echoes to miss the window.
    pub(super) clearance_m: f64,
    pub(super) step: f64,
    pub(super) waves: Vec<usize>,
    /// For each frequency, how many orders matter, from 0.
    pub orders: Vec<usize>,
}

/// For each frequency, `[order, trace]`: the echo if that order, with its negative, came back whole.
pub(crate) struct Paths(pub Vec<Array2<Complex>>);

impl Sampling {
    pub fn new(band: &Band, antennas: Antennas, ground: Ground, body: Body) -> Self {
        let velocity = ground.soil.velocity();
        let lead_ns = ground.height_m / LIGHT_M_PER_NS + (body.depth_m - body.radius_m) / velocity;
        let spare_ns = (band.end_ns - 2.0 * lead_ns).max((band.end_ns - band.start_ns) / 2.0);
        let spare_m = LIGHT_M_PER_NS * spare_ns;
        let below_m = ground.height_m + body.depth_m * velocity / LIGHT_M_PER_NS;
        let clearance_m = (spare_m * (spare_m + 2.0 * below_m)).sqrt();
        let farthest_m =
            antennas.offsets_m(body.x_m).iter().fold(0.0, |far, offset| offset.abs().max(far));
        let step = TAU / (farthest_m + clearance_m);
        let wavenumbers = || band.omegas.iter().map(|&omega| ground.soil.wavenumber(omega));
        Self {
            clearance_m,
            step,
            waves: wavenumbers().map(|k| waves_needed(k * k, body.depth_m, step)).collect(),
            orders: wavenumbers().map(|k| orders_needed(k.norm() * body.radius_m)).collect(),
        }
    }

    pub(super) fn lanes(&self, band: &Band, ground: Ground) -> Vec<Lane> {
        let lane = |(index, &omega): (usize, &Complex)| Lane {
            air: (omega / LIGHT_M_PER_NS).powi(2),
            soil: ground.soil.wavenumber_squared(omega),
            along: 0.0,
            waves: self.waves[index],
            orders: self.orders[index],
        };
        band.omegas.iter().enumerate().map(lane).collect()
    }

    pub(super) fn waves_at(&self, offsets_m: &[f64]) -> Waves {
        Waves::new(self.step, self.waves.iter().copied().max().unwrap_or(0), offsets_m)
    }

    /// A line source's field round the body's axis, from each transmitter and then each receiver.
    pub(super) fn incident(
        &self,
        band: &Band,
        antennas: Antennas,
        ground: Ground,
        body: Body,
    ) -> Expansion {
        self.waves_at(&antennas.offsets_m(body.x_m)).expand(
            &self.lanes(band, ground),
            Parity::Even,
            |lane, ray| 2.0 * ray.descent(lane, ground, body.depth_m) / (ray.air_z + ray.soil_z),
        )
    }
}

pub(super) fn waves_needed(wavenumber_squared: Complex, depth_m: f64, step: f64) -> usize {
    ((wavenumber_squared.re + (DECAY / depth_m).powi(2)).max(0.0).sqrt() / step) as usize + 1
}

/// For a cylinder whose circumference is `size` wavelengths.
pub(super) fn orders_needed(size: f64) -> usize {
    (size + 2.0 * size.cbrt() + 1.5) as usize
}

impl Paths {
    pub fn new(
        band: &Band,
        sampling: &Sampling,
        antennas: Antennas,
        ground: Ground,
        body: Body,
    ) -> Self {
        let incident = sampling.incident(band, antennas, ground, body);
        let spreading = Spreading::new(antennas, ground, [body; 2], 0.0);
        let traces = antennas.midpoints_m.len();
        let at = |(lane, (&orders, &omega)): (usize, (&usize, &Complex))| {
            let mut paths = Vec::with_capacity(orders * traces);
            let common = spreading.of_frequency(omega);
            for order in 0..orders {
                let common =
                    common * alternate(order as isize) * if order == 0 { 0.5 } else { 1.0 };
                let pairs = incident.pairs(lane, order);
                paths.extend(pairs.clone().zip(pairs.skip(traces)).zip(&spreading.of_trace).map(
                    |((down, up), spread)| (down[0] * up[1] + down[1] * up[0]) * common * spread,
                ));
            }
            Array2::from_shape_vec((orders, traces), paths).expect("each order has every trace")
        };
        Self(sampling.orders.iter().zip(&band.omegas).enumerate().map(at).collect())
    }

    /// The echo of a body that returns each order by `responses`.
    pub fn echo(&self, responses: &[Vec<Complex>]) -> Spectra {
        let mut echo = Spectra::zeros((self.0.len(), self.0[0].ncols()));
        for ((mut sum, paths), responses) in echo.axis_iter_mut(Axis(0)).zip(&self.0).zip(responses)
        {
            paths
                .rows()
                .into_iter()
                .zip(responses)
                .for_each(|(path, &response)| sum.scaled_add(response, &path));
        }
        echo
    }
}

/// What turns a line source's echo into a dipole's: the stationary-phase value of the integral
/// along the cylinder.
pub(super) struct Spreading {
    are_points: bool,
    pub of_trace: Vec<f64>,
}

impl Spreading {
    /// For a wave that goes down to one body, on through `between_m` of soil, and up from another.
    pub fn new(
        antennas: Antennas,
        ground: Ground,
        [first, last]: [Body; 2],
        between_m: f64,
    ) -> Self {
        let traces = antennas.midpoints_m.len();
        let index = ground.soil.permittivity.sqrt();
        // The distance at which air would spread the wave as much, exact in either medium alone.
        let leg_m = |body: Body, offset_m: f64| {
            let down_m = ground.height_m + body.depth_m / index;
            down_m.hypot(offset_m * (ground.height_m + body.depth_m / (index * index)) / down_m)
        };
        let (down, up) = (antennas.offsets_m(first.x_m), antennas.offsets_m(last.x_m));
        let spread = |trace: usize| {
            let length_m =
                leg_m(first, down[trace]) + between_m / index + leg_m(last, up[traces + trace]);
            if antennas.are_points { length_m.sqrt().recip() } else { 1.0 }
        };
        Self { are_points: antennas.are_points, of_trace: (0..traces).map(spread).collect() }
    }

    pub fn of_frequency(&self, omega: Complex) -> Complex {
        if self.are_points {
            (omega / Complex::new(0.0, 2.0 * PI * LIGHT_M_PER_NS)).sqrt()
        } else {
            Complex::ONE
        }
    }
}
