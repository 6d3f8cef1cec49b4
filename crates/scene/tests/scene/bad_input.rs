use std::fs;

use proptest::prelude::*;

use crate::*;

fn refusal(text: &str, count: usize) -> String {
    read(text).and_then(|scene| scene.plan(&traces(count))).expect_err(text).to_string()
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    let cases = [
        ("#cylindr: 1 2 3", "did you mean #cylinder?"),
        ("# a remark", "start a comment with ##"),
        ("#python:\nprint(1)\n#end_python:", "ReadOptions::python"),
        ("#box: 0 0 0 0.1 0.1 0.1 clay", "unknown material clay"),
        ("#box: 0 0 0 0.1 0.5 0.1 soil", "outside the domain"),
        ("#box: 0.2 0 0 0.1 0.1 0.1 soil", "must be its lowest"),
        ("#box: 0 0 0 0.1 0.1 0.002 soil", "less than one cell thick along z"),
        ("#box: 0 0 0 0.1 0.1", "values are missing"),
        ("#box: 0 0 0 0,1 0.1 0.1 soil", "0,1 is not a finite number"),
        ("#sphere: 2 0.2 0.2 0.1 soil", "outside the domain"),
        ("#sphere: 0.2 0.2 0.2 nan soil", "not a finite number"),
        ("#cylinder: 0 -1 0 0.4 -1 0 0.1 soil", "outside the domain"),
        ("#plate: 0 0 0 0.1 0.1 0.1 pec", "flat along exactly one axis"),
        ("#material: 0.5 0 1 0 thin", "relative permittivity is 0.5"),
        ("#material: 5 0 1 0 soil", "already is a material named soil"),
        ("#add_dispersion_debye: 1 3 1e-10 clay", "unknown material clay"),
        ("#add_dispersion_debye: 99999999999999 3 1e-10 soil", "not a finite number"),
        ("#domain: 1 1 1", "already stands at"),
        ("#pml_cells: 20", "fill the 40 cells"),
        ("#hertzian_dipole: z 0.2 0.2 0.2 chirp", "unknown waveform chirp"),
        ("#hertzian_dipole: z 0.2 0.2 0.4 pulse", "points outside the domain"),
        ("#rx: 0.2 0.2 0.9", "outside the domain"),
        ("#rx: 0.2 0.2 0.2 name Ew", "Ew is not one of"),
        ("#include_file: nowhere.in", "there is no file nowhere.in"),
        ("#include_file: model.in", "include loop"),
        ("#geometry_view: 0 0 0 0.4 0.4 0.4 0 0 0 ../up n", "cannot name a file"),
        ("#snapshot: 0 0 0 0.4 0.4 0.4 0 0 0 1e-6 late", "outside the time window"),
        (
            "#add_surface_roughness: 0 0 0.1 0.4 0.4 0.1 1.5 1 1 0.05 0.15 f",
            "no #fractal_box named f",
        ),
        ("#transmission_line: z 0.2 0.2 0.2 0 pulse", "resistance"),
        ("#add_grass: 0 0 0.1 0.4 0.4 0.1 1.5 0.1 0.2 50 f", "no #fractal_box named f"),
        (
            "#pml_cfs: constant forward 0 0 constant forward 0.5 0.5 quartic forward 0 None",
            "kappa must be at least 1",
        ),
        ("#shielded_bowtie: y 0.2 0.2 0.2 2e9", "needs cells of 0.0050 m or less"),
        ("#shielded_bowtie: y 0.2 0.2 0.2 900", "in Hz"),
        ("#ellipsoid: 0.2 0.2 0.2 0.1 0.1 0.05 soil", "gprmax::run"),
        ("#box: 0 0 0 0.1 0.1 0.1 pmc", "gprmax::run"),
    ];
    for (line, expected) in cases {
        let message = refusal(&format!("{HEADER}{line}"), 1);
        assert!(
            message.contains("model.in:6: ") && message.contains(expected),
            "{line}: {message}"
        );
    }
}

#[test]
fn absurd_settings_are_refused_at_once() {
    let cases = [
        ("0.4 0.4 0.4", "4000 4000 4000", ":1: 400000.0 x 400000.0 x 400000.0 cells are too large"),
        ("0.4 0.4 0.4", "0.4 0.01 0.01", ":1: only one axis"),
        ("0.01 0.01 0.01", "0.01 0 0.01", ":2: the cell size"),
        ("2e-9", "2.0", ":3: the time window takes"),
        ("#time_window: 2e-9", "", "needs a #time_window"),
    ];
    for (from, to, expected) in cases {
        let message = refusal(&HEADER.replace(from, to), 1);
        assert!(message.contains(expected), "{message}");
    }
    assert!(refusal(HEADER, 0).contains("0 traces"));
}

#[test]
fn a_scan_that_leaves_the_domain_says_how_many_traces_fit() {
    let text = format!("{HEADER}#rx: 0.2 0.2 0.2\n#rx_steps: -0.03 0 0");
    assert!(
        refusal(&text, 8).contains(":6: the receiver steps outside the domain along x: only 7 of")
    );
    assert!(read(&text).unwrap().plan(&traces(7)).is_ok());
}

