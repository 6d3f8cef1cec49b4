//! The last stage: from each object's echo to its place, depth and size.

use echolith_core::{Radargram, Setting, Velocity, WarningKind};
use rayon::prelude::*;

use super::doubts::Doubts;
use super::echoes::Echoes;
use super::size::Sizer;
use super::{Calibration, Finder, Findings, MIN_TRACES};
use crate::cylinder::Geometry;
use crate::target::Target;

impl Finder {
    /// Makes a target of each of the `objects`, by travel time.
    pub fn estimate(
        &self,
        radargram: &Radargram,
        mut objects: Echoes,
        calibration: Calibration,
    ) -> Findings {
        let Calibration { time_zero_ns, antenna_height_m } = calibration;
        let (dominant_mhz, enhanced) = (objects.dominant_mhz, objects.enhanced.take());
        let mut findings = Findings {
            time_zero_ns,
            antenna_height_m,
            dominant_mhz,
            enhanced,
            ..Findings::default()
        };
        let Some(pulse) = objects.pulse else {
            findings.warn(WarningKind::TooLittleSignal, format!("nothing was searched: that takes at least {MIN_TRACES} traces with a signal in them"));
            return findings;
        };
        let distances_m = radargram.distances_m();
        if distances_m
            .as_ref()
            .is_some_and(|all| all[all.len() - 1] > (all.len() - 1) as f64 * pulse.wavelength_m())
        {
            findings.warn(
                WarningKind::Undersampled,
                "the traces are over a wavelength apart, so small objects can fall between them",
            );
        }
        // Depths and speeds need a scale along the line and an origin in time.
        let (is_scaled, is_timed) = (distances_m.is_some(), time_zero_ns.is_some());
        if !is_scaled {
            findings.ask(
                WarningKind::UnknownSpacing,
                Setting::TraceSpacing,
                "the line has no trace spacing, so positions and fitted depths are unknown",
            );
        }
        if !is_timed {
            findings.ask(
                WarningKind::UnknownTimeZero,
                Setting::TimeZero,
                "there is no direct wave to take time zero from, so depths are unknown",
            );
        }

        let separation_m = radargram.antenna.separation_m.unwrap_or(0.0);
        let sizer = Sizer {
            geometry: Geometry { separation_m, height_m: antenna_height_m.unwrap_or(0.0) },
            velocity: self.velocity,
            period_ns: pulse.period_ns,
            can_fit: is_scaled && is_timed,
            is_height_estimated: antenna_height_m != radargram.antenna.height_m,
        };
        let sizes: Vec<_> = objects.echoes.par_iter().map(|echo| sizer.size(echo)).collect();
        for (echo, size) in objects.echoes.iter().zip(&sizes) {
            let [trace, time_ns] = objects.place(echo.curve.x_m, echo.top_ns);
            let top_depth_m = size.top_depth_m.filter(|_| is_timed);
            findings.targets.push(Target {
                trace: trace.round() as usize,
                x_m: radargram.line.position_m(trace).filter(|_| is_scaled),
                time_ns,
                top_depth_m: top_depth_m.map(|(depth_m, _)| depth_m),
                centre_depth_m: top_depth_m
                    .zip(size.diameter_m)
                    .map(|(top, diameter)| top.0 + diameter.0 / 2.0),
                diameter_m: size.diameter_m.map(|(diameter_m, _)| diameter_m),
                diameter_sd_m: size.diameter_m.map(|(_, sd_m)| sd_m),
                velocity_m_per_ns: self.velocity.map(Velocity::m_per_ns).or(size.fitted_velocity),
                score: echo.score,
                top_depth_sd_m: top_depth_m.map(|(_, sd_m)| sd_m),
                curve: size
                    .curve
                    .iter()
                    .map(|&[x_m, time_ns]| objects.place(x_m, time_ns))
                    .collect(),
                assumed_cosine: self.velocity.is_none().then_some(1.0),
                ..Target::default()
            });
        }
        findings
            .targets
            .sort_by(|a, b| a.trace.cmp(&b.trace).then(a.time_ns.total_cmp(&b.time_ns)));
        let geometry = is_timed.then_some(sizer.geometry);
        let doubts = Doubts {
            radargram,
            velocity: self.velocity,
            period_ns: pulse.period_ns,
            is_scaled,
            geometry,
        };
        doubts.add_to(&mut findings, &objects.echoes, &sizes);
        findings
    }
}
