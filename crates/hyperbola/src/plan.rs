//! Points on the plan, and tracks as straight stretches.

/// Metres along the plan's two axes.
pub type Point = [f64; 2];

/// From `b` to `a`.
pub fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

/// Its distance from the origin.
pub fn length(a: Point) -> f64 {
    (a[0] * a[0] + a[1] * a[1]).sqrt()
}

/// The parts of `a` along the unit vector `axis`, and to its left.
pub fn resolve(a: Point, axis: Point) -> Point {
    [a[0] * axis[0] + a[1] * axis[1], a[1] * axis[0] - a[0] * axis[1]]
}

/// Its direction.
pub fn unit(a: Point) -> Point {
    a.map(|part| part / length(a).max(f64::MIN_POSITIVE))
}

/// The indices of a track's ends and corners, by Douglas and Peucker's simplification. Between two of them
/// it neither strays nor goes back by more than the `tolerance_m` for a chord of that length.
pub fn corners(points: &[Point], tolerance_m: impl Fn(f64) -> f64) -> Vec<usize> {
    let mut kept = Vec::from_iter((!points.is_empty()).then_some(0));
    let mut ends = Vec::from_iter(points.len().checked_sub(1).filter(|&last| last > 0));
    while let Some(&end) = ends.last() {
        let start = kept[kept.len() - 1];
        let chord = minus(points[end], points[start]);
        let axis = if length(chord) > 0.0 { unit(chord) } else { [1.0, 0.0] };
        let (mut furthest, mut worst) = ((0.0, start), (tolerance_m(length(chord)), None));
        for trace in start + 1..=end {
            let [along_m, aside_m] = resolve(minus(points[trace], points[start]), axis);
            furthest = if along_m > furthest.0 { (along_m, trace) } else { furthest };
            let turn = if furthest.1 > start { furthest.1 } else { trace };
            for (off_m, corner) in [(aside_m.abs(), trace), (furthest.0 - along_m, turn)] {
                worst = if off_m > worst.0 && corner < end { (off_m, Some(corner)) } else { worst };
            }
        }
        match worst.1 {
            Some(corner) => ends.push(corner),
            None => kept.extend(ends.pop()),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_track_has_corners_where_it_turns_or_goes_back() {
        let steps = [[1.0, 0.0], [0.0, 1.0], [0.0, -1.0], [0.0, 1.0]]
            .into_iter()
            .flat_map(|step| [step; 10]);
        let mut points = vec![[0.0; 2]];
        steps.for_each(|step| points.push(minus(points[points.len() - 1], step)));
        assert_eq!(corners(&points, |_| 0.5), [0, 10, 20, 30, 40]);
        assert_eq!(corners(&points[..11], |_| 0.5), [0, 10]);
    }
}
