//! Measuring the finder against labels.

mod precision;
mod set;

use echolith_core::Progress;
use serde::Serialize;

use crate::find::{Segmenter, rank};
use crate::{Cues, Error, FindOptions, Finder, Masks, Object, Result};
use precision::PixelScores;
pub use set::LabelSet;
use set::{Item, Truth};

/// A box finds an obstacle if their IoU is at least this.
const LEAST_IOU: f32 = 0.25;

/// Settings of [`Finder::evaluate`].
#[derive(Debug, Clone)]
pub struct EvaluateOptions {
    /// How objects are found, but for the cues.
    pub find: FindOptions,
    /// The methods to measure.
    pub methods: Vec<(Masks, Cues)>,
    /// Follows the frames.
    pub progress: Progress,
}

impl Default for EvaluateOptions {
    fn default() -> Self {
        let (find, method, progress) = Default::default();
        Self { find, methods: vec![method], progress }
    }
}

/// How one method did on a set.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// What made the masks.
    pub masks: Masks,
    /// The cues that counted.
    pub cues: Cues,
    /// The frames with an obstacle.
    pub obstacle_frames: usize,
    /// Those with one among the first three objects, at a box IoU of 0.25.
    pub in_first_three: usize,
    /// Those with an alarm on one.
    pub alarmed: usize,
    /// The obstacles in all frames.
    pub obstacles: usize,
    /// Those with an alarm on them.
    pub obstacles_alarmed: usize,
    /// The average precision over all scored pixels, if there are masks.
    pub pixel_ap: Option<f64>,
    /// The frames without an obstacle.
    pub clear_frames: usize,
    /// The alarms in them.
    pub false_alarms: usize,
}

impl Metrics {
    fn add(&mut self, objects: &[Object], truth: &Truth) {
        let finds = |object: &Object, obstacle| object.bounds.iou(obstacle) >= LEAST_IOU;
        let alarms = objects.iter().filter(|object| object.alarm);
        if truth.boxes.is_empty() {
            self.clear_frames += 1;
            self.false_alarms += alarms.count();
            return;
        }
        let alarmed = truth
            .boxes
            .iter()
            .filter(|obstacle| alarms.clone().any(|object| finds(object, obstacle)))
            .count();
        let is_early = objects
            .iter()
            .take(3)
            .any(|object| truth.boxes.iter().any(|obstacle| finds(object, obstacle)));
        self.obstacle_frames += 1;
        self.in_first_three += usize::from(is_early);
        self.alarmed += usize::from(alarmed > 0);
        self.obstacles += truth.boxes.len();
        self.obstacles_alarmed += alarmed;
    }
}

impl Finder {
    /// Measures each of the `methods` on a set. They share the passes of the backbone, and the
    /// labels reach none of them.
    pub fn evaluate(&self, set: &LabelSet, options: &EvaluateOptions) -> Result<Vec<Metrics>> {
        let EvaluateOptions { find: options, methods, progress } = options;
        options.check()?;
        let needs_sam = methods.iter().any(|(masks, _)| *masks == Masks::Sam);
        let sam = self.sam.as_ref().filter(|_| needs_sam);
        if needs_sam && sam.is_none() {
            return Err(Error::Setting("this finder was loaded without SAM".into()));
        }
        let blank = |&(masks, cues)| {
            (Metrics { masks, cues, ..Metrics::default() }, PixelScores::default())
        };
        let mut results: Vec<_> = methods.iter().map(blank).collect();
        for (index, item) in set.items.iter().enumerate() {
            progress.report(index as u64, set.items.len() as u64)?;
            let (picture, truth) = item.load()?;
            let maps = self.maps(&picture);
            let segmenter = sam.map(|sam| Segmenter::new(sam, &picture, &maps));
            for (evaluation, pixels) in &mut results {
                let options = FindOptions {
                    cues: evaluation.cues,
                    camera: options.camera.or(set.camera),
                    ..options.clone()
                };
                let sam = segmenter.as_ref().filter(|_| evaluation.masks == Masks::Sam);
                let findings = rank(maps.clone(), picture.dim(), &options, sam);
                evaluation.add(&findings.objects, &truth);
                if let Some(labels) = &truth.pixels {
                    let scores = findings.scores(picture.dim());
                    pixels.extend(
                        scores
                            .into_iter()
                            .zip(labels)
                            .filter_map(|(score, label)| Some((score, (*label)?))),
                    );
                }
            }
        }
        if let Some(Item::Masked { mask, .. }) = set.items.first()
            && results.iter().any(|(evaluation, _)| evaluation.obstacles == 0)
        {
            let cause = "no mask marks an obstacle: 255 means not scored, so mark them with 1";
            return Err(Error::file(echolith_core::output::folder_of(mask), cause));
        }
        Ok(Vec::from_iter(results.into_iter().map(|(evaluation, pixels)| Metrics {
            pixel_ap: pixels.average_precision(),
            ..evaluation
        })))
    }
}
