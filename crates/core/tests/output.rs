//! The rule of what an output may replace.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use echolith_core::output::{self, Destination, Error, Outputs};

fn put(to: impl Into<Destination>, text: &str) -> Result<(), Error> {
    output::write(to, &[], |out| out.write_all(text.as_bytes()))
}

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn names(folder: &Path) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string();
    let mut names: Vec<String> = folder.read_dir().unwrap().flat_map(name).collect();
    names.sort();
    names
}

#[test]
fn a_failed_write_keeps_the_old_file_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("result");
    put(&path, "old").unwrap();
    let failed = output::write(&path, &[], |out| {
        out.write_all(b"half")?;
        Err(ErrorKind::StorageFull.into())
    });
    assert!(matches!(failed, Err(Error::Write { .. })));
    assert_eq!(text(&path), "old");
    assert_eq!(names(folder.path()), [".echolith", "result"]);
}

#[test]
fn an_input_is_refused_under_any_spelling_even_by_force() {
    let folder = tempfile::tempdir().unwrap();
    let input = [folder.path().join("line")];
    fs::write(&input[0], "data").unwrap();
    for spelling in ["./line", "new/../line"] {
        let to = Destination::new(folder.path().join(spelling)).force(true);
        let refused = output::write(to, &input, |out| out.write_all(b"x"));
        assert!(matches!(refused, Err(Error::IsInput(_))), "{spelling}");
    }
    assert_eq!(text(&input[0]), "data");
}

#[test]
fn our_own_file_is_replaced_until_it_is_edited_copied_or_protected() {
    let folder = tempfile::tempdir().unwrap();
    let [path, copy] = ["a.sgy", "b.sgy"].map(|name| folder.path().join(name));
    ["one", "two", "two", "six"].iter().for_each(|content| put(&path, content).unwrap());
    assert_eq!(names(&folder.path().join(".echolith")).len(), 2, "a receipt and the lock");

    fs::copy(&path, &copy).unwrap();
    assert!(matches!(put(&copy, "new"), Err(Error::Foreign(_))));
    fs::write(&path, "SIX").unwrap();
    for other in ["new", "SI", "SIX and more", ""] {
        assert!(matches!(put(&path, other), Err(Error::Foreign(_))), "{other}");
    }
    put(&path, "SIX").unwrap();
    assert!(put(&path, "new").is_err(), "the same bytes do not make it ours");

    put(Destination::new(&path).force(true), "forced").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(matches!(put(&path, "new"), Err(Error::WriteProtected(_))));
    assert_eq!([text(&path), text(&copy)], ["forced", "six"]);
}

#[test]
fn a_named_picture_or_table_is_replaced_unless_it_is_a_record() {
    let folder = tempfile::tempdir().unwrap();
    for (name, old, is_replaced) in [
        ("a.PNG", "a picture", true),
        ("a.csv", "frequency_mhz,amplitude\n1,2", true),
        ("log.csv", "Timestamp, Config, NodeId, ScanStartPs", false),
        ("log.csv", "\u{feff}1.5;\"MrmFullScanInfo\";7", false),
        ("labels.csv", "Walk 3\r\nScan,Risk\r\n0,1", false),
        ("xy.csv", "Easting (m)\tNorthing (m)", false),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, old).unwrap();
        assert!(put(Destination::new(folder.path()).join(name), "new").is_err(), "{name}");
        assert_eq!(put(&path, "new").is_ok(), is_replaced, "{old}");
        assert_eq!(text(&path), if is_replaced { "new" } else { old });
    }
    assert!(!folder.path().join(".echolith").exists());
}

#[test]
fn a_result_is_written_whole_and_takes_only_our_old_files_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let (to, path) = (Destination::new(folder.path()), |name: &str| folder.path().join(name));
    ["a", "a.gps", "2", "4"].iter().for_each(|name| put(path(name), "old").unwrap());
    fs::write(path("3"), "mine").unwrap();
    fs::write(path("a.gp2"), "mine").unwrap();
    let save = |to: &Destination| {
        let mut outputs = Outputs::new(&[]);
        outputs.add(to.join("a"), "new")?;
        outputs.remove_older(["2", "3", "4", "5"].map(path));
        outputs.without(to.join("a.gps"))?;
        outputs.without(to.join("a.gp2"))?;
        outputs.commit()
    };
    assert!(matches!(save(&to), Err(Error::Foreign(file)) if file == path("a.gp2")));
    assert_eq!((text(path("a")), names(folder.path()).len()), ("old".into(), 7));
    assert_eq!(save(&to.force(true)).unwrap(), [path("a")]);
    assert_eq!(names(folder.path()), [".echolith", "3", "a"]);
}

#[test]
fn two_inputs_of_one_name_do_not_share_an_output_and_a_project_can_move() {
    let all = tempfile::tempdir().unwrap();
    let [project, moved] = ["project", "moved"].map(|name| all.path().join(name));
    ["day1/line", "day2/line"].iter().for_each(|name| put(project.join(name), "").unwrap());
    let save = |root: &PathBuf, day: &str| {
        let input = root.join(day).join("line");
        put(Destination::new(root.join("out/line.json")).named_after(Some(input)), day)
    };
    save(&project, "day1").unwrap();
    fs::rename(&project, &moved).unwrap();
    assert!(matches!(save(&moved, "day2"), Err(Error::OfAnotherInput { .. })));
    save(&moved, "day1").unwrap();
    fs::rename(moved.join("day1"), moved.join("monday")).unwrap();
    save(&moved, "monday").unwrap();
}

#[test]
fn runs_at_once_leave_the_files_of_one() {
    let folder = tempfile::tempdir().unwrap();
    let to = Destination::new(folder.path());
    let run = |number: usize| {
        let mut outputs = Outputs::new(&[]);
        ["a", "b", "c"]
            .iter()
            .try_for_each(|name| outputs.add(to.join(name), number.to_string()))?;
        match number {
            0 => outputs.add(to.join("sidecar"), "0")?,
            _ => outputs.without(to.join("sidecar"))?,
        }
        outputs.commit()
    };
    for _ in 0..40 {
        std::thread::scope(|scope| (0..4).for_each(|k| _ = scope.spawn(move || run(k).unwrap())));
        let [a, b, c] = ["a", "b", "c"].map(|name| text(folder.path().join(name)));
        assert!(a == b && b == c && folder.path().join("sidecar").exists() == (a == "0"));
    }
}

#[test]
fn a_file_that_appears_during_the_work_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.dzt");
    let staged = output::stage(&path, &[], |out| out.write_all(b"ours")).unwrap();
    fs::write(&path, "theirs").unwrap();
    assert!(matches!(staged.commit(), Err(Error::Foreign(_))));
    assert_eq!(text(&path), "theirs");
}

#[test]
fn a_folder_is_checked_without_being_made() {
    let folder = tempfile::tempdir().unwrap();
    output::check_folder(&folder.path().join("new/deeper")).unwrap();
    assert!(names(folder.path()).is_empty());
    fs::write(folder.path().join("file"), "").unwrap();
    let refused = output::check_folder(&folder.path().join("file/new")).unwrap_err();
    assert!(refused.to_string().contains("is a file"), "{refused}");
}

#[test]
fn a_result_may_have_more_files_than_can_be_open() {
    let (folder, mut outputs) = (tempfile::tempdir().unwrap(), Outputs::new(&[]));
    (0..1500).for_each(|number| outputs.add(folder.path().join(number.to_string()), "x").unwrap());
    assert_eq!((outputs.commit().unwrap().len(), names(folder.path()).len()), (1500, 1501));
}
