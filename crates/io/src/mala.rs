//! Bare samples with a text header: MALÅ RD3 and RD7, and ImpulseRadar IPRB.

use std::sync::Arc;

use echolith_core::WarningKind::DoubtfulHeader;
use echolith_core::{LIGHT_M_PER_NS, Mark, Radargram, Survey};

use crate::error::{InFile, Result};
use crate::facts::Facts;
use crate::folder::ChannelFile;
use crate::input::{Blob, Input};
use crate::records::{Encoding, Layout, Recording, if_positive};
use crate::sidecar::{self, Sidecar};
use crate::text::{Header, lines};
use crate::{antenna, gps};

const MOST_CHANNELS: usize = 256;

pub(crate) fn read_mala<'a>(
    input: &mut Input,
    blob: &Arc<Blob<'a>>,
    encoding: Encoding,
) -> Result<Recording<'a>> {
    let header = Header::read(input, &input.header_of(&blob.path, "rad")?, ':')?;
    let by_time = match header.number("DISTANCE FLAG")? {
        Some(flag) => flag == 0.0,
        None => header.number("TIME FLAG")? == Some(1.0),
    };
    read(input, blob, header, encoding, by_time)
}

/// The file of a profile's first channel brings those of the others.
pub(crate) fn read_impulse_radar<'a>(
    input: &mut Input<'a>,
    blob: &Arc<Blob<'a>>,
) -> Result<Recording<'a>> {
    let mut recording = read_impulse_channel(input, blob)?;
    let mut path = blob.path.clone();
    if ChannelFile::of(&path).is_some_and(|file| file.is_first()) {
        while let Some(next) =
            ChannelFile::of(&path).and_then(|file| input.companion(&file.next()?, "iprb"))
        {
            let other = Arc::new(input.open(&next)?);
            (recording, path) =
                (recording.with(read_impulse_channel(input, &other)?, &next)?, next);
        }
    }
    Ok(recording)
}

fn read_impulse_channel<'a>(input: &mut Input, blob: &Arc<Blob<'a>>) -> Result<Recording<'a>> {
    let header = Header::read(input, &input.header_of(&blob.path, "iprh")?, ':')?;
    let encoding = match header.count("DATA VERSION")? {
        16 => Encoding::I16,
        32 => Encoding::I32,
        version => return Err(header.invalid(format!("DATA VERSION is {version}, not 16 or 32"))),
    };
    let by_time =
        header.text("TRIG SOURCE").is_some_and(|source| !source.eq_ignore_ascii_case("wheel"));
    read(input, blob, header, encoding, by_time)
}

fn read<'a>(
    input: &mut Input,
    blob: &Arc<Blob<'a>>,
    header: Header,
    encoding: Encoding,
    by_time: bool,
) -> Result<Recording<'a>> {
    let samples = header.count("SAMPLES")?;
    // FREQUENCY is the sampling rate, not the antenna's.
    let interval_ns = 1000.0 / header.positive("FREQUENCY")?;
    let layout = Layout { channels: channels(&header)?, ..Layout::plain(samples, encoding) };
    let traces = layout.count(
        input,
        blob,
        header.hint("LAST TRACE").map(|n| n as usize / layout.channels),
    )?;
    let window_ns = samples as f64 * interval_ns;
    if let Some(stated) =
        header.hint("TIMEWINDOW").filter(|stated| (stated / window_ns - 1.0).abs() > 0.01)
    {
        input.warn(DoubtfulHeader, &header.path, format!("TIMEWINDOW is {stated} ns, but SAMPLES and FREQUENCY give {window_ns:.3} ns, which is used"));
    }

    let mut radargram =
        Radargram::new(layout.read(blob, 0..1, 0)?, interval_ns).in_file(&header.path)?;
    if by_time {
        radargram.line.trace_interval_s = header.number("TIME INTERVAL")?.and_then(if_positive);
    } else if let Some(spacing_m) = header.number("DISTANCE INTERVAL")?.and_then(if_positive) {
        radargram.line.space_evenly(
            header.number("START POSITION")?.unwrap_or(0.0),
            spacing_m,
            traces,
        );
    }
    let name = header.text("ANTENNAS").or(header.text("ANTENNA"));
    radargram.antenna.name = name.map(Into::into);
    radargram.antenna.frequency_mhz = name.and_then(antenna::frequency_mhz);
    radargram.antenna.separation_m = header.number("ANTENNA SEPARATION")?.and_then(if_positive);
    radargram.hints.time_zero_ns = header.hint("ZERO LEVEL").map(|sample| sample * interval_ns);
    radargram.hints.permittivity = header
        .hint("SOIL VELOCITY")
        .and_then(|m_per_us| if_positive((1000.0 * LIGHT_M_PER_NS / m_per_us).powi(2)));
    Facts(&header.whole).restore(&mut radargram, traces, 0.0).in_file(&header.path)?;

    let channel = |index: usize| {
        let mut channel = radargram.clone();
        channel
            .replace_samples(layout.read(blob, 0..1, index)?, channel.time())
            .in_file(&blob.path)?;
        Ok(channel)
    };
    let mut survey = Survey::new((0..layout.channels).map(channel).collect::<Result<_>>()?)
        .in_file(&blob.path)?;
    for (ending, parse) in [("cor", gps::cor as fn(&str) -> Sidecar), ("mrk", mrk)] {
        // ImpulseRadar names these after the profile, and not after a channel.
        let profile =
            ChannelFile::of(&blob.path).filter(|_| input.companion(&blob.path, ending).is_none());
        let path = profile.map_or(blob.path.clone(), |file| file.profile());
        sidecar::attach(input, &path, ending, survey.channels_mut(), traces, |text| {
            Ok(parse(text))
        });
    }
    survey.header = header.into_values();
    Ok(layout.recording(blob, survey, traces))
}

/// How many channels take turns in the file. An array may also write a file for each, and its line
/// is then as long as all its traces make it.
fn channels(header: &Header) -> Result<usize> {
    let count = header.text("NUMBER_OF_CH").map_or(Ok(1), |_| header.count("NUMBER_OF_CH"))?;
    if count > MOST_CHANNELS {
        return Err(
            header.invalid(format!("NUMBER_OF_CH is {count}, over the limit of {MOST_CHANNELS}"))
        );
    }
    let steps = || {
        Some(
            (header.hint("STOP POSITION")? - header.hint("START POSITION").unwrap_or(0.0)).abs()
                / header.hint("DISTANCE INTERVAL")?
                / header.hint("LAST TRACE")?,
        )
    };
    Ok(if steps().is_some_and(|share| (0.75..1.5).contains(&share)) { 1 } else { count })
}

/// A row per mark, its trace first. Rows that begin with a word are headings.
fn mrk(text: &str) -> Sidecar {
    let mut sidecar = Sidecar::default();
    for row in lines(text) {
        let (trace, label) = row.split_once([' ', '\t', ',', ';']).unwrap_or((row, ""));
        match gps::from_one(trace) {
            Some(trace) => sidecar.marks.push(Mark { trace, label: label.trim().into() }),
            None => sidecar.garbled += usize::from(!row.starts_with(char::is_alphabetic)),
        }
    }
    sidecar
}
