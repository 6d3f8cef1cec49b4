use echolith_classify::Samples;
use echolith_core::require;
use ndarray::Array2;

use super::{Features, Labelling};
use crate::error::{Error, Result};
use crate::log::Log;
use crate::scan::Window;

/// A log with labels.
#[derive(Debug, Clone, PartialEq)]
pub struct Recording {
    /// The scans.
    pub log: Log,
    /// For each raw scan; `None` leaves it out.
    pub labels: Vec<Option<usize>>,
}

/// The features and labels of recordings that share a window.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    /// A row for each labelled scan, in order, but for those too soon after the start or a gap
    /// for the features.
    pub samples: Samples,
    /// What the rows hold.
    pub features: Features,
    /// What the labels mean.
    pub labelling: Labelling,
    /// The window of all scans.
    pub window: Window,
}

impl Dataset {
    /// Works out the features.
    pub fn new(recordings: &[Recording], features: Features, labelling: Labelling) -> Result<Self> {
        require(!recordings.is_empty(), "there are no recordings")?;
        let window = recordings[0].log.window()?;
        let (mut values, mut labels) = (Vec::new(), Vec::new());
        for recording in recordings {
            same_window(window, recording.log.window()?)?;
            let (rows, settled) = features.of(&recording.log)?;
            for ((row, is_settled), label) in rows.outer_iter().zip(settled).zip(&recording.labels)
            {
                if let Some(label) = label.filter(|_| is_settled) {
                    values.extend(row);
                    labels.push(label);
                }
            }
        }
        require(!labels.is_empty(), "no scan has a label")?;
        let rows = Array2::from_shape_vec((labels.len(), values.len() / labels.len()), values);
        let samples = Samples::new(rows.expect("rows of one window are equally long"), labels)?;
        Ok(Self { samples, features, labelling, window })
    }
}

/// A feature stands for one range, so it means nothing in another window.
pub(super) fn same_window(trained: Window, other: Window) -> Result<()> {
    // Radars snap the same setting to bins of 1.9 ps.
    if other.start_ps.abs_diff(trained.start_ps) <= 2
        && trained == (Window { start_ps: trained.start_ps, ..other })
    {
        return Ok(());
    }
    Err(Error::Setting(
        format!("a log has scans of {other}, but the training scans have {trained}").into(),
    ))
}
