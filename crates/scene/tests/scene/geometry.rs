use std::f64::consts::PI;

use approx::assert_relative_eq;
use echolith_scene::{Axis, Blend, EPSILON_0, FractalBox, MU_0, PEC, Shape};
use proptest::prelude::*;

use crate::*;

fn metal_volume_m3(scene: &Scene) -> f64 {
    let grid = build(scene);
    let cells = indices(grid.plan.cells).filter(|&cell| grid.cell_map.at(cell) == 0).count();
    cells as f64 * grid.plan.cell_m.iter().product::<f64>()
}

#[test]
fn shapes_have_their_closed_form_volumes() {
    let empty = || Scene::new([1.0; 3], [0.01, 0.008, 0.005], echolith_scene::Time::Iterations(2));
    let sector = Shape::Sector {
        axis: Axis::Y,
        centre_m: [0.5; 2],
        extent_m: [0.2, 0.6],
        radius_m: 0.4,
        start_deg: 300.0,
        sweep_deg: 100.0,
    };
    let corners_m = [[0.1, 0.08, 0.2], [0.9, 0.08, 0.2], [0.33, 0.8, 0.2]];
    let cases = [
        (empty().cuboid([0.1, 0.2, 0.3], [0.4, 0.6, 0.8], PEC), 0.06),
        (empty().sphere([0.5; 3], 0.3, PEC), 4.0 / 3.0 * PI * 0.027),
        (empty().cylinder([[0.3, 0.2, 0.3], [0.5, 0.6, 0.7]], 0.15, PEC), PI * 0.0225 * 0.6),
        (empty().solid(sector, PEC), PI * 0.16 * 0.4 * 100.0 / 360.0),
        (empty().triangle(corners_m, 0.1, PEC), 0.8 * 0.72 / 2.0 * 0.1),
        (empty().mesh(octahedron([0.5; 3], 0.4), PEC), 4.0 / 3.0 * 0.064),
        // The corners lie on the lines through cell centres, where a careless ray counts twice.
        (empty().mesh(octahedron([0.505, 0.5, 0.5025], 0.4), PEC), 4.0 / 3.0 * 0.064),
    ];
    for (scene, volume_m3) in cases {
        assert_relative_eq!(metal_volume_m3(&scene), volume_m3, max_relative = 0.005);
    }
}

#[test]
fn halves_round_toward_zero() {
    let scene = Scene::new_3d([30.5, 31.5, 30.6], 1.0, 1e-8).receiver([12.5, 13.5, 12.51]);
    let grid = build(&scene);
    assert_eq!((grid.plan.cells, grid.receivers[0].index), ([30, 31, 31], [12, 13, 13]));
}

#[test]
fn a_surface_is_smoothed_unless_told_otherwise() {
    let permittivities = |switch| {
        let grid = build(&model(&format!("#box: 0.1 0.1 0.1 0.2 0.2 0.2 soil {switch}")));
        [[15, 15, 15], [15, 15, 20], [15, 20, 20], [15, 21, 20]]
            .map(|node| medium(&grid, 0, node).permittivity)
    };
    assert_eq!(permittivities("y"), [4.0, 2.5, 1.75, 1.0]);
    assert_eq!(permittivities("n"), [4.0, 4.0, 4.0, 1.0]);
}

#[test]
fn a_smoothed_object_in_metal_does_not_reclaim_its_surface() {
    let grid = build(&model(
        "#box: 0.1 0.1 0.1 0.3 0.3 0.3 pec\n#box: 0.15 0.15 0.15 0.25 0.25 0.25 soil",
    ));
    assert!(medium(&grid, 0, [20, 20, 25]).is_pec);
    assert_eq!(medium(&grid, 0, [20, 20, 24]), &Medium::dielectric(4.0, 0.01));
}

#[test]
fn the_absorber_suits_the_mean_of_each_face() {
    let grid = build(&model("#box: 0 0 0 0.4 0.4 0.1 soil"));
    let sigma = |permittivity: f64| 4.0 / ((MU_0 / EPSILON_0 * permittivity).sqrt() * 0.01);
    assert_relative_eq!(grid.absorber[2][0].sigma_max, sigma(4.0), max_relative = 1e-12);
    assert_relative_eq!(grid.absorber[2][1].sigma_max, sigma(1.0), max_relative = 1e-12);
    assert_relative_eq!(grid.absorber[0][1].sigma_max, sigma(1.75), max_relative = 1e-12);
}

#[test]
fn a_layered_model_of_a_billion_cells_is_small() {
    let scene = Scene::new_3d([1000.0, 10.0, 0.4], 0.01, 1e-9).layer(Axis::Z, [0.0, 0.2], PEC);
    let grid = build(&scene);
    assert!(grid.plan.build_bytes < 10_000_000, "{}", grid.plan.build_bytes);
    assert_eq!(grid.maps.each_ref().map(|map| map.distinct_rows()), [1; 6]);
    assert!(
        medium(&grid, 1, [99_999, 999, 20]).is_pec && !medium(&grid, 1, [99_999, 999, 21]).is_pec
    );
}

fn ground(fractal: FractalBox) -> Grid {
    let range = Blend::Range([[2.0, 9.0], [0.0; 2], [1.0; 2], [0.0; 2]]);
    build(&Scene::new_3d([64.0; 3], 1.0, 1e-8).mixture("mix", range).fractal(fractal))
}

