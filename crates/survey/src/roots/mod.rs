//! Several lines in, a map of the roots or pipes under them out.

mod files;

use std::fmt;
use std::path::PathBuf;

use echolith_core::statistics::median;
use echolith_core::{Setting, SettingError, Survey, Warning, WarningKind, positive};
use echolith_hyperbola::roots::{RootMap, Route};
use serde::Serialize;

use crate::{LocateOptions, Result, locate};
use echolith_locate::support::naming;

/// How the lines of a survey lie, in their order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    /// Circles round a trunk at the origin, from the inside out. Each starts on the positive x axis.
    Circles {
        /// The radius of the first.
        first_radius_m: f64,
        /// From each to the next.
        spacing_m: f64,
        /// As seen from above.
        is_clockwise: bool,
    },
    /// Lines along x, the first at y = 0.
    Parallel {
        /// From each to the next.
        spacing_m: f64,
        /// Every second one was walked backwards, from where the one before it ended.
        is_zigzag: bool,
    },
}

/// What [`map_roots`] found. It prints as a table, and serialises as `echolith roots --json` does.
#[derive(Debug, Clone, Serialize)]
pub struct RootReport {
    /// The layout of the JSON.
    version: u32,
    /// The nodes and their roots.
    #[serde(flatten)]
    pub map: RootMap,
    /// Those of every line, each with its name.
    #[serde(flatten, serialize_with = "Warning::serialize_all")]
    pub warnings: Vec<Warning>,
    /// Each line's route, and its first and last position.
    #[serde(skip)]
    routes: Vec<(Route, [f64; 2])>,
    #[serde(skip)]
    sources: Vec<PathBuf>,
}

/// Locates the targets on each line, and links them from line to line.
pub fn map_roots(lines: &[Survey], layout: Layout, options: &LocateOptions) -> Result<RootReport> {
    let mut report = RootReport {
        version: 1,
        map: RootMap::default(),
        warnings: Vec::new(),
        routes: Vec::new(),
        sources: Vec::new(),
    };
    let mut crossed = Vec::new();
    for (index, survey) in lines.iter().enumerate() {
        let name = survey
            .sources
            .first()
            .map_or(format!("line {index}"), |path| path.display().to_string());
        let radargram = survey.channel(options.channel).map_err(naming(name.clone()))?;
        let [first_m, last_m] =
            [0, radargram.traces() - 1].map(|trace| radargram.line.position_m(trace as f64));
        let ends_m = first_m
            .zip(last_m)
            .ok_or_else(|| {
                naming(name.clone())(SettingError::needs(
                    Setting::TraceSpacing,
                    "the trace spacing is unknown",
                ))
            })?
            .into();
        let route =
            layout.route(index, ends_m, report.routes.last()).map_err(naming(name.clone()))?;

        let progress = options.progress.part(index, lines.len());
        let findings = locate(survey, &LocateOptions { progress, ..options.clone() })?.findings;
        let circumference_m = match route {
            Route::Circle { radius_m, .. } => std::f64::consts::TAU * radius_m,
            Route::Straight { .. } => f64::MAX,
        };
        let too_long = ((ends_m[1] - ends_m[0]).abs() > 1.2 * circumference_m)
            .then(|| Warning::new(WarningKind::ImplausibleGeometry, format!("it is much longer than its circle of {circumference_m:.2} m; check the radius and the order of the files")));
        // Those of reading the line come first, and name their file already.
        let mut warnings = findings.warnings.into_iter().chain(too_long);
        report.warnings.extend(warnings.by_ref().take(survey.warnings.len()));
        report.warnings.extend(warnings.map(|warning| warning.about(&name)));
        report.routes.push((route, ends_m));
        report.sources.extend_from_slice(&survey.sources);
        crossed.push((route, findings.targets));
    }
    report.map = RootMap::new(&crossed);
    Ok(report)
}

impl Layout {
    fn route(
        self,
        index: usize,
        [first_m, last_m]: [f64; 2],
        before: Option<&(Route, [f64; 2])>,
    ) -> Result<Route, echolith_core::Error> {
        let (Self::Circles { spacing_m, .. } | Self::Parallel { spacing_m, .. }) = self;
        let across_m = index as f64 * positive("the spacing of the lines", spacing_m)?;
        // A file's coordinates may count down as its traces go on.
        let sense = if last_m < first_m { -1.0 } else { 1.0 };
        Ok(match (self, before) {
            (Self::Circles { first_radius_m, is_clockwise, .. }, _) => {
                let radius_m =
                    positive("the radius of the first circle", first_radius_m)? + across_m;
                let turn = if is_clockwise { -sense } else { sense };
                Route::Circle {
                    radius_m,
                    start_deg: (-turn * first_m / radius_m).to_degrees(),
                    is_clockwise: turn < 0.0,
                }
            }
            (Self::Parallel { is_zigzag: true, .. }, Some((before, before_m))) => {
                let [start, end] = before_m.map(|along_m| before.point_m(along_m)[0]);
                let east = sense * (start - end).signum();
                Route::Straight {
                    start_m: [end - east * first_m, across_m],
                    heading_deg: 90.0 - 90.0 * east,
                }
            }
            (Self::Parallel { .. }, _) => {
                Route::Straight { start_m: [0.0, across_m], heading_deg: 0.0 }
            }
        })
    }
}

impl fmt::Display for RootReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes = &self.map.nodes;
        writeln!(
            f,
            "root  lines   from (m)        to (m)          top depth (m)  diameter (m)  branch of"
        )?;
        for (number, root) in self.map.roots.iter().enumerate() {
            let (first, last) = (&nodes[root[0]], &nodes[root[root.len() - 1]]);
            let diameter_m = median(root.iter().filter_map(|&index| nodes[index].diameter_m));
            writeln!(
                f,
                "{number:>4} {:>3}-{:<3} {:>6.2}, {:<6.2}  {:>6.2}, {:<6.2}  {:>6.2} to {:.2} {:>13} {:>10}",
                first.line,
                last.line,
                first.x_m,
                first.y_m,
                last.x_m,
                last.y_m,
                first.top_depth_m,
                last.top_depth_m,
                diameter_m.map_or("-".into(), |metres| format!("{metres:.3}")),
                first
                    .parent
                    .and_then(|parent| nodes[parent].root)
                    .map_or("-".into(), |root| root.to_string()),
            )?;
        }
        let single = nodes.iter().filter(|node| node.root.is_none()).count();
        write!(
            f,
            "\n{} nodes, of which {single} are on no root. Diameters are medians.",
            nodes.len()
        )
    }
}
