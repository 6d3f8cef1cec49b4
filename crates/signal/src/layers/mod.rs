//! Following the boundaries of layers along a line, and measuring what lies between them.

mod path;

use echolith_core::statistics::median;
use echolith_core::{LIGHT_M_PER_NS, Radargram, Velocity, VelocityModel, Warning, positive};
use ndarray::{Array2, Zip, s};
use rayon::prelude::*;
use serde::Serialize;

use crate::echoes::{Echoes, peak_near};
use crate::error::{Error, Result, require};
use crate::{Complex32, DirectWave};

const MAX_LAYERS: usize = 16;

/// Finds the bottoms of the top layers, such as ballast and sub-ballast, in every trace.
#[derive(Debug, Clone, Default)]
pub struct LayerTracker {
    /// The wave speed in each layer, from the top. One boundary is tracked for each.
    pub velocities: Vec<Velocity>,
    /// When each boundary's echo comes at the start of the line, on its time axis. If empty, the
    /// strongest echoes that run along the line are taken.
    pub start_times_ns: Vec<f64>,
    /// The antenna is off the ground, so the surface is tracked too. A known height says the same.
    pub air_launched: bool,
    /// The length of line that is averaged against sleepers and stones. Default: four wavelengths.
    pub smoothing_m: Option<f64>,
}

/// What a [`LayerTracker`] found. Each list has a value per trace, `None` where the echo is lost.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Layers {
    /// When the pulse left the transmitter, on the line's time axis.
    pub time_zero_ns: f64,
    /// When the echo of the surface peaks; empty for an antenna on the ground.
    pub surface_ns: Vec<Option<f64>>,
    /// From the top.
    pub layers: Vec<Layer>,
    /// What limits these results.
    pub warnings: Vec<Warning>,
}

/// One layer along a line.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Layer {
    /// The wave speed that its thickness rests on.
    pub velocity_m_per_ns: f64,
    /// When the echo of its bottom peaks, on the line's time axis.
    pub time_ns: Vec<Option<f64>>,
    /// The depth of its bottom below the surface.
    pub depth_m: Vec<Option<f64>>,
    /// Its thickness.
    pub thickness_m: Vec<Option<f64>>,
}

impl LayerTracker {
    /// Tracks the layers of a line that still has its background.
    pub fn track(&self, line: &Radargram) -> Result<Layers> {
        let count = self.velocities.len();
        require(
            (1..=MAX_LAYERS).contains(&count),
            &format!("give a velocity for each of 1 to {MAX_LAYERS} layers"),
        )?;
        require(
            [0, count].contains(&self.start_times_ns.len())
                && self.start_times_ns.is_sorted_by(|a, b| a < b),
            "give a rising start time for each layer, or none",
        )?;
        require(
            line.depth.is_none() && !line.line.is_gather,
            "layers are tracked on a profile in time",
        )?;
        let echoes = Echoes::new(line)?;
        let mhz = 1000.0 / echoes.period_ns;
        let time_zero_ns =
            line.time_zero_ns.or_else(|| Some(DirectWave::pick(line, mhz)?.time_zero_ns));
        let time_zero_ns = time_zero_ns.ok_or(Error::Unknown {
            what: "with no direct wave to pick, time zero",
            option: "--time-zero",
        })?;
        let mut warnings = Vec::new();
        if line.history.iter().any(|entry| matches!(&*entry.step, "background" | "svd")) {
            warnings.push(Warning(
                "the background was removed, and level layers went with it; use the recording"
                    .into(),
            ));
        }
        let (separation_m, time) = (line.antenna.separation_m.unwrap_or(0.0), echoes.time);
        let period = Echoes::PERIOD as f64;
        let after_zero = |ns: f64| time.sample_at(time_zero_ns + ns);
        let traces = line.traces();

        // The direct wave is the first event that later ones must keep clear of.
        let height_m = line.antenna.height_m.filter(|&height_m| height_m > 0.0);
        let is_aloft = self.air_launched || height_m.is_some();
        let direct = if is_aloft { LIGHT_M_PER_NS } else { self.velocities[0].m_per_ns() };
        let mut top = vec![after_zero(separation_m / direct); traces];
        let mut surface_ns = Vec::new();
        if is_aloft {
            let expected =
                height_m.map(|m| after_zero((2.0 * m).hypot(separation_m) / LIGHT_M_PER_NS));
            top = surface(&echoes, top[0], expected)?;
            surface_ns = top.iter().map(|&sample| Some(time.at(sample))).collect();
        }
        let sigma = self.smoothing_traces(line, echoes.period_ns)? / 4.0;
        let (envelope, shifts) = flattened(&echoes, &top, sigma);
        let level = top[0] - shifts[0];
        let seeds: Vec<f64> =
            self.start_times_ns.iter().map(|&ns| time.sample_at(ns) - shifts[0]).collect();
        let paths =
            path::boundaries(&envelope, level, level + 1.25 * period, count, &seeds, sigma)?;

        let mut layers: Vec<Layer> = Vec::new();
        for (number, (path, velocity)) in (1..).zip(paths.iter().zip(&self.velocities)) {
            let time_ns: Vec<Option<f64>> = path
                .iter()
                .zip(&shifts)
                .map(|(sample, shift)| Some(time.at((*sample)? + shift)))
                .collect();
            let depth_m = |trace: usize| {
                let air_ns =
                    surface_ns.get(trace).map_or(Some(time_zero_ns), |ns| *ns)? - time_zero_ns;
                let height_m =
                    ((air_ns * LIGHT_M_PER_NS).powi(2) - separation_m.powi(2)).max(0.0).sqrt()
                        / 2.0;
                let velocities: Vec<f64> =
                    self.velocities[..number].iter().map(|v| v.m_per_ns()).collect();
                let depths_m: Vec<f64> =
                    layers.iter().map(|layer| layer.depth_m[trace]).collect::<Option<_>>()?;
                let ground =
                    VelocityModel::layered(&velocities, &depths_m).ok()?.under_air(height_m);
                let depth_m = ground
                    .reflector_depth_m(time_ns[trace]? - time_zero_ns, separation_m)?
                    - height_m;
                let thickness_m = depth_m - depths_m.last().unwrap_or(&0.0);
                (thickness_m > 0.0).then_some((depth_m, thickness_m))
            };
            let (depth_m, thickness_m) =
                (0..traces).into_par_iter().map(|trace| depth_m(trace).unzip()).unzip();
            let lost = time_ns.iter().filter(|time_ns| time_ns.is_none()).count();
            if 10 * lost > traces {
                warnings.push(Warning(format!(
                    "the bottom of layer {number} is lost in {lost} of {traces} traces"
                )));
            }
            layers.push(Layer {
                velocity_m_per_ns: velocity.m_per_ns(),
                time_ns,
                depth_m,
                thickness_m,
            });
        }
        Ok(Layers { time_zero_ns, surface_ns, layers, warnings })
    }

