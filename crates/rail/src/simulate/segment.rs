//! A segment's file: a survey whose header ties it to its track and guards its samples.

use std::path::{Path, PathBuf};

use echolith_core::output::Destination;
use echolith_core::{Fault, Radargram, Survey};
use ndarray::{Array3, ArrayView3};
use sha2::{Digest, Sha256};

use super::Simulator;
use crate::error::{Error, Result};

/// Raised whenever the same track would give other samples, so that old segments are not reused.
const PHYSICS_VERSION: u32 = 1;

fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:.24x}", Sha256::digest(bytes))
}

fn checksum(samples: ArrayView3<f32>) -> String {
    digest(samples.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>())
}

pub(super) fn folder(track_folder: &Path) -> PathBuf {
    track_folder.join("segments")
}

pub(super) fn path(track_folder: &Path, index: usize) -> PathBuf {
    folder(track_folder).join(format!("{index:06}.h5"))
}

/// Only a missing or damaged segment is written, and that of another track is refused before.
pub(super) fn destination(track_folder: &Destination, index: usize) -> Destination {
    track_folder.at(path(track_folder.path(), index)).known()
}

impl Simulator {
    /// Changes with whatever changes the samples: not with labels, or where an STL file lies.
    pub fn fingerprint(&self) -> String {
        let mut track = self.track.clone();
        track.objects.iter_mut().for_each(|object| (object.file, object.label) = (None, None));
        let meshes: Vec<_> = self.meshes.iter().map(|(_, mesh)| mesh).collect();
        digest(serde_json::to_vec(&(PHYSICS_VERSION, track, meshes)).expect("it is plain data"))
    }

    /// Wraps `[channel, position, sample]` that start at a position.
    pub(super) fn survey(&self, samples: ArrayView3<f32>, first: usize) -> Result<Survey> {
        let antenna = &self.track.antenna;
        let mut channels = Vec::new();
        for (index, samples) in samples.outer_iter().enumerate() {
            let mut channel = Radargram::new(samples.to_owned(), self.interval_ns())?;
            channel.line.space_evenly(first as f64 * self.step_m(), self.step_m(), samples.nrows());
            channel.time_zero_ns = Some(antenna.delay_ns() + antenna.horn_ns());
            channel.antenna = echolith_core::Antenna {
                name: Some(format!("simulated channel {}", index + 1)),
                frequency_mhz: Some(antenna.frequency_mhz),
                separation_m: Some(self.track.separation_m()),
                height_m: Some(antenna.height_m),
            };
            channels.push(channel);
        }
        Ok(Survey::new(channels)?)
    }

    pub(super) fn write_segment(
        &self,
        folder: &Destination,
        index: usize,
        samples: ArrayView3<f32>,
        fingerprint: &str,
    ) -> Result<()> {
        let mut survey = self.survey(samples, self.lattice.segment(index).start)?;
        survey.header.extend([
            ("track".into(), fingerprint.into()),
            ("segment".into(), index.to_string()),
            ("checksum".into(), checksum(samples)),
        ]);
        echolith_io::save(&survey, destination(folder, index))?;
        Ok(())
    }

    /// `None` if the segment is missing or damaged. One of another track is an error.
    pub(super) fn read_segment(
        &self,
        folder: &Path,
        index: usize,
        fingerprint: &str,
    ) -> Result<Option<Array3<f32>>> {
        let path = path(folder, index);
        match self.inspect(&path, fingerprint) {
            Err(Fault::Foreign { .. }) => {
                Err(Error::file(&path, "is of another track; choose another folder"))
            }
            found => Ok(found.ok().and_then(|(held, samples)| (held == index).then_some(samples))),
        }
    }

    /// Which of this track's segments a file holds, and its samples.
    pub(super) fn inspect(
        &self,
        path: &Path,
        fingerprint: &str,
    ) -> Result<(usize, Array3<f32>), Fault> {
        let damaged = |cause: &str| Fault::Damaged { path: path.into(), cause: cause.into() };
        let survey = echolith_io::open(path).map_err(|_| damaged("it cannot be read"))?;
        let said = |key: &str| survey.header.get(key).map_or("", String::as_str);
        if said("track") != fingerprint {
            return Err(Fault::Foreign {
                path: path.into(),
                cause: "it is not of this track".into(),
            });
        }
        let index = said("segment").parse().ok().filter(|&index| index < self.segments());
        let is_whole = |(index, samples): &(usize, Array3<f32>)| {
            samples.dim()
                == (self.track.antenna.channels, self.lattice.segment(*index).len(), self.samples())
                && said("checksum") == checksum(samples.view())
        };
        index
            .zip(survey.stack().ok())
            .filter(is_whole)
            .ok_or_else(|| damaged("its checksum does not match"))
    }
}
