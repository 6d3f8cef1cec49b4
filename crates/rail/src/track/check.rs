//! What a track must satisfy before anything is built from it.

use std::ops::RangeInclusive;

use super::{Lattice, Material, Object, Shape, Track, VERSION};
use crate::error::{Error, Result};

const MAX_OBJECTS: usize = 100_000;
const MAX_POCKETS: usize = 1000;
const MAX_CELLS: f64 = 4e9;

pub(crate) fn within(key: &str, value: f64, range: RangeInclusive<f64>) -> Result<()> {
    let tidy = |limit: &f64| (limit * 1e6).round() / 1e6;
    let (least, most) = (tidy(range.start()), tidy(range.end()));
    if (least..=most).contains(&value) {
        return Ok(());
    }
    Err(Error::track(key, format_args!("is {value}, but must be from {least} to {most}")))
}

fn each_within(key: &str, values: &[f64], range: RangeInclusive<f64>) -> Result<()> {
    values.iter().try_for_each(|&value| within(key, value, range.clone()))
}

fn require(holds: bool, key: &str, cause: impl std::fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::track(key, cause)) }
}

impl Material {
    fn check(self, key: &str) -> Result<()> {
        let medium = self.medium();
        within(&format!("{key}.permittivity"), medium.permittivity, 1.0..=100.0)?;
        within(&format!("{key}.conductivity"), medium.conductivity, 0.0..=100.0)
    }
}

impl Track {
    /// Names the first value that cannot be simulated.
    pub fn check(&self) -> Result<()> {
        let cause = format_args!("is {}, and this release reads version {VERSION}", self.version);
        require(self.version == VERSION, "version", cause)?;
        within("length_m", self.length_m, 0.01..=100_000.0)?;
        self.antenna.check()?;
        let cause = "must be 1 for a horn, and in 2D";
        require(!self.is_tandem() || self.antenna.channels == 1, "antenna.channels", cause)?;
        self.check_bed()?;
        let cause = format_args!("may stand {MAX_OBJECTS} times at most");
        require(self.objects.len() <= MAX_OBJECTS, "object", cause)?;
        each_within("simulation.space_m", &self.simulation.space_m, 0.2..=10.0)?;
        for (index, object) in self.objects.iter().enumerate() {
            self.check_object(object, &|key| format!("object.{}.{key}", index + 1))?;
        }
        self.check_grid()
    }

    fn check_bed(&self) -> Result<()> {
        let Self { rails, sleepers, ballast, subballast, subgrade, .. } = self;
        within("rails.gauge_m", rails.gauge_m, 0.3..=3.0)?;
        within("rails.height_m", rails.height_m, 0.0..=0.5)?;
        let width_m = self.antenna.width_m();
        let cause = format_args!("makes the radar {width_m:.2} m wide, and it would hit the rails");
        let is_clear = width_m < rails.gauge_m || self.antenna.height_m > rails.height_m;
        require(is_clear, "antenna.pitch_m", cause)?;
        each_within("sleepers.size_m", &sleepers.size_m, 0.02..=5.0)?;
        within("sleepers.spacing_m", sleepers.spacing_m, sleepers.size_m[0]..=100.0)?;
        within("sleepers.first_m", sleepers.first_m, -100.0..=100.0)?;
        let play_m = (sleepers.spacing_m - sleepers.size_m[0]) / 2.0;
        within("sleepers.jitter_m", sleepers.jitter_m, 0.0..=play_m)?;
        sleepers.material.check("sleepers.material")?;
        within("sleepers.strands", sleepers.strands as f64, 0.0..=16.0)?;
        within("ballast.top_m", ballast.top_m, 0.0..=0.5)?;
        within("ballast.bottom_m", ballast.bottom_m, ballast.top_m..=3.0)?;
        within("ballast.variation_m", ballast.variation_m, 0.0..=ballast.bottom_m)?;
        within("ballast.grain_m", ballast.grain_m[0], 0.02..=0.1)?;
        within("ballast.grain_m", ballast.grain_m[1], ballast.grain_m[0]..=0.1)?;
        ballast.material.check("ballast.material")?;
        within("ballast.fouling", ballast.fouling, 0.0..=1.0)?;
        ballast.fines.iter().try_for_each(|fines| fines.check("ballast.fines"))?;
        require(
            ballast.pockets.len() <= MAX_POCKETS,
            "ballast.pocket",
            format_args!("may stand {MAX_POCKETS} times at most"),
        )?;
        for pocket in &ballast.pockets {
            within("ballast.pocket.x_m", pocket.x_m, 0.0..=self.length_m)?;
            within("ballast.pocket.length_m", pocket.length_m, 0.1..=100.0)?;
            within("ballast.pocket.depth_m", pocket.depth_m, 0.0..=2.0)?;
        }
        within("subballast.thickness_m", subballast.thickness_m, 0.0..=3.0)?;
        within("subballast.variation_m", subballast.variation_m, 0.0..=1.0)?;
        subballast.material.check("subballast.material")?;
        within("subgrade.sand", subgrade.sand, 0.0..=1.0)?;
        within("subgrade.clay", subgrade.clay, 0.0..=1.0 - subgrade.sand)?;
        within("subgrade.water", subgrade.water[0], 0.001..=0.5)?;
        within("subgrade.water", subgrade.water[1], subgrade.water[0]..=0.5)
    }

