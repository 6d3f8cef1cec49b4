//! Attention of several heads, a block of queries at a time so that the scores stay in cache.

use burn::tensor::Tensor;
use echolith_neural::{exp, product};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::dense::reduce;
use super::{Processor, tensor, values};

const QUERIES_AT_ONCE: usize = 198;

/// `count` rows of `width` numbers in each group, which start `step` apart.
#[derive(Clone, Copy)]
struct Rows<'a> {
    values: &'a [f32],
    count: usize,
    step: usize,
    width: usize,
}

impl<'a> Rows<'a> {
    /// Part `index` of the `parts` that lie side by side in the last axis.
    fn part(values: &'a [f32], [_, count, step]: [usize; 3], index: usize, parts: usize) -> Self {
        Self { values: &values[index * step / parts..], count, step, width: step / parts }
    }

    fn row(&self, group: usize, row: usize) -> &'a [f32] {
        &self.values[(group * self.count + row) * self.step..][..self.width]
    }
}

/// Each argument is `[group, token, channel]`. Groups do not see each other.
pub fn attend(
    queries: &Tensor<3>,
    keys: &Tensor<3>,
    contents: &Tensor<3>,
    heads: usize,
    processor: &Processor,
) -> Tensor<3> {
    let parts = [queries, keys, contents].map(|part| (values(part), part.dims()));
    let rows = parts.each_ref().map(|(values, shape)| Rows::part(values, *shape, 0, 1));
    run(rows, queries.dims()[0], heads, processor)
}

/// The same, for queries, keys and contents side by side in the last axis. `queries` replace the
/// first of these.
pub fn self_attend(
    joined: &Tensor<3>,
    queries: Option<&Tensor<3>>,
    heads: usize,
    processor: &Processor,
) -> Tensor<3> {
    let (all, own) = (values(joined), queries.map(|queries| (values(queries), queries.dims())));
    let mut rows = [0, 1, 2].map(|index| Rows::part(&all, joined.dims(), index, 3));
    if let Some((values, shape)) = &own {
        rows[0] = Rows::part(values, *shape, 0, 1);
    }
    run(rows, joined.dims()[0], heads, processor)
}

fn run(rows: [Rows; 3], groups: usize, heads: usize, processor: &Processor) -> Tensor<3> {
    let Rows { count, width, .. } = rows[0];
    let elsewhere = match processor {
        #[cfg(feature = "gpu")]
        Processor::Gpu(gpu) => {
            let dense = |rows: Rows| {
                Vec::from_iter((0..groups * rows.count).map(|row| rows.row(0, row))).concat()
            };
            gpu.attend(rows.map(dense), [groups, width, heads])
        }
        _ => None,
    };
    if let Some(seen) = elsewhere {
        return tensor(seen, [groups, count, width]);
    }
    let size = width / heads;
    let by_head: Vec<Vec<f32>> = (0..groups * heads)
        .into_par_iter()
        .map(|job| one_head(rows, job / heads, job % heads * size, size))
        .collect();
    let mut joined = Vec::with_capacity(groups * count * width);
    for group in by_head.chunks(heads) {
        for token in 0..count {
            group.iter().for_each(|head| joined.extend_from_slice(&head[token * size..][..size]));
        }
    }
    tensor(joined, [groups, count, width])
}

fn one_head(
    [queries, keys, contents]: [Rows; 3],
    group: usize,
    first: usize,
    size: usize,
) -> Vec<f32> {
    let (count, scale, level) = (keys.count, (size as f32).sqrt().recip(), Level::new());
    let (mut across, mut own) = (vec![0.0; size * count], Vec::with_capacity(size * count));
    for token in 0..count {
        for (channel, key) in keys.row(group, token)[first..][..size].iter().enumerate() {
            across[channel * count + token] = key * scale;
        }
        own.extend_from_slice(&contents.row(group, token)[first..][..size]);
    }
    let (channels, tokens) = (Vec::from_iter(0..size), Vec::from_iter(0..count));
    let start = |token| (group * queries.count + token) * queries.step + first;
    let mut result = Vec::with_capacity(queries.count * size);
    for starts in Vec::from_iter((0..queries.count).map(start)).chunks(QUERIES_AT_ONCE) {
        let mut scores = product(queries.values, starts, &channels, &across);
        let mut totals = Vec::with_capacity(starts.len());
        dispatch!(level, _ => for row in scores.chunks_exact_mut(count) {
            let greatest = reduce(row, f32::MIN, |a, b| if a > b { a } else { b });
            for score in row.iter_mut() {
                *score = exp(*score - greatest);
            }
            totals.push(reduce(row, 0.0, |a, b| a + b));
        });
        let lines = Vec::from_iter((0..starts.len()).map(|line| line * count));
        for (sums, total) in product(&scores, &lines, &tokens, &own).chunks_exact(size).zip(totals)
        {
            result.extend(sums.iter().map(|sum| sum / total));
        }
    }
    result
}
