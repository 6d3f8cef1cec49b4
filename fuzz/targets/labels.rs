//! Pictures and what comes with them: YOLO and VOC labels, OSDaR23, KITTI and point clouds.

use echolith::detect::{LabelSet, Labelled, labels::write_picture};
use echolith::ndarray::Array3;
use echolith::vision::input::lidar::{open_cloud, pairs};

use super::Target;
use crate::case::{Case, written};

pub const TARGET: Target = Target {
    name: "labels",
    files: "a.txt a.xml classes.txt a.png a.jpg ride_labels.json a.pcd calib/a.txt velodyne/a.bin image_2/a.png data.yaml train.txt",
    seeds: || {
        let picture =
            Labelled::new(Array3::from_shape_fn((1, 20, 32), |(_, y, _)| y as f32 / 20.0), vec![]);
        let png = written("images/a.png", |path| {
            write_picture(path.ancestors().nth(2).unwrap(), "a", &picture)
        });
        let voc = "<annotation><size><width>32</width><height>20</height></size><object><name>pipe</name>\
            <bndbox><xmin>2</xmin><ymin>3</ymin><xmax>9</xmax><ymax>12</ymax></bndbox></object></annotation>";
        let cloud = "FIELDS tag x y z\nSIZE 1 4 4 8\nTYPE U F F F\nCOUNT 2 1 1 1\nPOINTS 1\nDATA ";
        let matrix = "1 0 0 0 0 1 0 0 0 0 1 0";
        let calibration =
            format!("P2: {matrix}\nR0_rect: 1 0 0 0 1 0 0 0 1\nTr_velo_to_cam: {matrix}\n");
        vec![
            Case::of("a.txt", "1 0.5 0.5 0.2 0.3\n")
                .with("classes.txt", "pipe\nvoid\n")
                .with("a.png", &png),
            Case::of("a.xml", voc).with("a.png", &png),
            Case::of("data.yaml", "train: train.txt\nval: [.]\nnames:\n  0: pipe\n")
                .with("train.txt", "a.png\n")
                .with("a.txt", "0 .1 .1 .5 .9 .9 .1\n")
                .with("a.png", &png),
            Case::of("a.png", &png),
            Case::of("ride_labels.json", include_str!("../seeds/ride_labels.json")),
            Case::of("a.pcd", format!("{cloud}ascii\n7 7 1.5 -2 3\n")),
            Case::of("a.pcd", format!("{cloud}binary\nabcdefghijklmnopqr")),
            Case::of("calib/a.txt", calibration)
                .with("velodyne/a.bin", [0; 16])
                .with("image_2/a.png", ""),
        ]
    },
    run: |case| {
        let (name, folder) = (case.first().0, case.write());
        match name {
            "a.png" | "a.jpg" => {
                let _ =
                    echolith::detect::Picture::open(folder.join(name)).map(|one| one.plot_area());
                echolith::vision::Picture::open(folder.join(name)).is_ok()
            }
            "a.pcd" | "velodyne/a.bin" => open_cloud(folder.join(name)).is_ok(),
            "ride_labels.json" | "calib/a.txt" => pairs(&folder, None).is_ok(),
            _ => LabelSet::open(folder).is_ok(),
        }
    },
};
