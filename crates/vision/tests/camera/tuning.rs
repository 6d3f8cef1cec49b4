use std::ops::ControlFlow;

use echolith_core::Progress;
use echolith_vision::input::Source;
use echolith_vision::render::{Scene, Style};
use echolith_vision::{Camera, Clip, DepthMetrics, DepthModel, Error, Head, Tuning};
use nalgebra::{Matrix3x4, Vector3};

use crate::{FINDER, data};

#[test]
#[ignore = "downloads pretrained files"]
fn tuning_on_an_unseen_style_lowers_true_error_and_resumes_exactly() {
    let (size, backbone, folder) = ([154, 308], FINDER.backbone(), tempfile::tempdir().unwrap());
    let scene = Scene::random(Style::Tunnel, 1, size);
    let camera = Camera { focal_px: Some(scene.render(0.0).focal_px.into()), ..Camera::default() };
    let frames = (0..16).map(|frame| Ok(scene.render(0.5 * frame as f32).picture));
    let clip = Clip::new(frames, &camera, &backbone, &Progress::default()).unwrap();
    let run =
        |tuning: &Tuning, name: &str| tuning.run(&clip, &Head::shipped(), folder.path().join(name));
    let tuned = run(&Tuning { steps: 120, ..Tuning::default() }, "long").unwrap();
    let [before, after] = [Head::shipped(), tuned.head].map(|head| {
        let (model, frame) = (DepthModel::Head(backbone.clone(), head), scene.render(30.0));
        DepthMetrics::from_maps(&model.estimate(&frame.picture, size), &frame.depth_m)
            .unwrap()
            .abs_rel
    });
    println!("AbsRel {before:.3} before, {after:.3} after");
    assert!(after < 0.9 * before);

    let short = Tuning { steps: 6, ..Tuning::default() };
    let stop =
        Progress::new(
            |step, _| if step == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) },
        );
    assert!(matches!(
        run(&Tuning { progress: stop, ..short.clone() }, "stopped"),
        Err(Error::Cancelled(_))
    ));
    assert!(run(&short, "stopped").unwrap().head == run(&short, "whole").unwrap().head);
    assert!(run(&short, "long").unwrap_err().to_string().contains("other frames or settings"));
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn tuning_on_kitti_lowers_the_error_of_frames_left_out_and_follows_the_path() {
    let camera = Camera {
        focal_px: Some(707.0912),
        centre_px: Some([601.8873, 183.1104]),
        ..Camera::default()
    };
    let frames = Source::open(data("kitti-sequence/image_l"), None).unwrap().frames(1).take(20);
    let clip = Clip::new(
        frames.map(|frame| Ok(frame?.picture)),
        &camera,
        &FINDER.backbone(),
        &Progress::default(),
    );
    let (tuning, folder) =
        (Tuning { steps: 100, ..Tuning::default() }, tempfile::tempdir().unwrap());
    let tuned = tuning.run(&clip.unwrap(), &Head::shipped(), folder.path()).unwrap();
    println!("reprojection error {} before, {} after", tuned.error_before, tuned.error_after);
    assert!(tuned.error_after < tuned.error_before);

    let [ours, truth] =
        [folder.path().join("poses.txt"), data("kitti-sequence/poses.txt")].map(|path| {
            let numbers = |line: &str| {
                Matrix3x4::from_row_iterator(
                    line.split(' ').map(|word| word.parse::<f64>().unwrap()),
                )
            };
            let text = std::fs::read_to_string(path).unwrap();
            text.lines()
                .take(20)
                .map(|line| numbers(line).column(3).into())
                .collect::<Vec<Vector3<f64>>>()
        });
    let (length, scale) = (truth[19].norm(), truth[19].norm() / ours[19].norm());
    let furthest = ours
        .iter()
        .zip(&truth)
        .map(|(ours, truth)| (ours * scale - truth).norm())
        .fold(0.0, f64::max);
    assert!(furthest < 0.05 * length, "{furthest} m in {length} m");
}
