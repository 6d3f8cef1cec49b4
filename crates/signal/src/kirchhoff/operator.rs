//! Where each point's hyperbola runs, and the plain sum along it.

use std::f32::consts::{FRAC_PI_4, TAU};

use echolith_core::positive;
use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayViewMut2, Zip};
use rustfft::num_complex::Complex32;

use super::Kirchhoff;
use crate::error::{Result, require};
use crate::fft::filter_traces;

/// The share of the dip limit, and of the aperture, over which weights fade to 0.
const FADE: f64 = 0.2;

/// One point's hyperbola. With `u` the square of offset times `slowness`, the squared time is
/// `down² + u - u² / (bend[0] + bend[1] u)`: rays bend in layers, and so arrive early.
#[derive(Clone, Copy)]
pub(super) struct Point {
    /// The time straight down and back.
    down: f32,
    /// Samples per metre of offset, at the RMS velocity.
    slowness: f32,
    bend: [f32; 2],
}

/// The hyperbolas of one trace's samples. Times are in samples after time zero.
pub(crate) struct Operator {
    /// The samples above the ground, which are left as they are.
    pub(super) above: usize,
    /// The share of each sample that is left as it is.
    pub(super) kept: Vec<f32>,
    /// One for each later sample.
    pub(super) points: Vec<Point>,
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
    /// The bend makes the curve pass through the times of two traced rays.
    fn point(&self, down_ns: f64) -> Point {
        let (interval_ns, depth_m) = (self.time.interval_ns(), self.velocity.depth_m(down_ns));
        let (down, slowness) =
            (down_ns / interval_ns, 2.0 / self.velocity.rms_m_per_ns(down_ns) / interval_ns);
        let [(near, near_ratio), (far, far_ratio)] =
            [0.9 * depth_m, 2.2 * depth_m].map(|offset_m| {
                let (u, time) = (
                    (offset_m * slowness).powi(2),
                    self.velocity.time_ns(depth_m, 2.0 * offset_m) / interval_ns,
                );
                (u, u * u / (down * down + u - time * time).max(1e-9 * u))
            });
        let slope = ((far_ratio - near_ratio) / (far - near)).max(1.0);
        let bend = [(near_ratio - slope * near).max(1e-3) as f32, slope as f32];
        Point { down: down as f32, slowness: slowness as f32, bend }
    }

    pub(crate) fn operator(&self, len: usize) -> Result<Operator> {
        require((1.0..=90.0).contains(&self.max_dip_deg), "max_dip_deg must be 1 to 90")?;
        require(self.aperture_m > 0.0, "aperture_m must be above 0")?;
        positive("the number of samples", len as f64)?;
        let interval_ns = self.time.interval_ns();
        let start = self.time.start_ns() / interval_ns;
        let point = |sample: usize| {
            let apex_ns = self.time.at(sample as f64);
            let depth_m = self.velocity.reflector_depth_m(apex_ns, self.separation_m)?;
            Some(self.point(self.velocity.time_ns(depth_m, 0.0)))
        };
        let mut points: Vec<Point> = (0..len).rev().map_while(point).collect();
        points.reverse();
        let fastest = self.velocity.velocities().fold(0.0, f64::max);
        let cosine = |share: f64| (share * self.max_dip_deg).to_radians().cos() as f32;
        let widest_m = (start + len as f64).max(0.0) * interval_ns * fastest / 2.0;
        let above = len - points.len();
        let kept = |sample: usize| {
            let below_ns =
                sample.checked_sub(above).map_or(0.0, |k| f64::from(points[k].down) * interval_ns);
            if below_ns > 0.0 && below_ns >= self.blend_ns {
                0.0
            } else {
                1.0 - (below_ns / self.blend_ns).max(0.0).powi(2) as f32
            }
        };
        Ok(Operator {
            above,
            kept: (0..len).map(kept).collect(),
            points,
            start: start as f32,
            last: (len - 1) as f32,
            half_separation_m: (self.separation_m / 2.0) as f32,
            climb: (2.0 / self.velocity.rms_m_per_ns(0.0) / interval_ns) as f32,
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
    pub(super) fn tap(
        &self,
        Point { down, slowness, bend }: Point,
        offset_m: f32,
        rise_m: f32,
        width_m: f32,
    ) -> [f32; 2] {
        let down = down + rise_m * self.climb;
        let leg = |offset_m: f32| {
            let u = (offset_m * slowness).powi(2);
            (down * down + u - u * u / (bend[0] + bend[1] * u)).sqrt()
        };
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
            for ((out, kept), sum) in out.iter_mut().zip(&self.kept).skip(self.above).zip(sums) {
                *out = kept * *out + (1.0 - kept) * sum;
            }
        });
    }
}

/// Summing along a line integrates by half; this half derivative undoes that.
pub(super) fn sharpened(samples: &ArrayViewMut2<f32>) -> Array2<f32> {
    let mut copy = Array2::zeros(samples.dim());
    Zip::from(copy.rows_mut()).and(samples.rows()).par_for_each(|mut to, from| to.assign(&from));
    let turn = Complex32::from_polar(1.0, -FRAC_PI_4);
    filter_traces(copy.view_mut(), |radians| turn * radians.sqrt());
    copy
}
