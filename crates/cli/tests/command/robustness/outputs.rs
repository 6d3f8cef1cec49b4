//! No command destroys what Echolith did not write.

use super::*;

#[test]
fn every_writer_keeps_a_file_of_others_replaces_it_by_force_and_can_be_repeated() {
    let folder = stocked();
    folder.succeed("convert line.rd3 site/a.h5");
    folder.succeed("convert line.rd3 site/b.h5");
    folder.write("xy.csv", "easting,northing\n2600000,1200000\n2600000.6,1200000\n");
    let (locate, placed) = (
        "locate line.rd3 --travel-time-only --finder untrained",
        "--coordinates xy.csv --epsg 2056",
    );
    for (job, file) in [
        ("convert line.rd3 out/a.dzt", "a.dzt"),
        ("convert line.rd3 out/a.dt1", "a.hd"),
        ("convert line.rd3 out/a.npy", "a.npy"),
        ("convert site out --format csv", "b.csv"),
        ("process line.rd3 --step dewow -o out/a.h5", "a.h5"),
        (&format!("{locate} -o out"), "line.rd3.targets.csv"),
        (&format!("{locate} {placed} -o out"), "line.rd3.targets.geojson"),
        ("layers line.rd3 --velocity 0.1 -o out", "line.rd3.layers.png"),
        ("velocity line.rd3 --source antenna -o out", "line.rd3.velocity.json"),
        ("roots site --line-spacing 0.2 --source antenna -o out", "roots.vtk"),
        ("slices site --line-spacing 0.2 -o out", "slice_01.png"),
        (&format!("positions line.rd3 {placed} -o out"), "positions.csv"),
        (&format!("{SIMULATE} -o out/a.h5"), "a.h5"),
        (&format!("{SIMULATE} --geometry -o out/a.h5"), "a_geometry.png"),
        (&format!("slurm --tasks 2 --dry-run {SIMULATE} -n 2 -o out/a.h5"), "a.h5.slurm/task.sh"),
        ("merge track -o out", "Label.txt"),
        ("rail simulate twin.toml -o out", "survey.h5"),
        ("rail tracks -n 1 -o out", "track_0000.toml"),
        (&format!("rail detect {SAMPLES}/track.h5 -o out"), "detections.txt"),
        ("detect scenes -n 1 --looks 1 -o out", "classes.txt"),
        ("detect run frames/0.png --labels out", "0.txt"),
        ("detect run frames/0.png -o out", "0.png.boxes.png"),
        (&format!("{TRAIN} -o out"), "curves.csv"),
        ("uwb simulate -o out/walk.csv", "walk.csv"),
        ("uwb simulate -o out/walk.csv --labels out/labels.csv", "labels.csv"),
    ] {
        let file = format!("out/{file}");
        folder.write(&file, "mine");
        folder.refuse(job, &[&file, "--force"]);
        assert_eq!(folder.text(&file), "mine", "{job}");
        folder.succeed(&format!("{job} --force"));
        assert!(folder.read(&file) != b"mine", "{job}");
        folder.succeed(job);
        fs::remove_dir_all(folder.path("out")).unwrap();
    }
}

#[test]
fn a_glob_of_two_recordings_loses_neither() {
    let folder = stocked();
    folder.succeed("convert line.rd3 a.dzt");
    folder.succeed("process line.rd3 --step reverse -o b.dzt");
    let recording = folder.read("b.dzt");
    folder.write("c.dzt", &recording);
    let mut permissions = fs::metadata(folder.path("b.dzt")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("b.dzt"), permissions).unwrap();
    folder.refuse("convert a.dzt b.dzt", &["b.dzt", "write-protected"]);
    folder.refuse("convert a.dzt c.dzt", &["c.dzt", "did not write"]);
    assert!(folder.read("b.dzt") == recording && folder.read("c.dzt") == recording);
}

#[test]
fn a_named_picture_or_table_is_replaced_but_not_a_log() {
    let folder = stocked();
    for job in ["plot line.rd3 -o a.png", "spectrum line.rd3 -o a.csv", "convert line.rd3 b.csv"] {
        let file = job.rsplit(' ').next().unwrap();
        folder.write(file, "older");
        folder.succeed(job);
        assert!(folder.read(file) != b"older", "{job}");
    }
    folder.succeed("uwb simulate -o walk.csv");
    folder.write("real.csv", folder.read("walk.csv"));
    folder.refuse("spectrum line.rd3 -o real.csv", &["real.csv", "--force"]);
}

#[test]
fn a_result_takes_its_old_map_with_it_and_keeps_off_that_of_another_line() {
    let (folder, locate) = (stocked(), "locate --travel-time-only --finder untrained -o out");
    folder.write("xy.csv", "easting,northing\n2600000,1200000\n2600000.6,1200000\n");
    let report = folder.json(&format!("{locate} line.rd3 --coordinates xy.csv --json"));
    assert_eq!(report["diagnostics"][0]["kind"], "unknown_coordinate_system");
    assert!(report["warnings"][0].as_str().unwrap().ends_with("give --epsg"), "{report}");
    assert_eq!(
        report,
        serde_json::from_slice::<serde_json::Value>(&folder.read("out/line.rd3.targets.json"))
            .unwrap()
    );
    assert!(folder.path("out/line.rd3.targets.geojson").exists());
    folder.succeed(&format!("{locate} line.rd3"));
    assert!(!folder.path("out/line.rd3.targets.geojson").exists());

    folder.succeed("process line.rd3 --step reverse -o day2/line.rd3");
    folder.refuse(&format!("{locate} day2/line.rd3"), &["another file of the same name"]);
    folder.refuse(&format!("{locate} day2/line.rd3 line.rd3 --force"), &["clash"]);
    for name in ["a.sgy", "a.dzt", "a.dzt.h5"] {
        folder.succeed(&format!("convert line.rd3 site/{name}"));
    }
    folder.refuse("convert site clean --force", &["2 of 3 files failed", "same name"]);
}

#[test]
fn a_set_keeps_the_meaning_of_its_labels() {
    let (folder, job) = (Folder::new(), "detect scenes -n 1 --looks 1 -o set");
    folder.write("set/labels/a.txt", "0 0.5 0.5 0.1 0.1");
    folder.refuse(job, &["no classes.txt"]);
    folder.write("set/classes.txt", "cable");
    folder.refuse(job, &["other classes: cable"]);
    let same = "Root\r\nPipe\r\nRebar\r\n\r\n";
    folder.write("set/classes.txt", same);
    folder.succeed(job);
    assert_eq!(folder.text("set/classes.txt"), same);
}

#[test]
fn an_unwritable_folder_is_found_before_the_input_is_read() {
    let folder = stocked();
    for job in [
        "locate missing.dzt -o OUT",
        "roots missing.dzt missing.dt1 --line-spacing 1 -o OUT",
        "slices missing.dzt missing.dt1 --line-spacing 1 -o OUT",
        "velocity missing.dzt -o OUT",
        "layers missing.dzt --velocity 0.1 -o OUT",
        "positions missing.dzt -o OUT",
        "plot missing.dzt -o OUT/a.png",
        "spectrum missing.dzt -o OUT/a.png",
        "process missing.dzt --step dewow -o OUT/a.h5",
        "rail detect missing.h5 -o OUT",
        "anomaly missing.png -o OUT",
    ] {
        folder.refuse(&job.replace("OUT", "line.rad/out"), &["line.rad is a file"]);
    }
}
