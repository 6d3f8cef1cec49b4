//! Random 3D scenes under random shielded antennas, each fixed by its seed.

use std::path::Path;

use echolith::ndarray::{Array1, Array2, Axis as ArrayAxis};
use echolith::scene::{Axis, Bowtie, Medium, PEC, Scene};
use echolith::signal::resample_at;
use echolith::{Radargram, SimulateOptions, Simulation, Survey};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::common::{Buried, Result};

const LIGHT_M_PER_NS: f64 = 0.299_792_458;
const ABSORBER_CELLS: f64 = 8.0;
/// From the absorber to the antenna or an object.
const CLEAR_CELLS: f64 = 7.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Bar,
    Row,
    Root,
    Void,
    Water,
}

pub struct Trial {
    pub kind: Kind,
    pub permittivity: f64,
    separation_m: f64,
    frequency_mhz: f64,
    pub buried: Vec<Buried>,
    seed: u64,
    bowtie: Bowtie,
    conductivity_s_per_m: f64,
    cell_m: f64,
    step_m: f64,
    /// How many steps from an apex are simulated. The other limb is their mirror image.
    steps: usize,
    traces: usize,
}

impl Trial {
    pub fn new(seed: u64) -> Self {
        use Kind::*;
        let kind = [Bar, Root, Row, Root, Bar, Void, Root, Row, Root, Water][seed as usize % 10];
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut between = |low: f64, high: f64| low * (high / low).powf(random.random());
        let frequency_mhz = match kind {
            Root => between(600.0, 1600.0),
            Row => between(900.0, 2600.0),
            _ => between(250.0, 2600.0),
        };
        let air_m = 1000.0 * LIGHT_M_PER_NS / frequency_mhz;
        let permittivity = between(3.5, if kind == Root { 9.0 } else { 12.0 });
        let ground_m = air_m / permittivity.sqrt();
        let (diameter_m, medium) = match kind {
            Bar => (ground_m * between(0.1, 0.8), Medium::pec()),
            Row => (ground_m * between(0.1, 0.4), Medium::pec()),
            Void => (ground_m * between(0.3, 0.9), Medium::dielectric(1.0, 0.0)),
            Water => (air_m * between(0.07, 0.2), Medium::dielectric(80.0, 2e-4 * frequency_mhz)),
            Root => {
                let own = between((2.0 * permittivity + 4.0).max(14.0), 35.0);
                (between(0.02, 0.08), Medium::dielectric(own, between(0.005, 0.1)))
            }
        };
        let inside_m = air_m / medium.permittivity_at(1e6 * frequency_mhz).sqrt();
        let cell_m = (air_m / 50.0).min(ground_m / 20.0).min((inside_m / 13.0).max(air_m / 90.0));
        let cells = |metres: f64| (metres / cell_m).round().max(1.0) * cell_m;
        let separation_m = 2.0 * cells(air_m * between(0.16, 0.4) / 2.0);
        let resistance_ohm = between(100.0, 300.0);
        let bowtie = Bowtie {
            separation_m: Some(separation_m),
            arm_m: Some(air_m * between(0.07, 0.13)),
            shield_m: Some(air_m * between(0.1, 0.2)),
            skid_m: Some(air_m * between(0.005, 0.035)),
            pulse_mhz: Some(frequency_mhz * between(0.8, 1.25)),
            feed_ohm: resistance_ohm,
            load_ohm: resistance_ohm,
            absorber: Some(Medium::dielectric(
                between(1.1, 2.5),
                2e-4 * frequency_mhz * between(0.5, 2.0),
            )),
            ..Bowtie::new(frequency_mhz)
        };
        // Metal is drawn in whole cells.
        let diameter_m =
            if matches!(kind, Bar | Row) { 2.0 * cells(diameter_m / 2.0) } else { diameter_m };
        let cover_m = cells(ground_m * between(0.4, 2.2));
        let step_m = cells(ground_m / between(5.5, 8.0));
        let reach_m = if kind == Row {
            ground_m * between(1.0, 1.6)
        } else {
            1.5 * ground_m + 0.8 * cover_m + separation_m / 2.0
        };
        let steps = (reach_m / step_m).round() as usize;
        let (first, count) = match kind {
            Row => (between(0.7, 1.6) * steps as f64, 5),
            _ => (between(1.5, 3.5) * steps as f64, 1),
        };
        let centre_depth_m = cover_m + diameter_m / 2.0;
        let one = |index: usize| {
            let x_m = (first.round() + (2 * steps * index) as f64) * step_m;
            Buried { x_m, centre_depth_m, diameter_m, medium: medium.clone() }
        };
        Self {
            kind,
            permittivity,
            separation_m,
            frequency_mhz,
            buried: (0..count).map(one).collect(),
            seed,
            bowtie,
            conductivity_s_per_m: between(0.002, 0.02) * frequency_mhz / 1200.0,
            cell_m,
            step_m,
            steps,
            traces: if kind == Row { 10 * steps } else { 5 * steps + 1 },
        }
    }

