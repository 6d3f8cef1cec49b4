//! Input past the limits, and damaged input.

use super::*;

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let folder = stocked();
    let header = folder.text("line.rad");
    folder.write("long.rad", "SAMPLES:1024\nFREQUENCY:4000\n");
    folder.write("many.rad", "SAMPLES:1\nFREQUENCY:4000\n");
    folder.write("wordy.rd3", "ab");
    let object = "material = 'metal'\nshape = 'stl'\nfile = 'big.stl'\nsize_m = [0.2, 0.2, 0.2]\nx_m = 0.5\ntop_m = 0.3";
    folder.write("meshed.toml", format!("length_m = 1\n[[object]]\n{object}"));
    let truth = "rail detect roots.h5 --truth big.txt";
    for (name, mebibytes, arguments, cause) in [
        ("big.toml", 1, "process line.rd3 --recipe big.toml -o out.h5", "at most 1 MiB"),
        ("big.toml", 16, "rail simulate big.toml -o out", "at most 16 MiB"),
        ("frames/1.txt", 16, "detect eval frames", "at most 16 MiB"),
        ("big.csv", 64, "info line.rd3 --coordinates big.csv", "at most 64 MiB"),
        ("wordy.rad", 256, "info wordy.rd3", "at most 256 MiB"),
        ("big.in", 256, "simulate big.in -o out.h5", "at most 256 MiB"),
        ("big.stl", 256, "rail simulate meshed.toml -o out", "at most 256 MiB"),
        ("big.txt", 256, truth, "at most 256 MiB"),
        ("many.rd3", 257, "info many.rd3", "limit of 134217728 traces"),
        ("big.csv", 1024, "uwb watch big.csv", "at most 1024 MiB"),
        ("big.json", 1024, "anomaly big.json", "at most 1024 MiB"),
        ("track/segments/plan.json", 2048, "merge track", "at most 2048 MiB"),
        ("big.model", 4096, "locate line.rd3 --model big.model", "at most 4096 MiB"),
        ("long.rd3", 4097, "locate long.rd3", "limit of 2147483648 samples"),
    ] {
        // Sparse, so it takes no room.
        fs::File::create(folder.path(name)).unwrap().set_len((mebibytes << 20) + 1).unwrap();
        folder.refuse_at_once(arguments, cause);
    }
    folder.write("line.rad", format!("SAMPLES:1048577\n{}", header.split_once('\n').unwrap().1));
    folder.refuse_at_once("locate line.rd3", "1 to 1048576");
}

#[test]
fn a_few_words_cannot_ask_for_more_than_the_limits() {
    let folder = stocked();
    let model = folder.text("model.in");
    for (old, new, cause) in [
        ("#domain: 0.4", "#domain: 10001", "cells"),
        ("4e-9", "10000001", "iterations"),
        (
            "#title",
            "#rx_array: 0 0 0 0.4 0.3 0 0.01 0.01 0\n#include_file: more.in\n#title",
            "receivers",
        ),
        (
            "#title",
            "#soil_peplinski: 0.5 0.5 2 2.66 0.01 0.2 loam\n#fractal_box: 0 0 0 0.4 0.2 0.01 1.5 1 1 1 10001 loam soil\n#title",
            "10000",
        ),
        ("#title", "#include_file: 0.in\n#title", "64 deep"),
    ] {
        folder.write("more.in", "#rx_array: 0 0 0 0.4 0.3 0 0.01 0.01 0\n".repeat(800));
        (0..66).for_each(|at| {
            folder.write(format!("{at}.in"), format!("#include_file: {}.in", at + 1))
        });
        folder.write("model.in", model.replace(old, new));
        folder.refuse_at_once(&format!("{SIMULATE} -o out.h5"), cause);
    }
    folder.write("model.in", model);
    folder.refuse_at_once(&format!("{SIMULATE} -n 1000001 -o out.h5"), "1 to 1000000");
    folder.write("far.toml", "length_m = 100001");
    folder.refuse_at_once("rail simulate far.toml -o out", "to 100000");
    folder.refuse_at_once(
        "process line.rd3 --step resample:interval_ns=1e-5 -o out.h5",
        "1000 times",
    );

    let sizes = [54, 40, 15_000, 15_000, 24 << 16 | 1].map(u32::to_le_bytes).concat();
    folder.write("wide.bmp", [&b"BM"[..], &[0; 8], &sizes, &[0; 24]].concat());
    folder.refuse_at_once("detect run wide.bmp", "15000 x 15000");
    folder.refuse_at_once("anomaly wide.bmp", "120 million");
    folder.write("frames/1.xml", "<a>".repeat(100_000));
    folder.refuse_at_once("detect eval frames", "64");
}

#[test]
fn damage_that_fuzzing_found_is_refused() {
    let folder = stocked();
    // Both are compressed, and claim more than a gigabyte for one chunk.
    folder.write("line.h5", include_bytes!("damaged/line.h5"));
    folder.refuse_at_once("locate line.h5", "more than the file can hold");
    folder.write("voxels.h5", include_bytes!("damaged/voxels.h5"));
    folder.write("list.txt", "#material: 4 0 1 0 clay");
    folder.write(
        "model.in",
        folder.text("model.in") + "#geometry_objects_read: 0 0 0 voxels.h5 list.txt",
    );
    folder.refuse_at_once(&format!("{SIMULATE} -o out.h5"), "more than the file can hold");

    let mut survey = echolith::open(folder.path("line.rd3")).unwrap();
    survey.channels_mut()[0].line.marks =
        vec![echolith::Mark { trace: usize::MAX, label: "".into() }];
    echolith::save(&survey, folder.path("marked.h5")).unwrap();
    folder.refuse_at_once("convert marked.h5 out.rd3", "the number of a trace is damaged");
}
