//! The background of a whole site.
//!
//! A line's own mean trace holds every pipe and wall that runs along it. The median of all the lines'
//! means holds only what they share. It is scaled to each line's direct wave, which follows its coupling.

use echolith_core::ndarray::{Array1, Array2, Axis, s};
use echolith_core::statistics::median;
use echolith_core::{Radargram, TimeAxis};
use echolith_signal::interpolate_at;

/// Until the first of these many periods after time zero, a line loses its own mean, since the direct
/// wave differs between lines by more than any reflection. From the second on it loses the site's.
const OWN_PERIODS: [f64; 2] = [1.0, 1.75];
/// A line rings on while it differs from the site by this many times as much as lines usually do.
const RINGING: f32 = 2.0;
/// With fewer lines, no majority shows what the background is.
const LEAST_LINES: usize = 3;

/// For each of the filtered `means`, which are lines of one trace, the trace to take off its line.
pub(super) fn references(means: &[Radargram], usual: usize, period_ns: f64) -> Vec<Array1<f32>> {
    let own = |mean: &Radargram| mean.samples().row(0).to_owned();
    if means.len() < LEAST_LINES {
        return means.iter().map(own).collect();
    }
    let after_zero = |mean: &Radargram| {
        let start_ns = mean.time().start_ns() - mean.time_zero_ns.unwrap_or(0.0);
        TimeAxis::new(start_ns, mean.time().interval_ns()).unwrap_or(mean.time())
    };
    // How much of a line's own mean it loses.
    let own_part = |mean: &Radargram, ringing: f64| {
        let periods = |sample: usize| after_zero(mean).at(sample as f64) / period_ns - ringing;
        let part = |sample| {
            ((OWN_PERIODS[1] - periods(sample)) / (OWN_PERIODS[1] - OWN_PERIODS[0])).clamp(0.0, 1.0)
                as f32
        };
        Array1::from_shape_fn(mean.samples_per_trace(), part)
    };
    let strength = |mean: &Radargram| {
        let energy = (own(mean) * own_part(mean, 0.0)).mapv(f64::from).pow2().sum()
            * mean.time().interval_ns();
        Some(energy.sqrt() as f32)
            .filter(|strength| strength.is_normal() && mean.time_zero_ns.is_some())
            .unwrap_or(1.0)
    };
    let (axis, len) = (after_zero(&means[usual]), means[usual].samples_per_trace());
    let mut all = Array2::zeros((means.len(), len));
    for (mean, mut row) in means.iter().zip(all.rows_mut()) {
        row.assign(&moved(own(mean) / strength(mean), after_zero(mean), axis, len));
    }
    let site = all.map_axis(Axis(0), |values| {
        let mut known = Vec::from_iter(values.iter().copied().filter(|value| value.is_finite()));
        known.sort_by(f32::total_cmp);
        known.get(known.len() / 2).map_or(0.0, |upper| (upper + known[(known.len() - 1) / 2]) / 2.0)
    });
    let reference = |(mean, ringing): (&Radargram, f64)| {
        let shared =
            moved(site.clone(), axis, after_zero(mean), mean.samples_per_trace()) * strength(mean);
        let beyond =
            (shared - own(mean)).mapv_into(|value| if value.is_nan() { 0.0 } else { value });
        own(mean) + beyond * (1.0 - own_part(mean, ringing))
    };
    means.iter().zip(ringing_periods(&(all - &site), axis, period_ns)).map(reference).collect()
}

/// For how many periods each line goes on ringing in a way of its own, from what it has beyond the site's
/// background. Ringing follows the direct wave without a pause, and a pipe along the line does not.
fn ringing_periods(beyond: &Array2<f32>, axis: TimeAxis, period_ns: f64) -> Vec<f64> {
    let first = (axis.sample_at(OWN_PERIODS[0] * period_ns) as usize).min(beyond.ncols());
    let window = ((period_ns / axis.interval_ns()).round() as usize).max(1);
    let mut periods = vec![0.0; beyond.nrows()];
    for (index, part) in beyond.slice(s![.., first..]).axis_chunks_iter(Axis(1), window).enumerate()
    {
        let levels = part.pow2().sum_axis(Axis(1)).sqrt();
        let Some(usual) = median(levels.iter().copied().filter(|level| level.is_finite())) else {
            break;
        };
        for (periods, &level) in periods.iter_mut().zip(&levels) {
            *periods += f64::from(*periods == index as f64 && level > RINGING * usual);
        }
    }
    periods
}

/// A trace on another axis; NaN where it was not recorded.
fn moved(trace: Array1<f32>, from: TimeAxis, to: TimeAxis, len: usize) -> Array1<f32> {
    let places = Vec::from_iter((0..len).map(|sample| from.sample_at(to.at(sample as f64))));
    let recorded = -0.5..trace.len() as f64 - 0.5;
    let values = interpolate_at(trace.view().insert_axis(Axis(0)), &places);
    values
        .iter()
        .zip(&places)
        .map(|(&value, place)| if recorded.contains(place) { value } else { f32::NAN })
        .collect()
}
