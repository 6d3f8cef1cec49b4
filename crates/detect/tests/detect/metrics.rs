use approx::assert_abs_diff_eq;
use echolith_detect::{Bounds, Detection, Hit, Label, Metrics, Outcome};

fn detection(class_index: usize, score: f32, bounds: Bounds) -> Detection {
    Detection { class: String::new(), class_index, score, bounds, apex: bounds.centre() }
}

#[test]
fn average_precision_matches_pycocotools() {
    let reference: serde_json::Value =
        serde_json::from_str(include_str!("coco/reference.json")).unwrap();
    let rows = |key: &str| serde_json::from_value::<Vec<Vec<f32>>>(reference[key].clone()).unwrap();
    let bounds = |row: &[f32]| Bounds::new(row[2], row[3], row[2] + row[4], row[3] + row[5]);
    let mut outcomes = vec![Outcome::default(); 20];
    for row in rows("labels") {
        outcomes[row[0] as usize]
            .labels
            .push(Label { class: row[1] as usize, bounds: bounds(&row) });
    }
    for row in rows("detections") {
        outcomes[row[0] as usize].detections.push(detection(row[1] as usize, row[6], bounds(&row)));
    }
    let metrics =
        Metrics::new(&outcomes, &["a", "b", "c", "d"].map(String::from), 0.0, Hit::Overlap(0.5));
    assert_abs_diff_eq!(metrics.ap50.unwrap(), reference["ap50"].as_f64().unwrap(), epsilon = 1e-9);
    assert_abs_diff_eq!(
        metrics.ap50_95.unwrap(),
        reference["ap50_95"].as_f64().unwrap(),
        epsilon = 1e-9
    );
    assert_eq!(metrics.found, reference["found"]);
}

#[test]
fn counts_and_confusion_follow_the_threshold_and_the_kind_of_hit() {
    let at = |x: f32, side: f32| Bounds::around([x, 0.0], [side; 2]);
    let labels = [(0, 0.0), (0, 50.0), (1, 100.0), (1, 150.0)]
        .map(|(class, x)| Label { class, bounds: at(x, 10.0) });
    // Right, a repeat of it, of the wrong class, far too large, and too faint.
    let found = [
        (0, 0.9, 0.0, 10.0),
        (0, 0.8, 1.0, 10.0),
        (1, 0.7, 50.0, 10.0),
        (1, 0.6, 100.0, 30.0),
        (1, 0.1, 150.0, 10.0),
    ];
    let detections =
        found.map(|(class, score, x, side)| detection(class, score, at(x, side))).into();
    let (outcomes, classes) =
        ([Outcome { detections, labels: labels.into() }], ["a", "b"].map(String::from));

    let metrics = Metrics::new(&outcomes, &classes, 0.5, Hit::Overlap(0.5));
    assert_eq!([metrics.precision, metrics.recall, metrics.mean_iou], [0.25, 0.25, 1.0].map(Some));
    assert_eq!(metrics.confusion, [[1, 1, 0], [0, 0, 2], [1, 1, 0]]);
    assert_eq!(Metrics::new(&outcomes, &classes, 0.5, Hit::Apex).f1, Some(0.5));
    let empty = Metrics::new(&[Outcome::default()], &classes, 0.5, Hit::Apex);
    assert_eq!([empty.precision, empty.recall, empty.ap50], [None; 3]);
}
