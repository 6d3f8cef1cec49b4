//! How the lines of a survey lie.

use echolith_core::{Line, Radargram, SettingError, Survey, positive};
use echolith_hyperbola::roots::Route;
use echolith_locate::support::naming;

use crate::Result;
use crate::site::{Named, Placement, along_parallel, positions_m};

/// How the lines of a survey lie, in their order.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Layout {
    /// Where their coordinates or their GPS put them: in any direction, order and shape.
    #[default]
    Coordinates,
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
        /// Every second one was walked backwards, from where the longest ends.
        is_zigzag: bool,
    },
}

impl Layout {
    /// Refuses a line that this layout cannot place.
    pub fn check(self, line: &Line) -> Result<(), SettingError> {
        match self {
            Self::Coordinates => Placement::check(line),
            _ => positions_m(line, 1).map(drop),
        }
    }

    /// The place on the plan of every trace of each line, given with its name and its number of traces.
    pub fn tracks(self, lines: &[(&str, &Line, usize)]) -> Result<Vec<Vec<[f64; 2]>>> {
        Ok(self.place_lines(lines)?.0.tracks)
    }

    /// The place of every trace, and each line's route if the lines follow each other across the site.
    pub(crate) fn place(
        self,
        surveys: &[Survey],
        channel: usize,
    ) -> Result<(Placement, Vec<Route>)> {
        let name = |(index, survey): (usize, &Survey)| {
            survey
                .sources
                .first()
                .map_or(format!("line {index}"), |path| path.display().to_string())
        };
        let names = Vec::from_iter(surveys.iter().enumerate().map(name));
        let lines = surveys
            .iter()
            .zip(&names)
            .map(|(survey, name)| survey.channel(channel).map_err(naming(name.clone())));
        let lines: Vec<&Radargram> = lines.collect::<Result<_>>()?;
        let named = Vec::from_iter(
            names.iter().zip(&lines).map(|(name, line)| (name.as_str(), &line.line, line.traces())),
        );
        self.place_lines(&named)
    }

    fn place_lines(self, named: &[Named]) -> Result<(Placement, Vec<Route>)> {
        let (first_radius_m, spacing_m, is_clockwise) = match self {
            Self::Coordinates => return Ok((Placement::by_coordinates(named)?, Vec::new())),
            Self::Parallel { spacing_m, is_zigzag } => {
                let route = |(index, [offset_m, sense]): (usize, [f64; 2])| Route::Straight {
                    start_m: [offset_m, index as f64 * spacing_m],
                    heading_deg: 90.0 - 90.0 * sense,
                };
                let routes =
                    along_parallel(named, is_zigzag)?.into_iter().enumerate().map(route).collect();
                return Ok((Placement::parallel(named, spacing_m, is_zigzag)?, routes));
            }
            Self::Circles { first_radius_m, spacing_m, is_clockwise } => (
                positive("the radius of the first circle", first_radius_m)?,
                positive("the spacing of the lines", spacing_m)?,
                is_clockwise,
            ),
        };
        let (mut placement, mut routes) = (Placement::default(), Vec::new());
        for &(name, line, traces) in named {
            let (positions_m, radius_m) = (
                positions_m(line, traces).map_err(naming(name.into()))?,
                first_radius_m + routes.len() as f64 * spacing_m,
            );
            // A file's coordinates may count down as its traces go on.
            let turn =
                if is_clockwise == (positions_m[traces - 1] < positions_m[0]) { 1.0 } else { -1.0 };
            let route = Route::Circle {
                radius_m,
                start_deg: (-turn * positions_m[0] / radius_m).to_degrees(),
                is_clockwise: turn < 0.0,
            };
            placement
                .tracks
                .push(positions_m.into_iter().map(|along_m| route.point_m(along_m)).collect());
            routes.push(route);
        }
        Ok((placement, routes))
    }
}
