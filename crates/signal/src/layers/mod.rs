//! Following the boundaries of layers along a line, and measuring what lies between them.

mod path;
mod thickness;
mod timing;

use echolith_core::statistics::{at_fraction, median};
use echolith_core::{
    LIGHT_M_PER_NS, Radargram, Setting, SettingError, Velocity, Warning, WarningKind, positive,
    require,
};
use ndarray::Array2;
use serde::Serialize;

use crate::echoes::{Echoes, peak_near, value_at};
use crate::error::Result;
use crate::{Complex32, DirectWave};

const MAX_LAYERS: usize = 16;
/// The samples after a strong event in which no other can be told from it.
const CLEARANCE: f64 = 1.25 * Echoes::PERIOD as f64;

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
    #[serde(flatten, serialize_with = "Warning::serialize_all")]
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
        let (separation_m, time) = (line.antenna.separation_m.unwrap_or(0.0), echoes.time);
        let height_m = line.antenna.height_m.filter(|&height_m| height_m > 0.0);
        let is_aloft = self.air_launched || height_m.is_some();
        let air_ns = separation_m / LIGHT_M_PER_NS;
        let direct_ns =
            if is_aloft { air_ns } else { separation_m / self.velocities[0].m_per_ns() };
        // Close together, the waves through air and ground make one that peaks midway between them.
        let lag_ns =
            Some(direct_ns - air_ns).filter(|&ns| ns < 0.7 * echoes.period_ns).unwrap_or(0.0) / 2.0;
        let picked =
            || Some(DirectWave::pick(line, 1000.0 / echoes.period_ns)?.peak_ns - air_ns - lag_ns);
        let unknown = SettingError::needs(
            Setting::TimeZero,
            "with no direct wave to pick, time zero is unknown",
        );
        let time_zero_ns = line.time_zero_ns.or_else(picked).ok_or(unknown)?;
        let mut found = Layers {
            time_zero_ns,
            surface_ns: Vec::new(),
            layers: Vec::new(),
            warnings: Vec::new(),
        };
        if line.state.is_background_removed {
            found.warnings.push(Warning::new(
                WarningKind::Processed,
                "the background was removed, and level layers went with it; use the recording",
            ));
        }

        let mut top = vec![time.sample_at(time_zero_ns + direct_ns); line.traces()];
        if is_aloft {
            let expected_ns =
                height_m.map(|m| time_zero_ns + (2.0 * m).hypot(separation_m) / LIGHT_M_PER_NS);
            top = surface(&echoes, top[0], expected_ns.map(|ns| time.sample_at(ns)))?;
            found.surface_ns = top.iter().map(|&sample| Some(time.at(sample))).collect();
        }
        let sigma =
            (self.smoothing_traces(line, echoes.period_ns)? / 4.0).clamp(0.5, line.traces() as f64);
        for (number, (time_ns, &velocity)) in
            (1..).zip(self.boundaries(&echoes, &top, sigma)?.into_iter().zip(&self.velocities))
        {
            let lost = time_ns.iter().filter(|time_ns| time_ns.is_none()).count();
            if 10 * lost > time_ns.len() {
                found.warnings.push(Warning::new(
                    WarningKind::TooLittleSignal,
                    format!(
                        "the bottom of layer {number} is lost in {lost} of {} traces",
                        time_ns.len()
                    ),
                ));
            }
            found.push(velocity, time_ns, separation_m);
        }
        Ok(found)
    }

    /// The time of each boundary in each trace, below the event at the samples `top`.
    fn boundaries(
        &self,
        echoes: &Echoes,
        top: &[f64],
        sigma: f64,
    ) -> Result<Vec<Vec<Option<f64>>>> {
        // Lining the traces up on the surface takes out the antenna's sway.
        let (level, (traces, len)) =
            (median(top.iter().copied()).unwrap_or(0.0), echoes.analytic.dim());
        let lined_up = Array2::from_shape_fn((traces, len), |(trace, sample)| {
            value_at(echoes.analytic.row(trace), sample as f64 + top[trace] - level)
                .unwrap_or_default()
        });
        let seeds: Vec<f64> = self
            .start_times_ns
            .iter()
            .map(|&ns| echoes.time.sample_at(ns) + level - top[0])
            .collect();
        let clear = level + CLEARANCE;
        require(
            clear + (Echoes::PERIOD as f64) < len as f64,
            "the traces end before any layer could show",
        )?;
        require(
            seeds.iter().all(|seed| (0.0..len as f64).contains(seed)),
            &format!(
                "start times must lie within the traces, which end at {:.1} ns",
                echoes.time.at(len as f64)
            ),
        )?;

        let step = (sigma / 4.0).round().max(1.0);
        let envelope = path::steered_envelope(&lined_up, sigma, step as usize);
        let timed = |path: Vec<usize>| {
            let is_seen = path::is_seen(&envelope, &path);
            // A path that was not asked for and is seldom on an echo has only strung clutter together.
            if seeds.is_empty() && 4 * is_seen.iter().filter(|&&seen| seen).count() < path.len() {
                return vec![None; traces];
            }
            let rough = |trace: usize| {
                at_fraction(path.len(), trace as f64 / step, |column| path[column] as f64)
            };
            let fine =
                timing::refined(&lined_up, &Vec::from_iter((0..traces).filter_map(rough)), sigma);
            let time_ns = |trace: usize| {
                is_seen[trace / step as usize]
                    .then(|| echoes.time.at(fine[trace] + top[trace] - level))
            };
            (0..traces).map(time_ns).collect()
        };
        Ok(path::boundaries(&envelope, [level, clear], self.velocities.len(), &seeds)
            .into_iter()
            .map(timed)
            .collect())
    }

    fn smoothing_traces(&self, line: &Radargram, period_ns: f64) -> Result<f64> {
        let unknown = SettingError::needs(Setting::TraceSpacing, "the trace spacing is unknown");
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
    let clear = (direct + CLEARANCE) as usize;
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
    let path = path::best(&score, None);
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
