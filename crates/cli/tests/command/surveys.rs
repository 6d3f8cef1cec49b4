//! The commands for whole surveys: folders, conversions, maps and slices.

use std::fs;

use serde_json::Value;

use crate::Folder;
use crate::folder::Ran;

/// `site/` holds the sample as `line2.h5` and `line10.sgy`, and `ends.csv` puts it on the map.
fn site() -> Folder {
    let folder = Folder::new();
    let sample =
        echolith::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/data/roots.h5"))
            .unwrap();
    for name in ["site/line2.h5", "site/line10.sgy"] {
        echolith::save(&sample, folder.path(name)).unwrap();
    }
    fs::write(folder.path("ends.csv"), "Pegs\r\nN;E;Z\r\n0;500000;7,5\r\n2,6;500000;7,8\r\n")
        .unwrap();
    folder
}

#[test]
fn a_bad_file_fails_the_batch_but_stops_no_other() {
    let folder = site();
    fs::write(folder.path("site/line3.DZT"), "rubbish").unwrap();
    folder.succeed("convert site/line2.h5 site/line2.rd3");
    let Ran { code: status, said: errors, .. } =
        folder.run("process site -o clean --recipe default");
    assert!(
        status == 1 && errors.contains("line3.DZT") && errors.contains("1 of 4 files failed"),
        "{errors}"
    );
    assert_eq!(folder.names_in("clean"), ["line10.h5", "line2.h5.h5", "line2.rd3.h5"]);

    let Ran { code: status, printed: out, .. } =
        folder.run("locate site --permittivity 3 --travel-time-only --json -o found");
    let list: Vec<Value> = serde_json::from_str(&out).unwrap();
    let counts: Vec<_> =
        list.iter().map(|report| report["targets"].as_array().map(Vec::len)).collect();
    assert_eq!((status, counts), (1, vec![Some(5), Some(5), None, Some(5)]));
    assert!(
        list[2]["error"].as_str().unwrap().contains("line3.DZT")
            && folder.path("found/line10.sgy.targets.csv").exists()
    );

    let Ran { code: status, said: errors, .. } = folder.run("convert site ./site/ --format sgy");
    assert!(status == 1 && errors.contains("holds the inputs"), "{errors}");
}

#[test]
fn a_streamed_line_gives_the_bytes_of_one_in_memory() {
    let folder = site();
    folder.succeed("process site/line2.h5 -o long.DZT --step resample:spacing_m=0.002");
    for (name, memory) in [("whole", 999), ("streamed", 1)] {
        folder
            .succeed(&format!("process long.DZT -o {name}.h5 --recipe default --memory {memory}"));
    }
    assert!(
        fs::read(folder.path("whole.h5")).unwrap() == fs::read(folder.path("streamed.h5")).unwrap()
    );
    assert!(folder.run("convert whole.h5 whole.rd3").said.contains("rescaled"));
}

#[test]
fn targets_and_traces_land_on_the_map() {
    let folder = site();
    folder.succeed(
        "locate site/line2.h5 --travel-time-only --coordinates ends.csv --epsg 32631 -o out",
    );
    let map: Value =
        serde_json::from_slice(&fs::read(folder.path("out/line2.h5.targets.geojson")).unwrap())
            .unwrap();
    let [east, north] =
        [0, 1].map(|axis| map["features"][2]["geometry"]["coordinates"][axis].as_f64().unwrap());
    // The third root is 1.3 m along, and a degree of latitude is 110,530 m of northing here.
    assert!(east == 3.0 && (north * 110_530.0 - 1.3).abs() < 0.021, "{east} {north}");
    assert!(
        (map["features"][2]["properties"]["ground_elevation_m"].as_f64().unwrap() - 7.65).abs()
            < 0.01
    );

    let table = folder.succeed("positions site/line2.h5 --coordinates ends.csv");
    assert_eq!(table.lines().nth(131), Some("line2.h5,130,2.8,500000.0,2.6,7.8,,"));
    assert!(folder.run("positions site --coordinates ends.csv -o out").said.contains("--epsg"));
    let Ran { code: status, said: errors, .. } =
        folder.run("convert site/line2.h5 ends.csv --coordinates ends.csv");
    assert!(status == 1 && errors.contains("is an input"), "{errors}");
}

#[test]
fn slices_velocities_and_spectra_come_from_the_sample() {
    let folder = site();
    folder.succeed(
        "slices site --line-spacing 0.5 --permittivity 3 --migrate --thickness 0.4 -o cut",
    );
    assert_eq!(
        folder.names_in("cut"),
        ["slice_00.png", "slice_01.png", "slices.png", "volume.vti"]
    );
    assert!(folder.run("slices site -o cut").said.contains("--line-spacing"));

    let velocity =
        folder.json("velocity site/line2.h5 --json -o out")["layers"][0]["velocity_m_per_ns"]
            .as_f64()
            .unwrap();
    assert!((velocity / 0.1731 - 1.0).abs() < 0.05, "{velocity}");
    assert!(
        (folder.json("spectrum site/line2.h5 --json -o out/a.png")["dominant_mhz"]
            .as_f64()
            .unwrap()
            - 1100.0)
            .abs()
            < 200.0
    );
    let layers = folder.json("layers site/line2.h5 --permittivity 3,9 --json -o out");
    assert_eq!(layers["layers"][1]["thickness_m"].as_array().unwrap().len(), 131);
    let table = fs::read_to_string(folder.path("out/line2.h5.layers.csv")).unwrap();
    assert!(table.lines().count() == 132 && table.lines().all(|row| row.split(',').count() == 14));
}
