//! The targets. Each reads its files, and goes on to use what it has accepted.

mod checkpoints;
mod labels;
mod models;
mod radar;
mod recipes;
mod replay;
mod scenes;
mod tracks;
mod uwb;

use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use crate::case::Case;

pub struct Target {
    pub name: &'static str,
    /// The names that its files may have, parted by spaces.
    pub files: &'static str,
    pub seeds: fn() -> Vec<Case>,
    /// Whether the case was accepted.
    pub run: fn(&Case) -> bool,
}

pub const TARGETS: &[Target] = &[
    radar::GSSI,
    radar::PULSE_EKKO,
    radar::MALA,
    radar::SEGY_AND_IDS,
    radar::SEG2,
    radar::MATRICES,
    radar::PROJECTS,
    radar::PICKS,
    radar::HDF5,
    scenes::TARGET,
    recipes::TARGET,
    tracks::TARGET,
    uwb::TARGET,
    replay::TARGET,
    labels::TARGET,
    models::TARGET,
    checkpoints::TRAINING,
    checkpoints::TUNING,
];

/// Does slow `work` unless such work has had half of the time so far. The first case of a run
/// always gets it, so a finding can be replayed.
fn if_time_allows(work: impl FnOnce()) {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    static SPENT: Mutex<Duration> = Mutex::new(Duration::ZERO);
    if 2 * *SPENT.lock().unwrap() <= START.elapsed() {
        let start = Instant::now();
        work();
        *SPENT.lock().unwrap() += start.elapsed();
    }
}
