//! Where the large networks run, and how precisely.

use echolith_core::{Warning, WarningKind};

/// What computes DINOv2 and SAM.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub enum Processor {
    /// The CPU, with 16-bit integers where it multiplies those faster, as x86 processors with AVX2 do.
    #[default]
    Cpu,
    /// The CPU, in single precision throughout.
    ExactCpu,
    /// A graphics card does the matrix products and the attention, in single precision.
    #[cfg(feature = "gpu")]
    Gpu(super::Gpu),
}

impl Processor {
    pub(crate) fn warning(&self) -> Option<Warning> {
        let cause: Option<&str> = match self {
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => gpu.failure(),
            _ => None,
        };
        Some(Warning::new(
            WarningKind::Ignored,
            format!("the GPU failed, so the CPU is used: {}", cause?),
        ))
    }
}
