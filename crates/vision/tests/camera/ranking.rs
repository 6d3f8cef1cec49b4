//! Geometry, alarms and following, on exact depth.

use approx::assert_relative_eq;
use echolith_vision::render::{Scene, Style};
use echolith_vision::{Camera, FindOptions, Findings, Follower};
use ndarray::Array2;

const SIZE: (usize, usize) = (240, 320);
const FOCAL: f32 = 400.0;
const HEIGHT: f32 = 2.0;

/// A level camera over standard gauge, and upright boards: metres to the right, ahead, wide and high.
fn find(boards: &[[f32; 4]], options: &FindOptions) -> Findings {
    let slopes = |(y, x): (usize, usize)| [(x as f32 - 159.5) / FOCAL, (y as f32 - 119.5) / FOCAL];
    let ground =
        |pixel| if slopes(pixel)[1] > 0.0 { HEIGHT / slopes(pixel)[1] } else { f32::INFINITY };
    let depth = Array2::from_shape_fn(SIZE, |pixel| {
        let [right, down] = slopes(pixel);
        let met = boards.iter().filter(|[x, z, wide, high]| {
            (right * z - x).abs() < wide / 2.0 && HEIGHT - down * z < *high
        });
        // The scale of the map must not matter.
        0.37 * met.map(|board| board[1]).fold(ground(pixel), f32::min)
    });
    let within = |width: f32| {
        Array2::from_shape_fn(SIZE, |pixel| (slopes(pixel)[0] * ground(pixel)).abs() < width / 2.0)
    };
    Findings::from_depth(&depth, &within(2.9), &within(1.435), options).unwrap()
}

fn with(height_m: Option<f64>, gauge_m: Option<f64>) -> FindOptions {
    FindOptions {
        camera: Camera { focal_px: Some(FOCAL.into()), height_m, gauge_m, ..Camera::default() },
        ..FindOptions::default()
    }
}

const ON_TRACK: [f32; 4] = [0.2, 20.0, 1.0, 1.5];
const BESIDE: [f32; 4] = [-3.0, 12.0, 0.6, 1.8];

#[test]
fn only_what_is_in_the_way_raises_the_alarm() {
    assert!(find(&[], &FindOptions::default()).objects.is_empty());
    let found = find(&[BESIDE, ON_TRACK], &FindOptions::default());
    let [first, second] = &found.objects[..] else { panic!("{} objects", found.objects.len()) };
    assert!(first.alarm && !second.alarm && !second.in_corridor && first.score > second.score);
    assert_eq!((first.bounds.x0, first.bounds.x1, first.bounds.y0), (154, 174, 130));
    assert!(
        found.objects.iter().all(|object| object.distance_m.is_none() && object.height_m.is_none())
    );
    assert!(found.warnings.is_empty());
}

#[test]
fn any_part_within_the_clearance_is_in_the_way() {
    // The zone ends 1.82 m from the middle of standard gauge.
    let is_in_the_way = |x, wide, options: &FindOptions| {
        let found = find(&[[x, 12.0, wide, 1.8]], options).objects;
        assert!(found.len() == 1 && found[0].alarm == found[0].in_corridor);
        found[0].in_corridor
    };
    let usual = FindOptions::default();
    assert!(is_in_the_way(2.0, 0.6, &usual) && is_in_the_way(-2.4, 1.5, &usual));
    assert!(!is_in_the_way(2.25, 0.6, &usual));
    assert!(!is_in_the_way(2.0, 0.6, &FindOptions { clearance_m: 0.8, ..usual.clone() }));
    // If these rails are 1 m apart, all is smaller, and 1.1 m reaches further.
    assert!(is_in_the_way(2.5, 0.6, &with(None, Some(1.0))));
}

#[test]
fn height_or_gauge_gives_metres_and_the_limits_apply() {
    for options in [with(Some(2.0), None), with(None, Some(1.435))] {
        let found = find(&[BESIDE, ON_TRACK], &options).objects;
        assert_relative_eq!(found[1].distance_m.unwrap(), 12.0, max_relative = 0.02);
        assert_relative_eq!(found[1].width_m.unwrap(), 0.6, max_relative = 0.06);
        // Its foot is 40 rows below the horizon, so one row is 2.5 %.
        assert_relative_eq!(found[0].distance_m.unwrap(), 20.0, max_relative = 0.03);
        assert_eq!(
            find(&[BESIDE, ON_TRACK], &FindOptions { max_distance_m: 15.0, ..options.clone() })
                .objects
                .len(),
            1
        );
        assert!(find(&[BESIDE], &FindOptions { max_size_m: 1.0, ..options }).objects.is_empty());
    }
    let camera = Camera { height_m: Some(2.0), ..Camera::default() };
    let no_lens = find(&[ON_TRACK], &FindOptions { camera, ..FindOptions::default() });
    assert!(
        no_lens.objects[0].distance_m.is_none() && no_lens.warnings[0].0.contains("focal length")
    );
    assert!(with(Some(f64::NAN), None).check().is_err());
}

#[test]
fn a_picture_without_a_way_says_so() {
    let (wall, nowhere) = (Array2::ones(SIZE), Array2::default(SIZE));
    let found = Findings::from_depth(&wall, &nowhere, &nowhere, &FindOptions::default()).unwrap();
    assert!(found.warnings[0].0.contains("no track or road"));
}

#[test]
fn objects_keep_their_numbers_and_an_alarm_outlasts_a_weak_frame() {
    let (mut follower, mut seen) = (Follower::default(), vec![]);
    for (frame, threshold) in [0.1, 1.0, 0.1, 0.1, 1.0, 1.0, 1.0].into_iter().enumerate() {
        let boards = [ON_TRACK, [-3.0, 18.0, 0.6, 1.8]]
            .map(|[x, z, wide, high]| [x, z - frame as f32, wide, high]);
        let mut found = find(
            &boards[usize::from(frame == 2)..],
            &FindOptions { threshold, ..FindOptions::default() },
        )
        .objects;
        follower.follow(&mut found);
        let beside = found.pop().unwrap();
        assert_eq!((beside.id, beside.frames_seen, beside.alarm), (Some(2), frame + 1, false));
        seen.extend(found.iter().map(|object| (object.id.unwrap(), object.alarm)));
    }
    assert_eq!(seen, [(1, true), (1, true), (1, true), (1, true), (1, true), (1, false)]);
}

#[test]
fn rendered_rails_are_a_gauge_apart_at_their_rendered_depth() {
    let scene = Scene::random(Style::Tunnel, 3, [120, 400]);
    let frame = scene.render(2.0);
    let width = frame.gauge.row(110).iter().filter(|&&inside| inside).count() as f32;
    assert_relative_eq!(
        width * frame.depth_m[[110, 200]] / frame.focal_px,
        1.435,
        max_relative = 0.04
    );
    assert_eq!(frame.picture.rgb(), scene.render(2.0).picture.rgb());
}
