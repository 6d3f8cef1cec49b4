//! The cells that a step must update. The others hold only zeros, or cannot reach a receiver in time.
//!
//! A field moves one cell a step at most, counted along X plus Y plus Z.

use std::ops::Range;

use echolith_scene::Grid;

use crate::layout::{Layout, X, Y, Z};

/// Covers the half cells between components.
const MARGIN: isize = 3;
/// More cells than any grid has along its three axes, and few enough for 32 bits.
pub(crate) const FAR: isize = 1 << 30;

#[derive(Clone, Copy)]
pub(crate) struct Cone {
    pub sources: Bounds,
    pub receivers: Bounds,
    /// Up to this step every cell that a wave has reached counts, as for a snapshot.
    pub all_wanted_until: usize,
    pub steps: usize,
}

/// The first and last cell along each axis.
#[derive(Clone, Copy)]
pub(crate) struct Bounds([[isize; 2]; 3]);

impl Bounds {
    const ALL: Self = Self([[0, FAR]; 3]);

    fn of(cells: impl Iterator<Item = [usize; 3]> + Clone) -> Self {
        let along = |axis: usize| cells.clone().map(move |cell| cell[axis] as isize);
        Self([X, Y, Z].map(|axis| [along(axis).min().unwrap_or(0), along(axis).max().unwrap_or(0)]))
    }

    /// The first cell and the last.
    #[cfg(feature = "gpu")]
    pub fn corners(self) -> [[isize; 3]; 2] {
        [0, 1].map(|end| self.0.map(|ends| ends[end]))
    }
}

/// The cone in one step, narrowed axis by axis.
#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    cone: &'a Cone,
    /// The moves that are left from the sources, and to the receivers.
    moves: [isize; 2],
}

impl Cone {
    pub fn new(grid: &Grid, layout: &Layout, trace: usize) -> Self {
        let cell = |index: [usize; 3]| layout.own_index(index);
        let sources = grid.sources.iter().map(|source| grid.source_index(source, trace));
        let receivers = grid.receivers.iter().map(|receiver| grid.receiver_index(receiver, trace));
        let moments = grid.snapshots.iter().map(|snapshot| snapshot.iteration + 1);
        Self {
            sources: Bounds::of(sources.map(cell)),
            receivers: Bounds::of(receivers.map(cell)),
            all_wanted_until: moments.max().unwrap_or(0),
            steps: grid.plan.iterations,
        }
    }

    /// One that leaves out no cell.
    pub fn everywhere(steps: usize) -> Self {
        Self { sources: Bounds::ALL, receivers: Bounds::ALL, all_wanted_until: 0, steps }
    }

    #[inline(always)]
    pub fn at(&self, step: usize) -> Section<'_> {
        let to_receivers =
            if step < self.all_wanted_until { FAR } else { (self.steps - step) as isize };
        Section { cone: self, moves: [step as isize + MARGIN, to_receivers + MARGIN] }
    }

    /// About how many cell updates all the steps take in a grid of `cells`.
    pub fn updates(&self, cells: [usize; 3]) -> u64 {
        let sampled = |len: usize| (0..len).skip(len / 48).step_by(len.div_ceil(24));
        let (mut updates, mut samples) = (0, 0u32);
        for (step, i) in
            sampled(self.steps).flat_map(|step| sampled(cells[X]).map(move |i| (step, i)))
        {
            for j in sampled(cells[Y]) {
                updates += self.at(step).through(X, i).through(Y, j).along(Z, 0..cells[Z]).len();
                samples += 1;
            }
        }
        (updates as f64 / f64::from(samples) * self.steps as f64 * (cells[X] * cells[Y]) as f64)
            as u64
    }
}

impl Section<'_> {
    #[cfg(feature = "gpu")]
    pub fn moves(self) -> [isize; 2] {
        self.moves
    }

    #[inline(always)]
    pub fn through(self, axis: usize, index: usize) -> Self {
        let cost = |bounds: &Bounds| {
            (bounds.0[axis][0] - index as isize).max(index as isize - bounds.0[axis][1]).max(0)
        };
        Self {
            moves: [
                self.moves[0] - cost(&self.cone.sources),
                self.moves[1] - cost(&self.cone.receivers),
            ],
            ..self
        }
    }

    /// The part of `limit` along `axis` that lies inside.
    #[inline(always)]
    pub fn along(self, axis: usize, limit: Range<usize>) -> Range<usize> {
        let ([reached, needed], [source, receiver]) =
            (self.moves, [self.cone.sources.0[axis], self.cone.receivers.0[axis]]);
        let start = (source[0] - reached).max(receiver[0] - needed).max(limit.start as isize);
        let end = ((source[1] + reached).min(receiver[1] + needed) + 1).min(limit.end as isize);
        if reached.min(needed) < 0 || end <= start { 0..0 } else { start as usize..end as usize }
    }
}
