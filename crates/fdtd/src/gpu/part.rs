//! One field in one slab, for all the traces of a batch.

use super::GpuSolver;
use super::card::Gpu;
use super::field::Field;
use super::kernels::{Bound, Kernels};
use super::slab::{LANES, LINE, QUAD_BYTES, Slab};
use crate::cone::{Cone, FAR};
use crate::error::Result;
use crate::layout::{Site, X, Y};
use crate::snapshot::Exposure;

/// The buffers of a part that every batch shares.
pub(super) struct Geometry {
    field: usize,
    slab: usize,
    /// The slab that holds the neighbours of its outermost plane.
    beyond: Option<usize>,
    uniform: wgpu::Buffer,
    ids: wgpu::Buffer,
    media: wgpu::Buffer,
    factors: wgpu::Buffer,
}

impl Geometry {
    /// H in each slab, then E in each.
    pub fn upload(solver: &GpuSolver) -> Result<Vec<Self>> {
        let GpuSolver { gpu, grid, layout, fields, slabs, .. } = solver;
        let mut parts = Vec::new();
        for (kind, field) in fields.iter().enumerate() {
            let media = gpu.upload(&field.media);
            for (index, slab) in slabs.iter().enumerate() {
                let beyond = if field.is_electric { index.checked_sub(1) } else { Some(index + 1) };
                let beyond = beyond.filter(|&index| index < slabs.len());
                parts.push(Self {
                    field: kind,
                    slab: index,
                    beyond,
                    uniform: gpu.upload(&slab.uniform(layout, field, beyond.map(|at| &slabs[at]))),
                    ids: gpu.upload(&field.ids(grid, layout, slab)),
                    media: media.clone(),
                    factors: gpu.upload(&slab.factors(field).concat()),
                });
                // Frees the copy that the driver made.
                gpu.wait(None)?;
            }
        }
        Ok(parts)
    }
}

pub(super) struct Part<'a> {
    pub field: &'a Field,
    pub slab: &'a Slab,
    pub values: wgpu::Buffer,
    pub states: wgpu::Buffer,
    pub media: &'a wgpu::Buffer,
    kernel: Bound,
}

impl<'a> Part<'a> {
    /// Fields at rest for one trace per cone, in the order of `geometry`.
    pub fn all(
        solver: &'a GpuSolver,
        kernels: &mut Kernels,
        geometry: &'a [Geometry],
        cones: &[Cone],
    ) -> Vec<Self> {
        let GpuSolver { gpu, layout, fields, slabs, .. } = solver;
        let zeros = |quads: usize| gpu.zeros(QUAD_BYTES * quads * cones.len());
        let values = fields.each_ref().map(|field| {
            slabs.iter().map(|slab| zeros(slab.values_len(field))).collect::<Vec<_>>()
        });
        let corners = cones
            .iter()
            .flat_map(|cone| [cone.sources, cone.receivers])
            .flat_map(|bounds| bounds.corners())
            .map(|[x, y, z]| [x, y, z, 0].map(|cell| cell as i32));
        let bounds = gpu.upload(&corners.collect::<Vec<_>>());
        let part = |shared: &'a Geometry| {
            let (field, slab) = (&fields[shared.field], &slabs[shared.slab]);
            let (own, others) = (&values[shared.field][shared.slab], &values[1 - shared.field]);
            let states = zeros(slab.states(layout, field).len);
            let Geometry { uniform, ids, media, factors, .. } = shared;
            let [other, beyond] =
                [shared.slab, shared.beyond.unwrap_or(shared.slab)].map(|index| &others[index]);
            let buffers = [uniform, own, &states, other, beyond, ids, media, factors, &bounds];
            let kernel = kernels.bind(&gpu.device, field.kernel(layout), &buffers);
            Self { field, slab, values: own.clone(), states, media, kernel }
        };
        geometry.iter().map(part).collect()
    }

    /// A site's place in `values` for a member of the batch; `None` if it is another part's.
    pub fn locate(&self, member: usize, site: &Site) -> Option<usize> {
        let slot = self.field.slot(site.component)?;
        let is_own = self.slab.planes.contains(&site.row[X]);
        is_own.then(|| self.start(member, slot) + self.slab.offset(site))
    }

    fn start(&self, member: usize, slot: usize) -> usize {
        LANES * (member * self.slab.values_len(self.field) + slot * self.slab.stride)
    }

    /// Advances the planes that any trace's cone crosses. The kernel narrows that to quads.
    pub fn update(&self, pass: &mut wgpu::ComputePass, cones: &[Cone], step: usize) {
        let planes = cones
            .iter()
            .map(|cone| cone.at(step).along(X, self.slab.planes.clone()))
            .filter(|planes| !planes.is_empty())
            .reduce(|all, one| all.start.min(one.start)..all.end.max(one.end));
        let Some(planes) = planes else { return };
        let quad = |plane: usize| (plane - self.slab.planes.start) * self.slab.plane_len();
        let first = quad(planes.start) / LINE * LINE;
        let [reached, needed] = cones[0].at(step).moves().map(|moves| moves.min(FAR) as u32);
        let now = [first as u32, reached, needed];
        self.kernel.dispatch(pass, &now, quad(planes.end) - first, cones.len());
    }

    /// Reads back what a member's snapshot shows of this part.
    pub fn expose(&self, solver: &GpuSolver, member: usize, exposure: &Exposure) -> Result<()> {
        let GpuSolver { gpu, grid, layout, .. } = solver;
        let shown = exposure.planes(layout);
        let planes = shown.start.max(self.slab.planes.start)..shown.end.min(self.slab.planes.end);
        if planes.is_empty() {
            return Ok(());
        }
        let plane_len = LANES * self.slab.plane_len();
        let skipped = (planes.start - self.slab.planes.start) * plane_len;
        for (slot, &component) in self.field.components.iter().enumerate() {
            let values =
                self.read(gpu, self.start(member, slot) + skipped, planes.len() * plane_len)?;
            let read = |site: &Site| {
                (site.component == component).then(|| values[self.slab.offset(site) - skipped])
            };
            for row in planes.clone().flat_map(|i| (0..layout.cells[Y]).map(move |j| [i, j])) {
                exposure.take_sites(&grid.plan, layout, row, read);
            }
        }
        Ok(())
    }

    fn read(&self, gpu: &Gpu, first: usize, len: usize) -> Result<Vec<f32>> {
        let mut commands = gpu.device.create_command_encoder(&Default::default());
        let download = gpu.download(&mut commands, &self.values, first, len);
        gpu.wait(Some(gpu.queue.submit([commands.finish()])))?;
        gpu.receive(&download)
    }
}
