//! Whole sites, on ground whose contents are known: pipes, volumes and cover.

use echolith::field::{Body, Ground, SampleSite, Slicer, Slicing, Volume};
use echolith::io::OpenOptions;
use echolith::ndarray::{Axis, s};
use echolith::signal::Recipe;
use echolith::{Cover, Layout, LocateOptions, Mapping, RootReport, Survey, Velocity};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn ground(bodies: Vec<Body>) -> Ground {
    Ground {
        velocity: Velocity::new(0.1).unwrap(),
        antenna_mhz: 400.0,
        samples: 300,
        bodies,
        noise: 3e-4,
        drift: 0.1,
    }
}

fn pipe(from: [f64; 2], to: [f64; 2], top_m: f64) -> Body {
    Body {
        ends_m: [from, to].map(|[x, y]| [x, y, top_m + 0.03]),
        radius_m: 0.03,
        reflectivity: -1.0,
    }
}

fn straight(from: [f64; 2], to: [f64; 2]) -> Vec<[f64; 2]> {
    let steps = ((to[0] - from[0]).hypot(to[1] - from[1]) / 0.025).round();
    (0..=steps as u32)
        .map(|step| {
            [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * f64::from(step) / steps)
        })
        .collect()
}

/// Over a square, along x if `axis` is 0.
fn grid(axis: usize, side_m: f64, spacing_m: f64) -> Vec<Vec<[f64; 2]>> {
    let line = |index: u32| {
        let [from, to] = [0.0, side_m].map(|along| {
            [[along, f64::from(index) * spacing_m], [f64::from(index) * spacing_m, along]][axis]
        });
        straight(from, to)
    };
    (0..=(side_m / spacing_m).round() as u32).map(line).collect()
}

/// One track that goes to and fro over a square, and sways.
fn serpentine(side_m: f64, spacing_m: f64) -> Vec<[f64; 2]> {
    let mut track: Vec<[f64; 2]> = Vec::new();
    for (index, mut pass) in grid(0, side_m, spacing_m).into_iter().enumerate() {
        pass.iter_mut()
            .for_each(|point| point[1] += 0.15 * (point[0] * std::f64::consts::TAU / side_m).sin());
        if index % 2 == 1 {
            pass.reverse();
        }
        if let Some(end) = track.pop() {
            track.extend(straight(end, pass[0]));
            track.pop();
        }
        track.extend(pass);
    }
    track
}

fn record(ground: &Ground, tracks: &[Vec<[f64; 2]>]) -> Vec<Survey> {
    (0..).zip(tracks).map(|(seed, track)| ground.record(track, seed).into()).collect()
}

/// For each pipe, the worst error in plan and the worst relative one in depth, and its number of nodes.
fn errors(report: &RootReport, pipes: &[Body]) -> Vec<(f64, f64, usize)> {
    let error = |pipe: &Body, node: usize| {
        let ([from, to], node) = (pipe.ends_m, &report.map.nodes[node]);
        let ([east, north], [x, y]) =
            ([to[0] - from[0], to[1] - from[1]], [node.x_m - from[0], node.y_m - from[1]]);
        let top_m = from[2]
            + (to[2] - from[2]) * (x * east + y * north) / (east * east + north * north)
            - pipe.radius_m;
        ((x * north - y * east).abs() / east.hypot(north), (node.top_depth_m / top_m - 1.0).abs())
    };
    let of = |pipe: &Body| {
        let worst = |root: &Vec<usize>| {
            let (plan_m, depth) = root
                .iter()
                .map(|&node| error(pipe, node))
                .fold((0f64, 0f64), |a, b| (a.0.max(b.0), a.1.max(b.1)));
            (plan_m, depth, root.len())
        };
        report.map.roots.iter().map(worst).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((
            f64::MAX,
            f64::MAX,
            0,
        ))
    };
    pipes.iter().map(of).collect()
}

fn is_right(report: &RootReport, pipes: &[Body]) -> bool {
    report.map.roots.len() == pipes.len()
        && errors(report, pipes).iter().all(|&(plan_m, depth, _)| plan_m < 0.05 && depth < 0.05)
}

