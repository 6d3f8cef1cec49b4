//! Kirchhoff migration: each point becomes the weighted sum along its own hyperbola.

mod even;
mod operator;

use echolith_core::{TimeAxis, VelocityModel, require};
use ndarray::ArrayViewMut2;

pub(crate) use self::even::Stencil;
use crate::error::Result;

/// Migration through layers, for any positions and elevations. The time axis is kept: a point
/// comes to rest at the apex of its hyperbola.
///
/// ```
/// use echolith_core::{TimeAxis, Velocity, ndarray::Array2};
///
/// // The hyperbola of a point 0.5 m below trace 60, at 0.1 m/ns.
/// let mut samples = Array2::from_shape_fn((128, 256), |(trace, k)| {
///     let late = 0.1 * k as f32 - 20.0 * (0.02 * (trace as f32 - 60.0)).hypot(0.5);
///     (3.0 * late).cos() * (-late * late).exp()
/// });
/// let kirchhoff = echolith_signal::Kirchhoff::new(TimeAxis::new(0.0, 0.1)?, Velocity::new(0.1)?);
/// kirchhoff.apply(samples.view_mut(), 0.02)?;
/// echolith_signal::envelope(samples.view_mut());
/// assert!(samples.iter().all(|&value| value <= samples[[60, 100]]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Kirchhoff {
    /// The time of each sample, with time zero at 0.
    pub time: TimeAxis,
    /// The ground, whose layers follow its surface.
    pub velocity: VelocityModel,
    /// From transmitter to receiver, along the line.
    pub separation_m: f64,
    /// The steepest reflector that is imaged.
    pub max_dip_deg: f64,
    /// The full width of line that is summed.
    pub aperture_m: f64,
    /// Over this time below the surface, the recording fades into the image. Hyperbolas there are
    /// too small to sum, so half a period avoids a seam.
    pub blend_ns: f64,
}

impl Kirchhoff {
    /// The usual limit on dips.
    pub const MAX_DIP_DEG: f64 = 70.0;

    /// With coincident antennas, the usual limit on dips, and none on the aperture.
    pub fn new(time: TimeAxis, velocity: impl Into<VelocityModel>) -> Self {
        let (velocity, max_dip_deg) = (velocity.into(), Self::MAX_DIP_DEG);
        Self {
            time,
            velocity,
            separation_m: 0.0,
            max_dip_deg,
            aperture_m: f64::INFINITY,
            blend_ns: 0.0,
        }
    }

    /// Migrates evenly spaced traces on level ground, in place.
    pub fn apply(&self, samples: ArrayViewMut2<f32>, spacing_m: f64) -> Result<()> {
        let operator = self.operator(samples.ncols())?;
        Stencil::new(&operator, spacing_m, samples.nrows())?.apply(samples);
        Ok(())
    }

    /// Migrates traces at rising `positions_m` and any `elevations_m`, in place.
    pub fn apply_on(
        &self,
        samples: ArrayViewMut2<f32>,
        positions_m: &[f64],
        elevations_m: &[f64],
    ) -> Result<()> {
        let fits = |values: &[f64]| {
            values.len() == samples.nrows() && values.iter().all(|m| m.is_finite())
        };
        require(
            fits(positions_m) && fits(elevations_m) && positions_m.is_sorted(),
            "each trace needs an elevation and a position, and positions must rise",
        )?;
        self.operator(samples.ncols())?.apply_on(samples, positions_m, elevations_m);
        Ok(())
    }
}
