//! One position of the radar: its scene, and the runs that give its channels.

use echolith_fdtd::Engine;
use echolith_scene::{BuildOptions, Grid, Mesh, PEC, Scene, Time};
use ndarray::{Array2, ArrayView2, Axis};

use crate::error::Result;
use crate::ground::{self, Ground, Slab};
use crate::track::{Lattice, Object, Track};

/// The width of a rail's foot and head, and the height of its head.
const RAIL_M: [f64; 3] = [0.15, 0.07, 0.04];

/// A track with its ballast settled, which gives the scene at any position of the radar.
pub struct Simulator {
    pub(crate) track: Track,
    pub(crate) lattice: Lattice,
    pub(crate) ground: Ground,
    pub(crate) meshes: Vec<(Object, Mesh)>,
}

impl Simulator {
    /// Checks the track and settles its ballast, which takes about a second.
    pub fn new(track: &Track) -> Result<Self> {
        track.check()?;
        Ok(Self::with_meshes(track.clone(), ground::meshes(track)?))
    }

    pub(super) fn with_meshes(track: Track, meshes: Vec<(Object, Mesh)>) -> Self {
        Self { lattice: Lattice::new(&track), ground: Ground::new(&track), track, meshes }
    }

    /// The number of segments, which are run and stored on their own.
    pub fn segments(&self) -> usize {
        self.lattice.segments()
    }

    /// The number of positions. The first lies at 0.
    pub fn positions(&self) -> usize {
        self.lattice.positions
    }

    /// The distance between positions.
    pub fn step_m(&self) -> f64 {
        self.lattice.step_m()
    }

    /// The time between the samples of a result: a fiftieth of a period.
    pub fn interval_ns(&self) -> f64 {
        0.1 * self.track.antenna.scale()
    }

    /// The scene in which one transmitter sends, with both counted from 0.
    pub fn scene(&self, position: usize, transmitter: usize) -> Scene {
        self.draw(&self.slab(position..position + 1), position, |sender| sender == transmitter)
    }

    /// What the receivers record of one transmitter, `[receiver, sample]`.
    pub fn shot(&self, position: usize, transmitter: usize) -> Result<Array2<f32>> {
        let grid = build(&self.scene(position, transmitter))?;
        let recorded = Engine::Cpu.trace(&grid, rayon::current_num_threads())?;
        Ok(self.resampled(recorded.view(), 1e9 * grid.plan.dt_s))
    }

    pub(crate) fn slab(&self, positions: std::ops::Range<usize>) -> Slab {
        Slab::new(&self.ground, self.lattice, positions)
    }

    pub(crate) fn samples(&self) -> usize {
        (self.track.simulation.window_ns / self.interval_ns()).round().max(1.0) as usize
    }

    pub(crate) fn resampled(&self, recorded: ArrayView2<f32>, dt_ns: f64) -> Array2<f32> {
        resampled(recorded, self.interval_ns() / dt_ns, self.samples())
    }

    /// `[channel, sample]`. The grid is drawn once, since a transmitter at rest is the same load.
    pub(crate) fn channels(
        &self,
        slab: &Slab,
        position: usize,
        engine: &Engine,
        threads: usize,
    ) -> Result<Array2<f32>> {
        let mut grid = build(&self.draw(slab, position, |_| true))?;
        let mut sources = std::mem::take(&mut grid.sources);
        sources.retain(|source| source.waveform.name == "pulse");
        let mut shots = Vec::new();
        for source in sources {
            grid.sources = vec![source];
            shots.push(engine.trace(&grid, threads)?);
        }
        Ok(self.resampled(
            neighbours(&shots, self.track.antenna.channels).view(),
            1e9 * grid.plan.dt_s,
        ))
    }

    pub(crate) fn draw(
        &self,
        slab: &Slab,
        position: usize,
        is_live: impl Fn(usize) -> bool,
    ) -> Scene {
        let Lattice { cell_m, cells, origin, absorber, .. } = self.lattice;
        let metres = |index: [usize; 3]| [0, 1, 2].map(|axis| index[axis] as f64 * cell_m[axis]);
        let window = Time::Seconds(1e-9 * self.track.simulation.window_ns);
        let mut scene =
            Scene::new(metres(cells), cell_m, window).absorber(absorber).voxels(slab.at(position));

        let (x_m, mut offset_m) = (position as f64 * self.step_m(), metres(origin));
        offset_m[0] += cell_m[0] / 2.0 - x_m;
        for (index, (object, mesh)) in self.meshes.iter().enumerate() {
            if (object.x_m - x_m).abs() < object.reach_m()[0] + metres(origin)[0] - cell_m[0] {
                let name = format!("object_{index}");
                let moved = mesh.clone().map(|at| [0, 1, 2].map(|axis| at[axis] + offset_m[axis]));
                scene = scene.material(&name, object.material.medium()).mesh(moved, name.as_str());
            }
        }
        let rise = ((self.track.antenna.height_m / cell_m[2]).round() as usize).max(1);
        let middle = [origin[0], origin[1], origin[2] + rise];
        let (antenna, scene) = (&self.track.antenna, self.strands(self.rails(scene), x_m));
        match self.track.is_tandem() {
            true => antenna.draw_tandem(scene, middle, is_live(0)),
            false => antenna.draw(scene, middle, antenna.channels + 1, is_live),
        }
    }

