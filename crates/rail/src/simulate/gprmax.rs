//! Handing a track to gprMax, and taking its outputs back.

use echolith_core::output::Destination;
use std::path::{Path, PathBuf};

use ndarray::{Array2, Axis};

use super::SimulateOptions;
use super::Simulator;
use super::shots::neighbours;
use crate::error::{Error, Result};

fn input_path(folder: &Path, position: usize, transmitter: usize) -> PathBuf {
    folder.join("gprmax").join(format!("position_{position:06}_transmitter_{}.in", transmitter + 1))
}

impl Simulator {
    /// Writes a gprMax input for each run that `folder` still lacks, into `folder/gprmax`, and
    /// returns their number. [`Self::run`] uses the outputs that it finds beside them.
    pub fn write_gprmax_inputs(
        &self,
        folder: impl Into<Destination>,
        options: &SimulateOptions,
    ) -> Result<usize> {
        let (to, title) = (folder.into(), self.fingerprint());
        let folder = to.path();
        let (left, _) = self.missing(folder, options.shard.unwrap_or_default())?;
        let mut written = 0;
        for (done, &index) in left.iter().enumerate() {
            let slab = self.slab(self.lattice.segment(index));
            for position in self.lattice.segment(index) {
                options.progress.report(done as u64, left.len() as u64)?;
                for transmitter in 0..self.track.antenna.transmitters() {
                    let scene =
                        self.draw(&slab, position, |live| live == transmitter).title(&title);
                    echolith_scene::gprmax::save(
                        &scene,
                        to.at(input_path(folder, position, transmitter)),
                    )?;
                    written += 1;
                }
            }
        }
        Ok(written)
    }

    /// A position's channels, if gprMax has run all of its inputs.
    pub(super) fn read_gprmax_outputs(
        &self,
        folder: &Path,
        position: usize,
        fingerprint: &str,
    ) -> Result<Option<Array2<f32>>> {
        let mut shots = Vec::new();
        for transmitter in 0..self.track.antenna.transmitters() {
            let path = input_path(folder, position, transmitter).with_extension("h5");
            if !path.exists() {
                return Ok(None);
            }
            let output = echolith_io::open(&path)?;
            let is_ours = output.header.get("Title").is_some_and(|title| title == fingerprint);
            if !is_ours || output.channels().len() != self.track.antenna.channels.div_ceil(2) {
                return Err(Error::file(&path, "is of another track; choose another folder"));
            }
            let dt_ns = output.channels()[0].time().interval_ns();
            shots.push(self.resampled(output.stack()?.index_axis(Axis(1), 0), dt_ns));
        }
        Ok(Some(neighbours(&shots, self.track.antenna.channels)))
    }
}