#[test]
fn a_fractal_follows_its_seed_and_fills_its_bins() {
    let slice = |seed| ground(FractalBox::new("f", [[0.0; 3], [64.0; 3]], "mix", 5, seed));
    let grid = slice(1);
    assert_eq!(grid.cell_materials(Axis::Y, 9), slice(1).cell_materials(Axis::Y, 9));
    assert_ne!(grid.cell_materials(Axis::Y, 9), slice(2).cell_materials(Axis::Y, 9));
    let used: std::collections::BTreeSet<u32> =
        indices([64; 3]).map(|cell| grid.cell_map.at(cell)).collect();
    let permittivities: Vec<f64> =
        used.iter().map(|&index| grid.media[index as usize].permittivity).collect();
    assert_relative_eq!(permittivities[..], [2.7, 4.1, 5.5, 6.9, 8.3][..], max_relative = 1e-12);
}

#[test]
fn a_fractal_has_the_spectrum_of_its_dimension() {
    use rustfft::{FftPlanner, num_complex::Complex};
    let grid = ground(FractalBox {
        dimension: 2.5,
        ..FractalBox::new("f", [[0.0; 3], [64.0; 3]], "mix", 1000, 3)
    });
    let mut lines: Vec<_> =
        indices([64; 3]).map(|cell| Complex::from(f64::from(grid.cell_map.at(cell)))).collect();
    FftPlanner::new().plan_fft_forward(64).process(&mut lines);
    let power = |k: usize| lines.iter().skip(k).step_by(64).map(Complex::norm_sqr).sum::<f64>();
    // A power of k^−5 in space is k^−3 along a line.
    assert_relative_eq!((power(12) / power(6)).log2(), -3.0, epsilon = 0.3);
}

#[test]
fn a_rough_top_spans_its_limits() {
    let flat = FractalBox::new("f", [[0.0; 3], [64.0, 64.0, 30.0]], PEC, 1, 0);
    let grid = ground(flat.rough_top(Axis::Z, [25.0, 38.0], 1.5, 7));
    let heights = indices([64, 64, 1])
        .map(|[i, j, _]| grid.cell_map.row(i, j).iter().take_while(|&&m| m == 0).count());
    let heights: Vec<usize> = heights.collect();
    assert_eq!((heights.iter().min(), heights.iter().max()), (Some(&25), Some(&38)));
}

const SIDE: usize = 7;
const NAMES: [&str; 3] = ["pec", "soil", "rock"];

/// Boxes and wires drawn the plain way, with twelve flags in every cell.
struct Flagged {
    cells: ndarray::Array3<Medium>,
    edges: std::collections::HashMap<(usize, [usize; 3]), Medium>,
    flags: std::collections::HashSet<([usize; 3], usize, [usize; 3])>,
}

impl Flagged {
    fn around(axis: usize, node: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
        let back = indices([2; 3]).filter(move |back| back[axis] == 0);
        back.map(move |back| [0, 1, 2].map(|a| node[a].wrapping_sub(back[a])))
    }

    fn cuboid(&mut self, lower: [usize; 3], size: [usize; 3], medium: &Medium, is_fixed: bool) {
        for cell in indices(size).map(|at| [0, 1, 2].map(|a| lower[a] + at[a])) {
            self.cells[cell] = medium.clone();
            self.flags.retain(|(owner, ..)| *owner != cell);
            for axis in (0..3).filter(|_| is_fixed) {
                for ahead in indices([2; 3]).filter(|ahead| ahead[axis] == 0) {
                    let node = [0, 1, 2].map(|a| cell[a] + ahead[a]);
                    self.edges.insert((axis, node), medium.clone());
                    self.flags.insert((cell, axis, node));
                }
            }
        }
    }

    fn wire(&mut self, axis: usize, mut node: [usize; 3], length: usize, medium: &Medium) {
        for _ in 0..length {
            self.edges.insert((axis, node), medium.clone());
            self.flags.extend(Self::around(axis, node).map(|cell| (cell, axis, node)));
            node[axis] += 1;
        }
    }

    fn at(&self, axis: usize, node: [usize; 3]) -> Medium {
        if Self::around(axis, node).any(|cell| self.flags.contains(&(cell, axis, node))) {
            return self.edges[&(axis, node)].clone();
        }
        Medium::dielectric(
            Self::around(axis, node).map(|cell| self.cells[cell].permittivity / 4.0).sum(),
            0.0,
        )
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_sweep_agrees_with_flags_in_every_cell(
        objects in prop::collection::vec(([0..4usize, 0..4, 0..4], [1..5usize, 1..5, 1..5], 0..3usize, 0..7usize), 1..8),
    ) {
        let media = [Medium::pec(), Medium::dielectric(4.0, 0.0), Medium::dielectric(9.0, 0.0)];
        let mut scene = Scene::new_3d([SIDE as f64; 3], 1.0, 1e-8).absorber(0)
            .material(NAMES[1], media[1].clone()).material(NAMES[2], media[2].clone());
        let mut plain = Flagged { cells: ndarray::Array3::default([SIDE; 3]), edges: Default::default(), flags: Default::default() };
        for (lower, size, material, kind) in objects {
            let lower_m = lower.map(|node| node as f64);
            let upper_m = [0, 1, 2].map(|a| (lower[a] + if kind > 2 || kind == a { size[a] } else { 0 }) as f64);
            if kind < 3 {
                plain.wire(kind, lower, size[kind], &media[material]);
                scene = scene.edge(lower_m, upper_m, NAMES[material]);
            } else {
                plain.cuboid(lower, size, &media[material], kind == 3 || material == 0);
                let fill = echolith_scene::Fill { smooth: kind != 3, ..NAMES[material].into() };
                scene = scene.cuboid(lower_m, upper_m, fill);
            }
        }
        let grid = build(&scene);
        for node in indices([SIDE; 3]).filter(|node| !node.contains(&0)) {
            for axis in 0..3 {
                prop_assert_eq!(medium(&grid, axis, node), &plain.at(axis, node), "{} {:?}", axis, node);
            }
        }
    }
}
