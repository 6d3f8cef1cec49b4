//! Ordinary mistakes lose nothing, count nothing twice, and are named.

use super::*;

#[test]
fn a_recording_keeps_the_header_that_another_format_would_share() {
    let folder = stocked();
    let header = folder.read("line.rad");
    folder.refuse("convert roots.h5 LINE.rd7", &["line.rd3", "another name"]);
    assert!(folder.read("line.rad") == header && !folder.path("LINE.rd7").exists());
    folder.succeed("convert roots.h5 line.rd3");
}

#[test]
fn a_line_counts_once_however_many_of_its_files_are_named() {
    let folder = stocked();
    for name in ["a", "b"] {
        folder.succeed(&format!("convert line.rd3 fine/{name}.rd7"));
        for ending in ["rd3", "rad"] {
            folder.write(format!("site/{name}.{ending}"), folder.read(&format!("line.{ending}")));
        }
    }
    let volume = |files: &str| {
        folder.succeed(&format!("slices {files} --line-spacing 0.2 -o out"));
        folder.read("out/volume.vti")
    };
    assert!(volume("site") == volume("site/a.rad site/a.rd3 site/b.rad site/b.rd3"));
    let fine = volume("fine");
    folder.write("fine/a.rd3", folder.read("line.rd3"));
    assert!(volume("fine") == fine);
    let reports = folder.json("locate site/a.rad site/a.rd3 site/b.rd3 --travel-time-only --json");
    assert_eq!(reports.as_array().unwrap().len(), 2);

    folder.succeed("convert site/a.rd3 site/a.h5");
    folder.refuse("slices site --line-spacing 0.2 -o out", &["a.h5", "a.rd3", "same line"]);
    folder.succeed("process line.rd3 --step dewow -o clean.h5");
    folder.refuse("slices line.rd3 clean.h5 --line-spacing 0.2 -o out", &["processed before"]);
}

#[test]
fn a_second_run_leaves_none_of_the_first_ones_numbered_files() {
    let folder = stocked();
    let files = |thickness_ns: f64| {
        let job = "slices line.rd3 line.rd3 --line-spacing 0.2 -o out --thickness";
        let written = folder.run(&format!("{job} {thickness_ns}")).said.matches("wrote ").count();
        assert_eq!(folder.names_in("out").len(), written);
        written
    };
    assert!(files(2.0) > files(5.0));
    files(2.0);
    folder.write("out/slice_04.png", "mine");
    folder.succeed("slices line.rd3 line.rd3 --line-spacing 0.2 -o out --thickness 5 --force");
    let is_there = |number: usize| folder.path(format!("out/slice_{number:02}.png")).exists();
    assert_eq!([1, 2, 3, 4].map(is_there), [true, false, false, true]);

    let rail = format!("rail detect {SAMPLES}/track.h5 -o track");
    folder.write("track/strip_2.png", "mine");
    folder.succeed(&format!("{rail} --volume"));
    assert!(folder.path("track/volume_1.vti").exists());
    folder.succeed(&rail);
    assert!(
        folder.path("track/strip_2.png").exists() && !folder.path("track/volume_1.vti").exists()
    );
}

#[test]
fn a_wrong_unit_or_a_comma_is_named() {
    let folder = stocked();
    let locate = "locate roots.h5 --travel-time-only --finder untrained";
    folder.ends(&format!("{locate} --antenna-mhz 1.5"), 1, "in MHz");
    folder.ends(&format!("{locate} --antenna-mhz 500e6"), 1, "in MHz");
    folder.ends(&format!("{locate} --antenna-height 20"), 0, "in metres");
    folder.ends(&format!("{locate} --velocity 0,1"), 2, "as in 0.1");
    let band = "process line.rd3 -o a.h5 --step bandpass:low_mhz=0.2,high_mhz=1.2";
    folder.ends(band, 1, "the unit is MHz");

    folder.write("grid.csv", "easting,northing\n2600000,1200000\n2600000.6,1200000\n");
    let positions = "positions line.rd3 --coordinates grid.csv --epsg";
    folder.ends(&format!("{positions} 4326"), 1, "in degrees");
    folder.succeed(&format!("{positions} EPSG:2056"));

    let model = folder.text("model.in");
    let window = model.lines().find(|line| line.starts_with("#time_window")).unwrap();
    folder.write("model.in", model.replace(window, "#time_window: 2\nbox: 0 0 0 1 1 1 pec"));
    for words in ["counts steps", "put # before it"] {
        folder.ends(&format!("{SIMULATE} --dry-run"), 0, words);
    }
}

#[test]
fn a_file_of_another_kind_points_to_its_command() {
    let folder = stocked();
    folder.succeed("process line.rd3 --step depth:velocity=0.1 -o deep.sgy");
    for (arguments, code, words) in [
        ("locate frames/0.png", 1, "`detect run`"),
        ("locate model.in", 1, "`simulate`"),
        ("locate deep.sgy", 1, "depth"),
        ("locate line.rd3 -o line.rad", 1, "-o names a folder"),
        ("detect run line.rd3", 1, "`locate`"),
        ("detect run frames --model training", 1, "it is a folder"),
        ("simulate roots.h5 -o b.h5", 1, "not a model"),
        ("convert track b.sgy", 2, "--format"),
        ("slices line.rd3 --line-spacing 1 -o out", 2, "two lines"),
    ] {
        folder.ends(arguments, code, words);
    }
    assert_eq!(folder.json("detect run frames --json").as_array().unwrap().len(), 8);
}
