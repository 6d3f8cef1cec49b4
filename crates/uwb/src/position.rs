//! A position from ranges.

/// A range that misses by more than this is to somebody else, or to an echo off a wall.
const MAX_MISS_M: f64 = 0.35;

/// A radar's position, and the range that it measures.
pub(crate) type Circle = ([f64; 2], f64);

pub(crate) fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// The point that most circles agree on. Of mirror images, which radars in a line always give, it
/// takes the one nearer to `hint`, and none if both are as near.
pub(crate) fn locate(circles: &[Circle], hint: [f64; 2]) -> Option<[f64; 2]> {
    let miss = |point, circle: &Circle| distance(point, circle.0) - circle.1;
    let cost = |point| {
        circles.iter().map(|circle| miss(point, circle).abs().min(MAX_MISS_M).powi(2)).sum::<f64>()
    };
    let pairs =
        circles.iter().enumerate().flat_map(|(at, a)| circles[..at].iter().map(move |b| (a, b)));
    let candidates: Vec<([f64; 2], f64)> = pairs
        .filter_map(|(a, b)| crossings(a, b))
        .flatten()
        .map(|point| refine(point, circles))
        .map(|point| (point, cost(point)))
        .collect();
    let least = candidates.iter().map(|candidate| candidate.1).fold(f64::INFINITY, f64::min);
    let mut best: Vec<[f64; 2]> =
        candidates.iter().filter(|each| each.1 < least + 0.01).map(|each| each.0).collect();
    best.sort_by(|&a, &b| distance(a, hint).total_cmp(&distance(b, hint)));
    let point = *best.first()?;
    let is_rival = |&other: &[f64; 2]| {
        distance(other, point) > 2.0 * MAX_MISS_M
            && distance(other, hint) < distance(point, hint) + 0.05
    };
    (!best.iter().any(is_rival)).then_some(point)
}

/// Circles that just fail to meet are taken to touch.
fn crossings(&(a, range_a): &Circle, &(b, range_b): &Circle) -> Option<[[f64; 2]; 2]> {
    let apart = distance(a, b);
    let shortfall = (apart - range_a - range_b).max((range_a - range_b).abs() - apart);
    (apart > 0.0 && shortfall < MAX_MISS_M).then(|| {
        let along = (apart.powi(2) + range_a.powi(2) - range_b.powi(2)) / (2.0 * apart);
        let across = (range_a.powi(2) - along.powi(2)).max(0.0).sqrt();
        let [x, y] = [(b[0] - a[0]) / apart, (b[1] - a[1]) / apart];
        [across, -across]
            .map(|across| [a[0] + along * x - across * y, a[1] + along * y + across * x])
    })
}

/// Damped Gauss-Newton steps on the circles that pass near `point`.
fn refine(mut point: [f64; 2], circles: &[Circle]) -> [f64; 2] {
    for _ in 0..6 {
        let (mut xx, mut xy, mut yy, mut pull) = (0.05, 0.0, 0.05, [0.0; 2]);
        for &(centre, range_m) in circles {
            let reach = distance(point, centre);
            if reach > 0.0 && (reach - range_m).abs() < MAX_MISS_M {
                let [x, y] = [0, 1].map(|axis| (point[axis] - centre[axis]) / reach);
                (xx, xy, yy) = (xx + x * x, xy + x * y, yy + y * y);
                pull = [pull[0] + x * (range_m - reach), pull[1] + y * (range_m - reach)];
            }
        }
        let determinant = xx * yy - xy * xy;
        point[0] += (yy * pull[0] - xy * pull[1]) / determinant;
        point[1] += (xx * pull[1] - xy * pull[0]) / determinant;
    }
    point
}

#[cfg(test)]
mod tests {
    use super::*;

    fn circles(radars: &[[f64; 2]], person: [f64; 2]) -> Vec<Circle> {
        radars.iter().map(|&radar| (radar, distance(radar, person))).collect()
    }

    #[test]
    fn one_wrong_range_of_four_is_ignored() {
        let mut circles =
            circles(&[[-2.0, 2.0], [2.0, 2.0], [-2.0, -2.0], [2.0, -2.0]], [0.7, -0.4]);
        circles[1].1 = 1.2;
        assert!(distance(locate(&circles, [0.0, 0.0]).unwrap(), [0.7, -0.4]) < 1e-6);
    }

    #[test]
    fn two_radars_need_to_know_which_side_is_watched() {
        let circles = circles(&[[-1.0, 0.0], [1.0, 0.0]], [0.5, 2.0]);
        assert!(distance(locate(&circles, [0.0, 2.5]).unwrap(), [0.5, 2.0]) < 1e-6);
        assert_eq!(locate(&circles, [0.0, 0.0]), None);
        assert_eq!(locate(&circles[..1], [0.0, 2.5]), None);
    }
}
