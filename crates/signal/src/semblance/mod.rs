//! Velocities from a CMP or WARR gather.

mod fit;

use echolith_core::{LIGHT_M_PER_NS, Radargram, TimeAxis, Warning};
use ndarray::{Array1, Array2, Axis, Zip, s};

use crate::echoes::{Echoes, peak_near, value_at};
use crate::error::{Error, Result, require};
use crate::{Complex32, VelocityProfile};

/// Echoes later than this many times their zero-offset time run into the direct waves.
const MAX_STRETCH: f64 = 1.6;
const MIN_TRACES: usize = 6;
const MAX_TRACES: usize = 2000;
const MIN_SEMBLANCE: f32 = 0.4;
/// An echo whose time changes by less than this many periods across the gather gives no velocity.
const MIN_MOVEOUT: f64 = 1.0;

/// How well the echoes of a gather line up along each hyperbola, and the layers that this shows.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Semblance {
    /// From 0 to 1, indexed `[velocity, time]`.
    pub values: Array2<f32>,
    /// The trial RMS velocities, evenly spaced.
    pub velocities_m_per_ns: Vec<f64>,
    /// The zero-offset times, after time zero.
    pub time: TimeAxis,
    /// Time zero on the gather's own axis: known, or timed from the air wave.
    pub time_zero_ns: f64,
    /// A layer for each reflection.
    pub profile: VelocityProfile,
    /// What limits these results.
    pub warnings: Vec<Warning>,
}

struct Gather {
    /// Its time axis counts from time zero.
    echoes: Echoes,
    offsets_m: Vec<f64>,
}

impl Semblance {
    /// Analyses a gather whose positions are the distances between its antennas. Positions that
    /// begin at 0 are counted from the antenna separation; `first_offset_m` overrides both.
    pub fn of(gather: &Radargram, first_offset_m: Option<f64>) -> Result<Self> {
        require(
            (MIN_TRACES..=MAX_TRACES).contains(&gather.traces()),
            &format!("a gather must have {MIN_TRACES} to {MAX_TRACES} traces"),
        )?;
        let mut warnings = Vec::new();
        let offsets_m = offsets_m(gather, first_offset_m, &mut warnings)?;
        let mut echoes = Echoes::new(gather)?;
        let time_zero_ns = gather.time_zero_ns.or_else(|| air_wave_ns(&echoes, &offsets_m));
        let time_zero_ns = time_zero_ns.ok_or(Error::Unknown {
            what: "with no air wave to time, time zero",
            option: "--time-zero",
        })?;
        echoes.time =
            TimeAxis::new(echoes.time.start_ns() - time_zero_ns, echoes.time.interval_ns())?;
        let gather = Gather { echoes, offsets_m };

        let time = TimeAxis::new(0.0, gather.echoes.period_ns / 8.0)?;
        let last_ns = gather.echoes.time.at(gather.echoes.analytic.ncols() as f64);
        let times = time.sample_at(last_ns);
        require((8.0..1e5).contains(&times), "time zero lies outside the traces")?;
        let velocities_m_per_ns: Vec<f64> = (30..=300).map(|mm| f64::from(mm) / 1000.0).collect();
        let (values, strengths) = gather.scan(&velocities_m_per_ns, time, times as usize);
        let picks = gather.pick(&values, &strengths, &velocities_m_per_ns, time);
        let profile = fit::layers(&gather, &picks);
        if profile.layers.is_empty() {
            warnings.push(Warning("no reflection is clear enough to give a velocity".into()));
        }
        Ok(Self { values, velocities_m_per_ns, time, time_zero_ns, profile, warnings })
    }
}

