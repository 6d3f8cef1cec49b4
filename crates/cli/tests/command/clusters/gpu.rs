use super::*;

#[test]
fn with_no_adapter_the_command_says_so() {
    let mut folder = with_model("work");
    folder.write("t.toml", track(1, 2.0));
    folder.variables.push(("WGPU_BACKEND", "gl".into()));
    for command in ["simulate m.in -o out/m.h5", "rail simulate t.toml -o out"] {
        folder.refuse(&format!("{command} --engine gpu"), &["no GPU was found", "--engine cpu"]);
        assert!(!folder.path("out").exists());
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_card_gives_the_processors_b_scan_whole_or_in_shards() {
    let folder = with_model("work");
    folder.succeed("simulate m.in -n 5 -o cpu.h5");
    folder.succeed("simulate m.in -n 5 -o gpu.h5 --engine gpu");
    assert!(difference(&folder, ["gpu.h5", "cpu.h5"]) < 1e-5);
    for index in 0..2 {
        folder.succeed(&format!(
            "simulate m.in -n 5 --engine gpu --shard {index}/2 -o parts/{index}.h5"
        ));
    }
    folder.succeed("merge parts -o merged.h5");
    assert!(folder.read("merged.h5") == folder.read("gpu.h5"));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_card_gives_the_processors_track() {
    let folder = with_model("work");
    folder.write("t.toml", track(1, 2.0));
    folder.succeed("rail simulate t.toml -o cpu");
    folder.succeed("rail simulate t.toml -o gpu --engine gpu");
    assert!(difference(&folder, ["gpu/survey.h5", "cpu/survey.h5"]) < 1e-4);
}
