//! The material lists of geometry objects: JSON in version 4, commands in version 3.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::lines::{Files, read_text};
use super::values::Values;
use super::{commands, read};
use crate::error::{Error, Result};
use crate::{DebyePole, Material, Medium};

#[derive(Deserialize)]
struct Database {
    materials: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: Option<String>,
    model: String,
    base: Base,
    #[serde(default)]
    poles: Vec<Value>,
}

#[derive(Deserialize)]
struct Base {
    relative_permittivity: f64,
    /// A number, or `"inf"` for metal.
    electric_conductivity_s_per_m: Value,
    relative_permeability: f64,
    magnetic_conductivity_s_per_m: Value,
}

impl Entry {
    fn medium(&self) -> Option<Medium> {
        let base = &self.base;
        let pole = |pole: &Value| {
            Some(DebyePole {
                delta_permittivity: pole.get("relative_permittivity_difference")?.as_f64()?,
                relaxation_s: pole.get("relaxation_time_s")?.as_f64()?,
            })
        };
        let is_pec = base.electric_conductivity_s_per_m == "inf";
        matches!(self.model.as_str(), "constant" | "debye").then_some(())?;
        Some(Medium {
            permittivity: base.relative_permittivity,
            conductivity: if is_pec { 0.0 } else { base.electric_conductivity_s_per_m.as_f64()? },
            permeability: base.relative_permeability,
            magnetic_loss: base.magnetic_conductivity_s_per_m.as_f64()?,
            poles: self.poles.iter().map(pole).collect::<Option<_>>()?,
            is_pec,
        })
    }
}

/// The materials that `keys` name, in their order.
pub(super) fn read_json(path: &Path, keys: &[String]) -> Result<Vec<Material>> {
    let database: Database = serde_json::from_str(&read_text(path)?)
        .map_err(|cause| Error::file(path, format!("not a material database: {cause}")))?;
    let material = |key: &String| {
        let refuse = |cause| Error::file(path, format!("material {key} {cause}"));
        let entry = database.materials.get(key).ok_or_else(|| refuse("is missing"))?;
        let medium = entry.medium().ok_or_else(|| {
            refuse("is not a constant, metal or Debye material; run this model with gprMax itself")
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
            "material" => materials.push(read::material(&mut values)?),
            "add_dispersion_debye" => {
                read::add_poles(&mut values, &line.origin, &mut materials, |one| one)?
            }
            other => {
                return Err(line.origin.invalid(format!(
                    "Echolith reads only #material and #add_dispersion_debye in a list of materials, not #{other}"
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
        let mut entry = json!({
            "name": name,
            "model": if medium.poles.is_empty() { "constant" } else { "debye" },
            "base": {
                "relative_permittivity": medium.permittivity,
                "electric_conductivity_s_per_m": if medium.is_pec { json!("inf") } else { json!(medium.conductivity) },
                "relative_permeability": medium.permeability,
                "magnetic_conductivity_s_per_m": medium.magnetic_loss,
            },
            "averagable": medium.can_be_smoothed(),
        });
        if !medium.poles.is_empty() {
            let pole = |pole: &DebyePole| {
                json!({
                    "relative_permittivity_difference": pole.delta_permittivity,
                    "relaxation_time_s": pole.relaxation_s,
                })
            };
            entry["poles"] = medium.poles.iter().map(pole).collect();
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
