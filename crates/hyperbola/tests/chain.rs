//! Otsu, C3, edges and picks.

use echolith_core::{Radargram, Region};
use echolith_hyperbola::chain::{C3, Chain, EdgeOperator, otsu};
use echolith_hyperbola::{Error, Tpfc};
use ndarray::{Array2, array};

#[test]
fn otsu_parts_two_classes() {
    assert_eq!(
        otsu(array![[0.0, 1.0, 2.0], [9.0, 10.0, 1.5]].view()),
        array![[false, false, false], [true, true, false]]
    );
}

#[test]
fn two_crossing_curves_give_four_paths() {
    let cross = Array2::from_shape_fn((21, 30), |(trace, sample)| {
        [trace, 20 - trace].iter().any(|top| (*top..top + 3).contains(&sample))
    });
    let clusters = C3::default().clusters(cross.view());
    let mut ends: Vec<_> = clusters
        .iter()
        .map(|cluster| (cluster.segments[0].start, cluster.segments[20].start))
        .collect();
    ends.sort();
    assert_eq!(ends, [(0, 0), (0, 20), (20, 0), (20, 20)]);
}

#[test]
fn the_cap_holds_where_paths_double_at_every_other_trace() {
    let lattice = Array2::from_shape_fn((200, 5), |(trace, sample)| trace % 2 == 0 || sample != 2);
    assert_eq!(C3 { max_clusters: 50, ..C3::default() }.clusters(lattice.view()).len(), 50);
}

/// A point at 0.6 m whose limb crosses that of a fainter one at 1.3 m.
fn line(polarity: f32) -> Radargram {
    let sample = |(trace, sample): (usize, usize)| {
        let echo = |x_m: f32| {
            let late_ns = 0.05 * sample as f32 - 20.0 * (0.01 * trace as f32 - x_m).hypot(0.4);
            (1.0 - 8.0 * late_ns * late_ns) * (-4.0 * late_ns * late_ns).exp()
        };
        polarity * (echo(0.6) + 0.8 * echo(1.3))
    };
    let mut line = Radargram::new(Array2::from_shape_fn((160, 400), sample), 0.05).unwrap();
    line.line.spacing_m = Some(0.01);
    line.time_zero_ns = Some(0.0);
    line
}

#[test]
fn the_chain_follows_one_hyperbola_of_either_polarity_with_either_edge_operator() {
    for (polarity, edges) in
        [(1.0, EdgeOperator::Canny), (-1.0, EdgeOperator::Canny), (1.0, EdgeOperator::Sobel)]
    {
        let picks = Chain { edges, ..Chain::default() }
            .picks(&line(polarity), &Region { traces: 15..115, samples: 130..290 })
            .unwrap();
        let point = Tpfc { radius_m: Some(0.0), ..Tpfc::default() }.fit(&picks).unwrap().cylinder;
        let errors =
            [point.x_m - 0.6, point.top_depth_m - 0.4, 4.0 * (point.velocity_m_per_ns - 0.1)];
        assert!(errors.iter().all(|error| error.abs() < 0.005), "{polarity} {edges:?}: {point:?}");
    }
}

#[test]
fn an_empty_or_misplaced_region_is_refused() {
    let picks = |traces, samples| Chain::default().picks(&line(1.0), &Region { traces, samples });
    assert!(matches!(picks(0..100, 0..20), Err(Error::NoCurve)));
    assert!(matches!(picks(100..200, 0..20), Err(Error::BadRegion)));
}
