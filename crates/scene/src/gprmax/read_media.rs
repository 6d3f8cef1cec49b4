//! The commands that describe materials and the absorber.

use super::database;
use super::lines::{Files, Line};
use super::values::Values;
use crate::error::Result;
use crate::{AbsorberTerm, Blend, Grading, Material, Medium, Mixture, Peplinski, Scene};

/// gprMax's name for each power of a [`Grading`].
pub(super) const PROFILES: [&str; 9] =
    ["constant", "linear", "quadratic", "cubic", "quartic", "quintic", "sextic", "septic", "octic"];

/// Whether the line was one of them.
pub(super) fn line(
    line: &Line,
    values: &mut Values,
    files: &mut Files,
    scene: &mut Scene,
) -> Result<bool> {
    let origin = &line.origin;
    match line.command.as_str() {
        "material" => scene.materials.push(origin.holding(material(values)?)),
        "add_dispersion_debye" | "add_dispersion_lorentz" | "add_dispersion_drude" => {
            add_poles(line, values, &mut scene.materials, |one| one)?
        }
        "material_from_database" => {
            // gprMax has databases of its own too.
            let Ok(path) =
                files.find(&format!("{}.json", values.left().first().unwrap_or(&"")), origin)
            else {
                return Ok(false);
            };
            let (_, key) = (values.word()?, values.name()?);
            let Some(medium) = database::medium(&path, &key)? else { return Ok(false) };
            let name = values.optional(Values::name)?.unwrap_or(key);
            scene.materials.push(origin.holding(Material { name, medium }));
        }
        "soil_peplinski" => {
            let blend = Blend::Peplinski(Peplinski {
                sand_fraction: values.number()?,
                clay_fraction: values.number()?,
                bulk_density_g_per_cm3: values.number()?,
                particle_density_g_per_cm3: values.number()?,
                water_fraction: values.numbers()?,
            });
            scene.mixtures.push(origin.holding(Mixture { blend, name: values.name()? }));
        }
        "material_range" => {
            let blend = Blend::Range([
                values.numbers()?,
                values.numbers()?,
                values.numbers()?,
                values.numbers()?,
            ]);
            scene.mixtures.push(origin.holding(Mixture { blend, name: values.name()? }));
        }
        "pml_formulation" => {
            scene.stretching.is_summed =
                values.choice(&["HORIPML", "MRIPML"], String::from)? == "MRIPML"
        }
        "pml_cfs" => {
            let (alpha, kappa) =
                (grading(values, Values::number)?, grading(values, Values::number)?);
            let sigma = grading(values, |values| {
                (!values.accept("None")).then(|| values.number()).transpose()
            })?;
            scene.stretching.terms.push(AbsorberTerm { alpha, kappa, sigma });
            scene.provenance.settings.push((line.command.clone(), origin.clone()));
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn grading<'a, T>(
    values: &mut Values<'a>,
    most: impl FnOnce(&mut Values<'a>) -> Result<T>,
) -> Result<Grading<T>> {
    Ok(Grading {
        power: values
            .choice(&[0, 1, 2, 3, 4, 5, 6, 7, 8], |power| PROFILES[usize::from(power)].into())?,
        is_reversed: values.choice(&["forward", "reverse"], String::from)? == "reverse",
        least: values.number()?,
        most: most(values)?,
    })
}

pub(super) fn material(values: &mut Values) -> Result<Material> {
    let permittivity = values.number()?;
    let medium = match values.accept("inf") {
        true => Medium { permittivity, ..Medium::pec() },
        false => Medium::dielectric(permittivity, values.number()?),
    };
    Ok(Material {
        medium: medium.magnetic(values.number()?, values.number()?),
        name: values.name()?,
    })
}

pub(super) fn add_poles<T>(
    line: &Line,
    values: &mut Values,
    materials: &mut [T],
    material: fn(&mut T) -> &mut Material,
) -> Result<()> {
    let mut added = Medium::default();
    for _ in 0..values.whole::<usize>()? {
        let [first, second] = values.numbers()?;
        added = match line.command.as_str() {
            "add_dispersion_lorentz" => added.lorentz(first, second, values.number()?),
            "add_dispersion_drude" => added.drude(first, second),
            _ => added.pole(first, second),
        };
    }

    for name in [vec![values.name()?], values.rest()].concat() {
        let found = materials.iter_mut().map(material).find(|material| material.name == name);
        let medium = &mut found
            .ok_or_else(|| line.origin.invalid(format!("unknown material {name}")))?
            .medium;
        medium.poles.extend(&added.poles);
        medium.lorentz_poles.extend(&added.lorentz_poles);
        medium.drude_poles.extend(&added.drude_poles);
    }
    Ok(())
}