    fn check_object(&self, object: &Object, key: &dyn Fn(&str) -> String) -> Result<()> {
        let [_, width_m, depth_m] = self.simulation.space_m;
        object.material.check(&key("material"))?;
        each_within(&key("size_m"), &object.size_m, 0.005..=20.0)?;
        within(&key("x_m"), object.x_m, 0.0..=self.length_m)?;
        within(&key("y_m"), object.y_m, -width_m / 2.0..=width_m / 2.0)?;
        within(&key("top_m"), object.top_m, 0.0..=10.0)?;
        let bottom_m = object.top_m + object.size_m[2];
        let cause = format_args!(
            "puts its underside at {bottom_m:.2} m, but simulation.space_m ends at {depth_m} m"
        );
        require(bottom_m <= depth_m + 1e-9, &key("top_m"), cause)?;
        within(&key("turn_deg"), object.turn_deg, -360.0..=360.0)?;
        let is_paired = object.file.is_some() == (object.shape == Shape::Stl);
        require(is_paired, &key("shape"), "must be \"stl\" when there is a file, and only then")?;
        let is_word = |label: &String| {
            label.starts_with(char::is_alphabetic)
                && label.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        };
        let cause = "must be one word of letters, digits, _ and -";
        require(object.label.iter().all(is_word), &key("label"), cause)
    }

    fn check_grid(&self) -> Result<()> {
        let (simulation, key) = (&self.simulation, "simulation.cell_m");
        within("simulation.window_ns", simulation.window_ns, 1.0..=1000.0)?;
        within("simulation.segment_m", simulation.segment_m, 0.001..=20.0)?;
        each_within("simulation.step_m", simulation.step_m.as_slice(), 0.001..=2.0)?;
        let cell_m = Lattice::cell_m(self);
        let wavelength_m = 1.5 * self.antenna.scale();
        each_within(key, &cell_m[..2], 0.0005..=wavelength_m / 15.0)?;
        // Water is nine times slower than air, and needs three cells to the wavelength.
        within(key, cell_m[2], 0.0005..=wavelength_m / 27.0)?;
        self.antenna.check_cells(cell_m, key)?;
        if let Some(step_m) = simulation.step_m {
            let cells = step_m / cell_m[0];
            let cause = format_args!("must be a whole number of cells of {} m", cell_m[0]);
            require((cells - cells.round()).abs() < 1e-6, "simulation.step_m", cause)?;
        }
        let (antenna, mouth_m) = (&self.antenna, 2.0 * self.antenna.arm_m());
        let [length_m, width_m] = match self.is_tandem() {
            true => [antenna.tandem_m() + mouth_m, if simulation.is_2d { 0.0 } else { mouth_m }],
            false => [antenna.length_m(), antenna.width_m()],
        };
        let cause = format_args!("must hold the radar, which is {length_m:.2} by {width_m:.2} m");
        let [along, across] = [0, 1].map(|axis| simulation.space_m[axis] - 2.0 * cell_m[axis]);
        require(along >= length_m && across >= width_m, "simulation.space_m", cause)?;
        let cells: f64 = Lattice::new(self).cells.iter().map(|&side| side as f64).product();
        require(cells <= MAX_CELLS, key, format_args!("makes {cells:.1e} cells; 4e9 is the most"))
    }
}
