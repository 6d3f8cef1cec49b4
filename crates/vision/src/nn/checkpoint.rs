//! Published weights, in the safetensors format.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use burn::store::{ModuleStore, SafetensorsStore, bridge, burn_pack};
use burn::tensor::Tensor;

use super::{Processor, tensor};
use crate::{Error, Result};

pub struct Checkpoint {
    path: PathBuf,
    tensors: BTreeMap<String, burn_pack::Tensor>,
    processor: Processor,
}

/// The tensors whose names start alike.
pub struct Scope<'a> {
    file: &'a Checkpoint,
    prefix: String,
}

impl Checkpoint {
    /// Its layers will run on this `processor`.
    pub fn open(path: &Path, processor: &Processor) -> Result<Self> {
        let mut store = SafetensorsStore::from_file(path);
        let unreadable =
            |cause| Error::file(path, format_args!("cannot read the weights: {cause}"));
        Ok(Self {
            path: path.into(),
            processor: processor.clone(),
            tensors: store.get_all_tensors().map_err(unreadable)?.clone(),
        })
    }

    pub fn root(&self) -> Scope<'_> {
        Scope { file: self, prefix: String::new() }
    }
}

impl Scope<'_> {
    pub fn at(&self, name: impl Display) -> Self {
        Self { file: self.file, prefix: format!("{}{name}.", self.prefix) }
    }

    pub fn processor(&self) -> &Processor {
        &self.file.processor
    }

    pub fn has(&self, name: &str) -> bool {
        self.stored(name).is_ok()
    }

    pub fn refuse(&self, name: &str, cause: impl Display) -> Error {
        Error::file(&self.file.path, format_args!("the tensor {}{name} {cause}", self.prefix))
    }

    fn stored(&self, name: &str) -> Result<&burn_pack::Tensor> {
        let found = self.file.tensors.get(&format!("{}{name}", self.prefix));
        found.ok_or_else(|| self.refuse(name, "is missing; this is another model"))
    }

    /// The length of a tensor along an `axis`, which is not zero.
    pub fn length(&self, name: &str, axis: usize) -> Result<usize> {
        let length = self.stored(name)?.shape.get(axis).copied().filter(|&length| length > 0);
        length.ok_or_else(|| self.refuse(name, "has too few axes"))
    }

    /// A tensor that must have this `shape`, but for axes of length one.
    pub fn tensor<const D: usize>(&self, name: &str, shape: [usize; D]) -> Result<Tensor<D>> {
        let stored = self.stored(name)?;
        if !stored.shape.iter().filter(|&&n| n != 1).eq(shape.iter().filter(|&&n| n != 1)) {
            return Err(self.refuse(name, format_args!("is not of the shape {shape:?}")));
        }
        let data = bridge::to_data(stored).map_err(|cause| self.refuse(name, cause))?;
        let values: Vec<f32> =
            data.convert::<f32>().try_into_vec().map_err(|cause| self.refuse(name, cause))?;
        if values.iter().fold(false, |any, value| any | !value.is_finite()) {
            return Err(self.refuse(name, "holds values that are not finite"));
        }
        Ok(tensor(values, shape))
    }
}
