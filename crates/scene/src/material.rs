//! What things are made of.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

/// The speed of light in vacuum.
pub const LIGHT_M_PER_S: f64 = 299_792_458.0;
/// The permittivity of vacuum, in F/m.
pub const EPSILON_0: f64 = 8.854_187_818_8e-12;
/// The permeability of vacuum, in H/m.
pub const MU_0: f64 = 1.256_637_061_27e-6;

/// The name of the built-in perfect electric conductor.
pub const PEC: &str = "pec";
/// The name of the built-in vacuum, which fills a new scene.
pub const FREE_SPACE: &str = "free_space";

const WATER_LEAST: f64 = 4.9;
const WATER_STEP: f64 = 73.338_906_25;
const WATER_RELAXATION_S: f64 = 8.099_395_053_946_554e-12;

/// One relaxation of a dispersive medium.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DebyePole {
    /// What the pole adds to the relative permittivity at zero frequency.
    pub delta_permittivity: f64,
    /// Its time constant.
    pub relaxation_s: f64,
}

/// One resonance of a dispersive medium.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LorentzPole {
    /// What the pole adds to the relative permittivity at zero frequency.
    pub delta_permittivity: f64,
    /// Where it resonates without damping.
    pub frequency_hz: f64,
    /// How fast it rings down. It must be less than 2π times the frequency.
    pub damping_per_s: f64,
}

/// The free charges of a dispersive medium.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DrudePole {
    /// The plasma frequency.
    pub frequency_hz: f64,
    /// The collision rate.
    pub collisions_per_s: f64,
}

/// Electromagnetic properties. The default is vacuum.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Medium {
    /// Relative permittivity; at infinite frequency if there are poles.
    pub permittivity: f64,
    /// In S/m.
    pub conductivity: f64,
    /// Relative permeability.
    pub permeability: f64,
    /// In Ω/m.
    pub magnetic_loss: f64,
    /// Debye relaxations.
    pub poles: Vec<DebyePole>,
    /// Lorentz resonances.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lorentz_poles: Vec<LorentzPole>,
    /// Drude plasmas.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drude_poles: Vec<DrudePole>,
    /// The electric field is held at zero, whatever the other values say.
    pub is_pec: bool,
}

impl Default for Medium {
    fn default() -> Self {
        Self::dielectric(1.0, 0.0)
    }
}

impl Medium {
    /// A medium that is neither magnetic nor dispersive.
    pub fn dielectric(permittivity: f64, conductivity: f64) -> Self {
        let (permeability, magnetic_loss) = (1.0, 0.0);
        Self {
            permittivity,
            conductivity,
            permeability,
            magnetic_loss,
            poles: vec![],
            lorentz_poles: vec![],
            drude_poles: vec![],
            is_pec: false,
        }
    }

    /// A perfect electric conductor.
    pub fn pec() -> Self {
        Self { is_pec: true, ..Self::default() }
    }

    /// Sets the relative permeability and the magnetic loss in Ω/m.
    pub fn magnetic(self, permeability: f64, magnetic_loss: f64) -> Self {
        Self { permeability, magnetic_loss, ..self }
    }

    /// Adds a Debye pole.
    pub fn pole(mut self, delta_permittivity: f64, relaxation_s: f64) -> Self {
        self.poles.push(DebyePole { delta_permittivity, relaxation_s });
        self
    }

    /// Adds a Lorentz pole.
    pub fn lorentz(
        mut self,
        delta_permittivity: f64,
        frequency_hz: f64,
        damping_per_s: f64,
    ) -> Self {
        self.lorentz_poles.push(LorentzPole { delta_permittivity, frequency_hz, damping_per_s });
        self
    }

    /// Adds a Drude pole.
    pub fn drude(mut self, frequency_hz: f64, collisions_per_s: f64) -> Self {
        self.drude_poles.push(DrudePole { frequency_hz, collisions_per_s });
        self
    }

    /// Fresh water at 25 °C, as gprMax 4 has it.
    pub fn water() -> Self {
        Self::dielectric(WATER_LEAST, 0.0).pole(WATER_STEP, WATER_RELAXATION_S)
    }

    /// The real part of the relative permittivity at one frequency.
    pub fn permittivity_at(&self, frequency_hz: f64) -> f64 {
        let share = |pole: &DebyePole| {
            pole.delta_permittivity / (1.0 + (TAU * frequency_hz * pole.relaxation_s).powi(2))
        };
        let angular = TAU * frequency_hz;
        let resonance = |pole: &LorentzPole| {
            let own = (TAU * pole.frequency_hz).powi(2);
            let (detuning, loss) = (own - angular * angular, 2.0 * angular * pole.damping_per_s);
            pole.delta_permittivity * own * detuning / (detuning * detuning + loss * loss)
        };
        let plasma = |pole: &DrudePole| {
            (TAU * pole.frequency_hz / angular.hypot(pole.collisions_per_s)).powi(2)
        };
        self.permittivity
            + self.poles.iter().map(share).sum::<f64>()
            + self.lorentz_poles.iter().map(resonance).sum::<f64>()
            - self.drude_poles.iter().map(plasma).sum::<f64>()
    }

    /// The states that a solver keeps for its poles. A Lorentz pole takes two.
    pub fn states(&self) -> usize {
        self.poles.len() + 2 * self.lorentz_poles.len() + self.drude_poles.len()
    }

    pub(crate) fn can_be_smoothed(&self) -> bool {
        !self.is_pec && self.states() == 0
    }

    pub(crate) fn is_magnetic(&self) -> bool {
        self.permeability != 1.0 || self.magnetic_loss != 0.0
    }

