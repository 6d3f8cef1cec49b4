//! Our traces against those that gprMax 4 wrote for the same files.

use std::path::{Path, PathBuf};

use echolith_fdtd::{Engine, Error, ScanOptions};
use echolith_scene::{BuildOptions, gprmax};

fn folder(name: &str) -> PathBuf {
    Path::new(
        &std::env::var_os("ECHOLITH_DATA").expect("ECHOLITH_DATA names the folder of test data"),
    )
    .join("gprmax")
    .join(name)
}

/// The worst relative L2 error of any receiver's E, H or current, each taken as a vector: a
/// component that vanishes by symmetry holds only rounding noise.
fn worst_error(engine: &Engine, model: &Path) -> f64 {
    let merged =
        model.with_file_name(format!("{}_merged.h5", model.file_stem().unwrap().display()));
    let reference =
        hdf5_pure::File::open(if merged.exists() { merged } else { model.with_extension("h5") })
            .unwrap();
    let traces = reference
        .root()
        .attrs()
        .unwrap()
        .get("ntraces")
        .map_or(1, |count| count.as_u64().unwrap() as usize);
    let grid = gprmax::open(model)
        .unwrap()
        .build(&BuildOptions { traces, ..BuildOptions::default() })
        .unwrap();
    let scan = engine.scan::<Error>(&grid, &ScanOptions::default(), |_, _| Ok(()));
    let samples = scan.unwrap().recordings.samples;

    let mut channels = samples.axis_iter(ndarray::Axis(1));
    let mut worst = 0f64;
    for (number, receiver) in (1..).zip(&grid.receivers) {
        let mut sums = [[0f64; 2]; 3];
        for &component in &receiver.components {
            let theirs = reference
                .dataset(&format!("rxs/rx{number}/{component}"))
                .unwrap()
                .read_f64()
                .unwrap();
            let ours = channels.next().unwrap().reversed_axes();
            assert_eq!(ours.len(), theirs.len(), "{}", model.display());
            for (&ours, theirs) in ours.iter().zip(theirs) {
                let [error, size] = &mut sums[component as usize / 3];
                *error += (f64::from(ours) - theirs).powi(2);
                *size += theirs * theirs;
            }
        }
        worst = sums
            .iter()
            .filter(|[error, _]| *error > 0.0)
            .map(|[error, size]| (error / size).sqrt())
            .fold(worst, f64::max);
    }
    worst
}

fn every_model() -> Vec<PathBuf> {
    let files = ["2d", "3d", "roots", "speed"]
        .into_iter()
        .flat_map(|name| folder(name).read_dir().unwrap())
        .map(|entry| entry.unwrap().path());
    // The fractal's random field is gprMax's own.
    let models: Vec<_> = files
        .filter(|path| {
            path.extension().is_some_and(|extension| extension == "in")
                && !path.ends_with("peplinski_geometry.in")
        })
        .collect();
    assert_eq!(models.len(), 59);
    models
}

fn assert_within_a_thousandth(engine: &Engine, models: &[PathBuf]) {
    for model in models {
        let error = worst_error(engine, model);
        println!("{error:.1e} {}", model.display());
        assert!(error < 1e-3);
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn every_reference_model_is_within_a_thousandth() {
    assert_within_a_thousandth(&Engine::Cpu, &every_model());
}

/// A software driver takes too long over them all, unless `ECHOLITH_ALL_MODELS` is set.
#[test]
#[cfg(feature = "gpu")]
#[ignore = "needs ECHOLITH_DATA and a Vulkan driver"]
fn on_a_card_too() {
    let gpu = echolith_fdtd::Gpu::open().unwrap();
    let models = if gpu.is_software() && std::env::var_os("ECHOLITH_ALL_MODELS").is_none() {
        let few =
            ["2d/cylinder_ascan", "2d/cylinder_bscan", "3d/bowtie", "3d/debye", "3d/multi_rx"];
        few.map(|name| folder(name).with_extension("in")).into()
    } else {
        every_model()
    };
    assert_within_a_thousandth(&Engine::Gpu(gpu), &models);
}
