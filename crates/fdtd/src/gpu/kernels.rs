//! The shaders, compiled when first needed.

use std::collections::HashMap;

use echolith_scene::FeedLine;

/// Threads in a workgroup, as the shaders declare it.
pub(super) const WORKGROUP: usize = 256;
/// The most threads that every driver starts along one axis of a dispatch.
pub(super) const MAX_THREADS: usize = 65_535 * WORKGROUP;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    Update {
        is_electric: bool,
        is_2d: bool,
        is_te: bool,
        id_bits: usize,
        poles: usize,
        pairs: usize,
        stages: usize,
    },
    Line,
    Inject,
    Record,
}

#[derive(Default)]
pub(super) struct Kernels(HashMap<Kernel, wgpu::ComputePipeline>);

/// A kernel with its buffers.
pub(super) struct Bound {
    pipeline: wgpu::ComputePipeline,
    buffers: wgpu::BindGroup,
}

impl Kernel {
    fn compile(self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        use wgpu::BufferBindingType::{Storage, Uniform};
        let [read, write] = [true, false].map(|read_only| Storage { read_only });
        let (source, bindings, immediate_size, constants) = match self {
            Self::Update { is_electric, is_2d, is_te, id_bits, poles, pairs, stages } => (
                include_str!("update.wgsl"),
                &[Uniform, write, write, read, read, read, read, read, read][..],
                12,
                &[
                    ("IS_ELECTRIC", f64::from(is_electric)),
                    ("IS_2D", f64::from(is_2d)),
                    ("ID_BITS", id_bits as f64),
                    ("POLES", poles as f64),
                    ("IS_TE", f64::from(is_te)),
                    ("PAIRS", pairs as f64),
                    ("STAGES", stages as f64),
                ][..],
            ),
            Self::Inject => {
                (include_str!("inject.wgsl"), &[read, write, write, read, read][..], 12, &[][..])
            }
            Self::Line => (
                include_str!("line.wgsl"),
                &[read, write, write, read, read][..],
                12,
                &[("COURANT", FeedLine::COURANT), ("INLET", FeedLine::INLET as f64)][..],
            ),
            Self::Record => (include_str!("record.wgsl"), &[read, write, read][..], 4, &[][..]),
        };
        let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &(0..).zip(bindings).map(entry).collect::<Vec<_>>(),
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&group)],
            immediate_size,
        });
        let source = wgpu::ShaderSource::Wgsl(source.into());
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                ..Default::default()
            },
            cache: None,
        })
    }
}

impl Kernels {
    /// `buffers` are in the order of the shader's bindings.
    pub fn bind(
        &mut self,
        device: &wgpu::Device,
        kernel: Kernel,
        buffers: &[&wgpu::Buffer],
    ) -> Bound {
        let pipeline = self.0.entry(kernel).or_insert_with(|| kernel.compile(device)).clone();
        let entries = (0..).zip(buffers).map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        });
        let buffers = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        Bound { pipeline, buffers }
    }
}

impl Bound {
    /// Starts at least `threads` threads for each of `traces`.
    pub fn dispatch(
        &self,
        pass: &mut wgpu::ComputePass,
        now: &[u32],
        threads: usize,
        traces: usize,
    ) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.buffers, &[]);
        pass.set_immediates(0, bytemuck::cast_slice(now));
        pass.dispatch_workgroups(threads.div_ceil(WORKGROUP) as u32, traces as u32, 1);
    }
}
