//! One box for each object, from the windows that saw it.

use super::Detection;
use crate::labels::{Label, SLEEPER};

/// Boxes that overlap by more than this show one object.
const SAME_OBJECT_IOU: f64 = 0.25;
/// An object is settled once this many windows have passed it by.
const PATIENCE: usize = 3;

pub(super) struct Merger {
    min_score: f32,
    /// The boxes of each object that later windows may still add to, and its age in windows.
    open: Vec<(Vec<Detection>, usize)>,
    settled: Vec<Detection>,
}

impl Merger {
    pub fn new(min_score: f32) -> Self {
        Self { min_score, open: Vec::new(), settled: Vec::new() }
    }

    /// The windows must come in order along the line.
    pub fn add(&mut self, window: Vec<Detection>) {
        for found in window {
            // A shallow container may lie right under a sleeper, but two containers cannot share a place.
            let is_same = |other: &Detection| {
                (other.label.class == SLEEPER) == (found.label.class == SLEEPER)
                    && other.label.iou(&found.label) > SAME_OBJECT_IOU
            };
            match self.open.iter_mut().find(|(boxes, _)| boxes.iter().any(is_same)) {
                Some((boxes, _)) => boxes.push(found),
                None => self.open.push((vec![found], 0)),
            }
        }
        self.open.iter_mut().for_each(|(_, age)| *age += 1);
        self.settle(PATIENCE);
    }

    pub fn finish(mut self) -> Vec<Detection> {
        self.settle(0);
        self.settled.sort_by(|a, b| a.label.x_m().total_cmp(&b.label.x_m()));
        self.settled
    }

    fn settle(&mut self, patience: usize) {
        let old = self.open.extract_if(.., |(_, age)| *age > patience);
        let merged = old.filter_map(|(boxes, _)| merge(&boxes));
        self.settled.extend(merged.filter(|found| found.score >= self.min_score));
    }
}

/// The most probable box gives the class and score, and all help to place it.
fn merge(boxes: &[Detection]) -> Option<Detection> {
    let best = boxes.iter().max_by(|a, b| a.score.total_cmp(&b.score))?;
    let weight = |found: &Detection| f64::from(found.score).powi(2);
    let mean = |edge: fn(&Label) -> f64| {
        let sum: f64 = boxes.iter().map(|found| weight(found) * edge(&found.label)).sum();
        (1e4 * sum / boxes.iter().map(weight).sum::<f64>()).round() / 1e4
    };
    let along_m = [mean(|label| label.x_start_m), mean(|label| label.x_end_m)];
    let times_ns = [mean(|label| label.t_start_ns), mean(|label| label.t_end_ns)];
    Some(Detection { label: Label::new(&best.label.class, along_m, times_ns), score: best.score })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_agree_on_one_box_and_a_sleeper_does_not_hide_a_container() {
        let at = |class: &str, x_m: f64, score| Detection {
            label: Label::new(class, [x_m, x_m + 0.3], [5.0, 12.0]),
            score,
        };
        let mut merger = Merger::new(0.5);
        merger.add(vec![at(SLEEPER, 0.5, 0.8), at("water", 0.5, 0.3), at(SLEEPER, 1.2, 0.2)]);
        merger.add(vec![at(SLEEPER, 0.6, 0.8), at("metal", 0.5, 0.7)]);
        assert_eq!(
            merger.finish(),
            [at("metal", 0.5, 0.7), at(SLEEPER, 0.55, 0.8)].map(|mut one| {
                one.label.x_end_m = (one.label.x_end_m * 1e4).round() / 1e4;
                one
            })
        );
    }
}
