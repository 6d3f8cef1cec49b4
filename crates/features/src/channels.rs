//! Many channels to three planes. Each function works along the first axis.

use ndarray::{Array1, Array2, Array3, ArrayView3, Axis, Zip, s};
use ndarray_stats::SummaryStatisticsExt;
use serde::{Deserialize, Serialize};

/// How the z-scores of all channels become one plane.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deviation {
    /// That of the middle channel.
    Middle,
    /// The one farthest from zero, with its sign.
    Extreme,
    /// The mean of their magnitudes. Their plain mean is always zero.
    MeanMagnitude,
    /// The mean of their cubes, which is large where a few channels stand out on one side.
    #[default]
    Skewness,
}

impl Deviation {
    /// Every choice.
    pub const ALL: [Self; 4] = [Self::Middle, Self::Extreme, Self::MeanMagnitude, Self::Skewness];
}

/// The mean, which keeps what spans all channels. Zero if there are none.
pub fn channel_mean(volume: ArrayView3<f32>) -> Array2<f32> {
    volume.sum_axis(Axis(0)) / volume.dim().0.max(1) as f32
}

/// The standard deviation, which keeps what few channels see. It divides by their number.
pub fn channel_std(volume: ArrayView3<f32>) -> Array2<f32> {
    let (channels, rows, columns) = volume.dim();
    let weights = Array1::ones(channels);
    volume.weighted_std_axis(Axis(0), &weights, 0.0).unwrap_or(Array2::zeros((rows, columns)))
}

/// Each value less the mean, over the standard deviation; zero where the channels agree.
pub fn z_scores(volume: ArrayView3<f32>) -> Array3<f32> {
    let (mean, std) = (channel_mean(volume), channel_std(volume));
    let mut scores = volume.to_owned();
    Zip::from(&mut scores)
        .and_broadcast(&mean)
        .and_broadcast(&std)
        .for_each(|value, &mean, &std| *value = (*value - mean) * reciprocal(std, mean));
    scores
}

/// A spread that rounding could have made is none.
fn reciprocal(std: f32, mean: f32) -> f32 {
    if std > 1e-5 * mean.abs() + f32::MIN_POSITIVE { 1.0 / std } else { 0.0 }
}

/// Mean, standard deviation and normalised deviation, as red, green and blue, in one pass.
///
/// ```
/// use echolith_features::{Deviation, reduce_channels};
///
/// let volume = ndarray::array![[[1.0]], [[1.0]], [[1.0]], [[1.0]], [[6.0]]];
/// let planes = reduce_channels(volume.view(), Deviation::Extreme);
/// assert_eq!(planes, ndarray::array![[[2.0]], [[2.0]], [[2.0]]]);
/// ```
pub fn reduce_channels(volume: ArrayView3<f32>, deviation: Deviation) -> Array3<f32> {
    let (channels, rows, columns) = volume.dim();
    let mut planes = Array3::zeros((3, rows, columns));
    if channels == 0 {
        return planes;
    }
    let share = 1.0 / channels as f32;
    let (means, stds, thirds) =
        planes.multi_slice_mut((s![0, .., ..], s![1, .., ..], s![2, .., ..]));
    let [mut means, mut stds, mut thirds] = [means, stds, thirds];
    Zip::from(means.rows_mut())
        .and(stds.rows_mut())
        .and(thirds.rows_mut())
        .and(volume.axis_iter(Axis(1)))
        .par_for_each(|mut mean, mut std, mut third, values| {
            values.outer_iter().for_each(|channel| mean.scaled_add(share, &channel));
            for (index, channel) in values.outer_iter().enumerate() {
                let cells = Zip::from(&mut std).and(&mut third).and(&channel).and(&mean);
                macro_rules! gather {
                    (|$third:ident, $off:ident| $next:expr) => {
                        cells.for_each(|squares, third, value, mean| {
                            let ($third, $off) = (*third, value - mean);
                            *squares += share * $off * $off;
                            *third = $next;
                        })
                    };
                }
                let is_middle = index == channels / 2;
                match deviation {
                    Deviation::Middle => gather!(|kept, off| if is_middle { off } else { kept }),
                    Deviation::Extreme => {
                        gather!(|kept, off| if off.abs() > kept.abs() { off } else { kept })
                    }
                    Deviation::MeanMagnitude => gather!(|sum, off| sum + share * off.abs()),
                    Deviation::Skewness => gather!(|sum, off| sum + share * off * off * off),
                }
            }
            let is_cubed = deviation == Deviation::Skewness;
            Zip::from(&mut std).and(&mut third).and(&mean).for_each(|std, third, &mean| {
                *std = std.sqrt();
                let scale = reciprocal(*std, mean);
                *third = if is_cubed { *third * scale * scale * scale } else { *third * scale };
            });
        });
    planes
}
