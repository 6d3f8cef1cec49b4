//! Classifiers that score each class by a weighted sum.

pub(crate) mod logistic;
mod minimise;
pub(crate) mod perceptron;
pub(crate) mod svc;

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::classifier::{Classifier, Task, argmax};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Linear {
    /// For each class, a weight for each feature and then the intercept.
    weights: Vec<Vec<f64>>,
}

impl Linear {
    /// Calls `fit` for each class with the rows, and their signs: +1 in the class, -1 outside.
    fn one_against_rest(task: &Task, fit: impl Fn(&[Vec<f64>], &[f64]) -> Vec<f64>) -> Self {
        let rows = extended_rows(task);
        let fit_class = |class| {
            let sign = |&own: &usize| if own == class { 1.0 } else { -1.0 };
            fit(&rows, &task.class_of.iter().map(sign).collect::<Vec<_>>())
        };
        Self { weights: (0..task.classes).map(fit_class).collect() }
    }

    pub fn is_sound(&self, width: usize, classes: usize) -> bool {
        self.weights.len() == classes
            && self.weights.iter().all(|weights| weights.len().checked_sub(1) == Some(width))
    }
}

impl Classifier for Linear {
    fn predict(&self, row: &[f32]) -> usize {
        let row = extend(row);
        argmax(self.weights.iter().map(|weights| dot(weights, &row)))
    }
}

/// The row, and a 1 for the intercept.
fn extend(row: &[f32]) -> Vec<f64> {
    row.iter().map(|&value| f64::from(value)).chain([1.0]).collect()
}

fn extended_rows(task: &Task) -> Vec<Vec<f64>> {
    task.samples.rows().map(extend).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    ArrayView1::from(a).dot(&ArrayView1::from(b))
}

/// `sum += factor * values`
fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}
