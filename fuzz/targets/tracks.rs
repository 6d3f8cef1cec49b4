//! Track files with their meshes, the plan beside a track's segments, and `Label.txt`.

use echolith::Shard;
use echolith::rail::{Simulator, Track, merge, open_labels};

use super::{Target, if_time_allows};
use crate::case::{Case, written};

pub const TARGET: Target = Target {
    name: "tracks",
    files: "track.toml shape.stl segments/plan.json Label.txt",
    seeds: || {
        let corners = ["0 0 0", "1 0 0", "0 1 0", "0 0 1"];
        let facet = |left_out| {
            let others = corners.iter().filter(|&&corner| corner != left_out);
            let vertices = String::from_iter(others.map(|corner| format!("vertex {corner}\n")));
            format!("facet normal 0 0 1\nouter loop\n{vertices}endloop\nendfacet\n")
        };
        let meshed = "length_m = 1.0\n[[object]]\nmaterial = \"metal\"\nshape = \"stl\"\n\
            file = \"shape.stl\"\nsize_m = [0.2, 0.2, 0.2]\nx_m = 0.5\ntop_m = 0.3\nlabel = \"box\"\n";
        let meshed = Case::of("track.toml", meshed)
            .with("shape.stl", format!("solid a\n{}endsolid a\n", corners.map(facet).concat()));
        let simulator =
            Simulator::new(&Track::open(meshed.write().join("track.toml")).unwrap()).unwrap();
        let plan = written("segments/plan.json", |path| {
            simulator.prepare(path.ancestors().nth(2).unwrap(), Shard::default())
        });
        vec![
            meshed,
            Case::of("track.toml", include_str!("../../examples/tracks/reference.toml")),
            Case::of("track.toml", written("track.toml", |path| Track::random(1, 3.0).save(path))),
            Case::of("segments/plan.json", plan),
            Case::of("Label.txt", "class;x_start_m;x_end_m;t_start_ns;t_end_ns\nmetal;1,5;2;4;9\n"),
            Case::of("Label.txt", "sleeper\t0.1\t0.4\t3\t8\n"),
        ]
    },
    run: |case| {
        let folder = case.write();
        match case.first().0 {
            "Label.txt" => open_labels(folder.join("Label.txt")).is_ok(),
            // A sound track costs a second, in which its ballast settles.
            "segments/plan.json" => {
                if_time_allows(|| _ = merge(std::slice::from_ref(&folder), &folder));
                true
            }
            _ => Track::open(folder.join("track.toml"))
                .map(|track| {
                    if_time_allows(|| _ = Simulator::new(&track).map(|one| one.fingerprint()))
                })
                .is_ok(),
        }
    },
};
