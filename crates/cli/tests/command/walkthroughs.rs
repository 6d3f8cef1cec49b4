//! The commands of the walk-throughs, as the manual prints them.

use crate::Folder;

/// Runs a page's `sh` blocks, and checks that the files which it names in `out/` appear.
fn follow(page: &str) -> (Folder, String) {
    let path = format!("{}/../../docs/walkthroughs/{page}.md", env!("CARGO_MANIFEST_DIR"));
    let (text, folder, mut printed) =
        (std::fs::read_to_string(path).unwrap(), Folder::new(), String::new());
    for line in
        text.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines())
    {
        printed +=
            &folder.succeed(line.split(" #").next().unwrap().strip_prefix("echolith ").unwrap());
    }
    let named = Vec::from_iter(
        text.split('`').filter(|name| name.starts_with("out/") && name.contains('.')),
    );
    assert!(named.len() >= 3);
    named.iter().for_each(|name| assert!(folder.path(name).is_file(), "{name}"));
    (folder, printed)
}

#[test]
fn utilities() {
    let (folder, _) = follow("utilities");
    assert_eq!(
        String::from_utf8(folder.read("out/pipes.geojson")).unwrap().matches("\"Pipes\"").count(),
        3
    );
}

#[test]
fn concrete() {
    assert!(follow("concrete").1.contains("16 % of the bars are more than 6 dB weaker"));
}

#[test]
fn grid() {
    assert_eq!(
        follow("grid").0.names_in("out").iter().filter(|name| name.ends_with(".tif")).count(),
        9
    );
}
