//! The network in burn.

use burn::module::{Module, Param};
use burn::nn::{BatchNorm, BatchNormConfig};
use burn::tensor::{Device, Tensor, TensorData};
use echolith_neural::layers::{enlarge, unit};
use echolith_neural::weights::{fill, flatten};
use ndarray::Array3;
use rand::Rng;

use super::Random;
use crate::Network;
use crate::network::{CELL, EPSILON, Engine, FEATURES, HEADS, LAYERS, Layer};

/// About one cell in a hundred starts out as an apex.
const PRIOR_LOG_ODDS: f32 = -4.6;

/// Its fields are in the order of [`Network`]'s weights.
#[derive(Module, Debug)]
pub(super) struct Learner {
    units: Vec<Unit>,
    head: Param<Tensor<2>>,
    bias: Param<Tensor<2>>,
}

#[derive(Module, Debug)]
struct Unit {
    kernel: Param<Tensor<4>>,
    norm: BatchNorm,
}

/// A network to start training from.
pub(super) fn untrained(random: &mut Random) -> Network {
    let mut uniform = |len: usize, fan_in: usize| -> Vec<f32> {
        let most = (fan_in as f32).sqrt().recip();
        (0..len).map(|_| random.random_range(-most..most)).collect()
    };
    let mut weights = vec![];
    for layer in LAYERS {
        weights.extend(uniform(layer.kernel_len(), layer.kernel_len() / layer.outputs));
        weights.extend([1.0, 0.0, 0.0, 1.0].map(|value| vec![value; layer.outputs]).concat());
    }
    weights.extend(uniform(FEATURES * HEADS, FEATURES));
    weights.extend([PRIOR_LOG_ODDS; HEADS]);
    Network { weights: weights.into() }
}

impl Learner {
    pub fn new(network: &Network, device: &Device) -> Self {
        let unit = |&Layer { inputs, outputs, kernel, .. }: &Layer| Unit {
            kernel: Param::from_tensor(Tensor::zeros([kernel, kernel, inputs, outputs], device)),
            norm: BatchNormConfig::new(outputs)
                .with_epsilon(EPSILON.into())
                .with_momentum(0.01)
                .init(device),
        };
        let [head, bias] =
            [FEATURES, 1].map(|len| Param::from_tensor(Tensor::zeros([len, HEADS], device)));
        fill(Self { units: LAYERS.iter().map(unit).collect(), head, bias }, &network.weights)
    }

    pub fn network(&self) -> Network {
        Network { weights: flatten(self).into() }
    }

    /// `[tile, column, row, head]`, from each tile's planes.
    pub fn log_odds(&self, planes: &[Array3<f32>], device: &Device) -> Tensor<4> {
        let (tiles, (columns, rows, channels)) = (planes.len(), planes[0].dim());
        let values: Vec<&[f32]> =
            planes.iter().map(|one| one.as_slice().expect("planes are contiguous")).collect();
        let input = Tensor::from_data(
            TensorData::new(values.concat(), [tiles, columns, rows, channels]),
            device,
        );
        let shape = [tiles, columns / CELL, rows / CELL, HEADS];
        let features = self.features(&input).reshape([shape[..3].iter().product(), FEATURES]);
        (features.matmul(self.head.val()) + self.bias.val()).reshape(shape)
    }
}

impl Engine for Learner {
    type Maps = Tensor<4>;

    fn layer(&self, index: usize, input: &Tensor<4>) -> Tensor<4> {
        let Unit { kernel, norm } = &self.units[index];
        unit(input, &kernel.val(), LAYERS[index].stride, norm).expect("training is on the CPU")
    }

    fn add_enlarged(&self, fine: Tensor<4>, coarse: &Tensor<4>) -> Tensor<4> {
        fine + enlarge(coarse).expect("training is on the CPU")
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::Ground;
    use crate::prepare::PLANES;

    #[test]
    fn burn_and_the_plain_engine_agree_on_the_shipped_network() {
        let (network, device, mut random) =
            (Network::shipped(), Device::flex(), Random::seed_from_u64(1));
        let planes =
            Array3::from_shape_simple_fn((48, 32, PLANES), || random.random_range(-1.0..1.0));
        let learner = Learner::new(&network, &device);
        let burns: Vec<f32> =
            learner.log_odds(std::slice::from_ref(&planes), &device).into_data().iter().collect();
        assert_eq!(burns.len(), 24 * 16 * HEADS);
        for ground in Ground::ALL {
            let ours = network.log_odds(planes.clone(), ground, &Default::default());
            let burns = burns[ground as usize..].iter().step_by(HEADS);
            assert_eq!(ours.dim(), (24, 16));
            assert!(ours.iter().zip(burns).all(|(ours, burns)| (ours - burns).abs() < 1e-3));
        }
        assert_eq!(learner.network(), network);
    }
}
