//! Files as people keep and save them.

use super::*;

#[test]
fn a_header_is_found_in_a_crowded_folder() {
    let folder = stocked();
    (0..600).for_each(|number| folder.write(format!("{number}.txt"), ""));
    fs::rename(folder.path("line.rad"), folder.path("lINe.rAd")).unwrap();
    folder.write("LiNE.MrK", "3 kerb");
    assert_eq!(folder.json("info line.rd3 --json")["marks"], serde_json::json!([2]));

    folder.write("site/a.RD3", folder.read("line.rd3"));
    folder.write("site/A.rAd", folder.read("lINe.rAd"));
    folder.write("out/a.RaD", "an older header");
    folder.succeed("convert site out --format rd3 --force");
    assert_eq!(folder.names_in("out"), ["a.RaD", "a.rd3"]);
    assert_eq!(folder.json("info out/a.rd3 --json")["format"], "rd3");
}

#[test]
fn tables_from_a_spreadsheet_read_as_plain_ones() {
    let folder = stocked();
    folder.write(
        "line.cor",
        "\"2.0\"\t\"2020-01-01\"\t\"12:00:00\"\t\"48.1\"\t\"N\"\t\"11.5\"\t\"E\"\t\"545\"\n",
    );
    let survey = echolith::open(folder.path("line.rd3")).unwrap();
    let fix = &survey.channels()[0].line.fixes[0];
    assert_eq!((fix.trace, fix.latitude_deg, fix.altitude_m), (1, 48.1, Some(545.0)));

    folder.write("Label.txt", "can,1,2,4,9\ncan,3,4,4,9\nTotal,4,6,8,18\n");
    assert_eq!(echolith::rail::open_labels(folder.path("Label.txt")).unwrap().len(), 2);

    folder.write("Label.txt", "can,\"0,17\",\"0,43\",\"4,5\",\"13,5\"\n");
    let label = &echolith::rail::open_labels(folder.path("Label.txt")).unwrap()[0];
    assert_eq!([label.x_start_m, label.t_end_ns], [0.17, 13.5]);
    folder.write("Label.txt", "can;0,17;0,43;4;9;0,9;3\n");
    assert_eq!(echolith::rail::open_labels(folder.path("Label.txt")).unwrap()[0].x_end_m, 0.43);
    folder.write("Label.txt", "can,0,17,0,43,4,5,13,5\n");
    let refusal = echolith::rail::open_labels(folder.path("Label.txt")).unwrap_err();
    assert!(refusal.to_string().contains("decimals take a point"));

    folder.write("model.in", folder.text("model.in") + "#excitation_file: pulse.txt\n");
    let waveforms =
        ["time own\n0 0\n1e-9 1.5\n", "\"time\",\"own\",\n0,0,\n1e-9,1.5,\n"].map(|table| {
            folder.write("pulse.txt", table);
            format!(
                "{:?}",
                echolith::scene::gprmax::open(folder.path("model.in")).unwrap().waveforms
            )
        });
    assert!(waveforms[0] == waveforms[1] && waveforms[0].contains("1.5"));
}
