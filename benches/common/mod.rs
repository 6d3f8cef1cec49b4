//! Timing our code and a peer's in one run.

use std::ffi::OsStr;
use std::process::Command;
use std::time::{Duration, Instant};

use criterion::Criterion;

/// Benchmarks `work` on fresh input, and returns the median seconds; `None` if it was filtered out.
pub fn seconds<T, R>(
    criterion: &mut Criterion,
    name: &str,
    input: impl Fn() -> T,
    work: impl Fn(T) -> R,
) -> Option<f64> {
    let mut times = Vec::new();
    criterion.bench_function(name, |bencher| {
        bencher.iter_custom(|runs| {
            let once = |_| {
                let input = input();
                let start = Instant::now();
                let result = std::hint::black_box(work(input));
                times.push(start.elapsed());
                drop(result);
                times[times.len() - 1]
            };
            (0..runs).map(once).sum()
        });
    });
    times.sort();
    times.get(times.len() / 2).map(Duration::as_secs_f64)
}

pub fn criterion() -> Criterion {
    Criterion::default().sample_size(10).warm_up_time(Duration::from_secs(1)).configure_from_args()
}

/// Runs a script of `benches/peers` with the Python in `ECHOLITH_PYTHON`, and returns its JSON.
#[allow(dead_code, reason = "not every benchmark has a peer")]
pub fn peer(script: &str, arguments: &[&OsStr]) -> serde_json::Value {
    let python = std::env::var_os("ECHOLITH_PYTHON").unwrap_or("python3".into());
    let script = format!("{}/benches/peers/{script}", env!("CARGO_MANIFEST_DIR"));
    let output = Command::new(python)
        .arg(&script)
        .args(arguments)
        .output()
        .expect("ECHOLITH_PYTHON names a Python");
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("the peer prints JSON")
}
