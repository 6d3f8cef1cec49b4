use echolith_core::require;
use ndarray::{Array2, ArrayView2, Axis};

use crate::error::Result;

/// Labels run from 0 to one less than this.
pub const MAX_CLASSES: usize = 256;

/// Rows of finite features, each with its label.
#[derive(Debug, Clone, PartialEq)]
pub struct Samples {
    /// In standard layout.
    features: Array2<f32>,
    labels: Vec<usize>,
}

impl Samples {
    /// `features` is `[row, feature]`.
    pub fn new(features: Array2<f32>, labels: Vec<usize>) -> Result<Self> {
        require(!features.is_empty(), "there are no labelled rows, or no features")?;
        require(features.nrows() == labels.len(), "each row needs exactly one label")?;
        require(features.iter().all(|value| value.is_finite()), "features must be finite")?;
        require(
            labels.iter().all(|&label| label < MAX_CLASSES),
            &format!("labels must be below {MAX_CLASSES}"),
        )?;
        Ok(Self { features: features.as_standard_layout().into_owned(), labels })
    }

    /// The features, `[row, feature]`.
    pub fn features(&self) -> ArrayView2<'_, f32> {
        self.features.view()
    }

    /// The label of each row.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The features of each row.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.flat().chunks_exact(self.width())
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.features.ncols()
    }

    /// The given rows, counted from 0.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        require(rows.iter().all(|&row| row < self.labels.len()), "there is no such row")?;
        let labels = rows.iter().map(|&row| self.labels[row]).collect();
        Self::new(self.features.select(Axis(0), rows), labels)
    }

    pub(crate) fn flat(&self) -> &[f32] {
        self.features.as_slice().expect("the layout is standard")
    }

    /// The labels that occur, in order, and each row's place among them.
    pub(crate) fn classes(&self) -> (Vec<usize>, Vec<usize>) {
        let mut names = self.labels.clone();
        names.sort_unstable();
        names.dedup();
        let places = self.labels.iter().map(|label| names.partition_point(|name| name < label));
        let places = places.collect();
        (names, places)
    }
}
