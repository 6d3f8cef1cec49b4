//! Against files that gprMax wrote.

use approx::assert_relative_eq;
use hdf5_pure::File;

use crate::*;

fn data() -> PathBuf {
    from_environment("ECHOLITH_DATA").join("gprmax")
}

fn numbers(file: &File, group: &str, name: &str) -> Vec<f64> {
    let group = if group.is_empty() { file.root() } else { file.group(group).unwrap() };
    let value = &group.attrs().unwrap()[name];
    value
        .to_f64s()
        .unwrap_or_else(|| value.to_i64s().unwrap().into_iter().map(|n| n as f64).collect())
}

/// Compares the grid, the antennas and the waveforms with those of a single-trace output.
pub fn assert_matches_output(grid: &Grid, output: &Path) {
    let file = File::open(output).unwrap();
    let floats = |index: [usize; 3]| index.map(|n| n as f64);
    assert_eq!(numbers(&file, "", "nx_ny_nz"), floats(grid.plan.cells));
    assert_eq!(numbers(&file, "", "Iterations"), [grid.plan.iterations as f64]);
    assert_relative_eq!(
        numbers(&file, "", "dt")[0],
        grid.plan.dt_s,
        epsilon = 0.0,
        max_relative = 1e-14
    );
    assert_eq!(numbers(&file, "", "nrx"), [grid.receivers.len() as f64]);
    for (index, receiver) in grid.receivers.iter().enumerate() {
        assert_eq!(
            numbers(&file, &format!("rxs/rx{}", index + 1), "GridPosition"),
            floats(receiver.index)
        );
    }
    for (index, source) in grid.sources.iter().enumerate() {
        let group = format!("srcs/src{}", index + 1);
        assert_eq!(numbers(&file, &group, "GridPosition"), floats(source.index));
        let theirs =
            file.dataset(&format!("{group}/excitation/samples")).unwrap().read_f64().unwrap();
        let peak = theirs.iter().fold(0.0, |peak, value| value.abs().max(peak));
        let worst =
            theirs.iter().zip(&source.samples).fold(0.0, |worst, (a, b)| (a - b).abs().max(worst));
        assert!(
            worst <= 1e-5 * peak,
            "{}: {} is off by {worst} of {peak}",
            output.display(),
            source.waveform.name
        );
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn reference_models_get_the_grid_and_waveforms_of_their_outputs() {
    let mut compared = 0;
    for folder in ["2d", "3d", "roots", "speed"] {
        for entry in std::fs::read_dir(data().join(folder)).unwrap() {
            let input = entry.unwrap().path();
            if input.extension().is_some_and(|end| end == "in") {
                let grid = build(&gprmax::open(&input).unwrap());
                if input.with_extension("h5").exists() {
                    assert_matches_output(&grid, &input.with_extension("h5"));
                    compared += 1;
                }
            }
        }
    }
    assert!(compared >= 20, "{compared}");
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn peplinski_soil_has_the_values_of_gprmax() {
    let [input, cells, list] = ["geometry.in", "objects.h5", "objects_materials.json"]
        .map(|end| data().join(format!("3d/peplinski_{end}")));
    let ours = gprmax::open(input).unwrap().mixtures[0].blend.media(4).collect::<Vec<_>>();
    let (voxels, cell_m) = gprmax::open_voxels(&cells, &list).unwrap();
    assert_eq!((voxels.cells.dim(), cell_m, voxels.materials.len()), ((10, 8, 12), [0.005; 3], 4));
    for theirs in &voxels.materials[1..] {
        let theirs = felt(&theirs.medium, 0);
        let is_same = |ours: &Medium| {
            approx::relative_eq!(felt(ours, 0)[..], theirs[..], epsilon = 0.0, max_relative = 1e-9)
        };
        assert!(ours.iter().any(is_same), "{theirs:?} is not in {ours:?}");
    }
}
