//! Our head on the backbone, in the manner of DPT (Ranftl and others, 2021): four layers of tokens
//! are brought to three scales, and fused from coarse to fine.

use std::path::Path;

use burn::module::Module;
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor};
use echolith_core::output;
use echolith_core::output::Destination;
use echolith_neural::container::{self, Kind};
use echolith_neural::weights::{fill, flatten};
use serde::{Deserialize, Serialize};

use crate::dinov2::Features;
use crate::nn::{Conv, Filter, Unpool, resize, tensor_on};
use crate::{Error, Result};

const FILE: Kind = Kind { magic: *b"ECHODPTH", name: "depth head" };
/// The width of DINOv2-small.
pub(crate) const TOKEN: usize = 384;
const WIDE: usize = 48;
const NARROW: usize = 32;

/// The channels of the output, which has two cells to a token each way. The first is the logarithm
/// of depth. The others are logits: of the way ahead, of separate objects, and of the ground
/// between the rails.
pub(crate) const DEPTH: usize = 0;
pub(crate) const CORRIDOR: usize = 1;
pub(crate) const OBJECT: usize = 2;
pub(crate) const GAUGE: usize = 3;
pub(crate) const OUTPUTS: usize = 4;

#[derive(Module, Debug)]
struct Residual {
    first: Conv,
    second: Conv,
}

impl Residual {
    fn blank(width: usize, device: &Device) -> Self {
        let conv = || Conv::blank(3, width, width, device);
        Self { first: conv(), second: conv() }
    }

    fn forward(&self, x: Tensor<4>) -> Tensor<4> {
        self.second.forward(relu(self.first.forward(relu(x.clone())))) + x
    }
}

#[derive(Module, Debug)]
pub(crate) struct Network {
    projections: Vec<Conv>,
    place: Conv,
    shrink: Conv,
    whole: Conv,
    coarse: Vec<Residual>,
    middle: Residual,
    enlarge: Conv,
    fine: Residual,
    output: Conv,
}

impl Network {
    pub fn blank(device: &Device) -> Self {
        let pointwise = |inputs, outputs| Conv::blank(1, inputs, outputs, device);
        Self {
            projections: (0..4).map(|_| pointwise(TOKEN, WIDE)).collect(),
            place: pointwise(2, WIDE),
            shrink: Conv::blank(3, WIDE, WIDE, device).with_stride(2),
            whole: pointwise(WIDE, WIDE),
            coarse: (0..2).map(|_| Residual::blank(WIDE, device)).collect(),
            middle: Residual::blank(WIDE, device),
            enlarge: pointwise(2 * WIDE, 4 * NARROW),
            fine: Residual::blank(NARROW, device),
            output: Conv::blank(3, NARROW, OUTPUTS, device),
        }
    }

    pub fn forward(&self, features: &Features) -> Tensor<4> {
        let [_, rows, columns, _] = features[0].dims();
        let [early, second, third, last] =
            [0, 1, 2, 3].map(|level| self.projections[level].forward(features[level].clone()));
        let side = ((rows * columns) as f32).sqrt() / 4.0;
        let offset = |at: usize, count: usize| (at as f32 + 0.5 - count as f32 / 2.0) / side;
        let places = (0..rows * columns)
            .flat_map(|at| [offset(at / columns, rows), offset(at % columns, columns)]);
        let places = tensor_on(&last.device(), places.collect(), [1, rows, columns, 2]);
        let deep = last + third + self.place.forward(places);

        let coarse = self.coarse[0].forward(self.shrink.forward(relu(deep.clone())));
        let whole = self.whole.forward(resize(relu(coarse.clone()), Filter::Linear, [1, 1]));
        let coarse = self.coarse[1].forward(coarse + whole);
        let middle =
            self.middle.forward(resize(coarse, Filter::Linear, [rows, columns]) + deep + second);
        let fine = Unpool::spread(self.enlarge.forward(Tensor::cat(vec![middle, early], 3)), 2);
        self.output.forward(self.fine.forward(fine))
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    backbone: String,
}

/// The weights of a head.
#[derive(Debug, Clone, PartialEq)]
pub struct Head {
    pub(crate) weights: Vec<f32>,
}

impl Head {
    /// The head that is built in. It was trained on rendered scenes, and on rendered objects in photographs.
    pub fn shipped() -> Self {
        let bytes = include_bytes!("../../models/rendered.head");
        Self::from_bytes(Path::new("rendered.head"), bytes).expect("the shipped head is sound")
    }

    /// Reads a file from [`Head::save`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(path.as_ref(), &container::read(path.as_ref())?)
    }

    /// Writes it, whole or not at all.
    pub fn save(&self, to: impl Into<Destination>) -> Result<()> {
        let header = Header { backbone: crate::store::DINOV2.name.into() };
        let bytes = FILE.pack(&header, &[&container::to_bytes(&self.weights)]);
        Ok(output::write(to, &[], |out| out.write_all(&bytes))?)
    }

    fn from_bytes(path: &Path, bytes: &[u8]) -> Result<Self> {
        let (_, [weights]): (Header, _) = FILE.unpack(path, bytes)?;
        let weights = container::to_floats(weights);
        let count = flatten(&Network::blank(&Device::flex())).len();
        if weights.len() != count || weights.iter().any(|weight| !weight.is_finite()) {
            return Err(Error::file(path, "these are not the weights of a depth head"));
        }
        Ok(Self { weights })
    }

    pub(crate) fn network(&self, device: &Device) -> Network {
        fill(Network::blank(device), &self.weights)
    }
}
