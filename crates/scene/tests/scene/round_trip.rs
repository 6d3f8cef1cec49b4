use echolith_scene::{Axis, Fill, FractalBox, Pulse, Shape, Signal, Source, SourceKind, Time};
use proptest::prelude::*;

use crate::*;

/// Every command that the solver runs and that needs no other file. It follows [`HEADER`].
pub const RUNNABLE: &str = "\
#title: Everything at once
#time_step_stability_factor: 0.9
#pml_cells: 4 5 6 7 8 9
#src_steps: 0.01 0 0
#rx_steps: 0 -0.01 0
#material: 3 0.1 2 5 ferrite
#material: 5 0.02 1 0 wet
#add_dispersion_debye: 2 3 3e-10 1.5 5e-11 wet
#soil_peplinski: 0.6 0.2 1.7 2.66 0.05 0.2 loam
#material_range: 2 9 0 0.1 1 1 0 0 mix
#hertzian_dipole: x 0.2 0.2 0.3 pulse 1e-10 1e-9
#magnetic_dipole: y 0.2 0.2 0.3 pulse
#voltage_source: z 0.2 0.2 0.3 50 pulse
#rx: 0.2 0.2 0.2
#rx: 0.2 0.2 0.2 feed Ez Iz
#rx_array: 0.1 0.1 0.1 0.3 0.1 0.1 0.1 0 0
#fractal_box: 0 0 0 0.1 0.1 0.1 1.5 1 2 1 4 loam ground 5
#add_surface_roughness: 0 0 0.1 0.1 0.1 0.1 1.5 1 1 0.08 0.12 ground 6
#fractal_box: 0.1 0 0 0.2 0.1 0.1 1.5 1 1 1 3 mix gravel 5 y
#box: 0.1 0.1 0.1 0.2 0.2 0.2 soil wet pec
#sphere: 0.2 0.2 0.2 0.05 ferrite y ball
#cylinder: 0.1 0.1 0.1 0.3 0.2 0.1 0.02 soil n
#cylindrical_sector: y 0.2 0.2 0.1 0.15 0.08 30 200 wet
#triangle: 0.1 0.1 0.35 0.3 0.1 0.35 0.2 0.3 0.35 0 pec
#plate: 0.1 0.1 0.1 0.1 0.2 0.2 pec
#edge: 0.1 0.3 0.1 0.1 0.3 0.2 pec
#snapshot: 0 0 0 0.4 0.4 0.4 0.02 0.02 0.02 1e-9 early
#snapshot: 0 0 0 0.4 0.4 0.4 0.02 0.02 0.02 70 late
#geometry_view: 0 0 0 0.4 0.4 0.4 0.01 0.01 0.01 view f
#geometry_objects_write: 0 0 0 0.4 0.4 0.4 saved
";

const MORE: &str = "\
#pml_formulation: MRIPML
#pml_cfs: constant forward 0 0 constant forward 1 1 quartic forward 0 None
#output_dir: results
#num_threads: 2
#add_dispersion_lorentz: 1 2 1e9 1e8 soil
#add_dispersion_drude: 1 1e9 1e8 ferrite
#transmission_line: z 0.2 0.2 0.2 50 pulse 0 1e-9
#add_surface_water: 0 0 0.1 0.1 0.1 0.1 0.09 ground
#add_grass: 0 0 0.1 0.1 0.1 0.1 1.5 0.1 0.2 5 ground 1
#cone: 0.1 0.1 0.1 0.2 0.2 0.2 0.05 0.01 soil
#box: 0 0 0 0.1 0.1 0.1 soil
";

fn through_text(scene: &Scene) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my model.in");
    gprmax::save(scene, &path).unwrap();
    gprmax::open(path).unwrap()
}

fn through_json(scene: &Scene) -> Scene {
    serde_json::from_str(&serde_json::to_string(scene).unwrap()).unwrap()
}

#[test]
fn every_command_survives_text_and_json() {
    assert_eq!(build(&model(RUNNABLE)).plan.max_poles, 2);
    let scene = model(&format!("{RUNNABLE}{MORE}"));
    assert_eq!((scene.objects.len(), scene.verbatim.len()), (11, 2));
    assert_eq!(through_text(&scene), scene);
    assert_eq!(through_json(&scene), scene);
}

