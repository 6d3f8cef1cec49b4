//! GPZ projects and other zip files, as folders.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use echolith_core::Radargram;
use echolith_io::{is_folder, lines_in, open, save};
use ndarray::Array2;
use zip::write::SimpleFileOptions;

use crate::assert_says;

fn zipped(path: PathBuf, members: &[(&str, &[u8])]) -> PathBuf {
    let mut zip = zip::ZipWriter::new(File::create(&path).unwrap());
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
    path
}

/// The DT1 and the HD of a line whose samples are all `value`.
fn line(folder: &Path, value: f32) -> [Vec<u8>; 2] {
    let line = Radargram::new(Array2::from_elem((4, 16), value), 0.2).unwrap();
    save(&line.into(), folder.join("a.dt1")).unwrap();
    ["a.dt1", "a.hd"].map(|name| fs::read(folder.join(name)).unwrap())
}

#[test]
fn a_project_is_a_folder_of_its_lines() {
    let folder = tempfile::tempdir().unwrap();
    let ([two, header], [ten, _]) = (line(folder.path(), 2.0), line(folder.path(), 10.0));
    let members: [(&str, &[u8]); 6] = [
        ("Grid/Line 10/Line 10.DT1", &ten),
        ("Grid/Line 10/Line 10.HD", &header),
        ("Grid\\Line 2\\Line 2.DT1", &two),
        ("Grid\\Line 2\\line 2.hd", &header),
        ("__MACOSX/Grid/._Line 2.DT1", b"fork"),
        ("Grid/Grid.gfp", b"<lines/>"),
    ];
    let project = zipped(folder.path().join("site.GPZ"), &members);
    let lines = lines_in(std::slice::from_ref(&project)).unwrap();
    let values = Vec::from_iter(
        lines.iter().map(|line| open(line).unwrap().channels()[0].samples()[[3, 15]]),
    );
    assert_eq!(values, [2.0, 10.0]);
    assert!(is_folder(project.join("Grid")) && !is_folder(&lines[0]));
    assert_says(&open(&project).unwrap_err().to_string(), &["2 lines", "Line 2.DT1"]);

    let only = open(project.join("Grid/Line 10")).unwrap();
    assert_eq!((only.sources.first(), only.sources.last()), (lines.last(), Some(&project)));
    assert_says(&open(project.join("Grid/Line 3.DT1")).unwrap_err().to_string(), &["Line 3.DT1"]);
}

#[test]
fn a_damaged_or_hostile_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let [samples, header] = line(folder.path(), 1.0);
    let refusal = |path: &Path| open(path).unwrap_err().to_string();
    for name in ["../a.DT1", "/a.DT1", "C:\\a.DT1", &"a/".repeat(600)] {
        assert_says(
            &refusal(&zipped(folder.path().join("a.gpz"), &[(name, &samples)])),
            &["leads out of it"],
        );
    }
    let path = zipped(folder.path().join("a.gpz"), &[("a.HD", &header), ("a.DT1", &samples)]);
    let whole = fs::read(&path).unwrap();
    // The directory's last entry states the unpacked size at byte 24, and the checksum at 16.
    let entry = whole.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    for (offset, value, cause) in [
        (24, 3 << 29, "limit of 1024 MiB"),
        (24, 100, "cannot be unpacked"),
        (16, 7u32, "cannot be unpacked"),
    ] {
        let mut bytes = whole.clone();
        crate::put(&mut bytes, entry + offset, &value.to_le_bytes());
        fs::write(&path, bytes).unwrap();
        assert_says(&refusal(&path), &[cause]);
    }
    fs::write(&path, "another kind of project").unwrap();
    assert_says(&refusal(&path), &["EKKO_Project", "DT1"]);
}
