//! From command lines to a scene.

use std::path::Path;

use super::commands::{self, FOREIGN_SHAPES, SINGLE};
use super::lines::{Files, Line};
use super::values::Values;
use super::{excitation, read_objects};
use crate::error::{Error, Result};
use crate::located::Origin;
use crate::{
    Blend, Component, DebyePole, GeometryExport, GeometryView, Material, Medium, Mixture, Object,
    Peplinski, Pulse, Receiver, Scene, Signal, Snapshot, Source, SourceKind, Time, Verbatim,
    Waveform,
};

/// Reads a gprMax input file of version 3 or 4, with the files that it names.
///
/// This checks the grammar. [`Scene::plan`] checks the meaning.
pub fn open(path: impl AsRef<Path>) -> Result<Scene> {
    let path = path.as_ref();
    let (files, mut lines) = Files::load(path)?;
    let scene = Scene::new([0.0; 3], [0.0; 3], Time::Iterations(0));
    let mut reader = Reader { scene, files, infinity_m: [None; 3], mode: None };
    // Commands may stand in any order, but some depend on others.
    lines.sort_by_key(|line| match line.command.as_str() {
        "dx_dy_dz" | "domain_mode" => 0,
        "domain" => 1,
        "add_dispersion_debye" | "add_surface_roughness" => 3,
        _ => 2,
    });
    for line in &lines {
        reader.line(line)?;
    }
    let Reader { mut scene, files, .. } = reader;
    for required in ["domain", "dx_dy_dz", "time_window"] {
        if scene.provenance.of(required).0.is_none() {
            return Err(Error::file(path, format!("a gprMax model needs a #{required} command")));
        }
    }
    scene.provenance.files = files.read;
    scene.provenance.warnings = files.warnings;
    Ok(scene)
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Tm,
    Te,
}

struct Reader {
    scene: Scene,
    files: Files,
    infinity_m: [Option<f64>; 3],
    mode: Option<Mode>,
}

impl Reader {
    fn line(&mut self, line: &Line) -> Result<()> {
        let Line { command, origin, .. } = line;
        let usage = commands::usage(command).ok_or_else(|| {
            let hint = commands::nearest(command)
                .map_or("start a comment with ##".into(), |name| format!("did you mean #{name}?"));
            origin.invalid(format!("unknown command #{command}; {hint}"))
        })?;
        let mut values = Values::new(line, usage);
        values.infinity_m = self.infinity_m;
        if SINGLE.contains(&command.as_str()) {
            let first = self.scene.provenance.of(command);
            origin
                .require(first.0.is_none(), format_args!("#{command} already stands at {first}"))?;
            self.scene.provenance.settings.push((command.clone(), origin.clone()));
            self.setting(line, &mut values)?;
        } else if let Some(object) =
            read_objects::object(line, &mut values, &mut self.files, &self.scene)?
        {
            self.scene.objects.push(origin.holding(object));
        } else {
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
            "domain_mode" => match values.choice(&["TM", "TE", "3D"], String::from)? {
                "TM" => self.mode = Some(Mode::Tm),
                "TE" => {
                    self.mode = Some(Mode::Te);
                    scene.verbatim.push(line.origin.holding(verbatim(line)));
                }
                _ => {}
            },
            "domain" => {
                for axis in 0..3 {
                    // TM becomes the older spelling, an axis one cell thick.
                    let is_te = self.mode == Some(Mode::Te);
                    let thickness_m = if is_te { f64::INFINITY } else { scene.cell_m[axis] };
                    self.infinity_m[axis] = values.accept("inf").then_some(thickness_m);
                    scene.domain_m[axis] =
                        self.infinity_m[axis].map_or_else(|| values.number(), Ok)?;
                }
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
            "src_steps" => scene.source_step_m = values.point()?,
            _ => scene.receiver_step_m = values.point()?,
        }
        Ok(())
    }

    fn item(&mut self, line: &Line, values: &mut Values) -> Result<()> {
        let (scene, origin) = (&mut self.scene, &line.origin);
        match line.command.as_str() {
            "material" => scene.materials.push(origin.holding(material(values)?)),
            "add_dispersion_debye" => add_poles(values, origin, &mut scene.materials, |one| one)?,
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
                let ranges =
                    [values.numbers()?, values.numbers()?, values.numbers()?, values.numbers()?];
                let blend = Blend::Range(ranges);
                scene.mixtures.push(origin.holding(Mixture { blend, name: values.name()? }));
            }
            "waveform" => {
                let pulse = values.choice(&Pulse::ALL, Pulse::name)?;
                let [amplitude, frequency_hz] = values.numbers()?;
                let signal = Signal::Pulse { pulse, amplitude, frequency_hz };
                scene.waveforms.push(origin.holding(Waveform { signal, name: values.name()? }));
            }
            "excitation_file" => {
                let path = self.files.find(values.word()?, origin)?;
                let interpolation = values.optional(Values::word)?.unwrap_or("linear");
                let outside = match values.accept("extrapolate") {
                    true => None,
                    false => values.optional(Values::number)?.or(Some(0.0)),
                };
                let waveforms = excitation::read(&path, interpolation, outside)?;
                scene.waveforms.extend(waveforms.into_iter().map(|one| origin.holding(one)));
            }
            "hertzian_dipole" | "magnetic_dipole" | "voltage_source" => {
                scene.sources.push(origin.holding(source(&line.command, values)?));
            }
            "rx" => {
                let (position_m, name) = (values.point()?, values.optional(Values::name)?);
                let mut components = Vec::new();
                while !values.left().is_empty() {
                    components.push(values.choice(&Component::ALL, |one| one.to_string())?);
                }
                if name.is_some() && components.is_empty() {
                    components = Component::FIELDS.into();
                }
                scene.receivers.push(origin.holding(Receiver::Point {
                    position_m,
                    name,
                    components,
                }));
            }
            "rx_array" => {
                let (lower_m, upper_m, step_m) =
                    (values.point()?, values.point()?, values.point()?);
                let array = Receiver::Array(crate::Block { lower_m, upper_m, step_m });
                scene.receivers.push(origin.holding(array));
            }
            "add_surface_roughness" => read_objects::roughness(line, values, scene)?,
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
                    lower_m: values.point()?,
                    upper_m: values.upper()?,
                    name: values.name()?,
                }))
            }
            command => {
                check_foreign(command, values)?;
                if FOREIGN_SHAPES.contains(&command) {
                    scene.objects.push(origin.holding(Object::Verbatim(verbatim(line))));
                } else {
                    scene.verbatim.push(origin.holding(verbatim(line)));
                }
            }
        }
        Ok(())
    }
}

