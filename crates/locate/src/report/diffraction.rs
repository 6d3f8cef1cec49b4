//! Depths and hand-fitted hyperbolas, along the rays of a line's own targets.

use echolith_core::{LIGHT_M_PER_NS, Setting, SettingError, Velocity};
use echolith_hyperbola::Cylinder;
use serde::Serialize;

use super::Report;
use crate::Result;

/// A little under that of water.
const SLOWEST_M_PER_NS: f64 = 0.03;
const POINTS_PER_LIMB: i32 = 32;
/// A curve is drawn this many times as far out as the point that it goes through.
const REACH: f64 = 1.6;

/// The hyperbola of a point in even ground.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diffraction {
    /// The wave speed in the ground.
    pub velocity_m_per_ns: f64,
    /// The relative permittivity that gives it.
    pub permittivity: f64,
    /// The depth of the point.
    pub depth_m: f64,
    /// As `[trace, time_ns]` points.
    pub curve: Vec<[f64; 2]>,
}

impl Report<'_> {
    /// The depth of a reflector at this time. `None` above the ground, or without a velocity or time zero.
    pub fn depth_m(&self, time_ns: f64) -> Option<f64> {
        let findings = &self.findings;
        findings.rays.top_depth_m(
            time_ns - findings.time_zero_ns?,
            0.0,
            findings.velocity_m_per_ns?,
        )
    }

    /// The hyperbola with its top at `apex` that goes through `limb`, as far as velocities between
    /// those of water and air allow. Each is a fractional trace and a time in ns.
    pub fn diffraction(&self, apex: [f64; 2], limb: [f64; 2]) -> Result<Diffraction> {
        let (rays, line) = (self.findings.rays, &self.radargram.line);
        let zero_ns = self.findings.time_zero_ns;
        let zero_ns =
            zero_ns.ok_or(SettingError::needs(Setting::TimeZero, "time zero is unknown"))?;
        let position_m = |trace: f64| {
            line.position_m(trace)
                .ok_or(SettingError::needs(Setting::TraceSpacing, "the trace spacing is unknown"))
        };
        let (x_m, limb_m) = (position_m(apex[0])?, position_m(limb[0])?);
        let point = |velocity_m_per_ns| {
            let top_depth_m = rays.top_depth_m(apex[1] - zero_ns, 0.0, velocity_m_per_ns)?;
            Some(Cylinder { x_m, top_depth_m, radius_m: 0.0, velocity_m_per_ns })
        };
        let (mut slow, mut fast) = (SLOWEST_M_PER_NS, LIGHT_M_PER_NS);
        for _ in 0..30 {
            let middle = (slow + fast) / 2.0;
            let time_ns = point(middle).map(|point| zero_ns + point.travel_time_ns(limb_m, rays));
            *(if time_ns.is_none_or(|ns| ns > limb[1]) { &mut slow } else { &mut fast }) = middle;
        }
        let point = point(fast).ok_or(SettingError::from("that apex lies above the ground"))?;
        let on_curve = |step: i32| {
            let fraction = REACH * f64::from(step) / f64::from(POINTS_PER_LIMB);
            let trace = apex[0] + fraction * (limb[0] - apex[0]).abs();
            Ok([trace, zero_ns + point.travel_time_ns(position_m(trace)?, rays)])
        };
        Ok(Diffraction {
            velocity_m_per_ns: fast,
            permittivity: Velocity::new(fast)?.permittivity(),
            depth_m: point.top_depth_m,
            curve: (-POINTS_PER_LIMB..=POINTS_PER_LIMB).map(on_curve).collect::<Result<_>>()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use echolith_core::ndarray::Array2;
    use echolith_core::{Radargram, Survey};
    use echolith_hyperbola::Findings;

    use super::*;

    #[test]
    fn a_dragged_limb_gives_the_velocity_of_the_closed_form() {
        let mut line = Radargram::new(Array2::zeros((200, 100)), 0.5).unwrap();
        line.line.spacing_m = Some(0.02);
        let (survey, mut findings) = (Survey::from(line), Findings::default());
        (findings.time_zero_ns, findings.velocity_m_per_ns) = (Some(3.0), Some(0.08));
        let report = Report::new(&survey, &Default::default(), findings, None);
        // A point 0.4 m deep is 0.5 m from 0.3 m aside.
        let fitted = report.diffraction([100.0, 13.0], [85.0, 15.5]).unwrap();
        assert!(
            (fitted.velocity_m_per_ns - 0.08).abs() < 1e-6 && (fitted.depth_m - 0.4).abs() < 1e-5
        );
        assert!((report.depth_m(13.0).unwrap() - 0.4).abs() < 1e-6);
        assert_eq!(report.depth_m(2.0), None);
        assert!(report.diffraction([100.0, 2.0], [85.0, 15.5]).is_err());
    }
}