#[test]
fn coarse_cells_are_refused_with_a_size_that_passes() {
    let mut scene = model(
        "#material: 81 0 1 0 water\n#box: 0 0 0 0.4 0.4 0.1 water\n#hertzian_dipole: z 0.2 0.2 0.2 pulse",
    );
    let refusal = scene.plan(&traces(1)).unwrap_err();
    assert!(refusal.to_string().contains("model.in:2: "), "{refusal}");
    let Error::Underresolved { passing_cell_m, .. } = refusal else { panic!("{refusal}") };
    // c / 9 / (2.764 × 500 MHz) / 3 is 8.03 mm.
    assert_eq!(passing_cell_m, 0.008);
    let allowed = scene.plan(&BuildOptions { allow_underresolved: true, ..traces(1) }).unwrap();
    assert!(allowed.warnings[0].0.contains("only 2.41 cells"));
    scene.cell_m = [passing_cell_m; 3];
    assert_eq!(scene.plan(&traces(1)).unwrap().warnings, []);
}

#[test]
fn a_loop_through_two_includes_names_the_line_that_closes_it() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("other.in"), "\n#include_file: ./model.in").unwrap();
    let message = read_in(folder.path(), "#include_file: other.in").unwrap_err().to_string();
    assert!(message.contains("other.in:2: include loop"), "{message}");
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("my parts")).unwrap();
    fs::write(folder.path().join("my parts/rx.in"), "\u{feff}#rx: 0.2 0.2 0.2\r\n").unwrap();
    let text =
        format!("{HEADER}#title: café\n#include_file: my parts\\rx.in\n").replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    let encodings: [Vec<u8>; 4] = [
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.bytes().chain(*b"## caf\xe9 in a code page").collect(),
    ];
    for bytes in encodings {
        let path = folder.path().join("model.in");
        fs::write(&path, bytes).unwrap();
        let scene = gprmax::open(&path).unwrap();
        assert_eq!(scene, model("#title: café\n#rx: 0.2 0.2 0.2"));
        assert_eq!(scene.source_files().len(), 2);
    }
}

#[test]
fn a_ragged_excitation_file_names_its_own_line() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("pulse.txt"), "time a\n0 0\n1e-9\n").unwrap();
    let message = read_in(folder.path(), "#excitation_file: pulse.txt").unwrap_err().to_string();
    assert!(message.contains("pulse.txt:3: 1 values stand under 2 names"), "{message}");
}

proptest! {
    #![proptest_config(seeded(800))]

    #[test]
    fn any_value_anywhere_is_built_or_refused_by_place(
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&[
            "0", "-1", "1", "0.4", "0.01", "1e308", "-1e308", "1e-320", "inf", "", "pec", "x", "18446744073709551615",
        ][..])), 1..3),
    ) {
        let text = format!("{HEADER}{}", round_trip::RUNNABLE).replace('\n', " \n");
        let mut words: Vec<&str> = text.split(' ').collect();
        for (index, word) in changes {
            *index.get_mut(&mut words) = word;
        }
        let outcome = read(&words.join(" ")).and_then(|scene| {
            let plan = scene.plan(&traces(1))?;
            let is_small = plan.cells.iter().product::<usize>() < 200_000;
            is_small.then(|| scene.build(&traces(1))).transpose()
        });
        match outcome {
            Ok(grid) => prop_assert!(grid.iter().flat_map(|grid| &grid.media).all(|medium| medium.permittivity >= 1.0)),
            Err(refusal) => prop_assert!(refusal.to_string().contains("model.in"), "{}", refusal),
        }
    }
}

#[test]
fn a_frequency_in_the_wrong_unit_is_refused() {
    for frequency in ["500", "0.5", "5e5"] {
        let text =
            format!("{}#hertzian_dipole: z 0.2 0.2 0.2 pulse", HEADER.replace("5e8", frequency));
        let message = refusal(&text, 1);
        assert!(message.contains("model.in:4: ") && message.contains("Hz"), "{message}");
    }
}

#[test]
fn an_absorber_that_would_amplify_is_refused() {
    let term = "#pml_cfs: constant forward 0 0 constant forward 1 1 quartic forward 0 None\n";
    let message = model(&term.repeat(2)).build(&traces(1)).unwrap_err().to_string();
    assert!(message.contains("model.in:") && message.contains("absorber"), "{message}");
}

#[test]
fn an_unphysical_pole_names_its_material() {
    for (poles, expected) in [
        ("lorentz: 1 2 1e9 1e11", "damping must be less"),
        ("drude: 1 -1e9 1e8", "frequency of a pole"),
        ("drude: 1 1e9 1e8 soil\n#add_dispersion_debye: 1 3 1e-10", "of one kind"),
    ] {
        let message = refusal(&format!("{HEADER}#add_dispersion_{poles} soil"), 1);
        assert!(message.contains(":5: material soil") && message.contains(expected), "{message}");
    }
}
