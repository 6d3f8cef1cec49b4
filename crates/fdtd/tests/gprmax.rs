//! Our traces against those that gprMax 4 wrote for the same files.

use std::path::{Path, PathBuf};

use echolith_fdtd::{Error, ScanOptions, Solver, SolverOptions};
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
fn worst_error(model: &Path) -> f64 {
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
    let grid = gprmax::read(model)
        .unwrap()
        .build(&BuildOptions { traces, ..BuildOptions::default() })
        .unwrap();
    let solver = Solver::new(&grid, SolverOptions::default()).unwrap();
    let samples =
        solver.scan::<Error>(&ScanOptions::default(), |_, _| Ok(())).unwrap().recordings.samples;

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

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn every_reference_model_is_within_a_thousandth() {
    let files = ["2d", "3d", "roots", "speed"]
        .into_iter()
        .flat_map(|name| folder(name).read_dir().unwrap())
        .map(|entry| entry.unwrap().path());
    // The fractal's random field is gprMax's own.
    let models = files.filter(|path| {
        path.extension().is_some_and(|extension| extension == "in")
            && !path.ends_with("peplinski_geometry.in")
    });
    let mut errors: Vec<(f64, PathBuf)> =
        models.map(|model| (worst_error(&model), model)).collect();
    errors.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!("{} models; the worst: {:?}", errors.len(), &errors[..3]);
    assert!(errors.len() == 59 && errors[0].0 < 1e-3);
}
