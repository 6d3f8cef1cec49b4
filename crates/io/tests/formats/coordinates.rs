//! Coordinate files as people save them.

use echolith_core::{Line, Mark};
use echolith_io::Coordinates;

use crate::*;

/// Five traces, 1 m apart.
fn attached(text: &str) -> Result<(Line, String), String> {
    let mut line = Line { spacing_m: Some(1.0), ..Line::default() };
    let warnings =
        Coordinates::parse("topo.txt", text).and_then(|points| points.attach(&mut line, 5));
    Ok((line, format!("{:?}", warnings.map_err(|error| error.to_string())?)))
}

#[test]
fn every_spelling_of_a_profile_gives_the_same_elevations() {
    let spellings = [
        "0\t1018.5\n4\t1020.5",
        "0,1018.5\r4,1020.5\r",
        "  0.0   1018.5\r\n\r\n  4.0   1020.5\r\n",
        "0, 1018.5,\n4, 1020.5,\n,,\n",
        "0;1018,5\n4;1020,5\n;\n",
        "0,0 1018,5\n4,0 1020,5",
        "\"0\",\"1018,5\"\n\"4\",\"1020,5\"",
        "0;1.018,5\n4;1 020,5",
        "0\t1,018.5\n4\t1,020.5",
        "Survey 21 03 2017\n\n# levelled\nDistance (m) Elevation (m)\n0 1018.5\n4 1020.5",
        "sep=;\nDüne 3;;\nZ;X;Note\nm;m;\n1018,5;0;peg\nZ;X;Note\n1020,5;4;",
        "Strecke;Höhe\n4;1020,5\n0;1018,5",
        "name,chainage_cm,level\nA,0,1018.5\nB,400,1020.5",
        "trace,elevation\n1,1018.5\n5,1020.5",
        "trace,elevation\n0,1018.5\n4,1.0205E+03",
    ];
    for text in spellings {
        let (line, warnings) = attached(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(
            (&line.elevations_m[..], &*warnings),
            (&[1018.5, 1019.0, 1019.5, 1020.0, 1020.5][..], "[]"),
            "{text:?}"
        );
    }
}

#[test]
fn points_on_the_map_find_their_traces() {
    let middle =
        |text| attached(text).map(|(line, _)| (line.map_m[2], line.elevations_m[2])).unwrap();
    assert_eq!(middle("N,E,Z\n10,50,1\n11,50,2\n14,50,5"), ([50.0, 12.0], 3.0));
    assert_eq!(middle("50 10 1\n50 10.5 2\n50 11 7\n50 13 4\n50 14 5"), ([50.0, 11.0], 7.0));

    let (line, _) = attached("lat;lon\n46,4;9,7\n46,400036;9,7").unwrap();
    let place = line.place(2.0).unwrap();
    assert!(place.epsg == Some(32632) && (place.degrees.unwrap()[0] - 46.400_018).abs() < 1e-7);

    let mut line = Line {
        marks: [0, 1, 4].map(|trace| Mark { trace, label: String::new() }).into(),
        ..Line::default()
    };
    Coordinates::parse("pegs", "x,y\n0,0\n3,0\n6,0").unwrap().attach(&mut line, 5).unwrap();
    assert_eq!(line.map_m[2], [4.0, 0.0]);
}

#[test]
fn what_is_wrong_or_ambiguous_is_named() {
    let cases = [
        ("", "no two rows"),
        ("0\t18,749\n4\t18,678", "line 1: in \"18,749\" the comma could be"),
        ("0,18.5\n2,n/a\n3,1\n4,18.6", "line 2: \"n/a\" in column 2"),
        ("x,z\nNaN,18\n0.1,18\n4,19", "line 2: \"NaN\" in column 1"),
        ("0,\n2,18.5\n4,18.6", "line 1: column 2 has no number"),
        ("0;18.5\n2;18,55\n4;18.6", "line 2"),
        ("0,1\n3,1\n2,1\n4,1", "line 3: the rows turn back"),
        ("0,1\n2,1", "runs from 0 to 2 m, and the line from 0 to 4"),
        ("1,2,3,4\n5,6,7,8", "name them"),
        ("9.7,46.4,5\n9.7,46.400036,5", "name them"),
        ("lat,lon\n4624.95,944.0\n4624.96,944.0", "line 2: these are no decimal degrees"),
    ];
    for (text, cause) in cases {
        assert_says(&attached(text).unwrap_err(), &["topo.txt", cause]);
    }
    assert_says(&attached("0,1\n3.5,1").unwrap().1, &["nearest point"]);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn no_table_panics_or_gives_what_is_not_finite(text in "((x|y|z|trace|lat|lon)[,; ]){0,4}\n((-?[0-9]{1,2}([.,][0-9])?[,; ]){1,4}\n){0,6}") {
        if let Ok((line, _)) = attached(&text) {
            assert!(line.map_m.as_flattened().iter().chain(&line.elevations_m).all(|value| value.is_finite()));
        }
    }
}
