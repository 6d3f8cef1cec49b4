//! The commands that draw.

use super::lines::{Files, Line};
use super::values::{Role, Values};
use crate::error::Result;
use crate::{Cover, CoverKind, FractalBox, Object, Roughness, Scene, Shape};

/// `None` if the line is not an object that Echolith draws.
pub(super) fn object(
    line: &Line,
    values: &mut Values,
    files: &mut Files,
    scene: &Scene,
) -> Result<Option<Object>> {
    let shape = match line.command.as_str() {
        "box" => Shape::Box { lower_m: values.lower()?, upper_m: values.upper()? },
        "plate" => Shape::Plate { lower_m: values.lower()?, upper_m: values.upper()? },
        "edge" => Shape::Edge { lower_m: values.lower()?, upper_m: values.upper()? },
        "sphere" => Shape::Sphere { centre_m: values.point()?, radius_m: values.number()? },
        "cylinder" => Shape::Cylinder {
            ends_m: [values.lower()?, values.upper()?],
            radius_m: values.number()?,
        },
        "cylindrical_sector" => {
            let axis = values.axis()?;
            Shape::Sector {
                axis,
                centre_m: values.numbers()?,
                extent_m: [
                    values.coordinate(axis.index(), Role::Lower)?,
                    values.coordinate(axis.index(), Role::Upper)?,
                ],
                radius_m: values.number()?,
                start_deg: values.number()?,
                sweep_deg: values.number()?,
            }
        }
        "triangle" => {
            let corners_m = [values.lower()?, values.lower()?, values.lower()?];
            let thin_axis = values.flat.map_or(0, |flat| flat.thin_axis);
            Shape::Triangle { corners_m, thickness_m: values.coordinate(thin_axis, Role::Upper)? }
        }
        "fractal_box" => return Ok(Some(Object::Fractal(fractal_box(values)?))),
        "geometry_objects_read" => {
            let voxels = match files.voxels.get(&line.rest) {
                Some(known) => {
                    values.rest();
                    known.clone()
                }
                None => super::voxels::read_command(line, values, files, scene.cell_m)?,
            };
            if files.keeps_voxels {
                files.voxels.entry(line.rest.clone()).or_insert_with(|| voxels.clone());
            }
            return Ok(Some(Object::Voxels(Box::new(voxels))));
        }
        _ => return Ok(None),
    };
    Ok(Some(Object::Solid { shape, fill: values.fill()? }))
}

fn fractal_box(values: &mut Values) -> Result<FractalBox> {
    Ok(FractalBox {
        lower_m: values.lower()?,
        upper_m: values.upper()?,
        dimension: values.number()?,
        weights: values.numbers()?,
        bins: values.whole()?,
        material: values.name()?,
        name: values.name()?,
        seed: values.optional(Values::whole)?,
        smooth: values.optional(Values::switch)?.unwrap_or(false),
        tag: values.optional(Values::name)?,
        surfaces: vec![],
        covers: vec![],
    })
}

/// Adds roughness, water or grass to a face of the fractal box that the line names.
pub(super) fn face(line: &Line, values: &mut Values, scene: &mut Scene) -> Result<()> {
    let (lower_m, upper_m, origin) = (values.lower()?, values.upper()?, &line.origin);
    let named = |name: &str| {
        let found = scene
            .objects
            .iter()
            .position(|one| matches!(&one.value, Object::Fractal(fractal) if fractal.name == name));
        found.ok_or_else(|| origin.invalid(format!("there is no #fractal_box named {name}")))
    };
    let (index, surface, kind) = match line.command.as_str() {
        "add_surface_water" => {
            let level_m = values.number()?;
            (named(values.word()?)?, None, Some(CoverKind::Water { level_m }))
        }
        "add_grass" => {
            let (dimension, limits_m, blades) =
                (values.number()?, values.numbers()?, values.whole()?);
            let (index, seed) = (named(values.word()?)?, values.optional(Values::whole)?);
            (index, None, Some(CoverKind::Grass { dimension, limits_m, blades, seed }))
        }
        _ => {
            let (dimension, weights, limits_m) =
                (values.number()?, values.numbers()?, values.numbers()?);
            let (index, seed) = (named(values.word()?)?, values.optional(Values::whole)?);
            (index, Some(Roughness { lower_m, upper_m, dimension, weights, limits_m, seed }), None)
        }
    };
    if let Object::Fractal(fractal) = &mut scene.objects[index].value {
        fractal.surfaces.extend(surface.map(|surface| origin.holding(surface)));
        fractal.covers.extend(kind.map(|kind| origin.holding(Cover { lower_m, upper_m, kind })));
    }
    Ok(())
}
