//! A simulated line whose buried cylinders are known.

use std::path::Path;

use echolith::hyperbola::Target;
use echolith::scene::{Axis, Medium, Scene};
use echolith::{SimulateOptions, Simulation, Survey};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A cylinder across the line.
#[derive(Debug, Clone)]
pub struct Buried {
    pub x_m: f64,
    pub centre_depth_m: f64,
    pub diameter_m: f64,
    pub medium: Medium,
}

/// A scene with the line along x and the ground below `surface_m` on y.
pub struct Experiment {
    /// Without the cylinders.
    pub scene: Scene,
    pub surface_m: f64,
    pub traces: usize,
    pub buried: Vec<Buried>,
}

impl Experiment {
    /// Simulates the line, unless `file` holds it already. The cylinders come back as gridded: at
    /// the centre of their cells, and with the diameter of the same area.
    pub fn run(&self, file: &Path) -> Result<(Survey, Vec<Buried>)> {
        let mut scene = self.scene.clone();
        for (index, one) in self.buried.iter().enumerate() {
            let (name, centre) =
                (format!("buried{index}"), [one.x_m, self.surface_m - one.centre_depth_m]);
            scene = scene.material(&name, one.medium.clone()).circle(
                centre,
                one.diameter_m / 2.0,
                name.as_str(),
            );
        }
        let options = SimulateOptions { traces: self.traces, ..SimulateOptions::default() };
        let simulation = Simulation::new(&scene, &options)?;
        if !file.exists() {
            simulation.run(file)?;
        }
        let grid = simulation.grid();
        let (cells, cell_m) = (grid.cell_materials(Axis::Z, 0), scene.cell_m[0]);
        let gridded = self.buried.iter().enumerate().map(|(index, one)| {
            let name = format!("buried{index}");
            let own =
                cells.indexed_iter().filter(|(_, id)| grid.material_names()[**id as usize] == name);
            let [count, x, y] = own.fold([0.0; 3], |[count, x, y], ((i, j), _)| {
                [count + 1.0, x + i as f64 + 0.5, y + j as f64 + 0.5]
            });
            Buried {
                x_m: cell_m * x / count,
                centre_depth_m: self.surface_m - cell_m * y / count,
                diameter_m: 2.0 * cell_m * (count / std::f64::consts::PI).sqrt(),
                medium: one.medium.clone(),
            }
        });
        Ok((echolith::open(file)?, gridded.collect()))
    }
}

impl Buried {
    /// From its centre to the target's, or to the target's top if that has no size.
    pub fn distance_m(&self, target: &Target) -> Option<f64> {
        let depth_m = target.centre_depth_m.or(target.top_depth_m)?;
        Some((target.x_m? - self.x_m).hypot(depth_m - self.centre_depth_m))
    }

    /// The nearest target within 5 cm along the line and 15 cm in all.
    pub fn found_in<'a>(&self, targets: &'a [Target]) -> Option<&'a Target> {
        let near = targets.iter().filter_map(|target| {
            let distance_m = self.distance_m(target)?;
            ((target.x_m? - self.x_m).abs() < 0.05 && distance_m < 0.15)
                .then_some((distance_m, target))
        });
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, target)| target)
    }
}

/// NaN if there are no values.
pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    echolith::statistics::mean(values).unwrap_or(f64::NAN)
}

/// NaN if there are no values.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    echolith::statistics::median(values).unwrap_or(f64::NAN)
}
