//! Echolith's own HDF5 survey file. `docs/formats.md` gives the layout.

use std::collections::BTreeMap;
use std::sync::Arc;

use echolith_core::{
    Fix, HistoryEntry, Mark, Radargram, SourceModel, State, Stream, Survey, TimeAxis,
};
use echolith_signal::Recipe;
use hdf5_pure::{AttrValue, FileBuilder};

use crate::error::{InFile, Result};
use crate::hdf5::Hdf5;
use crate::records::{Recording, Source};
use crate::simulated::Model;
use crate::write::{Job, encoded, records};
use crate::{MAX_TRACES, facts, hdf5_tail};

pub(crate) const VERSION_ATTRIBUTE: &str = "echolith_survey_version";
const VERSION: u32 = 1;

type Header = BTreeMap<String, String>;

pub(crate) fn write(job: &mut Job) -> Result<()> {
    let (survey, progress) = (job.survey, job.progress);
    job.fill(|out| {
        out.write_all(&all_but_samples(survey)?)?;
        survey.channels().iter().try_for_each(|channel| {
            records(out, channel, progress, |bytes, _, samples| {
                encoded(bytes, samples, f32::to_le_bytes)
            })
        })
    })
}

fn shape(channel: &Stream) -> [u64; 2] {
    [channel.traces() as u64, channel.head.samples_per_trace() as u64]
}

