//! The paper's own method, round the hyperbolas that the detector has found.

use echolith::hyperbola::{Cylinder, Findings, LeadingEdge};
use echolith::{LocateOptions, Search, Survey};

use crate::common::Result;
use crate::{options, out, scenes};

/// By the detector, with no help from the waveform fit.
pub fn detect(survey: &Survey) -> Result<Findings> {
    let options = LocateOptions { search: Search::Trained, travel_time_only: true, ..options()? };
    Ok(echolith::locate(survey, &options)?.findings)
}

/// Fainter hyperbolas too, for a root that has no box.
pub fn doubtful(survey: &Survey) -> Result<Findings> {
    let options = LocateOptions { min_score: Some(0.05), travel_time_only: true, ..options()? };
    Ok(echolith::locate(survey, &options)?.findings)
}

/// Calibrates on a scan of its own, whose root has a depth and a size that no table has.
pub fn calibrate(mhz: f64, cell_m: f64) -> Result<LeadingEdge> {
    let experiment = scenes::line(mhz, cell_m, 0.7, vec![scenes::root(0.4, 0.24, 0.045)], None);
    let (survey, roots) =
        experiment.run(&out(&format!("reference_{mhz}_{}um.h5", 1e6 * cell_m)))?;
    let (root, findings) = (&roots[0], detect(&survey)?);
    let reference = Cylinder {
        x_m: root.x_m,
        top_depth_m: root.centre_depth_m - root.diameter_m / 2.0,
        radius_m: root.diameter_m / 2.0,
        velocity_m_per_ns: options()?.velocity.ok_or("no velocity")?.m_per_ns(),
    };
    let target = root.found_in(&findings.targets).ok_or("the reference root was not found")?;
    Ok(LeadingEdge::calibrate(survey.channel(0)?, reference, target.time_ns, mhz)?)
}
