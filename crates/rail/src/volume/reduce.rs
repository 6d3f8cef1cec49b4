//! From all channels to the picture that the network sees.

use echolith_features::{Deviation, reduce_channels};
use ndarray::{Array3, ArrayView3, s};

/// Values up to about this size pass unchanged, so that eight bits hold the picture.
const LINEAR: f32 = 3.0;

/// What becomes of the channels. A model must be run with the one that it was trained with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    /// Their mean, standard deviation and normalised deviation.
    AllChannels(Deviation),
    /// The middle one alone, to measure what the others add.
    MiddleChannel,
}

impl Default for Reduction {
    fn default() -> Self {
        Self::AllChannels(Deviation::default())
    }
}

impl Reduction {
    /// Red, green and blue from −1 to 1, of [`Volume::echoes`](crate::Volume::echoes).
    pub fn picture(self, echoes: ArrayView3<f32>) -> Array3<f32> {
        let middle = echoes.dim().0 / 2;
        let mut planes = match self {
            Self::AllChannels(deviation) => reduce_channels(echoes, deviation),
            Self::MiddleChannel => {
                let alone = echoes.slice(s![middle..echoes.dim().0.min(middle + 1), .., ..]);
                reduce_channels(alone, Deviation::Middle)
            }
        };
        planes.mapv_inplace(|value| value / (LINEAR * LINEAR + value * value).sqrt());
        planes
    }
}
