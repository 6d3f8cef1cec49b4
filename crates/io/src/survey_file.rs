//! Echolith's own HDF5 survey file. `docs/formats.md` gives the layout.

use std::io::Write;

use echolith_core::{Fix, Mark, Radargram, Survey, TimeAxis};
use hdf5_pure::{AttrValue, FileBuilder};

use crate::error::{InFile, Result};
use crate::hdf5::Hdf5;

pub(crate) const VERSION_ATTRIBUTE: &str = "echolith_survey_version";
const VERSION: u32 = 1;

pub(crate) fn write(survey: &Survey, out: &mut dyn Write) -> std::io::Result<()> {
    let mut file = FileBuilder::new();
    file.set_attr(VERSION_ATTRIBUTE, AttrValue::U32(VERSION));
    file.create_dataset("header").with_vlen_strings(&[&serde_json::to_string(&survey.header)?]);
    for (index, channel) in survey.channels().iter().enumerate() {
        let mut group = file.create_group(&format!("channel{index}"));
        let numbers = [
            ("start_ns", Some(channel.time().start_ns())),
            ("sample_interval_ns", Some(channel.time().interval_ns())),
            ("time_zero_ns", channel.time_zero_ns),
            ("trace_spacing_m", channel.line.spacing_m),
            ("trace_interval_s", channel.line.trace_interval_s),
            ("antenna_mhz", channel.antenna.frequency_mhz),
            ("antenna_separation_m", channel.antenna.separation_m),
            ("antenna_height_m", channel.antenna.height_m),
            ("header_time_zero_ns", channel.hints.time_zero_ns),
            ("header_permittivity", channel.hints.permittivity),
        ];
        for (name, value) in numbers {
            if let Some(value) = value {
                group.set_attr(name, AttrValue::F64(value));
            }
        }
        group.set_attr("bookkeeping_samples", AttrValue::U64(channel.bookkeeping_samples as u64));
        group.set_attr("is_gather", AttrValue::U8(channel.line.is_gather.into()));
        if let Some(name) = &channel.antenna.name {
            group.set_attr("antenna_name", AttrValue::VarLenString(name.clone()));
        }

        let samples = channel.samples();
        group
            .create_dataset("samples")
            .with_f32_data(samples.as_slice().expect("a radargram is contiguous"))
            .with_shape(&[samples.nrows() as u64, samples.ncols() as u64]);
        group
            .create_dataset("history")
            .with_vlen_strings(&[&serde_json::to_string(&channel.history)?]);
        let line = &channel.line;
        if !line.positions_m.is_empty() {
            group.create_dataset("positions_m").with_f64_data(&line.positions_m);
        }
        if !line.marks.is_empty() {
            let (traces, labels): (Vec<_>, Vec<_>) =
                line.marks.iter().map(|mark| (mark.trace as u64, mark.label.as_str())).unzip();
            group.create_dataset("mark_traces").with_u64_data(&traces);
            group.create_dataset("mark_labels").with_vlen_strings(&labels);
        }
        if !line.fixes.is_empty() {
            let row = |fix: &Fix| {
                [
                    fix.trace as f64,
                    fix.latitude_deg,
                    fix.longitude_deg,
                    fix.altitude_m.unwrap_or(f64::NAN),
                ]
            };
            let rows: Vec<f64> = line.fixes.iter().flat_map(row).collect();
            group
                .create_dataset("fixes")
                .with_f64_data(&rows)
                .with_shape(&[line.fixes.len() as u64, 4]);
        }
        file.add_group(group.finish());
    }
    file.finish_to(out).map_err(std::io::Error::other)
}

pub(crate) fn read(file: &Hdf5) -> Result<Survey> {
    let version = file.attributes("")?.number(VERSION_ATTRIBUTE).unwrap_or(0.0);
    if version != f64::from(VERSION) {
        return Err(file.invalid("", format!(
            "this survey file has format version {version}, and this release reads version {VERSION}; update Echolith"
        )));
    }
    let groups = file.numbered_groups("", "channel")?;
    let channels = groups
        .iter()
        .map(|group| read_channel(file, group.trim_start_matches('/')))
        .collect::<Result<_>>()?;
    let mut survey = Survey::new(channels).in_file(&file.path)?;
    survey.header = json(file, "header")?;
    Ok(survey)
}

fn json<T: serde::de::DeserializeOwned>(file: &Hdf5, place: &str) -> Result<T> {
    serde_json::from_str(&file.strings(place)?.concat()).map_err(|cause| file.invalid(place, cause))
}

fn read_channel(file: &Hdf5, group: &str) -> Result<Radargram> {
    let attributes = file.attributes(group)?;
    let required = |name| {
        attributes
            .number(name)
            .ok_or_else(|| file.invalid(group, format!("the attribute {name} is missing")))
    };
    let inside = |name| format!("{group}/{name}");
    let time = TimeAxis::new(required("start_ns")?, required("sample_interval_ns")?)
        .in_file(&file.path)?;
    let mut channel = Radargram::new(file.samples(&inside("samples"), false)?, time.interval_ns())
        .in_file(&file.path)?;
    channel.set_time(time);
    channel.time_zero_ns = attributes.number("time_zero_ns");
    channel.bookkeeping_samples = required("bookkeeping_samples")? as usize;
    channel.antenna.name = attributes.text("antenna_name").map(Into::into);
    channel.antenna.frequency_mhz = attributes.number("antenna_mhz");
    channel.antenna.separation_m = attributes.number("antenna_separation_m");
    channel.antenna.height_m = attributes.number("antenna_height_m");
    channel.hints.time_zero_ns = attributes.number("header_time_zero_ns");
    channel.hints.permittivity = attributes.number("header_permittivity");
    channel.history = json(file, &inside("history"))?;

    let traces = channel.traces();
    let line = &mut channel.line;
    line.spacing_m = attributes.number("trace_spacing_m");
    line.trace_interval_s = attributes.number("trace_interval_s");
    line.is_gather = required("is_gather")? != 0.0;
    let stored = file.datasets(group)?;
    let has = |name: &str| stored.iter().any(|other| other == name);
    if has("positions_m") {
        line.positions_m = file.rows::<1>(&inside("positions_m"))?.into_flattened();
        if line.positions_m.len() != traces || !line.positions_m.iter().all(|x| x.is_finite()) {
            return Err(file
                .invalid(&inside("positions_m"), format!("it must hold {traces} finite numbers")));
        }
    }
    if has("mark_traces") {
        let pairs = file
            .rows(&inside("mark_traces"))?
            .into_iter()
            .zip(file.strings(&inside("mark_labels"))?);
        line.marks = pairs.map(|([trace], label)| Mark { trace: trace as usize, label }).collect();
    }
    if has("fixes") {
        let fix = |[trace, latitude_deg, longitude_deg, altitude_m]: [f64; 4]| Fix {
            trace: trace as usize,
            latitude_deg,
            longitude_deg,
            altitude_m: altitude_m.is_finite().then_some(altitude_m),
        };
        line.fixes = file.rows(&inside("fixes"))?.into_iter().map(fix).collect();
        line.fixes.sort_by_key(|fix| fix.trace);
    }
    Ok(channel)
}
