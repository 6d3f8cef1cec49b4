//! The third stage, and the one place that decides whether two apexes are one object.

use crate::{Apex, Grid};

/// Echoes less than half a wavelength apart along the line cannot be resolved.
const ALIGNED_WAVELENGTHS: f64 = 0.5;
/// The network never saw two objects so few periods below each other, only undersides and ringing.
const FOLLOWING_PERIODS: f64 = 3.0;

/// One apex for each object, in order along the line.
///
/// The network is trained to mark first arrivals only, and not undersides, ringing, multiples or
/// bounces. Where it still marks two cycles of one echo, the one with the higher score stays.
pub fn associate(apexes: &[Apex], grid: &Grid) -> Vec<Apex> {
    besides(&[], apexes, grid)
}

/// As [`associate`], but without the objects that are `known` already.
pub(crate) fn besides(known: &[Apex], apexes: &[Apex], grid: &Grid) -> Vec<Apex> {
    // The known ones outrank every score.
    let first = known.iter().map(|&apex| Apex { score: f64::INFINITY, ..apex });
    let mut apexes: Vec<Apex> = first.chain(apexes.iter().copied()).collect();
    apexes.sort_by(|a, b| a.trace.total_cmp(&b.trace));
    let columns: Vec<f64> = apexes.iter().map(|apex| grid.column_at(apex.trace)).collect();
    let reach = ALIGNED_WAVELENGTHS * Grid::COLUMNS_PER_WAVELENGTH;
    let mut best_first: Vec<usize> = (0..apexes.len()).collect();
    best_first.sort_by(|&a, &b| apexes[b].score.total_cmp(&apexes[a].score));
    let mut is_kept = vec![false; apexes.len()];
    for index in best_first {
        let [start, end] = [-reach, reach]
            .map(|side| columns.partition_point(|&other| other < columns[index] + side));
        let gap_ns = |other: usize| (apexes[other].time_ns - apexes[index].time_ns).abs();
        is_kept[index] = apexes[index].score.is_infinite()
            || !(start..end).any(|other| {
                is_kept[other] && gap_ns(other) < FOLLOWING_PERIODS * grid.period_ns()
            });
    }
    let is_new =
        |(apex, is_kept): (Apex, bool)| (is_kept && apex.score.is_finite()).then_some(apex);
    apexes.into_iter().zip(is_kept).filter_map(is_new).collect()
}