fn all_but_samples(survey: &Survey<Stream>) -> std::io::Result<Vec<u8>> {
    let mut file = FileBuilder::new();
    file.set_attr(VERSION_ATTRIBUTE, AttrValue::U32(VERSION));
    file.create_dataset("header").with_vlen_strings(&[&serde_json::to_string(&survey.header)?]);
    for (index, stream) in survey.channels().iter().enumerate() {
        let channel = &stream.head;
        let mut group = file.create_group(&format!("channel{index}"));
        for (name, value) in facts::list(channel) {
            group.set_attr(name, AttrValue::F64(value));
        }
        let mut words = facts::words(channel);
        // Otherwise the reader would take the source from the header.
        if channel.source.kind == Default::default()
            && survey.header.contains_key(Model::ATTRIBUTES[0])
        {
            words.push(("source", "antenna".into()));
        }
        for (name, word) in words {
            group.set_attr(name, AttrValue::VarLenString(word));
        }
        group.set_attr("bookkeeping_samples", AttrValue::U64(channel.bookkeeping_samples as u64));
        group.set_attr("is_gather", AttrValue::U8(channel.line.is_gather.into()));
        if let Some(name) = &channel.antenna.name {
            group.set_attr("antenna_name", AttrValue::VarLenString(name.clone()));
        }

        group
            .create_dataset("samples")
            .with_unallocated_storage(hdf5_pure::make_f32_type(), &shape(stream));
        group
            .create_dataset("history")
            .with_vlen_strings(&[&serde_json::to_string(&channel.history)?]);
        let line = &channel.line;
        if !line.positions_m.is_empty() {
            group.create_dataset("positions_m").with_f64_data(&line.positions_m);
        }
        if !line.elevations_m.is_empty() {
            group.create_dataset("elevations_m").with_f64_data(&line.elevations_m);
        }
        if !line.map_m.is_empty() {
            group
                .create_dataset("map_m")
                .with_f64_data(line.map_m.as_flattened())
                .with_shape(&[line.map_m.len() as u64, 2]);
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
    let mut bytes = file.finish().map_err(std::io::Error::other)?;
    let sizes = survey.channels().iter().map(shape).map(|[traces, len]| 4 * traces * len);
    hdf5_tail::allocate(&mut bytes, sizes)
        .ok_or_else(|| std::io::Error::other("the HDF5 library laid the file out in a new way"))?;
    Ok(bytes)
}

/// A file that another program wrote may keep its only channel at the root.
pub(crate) fn channel_groups(file: &Hdf5) -> Result<Vec<String>> {
    let has_samples = file.datasets("")?.iter().any(|name| name == "samples");
    if has_samples { Ok(vec![String::new()]) } else { file.numbered_groups("", "channel") }
}

pub(crate) fn read(file: Hdf5) -> Result<Recording<'static>> {
    let file = &Arc::new(file);
    let version = file.attributes("")?.number(VERSION_ATTRIBUTE).unwrap_or(VERSION.into());
    if version != f64::from(VERSION) {
        return Err(file.invalid("", format!(
            "this survey file has format version {version}, and this release reads version {VERSION}; update Echolith"
        )));
    }
    let (groups, header) = (channel_groups(file)?, json(file, "", "header")?);
    let (channels, sources): (Vec<_>, Vec<_>) = groups
        .iter()
        .map(|group| read_channel(file, group.trim_start_matches('/'), &header))
        .collect::<Result<_>>()?;
    let mut survey = Survey::new(channels).in_file(&file.path)?;
    survey.header = header;
    Ok(Recording { heads: survey, sources })
}

fn per_trace<const N: usize>(file: &Hdf5, place: &str, traces: usize) -> Result<Vec<[f64; N]>> {
    let rows = file.rows(place)?;
    if rows.len() != traces || !rows.as_flattened().iter().all(|value| value.is_finite()) {
        return Err(file.invalid(place, format!("it must hold {traces} rows of finite numbers")));
    }
    Ok(rows)
}

/// Rows that begin with the number of a trace, which may lie past the line's end.
fn numbered<const N: usize>(file: &Hdf5, place: &str) -> Result<Vec<[f64; N]>> {
    let rows = file.rows(place)?;
    if !rows.iter().all(|row| (0.0..=f64::from(u32::MAX)).contains(&row[0])) {
        return Err(file.invalid(place, "the number of a trace is damaged"));
    }
    Ok(rows)
}

/// Empty if the `group` has no dataset of this name.
fn json<T: serde::de::DeserializeOwned + Default>(
    file: &Hdf5,
    group: &str,
    name: &str,
) -> Result<T> {
    if !file.datasets(group)?.iter().any(|other| other == name) {
        return Ok(T::default());
    }
    let place = format!("{group}/{name}");
    serde_json::from_str(&file.strings(&place)?.concat())
        .map_err(|cause| file.invalid(&place, cause))
}

/// The first release stored no state. The steps of its history tell it.
fn state_after(history: &[HistoryEntry]) -> State {
    history.chunks(1).fold(State::default(), |mut state, entry| match Recipe::from_history(entry) {
        Ok(recipe) => recipe.steps[0].effect(state),
        // Another program's step may have done anything to the amplitudes.
        Err(_) => {
            state.is_mixed = true;
            state
        }
    })
}

/// The first release stored no source. The header of a gprMax output tells it.
fn source_in(header: &Header, antenna_name: Option<&str>) -> SourceModel {
    let triple =
        |key: &str| header.get(key)?.split(' ').map(|number| number.parse().ok()).collect();
    let component = antenna_name
        .filter(|_| header.contains_key("gprMax"))
        .and_then(|name| name.rsplit(' ').next());
    Model::new(triple).source(component.unwrap_or_default())
}

fn read_channel(
    file: &Arc<Hdf5>,
    group: &str,
    header: &Header,
) -> Result<(Radargram, Source<'static>)> {
    let attributes = file.attributes(group)?;
    let interval_ns = attributes
        .number("sample_interval_ns")
        .ok_or_else(|| file.invalid(group, "the attribute sample_interval_ns is missing"))?;
    let or_zero = |name| attributes.number(name).unwrap_or(0.0);
    let inside = |name| format!("{group}/{name}");
    let time = TimeAxis::new(or_zero("start_ns"), interval_ns).in_file(&file.path)?;
    let (place, traces) = (inside("samples"), file.row_count(&inside("samples"))?);
    if traces as u64 > MAX_TRACES {
        return Err(
            file.invalid(&place, format!("it holds more than the limit of {MAX_TRACES} traces"))
        );
    }
    let mut channel =
        Radargram::new(file.some_rows(&place, 0..traces.min(1), false)?, time.interval_ns())
            .in_file(&file.path)?;
    channel.set_time(time);
    facts::set(&mut channel, |name| attributes.number(name));
    channel.bookkeeping_samples = or_zero("bookkeeping_samples") as usize;
    channel.antenna.name = attributes.text("antenna_name").map(Into::into);
    channel.history = json(file, group, "history")?;
    facts::set_words(&mut channel, |name| attributes.text(name)).in_file(&file.path)?;
    if channel.state.is_raw() {
        channel.state = state_after(&channel.history);
    }
    if attributes.text("source").is_none() && channel.source == SourceModel::default() {
        channel.source = source_in(header, channel.antenna.name.as_deref());
    }

    let line = &mut channel.line;
    line.is_gather = or_zero("is_gather") != 0.0;
    let stored = file.datasets(group)?;
    let has = |name: &str| stored.iter().any(|other| other == name);
    if has("positions_m") {
        line.positions_m = per_trace::<1>(file, &inside("positions_m"), traces)?.into_flattened();
    }
    if has("elevations_m") {
        line.elevations_m = per_trace::<1>(file, &inside("elevations_m"), traces)?.into_flattened();
    }
    if has("map_m") {
        line.map_m = per_trace(file, &inside("map_m"), traces)?;
    }
    if has("mark_traces") {
        let pairs = numbered(file, &inside("mark_traces"))?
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
        line.fixes = numbered(file, &inside("fixes"))?.into_iter().map(fix).collect();
        line.fixes.sort_by_key(|fix| fix.trace);
    }
    let file = file.clone();
    Ok((
        channel,
        Source { traces, read: Box::new(move |traces| file.some_rows(&place, traces, false)) },
    ))
}
