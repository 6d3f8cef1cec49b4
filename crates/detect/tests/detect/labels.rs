use std::fs;

use echolith_detect::labels::{write_classes, write_picture};
use echolith_detect::{Bounds, Label, LabelSet, Labelled, Result};
use ndarray::Array3;

use crate::assert_refused;

const BOX: Bounds = Bounds { x0: 25.0, y0: 10.0, x1: 75.0, y1: 30.0 };

fn blank(labels: Vec<Label>) -> Labelled {
    Labelled::new(Array3::zeros((1, 40, 100)), labels)
}

/// A set of one picture, `a.png`, with one label file.
fn open(name: &str, text: impl AsRef<[u8]>) -> Result<LabelSet> {
    let folder = tempfile::tempdir().unwrap();
    write_picture(folder.path(), "a", &blank(vec![])).unwrap();
    fs::remove_dir_all(folder.path().join("labels")).unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    LabelSet::open(folder.path())
}

fn voc(size: &str, corners: &str) -> String {
    format!(
        "<annotation>\n<size>{size}</size>\n<object><name> Root </name>\n<bndbox>{corners}</bndbox></object></annotation>"
    )
}

#[test]
fn a_written_set_reads_back() {
    let (folder, labels) = (tempfile::tempdir().unwrap(), vec![Label { class: 1, bounds: BOX }]);
    write_classes(folder.path(), &["root", "steel pipe"]).unwrap();
    write_picture(folder.path(), "one", &blank(labels.clone())).unwrap();
    write_picture(folder.path(), "two", &blank(vec![])).unwrap();
    let set = LabelSet::open(folder.path()).unwrap();
    assert_eq!(set.classes, ["root", "steel pipe"]);
    assert_eq!(
        (&set.entries[0].labels, set.entries[1].labels.len(), set.warnings.len()),
        (&labels, 0, 0)
    );

    assert_eq!(LabelSet::open(folder.path().join("images")).unwrap().entries, set.entries);

    fs::rename(folder.path().join("labels/two.txt"), folder.path().join("labels/three.txt"))
        .unwrap();
    assert_eq!(LabelSet::open(folder.path()).unwrap().warnings.len(), 2);
    fs::write(folder.path().join("labels/one.txt"), "2 0.5 0.5 0.5 0.5").unwrap();
    assert_refused(LabelSet::open(folder.path()), &["one.txt, line 1", "from 0 to 1"]);
}

#[test]
fn labels_are_read_as_people_save_them() {
    let utf16: Vec<u8> =
        "\u{feff}0 .5 .5 .5 .5".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "\u{feff}0 0.5 0.5 0.5 0.5\r\n\r\n",
        "\n0.0\t0,5\t0,5\t0,5\t0,5",
        "0,0.5,0.5,0.5,0.5",
        "0;0,5;0,5;0,5;0,5",
        "0, 0.5, 0.5, 0.5, 5e-1",
    ];
    for text in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        assert_eq!(
            open("A.TXT", text).unwrap().entries[0].labels,
            [Label { class: 0, bounds: BOX }]
        );
    }
    let corners = "<xmin>25</xmin><ymin>10.0</ymin><xmax>75</xmax><ymax>30</ymax>";
    let set = open("a.xml", voc("<width>100</width><height>40</height>", corners)).unwrap();
    assert_eq!((&set.classes[0][..], set.entries[0].labels[0].bounds), ("Root", BOX));
}

#[test]
fn a_bad_label_is_named_with_its_line() {
    for (line, cause) in [
        ("0 50 20 50 20", "x is 50"),
        ("0 0.5 0.5 -0.1 0.5", "the width is -0.1"),
        ("0 0.5 0.5 0 0.5", "no area"),
        ("-1 0.5 0.5 0.5 0.5", "the class is -1"),
        ("1e9 0.5 0.5 0.5 0.5", "the class is"),
        ("0 NaN 0.5 0.5 0.5", "not a number"),
        ("0 0.5 0.5 0.5", "has 4 numbers"),
    ] {
        assert_refused(
            open("a.txt", format!("0 0.5 0.5 0.5 0.5\r\n{line}")),
            &["a.txt, line 2", cause],
        );
    }
    let far = "<xmin>125</xmin><ymin>10</ymin><xmax>175</xmax><ymax>30</ymax>";
    assert_refused(open("a.xml", voc("", far)), &["a.xml, line 3", "outside"]);
    assert_refused(open("a.xml", voc("", "<xmin>1</xmin>")), &["<ymin>"]);
    assert_refused(open("a.xml", voc("<width>200</width><height>80</height>", far)), &["200 x 80"]);
    assert_refused(open("a.xml", "<a>".repeat(100_000)), &["nested"]);
    assert_refused(open("a.xml", "<annotation>"), &["not XML"]);
    assert_refused(open("b.txt", ""), &["holds no labels"]);
}

#[test]
fn validation_takes_the_last_numbers_of_each_series_with_all_their_variants() {
    let folder = tempfile::tempdir().unwrap();
    for number in 7..=11 {
        for name in [
            format!("AIR_{number}"),
            format!("site2_{number:03}_a1"),
            format!("site2_{number:03}_a2"),
        ] {
            write_picture(folder.path(), &name, &blank(vec![])).unwrap();
        }
    }
    let (training, validation) = LabelSet::open(folder.path()).unwrap().split(0.2);
    let names: Vec<_> =
        validation.entries.iter().map(|entry| entry.picture.file_stem().unwrap()).collect();
    assert_eq!(names, ["AIR_11", "site2_011_a1", "site2_011_a2"]);
    assert_eq!(training.entries.len(), 12);
}
