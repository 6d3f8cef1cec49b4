//! The paper's own method, round a hyperbola that the detector has found.

use echolith::hyperbola::chain::Chain;
use echolith::hyperbola::{Cylinder, Findings, Geometry, Target, Tpfc};
use echolith::signal::Recipe;
use echolith::{Radargram, Region, Velocity};

/// Background removal, Otsu's threshold, C3, edges, and the three-point fixed circle.
pub fn fit(
    line: &Radargram,
    findings: &Findings,
    target: &Target,
    velocity: Velocity,
) -> Option<Cylinder> {
    const REACH_TRACES: usize = 9;
    let mut line = line.clone();
    Recipe::from_steps(["background"]).ok()?.apply(&mut line).ok()?;
    line.time_zero_ns = findings.time_zero_ns;
    let traces = target.trace.saturating_sub(REACH_TRACES)
        ..(target.trace + REACH_TRACES + 1).min(line.traces());
    let on_curve = target.curve.iter().filter(|[trace, _]| traces.contains(&(*trace as usize)));
    let last_ns = on_curve.map(|[_, time_ns]| *time_ns).fold(target.time_ns, f64::max);
    let margin_ns = 600.0 / findings.dominant_mhz?;
    let sample =
        |time_ns: f64| (line.time().sample_at(time_ns) as usize).min(line.samples_per_trace());
    let region =
        Region { traces, samples: sample(target.time_ns - margin_ns)..sample(last_ns + margin_ns) };
    let picks = Chain::default().picks(&line, &region).ok()?;
    let geometry = Geometry { separation_m: line.antenna.separation_m?, height_m: 0.0 };
    Some(Tpfc { geometry, velocity: Some(velocity), ..Tpfc::default() }.fit(&picks).ok()?.cylinder)
}