    /// The steel in the sleepers around the radar at `x_m`, as wires.
    fn strands(&self, mut scene: Scene, x_m: f64) -> Scene {
        let (Lattice { cell_m, cells, origin, .. }, sleepers) =
            (self.lattice, &self.track.sleepers);
        let [width_m, length_m, height_m] = sleepers.size_m;
        let [near, far] =
            [-0.5, 0.5].map(|end| origin[1] as f64 + (end * length_m / cell_m[1]).round());
        let reach = (origin[0] as f64 * cell_m[0] / sleepers.spacing_m) as i64 + 1;
        for number in -reach..=reach {
            let middle_m = self.track.nearest_sleeper_m(x_m + number as f64 * sleepers.spacing_m);
            for (strand, down) in
                (0..sleepers.strands).flat_map(|strand| [0.25, 0.75].map(|down| (strand, down)))
            {
                let along_m = middle_m - x_m
                    + 0.8 * width_m * ((strand as f64 + 0.5) / sleepers.strands as f64 - 0.5);
                let i = (origin[0] as f64 + 0.5 + along_m / cell_m[0]).round();
                let k = origin[2] as f64 - (down * height_m / cell_m[2]).round();
                if (1.0..cells[0] as f64).contains(&i) && k > 0.0 {
                    let end = |j: f64| {
                        [i * cell_m[0], j.clamp(0.0, cells[1] as f64) * cell_m[1], k * cell_m[2]]
                    };
                    scene = scene.edge(end(near), end(far), PEC);
                }
            }
        }
        scene
    }

    /// Foot, web and head are sheets, so that no cell is too coarse to hold them.
    fn rails(&self, mut scene: Scene) -> Scene {
        let (Lattice { cell_m, cells, origin, .. }, rails) = (self.lattice, &self.track.rails);
        let count = |length_m: f64, axis: usize| (length_m / cell_m[axis]).round();
        let [foot, head] = [RAIL_M[0], RAIL_M[1]].map(|width_m| count(width_m / 2.0, 1).max(1.0));
        let (aside, top) = (count((rails.gauge_m + RAIL_M[1]) / 2.0, 1), count(rails.height_m, 2));
        if top < 1.0 || aside + foot > origin[1] as f64 {
            return scene;
        }
        let neck = (top - count(RAIL_M[2], 2)).max(0.0);
        let sheets = [
            [-foot, 0.0, foot, 0.0],
            [0.0, 0.0, 0.0, top],
            [-head, top, head, top],
            [-head, neck, head, neck],
        ];
        for (side, [y0, z0, y1, z1]) in [-aside, aside].iter().flat_map(|y| sheets.map(|s| (y, s)))
        {
            let point = |x: usize, y: f64, z: f64| {
                let node = [x as f64, origin[1] as f64 + side + y, origin[2] as f64 + z];
                [0, 1, 2].map(|axis| node[axis] * cell_m[axis])
            };
            scene = scene.plate(point(0, y0, z0), point(cells[0], y1, z1), PEC);
        }
        scene
    }
}

/// The track's own check of its cells allows for waves that travel downward in slow ground.
pub(crate) fn build(scene: &Scene) -> Result<Grid> {
    Ok(scene.build(&BuildOptions { allow_underresolved: true, ..BuildOptions::default() })?)
}

/// `samples` of each receiver, one for every `step` iterations.
pub(crate) fn resampled(recorded: ArrayView2<f32>, step: f64, samples: usize) -> Array2<f32> {
    let places: Vec<f64> = (0..samples).map(|sample| sample as f64 * step).collect();
    echolith_signal::resample_at(recorded, Axis(1), &places, step)
}

/// Each channel, from what all receivers recorded of each transmitter.
pub(crate) fn neighbours(shots: &[Array2<f32>], channels: usize) -> Array2<f32> {
    Array2::from_shape_fn((channels, shots[0].ncols()), |(channel, sample)| {
        shots[channel.div_ceil(2)][[channel / 2, sample]]
    })
}
