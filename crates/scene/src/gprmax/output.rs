//! Traces in the HDF5 layout of gprMax 4.

use std::io;
use std::path::{Path, PathBuf};

use echolith_core::output;
use echolith_core::output::Destination;
use hdf5_pure::AttrValue::{self, F64, F64Array, I32Array, I64, I64Array};
use hdf5_pure::{FileBuilder, GroupBuilder};
use ndarray::s;

use super::header::{Header, TOTALS};
use crate::error::{Error, Result};
use crate::plan::lattice::Index;
use crate::{Component, FeedLine, Grid, GridSource, Recordings, Signal, SourceKind};

/// The release whose layout is written. Readers take the `gprMax` attribute for that.
pub(super) const LAYOUT_VERSION: &str = "4.0.2";

const FEW_RECEIVERS: usize = 256;

pub(super) fn text(value: impl ToString) -> AttrValue {
    AttrValue::VarLenString(value.to_string())
}

/// Whether a name ends as gprMax's outputs do: in `.h5`, `.hdf5` or `.out`.
pub fn has_output_ending(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ["h5", "hdf5", "out"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    })
}

/// Writes what a solver recorded, whole or not at all, and never over one of `inputs`.
///
/// A plan of one trace gets the single-trace layout. Any other gets the merged one, however few of
/// its traces are given; `/trace_metadata/TraceIndex` then says which they are, from 0.
pub fn write_output(
    grid: &Grid,
    recordings: &Recordings,
    to: impl Into<Destination>,
    inputs: &[PathBuf],
) -> Result<()> {
    write_with(&Header::new(grid), recordings, &to.into(), inputs)
}

/// What [`write_output`] would write, for a reader that takes it from memory.
#[doc(hidden)]
pub fn output_bytes(grid: &Grid, recordings: &Recordings) -> Result<Vec<u8>> {
    let (header, name) = (Header::new(grid), Path::new("the simulation"));
    Output::new(&header, recordings, true, name)?
        .file()
        .finish()
        .map_err(|cause| Error::file(name, cause))
}

pub(super) fn write_with(
    header: &Header,
    recordings: &Recordings,
    to: &Destination,
    inputs: &[PathBuf],
) -> Result<()> {
    let path = to.path();
    let output = Output::new(header, recordings, header.traces > 1, path)?;
    let (traces, planned) = (&recordings.traces, header.traces);
    if traces.is_empty() || traces.len() > planned || traces.iter().any(|&trace| trace >= planned) {
        return Err(Error::file(
            path,
            format!("the recordings must be of traces from 0 to {}", planned - 1),
        ));
    }
    Ok(output::write(to, inputs, |out| output.file().finish_to(out).map_err(io::Error::other))?)
}

pub(super) struct Output<'a> {
    header: &'a Header,
    recordings: &'a Recordings,
    is_merged: bool,
}

impl<'a> Output<'a> {
    pub fn new(
        header: &'a Header,
        recordings: &'a Recordings,
        is_merged: bool,
        path: &Path,
    ) -> Result<Self> {
        let shape = recordings.samples.dim();
        let expected = (recordings.traces.len(), header.channels(), header.iterations);
        if shape != expected {
            let cause =
                format!("the samples have the shape {shape:?}, and the grid needs {expected:?}");
            return Err(Error::file(path, cause));
        }
        Ok(Self { header, recordings, is_merged })
    }

    pub fn file(&self) -> FileBuilder {
        let header = self.header;
        let mut file = FileBuilder::new();
        let steps = |step: [isize; 3]| I32Array(step.map(|cells| cells as i32).into());
        let attributes = [
            ("gprMax", text(LAYOUT_VERSION)),
            ("Echolith", text(env!("CARGO_PKG_VERSION"))),
            ("Title", text(&header.title)),
            ("Iterations", I64(header.iterations as i64)),
            ("dt", F64(header.dt_s)),
            ("dx_dy_dz", F64Array(header.cell_m.into())),
            ("nx_ny_nz", I64Array(header.cells.map(|cells| cells as i64).into())),
            ("nrx", I64(header.split_receivers().0.len() as i64)),
            ("nsrc", I64(header.sources.len() as i64)),
            ("nports", I64(0)),
            ("neigenmodeports", I64(0)),
            ("srcsteps", steps(header.source_step)),
            ("rxsteps", steps(header.receiver_step)),
            ("ReceiverOrder", text("construction")),
            ("ReceiverOrderSchemaVersion", I64(1)),
            ("ReceiverTimingSchemaVersion", I64(1)),
            ("SourceExcitationSchemaVersion", I64(1)),
        ];
        for (name, value) in attributes {
            file.set_attr(name, value);
        }
        let mut receivers = file.create_group("rxs");
        self.receivers(&mut receivers);
        file.add_group(receivers.finish());
        let mut sources = file.create_group("srcs");
        for (index, source) in header.split_sources().0.iter().enumerate() {
            let mut group = sources.create_group(&format!("src{}", index + 1));
            self.source(&mut group, source);
            sources.add_group(group.finish());
        }
        file.add_group(sources.finish());
        if !header.split_sources().1.is_empty() {
            let mut lines = file.create_group("tls");
            self.lines(&mut lines);
            file.add_group(lines.finish());
        }
        if self.is_merged {
            file.set_attr("MergedOutput", AttrValue::I8(1));
            file.set_attr("MergedOutputSchemaVersion", I64(2));
            file.set_attr(
                "MergedContent",
                text("real_time_domain_receivers_and_terminal_voltages"),
            );
            file.set_attr("ntraces", I64(self.recordings.traces.len() as i64));
            let mut metadata = file.create_group("trace_metadata");
            self.metadata(&mut metadata);
            file.add_group(metadata.finish());
        }
        file
    }

