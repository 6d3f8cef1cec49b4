//! Work that is spread over cards, shards and Slurm gives what one run gives.

#[cfg(feature = "gpu")]
mod gpu;
mod shards;
mod slurm;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use crate::folder::{Folder, files_in};

const MODEL: &str = "#title: a pipe
#domain: 0.3 0.2 0.005
#dx_dy_dz: 0.005 0.005 0.005
#time_window: 120
#material: 4 0.01 1 0 soil
#box: 0 0 0 0.3 0.13 0.005 soil
#cylinder: 0.15 0.09 0 0.15 0.09 0.005 0.015 pec
#waveform: ricker 1 2e9 pulse
#hertzian_dipole: z 0.07 0.13 0 pulse
#rx: 0.09 0.13 0 near Ez Hx
#rx: 0.11 0.13 0 far Ez
#src_steps: 0.02 0 0
#rx_steps: 0.02 0 0
";

/// A track with a segment for each of its positions.
fn track(positions: usize, window_ns: f64) -> String {
    format!(
        "length_m = {}\n[simulation]\nwindow_ns = {window_ns}\nspace_m = [0.9, 1.6, 0.3]\nsegment_m = 0.08
        [[object]]\nmaterial = \"metal\"\nsize_m = [0.1, 0.3, 0.1]\nx_m = 0.0\ntop_m = 0.1",
        0.08 * positions as f64 - 0.04
    )
}

/// It holds [`MODEL`] as `m.in`.
fn with_model(name: &str) -> Folder {
    let folder = Folder::named(name);
    folder.write("m.in", MODEL);
    folder
}

impl Folder {
    /// Slurm's scripts and logs apart, two folders hold the same bytes.
    #[track_caller]
    fn assert_same(&self, names: [&str; 2]) {
        let [first, second] = names.map(|name| tree(&self.path(name)));
        assert!(first.len() > 2 && first.keys().eq(second.keys()), "{:?}", second.keys());
        assert_eq!(
            first.iter().find(|(name, bytes)| second[*name] != **bytes).map(|file| file.0),
            None
        );
    }
}

fn tree(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    // A killed task may leave a file that it had not yet given a name.
    let is_aside =
        |name: &OsStr| name == "slurm" || name.to_string_lossy().starts_with(".echolith-");
    let mut files = files_in(folder);
    files.retain(|path, _| !path.iter().any(is_aside));
    files
}

/// The largest relative L2 difference of any channel.
fn difference(folder: &Folder, names: [&str; 2]) -> f32 {
    let [ours, expected] = names.map(|name| echolith::open(folder.path(name)).unwrap());
    let errors = ours.channels().iter().zip(expected.channels()).map(|(ours, expected)| {
        ((&ours.samples() - &expected.samples()).pow2().sum() / expected.samples().pow2().sum())
            .sqrt()
    });
    errors.max_by(f32::total_cmp).unwrap()
}
