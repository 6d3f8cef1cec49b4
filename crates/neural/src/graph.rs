//! Puts functions on slices into burn's graph of gradients.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::NoCheckpointing};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::{Autodiff, Flex, tensor::FloatTensor};
use burn::tensor::{Shape, Tensor, TensorData};

/// A tensor's numbers, in order.
#[derive(Clone)]
pub struct Values(FlexTensor);

impl Values {
    /// `values` must fill the `shape`.
    pub fn new(values: Vec<f32>, shape: impl Into<Shape>) -> Self {
        Self(FlexTensor::from_data(TensorData::new(values, shape.into())))
    }

    /// The length of each axis.
    pub fn shape<const D: usize>(&self) -> [usize; D] {
        self.0.layout().shape().dims()
    }
}

impl Deref for Values {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        self.0.as_slice().expect("the tensor is contiguous, and of f32")
    }
}

/// An input of an operation.
pub struct Operand {
    /// Its numbers.
    pub values: Values,
    tracked: Option<FloatTensor<Autodiff<Flex>>>,
}

impl Operand {
    /// `None` if the tensor is not on the CPU.
    pub fn of<const D: usize>(tensor: &Tensor<D>) -> Option<Self> {
        let tracked = tensor.device().is_autodiff();
        let tracked = tracked.then(|| tensor.clone().try_into_primitive::<Autodiff<Flex>>().ok());
        let plain = match &tracked {
            Some(tracked) => tracked.as_ref()?.primitive().clone(),
            None => tensor.clone().try_into_primitive::<Flex>().ok()?,
        };
        Some(Self { values: Values(plain.to_contiguous()), tracked: tracked.flatten() })
    }

    /// Whether it is on a device that records gradients.
    pub fn is_training(&self) -> bool {
        self.tracked.is_some()
    }
}

/// From the output's gradient, and which operands want theirs, to each operand's.
type PullBack<const N: usize> = dyn Fn(Vec<f32>, [bool; N]) -> [Vec<f32>; N] + Send + Sync;

#[derive(Clone)]
struct Step<const N: usize>([Shape; N], Arc<PullBack<N>>);

impl<const N: usize> fmt::Debug for Step<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<const N: usize> Backward<Flex, N> for Step<N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let gradient = gradients.consume::<Flex>(&ops.node).into_data().try_into_vec();
        let wanted = ops.parents.each_ref().map(Option::is_some);
        let pulled = self.1(gradient.expect("gradients are f32"), wanted);
        for ((parent, values), shape) in ops.parents.into_iter().zip(pulled).zip(self.0) {
            if let Some(parent) = parent {
                gradients.register::<Flex>(parent.id, Values::new(values, shape).0);
            }
        }
    }
}

/// The tensor of an `output` that no gradient passes through.
pub fn untracked<const D: usize>(output: Values) -> Tensor<D> {
    Tensor::from_primitive::<Flex>(output.0)
}

/// The tensor of an `output` that was computed from `operands`.
pub fn record<const N: usize>(
    operands: [Operand; N],
    output: Values,
    pull_back: impl Fn(Vec<f32>, [bool; N]) -> [Vec<f32>; N] + Send + Sync + 'static,
) -> Tensor<4> {
    if !operands[0].is_training() {
        return untracked(output);
    }
    let shapes = operands.each_ref().map(|operand| operand.values.0.layout().shape().clone());
    let nodes = operands
        .each_ref()
        .map(|operand| operand.tracked.as_ref().expect("all operands are on one device").node());
    let step = Step(shapes, Arc::new(pull_back));
    let output = match step.prepare::<NoCheckpointing>(nodes).compute_bound().stateful() {
        OpsKind::Tracked(step) => step.finish((), output.0),
        OpsKind::UnTracked(step) => step.finish(output.0),
    };
    Tensor::from_primitive::<Autodiff<Flex>>(output)
}