    /// In the ground, at the nominal frequency.
    pub fn wavelength_m(&self) -> f64 {
        1000.0 * LIGHT_M_PER_NS / self.frequency_mhz / self.permittivity.sqrt()
    }

    /// The line as an instrument would save it in `folder`: 16 bits, a few hundred samples, an
    /// unknown delay and noise. Half are DZT files, which do not hold the antenna separation.
    pub fn record(&self, folder: &Path) -> Result<Survey> {
        let limb = folder.join(format!("{}.h5", self.seed));
        if !limb.exists() {
            echolith::save(&self.simulate()?, &limb)?;
        }
        let limb = echolith::open(limb)?;
        let limb = limb.channel(0)?;
        let mut random = ChaCha8Rng::seed_from_u64(!self.seed);
        let period = 1000.0 / self.frequency_mhz / limb.time().interval_ns();
        let step = period / random.random_range(14.0..30.0);
        let delay = period * random.random_range(0.0..1.0);
        let len = ((limb.samples_per_trace() as f64 + delay) / step) as usize - 4;
        let places: Vec<f64> = (0..len).map(|at| (at as f64 * step - delay).max(0.0)).collect();
        let simulated = resample_at(limb.samples(), ArrayAxis(1), &places, step);
        let peak = simulated.fold(0f32, |peak, value| peak.max(value.abs()));
        let noise = peak * random.random_range(0.0005..0.003);
        let mut samples = Array2::zeros((self.traces, len));
        for (trace, mut row) in samples.outer_iter_mut().enumerate() {
            let noise =
                Array1::from_shape_fn(len, |_| noise * random.sample::<f32, _>(StandardNormal));
            row.assign(&((self.trace(&simulated, trace) + noise) * 20_000.0 / peak).round());
        }
        let mut line = Radargram::new(samples, step * limb.time().interval_ns())?;
        line.line.spacing_m = Some(self.step_m);
        let is_dzt = (self.seed / 10).is_multiple_of(2);
        line.antenna.separation_m = (!is_dzt).then_some(self.separation_m);
        line.antenna.frequency_mhz = Some(self.frequency_mhz.round());
        let file = folder.join(format!("{}.{}", self.seed, if is_dzt { "DZT" } else { "rd3" }));
        if !file.exists() {
            echolith::save(&Survey::new(vec![line])?, &file)?;
        }
        Ok(echolith::open(file)?)
    }

    /// The antenna in free space, and half a wavelength above a metal plate, with that distance.
    pub fn shots(&self, folder: &Path) -> Result<([Radargram; 2], f64)> {
        let cells = |metres: f64| (metres / self.cell_m).ceil() * self.cell_m;
        let margin_m = (ABSORBER_CELLS + CLEAR_CELLS) * self.cell_m;
        let distance_m = cells(500.0 * LIGHT_M_PER_NS / self.frequency_mhz);
        let [length_m, width_m, height_m] = self.bowtie.size_m();
        let place_m =
            [margin_m + length_m / 2.0, margin_m + width_m / 2.0, margin_m + distance_m].map(cells);
        let domain_m =
            [2.0 * place_m[0], 2.0 * place_m[1], cells(place_m[2] + height_m + margin_m)];
        let air = Scene::new_3d(domain_m, self.cell_m, 5e-6 / self.frequency_mhz)
            .absorber(ABSORBER_CELLS as usize)
            .bowtie(&self.bowtie, place_m)?;
        let plate = air.clone().layer(Axis::Z, [0.0, place_m[2] - distance_m], PEC);
        let shot = |scene: &Scene, name: &str| -> Result<Radargram> {
            let file = folder.join(format!("{}_{name}.h5", self.seed));
            if !file.exists() {
                echolith::save(&run(scene, 1)?, &file)?;
            }
            Ok(echolith::open(file)?.channel(0)?.clone())
        };
        Ok(([shot(&air, "air")?, shot(&plate, "plate")?], distance_m))
    }