    /// What makes it unphysical, if anything.
    pub(crate) fn fault(&self) -> Option<String> {
        let values = [
            ("relative permittivity", self.permittivity, 1.0),
            ("conductivity", self.conductivity, 0.0),
            ("relative permeability", self.permeability, 1.0),
            ("magnetic loss", self.magnetic_loss, 0.0),
        ];
        let poles = self.poles.iter().flat_map(|pole| {
            [
                ("permittivity step of a pole", pole.delta_permittivity, 0.0),
                ("relaxation time of a pole", pole.relaxation_s, 1e-30),
            ]
        });
        let resonances = self.lorentz_poles.iter().flat_map(|pole| {
            [
                ("permittivity step of a pole", pole.delta_permittivity, 0.0),
                ("frequency of a pole", pole.frequency_hz, 1.0),
                ("damping of a pole", pole.damping_per_s, 0.0),
            ]
        });
        let plasmas = self.drude_poles.iter().flat_map(|pole| {
            [
                ("frequency of a pole", pole.frequency_hz, 1.0),
                ("collision rate of a pole", pole.collisions_per_s, 1.0),
            ]
        });
        if self.lorentz_poles.iter().any(|pole| pole.damping_per_s >= TAU * pole.frequency_hz) {
            return Some(
                "a Lorentz pole's damping must be less than 2π times its frequency, in Hz".into(),
            );
        }
        let kinds = [self.poles.len(), self.lorentz_poles.len(), self.drude_poles.len()];
        if kinds.into_iter().filter(|&count| count > 0).count() > 1 {
            return Some("its poles must all be of one kind: Debye, Lorentz or Drude".into());
        }
        // The solver works in f32.
        let mut values = values.into_iter().chain(poles).chain(resonances).chain(plasmas);
        let (name, value, least) = values.find(|(_, v, least)| !(*least..=1e30).contains(v))?;
        Some(format!("the {name} is {value:?}, but must be from {least:?} to 1e30"))
    }
}

/// A medium with the name that objects call it by.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// One word.
    pub name: String,
    /// Its properties.
    pub medium: Medium,
}

/// Moist soil after Peplinski, Ulaby and Dobson (1995), meant for 0.3 to 1.3 GHz.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Peplinski {
    /// From 0 to 1.
    pub sand_fraction: f64,
    /// From 0 to 1.
    pub clay_fraction: f64,
    /// Of the soil.
    pub bulk_density_g_per_cm3: f64,
    /// Of its grains.
    pub particle_density_g_per_cm3: f64,
    /// The least and the most water, by volume.
    pub water_fraction: [f64; 2],
}

impl Peplinski {
    /// The soil at one water content, as a single Debye pole.
    pub fn medium(&self, water_fraction: f64) -> Medium {
        const SHAPE: f64 = 0.65;
        let (sand, clay) = (self.sand_fraction, self.clay_fraction);
        let (bulk, particle) = (self.bulk_density_g_per_cm3, self.particle_density_g_per_cm3);
        let grains = (1.01 + 0.44 * particle).powi(2) - 0.062;
        let water = Medium::water().permittivity_at(1.3e9);
        let mixed = 1.0
            + bulk / particle * (grains.powf(SHAPE) - 1.0)
            + water_fraction.powf(1.2748 - 0.519 * sand - 0.152 * clay) * water.powf(SHAPE)
            - water_fraction;
        let permittivity = 1.15 * mixed.powf(1.0 / SHAPE) - 0.68;
        let weight = water_fraction.powf((1.33797 - 0.603 * sand - 0.166 * clay) / SHAPE);
        let ionic = 0.0467 + 0.2204 * bulk - 0.411 * sand + 0.6614 * clay;
        let conductivity = weight * ionic * (particle - bulk) / (particle * water_fraction);
        Medium::dielectric(permittivity - weight * WATER_STEP, conductivity)
            .pole(weight * WATER_STEP, WATER_RELAXATION_S)
    }
}

/// A family of media that a fractal box spreads through space.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blend {
    /// Soil of varying water content.
    Peplinski(Peplinski),
    /// The least and the most of permittivity, conductivity, permeability and magnetic loss.
    Range([[f64; 2]; 4]),
}

impl Blend {
    /// The medium in the middle of each of `bins` equal parts of the range.
    pub fn media(&self, bins: usize) -> impl Iterator<Item = Medium> {
        (0..bins).map(move |bin| {
            let within =
                |[min, max]: [f64; 2]| min + (bin as f64 + 0.5) * (max - min) / bins as f64;
            match self {
                Self::Peplinski(soil) => soil.medium(within(soil.water_fraction)),
                Self::Range(ranges) => {
                    let [permittivity, conductivity, permeability, loss] = ranges.map(within);
                    Medium::dielectric(permittivity, conductivity).magnetic(permeability, loss)
                }
            }
        })
    }

    pub(crate) fn fault(&self) -> Option<String> {
        match self {
            Self::Peplinski(soil) => {
                let [dry, wet] = soil.water_fraction;
                let fractions = [soil.sand_fraction, soil.clay_fraction, dry, wet];
                if !fractions.iter().all(|fraction| (0.0..=1.0).contains(fraction)) || dry > wet {
                    return Some("fractions must be from 0 to 1, the least water first".into());
                }
                let bulk = soil.bulk_density_g_per_cm3;
                (!(bulk > 0.0 && bulk <= soil.particle_density_g_per_cm3)).then(|| {
                    "the bulk density must be above 0 and at most that of the particles".into()
                })
            }
            Self::Range(ranges) => (!ranges.iter().all(|[min, max]| min <= max))
                .then(|| "each range must give its least value first".into()),
        }
    }
}

/// A blend with the name that fractal boxes call it by.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mixture {
    /// One word.
    pub name: String,
    /// Its media.
    pub blend: Blend,
}
