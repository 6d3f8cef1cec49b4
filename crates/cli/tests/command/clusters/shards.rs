use super::*;

#[test]
fn merged_shards_are_the_bytes_of_a_single_run() {
    let folder = with_model("work");
    // More shards than traces leave some empty, and one trace has a layout of its own.
    for (traces, shards) in [(7, 3), (2, 4), (1, 2), (3, 1)] {
        folder.succeed(&format!("simulate m.in -n {traces} -o whole.h5"));
        let part = |index| format!("of{shards}/{index}.h5");
        let run = |index| {
            folder.succeed(&format!(
                "simulate m.in -n {traces} --shard {index}/{shards} -o {}",
                part(index)
            ));
            folder.read(&part(index))
        };
        let written: Vec<_> = (0..shards).map(run).collect();
        assert!(run(0) == written[0]);
        let backwards: Vec<_> = (0..shards).rev().map(part).collect();
        for parts in [backwards.join(" "), format!("of{shards}"), format!("of{shards}")] {
            folder.succeed(&format!("merge {parts} -o of{shards}/all.h5"));
            assert!(folder.read(&format!("of{shards}/all.h5")) == folder.read("whole.h5"));
        }
    }
    // A shard opens like any B-scan.
    let [whole, part] =
        ["of3/all.h5", "of3/1.h5"].map(|name| echolith::open(folder.path(name)).unwrap());
    let expected = whole.channels()[0].samples().slice_move(echolith::ndarray::s![1..;3, ..]);
    assert_eq!(part.channels()[0].samples(), expected);
    assert_eq!(folder.run("simulate m.in --shard 3/3 -o x.h5").code, 2);
}

#[test]
fn a_stored_shard_still_merges() {
    let folder = with_model("work");
    folder.write("old.h5", include_bytes!("shard_v1.h5"));
    folder.succeed("merge old.h5 -o merged.h5");
    folder.succeed("simulate m.in -n 2 -o new.h5");
    assert!(difference(&folder, ["merged.h5", "new.h5"]) < 1e-5);
}

#[test]
fn merge_names_every_shard_that_is_wrong() {
    let folder = with_model("work");
    folder.write("other.in", MODEL.replace("0.15 0.09", "0.16 0.09"));
    let runs = [
        "m.in -n 6 --shard 0/5 -o 0.h5",
        "m.in -n 6 --shard 1/5 -o 1.h5",
        "m.in -n 6 --shard 2/5 -o 2.h5",
        "other.in -n 6 --shard 3/5 -o moved.h5",
        "m.in -n 7 --shard 3/5 -o longer.h5",
        "m.in -n 6 --shard 3/4 -o fewer.h5",
        "m.in -n 6 -o whole.h5",
    ];
    runs.iter().for_each(|run| drop(folder.succeed(&format!("simulate {run}"))));
    let mut bytes = folder.read("2.h5");
    folder.write("copy.h5", folder.read("1.h5"));
    folder.write("short.h5", &bytes[..bytes.len() - 9]);
    folder.write("empty.h5", "");
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    folder.write("2.h5", bytes);
    folder.refuse(
        "merge moved.h5 0.h5 1.h5 2.h5 copy.h5 short.h5 empty.h5 longer.h5 fewer.h5 whole.h5 gone.h5 -o out.h5",
        &[
            "foreign: moved.h5: it does not come from the same model",
            "foreign: longer.h5: it belongs to a B-scan of 7 traces",
            "foreign: fewer.h5: it counts 4 shards",
            "foreign: whole.h5",
            "repeated: shard 1/5 is in both 1.h5 and copy.h5",
            "damaged: 2.h5",
            "damaged: short.h5",
            "damaged: empty.h5",
            "missing: the file gone.h5",
            "missing: shard 2/5\n  missing: shard 3/5\n  missing: shard 4/5",
        ],
    );
    assert!(!folder.path("out.h5").exists());
    folder.succeed("simulate m.in --shard 0/1 -o only.h5");
    folder.refuse("merge only.h5 -o only.h5", &["this is an input"]);
}

#[test]
fn the_shards_of_a_training_set_share_its_folder() {
    let folder = with_model("work");
    folder.succeed("detect scenes -n 2 --looks 1 -o whole");
    folder.succeed("detect scenes -n 2 --looks 1 -o parts --shard 1/2");
    assert_eq!(folder.names_in("parts/images").len(), 1);
    folder.succeed("detect scenes -n 2 --looks 1 -o parts --shard 0/2");
    folder.assert_same(["whole", "parts"]);
}

#[test]
fn tracks_are_spread_over_shards_and_merge_names_wrong_segments() {
    let folder = with_model("work");
    folder.write("a.toml", track(4, 1.0));
    folder.write("b.toml", track(1, 1.0));
    folder.succeed("rail simulate a.toml b.toml -o whole");
    // The second track's segment is the job's fifth.
    folder.succeed("rail simulate a.toml b.toml -o one --shard 1/3");
    folder.refuse(
        "merge one",
        &["missing: segment 0 of 4\n  missing: segment 2 of 4", "1 of 2 track(s)"],
    );
    folder.assert_same(["whole/b", "one/b"]);

    fs::create_dir_all(folder.path("two/segments")).unwrap();
    let copy = |from: &str, to: &str| {
        folder.write(format!("two/segments/{to}.h5"), folder.read(&format!("whole/{from}.h5")))
    };
    copy("b/segments/000000", "000000");
    copy("a/segments/000001", "000001");
    folder.write("two/segments/000002.h5", &folder.read("whole/a/segments/000002.h5")[..3000]);
    let causes = [
        "foreign: two/segments/000000.h5",
        "repeated: segment 1",
        "damaged: two/segments/000002.h5",
        "missing: segment 3",
    ];
    folder.refuse("merge one/a two -o gathered", &causes);
    assert!(!folder.path("gathered").exists());

    folder.remove("two/segments/000001.h5");
    ["000000", "000002", "000003"]
        .iter()
        .for_each(|name| copy(&format!("a/segments/{name}"), name));
    folder.succeed("merge one/a two -o gathered");
    folder.assert_same(["whole/a", "gathered"]);
}
