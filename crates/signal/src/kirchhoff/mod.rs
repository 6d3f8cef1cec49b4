//! Kirchhoff migration: each point becomes the weighted sum along its own hyperbola.

mod even;

use std::f32::consts::{FRAC_PI_4, TAU};

use echolith_core::{TimeAxis, VelocityModel, positive};
use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayViewMut2, Zip};
use rustfft::num_complex::Complex32;

pub(crate) use self::even::Stencil;
use crate::error::{Result, require};
use crate::fft::filter_traces;

/// The share of the dip limit, and of the aperture, over which weights fade to 0.
const FADE: f64 = 0.2;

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
}

/// The hyperbolas of one trace's samples. Times are in samples after time zero.
pub(crate) struct Operator {
    /// The samples above the ground, which are left as they are.
    above: usize,
    /// For each later sample, the time straight down and back, and the samples per metre of offset.
    points: Vec<[f32; 2]>,
    start: f32,
    last: f32,
    half_separation_m: f32,
    /// Samples per metre of elevation.
    climb: f32,
    least_cosine: f32,
    cosine_fade: f32,
    half_aperture_m: f32,
    /// No trace further off has any weight.
    pub reach_m: f64,
}

impl Kirchhoff {
    /// The usual limit on dips.
    pub const MAX_DIP_DEG: f64 = 70.0;

    /// With coincident antennas, the usual limit on dips, and none on the aperture.
    pub fn new(time: TimeAxis, velocity: impl Into<VelocityModel>) -> Self {
        let (velocity, max_dip_deg) = (velocity.into(), Self::MAX_DIP_DEG);
        Self { time, velocity, separation_m: 0.0, max_dip_deg, aperture_m: f64::INFINITY }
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

    pub(crate) fn operator(&self, len: usize) -> Result<Operator> {
        require((1.0..=90.0).contains(&self.max_dip_deg), "max_dip_deg must be 1 to 90")?;
        require(self.aperture_m > 0.0, "aperture_m must be above 0")?;
        positive("the number of samples", len as f64)?;
        let interval_ns = self.time.interval_ns();
        let start = self.time.start_ns() / interval_ns;
        let slowness = |time_ns| 2.0 / self.velocity.rms_m_per_ns(time_ns) / interval_ns;
        let point = |sample: usize| {
            let (apex, slowness) = (start + sample as f64, slowness(self.time.at(sample as f64)));
            let across = slowness * self.separation_m.abs() / 2.0;
            (apex > across)
                .then(|| [(apex.powi(2) - across.powi(2)).sqrt() as f32, slowness as f32])
        };
        let mut points: Vec<[f32; 2]> = (0..len).rev().map_while(point).collect();
        points.reverse();
        let least_slowness = points.iter().fold(f32::INFINITY, |least, point| least.min(point[1]));
        let cosine = |share: f64| (share * self.max_dip_deg).to_radians().cos() as f32;
        let widest_m = (start + len as f64).max(0.0) / f64::from(least_slowness);
        Ok(Operator {
            above: len - points.len(),
            points,
            start: start as f32,
            last: (len - 1) as f32,
            half_separation_m: (self.separation_m / 2.0) as f32,
            climb: slowness(0.0) as f32,
            least_cosine: cosine(1.0),
            cosine_fade: 1.0 / (cosine(1.0 - FADE) - cosine(1.0)),
            half_aperture_m: (self.aperture_m / 2.0).min(1e9) as f32,
            reach_m: (widest_m * self.max_dip_deg.to_radians().sin()).min(self.aperture_m / 2.0),
        })
    }
}

impl Operator {
    /// The fractional sample and the weight with which a trace adds to a point. The trace lies
    /// `offset_m` along and `rise_m` up from the point's own, and stands for `width_m` of the line.
    #[inline(always)]
    fn tap(
        &self,
        [down, slowness]: [f32; 2],
        offset_m: f32,
        rise_m: f32,
        width_m: f32,
    ) -> [f32; 2] {
        let down = down + rise_m * self.climb;
        let leg = |offset_m: f32| (down * down + (offset_m * slowness).powi(2)).sqrt();
        let time =
            0.5 * (leg(offset_m - self.half_separation_m) + leg(offset_m + self.half_separation_m));
        let cosine = down / (leg(offset_m) + 1e-6);
        let fade = ((cosine - self.least_cosine) * self.cosine_fade)
            .min((1.0 - offset_m / self.half_aperture_m) / FADE as f32)
            .clamp(0.0, 1.0);
        // These weights leave a plane reflector its amplitude.
        let width = width_m * slowness;
        let weight = fade * fade * (3.0 - 2.0 * fade) * cosine * width
            / (TAU * time.max(width).max(1.0)).sqrt();
        let sample = time - self.start;
        if sample >= 0.0 && sample < self.last { [sample, weight] } else { [0.0; 2] }
    }

    pub fn apply_on(
        &self,
        mut samples: ArrayViewMut2<f32>,
        positions_m: &[f64],
        elevations_m: &[f64],
    ) {
        let (sharpened, level) = (sharpened(&samples), Level::new());
        let last = positions_m.len().saturating_sub(1);
        Zip::indexed(samples.rows_mut()).par_for_each(|trace, mut out| {
            let mut sums = vec![0.0; self.points.len()];
            let mut taps = vec![[0.0; 2]; self.points.len()];
            let first = positions_m.partition_point(|x| *x < positions_m[trace] - self.reach_m);
            let end = positions_m.partition_point(|x| *x <= positions_m[trace] + self.reach_m);
            for other in first..end {
                let offset_m = (positions_m[other] - positions_m[trace]).abs() as f32;
                let rise_m = (elevations_m[other] - elevations_m[trace]) as f32;
                let (before, after) = (other.saturating_sub(1), last.min(other + 1));
                let width_m =
                    (positions_m[after] - positions_m[before]) / (after - before).max(1) as f64;
                dispatch!(level, _ => for (tap, &point) in taps.iter_mut().zip(&self.points) {
                    *tap = self.tap(point, offset_m, rise_m, width_m as f32);
                });
                let source = sharpened.row(other).to_slice().expect("traces are contiguous");
                for (sum, &[sample, weight]) in sums.iter_mut().zip(&taps) {
                    if weight != 0.0 {
                        let at = sample as u32;
                        let (early, late) = (source[at as usize], source[at as usize + 1]);
                        *sum += weight * (early + (sample - at as f32) * (late - early));
                    }
                }
            }
            out.iter_mut().skip(self.above).zip(sums).for_each(|(out, sum)| *out = sum);
        });
    }
}

/// Summing along a line integrates by half; this half derivative undoes that.
fn sharpened(samples: &ArrayViewMut2<f32>) -> Array2<f32> {
    let mut copy = Array2::zeros(samples.dim());
    Zip::from(copy.rows_mut()).and(samples.rows()).par_for_each(|mut to, from| to.assign(&from));
    let turn = Complex32::from_polar(1.0, -FRAC_PI_4);
    filter_traces(copy.view_mut(), |radians| turn * radians.sqrt());
    copy
}
