use echolith_core::require;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::samples::Samples;

/// Shifts and scales each feature to zero mean and unit variance on the rows it was fitted to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scaler {
    /// The mean and the standard deviation of each feature; 1 in place of a deviation of 0.
    features: Vec<[f64; 2]>,
}

impl Scaler {
    /// Measures each feature.
    pub fn fit(samples: &Samples) -> Self {
        let values = samples.features().mapv(f64::from);
        let measure = |column: ndarray::ArrayView1<f64>| {
            let deviation = column.std(0.0);
            [column.mean().unwrap_or(0.0), if deviation > 0.0 { deviation } else { 1.0 }]
        };
        Self { features: values.columns().into_iter().map(measure).collect() }
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.features.len()
    }

    /// Standardises one row in place.
    pub fn apply_to_row<'a>(&self, row: impl IntoIterator<Item = &'a mut f32>) {
        for (value, [mean, deviation]) in row.into_iter().zip(&self.features) {
            *value = ((f64::from(*value) - mean) / deviation) as f32;
        }
    }

    /// A standardised copy.
    pub fn apply(&self, samples: &Samples) -> Result<Samples> {
        require(samples.width() == self.width(), "the rows have another number of features")?;
        let mut features = samples.features().to_owned();
        features.rows_mut().into_iter().for_each(|row| self.apply_to_row(row));
        Samples::new(features, samples.labels().to_vec())
    }
}