#[test]
fn each_pipe_under_crossing_grids_is_one_polyline_with_no_velocity_given() {
    let pipes = &SampleSite::Utilities.ground().bodies[..3];
    let report = Mapping::default().run(&SampleSite::Utilities.lines()).unwrap();
    let errors = errors(&report, pipes);
    println!("{errors:.4?}");
    assert!(
        is_right(&report, pipes) && errors.iter().all(|error| error.2 >= 11),
        "{errors:?}\n{report}"
    );
    assert_eq!(report.epsg, Some(25832));
}

#[test]
fn an_oblique_pipe_sets_the_velocity_of_no_line() {
    let (lines, options) = (SampleSite::Utilities.lines(), LocateOptions::default());
    let found =
        Vec::from_iter(lines.iter().map(|line| echolith::locate(line, &options).unwrap().findings));
    let velocities = Vec::from_iter(found.iter().map(|line| line.velocity_m_per_ns.unwrap()));
    assert!(
        velocities.len() == 30 && velocities.iter().all(|velocity| (velocity - 0.1).abs() < 0.005),
        "{velocities:?}"
    );
}

/// Three pipes at random angles and depths among stones, in ground of a random velocity.
fn random_site(seed: u64) -> Ground {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut bodies = Vec::from_iter([0.45, 0.85, 1.25].map(|top_m| {
        let ([x, y], (north, east)) = (
            [(); 2].map(|()| random.random_range(2.0..4.0)),
            random.random_range(0f64..3.2).sin_cos(),
        );
        let [from, to] = [-9.0, 9.0].map(|along| [x + along * east, y + along * north]);
        pipe(from, to, top_m + random.random_range(0.0..0.15))
    }));
    bodies.extend((0..100).map(|_| {
        let place = [6.0, 6.0, 1.5].map(|most| random.random_range(0.1..most));
        Body { ends_m: [place; 2], radius_m: 0.0, reflectivity: random.random_range(-0.06..0.06) }
    }));
    Ground {
        velocity: Velocity::new(random.random_range(0.085..0.125)).unwrap(),
        samples: 380,
        ..ground(bodies)
    }
}

#[test]
#[ignore = "takes half a minute; prints the figures of docs/sites.md"]
fn pipes_of_random_sites() {
    let first: u64 = std::env::var("ECHOLITH_SEED").map_or(1000, |seed| seed.parse().unwrap());
    let (tracks, mut right, mut all) =
        ([grid(0, 6.0, 0.5), grid(1, 6.0, 0.5)].concat(), 0, Vec::new());
    for seed in first..first + 12 {
        let site = random_site(seed);
        let report = Mapping::default().run(&record(&site, &tracks)).unwrap();
        println!(
            "{seed}: {} polylines, {:.3?}",
            report.map.roots.len(),
            errors(&report, &site.bodies[..3])
        );
        right += usize::from(is_right(&report, &site.bodies[..3]));
        all.extend(errors(&report, &site.bodies[..3]));
    }
    let within = all.iter().filter(|error| error.0 < 0.05 && error.1 < 0.05).count();
    println!("{right} of 12 sites are wholly right, and {within} of 36 pipes");
    assert!(within >= 32);
}

#[test]
fn one_curved_track_gives_its_pipes_and_its_volume() {
    let site = ground(vec![pipe([1.2, -5.0], [1.7, 9.0], 0.5), pipe([5.0, -3.0], [1.5, 9.0], 1.0)]);
    let lines = record(&site, &[serpentine(5.0, 0.5)]);
    let options = LocateOptions { velocity: Some(site.velocity), ..LocateOptions::default() };
    let report = Mapping { options, ..Mapping::default() }.run(&lines).unwrap();
    assert!(is_right(&report, &site.bodies), "{:?}\n{report}", errors(&report, &site.bodies));

    let volume = Slicer { velocity: Some(site.velocity), migrates: true, ..Slicer::default() }
        .volume(&lines)
        .unwrap();
    let slice = &volume
        .cut(&Slicing { range: Some([0.4, 0.6]), thickness: Some(0.2), ..Slicing::default() })
        .unwrap()[0];
    for y_m in [1.0, 2.2, 3.9] {
        let row = slice.values.column(((y_m - volume.origin[1]) / volume.cell[1]) as usize);
        let brightest = (0..row.len())
            .filter(|&at| row[at].is_finite())
            .max_by(|&a, &b| row[a].total_cmp(&row[b]))
            .unwrap();
        let x_m = volume.origin[0] + brightest as f64 * volume.cell[0];
        assert!((x_m - 1.2 - 0.5 * (y_m + 5.0) / 14.0).abs() < 0.07, "{x_m} at {y_m}");
    }
}

