//! From a scene to command lines.

mod objects;

use std::borrow::Cow;
use std::fmt::Write as _;
use std::path::Path;

use echolith_core::input::extension;
use echolith_core::output::{self, Destination, Outputs, Staged};

use super::read_media::PROFILES;
use super::{commands, excitation};
use crate::error::Result;
use crate::located::Origin;
use crate::plan::file_name;
use crate::plan::lattice::Lattice;
use crate::scene::DEFAULT_ABSORBER_CELLS;
use crate::{
    AbsorberTerm, Axis, Blend, Block, Component, Grading, Object, Receiver, Scene, Signal,
    SourceKind, Time, Verbatim,
};

/// Writes a scene as a gprMax 4 input, which [`open`](super::open) turns back into that scene.
///
/// Sampled waveforms and voxels go into files beside it, named after it. Meshes become voxels. To
/// give gprMax the same random soil, write [`Scene::voxelised`]. No file that the scene was read
/// from is replaced.
pub fn save(scene: &Scene, to: impl Into<Destination>) -> Result<()> {
    let to = &to.into();
    scene.provenance.of("domain").require(
        !scene.is_beyond_a_file(),
        "a gprMax file can move only dipoles and receivers, in even steps; save each trace of this scene, from `Scene::at_trace`",
    )?;
    if scene.is_carrying() {
        let objects = scene.objects_at(0).into_iter().map(Cow::into_owned).collect();
        return save(&Scene { objects, ..scene.clone() }, to);
    }
    if scene.objects.iter().any(|object| object.is_mesh()) {
        return save(&scene.voxelise(Object::is_mesh)?, to);
    }
    let mut writer = Writer {
        scene,
        folder: &to.folder(),
        stem: plain_stem(to.path()),
        text: String::new(),
        sidecars: vec![],
        copied: vec![],
    };
    writer.settings()?;
    writer.materials()?;
    writer.waveforms()?;
    writer.antennas()?;
    for (index, object) in scene.objects.iter().enumerate() {
        writer.object(object, index + 1, &object.origin)?;
    }
    scene.verbatim.iter().try_for_each(|line| writer.verbatim(line, &line.origin))?;
    writer.outputs()?;
    let mut outputs = Outputs::new(scene.source_files());
    writer.sidecars.into_iter().try_for_each(|sidecar| outputs.push(sidecar))?;
    outputs.add(to, writer.text)?;
    Ok(outputs.commit().map(drop)?)
}

/// The file's name as one word that gprMax takes for a file or a database.
pub(super) fn plain_stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or("model".as_ref()).to_string_lossy();
    stem.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// The shortest text that reads back as the same numbers, and never as an iteration count.
fn numbers(groups: &[&[f64]]) -> String {
    groups.concat().iter().map(|number| format!("{number:?}")).collect::<Vec<_>>().join(" ")
}

fn block(block: &Block) -> String {
    numbers(&[&block.lower_m, &block.upper_m, &block.step_m])
}

fn grading<T>(grading: &Grading<T>, most: Option<f64>) -> String {
    let profile = PROFILES.get(usize::from(grading.power)).unwrap_or(&"unknown");
    let direction = if grading.is_reversed { "reverse" } else { "forward" };
    format!(
        "{profile} {direction} {:?} {}",
        grading.least,
        most.map_or("None".into(), |most| numbers(&[&[most]]))
    )
}

fn time(time: Time) -> String {
    match time {
        Time::Seconds(seconds) => numbers(&[&[seconds]]),
        Time::Iterations(count) => count.to_string(),
    }
}

fn word(name: &str, origin: &Origin) -> Result<String> {
    let is_word = !name.is_empty() && !name.contains(char::is_whitespace);
    origin.require(is_word, format_args!("{name:?} must be one word to stand in a gprMax file"))?;
    Ok(name.into())
}

fn words<'a>(names: impl IntoIterator<Item = &'a String>, origin: &Origin) -> Result<String> {
    Ok(names.into_iter().map(|name| word(name, origin)).collect::<Result<Vec<_>>>()?.join(" "))
}

struct Writer<'a> {
    scene: &'a Scene,
    folder: &'a Destination,
    stem: String,
    text: String,
    sidecars: Vec<Staged>,
    /// The side files that are among them.
    copied: Vec<usize>,
}

