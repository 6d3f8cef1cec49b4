//! A track's folder: the survey, each channel with its labels, and the description.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use echolith_core::{Progress, Stream, Survey, output};
use ndarray::{Array2, Array3, s};

use super::Simulator;
use crate::antenna::CHANNELS;
use crate::error::{Error, Result};
use crate::labels::{LABEL_FILE, save_labels};

/// The name of the joined survey in a track's folder.
pub const SURVEY_FILE: &str = "survey.h5";
const LAYER_STEP_M: f64 = 0.25;

impl Simulator {
    /// Joins the segments in `folder`, writes the labels, and returns the survey's path.
    pub fn join(&self, folder: impl AsRef<Path>) -> Result<PathBuf> {
        let (folder, fingerprint) = (folder.as_ref(), self.fingerprint());
        let head = self.survey(Array3::zeros((CHANNELS, 1, self.samples())).view(), 0)?;
        let read = Arc::new(|channel: usize, traces: Range<usize>| -> Result<Array2<f32>> {
            let mut block = Array2::zeros((traces.len(), self.samples()));
            let each = self.lattice.positions_per_segment;
            for index in traces.start / each..traces.end.div_ceil(each) {
                let samples = self.read_segment(folder, index, &fingerprint)?.ok_or_else(|| {
                    Error::file(&super::segment::path(folder, index), "is missing or damaged")
                })?;
                for trace in self.lattice.segment(index).filter(|trace| traces.contains(trace)) {
                    let stored = samples.slice(s![channel, trace % each, ..]);
                    block.row_mut(trace - traces.start).assign(&stored);
                }
            }
            Ok(block)
        });
        let stream = |(channel, head): (usize, &echolith_core::Radargram)| {
            let (mut head, read) = (head.clone(), read.clone());
            head.line.space_evenly(0.0, self.step_m(), self.positions());
            Stream::new(head, self.positions(), move |traces| {
                read(channel, traces)
                    .map_err(|cause| echolith_core::Error::Source(cause.to_string()))
            })
        };
        let path = folder.join(SURVEY_FILE);
        let streams = head.channels().iter().enumerate().map(stream).collect();
        echolith_io::save_stream(&Survey::new(streams)?, &path, &Progress::default())?;

        let joined = echolith_io::OpenOptions::default().stream(&path)?;
        for (index, channel) in joined.channels().iter().enumerate() {
            let folder = folder.join(format!("channel_{:02}", index + 1));
            let alone = Survey::new(vec![channel.clone()])?;
            echolith_io::save_stream(&alone, folder.join("traces.h5"), &Progress::default())?;
            save_labels(folder.join(LABEL_FILE), &self.labels_in(index))?;
        }
        save_labels(folder.join(LABEL_FILE), &self.labels())?;
        self.describe(&folder.join("track.json"))?;
        Ok(path)
    }

    fn describe(&self, path: &Path) -> Result<()> {
        let layer = |index: usize| {
            let x_m = index as f64 * LAYER_STEP_M;
            let [ballast, subballast] = self.track.layer_depths_m(x_m, 0.0);
            serde_json::json!({"x_m": x_m, "ballast_bottom_m": ballast, "subballast_bottom_m": subballast})
        };
        let description = serde_json::json!({
            "version": 1,
            "fingerprint": self.fingerprint(),
            "track": self.track,
            "cell_m": self.lattice.cell_m,
            "cells": self.lattice.cells,
            "step_m": self.step_m(),
            "positions": self.positions(),
            "segments": self.lattice.segments(),
            "ballast_density": self.ground.ballast_density(),
            "layers": (0..=(self.track.length_m / LAYER_STEP_M) as usize).map(layer).collect::<Vec<_>>(),
        });
        Ok(output::write(path, &[], |out| Ok(serde_json::to_writer_pretty(out, &description)?))?)
    }
}