/// The place of the strongest cell, and the width along each axis over which it is at least half as strong.
fn spot(volume: &Volume) -> ([f64; 3], [f64; 2]) {
    let known = volume.values.indexed_iter().filter(|(_, value)| value.is_finite());
    let ((i, j, k), peak) = known.max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
    let plan = volume.values.fold_axis(Axis(2), 0f32, |most, &value| most.max(value));
    let width = |axis: usize| {
        plan.axis_iter(Axis(axis))
            .filter(|cells| cells.iter().any(|&value| value > peak / 2.0))
            .count()
    };
    (
        [0, 1, 2].map(|axis| volume.origin[axis] + [i, j, k][axis] as f64 * volume.cell[axis]),
        [0, 1].map(|axis| width(axis) as f64 * volume.cell[axis]),
    )
}

#[test]
fn migration_focuses_a_sphere_in_both_directions() {
    let site =
        ground(vec![Body { ends_m: [[1.4, 1.6, 0.82]; 2], radius_m: 0.02, reflectivity: -3.0 }]);
    let in_3d = Slicer {
        velocity: Some(site.velocity),
        migrates: true,
        on_map_axes: true,
        ..Slicer::default()
    };
    let slanted = |track: Vec<[f64; 2]>| {
        Vec::from_iter(
            track.into_iter().map(|[x, y]| [0.8 * x - 0.6 * y + 1.1, 0.6 * x + 0.8 * y - 0.5]),
        )
    };
    for tracks in [
        grid(0, 3.0, 0.05),
        grid(1, 3.0, 0.1).into_iter().map(slanted).collect(),
        [grid(0, 3.0, 0.1), grid(1, 3.0, 0.1)].concat(),
    ] {
        let ([x_m, y_m, depth_m], widths_m) = spot(&in_3d.volume(&record(&site, &tracks)).unwrap());
        println!("{x_m:.3} {y_m:.3} {depth_m:.3}, {widths_m:.3?} wide");
        assert!((x_m - 1.4).hypot(y_m - 1.6) < 0.05 && (depth_m - 0.8).abs() < 0.02);
        assert!(widths_m.iter().all(|&width_m| width_m < 0.21), "{widths_m:?}");
    }
    let recipe = Recipe::from_steps(["dewow", "background", "stolt:velocity=0.1"]).ok();
    let in_2d = Slicer { recipe, migrates: false, ..in_3d }
        .volume(&record(&site, &grid(0, 3.0, 0.05)))
        .unwrap();
    assert!(spot(&in_2d).1[1] > 0.8, "{:?}", spot(&in_2d));
}

#[test]
fn a_pipe_along_the_lines_outlasts_the_background_and_destriping() {
    let site = Ground {
        drift: 0.4,
        ..ground(vec![pipe([-9.0, 2.0], [9.0, 2.0], 0.6), pipe([1.0, -9.0], [1.0, 9.0], 0.6)])
    };
    let lines = record(&site, &grid(0, 4.0, 0.1));
    let slice = |migrates: bool, destripes: bool| {
        let slicer =
            Slicer { velocity: Some(site.velocity), migrates, destripes, ..Slicer::default() };
        let slicing =
            Slicing { range: Some([0.5, 0.7]), thickness: Some(0.2), ..Slicing::default() };
        slicer.volume(&lines).unwrap().cut(&slicing).unwrap().remove(0).values
    };
    let even = slice(true, true);
    let [along, across, clear] = [[120, 20], [40, 8], [120, 8]].map(|cell| even[cell]);
    // Lines 0.1 m apart hold only the gentler half of its dips, so it focuses less.
    assert!(along > 0.5 * across && along > 10.0 * clear, "{along} {across} {clear}");
    // Stripes are measured on the other pipe, before migration blends the lines.
    let [before, after] = [false, true].map(|destripes| {
        let rows = Vec::from_iter((4..16).chain(25..37));
        let pipe = slice(false, destripes).slice_move(s![40, ..]).select(Axis(0), &rows);
        pipe.std(0.0) / pipe.mean().unwrap()
    });
    assert!(after < before / 2.0, "{before} {after}");
}