    fn smoothing_traces(&self, line: &Radargram, period_ns: f64) -> Result<f64> {
        let unknown = Error::Unknown { what: "the trace spacing", option: "--trace-spacing" };
        Ok(match (self.smoothing_m, line.line.spacing_m) {
            (Some(metres), spacing_m) => {
                positive("the smoothing length", metres)? / spacing_m.ok_or(unknown)?
            }
            (None, Some(spacing_m)) => {
                (4.0 * self.velocities[0].m_per_ns() * period_ns / spacing_m).max(4.0)
            }
            (None, None) => 16.0,
        })
    }
}

/// The sample at which the surface's echo peaks in each trace.
fn surface(echoes: &Echoes, direct: f64, expected: Option<f64>) -> Result<Vec<f64>> {
    let envelope = echoes.analytic.mapv(Complex32::norm);
    let clear = (direct + 1.25 * Echoes::PERIOD as f64) as usize;
    let allowed = match expected {
        Some(sample) if sample < clear as f64 => return Ok(vec![sample; envelope.nrows()]),
        Some(sample) => {
            clear.max((sample as usize).saturating_sub(2 * Echoes::PERIOD))
                ..sample as usize + 2 * Echoes::PERIOD
        }
        None => clear..usize::MAX,
    };
    let score = Array2::from_shape_fn(envelope.dim(), |at| {
        if allowed.contains(&at.1) { envelope[at] } else { 0.0 }
    });
    let path = path::best(&score, None, 1.0);
    let refined = path
        .iter()
        .zip(envelope.rows())
        .map(|(&near, trace)| peak_near(trace, near, Echoes::PERIOD / 3));
    let refined: Vec<Option<f64>> = refined.collect();
    require(
        2 * refined.iter().flatten().count() > path.len(),
        "no echo of the surface follows the direct wave",
    )?;
    Ok(refined.iter().zip(path).map(|(peak, near)| peak.unwrap_or(near as f64)).collect())
}

/// The envelope after the traces are lined up on `top` and averaged along the line, and the samples
/// by which each was moved up.
fn flattened(echoes: &Echoes, top: &[f64], sigma: f64) -> (Array2<f32>, Vec<f64>) {
    let usual = median(top.iter().copied()).unwrap_or(0.0);
    let shifts: Vec<f64> = top.iter().map(|sample| sample - usual).collect();
    let moved = Array2::from_shape_fn(echoes.analytic.dim(), |(trace, sample)| {
        crate::echoes::value_at(echoes.analytic.slice(s![trace, ..]), sample as f64 + shifts[trace])
            .unwrap_or_default()
    });
    let [re, im] = [moved.mapv(|value| value.re), moved.mapv(|value| value.im)].map(|mut part| {
        crate::gaussian(part.view_mut(), sigma, 0.0);
        part
    });
    (Zip::from(&re).and(&im).map_collect(|re, im| re.hypot(*im)), shifts)
}
