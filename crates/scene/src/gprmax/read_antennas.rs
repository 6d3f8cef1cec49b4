//! The commands that send and record.

use super::excitation;
use super::lines::{Files, Line};
use super::values::Values;
use crate::error::Result;
use crate::{
    Block, Bowtie, Component, Pulse, Receiver, Scene, Signal, Source, SourceKind, Time, Waveform,
};

/// Whether the line was one of them.
pub(super) fn line(
    line: &Line,
    values: &mut Values,
    files: &mut Files,
    scene: &mut Scene,
) -> Result<bool> {
    let origin = &line.origin;
    match line.command.as_str() {
        "waveform" => {
            let pulse = values.choice(&Pulse::ALL, Pulse::name)?;
            let [amplitude, frequency_hz] = values.numbers()?;
            let signal = Signal::Pulse { pulse, amplitude, frequency_hz };
            scene.waveforms.push(origin.holding(Waveform { signal, name: values.name()? }));
        }
        "excitation_file" => {
            let path = files.find(values.word()?, origin)?;
            let interpolation = values.optional(Values::word)?.unwrap_or("linear");
            let outside = match values.accept("extrapolate") {
                true => None,
                false => values.optional(Values::number)?.or(Some(0.0)),
            };
            let waveforms = excitation::read(&path, interpolation, outside)?;
            scene.waveforms.extend(waveforms.into_iter().map(|one| origin.holding(one)));
        }
        "hertzian_dipole" | "magnetic_dipole" | "voltage_source" | "transmission_line" => {
            scene.sources.push(origin.holding(source(&line.command, values)?))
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
            scene.receivers.push(origin.holding(Receiver::Point { position_m, name, components }));
        }
        "rx_array" => {
            let (lower_m, upper_m, step_m) = (values.point()?, values.point()?, values.lower()?);
            scene.receivers.push(origin.holding(Receiver::Array(Block {
                lower_m,
                upper_m,
                step_m,
            })));
        }
        "shielded_bowtie" => {
            let (axis, position_m, frequency_hz) =
                (values.axis()?, values.point()?, values.number()?);
            origin.require(frequency_hz >= 1e6, "give the frequency in Hz, such as 900e6")?;
            let bowtie = Bowtie {
                axis,
                separation_m: values.optional(Values::number)?,
                ..Bowtie::new(frequency_hz / 1e6)
            };
            let before =
                std::mem::replace(scene, Scene::new([0.0; 3], [0.0; 3], Time::Iterations(0)));
            *scene = before.bowtie_from(&bowtie, position_m, origin)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn source(command: &str, values: &mut Values) -> Result<Source> {
    let (axis, position_m) = (values.axis()?, values.point()?);
    let kind = match command {
        "hertzian_dipole" => SourceKind::HertzianDipole,
        "magnetic_dipole" => SourceKind::MagneticDipole,
        "transmission_line" => SourceKind::TransmissionLine { resistance_ohm: values.number()? },
        _ => SourceKind::Voltage { resistance_ohm: values.number()? },
    };
    let (waveform, active_s) = (values.name()?, values.optional(Values::numbers)?);
    let port = if kind.resistance_ohm().is_some() { values.rest() } else { vec![] };
    Ok(Source { kind, axis, position_m, waveform, active_s, port })
}
