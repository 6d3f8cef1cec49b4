//! A network's numbers as one list, in the order of its fields.

use burn::tensor::Device;
use echolith_neural::weights::{fill, flatten, tensors};
use rand::Rng;

use super::{ANCHORS, Architecture, BOX_FIELDS, Network, OBJECTNESS};

/// About one cell in 300 holds an object.
const PRIOR_LOGIT: f32 = -5.7;

impl Network {
    /// `weights` must be as many as [`Network::weights`] gives for this architecture.
    pub fn with_weights(architecture: &Architecture, weights: &[f32], device: &Device) -> Self {
        fill(Self::blank(architecture, device), weights)
    }

    pub fn weights(&self) -> Vec<f32> {
        flatten(self)
    }
}

impl Architecture {
    pub(crate) fn weight_count(&self) -> usize {
        Network::blank(self, &Device::flex()).weights().len()
    }

    /// Weights to start training from.
    pub(crate) fn random_weights(&self, rng: &mut impl Rng) -> Vec<f32> {
        let mut weights = vec![];
        for (shape, mut values) in tensors(&Network::blank(self, &Device::flex())) {
            let fan_in = values.len() / shape[shape.len() - 1];
            if fan_in > 1 {
                let most = (fan_in as f32).sqrt().recip();
                values.fill_with(|| rng.random_range(-most..most));
            } else if shape.len() == 2 {
                values.chunks_mut(self.fields()).for_each(|bias| bias[OBJECTNESS] = PRIOR_LOGIT);
            }
            weights.extend(values);
        }
        weights
    }

    /// The weights of the same network with other classes, of which it knows nothing yet.
    pub(crate) fn with_new_classes(&self, weights: &[f32], classes: usize) -> Vec<f32> {
        let rows: usize = self.head_channels().iter().map(|channels| channels + 1).sum();
        let (body, heads) = weights.split_at(weights.len() - rows * ANCHORS * self.fields());
        let mut weights = body.to_vec();
        for anchor in heads.chunks_exact(self.fields()) {
            weights.extend(&anchor[..BOX_FIELDS]);
            weights.resize(weights.len() + classes, 0.0);
        }
        weights
    }
}
