//! The commands that draw.

use super::{Writer, numbers, words};
use crate::error::Result;
use crate::gprmax::voxels;
use crate::located::Origin;
use crate::{CoverKind, Fill, FractalBox, Object, Shape};

fn switch(is_on: bool) -> &'static str {
    if is_on { "y" } else { "n" }
}

impl Writer<'_> {
    pub(super) fn object(&mut self, object: &Object, number: usize, origin: &Origin) -> Result<()> {
        match object {
            Object::Solid { shape, fill } => self.solid(shape, fill, origin),
            Object::Fractal(fractal) => self.fractal(fractal, origin),
            Object::Verbatim(verbatim) => self.verbatim(verbatim, origin),
            Object::Carried(_) => unreachable!("`save` unpacks them"),
            Object::Voxels(object) => {
                object.fault().map_or(Ok(()), |fault| Err(origin.invalid(fault)))?;
                let name = format!("{}_object{number}", self.stem);
                self.sidecars.extend(voxels::stage(
                    object,
                    self.scene.cell_m,
                    self.folder,
                    &name,
                    self.scene.source_files(),
                )?);
                let files = format!("{name}.h5 {name}_materials");
                self.line(
                    "geometry_objects_read",
                    &[&numbers(&[&object.lower_m]), &files, switch(object.smooth)],
                );
                Ok(())
            }
        }
    }

    fn solid(&mut self, shape: &Shape, fill: &Fill, origin: &Origin) -> Result<()> {
        let (command, values) = match shape {
            Shape::Box { lower_m, upper_m } => ("box", numbers(&[lower_m, upper_m])),
            Shape::Plate { lower_m, upper_m } => ("plate", numbers(&[lower_m, upper_m])),
            Shape::Edge { lower_m, upper_m } => ("edge", numbers(&[lower_m, upper_m])),
            Shape::Sphere { centre_m, radius_m } => ("sphere", numbers(&[centre_m, &[*radius_m]])),
            Shape::Cylinder { ends_m, radius_m } => {
                ("cylinder", numbers(&[ends_m.as_flattened(), &[*radius_m]]))
            }
            Shape::Triangle { corners_m, thickness_m } => {
                ("triangle", numbers(&[corners_m.as_flattened(), &[*thickness_m]]))
            }
            Shape::Sector { axis, centre_m, extent_m, radius_m, start_deg, sweep_deg } => {
                let values = numbers(&[centre_m, extent_m, &[*radius_m, *start_deg, *sweep_deg]]);
                ("cylindrical_sector", format!("{axis} {values}"))
            }
            Shape::Mesh(_) => unreachable!("meshes have become voxels"),
        };
        let can_be_smoothed = fill.materials.len() == 1 && !matches!(command, "plate" | "edge");
        let smoothing = if fill.tag.is_some() || (can_be_smoothed && !fill.smooth) {
            switch(fill.smooth)
        } else {
            ""
        };
        self.line(
            command,
            &[&values, &words(&fill.materials, origin)?, smoothing, &words(&fill.tag, origin)?],
        );
        Ok(())
    }

    fn fractal(&mut self, fractal: &FractalBox, origin: &Origin) -> Result<()> {
        let seed = |seed: Option<u64>| seed.map(|seed| seed.to_string()).unwrap_or_default();
        let has_switch = fractal.smooth || fractal.tag.is_some();
        self.line(
            "fractal_box",
            &[
                &numbers(&[
                    &fractal.lower_m,
                    &fractal.upper_m,
                    &[fractal.dimension],
                    &fractal.weights,
                ]),
                &fractal.bins.to_string(),
                &words([&fractal.material, &fractal.name], origin)?,
                &seed(fractal.seed.or(has_switch.then_some(0))),
                if has_switch { switch(fractal.smooth) } else { "" },
                &words(&fractal.tag, origin)?,
            ],
        );
        for face in &fractal.surfaces {
            let values = numbers(&[
                &face.lower_m,
                &face.upper_m,
                &[face.dimension],
                &face.weights,
                &face.limits_m,
            ]);
            self.line("add_surface_roughness", &[&values, &fractal.name, &seed(face.seed)]);
        }
        for cover in &fractal.covers {
            let corners = numbers(&[&cover.lower_m, &cover.upper_m]);
            match cover.kind {
                CoverKind::Water { level_m } => self
                    .line("add_surface_water", &[&corners, &numbers(&[&[level_m]]), &fractal.name]),
                CoverKind::Grass { dimension, limits_m, blades, seed: own } => {
                    let values = numbers(&[&[dimension], &limits_m]);
                    self.line(
                        "add_grass",
                        &[&corners, &values, &blades.to_string(), &fractal.name, &seed(own)],
                    );
                }
            }
        }
        Ok(())
    }
}
