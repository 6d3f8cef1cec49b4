//! Coverage-guided fuzzing of every reader. `fuzz/run` builds and runs it; see `docs/robustness.md`.
#![no_main]

mod case;
mod listing;
mod mutate;
mod targets;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use case::Case;
use targets::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("ECHOLITH_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        std::process::exit(0)
    })
});
/// Holds the target's `corpus` and `findings`.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| folder("ECHOLITH_FUZZ_FOLDER"));
static SCRATCH: LazyLock<PathBuf> = LazyLock::new(|| folder("ECHOLITH_FUZZ_SCRATCH"));
/// The place and the message of the latest panic.
static PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);
static PLACES_SEEN: LazyLock<Mutex<HashSet<String>>> = LazyLock::new(Mutex::default);

fn folder(variable: &str) -> PathBuf {
    std::env::var_os(variable).expect("fuzz/run names the folders").into()
}

fn start() {
    LazyLock::force(&TARGET);
    for folder in ["corpus", "findings"] {
        std::fs::create_dir_all(FOLDER.join(folder)).unwrap();
    }
    if std::env::var_os("ECHOLITH_FUZZ_SEED").is_some() {
        for (number, seed) in (TARGET.seeds)().iter().enumerate() {
            assert!((TARGET.run)(seed), "seed {number} is refused, so it would teach nothing");
            std::fs::write(FOLDER.join(format!("corpus/seed{number}")), seed.to_bytes()).unwrap();
        }
        std::process::exit(0);
    }
    // In place of libFuzzer's, which would end the run at the first finding.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        *PANIC.lock().unwrap() = Some((place, panic.to_string()));
    }));
}

/// Keeps the first input that panics at each place.
fn run(bytes: &[u8]) {
    let _ = std::panic::catch_unwind(|| (TARGET.run)(&Case::from_bytes(bytes, TARGET.files)));
    if let Some((place, message)) = PANIC.lock().unwrap().take()
        && PLACES_SEEN.lock().unwrap().insert(place.clone())
    {
        let name = place.rsplit("src/").next().unwrap_or_default().replace(['/', ':'], "-");
        eprintln!("FINDING panic-{name}: {message}");
        std::fs::write(FOLDER.join(format!("findings/panic-{name}")), bytes).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: start(), |bytes: &[u8]| run(bytes));
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], len: usize, most: usize, seed: u32| {
    mutate::one_number(bytes, len, most, seed)
        .unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(bytes, len, most))
});