    /// A row repeats. The echo of a lone object fades into the last trace, that of bare ground.
    fn trace(&self, simulated: &Array2<f32>, trace: usize) -> Array1<f32> {
        let away = trace.abs_diff((self.buried[0].x_m / self.step_m).round() as usize);
        if self.kind == Kind::Row {
            let away = away % (2 * self.steps);
            return simulated.row(away.min(2 * self.steps - away)).to_owned();
        }
        let share = ((self.steps as f32 + 1.0 - away as f32) / 4.0).clamp(0.0, 1.0);
        &simulated.row(away.min(self.steps)) * share
            + &simulated.row(self.steps + 1) * (1.0 - share)
    }

    fn simulate(&self) -> Result<Survey> {
        let Buried { centre_depth_m, diameter_m, ref medium, .. } = self.buried[0];
        let cells = |metres: f64| (metres / self.cell_m).ceil() * self.cell_m;
        let margin_m = (ABSORBER_CELLS + CLEAR_CELLS) * self.cell_m;
        let [length_m, width_m, height_m] = self.bowtie.size_m();
        let reach_m = self.steps as f64 * self.step_m;
        let (offsets, room_m) = match self.kind {
            Kind::Row => (-1..3, 2.0 * reach_m + diameter_m / 2.0),
            _ => (0..1, diameter_m / 2.0),
        };
        let apex_m = cells(margin_m + room_m.max(length_m / 2.0));
        let end_m = if self.kind == Kind::Row { 2.0 * reach_m } else { reach_m };
        let middle_m = cells(margin_m + width_m / 2.0);
        let surface_m = cells(centre_depth_m + diameter_m / 2.0 + margin_m);
        let domain_m =
            [2.0 * apex_m + end_m, 2.0 * middle_m, cells(surface_m + height_m + margin_m)];

        let inside = match self.kind {
            Kind::Bar | Kind::Row => 0.0,
            _ => medium.permittivity_at(1e6 * self.frequency_mhz).sqrt() * diameter_m,
        };
        let path_m = centre_depth_m.hypot(0.8 * reach_m) * self.permittivity.sqrt() + 0.8 * inside;
        let window_ns = 3500.0 / self.frequency_mhz + 2.0 * path_m / LIGHT_M_PER_NS;
        let bare = Scene::new_3d(domain_m, self.cell_m, window_ns * 1e-9)
            .absorber(ABSORBER_CELLS as usize)
            .material("ground", Medium::dielectric(self.permittivity, self.conductivity_s_per_m))
            .material("object", medium.clone())
            .layer(Axis::Z, [0.0, surface_m], "ground")
            .bowtie(&self.bowtie, [apex_m, middle_m, surface_m])?
            .steps([self.step_m, 0.0, 0.0]);
        let scene = offsets.fold(bare.clone(), |scene, offset| {
            let (x_m, z_m) =
                (apex_m + 2.0 * reach_m * f64::from(offset), surface_m - centre_depth_m);
            scene.cylinder([[x_m, 0.0, z_m], [x_m, domain_m[1], z_m]], diameter_m / 2.0, "object")
        });

        let [limb, bare] = [run(&scene, self.steps + 1)?, run(&bare, 1)?];
        let [limb, bare] = [limb.channel(0)?, bare.channel(0)?];
        let both = echolith::ndarray::concatenate(ArrayAxis(0), &[limb.samples(), bare.samples()])?;
        Ok(Survey::new(vec![Radargram::new(both, limb.time().interval_ns())?])?)
    }
}

fn run(scene: &Scene, traces: usize) -> Result<Survey> {
    // Water slows the pulse's highest frequencies to a few cells.
    let options = SimulateOptions { traces, allow_underresolved: true, ..Default::default() };
    Ok(Simulation::new(scene, &options)?.survey()?)
}
