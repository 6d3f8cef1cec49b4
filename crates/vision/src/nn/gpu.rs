//! The matrix products and the attention of the large networks, on a graphics card.

use std::sync::{Arc, OnceLock};

use echolith_core::{ErrorKind, SettingError};
use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages, CommandEncoder, ComputePipeline};

use crate::Result;

/// The rows and the columns that a workgroup computes.
const TILE: usize = 64;

/// A graphics card, opened through Vulkan, Metal or Direct3D 12. Clones share it.
#[derive(Debug, Clone)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    multiply: ComputePipeline,
    softmax: ComputePipeline,
    failure: Arc<OnceLock<String>>,
}

/// The shader's `Job`: rows, terms, columns and heads, and the strides of both factors and the
/// result between groups, heads, rows and columns.
type Job = [[usize; 4]; 4];

impl Gpu {
    /// Opens the fastest adapter, which may be a software driver.
    pub fn open() -> Result<Self> {
        let refuse = |cause: String| {
            SettingError::new(ErrorKind::System, format!("no GPU can be used: {cause}"))
        };
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))
            .map_err(|cause| refuse(cause.to_string()))?;
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))
            .map_err(|cause| refuse(cause.to_string()))?;
        let failure = Arc::new(OnceLock::new());
        let (first, second) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| _ = first.set(error.to_string())));
        device.set_device_lost_callback(move |_, cause| _ = second.set(cause));
        let module = device.create_shader_module(wgpu::include_wgsl!("gpu.wgsl"));
        let [multiply, softmax] = ["multiply", "softmax"].map(|name| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: None,
                module: &module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        Ok(Self { device, queue, multiply, softmax, failure })
    }

    /// Why the card has stopped working. The processor then does its share.
    pub fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }

    pub(super) fn upload<T: bytemuck::NoUninit>(&self, values: &[T]) -> Buffer {
        let contents = bytemuck::cast_slice(values);
        let usage = BufferUsages::STORAGE;
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// `[row, output]`, from `left` as `[row, term]` and `right` as `[term, output]`.
    pub(super) fn product(
        &self,
        left: &[f32],
        right: &Buffer,
        [terms, outputs]: [usize; 2],
    ) -> Option<Vec<f32>> {
        let (rows, mut commands) = (left.len() / terms, self.commands()?);
        let job =
            [[rows, terms, outputs, 1], [0, 0, terms, 1], [0, 0, outputs, 1], [0, 0, outputs, 1]];
        let (left, result) = (self.upload(left), self.blank(rows * outputs));
        self.dispatch(&mut commands, job, 1, &[&result, &left, right]);
        self.download(commands, &result)
    }

    /// Queries, keys and contents are `[group, token, channel]`, with `width` channels.
    pub(super) fn attend(
        &self,
        parts: [Vec<f32>; 3],
        [groups, width, heads]: [usize; 3],
    ) -> Option<Vec<f32>> {
        let mut commands = self.commands()?;
        let ([asking, known], size) =
            ([0, 1].map(|at| parts[at].len() / (groups * width)), width / heads);
        let [queries, keys, contents] = parts.map(|part| self.upload(&part));
        let scores = self.blank(groups * heads * asking * known);
        let result = self.blank(groups * asking * width);
        let of_tokens = |count: usize| [count * width, size, width, 1];
        // Queries lie side by side, so that the threads of the softmax read neighbours.
        let of_scores = [heads * asking * known, asking * known, 1, asking];
        let job = [
            [asking, size, known, heads],
            of_tokens(asking),
            [known * width, size, 1, width],
            of_scores,
        ];
        self.dispatch(&mut commands, job, groups, &[&scores, &queries, &keys]);
        self.dispatch(&mut commands, job, groups, &[&scores]);
        let job = [[asking, known, size, heads], of_scores, of_tokens(known), of_tokens(asking)];
        self.dispatch(&mut commands, job, groups, &[&result, &scores, &contents]);
        self.download(commands, &result)
    }

    fn commands(&self) -> Option<CommandEncoder> {
        self.failure().is_none().then(|| self.device.create_command_encoder(&Default::default()))
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    fn blank(&self, count: usize) -> Buffer {
        self.buffer(4 * count as u64, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    /// A product of two factors into the first of the `buffers`, or the softmax of one alone.
    fn dispatch(
        &self,
        commands: &mut CommandEncoder,
        job: Job,
        groups: usize,
        buffers: &[&Buffer],
    ) {
        let [rows, _, columns, heads] = job[0];
        let (pipeline, across) = match buffers {
            [_] => (&self.softmax, 1),
            _ => (&self.multiply, columns.div_ceil(TILE)),
        };
        let job = self.upload(&job.map(|numbers| numbers.map(|number| number as u32)));
        let entries = [&job].into_iter().chain(buffers.iter().copied()).zip(0..);
        let entries = Vec::from_iter(entries.map(|(buffer, binding)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        }));
        let layout = &pipeline.get_bind_group_layout(0);
        let bound = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        let mut pass = commands.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bound, &[]);
        pass.dispatch_workgroups(
            across as u32,
            rows.div_ceil(TILE) as u32,
            (groups * heads) as u32,
        );
    }

    fn download(&self, mut commands: CommandEncoder, result: &Buffer) -> Option<Vec<f32>> {
        let copy = self.buffer(result.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        commands.copy_buffer_to_buffer(result, 0, &copy, 0, result.size());
        commands.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., |_| {});
        let submission_index = Some(self.queue.submit([commands.finish()]));
        let waited = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        let bytes = waited
            .map_err(|cause| cause.to_string())
            .and_then(|_| copy.get_mapped_range(..).map_err(|cause| cause.to_string()))
            .map_err(|cause| self.failure.set(cause))
            .ok()?;
        self.failure().is_none().then(|| bytemuck::pod_collect_to_vec(&bytes))
    }
}
