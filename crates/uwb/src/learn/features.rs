use echolith_signal::MotionFilter;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::cadence::Cadence;
use crate::error::{Error, Result};
use crate::log::Log;
use crate::scan::Window;
use crate::signals;
use crate::watch::bins::{Bins, peak};
use crate::watch::movement::Movement;

const EDGE_SMOOTHING_S: f64 = 0.08;

/// What a classifier is shown of each scan.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Features {
    /// The samples.
    Raw,
    /// The magnitude of I and Q.
    Baseband,
    /// The second difference of the samples across scans: the paper's choice.
    Motion,
    /// Not in the paper: for every 7 cm, the strongest movement up to that range, as a share of the
    /// strongest of all. It steps up at the nearest mover, whatever the site, phase and size.
    Edge,
}

impl Features {
    /// A row for each raw scan, and whether it is settled: filters need two scans after each gap.
    pub(super) fn of(self, log: &Log) -> Result<(Array2<f32>, Vec<bool>)> {
        let (rows, needed) = match self {
            Self::Raw => (signals::raw(log)?, 0),
            Self::Baseband => (signals::baseband(log)?.mapv(|iq| iq.norm()), 0),
            Self::Motion => (signals::motion(log, MotionFilter::second_difference())?, 2),
            Self::Edge => (edges(log, log.window()?)?, 2),
        };
        let (mut cadence, mut run) = (Cadence::default(), 0);
        let is_settled = |scan| {
            run = cadence.step_s(scan).map_or(0, |_| run + 1);
            run >= needed
        };
        Ok((rows, log.raw().map(is_settled).collect()))
    }
}

fn edges(log: &Log, window: Window) -> Result<Array2<f32>> {
    let bins = Bins::new(window, 0.0)
        .ok_or_else(|| Error::Setting("edge features need steps of at most 32 bins".into()))?;
    let (mut movement, mut cadence) = (Movement::new(&bins), Cadence::default());
    let mut rows = Array2::zeros((log.raw().count(), bins.count.div_ceil(2)));
    let mut smooth = vec![0.0; rows.ncols()];
    for (scan, mut row) in log.raw().zip(rows.rows_mut()) {
        let iq = bins.demodulate(scan);
        let Some(step_s) = cadence.step_s(scan) else {
            movement.restart(iq);
            smooth.fill(0.0);
            continue;
        };
        let mover = movement.push(&bins, &iq, step_s).filter(|mover| mover.is_strong);
        movement.learn(bins.before(mover.map_or(f64::MAX, |mover| mover.range_m - 0.3)), step_s);
        let excess: Vec<f32> = (0..bins.count)
            .map(|bin| (movement.power[bin] - movement.threshold(bin)).max(0.0).sqrt())
            .collect();
        let rate = 1.0 - (-step_s / EDGE_SMOOTHING_S).exp() as f32;
        for (smooth, pair) in smooth.iter_mut().zip(excess.chunks(2)) {
            *smooth += rate * (peak(pair) - *smooth);
        }
        let (strongest, mut so_far) = (peak(&smooth).max(10.0 * movement.noise.sqrt()), 0.0_f32);
        for (value, &smooth) in row.iter_mut().zip(&smooth) {
            so_far = so_far.max(smooth);
            *value = (2.0 * so_far / strongest).min(1.0);
        }
    }
    Ok(rows)
}
