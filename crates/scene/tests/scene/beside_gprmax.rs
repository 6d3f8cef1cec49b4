//! Against an installed gprMax.

use std::ops::ControlFlow;
use std::process::Command;

use echolith_core::Progress;
use echolith_scene::{Axis, GeometryExport, Pulse, Signal, Time};
use ndarray::Array4;

use crate::*;

fn run(scene: &Scene, count: usize, output: &Path) -> Result<Vec<PathBuf>, Error> {
    gprmax::run(
        scene,
        &traces(count),
        &from_environment("ECHOLITH_PYTHON"),
        output,
        &Progress::default(),
    )
}

/// Has gprMax draw what we write, and compares the medium of every field component.
fn assert_drawn_alike(mut scene: Scene) {
    let folder = tempfile::tempdir().unwrap();
    let export = GeometryExport { name: "all".into(), lower_m: [0.0; 3], upper_m: scene.domain_m };
    (scene.geometry_exports, scene.time_window) = (vec![export.into()], Time::Iterations(3));
    (scene.snapshots, scene.geometry_views, scene.sources) = Default::default();
    let scene = scene.receiver([0.2; 3]);
    let kept = run(&scene, 1, &folder.path().join("out.h5")).unwrap();
    let (voxels, _) = gprmax::open_voxels(&kept[0], &kept[1]).unwrap();
    let ids = hdf5_pure::File::open(&kept[0]).unwrap().dataset("ID").unwrap().read_u32().unwrap();
    let ids = Array4::from_shape_vec((6, 41, 41, 41), ids).unwrap();
    let theirs = |component, [i, j, k]: [usize; 3]| {
        &voxels.materials[ids[[component, i, j, k]] as usize].medium
    };
    assert_media(&build(&scene), theirs);
    assert_media(&build(&model("").voxels(voxels.clone())), theirs);
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn gprmax_draws_every_shape_alike() {
    assert_drawn_alike(model(
        "#material: 3 0.1 2 5 ferrite\n#material: 5 0.02 1 0 wet\n#add_dispersion_debye: 1 3 3e-10 wet\n\
         #box: 0 0 0 0.4 0.4 0.15 soil\n#box: 0.02 0.02 0.1 0.1 0.1 0.2 soil wet ferrite\n\
         #sphere: 0.203 0.2 0.15 0.057 ferrite\n#sphere: 0.24 0.2 0.17 0.033 wet\n\
         #sphere: 0.39 0.2 0.3 0.043 ferrite n\n#sphere: 0.37 0.21 0.3 0.033 soil\n\
         #cylinder: 0.1 0.3 0.05 0.31 0.35 0.22 0.027 pec\n#cylinder: 0 0.1 0.3 0.4 0.1 0.3 0.023 soil\n\
         #cylindrical_sector: y 0.3 0.08 0.03 0.07 0.061 30 200 wet\n\
         #cylindrical_sector: x 0.2 0.3 0.05 0.09 0.061 300 100 soil\n\
         #cylindrical_sector: z 0.3 0.3 0.37 0.37 0.061 10 100 pec\n\
         #triangle: 0.1 0.1 0.35 0.3 0.12 0.35 0.21 0.3 0.35 0 pec\n\
         #triangle: 0.15 0.05 0.22 0.15 0.25 0.24 0.15 0.16 0.32 0.02 ferrite\n\
         #triangle: 0.02 0.38 0.2 0.12 0.38 0.2 0.02 0.38 0.31 0 wet\n\
         #plate: 0.12 0.1 0.1 0.12 0.2 0.2 pec\n#plate: 0.2 0.02 0.2 0.3 0.02 0.3 ferrite\n\
         #edge: 0.05 0.3 0.1 0.05 0.3 0.2 pec\n#edge: 0.02 0.25 0.05 0.2 0.25 0.05 pec\n\
         #box: 0.04 0.25 0.03 0.13 0.33 0.13 ferrite",
    ));
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn gprmax_draws_our_meshes_and_soil_alike() {
    let scene = model(round_trip::RUNNABLE).mesh(octahedron([0.3; 3], 0.07), "soil");
    assert_drawn_alike(scene.mesh(octahedron([0.3, 0.1, 0.3], 0.05), "pec").voxelised().unwrap());
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn gprmax_draws_our_exports_alike() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = model(round_trip::RUNNABLE);
    scene.geometry_exports[0].upper_m = [0.25, 0.35, 0.37];
    build(&scene).write_geometry_objects(folder.path(), &[]).unwrap();
    let lines = "#box: 0 0 0 0.4 0.4 0.2 soil\n#geometry_objects_read: 0.03 0.02 0.01 saved.h5 saved_materials";
    assert_drawn_alike(read_in(folder.path(), &format!("{HEADER}{lines}")).unwrap());
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn gprmax_samples_every_waveform_alike() {
    let folder = tempfile::tempdir().unwrap();
    let table = Signal::sampled(vec![1e-10, 1e-9, 3e-9], vec![0.5, 2.0, 1.0]);
    let Signal::Sampled(samples) = table.clone() else { unreachable!() };
    let stepwise = Signal::Sampled(echolith_scene::Samples { times_s: None, ..samples });
    let signals =
        Pulse::ALL.map(|pulse| Signal::pulse(pulse, 1e9)).into_iter().chain([table, stepwise]);
    let mut scene = Scene::new_2d([0.2; 2], 0.005, 8e-9).receiver([0.1, 0.1, 0.0]);
    for (index, signal) in signals.enumerate() {
        let name = format!("w{index}");
        scene = scene.waveform(&name, signal).dipole(
            Axis::Z,
            [0.06 + 0.005 * index as f64, 0.1, 0.0],
            &name,
        );
    }
    let output = folder.path().join("out.h5");
    run(&scene, 1, &output).unwrap();
    reference::assert_matches_output(&build(&scene), &output);
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn gprmax_runs_what_the_solver_refuses_and_can_be_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("my scan.h5");
    let scene = model(&format!("{}\n#ellipsoid: 0.2 0.2 0.13 0.05 0.03 0.02 soil", files::SCAN));
    let stop = Progress::new(|_, _| ControlFlow::Break(()));
    let stopped =
        gprmax::run(&scene, &traces(2), &from_environment("ECHOLITH_PYTHON"), &output, &stop);
    assert!(matches!(stopped, Err(Error::Cancelled(_))) && !output.exists());
    for scene in [scene, model(files::SCAN)] {
        assert_eq!(run(&scene, 2, &output).unwrap(), Vec::<PathBuf>::new());
        assert_eq!(
            echolith_io::open(&output).unwrap().channels()[0].line.positions_m,
            [0.17, 0.19]
        );
    }
    let failure =
        run(&model("#ellipsoid: 0.2 0.2 0.13 0.05 0.03 0.02 clay"), 1, &output).unwrap_err();
    assert!(failure.to_string().contains("clay"), "{failure}");
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn the_tools_of_gprmax_read_and_merge_our_outputs() {
    let folder = tempfile::tempdir().unwrap();
    for (name, count) in [("one1.h5", 1), ("one2.h5", 1), ("scan.h5", 3)] {
        let grid = model(files::SCAN).build(&traces(count)).unwrap();
        let recordings = files::numbered(&grid, &[0, 1, 2][..count]);
        gprmax::write_output(&grid, &recordings, folder.path().join(name), &[]).unwrap();
    }
    let python = |arguments: &[&str]| {
        let mut command = Command::new(from_environment("ECHOLITH_PYTHON"));
        let result = command.args(arguments).current_dir(folder.path()).output().unwrap();
        assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
        String::from_utf8(result.stdout).unwrap()
    };
    python(&["-m", "gprMax.toolboxes.Utilities.outputfiles_merge", "one"]);
    let script = "from gprMax.toolboxes.Utilities.outputfiles_merge import get_output_data as get\n\
                  for name in 'scan.h5', 'one_merged.h5': print(get(name, 2, 'Ez')[0][5].tolist())";
    assert_eq!(
        python(&["-c", script]).lines().collect::<Vec<_>>(),
        ["[7005.0, 107005.0, 207005.0]", "[7005.0, 7005.0]"]
    );
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn traces_that_gprmax_cannot_merge_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let scene = model(&format!("{}\n#transmission_line: z 0.2 0.15 0.2 50 pulse", files::SCAN));
    let failure = run(&scene, 2, &folder.path().join("line.h5")).unwrap_err();
    assert!(failure.to_string().contains("line1.h5 on"), "{failure}");
    let series = echolith_io::open(folder.path().join("line")).unwrap();
    assert_eq!(series.channels()[0].traces(), 2);
}
