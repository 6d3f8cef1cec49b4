//! Whether targets stay when a line is changed in a way that moves no object.

use echolith::detect::Bounds;

use echolith::ndarray::Axis;
use echolith::signal::Recipe;
use echolith::{Line, Radargram};

use crate::{Result, score::Claim};

#[derive(Debug, Clone, Copy)]
pub enum Change {
    Cropped,
    Reversed,
    Negated,
    Resampled,
    Processed,
    Stopped,
    Unspaced,
}

pub const CHANGES: [Change; 7] = [
    Change::Cropped,
    Change::Reversed,
    Change::Negated,
    Change::Resampled,
    Change::Processed,
    Change::Stopped,
    Change::Unspaced,
];

/// The middle trace is recorded this many more times.
const STOPPED_TRACES: usize = 150;
const CROPPED_TRACES: usize = 3;
/// The new sample interval and trace spacing, over the old.
const RESAMPLING: f64 = 1.25;

impl Change {
    fn apply(self, line: &Radargram) -> Result<Radargram> {
        let mut line = line.clone();
        let step = |text: &str| Recipe::from_steps([text]);
        match self {
            Self::Cropped => {
                step(&format!("crop:start_trace={CROPPED_TRACES}"))?.apply(&mut line)?
            }
            Self::Reversed => step("reverse")?.apply(&mut line)?,
            Self::Negated => line.samples_mut().mapv_inplace(|value| -value),
            Self::Resampled => {
                let mut text =
                    format!("resample:interval_ns={}", RESAMPLING * line.time().interval_ns());
                if let Some(spacing_m) = line.line.spacing_m {
                    text += &format!(",spacing_m={}", RESAMPLING * spacing_m);
                }
                step(&text)?.apply(&mut line)?;
            }
            Self::Processed => Recipe::standard().apply(&mut line)?,
            Self::Stopped => {
                let recorded = |trace: usize| self.original_trace(trace as f32, &line) as usize;
                let traces: Vec<usize> =
                    (0..line.traces() + STOPPED_TRACES).map(recorded).collect();
                line.replace_samples(line.samples().select(Axis(0), &traces), line.time())?;
                line.line = Line { spacing_m: line.line.spacing_m, ..Line::default() };
            }
            Self::Unspaced => line.line = Line::default(),
        }
        Ok(line)
    }

    /// Where a trace of the changed line lay in the `original`.
    fn original_trace(self, trace: f32, original: &Radargram) -> f32 {
        match self {
            Self::Cropped => trace + CROPPED_TRACES as f32,
            Self::Reversed => (original.traces() - 1) as f32 - trace,
            Self::Resampled if original.line.spacing_m.is_some() => trace * RESAMPLING as f32,
            Self::Stopped => {
                trace.min((original.traces() / 2) as f32).max(trace - STOPPED_TRACES as f32)
            }
            _ => trace,
        }
    }
}

#[derive(Default)]
pub struct Stability {
    targets: usize,
    kept: [usize; CHANGES.len()],
    added: [usize; CHANGES.len()],
}

impl Stability {
    /// A target stays if the changed line has one within `reach`, in traces and nanoseconds.
    pub fn add(
        &mut self,
        line: &Radargram,
        targets: &[Claim],
        reach: [f32; 2],
        find: impl Fn(Radargram) -> Result<Vec<Claim>>,
    ) -> Result<()> {
        self.targets += targets.len();
        for (index, change) in CHANGES.into_iter().enumerate() {
            let moved_back = |[trace, ns]: [f32; 2]| [change.original_trace(trace, line), ns];
            let mut after: Vec<_> =
                find(change.apply(line)?)?.iter().map(|target| target.at).map(moved_back).collect();
            for target in targets {
                let near = Bounds::around(target.at, reach.map(|side| 2.0 * side));
                if let Some(same) = after.iter().position(|&other| near.contains(other)) {
                    after.swap_remove(same);
                    self.kept[index] += 1;
                }
            }
            self.added[index] += after.len();
        }
        Ok(())
    }

    /// For each change, the targets that stayed out of all, and those that appeared.
    pub fn cells(&self) -> impl Iterator<Item = String> {
        self.kept.iter().zip(self.added).map(|(kept, added)| match (self.targets, added) {
            (0, 0) => "-".into(),
            (targets, 0) => format!("{kept}/{targets}"),
            (targets, _) => format!("{kept}/{targets} +{added}"),
        })
    }
}
