//! Lines of any shape on the plan, and where a link crosses them.

use crate::plan::{Point, corners, length, minus, resolve, unit};

/// A track as straight stretches.
pub(super) struct Track {
    /// Each with its trace.
    corners: Vec<(usize, Point)>,
}

impl Track {
    /// The tolerance takes out a receiver's jitter.
    pub fn new(points: &[Point], tolerance_m: f64) -> Self {
        Self {
            corners: corners(points, |_| tolerance_m)
                .into_iter()
                .map(|trace| (trace, points[trace]))
                .collect(),
        }
    }

    /// The unit vector along it at a trace.
    pub fn direction(&self, trace: usize) -> Point {
        let mut stretches = self.corners.windows(2);
        let own = stretches.clone().find(|pair| trace <= pair[1].0).or(stretches.next_back());
        own.map_or([1.0, 0.0], |pair| unit(minus(pair[1].1, pair[0].1)))
    }

    /// How often the way from `from` to `to` crosses it at 45 degrees or more, further than `margin_m` from both ends.
    pub fn steep_crossings(&self, from: Point, to: Point, margin_m: f64) -> usize {
        let (axis, length_m) = (unit(minus(to, from)), length(minus(to, from)));
        let crosses = |pair: &&[(usize, Point)]| {
            let [a, b] = [0, 1].map(|end| resolve(minus(pair[end].1, from), axis));
            let along_m = a[0] + (b[0] - a[0]) * a[1] / (a[1] - b[1]);
            (a[1] > 0.0) != (b[1] > 0.0)
                && (b[1] - a[1]).abs() >= (b[0] - a[0]).abs()
                && (margin_m..length_m - margin_m).contains(&along_m)
        };
        self.corners.windows(2).filter(crosses).count()
    }
}
