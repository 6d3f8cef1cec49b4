//! From semblance peaks to layers.
//!
//! A peak's velocity is biased twice: rays bend, so moveout is no hyperbola, and the pulse turns
//! in phase at wide angles. So each layer is fitted afresh, from the top, with bent rays to the
//! times at which its echo's envelope peaks.

use echolith_core::statistics::median;

use super::{Gather, MIN_TRACES};
use crate::echoes::{Echoes, peak_near};
use crate::{Complex32, VelocityProfile};

/// Envelope peaks that scatter by more than this many periods belong to no single echo.
const MAX_SCATTER: f64 = 0.1;

pub(super) fn layers(gather: &Gather, picks: &[[f64; 2]]) -> VelocityProfile {
    let envelopes = gather.echoes.analytic.mapv(Complex32::norm);
    let (time, mut profile) = (gather.echoes.time, VelocityProfile::default());
    for &pick in picks {
        let above = profile.layers.iter().map(|layer| [layer.time_ns, layer.rms_velocity_m_per_ns]);
        let Some(by_dix) = VelocityProfile::from_rms(&Vec::from_iter(above.chain([pick]))) else {
            continue;
        };
        let arrival = |(trace, time_ns): (usize, f64)| {
            let near = time.sample_at(time_ns).round() as usize;
            let peak = peak_near(envelopes.row(trace), near, Echoes::PERIOD / 2)?;
            Some([gather.offsets_m[trace], time.at(peak)])
        };
        let arrivals: Vec<[f64; 2]> = gather.hyperbola(pick).filter_map(arrival).collect();
        let is_seen = arrivals.len() >= MIN_TRACES.max(2 * gather.hyperbola(pick).count() / 3);
        let start = [pick[0], by_dix.layers[profile.layers.len()].velocity_m_per_ns];
        let fitted = is_seen.then(|| fit(&profile, start, &arrivals, gather.echoes.period_ns));
        profile = fitted.flatten().unwrap_or(by_dix);
    }
    profile
}

/// Adds the layer `[time_ns, m_per_ns]` that best explains `[offset_m, time_ns]` arrivals, by
/// Gauss-Newton steps with Cauchy weights.
fn fit(
    above: &VelocityProfile,
    mut layer: [f64; 2],
    arrivals: &[[f64; 2]],
    period_ns: f64,
) -> Option<VelocityProfile> {
    let misfits = |[time_ns, velocity]: [f64; 2]| {
        let profile = above.with(time_ns, velocity)?;
        let (model, depth_m) = (profile.model()?, profile.layers.last()?.depth_m);
        Some(Vec::from_iter(
            arrivals.iter().map(|&[offset_m, time_ns]| time_ns - model.time_ns(depth_m, offset_m)),
        ))
    };
    let mut scatter_ns = f64::INFINITY;
    for _ in 0..20 {
        let (now, nudges) = (misfits(layer)?, [1e-3 * period_ns, 1e-3 * layer[1]]);
        let (later, faster) = (
            misfits([layer[0] + nudges[0], layer[1]])?,
            misfits([layer[0], layer[1] + nudges[1]])?,
        );
        scatter_ns = 1.48 * median(now.iter().map(|misfit| misfit.abs()))?;
        let mut sums = [0.0; 5];
        for (index, misfit) in now.iter().enumerate() {
            let weight = 1.0 / (1.0 + (misfit / (2.4 * scatter_ns).max(0.01 * period_ns)).powi(2));
            let (a, b) = (misfit - later[index], misfit - faster[index]);
            for (sum, term) in sums.iter_mut().zip([a * a, a * b, b * b, a * misfit, b * misfit]) {
                *sum += weight * term;
            }
        }
        let [aa, ab, bb, am, bm] = sums;
        layer[0] += nudges[0] * (bb * am - ab * bm) / (aa * bb - ab * ab);
        layer[1] += nudges[1] * (aa * bm - ab * am) / (aa * bb - ab * ab);
    }
    above.with(layer[0], layer[1]).filter(|_| scatter_ns < MAX_SCATTER * period_ns)
}
