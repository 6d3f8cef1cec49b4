use serde::{Deserialize, Serialize};

use crate::classifier::{Classifier, Task, winners};

/// The training rows themselves.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Neighbours {
    voters: usize,
    classes: usize,
    rows: Vec<(usize, Vec<f32>)>,
}

impl Neighbours {
    pub fn fit(task: &Task, voters: usize) -> Self {
        let rows = task.class_of.iter().copied().zip(task.samples.rows().map(Vec::from));
        Self { voters, classes: task.classes, rows: rows.collect() }
    }

    pub fn is_sound(&self, width: usize, classes: usize) -> bool {
        self.classes == classes
            && self.rows.iter().all(|(class, row)| *class < classes && row.len() == width)
    }
}

impl Classifier for Neighbours {
    fn predict(&self, row: &[f32]) -> usize {
        self.predict_at_sizes(row, &[self.voters])[0]
    }

    fn predict_at_sizes(&self, row: &[f32], sizes: &[usize]) -> Vec<usize> {
        let mut nearest: Vec<(f32, usize)> =
            self.rows.iter().map(|(class, known)| (squared_distance(row, known), *class)).collect();
        nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        nearest.truncate(self.voters);
        winners(vec![0.0; self.classes], &nearest, sizes, |near, votes| votes[near.1] += 1.0)
    }
}

fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums let the compiler use vectors.
    let mut sums = [0.0; 8];
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += (a[lane] - b[lane]).powi(2));
    }
    a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2)).chain(sums).sum()
}
