//! What Adam remembers, as a part of a checkpoint.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use burn::module::{Module, ModuleVisitor, Param};
use burn::optim::ModuleOptimizer;
use burn::tensor::{Bytes, DType, Shape, Tensor};
use burn_pack::Reader;
use echolith_core::FileError;

/// The bytes of an optimiser's state, for the checkpoint at `path`.
pub fn to_bytes(optimiser: &ModuleOptimizer, path: &Path) -> Result<Vec<u8>, FileError> {
    Ok(optimiser.into_bytes().map_err(|cause| FileError::new(path, cause))?.to_vec())
}

/// The `optimiser` of this `network`, with a state from the checkpoint at `path`.
pub fn resume(
    optimiser: ModuleOptimizer,
    network: &impl Module,
    path: &Path,
    bytes: &[u8],
) -> Result<ModuleOptimizer, FileError> {
    let (bytes, mut shapes) = (Bytes::from_bytes_vec(bytes.to_vec()), Shapes::default());
    network.visit(&mut shapes);
    let resumed = shapes.fit(bytes.clone()).and_then(|()| optimiser.from_bytes(bytes).ok());
    resumed.ok_or_else(|| {
        FileError::new(path, "its optimiser's state is damaged; remove the file to start anew")
    })
}

/// Of each parameter, by its id.
#[derive(Default)]
struct Shapes(BTreeMap<u64, Shape>);

impl ModuleVisitor for Shapes {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        self.0.insert(param.id.val(), param.val().shape());
    }
}

impl Shapes {
    /// burn takes a state on trust: it drops one that is not whole, and panics on a misfit.
    fn fit(&self, bytes: Bytes) -> Option<()> {
        let reader = Reader::from_bytes(bytes).ok()?;
        let (scalars, tensors) = (reader.scalars().clone(), reader.into_tensors().ok()?);
        let number = |name: String| u32::try_from(*scalars.get(&name)?).ok();
        let mut ids = BTreeSet::new();
        for tensor in &tensors {
            let id = tensor.param_id?;
            let shape = self.0.get(&id)?;
            let fits = [1, 2].iter().any(|n| tensor.name == format!("{id}.momentum.moment_{n}"))
                && (tensor.dtype, &tensor.shape) == (DType::F32, shape)
                && number(format!("{id}.__rank"))? as usize == shape.num_dims()
                && number(format!("{id}.momentum.time"))? < i32::MAX as u32;
            fits.then(|| ids.insert(id))?;
        }
        ([tensors.len(), scalars.len()] == [2 * ids.len(); 2]).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use burn::optim::{AdamConfig, GradientsParams};
    use burn::tensor::Device;

    use super::*;
    use crate::weights::{fill, flatten};

    type Network = Param<Tensor<2>>;

    fn network(shape: [usize; 2]) -> Network {
        fill(Param::from_tensor(Tensor::zeros(shape, &Device::flex().autodiff())), &[1.0; 6])
    }

    fn step(optimiser: &mut ModuleOptimizer, network: Network) -> Network {
        let gradients =
            GradientsParams::from_grads(network.val().square().sum().backward(), &network);
        optimiser.step(0.3, network, gradients)
    }

    #[test]
    fn a_state_goes_on_as_it_was_and_one_that_does_not_fit_is_refused() {
        let (path, mut optimiser) = (Path::new("checkpoint"), AdamConfig::new().init());
        let stepped = step(&mut optimiser, network([2, 3]));
        let bytes = to_bytes(&optimiser, path).unwrap();
        let resumed =
            |shape, bytes: &[u8]| resume(AdamConfig::new().init(), &network(shape), path, bytes);
        let again =
            step(&mut resumed([2, 3], &bytes).unwrap(), fill(stepped.clone(), &flatten(&stepped)));
        assert_eq!(flatten(&again), flatten(&step(&mut optimiser, stepped)));

        assert!(resumed([3, 2], &bytes).is_err());
        for word in ["param_id", "moment_2", "time", "__rank"] {
            let at = bytes.windows(word.len()).position(|part| part == word.as_bytes()).unwrap();
            let mut changed = bytes.clone();
            changed[at] = b'x';
            assert!(resumed([2, 3], &changed).is_err(), "{word}");
        }
    }
}