fn offsets_m(
    gather: &Radargram,
    first_m: Option<f64>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<f64>> {
    let positions_m: Option<Vec<f64>> =
        (0..gather.traces()).map(|k| gather.line.position_m(k as f64)).collect();
    let positions_m = positions_m
        .ok_or(Error::Unknown { what: "the step between offsets", option: "--trace-spacing" })?;
    let least_m = positions_m.iter().fold(f64::MAX, |least, x| least.min(x.abs()));
    let first_m = first_m.unwrap_or_else(|| match gather.antenna.separation_m {
        Some(separation_m) if least_m == 0.0 && separation_m > 0.0 => {
            warnings.push(Warning(format!(
                "the positions begin at 0, so the first offset is taken to be the antenna separation, {separation_m} m; --first-offset gives another"
            )));
            separation_m
        }
        _ => least_m,
    });
    require((0.0..1e6).contains(&first_m), "the first offset must be 0 m or more")?;
    Ok(positions_m.iter().map(|x| x.abs() - least_m + first_m).collect())
}

/// When the wave that crosses the gather at the speed of light would reach an offset of 0.
fn air_wave_ns(echoes: &Echoes, offsets_m: &[f64]) -> Option<f64> {
    let len = echoes.analytic.ncols();
    let delay = |offset_m: f64| offset_m / LIGHT_M_PER_NS / echoes.time.interval_ns();
    // A recording may begin after time zero.
    let lead = delay(offsets_m.iter().copied().fold(f64::MAX, f64::min)).min(1e5)
        + 2.0 * Echoes::PERIOD as f64;
    let mut stack = Array1::<Complex32>::zeros(len + lead as usize);
    for (trace, &offset_m) in echoes.analytic.rows().into_iter().zip(offsets_m) {
        let peak = trace.fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.norm()));
        for (sample, sum) in stack.iter_mut().enumerate() {
            *sum +=
                value_at(trace, sample as f64 - lead + delay(offset_m)).unwrap_or_default() / peak;
        }
    }
    let envelope = stack.mapv(Complex32::norm);
    let highest = envelope.fold(0f32, |peak, &value| peak.max(value));
    let rise = envelope.iter().position(|&value| value > highest / 2.0)?;
    let peak = peak_near(envelope.view(), rise + Echoes::PERIOD / 4, Echoes::PERIOD / 2)?;
    Some(echoes.time.at(peak - lead))
}

impl Gather {
    /// The traces that show a reflection, each with its time there.
    fn hyperbola(
        &self,
        [zero_offset_ns, velocity]: [f64; 2],
    ) -> impl Iterator<Item = (usize, f64)> {
        let time_ns =
            move |offset_m: &f64| (zero_offset_ns.powi(2) + (offset_m / velocity).powi(2)).sqrt();
        let times = self.offsets_m.iter().map(time_ns).enumerate();
        let last_ns = self.echoes.time.at(self.echoes.analytic.ncols() as f64 - 1.0);
        times.filter(move |&(_, time_ns)| time_ns < last_ns.min(MAX_STRETCH * zero_offset_ns))
    }

    /// The semblance, and the strength of the stack, which unlike it peaks where the pulse does.
    fn scan(&self, velocities: &[f64], time: TimeAxis, times: usize) -> (Array2<f32>, Array2<f32>) {
        let mut levelled = self.echoes.analytic.clone();
        let mut level = levelled.mapv(|value| value.norm_sqr());
        crate::gaussian(level.view_mut(), 0.0, 1.5 * Echoes::PERIOD as f64);
        for (mut trace, level) in levelled.rows_mut().into_iter().zip(level.rows()) {
            // Silence between the echoes of a clean gather must stay silent.
            let floor = 1e-5 * level.fold(0f32, |peak, &power| peak.max(power)) + f32::MIN_POSITIVE;
            trace.zip_mut_with(&level, |value, power| *value /= (power + floor).sqrt());
        }
        let mut sums = Array2::from_elem((velocities.len(), times), [0f32; 3]);
        Zip::indexed(&mut sums).par_for_each(|(velocity, sample), sums| {
            let (mut stack, mut power, mut count) = (Complex32::ZERO, 0.0, 0.0);
            for (trace, time_ns) in self.hyperbola([time.at(sample as f64), velocities[velocity]]) {
                let value = value_at(levelled.row(trace), self.echoes.time.sample_at(time_ns))
                    .unwrap_or_default();
                (stack, power, count) = (stack + value, power + value.norm_sqr(), count + 1.0);
            }
            if count >= MIN_TRACES as f32 {
                // Only products of different traces count, so that noise gives 0 however few there are.
                *sums = [(stack.norm_sqr() - power) / (count - 1.0), power, count];
            }
        });
        let values = Array2::from_shape_fn(sums.dim(), |(velocity, sample)| {
            let window = sums.slice(s![velocity, sample.saturating_sub(3)..times.min(sample + 4)]);
            let [shared, power, count] =
                [0, 1, 2].map(|part| window.iter().map(|sums| sums[part]).sum::<f32>());
            (shared / (power + 0.02 * count + f32::MIN_POSITIVE)).clamp(0.0, 1.0)
        });
        let strength =
            |&[shared, _, count]: &[f32; 3], value: &f32| value * shared / count.max(1.0).sqrt();
        let strengths = Zip::from(&sums).and(&values).map_collect(strength);
        (values, strengths)
    }

