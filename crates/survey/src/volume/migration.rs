//! 3D migration in two passes: along the lines, and then across each family of parallel ones.
//!
//! At one velocity the two give what a single 3D pass would. Each family is migrated alone, since
//! the polarisation turns with the lines, and so that its cells can follow its own two spacings.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use echolith_core::ndarray::{Array2, Zip, s};
use echolith_core::{
    DepthScale, ErrorKind, Radargram, Setting, SettingError, TimeAxis, Velocity, VelocityModel,
    require,
};
use echolith_signal::{PanelStolt, Step, Stolt, interpolate_at, padded_envelope};

use crate::Result;

/// Stolt's method takes the antenna to be on level ground. It may be this high, and the ground may rise by this many wavelengths.
const HIGHEST_M: f64 = 0.05;
const RELIEF_WAVELENGTHS: f64 = 0.125;
/// A line of more samples is migrated in blocks.
const LARGEST_PANEL: usize = 1 << 21;
/// Lines of one sampling share a plan, and this many are kept.
const MOST_PLANS: usize = 16;

/// A line's shape, and the leading bits of its trace spacing and its sample interval.
type Sampling = ((usize, usize), [u32; 2]);

#[derive(Default)]
pub(super) struct Along(Mutex<HashMap<Sampling, Arc<PanelStolt>>>);

impl Along {
    /// Migrates a line, and converts it to depth with one sample for every `stride`. `apply` runs steps with the site's defaults.
    pub fn migrate(
        &self,
        line: &mut Radargram,
        velocity: Velocity,
        (mhz, stride): (Option<f64>, f64),
        apply: impl Fn(Vec<Step>, &mut Radargram) -> Result<()>,
    ) -> Result<()> {
        if let Some(step) = line.state.erasing_step() {
            let cause =
                format!("a line cannot be migrated after {step}; start from the line before it");
            return Err(SettingError::new(ErrorKind::Processed, cause).into());
        }
        if line.line.even_step_m(line.traces(), 0.25).is_none() {
            apply(vec![Step::EqualSpacing { spacing_m: None, mark_spacing_m: None }], line)?;
        }
        let given = Some(velocity.m_per_ns());

        let [low_m, high_m] = [f64::min, f64::max]
            .map(|extreme| line.line.elevations_m.iter().copied().reduce(extreme).unwrap_or(0.0));
        let is_level = high_m - low_m
            <= mhz.map_or(0.0, |mhz| RELIEF_WAVELENGTHS * 1000.0 * velocity.m_per_ns() / mhz);
        let spacing_m = line.line.even_step_m(line.traces(), 0.25);
        let Some(spacing_m) = spacing_m.filter(|_| {
            is_level && line.antenna.height_m.is_none_or(|height_m| height_m <= HIGHEST_M)
        }) else {
            let kirchhoff = Step::Kirchhoff {
                velocity: given,
                velocities: None,
                depths_m: None,
                max_dip_deg: None,
                aperture_m: None,
            };
            apply(vec![kirchhoff], line)?;
            return to_depth(line, velocity, stride);
        };
        // The conversion comes first, because it takes out the antennas' separation.
        to_depth(line, velocity, stride)?;
        if line.samples().len() > LARGEST_PANEL {
            return Ok(Stolt::new(line.samples().dim(), line.time(), spacing_m.abs(), velocity)?
                .apply(line.samples_mut())?);
        }
        let key = (
            line.samples().dim(),
            [spacing_m.abs(), line.time().interval_ns()].map(|value| (value as f32).to_bits() >> 8),
        );
        let plans = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = plans().get(&key).cloned();
        let stolt = match known {
            Some(stolt) => stolt,
            None => {
                let [spacing_m, interval_ns] =
                    key.1.map(|bits| f64::from(f32::from_bits(bits << 8)));
                let stolt = Arc::new(PanelStolt::new(
                    line.samples().dim(),
                    TimeAxis::new(0.0, interval_ns)?,
                    spacing_m,
                    velocity,
                )?);
                let mut plans = plans();
                if plans.len() == MOST_PLANS {
                    plans.clear();
                }
                plans.insert(key, stolt.clone());
                stolt
            }
        };
        Ok(stolt.apply(line.samples_mut())?)
    }
}

/// As the step `depth` does, for traces that are smooth enough to be read between their samples.
fn to_depth(line: &mut Radargram, velocity: Velocity, stride: f64) -> Result<()> {
    require(line.depth.is_none(), "the line is already in depth")?;
    require(!line.line.is_gather, "this is a CMP or WARR gather, not a profile")?;
    let unknown = || {
        SettingError::needs(
            Setting::TimeZero,
            "with no direct wave to pick, time zero is unknown, and so is every depth",
        )
    };
    let (zero_ns, time, len) =
        (line.time_zero_ns.ok_or_else(unknown)?, line.time(), line.samples_per_trace());
    let [separation_m, height_m] =
        [line.antenna.separation_m, line.antenna.height_m].map(|metres| metres.unwrap_or(0.0));
    let (ground, interval_ns) = (
        VelocityModel::layered(&[velocity.m_per_ns()], &[])?.under_air(height_m),
        stride * time.interval_ns(),
    );
    let source = |sample: usize| {
        time.sample_at(
            zero_ns
                + ground.time_ns(
                    height_m + velocity.depth_m(sample as f64 * interval_ns),
                    separation_m,
                ),
        )
    };
    let sources = Vec::from_iter(
        (0..echolith_core::MAX_SAMPLES_PER_TRACE)
            .map(source)
            .take_while(|&at| at <= len as f64 - 1.0),
    );
    require(!sources.is_empty(), "the traces end before any echo from the ground could arrive")?;
    let mut samples = interpolate_at(line.samples(), &sources);
    samples.slice_mut(s![.., ..sources.partition_point(|&at| at < -1.0)]).fill(0.0);
    line.replace_samples(samples, TimeAxis::new(0.0, interval_ns)?)?;
    (line.depth, line.time_zero_ns) =
        (Some(DepthScale { velocity_m_per_ns: velocity.m_per_ns(), datum_m: None }), Some(0.0));
    Ok(())
}

/// Migrates the column `[line, down]` of a family if there is a plan for that, and takes its envelope. NaN stays.
pub(super) fn finish(mut column: Array2<f32>, across: Option<&PanelStolt>) -> Result<Array2<f32>> {
    let is_whole = !column.sum().is_nan();
    let gaps = (!is_whole).then(|| column.mapv(f32::is_nan));
    let fill = |column: &mut Array2<f32>, with: f32| {
        gaps.iter().for_each(|gaps| {
            Zip::from(&mut *column)
                .and(gaps)
                .for_each(|value, &is_gap| *value = if is_gap { with } else { *value })
        });
    };
    fill(&mut column, 0.0);
    across.map(|stolt| stolt.apply(column.view_mut())).transpose()?;
    padded_envelope(column.view_mut());
    fill(&mut column, f32::NAN);
    Ok(column)
}
