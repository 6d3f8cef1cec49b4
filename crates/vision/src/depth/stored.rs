//! The backbone's features at half their size. It is frozen, so training computes them once.

use burn::tensor::{Device, bf16};

use super::head::TOKEN;
use crate::dinov2::Features;
use crate::nn::{tensor_on, values};

pub(crate) struct StoredFeatures {
    grid: [usize; 2],
    /// `[layer, row, column, channel]`.
    values: Vec<bf16>,
}

impl StoredFeatures {
    pub fn new(features: &Features) -> Self {
        let [_, rows, columns, _] = features[0].dims();
        let layers = features.each_ref().map(values);
        let values =
            layers.iter().flat_map(|layer| layer.iter().map(|&value| bf16::from_f32(value)));
        Self { grid: [rows, columns], values: values.collect() }
    }

    pub fn from_bytes(grid: [usize; 2], bytes: &[u8]) -> Self {
        Self {
            grid,
            values: bytes.as_chunks().0.iter().map(|&pair| bf16::from_le_bytes(pair)).collect(),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    /// `gain` is asked for a factor for each channel of each layer.
    pub fn tensors(&self, device: &Device, mut gain: impl FnMut() -> f32) -> Features {
        let ([rows, columns], len) = (self.grid, self.values.len() / 4);
        [0, 1, 2, 3].map(|layer| {
            let (gains, mut values) = ([(); TOKEN].map(|()| gain()), Vec::with_capacity(len));
            for token in self.values[layer * len..][..len].chunks_exact(TOKEN) {
                let widened =
                    token.iter().map(|value| f32::from_bits(u32::from(value.to_bits()) << 16));
                values.extend(widened.zip(&gains).map(|(value, gain)| value * gain));
            }
            tensor_on(device, values, [1, rows, columns, TOKEN])
        })
    }
}
