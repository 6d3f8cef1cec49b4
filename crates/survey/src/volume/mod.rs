//! Parallel lines as a volume, and level slices through it.

mod grid;
mod slices;

use std::path::PathBuf;

use echolith_core::ndarray::Array3;
use echolith_core::statistics::median;
use echolith_core::{
    Attribute, ErrorKind, Progress, Radargram, Setting, SettingError, Survey, Velocity, Warning,
    WarningKind,
};
use echolith_signal::{DirectWave, Recipe, Step, dominant_frequency_mhz};

pub use self::slices::Slice;
use crate::{Error, Result};
use echolith_locate::support::{about, name_of};

/// How parallel lines become a [`Volume`].
#[derive(Debug, Clone, Default)]
pub struct Slicer {
    /// The distance from each line to the next. If `None`, the lines' coordinates place them.
    pub line_spacing_m: Option<f64>,
    /// Every second line was walked back, from where the longest line ends.
    pub is_zigzag: bool,
    /// Run on each line before its envelope is taken, with the defaults of the first line for all.
    /// If `None`: [`Recipe::standard`], unless the lines are processed already.
    pub recipe: Option<Recipe>,
    /// Gives depth in place of time.
    pub velocity: Option<Velocity>,
    /// Migrates each line at that velocity.
    pub migrates: bool,
    /// Counts the lines.
    pub progress: Progress,
}

/// What the third axis of a [`Volume`] measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vertical {
    /// Nanoseconds after time zero.
    Time,
    /// Metres below the ground.
    Depth,
    /// The negative of the elevation in metres, so that it too grows downward.
    Elevation,
}

/// The strength of the echoes under a grid.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Volume {
    /// The envelope, indexed `[along, across, down]`; NaN where no line reaches.
    pub values: Array3<f32>,
    /// The middle of the first cell: metres along the lines and across them, and the vertical.
    pub origin: [f64; 3],
    /// The size of a cell.
    pub cell: [f64; 3],
    /// What the third axis measures.
    pub vertical: Vertical,
    /// The pulse's period along that axis.
    pub period: Option<f64>,
    /// What limits these results.
    pub warnings: Vec<Warning>,
    sources: Vec<PathBuf>,
}

impl Slicer {
    /// Processes the first channel of each survey, and grids them in the order given.
    pub fn volume(&self, surveys: &[Survey]) -> Result<Volume> {
        if surveys.len() < 2 {
            return Err(Error::Setting("a volume needs two lines or more".into()));
        }
        let state = |survey: &Survey| survey.channels()[0].state;
        if self.recipe.is_none()
            && let Some(odd) = surveys.iter().find(|survey| state(survey) != state(&surveys[0]))
        {
            let cause = "this line and the first were not processed before in the same way; give lines that are alike";
            return Err(about(odd)(SettingError::new(ErrorKind::Processed, cause)));
        }
        let mut warnings = Vec::new();
        let mhz = median(
            surveys.iter().filter_map(|survey| dominant_frequency_mhz(&survey.channels()[0])),
        );
        let pick = |line: &Radargram| {
            line.time_zero_ns.or_else(|| Some(DirectWave::pick(line, mhz?)?.time_zero_ns))
        };
        let zeros_ns: Vec<Option<f64>> =
            surveys.iter().map(|survey| pick(&survey.channels()[0])).collect();
        let usual_ns = median(zeros_ns.iter().flatten().copied());
        if usual_ns.is_none() {
            let message = format!(
                "no line has a direct wave, so times count from the axis's 0; give {}",
                Setting::TimeZero
            );
            warnings
                .push(Warning::new(WarningKind::UnknownTimeZero, message).needs(Setting::TimeZero));
        }
        let mut steps = self.steps(&surveys[0].channels()[0])?;
        let mut lines = Vec::new();
        for (survey, zero_ns) in surveys.iter().zip(zeros_ns) {
            let mut line = survey.channels()[0].clone();
            line.time_zero_ns = zero_ns.or(usual_ns);
            let earlier = line.history.len();
            Recipe { steps: steps.clone() }.apply(&mut line).map_err(about(survey))?;
            // Defaults that differed from line to line would stripe the slices; time zero is each line's own.
            let filled =
                Recipe::from_history(&line.history[earlier..]).map_err(about(survey))?.steps;
            let shared = steps
                .iter_mut()
                .zip(filled)
                .filter(|(step, _)| !matches!(step, Step::TimeZero { .. }));
            shared.for_each(|(step, filled)| *step = filled);
            lines.push((name_of(&survey.sources), line));
            self.progress.report(lines.len() as u64, surveys.len() as u64)?;
        }
        let mut volume = grid::volume(&lines, self.line_spacing_m, self.is_zigzag)?;
        let per_ns = lines[0].1.depth.map_or(1.0, |depth| depth.velocity_m_per_ns / 2.0);
        (volume.period, volume.warnings) = (mhz.map(|mhz| per_ns * 1000.0 / mhz), warnings);
        volume.sources = surveys.iter().flat_map(|survey| survey.sources.clone()).collect();
        Ok(volume)
    }

    fn steps(&self, first: &Radargram) -> Result<Vec<Step>> {
        let mut steps = match &self.recipe {
            Some(recipe) => recipe.steps.clone(),
            None if !first.state.is_raw() || first.depth.is_some() => Vec::new(),
            None => Recipe::standard().steps,
        };
        let velocity = self.velocity.map(Velocity::m_per_ns);
        if self.migrates {
            velocity.ok_or(Error::Setting("migration needs a velocity".into()))?;
            steps.push(Step::Kirchhoff {
                velocity,
                velocities: None,
                depths_m: None,
                max_dip_deg: None,
                aperture_m: None,
            });
        }
        if !steps.contains(&Step::Envelope {}) && first.state.attribute != Some(Attribute::Envelope)
        {
            steps.push(Step::Envelope {});
        }
        steps.extend(velocity.map(|_| Step::Depth { velocity, velocities: None, depths_m: None }));
        Ok(steps)
    }
}
