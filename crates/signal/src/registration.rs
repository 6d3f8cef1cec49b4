//! Where the samples of a processed line lie on its recording.

use echolith_core::{HistoryEntry, Radargram};
use ndarray::Array2;

use crate::{Recipe, Step};

/// Ties a processed line to its recording, so that picks made on one can be drawn on the other.
///
/// ```
/// use echolith_core::{Radargram, ndarray::Array2};
/// use echolith_signal::{Recipe, Registration};
///
/// let recorded = Radargram::new(Array2::ones((10, 50)), 1.0)?;
/// let mut line = recorded.clone();
/// Recipe::from_steps(["crop:start_trace=2", "stack:traces=4", "reverse", "time_zero:time_ns=5"])?.apply(&mut line)?;
/// let tie = Registration::new(&recorded, &line.history).unwrap();
/// assert_eq!((tie.traces, tie.delay_ns), (vec![7.5, 3.5], 5.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Registration {
    /// For each processed trace, the fractional trace of the recording that it stands for.
    pub traces: Vec<f32>,
    /// A processed time plus this is a time of the recording.
    pub delay_ns: f64,
}

impl Registration {
    /// From a line and the history that it has after more steps. `None` where one of those gave it an
    /// axis of depth or elevation, or began it at an onset.
    pub fn new(recorded: &Radargram, history: &[HistoryEntry]) -> Option<Self> {
        // The steps that move traces are run again, on a line whose samples are the traces' numbers.
        let numbers = Array2::from_shape_fn((recorded.traces(), 1), |(trace, _)| trace as f32);
        let (mut ruler, mut delay_ns) = (Radargram::new(numbers, 1.0).ok()?, 0.0);
        ruler.line = recorded.line.clone();
        for mut step in Recipe::from_history(history.get(recorded.history.len()..)?).ok()?.steps {
            match &mut step {
                Step::Onset { .. } | Step::Depth { .. } | Step::Topography { .. } => return None,
                Step::TimeZero { time_ns } => {
                    delay_ns += (*time_ns)?;
                    continue;
                }
                Step::Crop { start_ns, end_ns, .. } => (*start_ns, *end_ns) = (None, None),
                Step::Resample { interval_ns, spacing_m: Some(_) } => *interval_ns = None,
                Step::Stack { .. }
                | Step::Reverse {}
                | Step::Gps { .. }
                | Step::EqualSpacing { .. } => {}
                _ => continue,
            }
            step.apply(&mut ruler).ok()?;
        }
        Some(Self { traces: ruler.samples().iter().copied().collect(), delay_ns })
    }
}
