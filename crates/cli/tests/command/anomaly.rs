//! `echolith anomaly`, as a user runs it.

use std::path::Path;

use echolith::vision::render::{Obstacle, Scene, Style};
use echolith::vision::{Mask, Picture};
use serde_json::Value;

use crate::Folder;
use crate::folder::Ran;

#[test]
fn mistakes_are_named_before_any_network_is_needed() {
    let folder = Folder::new();
    let blank = Mask::from_pixels(&[[0, 0]]).unwrap().png([32, 32]).unwrap();
    std::fs::write(folder.path("a.png"), blank).unwrap();
    for (arguments, code, cause) in [
        ("", 2, "<IMAGE>"),
        ("a.png --focal 900 --fov 40", 2, "cannot be used with"),
        ("a.png --gauge 1435", 1, "the gauge in metres is 1435, but must be from"),
        ("missing.png", 1, "missing.png: cannot read"),
        ("a.png", 1, "dinov2-small"),
        ("tune . -o tuned", 1, "--focal or --fov"),
        ("lidar .", 1, "neither an OSDaR23 sequence nor a KITTI folder"),
    ] {
        let Ran { code: status, said, .. } =
            folder.run(&format!("anomaly {arguments} --models none"));
        assert!(status == code && said.contains(cause), "{arguments}: {said}");
    }
}

/// As a BMP: its rows run upward, and its colours from blue.
fn save(picture: &Picture, path: &Path) {
    let [rows, columns] = picture.dim().map(|side| side as u32);
    let header =
        [54 + 3 * rows * columns, 0, 54, 40, columns, rows, 24 << 16 | 1, 0, 0, 0, 0, 0, 0]
            .map(u32::to_le_bytes);
    let lines = picture.rgb().chunks(3 * columns as usize).rev();
    let pixels: Vec<u8> =
        lines.flat_map(|line| line.chunks(3).flat_map(|rgb| [rgb[2], rgb[1], rgb[0]])).collect();
    std::fs::write(path, [b"BM", header.as_flattened(), &pixels].concat()).unwrap();
}

#[test]
#[ignore = "downloads pretrained files"]
fn a_batch_goes_past_a_corrupt_picture_and_alarms_for_the_obstacle() {
    let (folder, frame) =
        (Folder::new(), Scene::random(Style::Track, 100_003, [216, 384]).render(0.0));
    save(&frame.picture, &folder.path("b.bmp"));
    std::fs::write(folder.path("a.jpg"), "no picture").unwrap();
    let camera = format!("--focal {} --gauge 1.435", frame.focal_px);
    let Ran { code: status, printed, said } =
        folder.run(&format!("anomaly a.jpg b.bmp --json -o out {camera}"));
    assert!(status == 1 && said.contains("a.jpg: cannot read"), "{said}");

    let list: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!((list.as_array().unwrap().len(), &list[0]["image"]), (1, &"b.bmp".into()));
    let first = &list[0]["objects"][0];
    assert!(first["alarm"] == true && first["score"].is_f64(), "{first}");
    let [x0, y0, x1, y1] =
        ["x0", "y0", "x1", "y1"].map(|edge| first[edge].as_u64().unwrap() as usize);
    let bounds = echolith::vision::Bounds { x0, y0, x1, y1 };
    let obstacle = frame.obstacles.iter().find(|mask| mask.bounds().iou(&bounds) > 0.5).unwrap();
    let true_m = frame.depth_m[obstacle.pixels().last().unwrap()];
    println!("{true_m} m: {first}");
    assert!((first["distance_m"].as_f64().unwrap() / f64::from(true_m) - 1.0).abs() < 0.25);

    let mask = Picture::open(folder.path(first["mask"].as_str().unwrap())).unwrap();
    assert_eq!(mask.dim(), frame.picture.dim());
    assert_eq!(Picture::open(folder.path("out/b.bmp.overlay.png")).unwrap().dim(), [216, 768]);
    assert_eq!(
        std::fs::read_to_string(folder.path("out/anomalies.json")).unwrap(),
        printed.trim_end()
    );
}

#[test]
#[ignore = "downloads pretrained files, and needs ffmpeg"]
fn a_ride_has_key_frames_and_one_event_for_a_person() {
    let folder = Folder::new();
    let scene = Scene::random(Style::Tunnel, 1, [216, 384]).with_obstacle(
        Obstacle::Person,
        [0.3, 14.0],
        1.75,
    );
    let mut focal_px = 0.0;
    for number in 0..7u8 {
        let frame = scene.render(0.4 * f32::from(number));
        save(&frame.picture, &folder.path(format!("{number}.bmp")));
        focal_px = frame.focal_px;
    }
    let mut ffmpeg = std::process::Command::new("ffmpeg");
    ffmpeg
        .current_dir(folder.path(""))
        .args(["-v", "error", "-i", "%d.bmp", "-c:v", "png", "=<b>.mkv"]);
    assert!(ffmpeg.status().unwrap().success());
    let camera = format!("--focal {focal_px} --camera-height 2.2");
    let printed = folder.succeed(&format!("anomaly =<b>.mkv --json -o out --no-overlays {camera}"));
    let frames: Vec<Value> = serde_json::from_str(&printed).unwrap();
    let keys = Vec::from_iter((0..frames.len()).filter(|&at| frames[at]["is_key_frame"] == true));
    assert_eq!(keys, [0, 4, 6]);
    assert!(
        frames
            .iter()
            .all(|frame| frame["objects"][0]["alarm"] == true && frame["objects"][0]["id"] == 1)
    );

    let table = std::fs::read_to_string(folder.path("out/events.csv")).unwrap();
    let row = Vec::from_iter(table.lines().nth(1).unwrap().split(','));
    assert_eq!(row[..5], ["1", "'=<b>.mkv", "0", "6", "0"]);
    assert!((row[7].parse::<f64>().unwrap() / 11.6 - 1.0).abs() < 0.25, "{table}");
    let page = std::fs::read_to_string(folder.path("out/events.html")).unwrap();
    assert!(page.contains("=&lt;b&gt;.mkv") && page.contains("data:image/jpeg;base64,/9j/"));
    assert!(!folder.path("out/=<b>.mkv.000000.overlay.png").exists());
}
