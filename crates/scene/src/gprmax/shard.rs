//! One shard of a B-scan.
//!
//! It is a merged output of its own traces, and after the end of that HDF5 file a seal, which
//! readers of HDF5 pass over: a description as JSON, its length in 8 bytes, the SHA-256 of all
//! before, and a last line that names the version.

use std::io;
use std::path::{Path, PathBuf};

use echolith_core::output::Destination;
use echolith_core::{Fault, Setting, Shard, output};
use ndarray::{Array3, ArrayView2, s};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::header::Header;
use super::output::{Output, text};
use crate::error::{Error, Result};
use crate::plan::MAX_TRACES;
use crate::{Grid, Recordings};

const LAST_LINE: &[u8] = b"\necholith shard 1\n";
const ATTRIBUTE: &str = "Shard";

#[derive(Debug, Serialize, Deserialize)]
struct Seal {
    shard: String,
    /// The grid's fingerprint.
    model: String,
    header: Header,
}

/// The file of a shard, read and found whole.
#[derive(Debug)]
pub struct ShardFile {
    /// Which of its B-scan's shards it is.
    pub shard: Shard,
    /// The [`Grid::fingerprint`] of its model.
    pub model: String,
    pub(super) header: Header,
    pub(super) recordings: Recordings,
}

fn traces_of(shard: Shard, planned: usize) -> Vec<usize> {
    (0..planned).filter(|&trace| shard.contains(trace)).collect()
}

/// Writes the traces of one shard for [`merge`](super::merge()), whole or not at all, and never over
/// one of `inputs`. A shard beyond the last trace has none.
pub fn write_shard(
    grid: &Grid,
    shard: Shard,
    recordings: &Recordings,
    to: impl Into<Destination>,
    inputs: &[PathBuf],
) -> Result<()> {
    let to = to.into();
    let path = to.path();
    if recordings.traces != traces_of(shard, grid.plan.traces) {
        return Err(Error::file(path, format!("the recordings are not those of shard {shard}")));
    }
    let seal =
        Seal { shard: shard.to_string(), model: grid.fingerprint(), header: Header::new(grid) };
    let mut file = Output::new(&seal.header, recordings, true, path)?.file();
    file.set_attr(ATTRIBUTE, text(shard));
    Ok(output::write(&to, inputs, |out| {
        let mut bytes = file.finish().map_err(io::Error::other)?;
        let json = serde_json::to_vec(&seal)?;
        bytes.extend(&json);
        bytes.extend((json.len() as u64).to_le_bytes());
        [&bytes, &Sha256::digest(&bytes)[..], LAST_LINE]
            .iter()
            .try_for_each(|part| out.write_all(part))
    })?)
}

impl ShardFile {
    /// Reads a file of [`write_shard`], or says why it is damaged or none.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Fault> {
        let path = path.as_ref();
        let damaged = |cause: &str| Fault::Damaged { path: path.into(), cause: cause.into() };
        let bytes = std::fs::read(path).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => Fault::Missing(format!("the file {}", path.display())),
            _ => damaged(&format!("cannot read: {cause}")),
        })?;
        let Some((content, hash)) =
            bytes.strip_suffix(LAST_LINE).and_then(<[u8]>::split_last_chunk::<32>)
        else {
            let attributes =
                hdf5_pure::File::from_bytes(bytes).and_then(|file| file.root().attrs());
            return Err(
                if attributes.is_ok_and(|attributes| !attributes.contains_key(ATTRIBUTE)) {
                    Fault::Foreign {
                        path: path.into(),
                        cause: format!(
                            "it was not written with {}; the files of a gprMax run open as one line with {}",
                            Setting::Shard,
                            Setting::Series
                        ),
                    }
                } else {
                    damaged("it is cut short, or is no shard that this release knows")
                },
            );
        };
        if Sha256::digest(content)[..] != *hash {
            return Err(damaged("its checksum does not match"));
        }
        Self::parse(content).ok_or_else(|| damaged("its traces do not match its description"))
    }

    /// The number of traces in the whole B-scan.
    pub fn planned_traces(&self) -> usize {
        self.header.traces
    }

    fn parse(content: &[u8]) -> Option<Self> {
        let (content, len) = content.split_last_chunk()?;
        let json_start = content.len().checked_sub(u64::from_le_bytes(*len).try_into().ok()?)?;
        let (hdf5, json) = content.split_at(json_start);
        let Seal { shard, model, header } = serde_json::from_slice(json).ok()?;
        let shard: Shard =
            shard.parse().ok().filter(|_| (1..=MAX_TRACES).contains(&header.traces))?;
        let traces = traces_of(shard, header.traces);
        let shape = [traces.len(), header.channels(), header.iterations];
        let bytes = shape.into_iter().try_fold(4, usize::checked_mul)?;
        let mut samples = (bytes <= hdf5.len()).then(|| Array3::zeros(shape))?;

        let file = hdf5_pure::File::from_bytes(hdf5.to_vec()).ok()?;
        for (channel, name) in header.datasets().enumerate().take(shape[1]) {
            let values = file.dataset(&name).ok()?.read_f32().ok()?;
            let stored = ArrayView2::from_shape((header.iterations, traces.len()), &values).ok()?;
            samples.slice_mut(s![.., channel, ..]).assign(&stored.t());
        }
        Some(Self { shard, model, header, recordings: Recordings { traces, samples } })
    }
}