#[test]
fn an_infinite_axis_is_one_cell_thick() {
    let flat = |mode: &str, [low, high]: [&str; 2]| {
        let lines = format!("{mode}\n#box: 0 0 {low} 0.4 0.2 {high} soil\n#rx: 0.2 0.2 {low}");
        read(&(HEADER.replace("0.4 0.4 0.4", &format!("0.4 0.4 {high}")) + &lines)).unwrap()
    };
    assert_eq!(flat("#domain_mode: TM", ["inf"; 2]), flat("", ["0", "0.01"]));
    let transverse = flat("#domain_mode: TE", ["inf"; 2]);
    assert_eq!(transverse.plan(&traces(1)).unwrap().cells, [40, 40, 2]);
    assert_eq!(through_text(&transverse), transverse);
}

#[test]
fn meshes_and_fractals_keep_their_cells_as_voxels() {
    let scene = model(RUNNABLE).mesh(octahedron([0.3; 3], 0.07), "soil");
    let grid = build(&scene);
    let voxels = scene.voxelised().unwrap();
    assert_eq!(through_text(&voxels), voxels);
    assert_eq!(through_json(&voxels), voxels);
    for other in [voxels, through_text(&scene)] {
        assert_media(&build(&other), |component, node| medium(&grid, component, node));
    }
}

#[test]
fn what_gprmax_cannot_spell_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    let scene = read_in(folder.path(), HEADER).unwrap();
    let refusal = |scene: &Scene, name| {
        gprmax::save(scene, folder.path().join(name)).unwrap_err().to_string()
    };
    assert!(refusal(&scene, "model.in").contains("this is an input"));
    let sampled = scene.waveform("table", Signal::sampled(vec![0.0, 1.0], vec![0.0; 2]));
    assert!(
        refusal(&sampled.clone().receiver([0.0; 3]).edge([0.0; 3], [1.0; 3], "wet clay"), "new.in")
            .contains("one word")
    );
    assert!(refusal(&sampled.title("two\n#lines"), "new.in").contains("one line"));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

fn number() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![prop::num::f64::NORMAL, -2.0..2.0, (0..50).prop_map(f64::from)]
}

fn shape() -> impl Strategy<Value = Shape> {
    let point = || [number(), number(), number()];
    (point(), point(), point(), number(), 0..7usize).prop_map(|(a, b, c, size, kind)| match kind {
        0 => Shape::Box { lower_m: a, upper_m: b },
        1 => Shape::Sphere { centre_m: a, radius_m: size },
        2 => Shape::Cylinder { ends_m: [a, b], radius_m: size },
        3 => Shape::Triangle { corners_m: [a, b, c], thickness_m: size },
        _ => Shape::Sector {
            axis: Axis::ALL[kind - 4],
            centre_m: [a[0], a[1]],
            extent_m: [b[0], b[1]],
            radius_m: size,
            start_deg: c[0],
            sweep_deg: c[1],
        },
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_scene_comes_back_exactly(
        n in prop::array::uniform12(number()),
        time in prop_oneof![number().prop_map(Time::Seconds), any::<usize>().prop_map(Time::Iterations)],
        name in "[a-zA-Zé#:_0-9]{2,8}",
        solids in prop::collection::vec((shape(), any::<bool>()), 0..6),
        pulse in prop::sample::select(&Pulse::ALL[..]),
        seed: u64,
    ) {
        let (a, b) = ([n[0], n[1], n[2]], [n[3], n[4], n[5]]);
        let mut scene = Scene::new(a, b, time)
            .title(&format!("{name}  {name}"))
            .material(&name, Medium::dielectric(n[6], n[7]).magnetic(n[8], n[9]).pole(n[10], n[11]))
            .waveform(&name, Signal::Pulse { pulse, amplitude: n[6], frequency_hz: 1e9 })
            .waveform("table", Signal::sampled(vec![0.0, 1e-9, 3e-9], a.into()))
            .source(Source::new(SourceKind::Voltage { resistance_ohm: n[7] }, Axis::Y, b, &name).between(n[8], n[9]))
            .receiver_array(a, b, a)
            .steps(b)
            .fractal(FractalBox::new(&name, [a, b], &name, 3, seed).rough_top(Axis::X, [n[6], n[7]], n[8], seed));
        for (shape, smooth) in solids {
            scene = scene.solid(shape, Fill { smooth, ..name.as_str().into() });
        }
        prop_assert_eq!(&through_text(&scene), &scene);
        prop_assert_eq!(&through_json(&scene), &scene);
    }
}
