//! The semblance of a gather, and its peaks.

use echolith_core::TimeAxis;
use echolith_core::statistics::{median, quantile};
use ndarray::{Array2, ArrayView1, Axis, Zip, s};

use super::multiples::is_multiple;
use super::{Gather, MIN_MOVEOUT, MIN_TRACES, Pick};
use crate::echoes::{Echoes, value_at};
use crate::{Complex32, VelocityProfile};

/// The times of the scan that lie in one period.
pub(super) const TIMES_PER_PERIOD: usize = 8;
const MIN_SEMBLANCE: f32 = 0.4;
const MAX_PICKS: usize = 12;

/// Indexed `[velocity, time]`.
pub(super) struct Scan {
    pub semblance: Array2<f32>,
    /// Of the stack; unlike the semblance, it peaks where the pulse does.
    strength: Array2<f32>,
}

impl Gather {
    /// The traces at one level, but for what is hardly above the noise, which is faded out.
    fn levelled(&self) -> Array2<Complex32> {
        let mut level = self.echoes.analytic.mapv(|value| value.norm_sqr());
        crate::gaussian(level.view_mut(), 0.0, Echoes::PERIOD as f64);
        let noise = quantile(&mut Vec::from_iter(level.iter().copied()), 0.1).unwrap_or(0.0);
        let mut levelled = self.echoes.analytic.clone();
        for (mut trace, level) in levelled.rows_mut().into_iter().zip(level.rows()) {
            let peak = level.fold(0f32, |peak, &power| peak.max(power));
            let floor = (6.0 * noise).max(1e-5 * peak) + f32::MIN_POSITIVE;
            trace.zip_mut_with(&level, |value, power| *value *= power.sqrt() / (power + floor));
        }
        levelled
    }

    pub(super) fn scan(&self, velocities: &[f64], time: TimeAxis, times: usize) -> Scan {
        let levelled = self.levelled();
        let mut sums = Array2::from_elem((velocities.len(), times), [0f32; 3]);
        Zip::indexed(&mut sums).par_for_each(|(velocity, sample), sums| {
            let (mut stack, mut size, mut power, mut count) = (Complex32::ZERO, 0.0, 0.0, 0);
            for (trace, time_ns) in self.hyperbola(time.at(sample as f64), velocities[velocity]) {
                let value = value_at(levelled.row(trace), self.echoes.time.sample_at(time_ns))
                    .unwrap_or_default();
                (stack, size, power) =
                    (stack + value, size + value.norm_sqr().sqrt(), power + value.norm_sqr());
                count += 1;
            }
            if count >= MIN_TRACES {
                // Only products of different traces count, so that noise gives 0 however few there are.
                *sums = [stack.norm_sqr() - power, size * size - power, count as f32];
            }
        });
        let semblance = Array2::from_shape_fn(sums.dim(), |(velocity, sample)| {
            let window = sums.slice(s![velocity, sample.saturating_sub(3)..times.min(sample + 4)]);
            let [shared, most, count] =
                [0, 1, 2].map(|part| window.iter().map(|sums| sums[part]).sum::<f32>());
            (shared / (most + 0.5 * count + f32::MIN_POSITIVE)).clamp(0.0, 1.0)
        });
        let strength = Zip::from(&sums)
            .and(&semblance)
            .map_collect(|sums, value| value * sums[0] / sums[2].max(1.0));
        Scan { semblance, strength }
    }

    /// The reflections that one layered ground could give, by time. Stronger ones come first where
    /// two disagree.
    pub(super) fn pick(&self, scan: &Scan, velocities: &[f64], time: TimeAxis) -> Vec<Pick> {
        let strongest = |column: ArrayView1<f32>| {
            (0..column.len()).max_by(|&a, &b| column[a].total_cmp(&column[b])).unwrap_or(0)
        };
        let ridge = scan.strength.map_axis(Axis(0), strongest);
        let strength = |sample: usize| scan.strength[[ridge[sample], sample]];
        let is_peak = |&sample: &usize| {
            let around = sample - TIMES_PER_PERIOD..ridge.len().min(sample + TIMES_PER_PERIOD + 1);
            scan.semblance[[ridge[sample], sample]] >= MIN_SEMBLANCE
                && around.map(strength).all(|other| other <= strength(sample))
        };
        let pick = |sample: usize| {
            let (time_ns, rms) = (time.at(sample as f64), velocities[ridge[sample]]);
            let size = |(trace, at_ns): (usize, f64)| {
                Some(
                    f64::from(
                        value_at(
                            self.echoes.analytic.row(trace),
                            self.echoes.time.sample_at(at_ns),
                        )?
                        .norm(),
                    ) * at_ns.sqrt(),
                )
            };
            Pick {
                time_ns,
                rms,
                strength: median(self.hyperbola(time_ns, rms).filter_map(size)).unwrap_or(0.0),
            }
        };
        let mut peaks: Vec<usize> = (TIMES_PER_PERIOD..ridge.len()).filter(is_peak).collect();
        let period_ns = self.echoes.period_ns;
        let mut primaries: Vec<Pick> = Vec::new();
        peaks.retain(|&sample| {
            let pick = pick(sample);
            let latest_ns = self
                .hyperbola(pick.time_ns, pick.rms)
                .map(|(_, time_ns)| time_ns)
                .fold(0.0, f64::max);
            let is_primary = latest_ns - pick.time_ns > MIN_MOVEOUT * period_ns
                && primaries.len() < MAX_PICKS
                && !is_multiple(&pick, &primaries, period_ns);
            primaries.extend(is_primary.then_some(pick));
            is_primary
        });
        peaks.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));
        peaks.into_iter().map(pick).fold(Vec::new(), |picks: Vec<Pick>, pick| {
            let mut more = picks.clone();
            more.insert(picks.partition_point(|other| other.time_ns < pick.time_ns), pick);
            let is_apart =
                more.windows(2).all(|pair| pair[1].time_ns - pair[0].time_ns > 1.5 * period_ns);
            let profile = VelocityProfile::from_rms(&Vec::from_iter(
                more.iter().map(|pick| [pick.time_ns, pick.rms]),
            ));
            if is_apart && profile.is_some() { more } else { picks }
        })
    }
}
