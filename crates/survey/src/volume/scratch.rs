//! Arrays that wait in memory while there is room, and then in a temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use echolith_core::ndarray::{Array2, CowArray, Ix2, s};
use echolith_core::output;

use crate::Result;

pub(super) struct Scratch {
    /// Where the file goes. The system's own temporary folder is often memory.
    folder: PathBuf,
    /// The bytes of memory left, and the file.
    state: Mutex<(usize, Option<File>)>,
}

pub(super) enum Block {
    Memory(Array2<f32>),
    Disk { offset: u64, dim: (usize, usize) },
}

impl Block {
    pub fn dim(&self) -> (usize, usize) {
        match self {
            Self::Memory(values) => values.dim(),
            Self::Disk { dim, .. } => *dim,
        }
    }
}

impl Scratch {
    pub fn new(memory_bytes: usize, folder: PathBuf) -> Self {
        Self { folder, state: Mutex::new((memory_bytes, None)) }
    }

    pub fn keep(&self, values: Array2<f32>) -> Result<Block> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(left) = state.0.checked_sub(4 * values.len()) {
            state.0 = left;
            return Ok(Block::Memory(values));
        }
        let mut append = || {
            let file = match &mut state.1 {
                Some(file) => file,
                none => none.insert(tempfile::tempfile_in(&self.folder)?),
            };
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(bytemuck::cast_slice(
                values.as_standard_layout().as_slice().expect("a standard layout is contiguous"),
            ))?;
            Ok(Block::Disk { offset, dim: values.dim() })
        };
        append().map_err(|cause| self.failure(cause))
    }

    pub fn read<'a>(&self, block: &'a Block, rows: Range<usize>) -> Result<CowArray<'a, f32, Ix2>> {
        let (offset, len) = match *block {
            Block::Memory(ref values) => return Ok(values.slice(s![rows, ..]).into()),
            Block::Disk { offset, dim: (_, len) } => (offset + (4 * len * rows.start) as u64, len),
        };
        let mut values = Array2::zeros((rows.len(), len));
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let file = state.1.as_mut().expect("a block on disk was written to it");
        let bytes =
            bytemuck::cast_slice_mut(values.as_slice_mut().expect("a new array is contiguous"));
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(bytes))
            .map_err(|cause| self.failure(cause))?;
        Ok(values.into())
    }

    fn failure(&self, cause: io::Error) -> crate::Error {
        output::Error::Write { path: self.folder.clone(), cause }.into()
    }
}
