use std::collections::VecDeque;

use echolith_core::statistics::quantile;

use crate::fault::Fault;
use crate::scan::{Scan, Window};

const REMEMBERED_STEPS: usize = 9;

/// Tells whether each scan directly follows the last, by the radar's clock and its message ids.
///
/// The usual steps are learnt, so any rate will do, and so will a log of every n-th scan.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cadence {
    /// Source, window, timestamp and id.
    last: Option<(u32, Window, u32, u32)>,
    steps: VecDeque<[u32; 2]>,
}

impl Cadence {
    /// The seconds since the last scan; `None` for the first, and after a break.
    pub fn step_s(&mut self, scan: &Scan) -> Option<f64> {
        self.step(scan).ok().flatten()
    }

    /// The same, with the cause of a break that the scans show.
    pub fn step(&mut self, scan: &Scan) -> Result<Option<f64>, Fault> {
        let now = (scan.source_id, scan.window(), scan.timestamp_ms, scan.message_id);
        let Some(last) = self.last.replace(now) else { return Ok(None) };
        if (last.0, last.1) != (now.0, now.1) {
            return Err(Fault::Changed);
        }
        let step = [now.2.wrapping_sub(last.2), now.3.wrapping_sub(last.3) & 0xFFFF];
        if step[0] == 0 || step[0] > i32::MAX as u32 {
            return Err(Fault::Clock);
        }
        self.steps.push_front(step);
        self.steps.truncate(REMEMBERED_STEPS);
        // A low quantile, so that frequent losses do not become the rule.
        let [usual_ms, usual_ids] = [0, 1].map(|part| {
            let mut steps: Vec<u32> = self.steps.iter().map(|step| step[part]).collect();
            f64::from(quantile(&mut steps, 0.2).unwrap_or(0))
        });
        let follows = f64::from(step[0]) <= 1.6 * usual_ms + 1.0 && f64::from(step[1]) <= usual_ids;
        follows.then_some(Some(f64::from(step[0]) / 1000.0)).ok_or(Fault::Lost)
    }

    /// Makes the next scan the first after a break.
    pub fn interrupt(&mut self) {
        self.last = None;
    }
}
