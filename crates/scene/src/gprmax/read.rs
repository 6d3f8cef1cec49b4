//! From command lines to a scene.

use std::path::Path;

use super::commands::{self, FOREIGN_SHAPES, SINGLE, VERSION_2};
use super::lines::{Files, Line, PYTHON};
use super::values::{Flat, Values};
use super::{read_antennas, read_media, read_objects};
use crate::error::{Error, Result};
use crate::plan::lattice::round;
use crate::{GeometryExport, GeometryView, Object, Scene, Snapshot, Time, Verbatim};

/// The scene of the model at `path`.
pub(super) fn scene(path: &Path, lines: Vec<Line>, files: &mut Files) -> Result<Scene> {
    if let Some(old) = lines.iter().find(|line| VERSION_2.contains(&line.command.as_str())) {
        return Err(old.origin.invalid(format!(
            "#{} is the syntax of GprMax version 2, and Echolith reads versions 3 and 4; there #medium is #material, #dx_dy is #dx_dy_dz, and every point has three coordinates",
            old.command
        )));
    }
    let mut scene = add(Scene::new([0.0; 3], [0.0; 3], Time::Iterations(0)), lines, files)?;
    for required in ["domain", "dx_dy_dz", "time_window"] {
        if scene.provenance.of(required).0.is_none() {
            return Err(Error::file(path, format!("a gprMax model needs a #{required} command")));
        }
    }
    scene.provenance.files.clone_from(&files.read);
    scene.provenance.warnings.clone_from(&files.warnings);
    Ok(scene)
}

/// The scene with what the lines add to it.
pub(super) fn add(scene: Scene, mut lines: Vec<Line>, files: &mut Files) -> Result<Scene> {
    // Commands may stand in any order, but some depend on others.
    lines.sort_by_key(|line| match line.command.as_str() {
        "dx_dy_dz" | "domain_mode" => 0,
        "domain" => 1,
        command if command.starts_with("add_") => 3,
        _ => 2,
    });
    let mut reader = Reader { scene, files, flat: None };
    lines.iter().try_for_each(|line| reader.line(line))?;
    Ok(reader.scene)
}

struct Reader<'a> {
    scene: Scene,
    files: &'a mut Files,
    flat: Option<Flat>,
}

impl Reader<'_> {
    fn line(&mut self, line: &Line) -> Result<()> {
        let Line { command, origin, .. } = line;
        origin.require(command != PYTHON, "a block of code cannot print another")?;
        let usage = commands::usage(command).ok_or_else(|| {
            let hint = commands::nearest(command)
                .map_or("start a comment with ##".into(), |name| format!("did you mean #{name}?"));
            origin.invalid(format!("unknown command #{command}; {hint}"))
        })?;
        let mut values = Values::new(line, usage);
        values.flat = self.flat;
        let (scene, files) = (&mut self.scene, &mut *self.files);
        if SINGLE.contains(&command.as_str()) {
            let first = scene.provenance.of(command);
            origin
                .require(first.0.is_none(), format_args!("#{command} already stands at {first}"))?;
            scene.provenance.settings.push((command.clone(), origin.clone()));
            self.setting(line, &mut values)?;
        } else if let Some(object) = read_objects::object(line, &mut values, files, scene)? {
            scene.objects.push(origin.holding(object));
        } else if !read_media::line(line, &mut values, files, scene)?
            && !read_antennas::line(line, &mut values, files, scene)?
        {
            self.item(line, &mut values)?;
        }
        values.finish()
    }

    fn setting(&mut self, line: &Line, values: &mut Values) -> Result<()> {
        let scene = &mut self.scene;
        match line.command.as_str() {
            "title" => {
                values.rest();
                scene.title.clone_from(&line.rest);
            }
            "dx_dy_dz" => scene.cell_m = values.numbers()?,
            "domain_mode" => {
                scene.is_te = values.choice(&["TM", "TE", "3D"], String::from)? == "TE"
            }
            "domain" => {
                let cells = 1.0 + f64::from(scene.is_te);
                for (length_m, cell_m) in scene.domain_m.iter_mut().zip(scene.cell_m) {
                    *length_m =
                        if values.accept("inf") { cells * cell_m } else { values.number()? };
                }
                let Scene { domain_m, cell_m, .. } = *scene;
                let flat = |thin_axis: usize| Flat {
                    domain_m,
                    thin_axis,
                    plane_m: (cells - 1.0) * cell_m[thin_axis],
                };
                self.flat =
                    (0..3).find(|&axis| round(domain_m[axis] / cell_m[axis]) == cells).map(flat);
            }
            "time_window" => scene.time_window = values.time()?,
            "time_step_stability_factor" => scene.stability_factor = values.number()?,
            "pml_cells" if values.left().len() == 1 => {
                scene.absorber_cells = [[values.whole()?; 2]; 3]
            }
            "pml_cells" => {
                for face in 0..6 {
                    scene.absorber_cells[face % 3][face / 3] = values.whole()?;
                }
            }
            "src_steps" => scene.source_step_m = values.lower()?,
            _ => scene.receiver_step_m = values.lower()?,
        }
        Ok(())
    }

    fn item(&mut self, line: &Line, values: &mut Values) -> Result<()> {
        let (scene, origin) = (&mut self.scene, &line.origin);
        match line.command.as_str() {
            "add_surface_roughness" | "add_surface_water" | "add_grass" => {
                read_objects::face(line, values, scene)?
            }
            "snapshot" => scene.snapshots.push(origin.holding(Snapshot {
                block: values.block()?,
                time: values.time()?,
                name: values.name()?,
            })),
            "geometry_view" => scene.geometry_views.push(origin.holding(GeometryView {
                block: values.block()?,
                name: values.name()?,
                per_edge: values.choice(&["n", "f"], String::from)? == "f",
            })),
            "geometry_objects_write" => {
                scene.geometry_exports.push(origin.holding(GeometryExport {
                    lower_m: values.lower()?,
                    upper_m: values.upper()?,
                    name: values.name()?,
                }))
            }
            "num_threads" | "omp_threads" => {
                values.whole::<usize>()?;
                self.keep(line);
            }
            _ => {
                values.rest();
                self.keep(line);
            }
        }
        Ok(())
    }

    /// Keeps a command as it is written, with any file that it names.
    fn keep(&mut self, line: &Line) {
        let (command, values) = (
            line.command.clone(),
            line.rest.split_whitespace().map(String::from).collect::<Vec<_>>(),
        );
        let name = match (command.as_str(), &values[..]) {
            ("material_from_database", [database, ..]) => Some(format!("{database}.json")),
            ("study", [_, table, ..]) | ("array_codebook", [table, ..]) => Some(table.clone()),
            _ => None,
        };
        let side_file =
            name.and_then(|name| Some((self.files.find(&name, &line.origin).ok()?, name)));
        self.scene.provenance.side_files.extend(side_file.map(|(path, name)| (name, path)));
        match FOREIGN_SHAPES.contains(&command.as_str()) {
            true => self
                .scene
                .objects
                .push(line.origin.holding(Object::Verbatim(Verbatim { command, values }))),
            false => self.scene.verbatim.push(line.origin.holding(Verbatim { command, values })),
        }
    }
}
