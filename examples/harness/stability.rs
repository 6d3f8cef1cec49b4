//! Whether targets stay when a line is changed in a way that moves no object.

use echolith::Radargram;
use echolith::detect::Bounds;
use echolith::hyperbola::Target;
use echolith::signal::Recipe;

use crate::{Result, score::apex};

#[derive(Debug, Clone, Copy)]
pub enum Change {
    Cropped,
    Reversed,
    Negated,
    Resampled,
    Processed,
}

pub const CHANGES: [Change; 5] =
    [Change::Cropped, Change::Reversed, Change::Negated, Change::Resampled, Change::Processed];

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
        }
        Ok(line)
    }

    /// Where a trace of the changed line lay in the `original`.
    fn original_trace(self, trace: f32, original: &Radargram) -> f32 {
        match self {
            Self::Cropped => trace + CROPPED_TRACES as f32,
            Self::Reversed => (original.traces() - 1) as f32 - trace,
            Self::Resampled if original.line.spacing_m.is_some() => trace * RESAMPLING as f32,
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
        targets: &[Target],
        reach: [f32; 2],
        find: impl Fn(Radargram) -> Result<Vec<Target>>,
    ) -> Result<()> {
        self.targets += targets.len();
        for (index, change) in CHANGES.into_iter().enumerate() {
            let moved_back = |[trace, ns]: [f32; 2]| [change.original_trace(trace, line), ns];
            let mut after: Vec<_> =
                find(change.apply(line)?)?.iter().map(apex).map(moved_back).collect();
            for target in targets {
                let near = Bounds::around(apex(target), reach.map(|side| 2.0 * side));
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
