//! Telling which format a file has.

use std::path::{Path, PathBuf};

use echolith_core::input::extension;

use crate::error::{Error, Result};
use crate::input::{Blob, Input};
use crate::{dzt, hdf5, segy};

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Dzt,
    Dt1,
    Rd3,
    Rd7,
    Iprb,
    IdsDt,
    Segy,
    Hdf5,
}

/// The file that holds the samples, when the user named a header or sidecar instead.
pub(crate) fn data_file(input: &Input, path: &Path) -> Result<PathBuf> {
    let candidates: &[&str] = match extension(path).as_str() {
        "hd" => &["DT1"],
        "rad" => &["rd7", "rd3"],
        "iprh" => &["iprb"],
        "hdr_dt" => &["DT"],
        "dzg" | "dzx" => &["DZT"],
        _ => return Ok(path.into()),
    };
    if !input.exists(path) {
        return Ok(path.into());
    }
    candidates.iter().find_map(|other| input.companion(path, other)).ok_or_else(|| {
        Error::MissingFile {
            path: path.into(),
            role: "data",
            missing: path.with_extension(candidates[candidates.len() - 1]),
        }
    })
}

/// Goes by the extension, and by the content where the extension says nothing.
pub(crate) fn identify(blob: &Blob) -> Result<Format> {
    let start = blob.read(0, blob.len.min(8) as usize)?;
    let unsupported =
        |what: &str| Err(Error::Unsupported { path: blob.path.clone(), what: what.into() });
    Ok(match extension(&blob.path).as_str() {
        _ if *start == *hdf5::MAGIC => Format::Hdf5,
        "h5" | "hdf5" | "out" => Format::Hdf5,
        "dzt" => Format::Dzt,
        "dt1" => Format::Dt1,
        "rd3" => Format::Rd3,
        "rd7" => Format::Rd7,
        "iprb" => Format::Iprb,
        "dt" => Format::IdsDt,
        "sgy" | "segy" | "seg" => Format::Segy,
        "gpz" => {
            return unsupported(
                "this is a Sensors & Software GPZ project; export its lines from EKKO_Project as DT1 and HD files, and open those",
            );
        }
        "npy" => {
            return unsupported(
                "this is a NumPy array, which has no time axis; convert the recording to .h5 instead",
            );
        }
        "in" => {
            return unsupported("this is a gprMax model, not its output; run it with `simulate`");
        }
        "sg2" | "seg2" => return unsupported("SEG-2 is not supported; export it as SEG-Y"),
        "png" | "jpg" | "jpeg" | "bmp" | "tif" | "tiff" => {
            return unsupported(
                "this is a picture, not a recording; `detect run` searches pictures",
            );
        }
        _ if dzt::layout(blob).is_ok() => Format::Dzt,
        _ if segy::layout(blob).is_ok() => Format::Segy,
        "csv" => return unsupported("a table has no time axis; if it is a PulsON log, use `uwb`"),
        "" => return unsupported("the format is unknown"),
        other => return unsupported(&format!("the format .{other} is unknown")),
    })
}