fn verbatim(line: &Line) -> Verbatim {
    let values = line.rest.split_whitespace().map(String::from).collect();
    Verbatim { command: line.command.clone(), values }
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
    values: &mut Values,
    origin: &Origin,
    materials: &mut [T],
    material: fn(&mut T) -> &mut Material,
) -> Result<()> {
    let mut poles = Vec::new();
    for _ in 0..values.whole::<usize>()? {
        poles.push(DebyePole {
            delta_permittivity: values.number()?,
            relaxation_s: values.number()?,
        });
    }
    for name in [vec![values.name()?], values.rest()].concat() {
        let found = materials.iter_mut().map(material).find(|material| material.name == name);
        let unknown = || origin.invalid(format!("unknown material {name}"));
        found.ok_or_else(unknown)?.medium.poles.extend(&poles);
    }
    Ok(())
}

fn source(command: &str, values: &mut Values) -> Result<Source> {
    let (axis, position_m) = (values.axis()?, values.point()?);
    let kind = match command {
        "hertzian_dipole" => SourceKind::HertzianDipole,
        "magnetic_dipole" => SourceKind::MagneticDipole,
        _ => SourceKind::Voltage { resistance_ohm: values.number()? },
    };
    let (waveform, active_s) = (values.name()?, values.optional(Values::numbers)?);
    let port = if command == "voltage_source" { values.rest() } else { vec![] };
    Ok(Source { kind, axis, position_m, waveform, active_s, port })
}

/// Checks the grammar of a command that is kept as written, as far as Echolith knows it.
fn check_foreign(command: &str, values: &mut Values) -> Result<()> {
    let (numbers, words) = match command {
        "transmission_line" => return source(command, values).map(drop),
        "num_threads" | "omp_threads" => return values.whole::<usize>().map(drop),
        "pml_formulation" => {
            values.choice(&["HORIPML", "MRIPML"], String::from)?;
            (0, 0)
        }
        "pml_cfs" => (0, 12),
        "add_dispersion_lorentz" => (values.whole::<usize>()?.saturating_mul(3), 1),
        "add_dispersion_drude" => (values.whole::<usize>()?.saturating_mul(2), 1),
        "add_surface_water" => values.point().and(values.upper()).map(|_| (1, 1))?,
        "add_grass" => values.point().and(values.upper()).map(|_| (4, 1))?,
        _ => (0, 0),
    };
    (0..numbers).try_for_each(|_| values.number().map(drop))?;
    (0..words).try_for_each(|_| values.word().map(drop))?;
    values.rest();
    Ok(())
}
