//! The commands that draw.

use super::lines::{Files, Line};
use super::values::Values;
use crate::error::Result;
use crate::{FractalBox, Object, Roughness, Scene, Shape};

/// `None` if the line is not an object that Echolith draws.
pub(super) fn object(
    line: &Line,
    values: &mut Values,
    files: &mut Files,
    scene: &Scene,
) -> Result<Option<Object>> {
    let shape = match line.command.as_str() {
        "box" => Shape::Box { lower_m: values.point()?, upper_m: values.upper()? },
        "plate" => Shape::Plate { lower_m: values.point()?, upper_m: values.upper()? },
        "edge" => Shape::Edge { lower_m: values.point()?, upper_m: values.upper()? },
        "sphere" => Shape::Sphere { centre_m: values.point()?, radius_m: values.number()? },
        "cylinder" => Shape::Cylinder {
            ends_m: [values.point()?, values.upper()?],
            radius_m: values.number()?,
        },
        "cylindrical_sector" => {
            let axis = values.axis()?;
            Shape::Sector {
                axis,
                centre_m: values.numbers()?,
                extent_m: [
                    values.coordinate(axis.index(), false)?,
                    values.coordinate(axis.index(), true)?,
                ],
                radius_m: values.number()?,
                start_deg: values.number()?,
                sweep_deg: values.number()?,
            }
        }
        "triangle" => {
            let corners_m = [values.point()?, values.point()?, values.point()?];
            let thin_axis = values.infinity_m.iter().position(Option::is_some).unwrap_or(0);
            Shape::Triangle { corners_m, thickness_m: values.coordinate(thin_axis, true)? }
        }
        "fractal_box" => return Ok(Some(Object::Fractal(fractal_box(values)?))),
        "geometry_objects_read" => {
            let voxels = super::voxels::read_command(line, values, files, scene.cell_m)?;
            return Ok(Some(Object::Voxels(Box::new(voxels))));
        }
        _ => return Ok(None),
    };
    Ok(Some(Object::Solid { shape, fill: values.fill()? }))
}

fn fractal_box(values: &mut Values) -> Result<FractalBox> {
    Ok(FractalBox {
        lower_m: values.point()?,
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
    })
}

pub(super) fn roughness(line: &Line, values: &mut Values, scene: &mut Scene) -> Result<()> {
    let (lower_m, upper_m, dimension) = (values.point()?, values.upper()?, values.number()?);
    let (weights, limits_m, name) = (values.numbers()?, values.numbers()?, values.word()?);
    let seed = values.optional(Values::whole)?;
    let surface = Roughness { lower_m, upper_m, dimension, weights, limits_m, seed };
    let surfaces = scene.objects.iter_mut().find_map(|object| match &mut object.value {
        Object::Fractal(fractal) if fractal.name == name => Some(&mut fractal.surfaces),
        _ => None,
    });
    surfaces
        .ok_or_else(|| line.origin.invalid(format!("there is no #fractal_box named {name}")))?
        .push(line.origin.holding(surface));
    Ok(())
}