    /// gprMax's strings are of variable length, and the library gives each of those a 4 kB heap.
    /// With many receivers that would outweigh the samples, so their strings are then fixed.
    fn label(&self, value: impl ToString) -> AttrValue {
        if self.header.receivers.len() > FEW_RECEIVERS {
            AttrValue::String(value.to_string())
        } else {
            text(value)
        }
    }

    fn first_trace(&self) -> usize {
        self.recordings.traces.first().copied().unwrap_or(0)
    }

    fn position_m(&self, index: Index) -> [f64; 3] {
        [0, 1, 2].map(|axis| index[axis] as f64 * self.header.cell_m[axis])
    }

    fn place(&self, group: &mut GroupBuilder, index: Index) {
        group.set_attr("Position", F64Array(self.position_m(index).into()));
        group.set_attr("GridPosition", I32Array(index.map(|node| node as i32).into()));
    }

    /// Writes a channel, which is electric or, half a step earlier, magnetic.
    fn channel(&self, group: &mut GroupBuilder, name: &str, channel: usize, is_electric: bool) {
        let (Recordings { traces, samples }, header) = (self.recordings, self.header);
        let shape = [header.iterations as u64, traces.len() as u64];
        let values: Vec<f32> = samples.slice(s![.., channel, ..]).t().iter().copied().collect();
        group
            .create_dataset(name)
            .with_f32_data(&values)
            .with_shape(&shape[..1 + usize::from(self.is_merged)])
            .set_attr("Quantity", self.label(name))
            .set_attr("SampleInterval", F64(header.dt_s))
            .set_attr("TimeSampleOffset", F64(if is_electric { 0.0 } else { -header.dt_s / 2.0 }));
    }

    fn lines(&self, parent: &mut GroupBuilder) {
        let (header, (_, lines)) = (self.header, self.header.split_sources());
        let mut channels = header.channels().saturating_sub(2 * lines.len())..header.channels();
        for (number, line) in (1..).zip(lines) {
            let mut group = parent.create_group(&format!("tl{number}"));
            self.source(&mut group, line);
            group.set_attr("Resistance", F64(line.kind.resistance_ohm().unwrap_or_default()));
            group.set_attr("dl", F64(FeedLine::cell_m(header.dt_s)));
            for (name, values) in ["Vinc", "Iinc"].into_iter().zip(line.incident()) {
                group.create_dataset(name).with_f32_data(&values);
            }
            for (name, channel) in TOTALS.into_iter().zip(&mut channels) {
                self.channel(&mut group, name, channel, name == TOTALS[0]);
            }
            parent.add_group(group.finish());
        }
    }

    fn receivers(&self, parent: &mut GroupBuilder) {
        let mut channels = 0..;
        for (index, receiver) in self.header.split_receivers().0.iter().enumerate() {
            let mut group = parent.create_group(&format!("rx{}", index + 1));
            group.set_attr("Name", self.label(&receiver.name));
            group.set_attr(
                "NameKind",
                self.label(if receiver.is_named { "user" } else { "generated" }),
            );
            group.set_attr("BuildIndex", I64(index as i64));
            self.place(&mut group, self.header.receiver_index(receiver, self.first_trace()));
            for (&component, channel) in receiver.components.iter().zip(&mut channels) {
                self.channel(
                    &mut group,
                    &component.to_string(),
                    channel,
                    component < Component::Hx,
                );
            }
            parent.add_group(group.finish());
        }
    }

