//! How unlike the way ahead each token is. This finds what is too small to show in depth.

use burn::tensor::Tensor;
use ndarray::Array2;

use crate::Bounds;
use crate::nn::values;
use crate::picture::resized;

/// A token is compared with so many of its best matches, which must be this many tokens away: an
/// object's own parts do not vouch for it.
const MATCHES: usize = 10;
const APART: usize = 4;

/// One minus the mean cosine with the best matches among the tokens where `free` is over a half.
/// Zero where there are too few of those.
pub fn rarity(tokens: Tensor<4>, free: &Array2<f32>) -> Array2<f32> {
    let [_, rows, columns, _] = tokens.dims();
    let (tokens, free) = (tokens.flatten::<2>(0, 2), resized(free.view(), [rows, columns]));
    let units = tokens.clone() / (tokens.square().sum_dim(1).sqrt() + 1e-6);
    let cosines = values(&units.clone().matmul(units.transpose()));
    let known: Vec<_> =
        Bounds::whole([rows, columns]).pixels().filter(|&token| free[token] > 0.5).collect();
    Array2::from_shape_fn((rows, columns), |(y, x)| {
        let own = &cosines[(y * columns + x) * rows * columns..];
        let apart =
            known.iter().filter(|other| other[0].abs_diff(y).max(other[1].abs_diff(x)) >= APART);
        let mut matches: Vec<f32> = apart.map(|[y, x]| own[y * columns + x]).collect();
        if matches.len() <= MATCHES {
            return 0.0;
        }
        let (best, ..) = matches.select_nth_unstable_by(MATCHES, |a, b| b.total_cmp(a));
        (1.0 - best.iter().sum::<f32>() / MATCHES as f32).clamp(0.0, 1.0)
    })
}
