//! A track's folder: the survey, each channel with its labels, and the description.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use echolith_core::output::{Destination, Outputs};
use echolith_core::{Progress, Stream, Survey};
use ndarray::{Array2, Array3, s};

use super::Simulator;
use crate::error::{Error, Result};
use crate::labels::{LABEL_FILE, write_labels};

/// The name of the joined survey in a track's folder.
pub const SURVEY_FILE: &str = "survey.h5";
const DESCRIPTION_FILE: &str = "track.json";
/// What a joined track has at its root.
pub(super) const RESULTS: [&str; 3] = [SURVEY_FILE, LABEL_FILE, DESCRIPTION_FILE];
const LAYER_STEP_M: f64 = 0.25;

impl Simulator {
    /// Joins the segments in `folder`, writes the labels, and returns the survey's path.
    pub fn join(&self, folder: impl Into<Destination>) -> Result<PathBuf> {
        let (to, fingerprint) = (folder.into(), self.fingerprint());
        let folder = to.path();
        let head =
            self.survey(Array3::zeros((self.track.antenna.channels, 1, self.samples())).view(), 0)?;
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
        // The labels are staged first, since they are what a user may have edited.
        let channel_folder = |index: usize| to.join(format!("channel_{:02}", index + 1));
        let mut outputs = Outputs::new(&[]);
        outputs.fill(to.join(LABEL_FILE), |out| write_labels(out, &self.labels()))?;
        for index in 0..self.track.antenna.channels {
            outputs.fill(channel_folder(index).join(LABEL_FILE), |out| {
                write_labels(out, &self.labels_in(index))
            })?;
        }
        outputs.fill(to.join(DESCRIPTION_FILE), |out| {
            Ok(serde_json::to_writer_pretty(out, &self.description())?)
        })?;

        let survey = to.join(SURVEY_FILE);
        let streams = head.channels().iter().enumerate().map(stream).collect();
        echolith_io::save_stream(&Survey::new(streams)?, &survey, &Progress::default())?;
        let joined = echolith_io::OpenOptions::default().stream(survey.path())?;
        for (index, channel) in joined.channels().iter().enumerate() {
            let alone = Survey::new(vec![channel.clone()])?;
            echolith_io::save_stream(
                &alone,
                channel_folder(index).join("traces.h5"),
                &Progress::default(),
            )?;
        }
        outputs.commit()?;
        Ok(survey.path().into())
    }

    fn description(&self) -> serde_json::Value {
        let layer = |index: usize| {
            let x_m = index as f64 * LAYER_STEP_M;
            let [ballast, subballast] = self.track.layer_depths_m(x_m, 0.0);
            serde_json::json!({"x_m": x_m, "ballast_bottom_m": ballast, "subballast_bottom_m": subballast})
        };
        serde_json::json!({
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
        })
    }
}