#[test]
fn slices_overlap_are_smoothed_and_share_a_scale() {
    let site = ground(vec![pipe([1.0, -9.0], [1.0, 9.0], 0.6)]);
    let volume = Slicer { velocity: Some(site.velocity), ..Slicer::default() }
        .volume(&record(&site, &grid(0, 2.0, 0.25)))
        .unwrap();
    let slicing = Slicing {
        range: Some([0.3, 0.9]),
        thickness: Some(0.2),
        overlap: 0.5,
        has_common_scale: true,
        ..Slicing::default()
    };
    let slices = volume.cut(&slicing).unwrap();
    assert_eq!(
        Vec::from_iter(slices.iter().map(|slice| (100.0 * slice.levels[0]).round())),
        [30.0, 40.0, 50.0, 60.0, 70.0]
    );
    assert!(slices[0].clip.is_some() && slices.iter().all(|slice| slice.clip == slices[0].clip));
    let smooth =
        volume.cut(&Slicing { smoothing_m: Some(0.2), ..slicing }).unwrap().remove(2).values;
    assert!(
        smooth[[40, 4]] < 0.9 * slices[2].values[[40, 4]]
            && (smooth.sum() / slices[2].values.sum() - 1.0).abs() < 0.02
    );
    assert!(
        volume
            .cut(&Slicing { range: Some([5.0, 6.0]), ..Slicing::default() })
            .unwrap_err()
            .to_string()
            .contains("runs from 0.00")
    );
}

#[test]
fn a_site_that_waits_on_disk_gives_the_same_files() {
    let (folder, site) = (tempfile::tempdir().unwrap(), random_site(1));
    let mut files = Vec::new();
    for line in record(&site, &[grid(0, 2.0, 0.2), grid(1, 2.0, 0.5)].concat()) {
        files.push(folder.path().join(format!("{}.h5", files.len())));
        echolith::save(&line, &files[files.len() - 1]).unwrap();
    }
    let slicer = Slicer { velocity: Some(site.velocity), migrates: true, ..Slicer::default() };
    let volume = slicer
        .volume(&Vec::from_iter(files.iter().map(|file| echolith::open(file).unwrap())))
        .unwrap();
    let expected =
        volume.save(folder.path().join("memory"), &volume.slices(None).unwrap()).unwrap();
    let saved = Slicer { memory_bytes: Some(1 << 17), ..slicer }
        .save(
            &files,
            (&OpenOptions::default(), None),
            &Slicing::default(),
            folder.path().join("disk"),
        )
        .unwrap();
    assert!(expected.len() > 5 && expected.len() == saved.paths.len());
    for (a, b) in expected.iter().zip(&saved.paths) {
        assert!(std::fs::read(a).unwrap() == std::fs::read(b).unwrap(), "{}", a.display());
    }
}

#[test]
fn a_deck_gives_its_cover_and_shows_its_wet_corner_whatever_the_depth() {
    let layout = Layout::Parallel { spacing_m: 0.25, is_zigzag: false };
    let deck = Cover { layout, required_m: Some(0.05), ..Cover::default() }
        .run(&SampleSite::Deck.lines())
        .unwrap();
    assert_eq!(deck.bars.len(), 9 * 14, "{deck}");
    for bar in &deck.bars {
        let cover_m =
            0.055 - 0.015 * (0.35 * (bar.x_m / 0.2 - 1.0).round()).sin() + 0.004 * bar.y_m;
        let (is_wet, db) = (bar.x_m > 1.9 && bar.y_m > 1.2, bar.corrected_db.unwrap());
        assert!((bar.cover_m - cover_m).abs() < 0.004, "{bar:?} {cover_m}");
        assert!(if is_wet { (-12.0..-7.0).contains(&db) } else { db.abs() < 3.0 }, "{bar:?}");
    }
    assert!(
        (deck.attenuated.unwrap() - 20.0 / 126.0).abs() < 1e-9
            && deck.below_required.unwrap() > 0.2
    );
}
