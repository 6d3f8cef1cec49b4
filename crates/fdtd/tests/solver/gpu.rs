//! The solver on a card against the plain version, the processor's solver, and itself.

use echolith_core::Shard;
use echolith_fdtd::{Gpu, GpuSolver, Snapshot};
use ndarray::Array3;

use super::*;

type Results = (Array3<f32>, Vec<Snapshot>);

fn on_card(gpu: &Gpu, grid: &Grid, shard: Shard) -> Results {
    let snapshots = std::cell::RefCell::new(Vec::new());
    let keep = |_, taken| {
        snapshots.borrow_mut().extend(taken);
        Ok::<_, Error>(())
    };
    let scan = GpuSolver::new(gpu, grid)
        .unwrap()
        .scan(&ScanOptions { shard: Some(shard), ..ScanOptions::default() }, keep);
    (scan.unwrap().recordings.samples, snapshots.into_inner())
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_card_matches_the_plain_version() {
    let gpu = Gpu::open().unwrap();
    for model in crowded() {
        let grid = grid(&model, 1);
        let (ours, _) = on_card(&gpu, &grid, Shard::default());
        assert_close(ours.slice(s![0, .., ..]), plain::run(&grid).view(), &model);
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn neither_batches_nor_slabs_change_a_bit_and_both_match_the_processor() {
    let gpu = Gpu::open().unwrap();
    // Sources that share an edge, a loop of H that crosses a cut, and antennas that move across one.
    let more_3d =
        "#hertzian_dipole: y 0.05 0.02 0.09 strong\n#hertzian_dipole: x 0.045 0.028 0.072 pulse
        #rx: 0.04 0.06 0.108 loop Ix Iy Iz\n#rx_steps: 0.005 0.004 0
        #snapshot: 0.02 0.012 0.024 0.1 0.08 0.2 0.01 0.012 0.024 150 late
        #snapshot: 0 0 0 0.115 0.084 0.222 0.005 0.004 0.006 60 early";
    let more_2d = "#src_steps: 0.05 0 0\n#rx_steps: -0.05 0 0\n#snapshot: 0.2 0.02 0 0.7 0.16 0.003 0.01 0.02 0.003 150 view";
    let cases = [(crowded_3d(), more_3d, 70_000), (crowded_2d([0, 1, 2]), more_2d, 6_000)];
    for (model, more, small_bytes) in cases {
        let model = format!("{model}\n{more}");
        let grid = grid(&model, 3);
        let (together, snapshots) = on_card(&gpu, &grid, Shard::default());
        let small = gpu.clone().with_buffer_limit(small_bytes);
        let (split, split_snapshots) = on_card(&small, &grid, Shard::new(2, 3).unwrap());
        assert!(split.slice(s![0, .., ..]) == together.slice(s![2, .., ..]), "{model}");

        let solver = Solver::new(&grid, SolverOptions::default()).unwrap();
        let expected = [0, 1, 2].map(|trace| solver.trace(trace).unwrap());
        for (ours, expected) in together.outer_iter().zip(&expected) {
            assert_close(ours, expected.samples.mapv(f64::from).view(), &model);
        }
        let expected: Vec<_> = expected.iter().flat_map(|trace| &trace.snapshots).collect();
        assert_eq!([snapshots.len(), 3 * split_snapshots.len()], [expected.len(); 2]);
        let last = &expected[expected.len() - split_snapshots.len()..];
        for (ours, expected) in
            snapshots.iter().chain(&split_snapshots).zip(expected.iter().chain(last))
        {
            let [ours, expected] = [ours, expected]
                .map(|view| view.fields.to_shape((6, view.fields.len() / 6)).unwrap());
            assert_close(ours.view(), expected.mapv(f64::from).view(), &model);
        }
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn any_number_of_media_runs() {
    let gpu = Gpu::open().unwrap();
    // Smoothing mixes the bins of a rough fractal.
    for (bins, at_least) in [(12, 1 << 8), (400, 1 << 16)] {
        let model = format!(
            "#domain: 0.17 0.17 0.17\n#dx_dy_dz: 0.005 0.005 0.005\n#time_window: 60\n#pml_cells: 4
            #material_range: 2 9 0 0.02 1 2 0 0 range
            #fractal_box: 0 0 0 0.17 0.17 0.17 0.1 1 1 1 {bins} range ground 1 y
            #waveform: gaussian 1 8e9 pulse\n#hertzian_dipole: z 0.08 0.08 0.08 pulse\n#rx: 0.1 0.095 0.09"
        );
        let grid = grid(&model, 1);
        assert!(grid.media.len() > at_least, "{}", grid.media.len());
        let (ours, _) = on_card(&gpu, &grid, Shard::default());
        let expected = run(&grid, SolverOptions::default(), 1).mapv(f64::from);
        assert_close(ours.slice(s![0, .., ..]), expected.view(), &model);
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_card_refuses_stops_and_carries_on() {
    let gpu = Gpu::open().unwrap();
    let model = format!("{}\n#src_steps: 0.01 0 0", crowded_2d([0, 1, 2]));
    let grid = grid(&model, 4);
    let refused = GpuSolver::new(&gpu.clone().with_buffer_limit(100), &grid).err().unwrap();
    assert!(refused.to_string().contains("one plane"), "{refused}");

    // Room for one trace at a time.
    let gpu = gpu.with_buffer_limit(60_000);
    let folder = tempfile::tempdir().unwrap();
    let scan = |grid: &Grid, progress| {
        let options =
            ScanOptions { shard: None, journal: Some(folder.path().join("partial")), progress };
        GpuSolver::new(&gpu, grid)?.scan::<Error>(&options, |_, _| Ok(()))
    };
    let half = Progress::new(|done, total| {
        if 2 * done > total { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert!(matches!(scan(&grid, half), Err(Error::Cancelled(_))));
    let resumed = scan(&grid, Progress::default()).unwrap();
    assert_eq!(resumed.resumed, 2);
    assert!(resumed.recordings.samples == on_card(&gpu, &grid, Shard::default()).0);

    let huge = super::grid(&model.replace("ricker 1 ", "ricker 1e37 "), 1);
    assert!(matches!(scan(&huge, Progress::default()), Err(Error::Diverged(0))));
}
