//! A few frames of each public set. `echolith anomaly eval` measures them all.

use echolith_vision::input::Source;
use echolith_vision::input::lidar::pairs;
use echolith_vision::input::osdar::Sequence;
use echolith_vision::{
    Camera, Cues, EvaluateOptions, FindOptions, LabelSet, Masks, Metrics, Picture,
};
use serde_json::Value;

use crate::{FINDER, data};

fn evaluate(set: &str, every: usize, masks: Masks) -> Metrics {
    let set = LabelSet::open(data(set), None).unwrap().thinned(every);
    FINDER
        .evaluate(
            &set,
            &EvaluateOptions { methods: vec![(masks, Cues::All)], ..Default::default() },
        )
        .unwrap()
        .remove(0)
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn depth_agrees_with_kittis_lidar() {
    let errors = pairs(data("kitti-lidar"), None)
        .unwrap()
        .into_iter()
        .map(|pair| FINDER.depth.check(&pair).unwrap());
    let errors: Vec<_> = errors.collect();
    assert!(errors.len() == 3 && errors.iter().all(|error| error.points > 15_000));
    assert!(errors.iter().map(|error| error.abs_rel).sum::<f64>() / 3.0 <= 0.16, "{errors:?}");
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn small_obstacles_raise_the_alarm_and_clear_track_does_not() {
    let road = evaluate("road-obstacle21/dev", 10, Masks::Sam);
    assert!(
        road.in_first_three >= 1 && road.alarmed >= 1 && road.pixel_ap.unwrap() >= 0.6,
        "{road:?}"
    );
    // The first has a bench half a gauge from the rail. The others have weeds, and were not trained on.
    let files = Source::open(data("rail-photos/dev/images"), None).unwrap().files();
    let alarms = [0, 14, 20, 30].map(|index| {
        let found = FINDER.find(&Picture::open(&files[index]).unwrap(), &FindOptions::default());
        found.unwrap().objects.iter().any(|object| object.alarm)
    });
    assert_eq!(alarms, [true, false, false, false]);
}

/// KITTI's label puts this pedestrian 8.41 m ahead.
#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn a_pedestrian_is_found_at_his_distance() {
    let camera = Camera {
        focal_px: Some(707.05),
        centre_px: Some([604.1, 180.5]),
        height_m: Some(1.65),
        gauge_m: None,
        field_deg: None,
    };
    let picture = Picture::open(data("kitti-lidar/image_2/000000.jpg")).unwrap();
    let found = FINDER.find(&picture, &FindOptions { camera, ..FindOptions::default() }).unwrap();
    let labelled = echolith_vision::Bounds { x0: 712, y0: 143, x1: 811, y1: 308 };
    let person =
        found.objects.iter().take(3).find(|object| object.bounds.iou(&labelled) > 0.5).unwrap();
    approx::assert_relative_eq!(person.distance_m.unwrap(), 8.41, max_relative = 0.25);
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn osdar23s_cuboids_fall_on_its_boxes() {
    let path = data("osdar23/1_calibration_1.1_labels.json");
    let sequence = Sequence::open(&path, None).unwrap();
    assert_eq!(
        (sequence.frames.len(), sequence.frames[0].number, sequence.camera.height_m),
        (10, 12, Some(2.05432))
    );
    let file: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let mut misses = vec![];
    for (id, object) in file["openlabel"]["frames"]["12"]["objects"].as_object().unwrap() {
        let shapes = &object["object_data"];
        let is_boxed = shapes["bbox"]
            .as_array()
            .is_some_and(|all| all.iter().any(|one| one["coordinate_system"] == "rgb_center"));
        if let (Some(cuboid), true) = (
            shapes["cuboid"][0]["val"].as_array(),
            is_boxed && file["openlabel"]["objects"][id]["type"] == "person",
        ) {
            let ([x, y], _) = sequence
                .projection
                .apply([0, 1, 2].map(|axis| cuboid[axis].as_f64().unwrap()))
                .unwrap();
            let middles = sequence.frames[0]
                .boxes
                .iter()
                .map(|(_, b)| [b.x0 + b.x1, b.y0 + b.y1].map(|sum| sum as f64 / 2.0));
            misses.push(
                middles.map(|middle| (middle[0] - x).hypot(middle[1] - y)).fold(f64::MAX, f64::min),
            );
        }
    }
    assert!(misses.len() == 2 && misses.iter().all(|&pixels| pixels < 10.0), "{misses:?}");
}
