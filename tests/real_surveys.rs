//! The survey work on real recordings, and our files in other programs' readers.

mod common;

use common::{data, json};
use echolith::field::{Slicer, VelocityReport};
use echolith::io::{OpenOptions, recordings_in};
use echolith::ndarray::{Axis, s};
use echolith::signal::Recipe;
use echolith::{Radargram, Survey, Velocity, open};

fn processed(survey: &Survey, steps: &str) -> Radargram {
    let mut line = survey.channels()[0].clone();
    Recipe::from_steps(steps.split_whitespace()).unwrap().apply(&mut line).unwrap();
    line
}

fn with_coordinates(name: &str, coordinates: &str) -> Survey {
    let coordinates = if coordinates.starts_with('.') {
        coordinates.into()
    } else {
        data("field").join(coordinates)
    };
    OpenOptions { coordinates: Some(coordinates), ..OpenOptions::default() }
        .open(data("field").join(name))
        .unwrap()
}

fn lines_in(folder: &str) -> Vec<Survey> {
    recordings_in(data(folder)).unwrap().iter().map(|file| open(file).unwrap()).collect()
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn both_migrations_focus_the_slab_into_fourteen_spots() {
    for name in ["dzt/rebar-slab/FILE____488.DZT", "dzt/rebar-slab/Lab_specimen_data.DZT"] {
        let bars: Vec<usize> = serde_json::from_value(
            json("field/expected.json")["files"][name]["hyperbola_apexes"]["trace"].clone(),
        )
        .unwrap();
        for step in ["stolt", "kirchhoff"] {
            // The header's permittivity of 7.
            let image = processed(
                &open(data("field").join(name)).unwrap(),
                &format!("dewow {step}:velocity=0.113 envelope"),
            );
            let strength = image
                .samples()
                .slice(s![.., 195..230])
                .map_axis(Axis(1), |trace| trace.fold(0f32, |a, &b| a.max(b)));
            let around =
                |trace: usize| strength.slice(s![trace.saturating_sub(10)..332.min(trace + 11)]);
            let is_spot = |&trace: &usize| {
                around(trace).iter().all(|&other| other <= strength[trace])
                    && around(trace).iter().any(|&other| other < 0.5 * strength[trace])
            };
            let spots: Vec<usize> = (0..332).filter(is_spot).collect();
            println!(
                "{name} {step}: at most {:?} traces off",
                spots.iter().zip(&bars).map(|(spot, bar)| spot.abs_diff(*bar)).max()
            );
            assert!(
                spots.len() == 14
                    && spots.iter().zip(&bars).all(|(spot, bar)| spot.abs_diff(*bar) <= 2),
                "{name} {step}: {spots:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_river_gravel_is_fast_above_and_slow_below() {
    let survey = open(data("field/dt1/cornino-cmp/cmp.DT1")).unwrap();
    let layers = VelocityReport::new(&survey, &Default::default(), None).unwrap().profile.layers;
    let velocities: Vec<f64> = layers.iter().map(|layer| layer.velocity_m_per_ns).collect();
    assert!(
        velocities.len() >= 2
            && velocities.is_sorted_by(|a, b| a > b)
            && velocities.iter().all(|v| (0.05..0.14).contains(v)),
        "{velocities:?}"
    );
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn topography_files_put_the_ground_where_it_was_levelled() {
    let dune = processed(
        &with_coordinates("dzt/dune/FILE____032.DZT", ".txt"),
        "dewow topography:velocity=0.12",
    );
    for (trace, ground_m) in [(0, 18.749), (82, 18.75), (598, 19.355)] {
        let first = dune.samples().row(trace).iter().position(|&sample| sample != 0.0).unwrap();
        assert!(
            (dune.depth.unwrap().metres(dune.time().at(first as f64)) - ground_m).abs() < 0.007
        );
    }
    for (name, coordinates, ends_m) in [
        ("dt1/yosemite/XLINE00.DT1", "dt1/yosemite/GPS.xyz", [1206.464, 1224.331]),
        ("dt1/flagogna/XLINE000.DT1", "dt1/flagogna/topo_XLINE000.txt", [10.03, 9.13]),
    ] {
        let elevations_m = processed(&with_coordinates(name, coordinates), "").line.elevations_m;
        assert!(
            (elevations_m[0] - ends_m[0]).hypot(elevations_m[elevations_m.len() - 1] - ends_m[1])
                < 1e-3
        );
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn gps_and_surveyed_coordinates_agree_on_the_reversed_line_too() {
    for name in ["dt1/isola-gps/YLINEA0.DT1", "dt1/isola-gps/YLINEA1.DT1"] {
        let [by_gps, surveyed] =
            [open(data("field").join(name)).unwrap(), with_coordinates(name, ".top")]
                .map(|survey| processed(&survey, ""));
        // The two grids differ by a shift and about a degree, so only the path from its middle is compared.
        let path = |line: &Radargram, trace: usize| {
            let [here, middle] = [trace, line.traces() / 2]
                .map(|trace| line.line.place(trace as f64).unwrap().map_m);
            [here[0] - middle[0], here[1] - middle[1]]
        };
        let apart_m = |trace| {
            (path(&by_gps, trace)[0] - path(&surveyed, trace)[0])
                .hypot(path(&by_gps, trace)[1] - path(&surveyed, trace)[1])
        };
        let worst_m = (0..by_gps.traces()).map(apart_m).fold(0.0, f64::max);
        assert!(worst_m < 3.0, "{name}: {worst_m}");
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_known_diffractions_are_the_brightest_spots_of_their_slices() {
    let slicer = Slicer { line_spacing_m: Some(0.2), ..Slicer::default() };
    for (folder, lines, thickness_ns, index, [x_m, y_m]) in
        [("field/dt1/grid", 25, 14.0, 2, [5.7, 0.0]), ("field/iprb/beach", 8, 6.0, 3, [5.6, 0.5])]
    {
        let volume = slicer.volume(&lines_in(folder)).unwrap();
        let slice = &volume.slices(Some(thickness_ns)).unwrap()[index].values;
        let known = slice.indexed_iter().filter(|(_, value)| value.is_finite());
        let ((along, across), _) = known.max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
        assert!(
            (along as f64 * volume.cell[0] - x_m).hypot(across as f64 * 0.2 - y_m) < 0.25,
            "{folder}: {along} {across}"
        );
        assert!(slice.ncols() == lines && slice.iter().any(|value| value.is_nan()));
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn every_field_file_comes_back_from_every_format_that_can_hold_it() {
    let folder = tempfile::tempdir().unwrap();
    for (number, name) in
        json("field/expected.json")["files"].as_object().unwrap().keys().enumerate()
    {
        let survey = open(data("field").join(name)).unwrap();
        for extension in ["sgy", "dt1", "rd3", "rd7", "dzt"] {
            let path = folder.path().join(format!("{number}_{extension}.{extension}"));
            let is_rescaled = echolith::save(&survey, &path)
                .unwrap()
                .iter()
                .any(|warning| warning.0.contains("rescaled"));
            let (ours, read) = (&survey.channels()[0], as_stored(&path));
            assert!((read.samples() == ours.samples()) != is_rescaled, "{name} as {extension}");
            assert_eq!(
                (read.time(), read.line.spacing_m),
                (ours.time(), ours.line.spacing_m),
                "{name} as {extension}"
            );
            std::fs::remove_file(path).unwrap();
        }
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn a_cropped_gather_keeps_its_offsets_in_every_format() {
    let (gather, folder) =
        (open(data("field/dt1/cornino-cmp/cmp.DT1")).unwrap(), tempfile::tempdir().unwrap());
    let layers = |survey: &Survey, first_offset_m| {
        VelocityReport::new(survey, &Default::default(), first_offset_m).unwrap().profile.layers
    };
    let cropped = Survey::from(processed(&gather, "crop:start_trace=1"));
    let (told, whole) = (layers(&cropped, Some(1.5)), layers(&gather, None));
    // The nearest trace is worth 3 % of the top velocity. Wrong offsets cost 20 %.
    assert!((told[0].velocity_m_per_ns / whole[0].velocity_m_per_ns - 1.0).abs() < 0.05);
    for name in ["a.h5", "b.sgy", "c.dt1", "d.rd3", "e.dzt"] {
        echolith::save(&cropped, folder.path().join(name)).unwrap();
        let top = &layers(&open(folder.path().join(name)).unwrap(), None)[0];
        assert!(
            (top.velocity_m_per_ns - told[0].velocity_m_per_ns).abs() < 1e-4,
            "{name}: {top:?}"
        );
    }
}

fn as_stored(path: &std::path::Path) -> Radargram {
    open(path).unwrap().channels()[0].clone()
}

#[test]
#[ignore = "needs ECHOLITH_DATA, and segyio, readgssi, h5py and VTK in ECHOLITH_PYTHON"]
fn other_programs_read_the_same_samples_and_axes() {
    let folder = tempfile::tempdir().unwrap();
    let mut survey = open(data("field/dt1/isola-gps/YLINEA1.DT1")).unwrap();
    survey.channels_mut()[0].line.fixes.clear();
    for name in ["line.npy", "line.sgy", "line.DZT", "line.h5", "line.csv"] {
        echolith::save(&survey, folder.path().join(name)).unwrap();
    }
    let mut placed = survey.clone();
    let line = &mut placed.channels_mut()[0].line;
    line.map_m = line.positions_m.iter().map(|x_m| [5e5 + 0.6 * x_m, 51e5 + 0.8 * x_m]).collect();
    line.elevations_m = line.positions_m.iter().map(|x_m| 400.0 + 0.01 * x_m).collect();
    echolith::save(&placed, folder.path().join("placed.sgy")).unwrap();
    survey.channels_mut()[0].line.is_gather = true;
    echolith::save(&survey, folder.path().join("gather.sgy")).unwrap();
    let slicer = Slicer {
        line_spacing_m: Some(0.2),
        velocity: Velocity::new(0.1).ok(),
        ..Slicer::default()
    };
    let volume = slicer.volume(&lines_in("field/dt1/grid")).unwrap();
    volume.write_vtk(folder.path().join("volume.vti")).unwrap();
    std::fs::write(
        folder.path().join("volume.f32"),
        Vec::from_iter(volume.values.iter().flat_map(|value| value.to_le_bytes())),
    )
    .unwrap();
    let axes = serde_json::json!({
        "interval_ns": 0.4, "spacing_m": 0.25, "antenna_mhz": 100,
        "shape": volume.values.shape(), "origin": volume.origin, "cell": volume.cell,
    });
    let output =
        std::process::Command::new(std::env::var_os("ECHOLITH_PYTHON").unwrap_or("python3".into()))
            .args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/readers.py"), &axes.to_string()])
            .current_dir(&folder)
            .output()
            .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_bars_of_a_real_deck_keep_their_place_and_cover_from_line_to_line() {
    let layout = echolith::Layout::Parallel { spacing_m: 0.1524, is_zigzag: false };
    let deck =
        echolith::Cover { layout, ..Default::default() }.run(&lines_in("sites/bridge")).unwrap();
    println!("{deck}");
    let (cover, spacing) = (deck.cover_m.unwrap(), deck.spacing_m.unwrap());
    assert!((76..=78).contains(&cover.count) && cover.sd < 0.012, "{deck}");
    assert!(
        (0.1..0.4).contains(&spacing.median) && deck.corrected_db.unwrap().count == cover.count,
        "{deck}"
    );
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn a_line_that_only_rings_has_no_layer() {
    let survey = echolith::open(common::data("field/dzt/sir4000/test_gssi.DZT")).unwrap();
    for count in [1, 2] {
        let velocities = vec![echolith::Velocity::new(0.1).unwrap(); count];
        let found = echolith::signal::LayerTracker { velocities, ..Default::default() }
            .track(&survey.channels()[0])
            .unwrap();
        assert_eq!(found.layers.len(), count);
        assert!(found.layers.iter().all(|layer| layer.time_ns.iter().all(Option::is_none)));
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn lines_away_from_any_railway_have_no_sleepers() {
    for name in [
        "dzt/dune/FILE____032.DZT",
        "rd3/utility/utility_example.rd3",
        "dzt/rebar-slab/FILE____488.DZT",
    ] {
        let survey = echolith::open(common::data(&format!("field/{name}"))).unwrap();
        let found = echolith::rail::TrackDetector::shipped().detect(&survey.streamed()).unwrap();
        assert_eq!(found.detections, [], "{name}");
    }
}
