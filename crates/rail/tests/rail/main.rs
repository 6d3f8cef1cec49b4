//! Tracks from their files to their detections.

mod files;
mod passes;
mod searching;
mod simulating;

use std::path::PathBuf;

use echolith_core::Survey;
use echolith_rail::Track;

fn example(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../examples", name].iter().collect()
}

/// 3 m at 2 cm cells, with a metal container at 1.9 m.
fn sample() -> Survey {
    echolith_io::open(example("data/track.h5")).unwrap()
}

/// Five positions, each a small fraction of a second's work.
fn tiny(extra: &str) -> Track {
    let text = "length_m = 0.4\n[simulation]\ncell_m = [0.1, 0.05, 0.05]\nstep_m = 0.1\nwindow_ns = 22\n\
                space_m = [0.8, 1.4, 0.7]\nsegment_m = 0.2\n";
    Track::from_toml(&format!("{text}{extra}")).unwrap()
}
