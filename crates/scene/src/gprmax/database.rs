//! The material lists of geometry objects: JSON in version 4, commands in version 3.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::lines::{Files, read_text};
use super::values::Values;
use super::{commands, read_media};
use crate::error::{Error, Result};
use crate::{Material, Medium};

const STEP: &str = "relative_permittivity_difference";
const RELAXATION: &str = "relaxation_time_s";
const RESONANCE: &str = "resonance_frequency_hz";
const DAMPING: &str = "damping_coefficient_per_s";
const PLASMA: &str = "plasma_frequency_hz";
const COLLISIONS: &str = "collision_frequency_per_s";

#[derive(Deserialize)]
struct Database {
    materials: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: Option<String>,
    #[serde(default)]
    model: String,
    base: Option<Base>,
    #[serde(default)]
    poles: Vec<Value>,
}

#[derive(Deserialize)]
struct Base {
    relative_permittivity: f64,
    /// A number, or `"inf"` for metal.
    electric_conductivity_s_per_m: Option<Value>,
    relative_permeability: Option<f64>,
    magnetic_conductivity_s_per_m: Option<Value>,
}

impl Entry {
    fn medium(&self) -> Option<Medium> {
        let base = self.base.as_ref()?;
        let number = |value: &Option<Value>| value.as_ref().map_or(Some(0.0), Value::as_f64);
        let is_pec =
            base.electric_conductivity_s_per_m.as_ref().is_some_and(|value| value == "inf");
        let conductivity = if is_pec { 0.0 } else { number(&base.electric_conductivity_s_per_m)? };
        let medium =
            Medium { is_pec, ..Medium::dielectric(base.relative_permittivity, conductivity) }
                .magnetic(
                    base.relative_permeability.unwrap_or(1.0),
                    number(&base.magnetic_conductivity_s_per_m)?,
                );
        (self.model == "constant" || !self.poles.is_empty()).then_some(())?;
        self.poles.iter().try_fold(medium, |medium, pole| {
            let value = |key: &str| pole.get(key)?.as_f64();
            Some(match self.model.as_str() {
                "debye" => medium.pole(value(STEP)?, value(RELAXATION)?),
                "lorentz" => medium.lorentz(value(STEP)?, value(RESONANCE)?, value(DAMPING)?),
                "drude" => medium.drude(value(PLASMA)?, value(COLLISIONS)?),
                _ => return None,
            })
        })
    }
}

impl Database {
    fn open(path: &Path) -> Result<Self> {
        serde_json::from_str(&read_text(path)?)
            .map_err(|cause| Error::file(path, format!("not a material database: {cause}")))
    }

    fn entry(&self, key: &str, path: &Path) -> Result<&Entry> {
        self.materials
            .get(key)
            .ok_or_else(|| Error::file(path, format!("material {key} is missing")))
    }
}

/// `None` for a kind of material that only gprMax has.
pub(super) fn medium(path: &Path, key: &str) -> Result<Option<Medium>> {
    Ok(Database::open(path)?.entry(key, path)?.medium())
}

/// The materials that `keys` name, in their order.
pub(super) fn read_json(path: &Path, keys: &[String]) -> Result<Vec<Material>> {
    let database = Database::open(path)?;
    let material = |key: &String| {
        let entry = database.entry(key, path)?;
        let medium = entry.medium().ok_or_else(|| {
            Error::file(path, format!("material {key} is not a constant, metal, Debye, Lorentz or Drude material; run this model with gprMax itself"))
        })?;
        Ok(Material { name: entry.name.clone().unwrap_or_else(|| key.clone()), medium })
    };
    keys.iter().map(material).collect()
}

pub(super) fn read_commands(path: &Path) -> Result<Vec<Material>> {
    let mut materials: Vec<Material> = Vec::new();
    for line in Files::load(path)?.1 {
        let mut values = Values::new(&line, commands::usage(&line.command).unwrap_or_default());
        match line.command.as_str() {
            "material" => materials.push(read_media::material(&mut values)?),
            "add_dispersion_debye" | "add_dispersion_lorentz" | "add_dispersion_drude" => {
                read_media::add_poles(&line, &mut values, &mut materials, |one| one)?
            }
            other => {
                return Err(line.origin.invalid(format!(
                    "Echolith reads only #material and its poles in a list of materials, not #{other}"
                )));
            }
        }
        values.finish()?;
    }
    Ok(materials)
}

/// The keys of the materials, and the database that defines them.
pub(super) fn to_json(id: &str, materials: &[Material]) -> (Vec<String>, Value) {
    let mut keys = Vec::new();
    let mut entries = serde_json::Map::new();
    for (index, Material { name, medium }) in materials.iter().enumerate() {
        let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        keys.push(format!("material_{index:03}_{plain}"));
        let debye = medium
            .poles
            .iter()
            .map(|pole| json!({ STEP: pole.delta_permittivity, RELAXATION: pole.relaxation_s }));
        let lorentz = medium.lorentz_poles.iter().map(|pole| json!({ STEP: pole.delta_permittivity, RESONANCE: pole.frequency_hz, DAMPING: pole.damping_per_s }));
        let drude = medium
            .drude_poles
            .iter()
            .map(|pole| json!({ PLASMA: pole.frequency_hz, COLLISIONS: pole.collisions_per_s }));
        let kinds: [(_, Vec<Value>); 3] = [
            ("debye", debye.collect()),
            ("lorentz", lorentz.collect()),
            ("drude", drude.collect()),
        ];
        let (model, poles) =
            kinds.into_iter().find(|(_, poles)| !poles.is_empty()).unwrap_or(("constant", vec![]));
        let mut entry = json!({
            "name": name,
            "model": model,
            "base": {
                "relative_permittivity": medium.permittivity,
                "electric_conductivity_s_per_m": if medium.is_pec { json!("inf") } else { json!(medium.conductivity) },
                "relative_permeability": medium.permeability,
                "magnetic_conductivity_s_per_m": medium.magnetic_loss,
            },
            "averagable": medium.can_be_smoothed(),
        });
        if !poles.is_empty() {
            entry["poles"] = poles.into();
        }
        entries.insert(keys[index].clone(), entry);
    }
    let database = json!({
        "schema": "gprMax-material-database",
        "schema_version": 1,
        "database": { "id": id, "name": "Materials of a geometry object", "version": "1.0.0" },
        "materials": entries,
    });
    (keys, database)
}
