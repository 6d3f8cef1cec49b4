//! Track files and label files, as people write them.

use std::fs;

use echolith_rail::{Label, Track, open_labels, save_labels};

use crate::example;

const CLEAN: &str = "length_m = 3\n\n[ballast]\nbottom_m = 0.5\n\n[[object]]\nmaterial = \"metal\"\n\
                     size_m = [0.3, 0.5, 0.3]\nx_m = 1\ntop_m = 0.4\n\n[[object]]\nmaterial = \"water\"\n\
                     size_m = [0.3, 0.4, 0.2]\nx_m = 2\ntop_m = 0.4\n";

#[test]
fn a_mistake_is_named_with_its_line() {
    for (right, wrong, line, cause) in [
        ("length_m = 3", "length_m = -3", 1, "length_m is -3"),
        ("length_m = 3", "length_m = nan", 1, "length_m is NaN"),
        ("length_m = 3", "version = 2\nlength_m = 3", 1, "reads version 1"),
        ("bottom_m = 0.5", "botom_m = 0.5", 4, "unknown setting `botom_m`"),
        ("bottom_m = 0.5", "bottom_m = 50", 4, "ballast.bottom_m is 50"),
        ("bottom_m = 0.5", "bottom_m = 0,5", 4, ""),
        ("bottom_m = 0.5", "bottom_m = 0.5\nBOTTOM_M = 0.4", 4, "another letter case"),
        ("\"water\"", "\"wasser\"", 13, "unknown choice `wasser`"),
        ("\"water\"", "{ permittivity = 0.2 }", 13, "object.2.material.permittivity is 0.2"),
        ("x_m = 2", "x_m = 20", 15, "object.2.x_m is 20"),
        ("x_m = 2\n", "", 12, "missing setting `x_m`"),
        ("x_m = 2\ntop_m = 0.4", "x_m = 2\ntop_m = 1.1", 16, "underside at 1.30 m"),
        ("x_m = 2", "x_m = 2\nshape = \"stl\"\nfile = \"none.stl\"", 17, "none.stl"),
        (
            "[ballast]",
            "[simulation]\ncell_m = 0.03\nstep_m = 0.05\n[ballast]",
            5,
            "whole number of cells",
        ),
        ("[ballast]", "[simulation]\ncell_m = 0.2\n[ballast]", 4, "cell_m is 0.2"),
        ("[ballast]", "[simulation]\ncell_m = 0.0005\n[ballast]", 4, "4e9 is the most"),
        ("[ballast]", "[antenna]\npitch_m = 0.13\n[ballast]", 4, "hit the rails"),
    ] {
        let message = Track::from_toml(&CLEAN.replace(right, wrong)).unwrap_err().to_string();
        let is_here =
            [line, line + usize::from(cause.contains("case"))].map(|line| format!("line {line}:"));
        assert!(
            is_here.iter().any(|start| message.starts_with(start)) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn letter_case_line_ends_and_encoding_change_nothing() {
    let (folder, clean) = (tempfile::tempdir().unwrap(), Track::from_toml(CLEAN).unwrap());
    let path = folder.path().join("track.toml");
    let shouted = CLEAN.to_uppercase().replace('\n', "\r\n").replace("OBJECT", "Objects");
    let wide = format!("\u{feff}{shouted}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [shouted.into_bytes(), wide] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(Track::open(&path).unwrap(), clean);
    }
}

#[test]
fn random_tracks_are_valid_and_survive_their_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("track.toml");
    for seed in 0..200 {
        let track = Track::random(seed, 6.0);
        track.save(&path).unwrap();
        assert_eq!(Track::open(&path).unwrap(), track);
    }
}

#[test]
fn the_reference_track_holds_the_papers_objects() {
    let track = Track::open(example("tracks/reference.toml")).unwrap();
    let (metal, water) = (Some("metal_container"), Some("water_container"));
    let objects: Vec<_> = track.objects.iter().map(|object| (object.x_m, object.class())).collect();
    assert_eq!(objects, [(10.0, metal), (19.7, water), (30.0, None), (39.0, None), (50.0, metal)]);
}

#[test]
fn labels_are_read_however_they_were_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Label.txt");
    let label = Label {
        class: "sleeper".into(),
        x_start_m: 0.5,
        x_end_m: 0.75,
        t_start_ns: 3.0,
        t_end_ns: 11.5,
    };
    save_labels(&path, std::slice::from_ref(&label)).unwrap();
    for text in [
        fs::read_to_string(&path).unwrap().as_str(),
        "sleeper 0.5  0.75 3 11.5",
        "Siding 4\r\n\r\nT_END_NS;Class;x_start_m;x_end_m;t_start_ns\r\n;;;;\r\n11,5;\"Sleeper\";0,5;0,75;3\r\n",
        "class,x_start_m,x_end_m,t_start_ns,t_end_ns,score\rsleeper, 0.5, 0.75, 3, 11.5, 0.9\r",
    ] {
        fs::write(&path, text).unwrap();
        assert_eq!(open_labels(&path).unwrap(), std::slice::from_ref(&label), "{text}");
    }
    fs::write(&path, "sleeper 0.5 0.75 3 11.5\nsleeper 1.5 1.75 three 11.5").unwrap();
    assert!(
        open_labels(&path).unwrap_err().to_string().contains("line 2: t_start_ns is \"three\"")
    );
}