    /// `[time_ns, rms_m_per_ns]` of the reflections that one layered ground could give, by time.
    fn pick(
        &self,
        values: &Array2<f32>,
        strengths: &Array2<f32>,
        velocities: &[f64],
        time: TimeAxis,
    ) -> Vec<[f64; 2]> {
        let best_velocity = |column: ndarray::ArrayView1<f32>| {
            (0..column.len()).max_by(|&a, &b| column[a].total_cmp(&column[b])).unwrap_or(0)
        };
        let ridge = strengths.map_axis(Axis(0), best_velocity);
        let strength = |sample: usize| strengths[[ridge[sample], sample]];
        let is_peak = |&sample: &usize| {
            let around = sample.saturating_sub(8)..ridge.len().min(sample + 9);
            values[[ridge[sample], sample]] >= MIN_SEMBLANCE
                && around.map(strength).all(|other| other <= strength(sample))
        };
        let mut peaks: Vec<usize> = (8..ridge.len()).filter(is_peak).collect();
        peaks.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));

        let period_ns = self.echoes.period_ns;
        let mut picks: Vec<[f64; 2]> = Vec::new();
        for pick in
            peaks.into_iter().map(|sample| [time.at(sample as f64), velocities[ridge[sample]]])
        {
            let latest_ns = self.hyperbola(pick).map(|(_, time_ns)| time_ns).fold(0.0, f64::max);
            let mut more = picks.clone();
            more.insert(picks.partition_point(|other| other[0] < pick[0]), pick);
            while let Some(index) =
                (0..more.len()).find(|&index| is_multiple(more[index], &more[..index], period_ns))
            {
                more.remove(index);
            }
            let is_apart = more.windows(2).all(|pair| pair[1][0] - pair[0][0] > 1.5 * period_ns);
            if latest_ns - pick[0] > MIN_MOVEOUT * period_ns
                && is_apart
                && VelocityProfile::from_rms(&more).is_some()
            {
                picks = more;
            }
        }
        picks
    }
}

/// Whether an echo has the time and velocity of one that bounced between `earlier` reflectors, or
/// between them and the surface.
fn is_multiple([time_ns, rms]: [f64; 2], earlier: &[[f64; 2]], period_ns: f64) -> bool {
    let moments = || earlier.iter().map(|&[time_ns, rms]| [time_ns, rms * rms * time_ns]);
    let pairs = moments().flat_map(|a| moments().map(move |b| (a, b)));
    let mut paths = pairs.flat_map(|(a, b)| {
        let turns = moments().chain([[0.0; 2]]).filter(move |turn| turn[0] < a[0].min(b[0]));
        turns.map(move |turn| [0, 1].map(|part| a[part] + b[part] - turn[part]))
    });
    paths.any(|[path_ns, moment]| {
        (path_ns - time_ns).abs() < 0.6 * period_ns
            && ((moment / path_ns).sqrt() / rms - 1.0).abs() < 0.04
    })
}
