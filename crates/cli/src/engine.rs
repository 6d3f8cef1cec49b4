use echolith::fdtd::Engine;

use crate::terminal;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Choice {
    /// The processor
    Cpu,
    /// A graphics card
    Gpu,
}

/// Opens the card if one is wanted, and says which it is.
pub fn open(on_gpu: bool) -> anyhow::Result<Engine> {
    let engine = if on_gpu { Engine::gpu()? } else { Engine::Cpu };
    match &engine {
        #[cfg(feature = "gpu")]
        Engine::Gpu(gpu) if gpu.is_software() => terminal::note(format_args!(
            "warning: the only GPU is {}, a software driver, which is far slower than --engine cpu",
            gpu.name()
        )),
        #[cfg(feature = "gpu")]
        Engine::Gpu(gpu) => terminal::note(format_args!("running on {}", gpu.name())),
        _ => {}
    }
    Ok(engine)
}