impl Writer<'_> {
    fn line(&mut self, command: &str, parts: &[&str]) {
        let parts: Vec<&str> = parts.iter().copied().filter(|part| !part.is_empty()).collect();
        writeln!(self.text, "#{command}: {}", parts.join(" ")).expect("a string takes any text");
    }

    fn settings(&mut self) -> Result<()> {
        let scene = self.scene;
        Origin::default()
            .require(!scene.title.contains(['\n', '\r']), "the title must be one line")?;
        if !scene.title.is_empty() {
            self.line("title", &[&scene.title]);
        }
        let mut domain_m = scene.domain_m;
        if scene.is_te {
            self.line("domain_mode", &["TE"]);
            domain_m[Lattice::new(scene)?.thin_axis.map_or(0, Axis::index)] = f64::INFINITY;
        }
        self.line("domain", &[&numbers(&[&domain_m])]);
        self.line("dx_dy_dz", &[&numbers(&[&scene.cell_m])]);
        self.line("time_window", &[&time(scene.time_window)]);
        if scene.stability_factor != 1.0 {
            self.line("time_step_stability_factor", &[&numbers(&[&[scene.stability_factor]])]);
        }
        if scene.absorber_cells != DEFAULT_ABSORBER_CELLS {
            let faces = [0, 1]
                .map(|side| scene.absorber_cells.map(|cells| cells[side].to_string()).join(" "));
            self.line("pml_cells", &[&faces[0], &faces[1]]);
        }
        if scene.stretching.is_summed {
            self.line("pml_formulation", &["MRIPML"]);
        }
        for AbsorberTerm { alpha, kappa, sigma } in &scene.stretching.terms {
            let parts = [
                grading(alpha, Some(alpha.most)),
                grading(kappa, Some(kappa.most)),
                grading(sigma, sigma.most),
            ];
            self.line("pml_cfs", &[&parts.join(" ")]);
        }
        for (command, step_m) in
            [("src_steps", scene.source_step_m), ("rx_steps", scene.receiver_step_m)]
        {
            if step_m != [0.0; 3] {
                self.line(command, &[&numbers(&[&step_m])]);
            }
        }
        Ok(())
    }

    fn materials(&mut self) -> Result<()> {
        for material in &self.scene.materials {
            let (medium, name) = (&material.medium, word(&material.name, &material.origin)?);
            let conductivity = if medium.is_pec { f64::INFINITY } else { medium.conductivity };
            let values =
                [medium.permittivity, conductivity, medium.permeability, medium.magnetic_loss];
            self.line("material", &[&numbers(&[&values]), &name]);
            let debye = medium
                .poles
                .iter()
                .map(|pole| numbers(&[&[pole.delta_permittivity, pole.relaxation_s]]));
            let lorentz = medium.lorentz_poles.iter().map(|pole| {
                numbers(&[&[pole.delta_permittivity, pole.frequency_hz, pole.damping_per_s]])
            });
            let drude = medium
                .drude_poles
                .iter()
                .map(|pole| numbers(&[&[pole.frequency_hz, pole.collisions_per_s]]));
            let kinds: [(_, Vec<String>); 3] = [
                ("debye", debye.collect()),
                ("lorentz", lorentz.collect()),
                ("drude", drude.collect()),
            ];
            for (kind, poles) in kinds.iter().filter(|(_, poles)| !poles.is_empty()) {
                self.line(
                    &format!("add_dispersion_{kind}"),
                    &[&poles.len().to_string(), &poles.join(" "), &name],
                );
            }
        }
        for mixture in &self.scene.mixtures {
            let name = word(&mixture.name, &mixture.origin)?;
            match &mixture.blend {
                Blend::Range(ranges) => {
                    self.line("material_range", &[&numbers(&[ranges.as_flattened()]), &name])
                }
                Blend::Peplinski(soil) => {
                    let fractions = [soil.sand_fraction, soil.clay_fraction];
                    let densities = [soil.bulk_density_g_per_cm3, soil.particle_density_g_per_cm3];
                    self.line(
                        "soil_peplinski",
                        &[&numbers(&[&fractions, &densities, &soil.water_fraction]), &name],
                    );
                }
            }
        }
        Ok(())
    }

    fn waveforms(&mut self) -> Result<()> {
        for (index, waveform) in self.scene.waveforms.iter().enumerate() {
            let (name, origin) = (word(&waveform.name, &waveform.origin)?, &waveform.origin);
            if let Some(fault) = waveform.signal.fault() {
                return Err(origin.invalid(format!("waveform {name}: {fault}")));
            }
            match &waveform.signal {
                Signal::Pulse { pulse, amplitude, frequency_hz } => {
                    self.line(
                        "waveform",
                        &[&pulse.name(), &numbers(&[&[*amplitude, *frequency_hz]]), &name],
                    );
                }
                Signal::Sampled(samples) => {
                    let file = format!("{}_waveform{}.txt", self.stem, index + 1);
                    let table =
                        |out: &mut dyn std::io::Write| excitation::write(out, &name, samples);
                    self.sidecars.push(output::stage(
                        self.folder.join(&file),
                        self.scene.source_files(),
                        table,
                    )?);
                    let outside =
                        samples.outside.map_or("extrapolate".into(), |value| numbers(&[&[value]]));
                    self.line(
                        "excitation_file",
                        &[&file, &word(&samples.interpolation, origin)?, &outside],
                    );
                }
            }
        }
        Ok(())
    }

    fn antennas(&mut self) -> Result<()> {
        for source in &self.scene.sources {
            let (command, resistance) = match source.kind {
                SourceKind::HertzianDipole => ("hertzian_dipole", None),
                SourceKind::MagneticDipole => ("magnetic_dipole", None),
                SourceKind::Voltage { resistance_ohm } => ("voltage_source", Some(resistance_ohm)),
                SourceKind::TransmissionLine { resistance_ohm } => {
                    ("transmission_line", Some(resistance_ohm))
                }
            };
            source.origin.require(
                source.port.is_empty() || (resistance.is_some() && source.active_s.is_some()),
                "port values need a voltage source with a start and a stop",
            )?;
            self.line(
                command,
                &[
                    &source.axis.to_string(),
                    &numbers(&[&source.position_m, resistance.as_slice()]),
                    &word(&source.waveform, &source.origin)?,
                    &numbers(&[source.active_s.as_slice().as_flattened()]),
                    &words(&source.port, &source.origin)?,
                ],
            );
        }
        for (index, receiver) in self.scene.receivers.iter().enumerate() {
            match &receiver.value {
                Receiver::Array(array) => self.line("rx_array", &[&block(array)]),
                Receiver::Point { position_m, name: None, components } if components.is_empty() => {
                    self.line("rx", &[&numbers(&[position_m])]);
                }
                // gprMax takes a name and components together or not at all.
                Receiver::Point { position_m, name, components } => {
                    let name = name.clone().unwrap_or_else(|| format!("rx{}", index + 1));
                    let components =
                        if components.is_empty() { &Component::FIELDS[..] } else { components };
                    let components: Vec<String> =
                        components.iter().map(Component::to_string).collect();
                    self.line(
                        "rx",
                        &[
                            &numbers(&[position_m]),
                            &word(&name, &receiver.origin)?,
                            &components.join(" "),
                        ],
                    );
                }
            }
        }
        Ok(())
    }

    fn verbatim(&mut self, Verbatim { command, values }: &Verbatim, origin: &Origin) -> Result<()> {
        origin.require(
            commands::usage(command).is_some(),
            format_args!("unknown command #{command}"),
        )?;
        let mut values = values.clone();
        // A file that only gprMax reads goes along, under a name of the model's.
        for (number, (name, path)) in (1..).zip(&self.scene.provenance.side_files) {
            let names =
                |value: &&mut String| name == *value || name.strip_suffix(".json") == Some(value);
            let Some(value) = values.iter_mut().find(names) else { continue };
            let own = match command.as_str() {
                "material_from_database" => name.clone(),
                _ => format!("{}_table{number}.{}", self.stem, extension(path)),
            };
            let to = self.folder.join(file_name(&own, origin)?);
            if name == value {
                *value = own;
            }
            if !self.copied.contains(&number)
                && std::fs::canonicalize(to.path()).ok() != std::fs::canonicalize(path).ok()
            {
                let copy = |out: &mut dyn std::io::Write| {
                    std::io::copy(&mut std::fs::File::open(path)?, out).map(drop)
                };
                self.sidecars.push(output::stage(to, self.scene.source_files(), copy)?);
                self.copied.push(number);
            }
        }
        self.line(&word(command, origin)?, &[&words(&values, origin)?]);
        Ok(())
    }

    fn outputs(&mut self) -> Result<()> {
        for snapshot in &self.scene.snapshots {
            self.line(
                "snapshot",
                &[
                    &block(&snapshot.block),
                    &time(snapshot.time),
                    &word(&snapshot.name, &snapshot.origin)?,
                ],
            );
        }
        for view in &self.scene.geometry_views {
            let detail = if view.per_edge { "f" } else { "n" };
            self.line(
                "geometry_view",
                &[&block(&view.block), &word(&view.name, &view.origin)?, detail],
            );
        }
        for export in &self.scene.geometry_exports {
            let corners = numbers(&[&export.lower_m, &export.upper_m]);
            self.line("geometry_objects_write", &[&corners, &word(&export.name, &export.origin)?]);
        }
        Ok(())
    }
}
