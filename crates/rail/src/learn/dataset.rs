//! Labelled pictures from the folders of simulated tracks.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use echolith_core::{Progress, input, output};
use echolith_detect::labels::{write_classes, write_picture};
use echolith_features::{Label, Labelled};
use rand::{SeedableRng, rngs::StdRng};
use rayon::prelude::*;

use super::variation;
use crate::detect::check_header;
use crate::error::{Error, Result};
use crate::labels::{LABEL_FILE, open_labels};
use crate::noise::Noise;
use crate::simulate::SURVEY_FILE;
use crate::volume::{COLUMNS_PER_M, Reduction, Volume};

/// The folder, within the set's, that takes the set until it is whole.
const UNFINISHED: &str = "unfinished.partial";

/// How simulated tracks become a label set.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// How many times each track is varied. Each gives a window for every metre.
    pub variants: usize,
    /// Seeds the variations.
    pub seed: u64,
    /// What becomes of the channels.
    pub reduction: Reduction,
    /// Follows the work, in variants.
    pub progress: Progress,
}

impl Default for Dataset {
    fn default() -> Self {
        Self {
            variants: 60,
            seed: 0,
            reduction: Reduction::default(),
            progress: Progress::default(),
        }
    }
}

impl Dataset {
    /// Writes `images`, `labels` and `classes.txt` into a new or empty folder, and returns the number
    /// of pictures. Each of `tracks` is a track's folder, or holds such folders.
    ///
    /// The pictures of a track share its number, so validation holds out whole tracks. The set
    /// appears only when it is whole, and a run that was stopped starts anew.
    pub fn write(&self, tracks: &[PathBuf], folder: impl AsRef<Path>) -> Result<usize> {
        let folder = folder.as_ref();
        let mut entries = folder.read_dir().into_iter().flatten().flatten();
        if entries.any(|entry| entry.file_name() != UNFINISHED) {
            return Err(Error::file(folder, "is not empty; choose another folder"));
        }
        output::check_folder(folder)?;
        let unfinished = folder.join(UNFINISHED);
        let refused = |cause| Error::from(output::Error::Write { path: folder.into(), cause });
        if unfinished.exists() {
            fs::remove_dir_all(&unfinished).map_err(refused)?;
        }
        let finish = |pictures| {
            // Without its pictures, which come last, it is no set.
            let names = ["classes.txt", "labels", "images"].into_iter();
            names
                .filter(|name| unfinished.join(name).exists())
                .try_for_each(|name| fs::rename(unfinished.join(name), folder.join(name)))
                .map(|()| pictures)
                .map_err(refused)
        };
        let written = self.fill(tracks, &unfinished).and_then(finish);
        // One that stays is cleared by the next run.
        let _ = fs::remove_dir_all(&unfinished);
        written
    }

    fn fill(&self, tracks: &[PathBuf], folder: &Path) -> Result<usize> {
        let tracks: Vec<_> =
            tracks.iter().map(|path| track_folders(path)).collect::<Result<_>>()?;
        let tracks = tracks.concat();
        let labels: Vec<_> = tracks
            .iter()
            .map(|track| open_labels(track.join(LABEL_FILE)))
            .collect::<Result<_>>()?;
        let classes = Vec::from_iter(
            labels.iter().flatten().map(|label| &label.class).collect::<BTreeSet<_>>(),
        );
        let (done, total) = (AtomicU64::new(0), tracks.len().saturating_mul(self.variants) as u64);
        let mut pictures = 0;
        for (number, (track, labels)) in tracks.iter().zip(&labels).enumerate() {
            let survey = echolith_io::open(track.join(SURVEY_FILE))?;
            check_header(&survey.streamed(), self.reduction)
                .map_err(|cause| Error::file(track, cause))?;
            let variant = |variant: usize| -> Result<usize> {
                self.progress.report(done.fetch_add(1, Ordering::Relaxed), total)?;
                let seed =
                    Noise::new(self.seed, "dataset").bits([number as i64, variant as i64, 0]);
                let rng = &mut StdRng::seed_from_u64(seed);
                let recording = variation::recording(&survey, rng)?;
                let streams = recording.streamed();
                let volume = Volume::new(&streams).map_err(|cause| Error::file(track, cause))?;
                let boxes = labels.iter().map(|label| Label {
                    class: classes.partition_point(|class| **class < label.class),
                    bounds: volume.bounds(label),
                });
                let mut echoes =
                    Labelled::new(volume.echoes(0..volume.columns())?, boxes.collect());
                variation::change_pulse(&mut echoes, rng);
                self.reduction.even_out(echoes.pixels.view_mut());
                let windows = (volume.columns() / COLUMNS_PER_M).max(1);
                for index in 0..windows {
                    let mut window = variation::window(&echoes, rng);
                    window.pixels = self.reduction.picture(window.pixels.view());
                    write_picture(
                        folder,
                        &format!("track_{number:08}_{variant}_{index}"),
                        &window,
                    )?;
                }
                Ok(windows)
            };
            pictures += (0..self.variants).into_par_iter().map(variant).sum::<Result<usize>>()?;
        }
        write_classes(folder, &classes)?;
        Ok(pictures)
    }
}

fn track_folders(path: &Path) -> Result<Vec<PathBuf>> {
    let is_track = |folder: &Path| folder.join(SURVEY_FILE).is_file();
    if is_track(path) {
        return Ok(vec![path.into()]);
    }
    let mut folders = input::entries(path)?;
    folders.retain(|folder| is_track(folder));
    if folders.is_empty() {
        return Err(Error::file(path, "holds no finished track; make one with `rail simulate`"));
    }
    Ok(folders)
}
