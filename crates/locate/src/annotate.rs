//! What a target is beyond its geometry: how strongly it reflects, and where on the map it lies.

use echolith_core::statistics::peak_offset;
use echolith_core::{Place, Radargram};
use echolith_hyperbola::{Findings, Target};
use echolith_signal::{dewow, median_trace, padded_envelope};
use ndarray::{Array2, Axis, s};

/// The traces whose median is the background.
const BACKGROUND_TRACES: usize = 128;

pub(crate) fn annotate(line: &Radargram, findings: &mut Findings) {
    for target in &mut findings.targets {
        (target.easting_m, target.northing_m) =
            place_of(target, line).map(|place| place.map_m.into()).unzip();
    }
    let Some(mhz) = findings.dominant_mhz.filter(|_| !findings.targets.is_empty()) else { return };
    let (samples, time, len) = (line.samples(), line.time(), line.samples_per_trace());
    let period = (1000.0 / mhz / time.interval_ns()).max(2.0);
    let background =
        median_trace(samples.slice(s![..;line.traces().div_ceil(BACKGROUND_TRACES), ..]));
    let mut envelopes = Array2::zeros((findings.targets.len(), len));
    for (target, mut trace) in findings.targets.iter().zip(envelopes.axis_iter_mut(Axis(0))) {
        trace.assign(&(&samples.row(target.trace) - &background));
        trace.slice_mut(s![..line.bookkeeping_samples.min(len)]).fill(0.0);
    }
    dewow(envelopes.view_mut(), (4.0 * period) as usize);
    padded_envelope(envelopes.view_mut());
    for (target, envelope) in findings.targets.iter_mut().zip(envelopes.rows()) {
        let [from, to] = [-0.5, 0.5].map(|periods| {
            ((time.sample_at(target.time_ns) + periods * period) as usize).min(len - 1)
        });
        let peak = (from..=to).max_by(|&a, &b| envelope[a].total_cmp(&envelope[b])).unwrap_or(from);
        let around = [peak.saturating_sub(1), peak, (peak + 1).min(len - 1)].map(|at| envelope[at]);
        let gain = line
            .recorded_gain
            .as_ref()
            .map_or(1.0, |gain| gain.factor(time.at(peak as f64 + peak_offset(around))));
        target.amplitude_db =
            Some(20.0 * (f64::from(around[1]) / gain).log10()).filter(|db| db.is_finite());
    }
}

/// Where a target of this line lies on the map, between its traces.
pub fn place_of(target: &Target, line: &Radargram) -> Option<Place> {
    line.line.place(trace_of(target, line))
}

/// The fractional trace of a target of this line.
pub fn trace_of(target: &Target, line: &Radargram) -> f64 {
    let trace = target.trace as f64;
    let beyond = || {
        let [before, at, after] = [-0.5, 0.0, 0.5].map(|step| line.line.position_m(trace + step));
        Some((target.x_m? - at?) / (after? - before?)).filter(|traces| traces.abs() <= 1.0)
    };
    trace + beyond().unwrap_or(0.0)
}