    /// gprMax leaves this out of merged files, and with it the waveform. It does no harm there.
    fn source(&self, group: &mut GroupBuilder, source: &GridSource) {
        let header = self.header;
        let (kind, quantity, units, lattice) = match source.kind {
            SourceKind::HertzianDipole => {
                ("HertzianDipole", "electric_current", "A", "electric_half_step")
            }
            SourceKind::MagneticDipole => {
                ("MagneticDipole", "magnetic_dipole_waveform", "", "magnetic_whole_step")
            }
            SourceKind::Voltage { resistance_ohm: 0.0 } => {
                ("VoltageSource", "imposed_gap_voltage", "V", "electric")
            }
            SourceKind::Voltage { .. } => {
                ("VoltageSource", "generator_voltage", "V", "electric_half_step")
            }
            SourceKind::TransmissionLine { .. } => {
                ("TransmissionLine", "generator_voltage", "V", "electric_half_step")
            }
        };
        let [i, j, k] = source.index;
        group.set_attr("Type", text(kind));
        group.set_attr("ID", text(format!("{kind}({i},{j},{k})")));
        group.set_attr("Polarisation", text(source.axis));
        self.place(group, self.header.source_index(source, self.first_trace()));

        let offset_s = source.offset_steps() * header.dt_s;
        let mut attributes = vec![
            ("SchemaVersion", I64(1)),
            ("SourceType", text(kind)),
            ("DrivingQuantity", text(quantity)),
            ("Units", text(units)),
            ("UpdateLattice", text(lattice)),
            ("Polarisation", text(source.axis)),
            ("SampleInterval", F64(header.dt_s)),
            ("TimeSampleOffset", F64(offset_s)),
            ("WaveformEvaluationTimeOffset", F64(offset_s)),
            ("SourceStartTime", F64(source.active_s[0])),
            ("SourceStopTime", F64(source.active_s[1])),
            ("WaveformID", text(&source.waveform.name)),
        ];
        attributes.extend(match source.kind {
            SourceKind::HertzianDipole => vec![
                ("SpatialScale", F64(header.cell_m[source.axis.index()])),
                ("SpatialScaleQuantity", text("dipole_length")),
                ("SpatialScaleUnits", text("m")),
            ],
            SourceKind::MagneticDipole => vec![("SpatialScale", F64(1.0))],
            SourceKind::Voltage { resistance_ohm }
            | SourceKind::TransmissionLine { resistance_ohm } => {
                vec![("SpatialScale", F64(1.0)), ("Resistance", F64(resistance_ohm))]
            }
        });
        attributes.extend(match source.waveform.signal {
            Signal::Pulse { pulse, amplitude, frequency_hz } => vec![
                ("WaveformType", text(pulse.name())),
                ("WaveformAmplitude", F64(amplitude)),
                ("WaveformFrequency", F64(frequency_hz)),
            ],
            Signal::Sampled(_) => vec![("WaveformType", text("user"))],
        });
        let mut excitation = group.create_group("excitation");
        for (name, value) in attributes {
            excitation.set_attr(name, value);
        }
        let samples: Vec<f32> = source.samples.iter().map(|&sample| sample as f32).collect();
        excitation
            .create_dataset("samples")
            .with_f32_data(&samples)
            .set_attr("SampleCount", I64(samples.len() as i64));
        group.add_group(excitation.finish());
    }

    fn metadata(&self, metadata: &mut GroupBuilder) {
        let traces = &self.recordings.traces;
        metadata.set_attr("SchemaVersion", I64(2));
        metadata.set_attr("NumberOfTraces", I64(traces.len() as i64));
        let numbers: Vec<i64> = traces.iter().map(|&trace| trace as i64).collect();
        metadata.create_dataset("TraceIndex").with_i64_data(&numbers);
        let mut receivers = metadata.create_group("rxs");
        for (index, receiver) in self.header.split_receivers().0.iter().enumerate() {
            let mut group = receivers.create_group(&format!("rx{}", index + 1));
            self.track(&mut group, |trace| self.header.receiver_index(receiver, trace));
            group
                .create_dataset("Name")
                .with_vlen_strings(&vec![receiver.name.as_str(); traces.len()]);
            group.create_dataset("Recorded").with_i8_data(&vec![1; traces.len()]);
            receivers.add_group(group.finish());
        }
        metadata.add_group(receivers.finish());
        let (plain, lines) = self.header.split_sources();
        for (kind, sources) in
            [("src", plain), ("tl", lines)].into_iter().take(1 + usize::from(!lines.is_empty()))
        {
            let mut parent = metadata.create_group(&format!("{kind}s"));
            for (number, source) in (1..).zip(sources) {
                let mut group = parent.create_group(&format!("{kind}{number}"));
                self.track(&mut group, |trace| self.header.source_index(source, trace));
                parent.add_group(group.finish());
            }
            metadata.add_group(parent.finish());
        }
    }

    /// Where an antenna is in each trace.
    fn track(&self, group: &mut GroupBuilder, index: impl Fn(usize) -> Index) {
        let nodes: Vec<Index> = self.recordings.traces.iter().map(|&trace| index(trace)).collect();
        let shape = [nodes.len() as u64, 3];
        let positions_m: Vec<f64> = nodes.iter().flat_map(|&node| self.position_m(node)).collect();
        group.create_dataset("Position").with_f64_data(&positions_m).with_shape(&shape);
        let nodes: Vec<i64> = nodes.as_flattened().iter().map(|&node| node as i64).collect();
        group.create_dataset("GridPosition").with_i64_data(&nodes).with_shape(&shape);
    }
}
