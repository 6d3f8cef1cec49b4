//! Bare matrices, whose axes the caller gives.

mod matlab;
mod numpy;
mod text;

use echolith_core::{Radargram, Setting, SettingError, Survey, TimeAxis};
use ndarray::Array2;

use crate::OpenOptions;
use crate::error::{InFile, Result};
use crate::input::{Blob, Input};
use crate::records::{Recording, typical_step};

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Numpy,
    Matlab,
    Text,
}

/// A matrix for each channel, and the axes of a table that Echolith wrote.
#[derive(Default)]
struct Matrices {
    channels: Vec<Array2<f32>>,
    time: Option<TimeAxis>,
    positions_m: Vec<f64>,
}

/// With the name of its format.
pub(crate) fn read(
    input: &mut Input,
    blob: &Blob,
    kind: Kind,
    options: &OpenOptions,
) -> Result<(&'static str, Recording<'static>)> {
    // A table that names no axis may be anything, so that is said before it is parsed.
    let has_axes = matches!(kind, Kind::Text) && text::has_axes(blob);
    if options.sample_interval_ns.is_none() && !has_axes {
        let log =
            if matches!(kind, Kind::Text) { "if it is a PulsON log, use `uwb`; " } else { "" };
        let cause = format_args!("{log}a matrix has no time axis");
        return Err(SettingError::needs(Setting::SampleInterval, cause)).in_file(&blob.path);
    }
    let (name, Matrices { channels, time, positions_m }) = match kind {
        Kind::Numpy => ("npy", numpy::read(blob)?),
        Kind::Matlab => ("mat", matlab::read(blob)?),
        Kind::Text => ("text", text::read(input, blob)?),
    };
    let channel = |matrix: Array2<f32>| {
        let samples = if options.transpose && !has_axes { matrix.reversed_axes() } else { matrix };
        let mut line = Radargram::new(samples, options.sample_interval_ns.unwrap_or(1.0))?;
        line.set_time(time.unwrap_or(line.time()));
        line.line.spacing_m = typical_step(&positions_m);
        line.line.positions_m.extend(line.line.spacing_m.iter().flat_map(|_| &positions_m));
        Ok(line)
    };
    let channels = channels
        .into_iter()
        .map(channel)
        .collect::<Result<_, echolith_core::Error>>()
        .in_file(&blob.path)?;
    Ok((name, Recording { heads: Survey::new(channels).in_file(&blob.path)?, sources: Vec::new() }))
}
