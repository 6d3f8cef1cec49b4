//! Finding a graphics card, and talking to it.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wgpu::{BufferUsages, DeviceType};

use super::kernels::Kernels;
use crate::error::{Error, Result};

/// A graphics card, opened through Vulkan, Metal or Direct3D 12. Clones share it, and take turns.
#[derive(Clone)]
pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) buffer_bytes: usize,
    info: Arc<wgpu::AdapterInfo>,
    kernels: Arc<Mutex<Kernels>>,
    health: Arc<Mutex<Health>>,
}

/// wgpu reports failures through callbacks, which leave them here.
#[derive(Default)]
struct Health {
    /// What the model now running needs.
    needed_bytes: u64,
    /// The first thing that has gone wrong with it.
    failure: Option<Error>,
}

/// A buffer on its way back from the card.
pub(super) struct Download(wgpu::Buffer);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    /// Opens the best adapter: a discrete card, else an integrated one, else a software driver.
    ///
    /// Of several cards it takes the one that `CUDA_VISIBLE_DEVICES` numbers first, in the order of
    /// the PCI bus. That is how Slurm tells a task which is its own.
    pub fn open() -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let infos: Vec<_> = adapters.iter().map(wgpu::Adapter::get_info).collect();
        let allotted = std::env::var("CUDA_VISIBLE_DEVICES").unwrap_or_default();
        let adapter = &adapters[choose(&infos, &allotted).ok_or(Error::NoGpu)?];
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let buffer_bytes = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size);
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: wgpu::Features::IMMEDIATES,
            required_limits: limits,
            ..Default::default()
        }))
        .map_err(|cause| Error::Gpu { name: info.name.clone(), cause: cause.to_string() })?;

        let health = Arc::new(Mutex::new(Health::default()));
        let (shared, name) = (health.clone(), info.name.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            let (Health { needed_bytes, failure }, name) = (&mut *lock(&shared), name.clone());
            failure.get_or_insert(match error {
                wgpu::Error::OutOfMemory { .. } => Error::GpuMemory { name, needed: *needed_bytes },
                other => Error::Gpu { name, cause: other.to_string() },
            });
        }));
        let (shared, name) = (health.clone(), info.name.clone());
        device.set_device_lost_callback(move |_, cause| {
            let cause = format!("the driver gave it up: {cause}");
            lock(&shared).failure.get_or_insert(Error::Gpu { name: name.clone(), cause });
        });
        Ok(Self {
            device,
            queue,
            // Shaders count in 32 bits.
            buffer_bytes: buffer_bytes.min(i32::MAX as u64) as usize,
            info: Arc::new(info),
            kernels: Arc::default(),
            health,
        })
    }

    /// Splits models into buffers of at most `bytes`, if the driver allows larger ones. The traces
    /// stay the same.
    #[must_use]
    #[doc(hidden)]
    pub fn with_buffer_limit(self, bytes: usize) -> Self {
        Self { buffer_bytes: self.buffer_bytes.min(bytes), ..self }
    }

    /// What the driver calls it.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Whether the driver only imitates a card, on the processor.
    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    /// Whether it has memory of its own.
    pub(crate) fn is_discrete(&self) -> bool {
        self.info.device_type == DeviceType::DiscreteGpu
    }

    /// Waits until no clone is running a model, so that one at a time fills the card's memory.
    pub(super) fn take_turn(&self, needed_bytes: u64) -> MutexGuard<'_, Kernels> {
        let turn = lock(&self.kernels);
        *lock(&self.health) = Health { needed_bytes, failure: None };
        turn
    }

    pub(super) fn error(&self, cause: impl fmt::Display) -> Error {
        Error::Gpu { name: self.name().into(), cause: cause.to_string() }
    }

    pub(super) fn check(&self) -> Result<()> {
        lock(&self.health).failure.take().map_or(Ok(()), Err)
    }

    /// Waits for one submission, or else for all that is queued.
    pub(super) fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.check()?;
        let submission_index = Some(submission.unwrap_or_else(|| self.queue.submit([])));
        // wgpu panics if the card is lost meanwhile.
        let polled = catch_unwind(AssertUnwindSafe(|| {
            self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })
        }));
        self.check()?;
        polled
            .map_err(|_| self.error("it stopped answering"))?
            .map_err(|cause| self.error(cause))?;
        Ok(())
    }

    fn buffer(&self, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// A buffer of zeros for the kernels. It is never empty, since that could not be bound.
    pub(super) fn zeros(&self, bytes: usize) -> wgpu::Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        self.buffer(if bytes == 0 { 16 } else { bytes }, usage)
    }

    pub(super) fn upload<T: bytemuck::NoUninit>(&self, values: &[T]) -> wgpu::Buffer {
        let buffer = self.zeros(size_of_val(values));
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(values));
        buffer
    }

    /// Has `len` values from `first` on copied back when `commands` have run.
    pub(super) fn download(
        &self,
        commands: &mut wgpu::CommandEncoder,
        from: &wgpu::Buffer,
        first: usize,
        len: usize,
    ) -> Download {
        let buffer = self.buffer(4 * len, BufferUsages::MAP_READ);
        commands.copy_buffer_to_buffer(from, 4 * first as u64, &buffer, 0, 4 * len as u64);
        commands.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| {});
        Download(buffer)
    }

    /// The values of a download whose submission has been waited for.
    pub(super) fn receive(&self, download: &Download) -> Result<Vec<f32>> {
        let bytes = download.0.get_mapped_range(..).map_err(|cause| self.error(cause))?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gpu").field(&self.name()).finish()
    }
}

/// Vulkan shows every card that a process may open, whichever of them it was `allotted`.
fn choose(adapters: &[wgpu::AdapterInfo], allotted: &str) -> Option<usize> {
    let class = |index: &usize| {
        let order = [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu];
        let adapter = &adapters[*index];
        let rank = order.iter().position(|&kind| kind == adapter.device_type);
        // A card shows once for each backend.
        (rank.unwrap_or(order.len()), adapter.backend as u8)
    };
    let best = (0..adapters.len()).map(|index| class(&index)).min()?;
    let mut equals: Vec<usize> = (0..adapters.len()).filter(|index| class(index) == best).collect();
    equals.sort_by_key(|&index| &adapters[index].device_pci_bus_id);
    let number = allotted.split(',').next().and_then(|first| first.trim().parse::<usize>().ok());
    number.and_then(|number| equals.get(number)).or(equals.first()).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_takes_the_card_that_it_was_allotted() {
        let adapter = |kind, bus: &str| wgpu::AdapterInfo {
            device_pci_bus_id: bus.into(),
            ..wgpu::AdapterInfo::new(kind, wgpu::Backend::Vulkan)
        };
        let node = [
            adapter(DeviceType::Cpu, ""),
            adapter(DeviceType::DiscreteGpu, "0000:c1:00.0"),
            adapter(DeviceType::DiscreteGpu, "0000:41:00.0"),
        ];
        let chosen = ["", "0", "1,0", "7", "GPU-8f2e"].map(|allotted| choose(&node, allotted));
        assert_eq!(chosen, [2, 2, 1, 2, 2].map(Some));
        assert_eq!((choose(&node[..1], "1"), choose(&[], "")), (Some(0), None));
    }
}
