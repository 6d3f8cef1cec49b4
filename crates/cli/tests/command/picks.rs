//! Editing the table of targets.

use serde_json::Value;

use crate::Folder;

const LOCATE: &str = "locate roots.h5 --permittivity 3 --json";

fn targets(report: &Value) -> &[Value] {
    report["targets"].as_array().unwrap()
}

#[test]
fn an_edited_table_is_kept_and_carried_into_every_output() {
    let folder = Folder::with_sample("roots.h5");
    let found = folder.json(&format!("{LOCATE} -o out"));
    let table = String::from_utf8(folder.read("out/roots.h5.targets.csv")).unwrap();
    let rows = Vec::from_iter(table.lines());
    let [x_m, time_ns] = ["x_m", "time_ns"].map(|key| targets(&found)[3][key].as_f64().unwrap());
    // The second root is deleted, the first is named, and the fourth is typed in again, roughly.
    let rough = format!(",{:.2},{:.1}", x_m + 0.04, time_ns - 0.5);
    let edited =
        [rows[0], &format!("{}\"=oak, old\"", rows[1]), rows[3], rows[5], "", &rough].join("\r\n");
    folder.write("out/roots.h5.targets.csv", &edited);

    folder.refuse(&format!("{LOCATE} -o out"), &["targets.csv", "changed since"]);
    let picked = folder.json(&format!(
        "{LOCATE} -o out --picks out/roots.h5.targets.csv --export dxf,html,geojson,tiff --force"
    ));
    assert_eq!(
        (folder.read("out/roots.h5.targets.csv"), targets(&picked).len()),
        (edited.into_bytes(), 4)
    );
    for (target, index) in targets(&picked).iter().zip([0, 2, 3, 4]) {
        for key in ["x_m", "top_depth_m", "diameter_m"] {
            let [ours, before] =
                [target, &targets(&found)[index]].map(|target| target[key].as_f64().unwrap());
            assert!((ours - before).abs() < 0.003, "{key} of {index}: {ours}, {before}");
        }
    }
    for (ending, label) in [
        ("refitted.csv", "'=oak, old"),
        ("json", "\"=oak"),
        ("geojson", "\"=oak"),
        ("dxf", "\n=oak"),
        ("html", ">=oak"),
    ] {
        assert!(
            String::from_utf8(folder.read(&format!("out/roots.h5.targets.{ending}")))
                .unwrap()
                .contains(label),
            "{ending}"
        );
    }
    let again = folder
        .json(&format!("{LOCATE} --travel-time-only --picks out/roots.h5.targets.refitted.csv"));
    assert_eq!(targets(&again)[0]["label"], "=oak, old");
}

#[test]
fn a_pick_finds_what_the_search_left_out_and_bad_ones_are_named() {
    let folder = Folder::with_sample("roots.h5");
    let quick = format!("{LOCATE} --travel-time-only");
    let found = folder.json(&quick);
    let [x_m, time_ns] = ["x_m", "time_ns"].map(|key| targets(&found)[2][key].as_f64().unwrap());
    folder.write(
        "a.csv",
        format!("My picks\nX_m;Time_ns\n{:.2};{:.1}\n0.25;9.0\n", x_m - 0.03, time_ns + 0.4)
            .replace('.', ","),
    );
    let picked = folder.json(&format!("{quick} --min-score 1 --picks a.csv"));
    assert!((targets(&picked)[1]["x_m"].as_f64().unwrap() - x_m).abs() < 0.005, "{picked}");
    assert!((targets(&picked)[1]["time_ns"].as_f64().unwrap() - time_ns).abs() < 0.1, "{picked}");
    assert!(
        picked["diagnostics"].as_array().unwrap().iter().any(|one| one["kind"] == "doubtful_pick"),
        "{picked}"
    );

    for (text, cause) in [
        ("x,t\n1,2", "x_m and time_ns"),
        ("x_m,time_ns\n1,\n", "line 2"),
        ("x_m,time_ns\n1,5,4,2\n", "decimals take a point"),
        ("x_m,time_ns\nnear 1,4\n", "\"near 1\""),
        ("x_m,time_ns\n1500,4\n", "outside the line"),
        ("x_m,time_ns\n1,400\n", "outside the line"),
    ] {
        folder.write("a.csv", text);
        folder.refuse(&format!("{quick} --picks a.csv"), &[cause]);
    }
    folder.write("a.csv", "x_m,time_ns\n");
    assert!(targets(&folder.json(&format!("{quick} --picks a.csv"))).is_empty());
}

#[test]
fn lengths_are_shown_in_other_units() {
    let folder = Folder::with_sample("roots.h5");
    let table = |units: &str| {
        folder.succeed(&format!(
            "locate roots.h5 --permittivity 3 --travel-time-only --units {units}"
        ))
    };
    assert!(
        table("mm").contains("top depth (mm)") && table("mm").contains(" 2000 "),
        "{}",
        table("mm")
    );
    assert!(table("ft").contains(" 1' 7.7\" "), "{}", table("ft"));
}
