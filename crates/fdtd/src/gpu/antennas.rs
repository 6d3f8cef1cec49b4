//! The sources and receivers that lie in one field of one slab.

use std::collections::BTreeMap;
use std::ops::Range;

use echolith_scene::{FeedLine, GridSource, SourceKind};

use super::GpuSolver;
use super::card::{Download, Gpu};
use super::kernels::{Bound, Kernel, Kernels};
use super::part::Part;
use super::slab::LANES;
use crate::probes::{self, Probe};
use crate::sources::{self, Injection};

pub(super) struct Sources<'a> {
    /// Those on one value go together, so that no two threads write it.
    feeds: Vec<Vec<Injection<'a>>>,
    changes: wgpu::Buffer,
    kernel: Bound,
    /// The number of poles, and the values from one's states to the next's.
    poles: [u32; 2],
    /// What steps its transmission lines, and their number.
    lines: Option<(Bound, usize)>,
}

/// The shader's `Line`, without its feed.
fn line(
    solver: &GpuSolver,
    source: &GridSource,
    [member, trace]: [usize; 2],
    magnetic: [&Part; 2],
) -> Option<[[u32; 4]; 4]> {
    let GpuSolver { grid, layout, .. } = solver;
    let SourceKind::TransmissionLine { resistance_ohm } = source.kind else { return None };
    let mut line = [[0; 4]; 4];
    let around =
        probes::current(&grid.plan, layout, source.axis.index(), grid.source_index(source, trace));
    for (side, (site, weight)) in around.into_iter().enumerate() {
        let (slab, at) = (0..)
            .zip(magnetic)
            .find_map(|(slab, part)| Some((slab, part.locate(member, &site)?)))?;
        (line[0][side], line[1][side], line[2][side]) =
            (at as u32, slab, ((resistance_ohm * weight) as f32).to_bits());
    }
    line[3] = [0, source.active.start as u32, source.active.end as u32, 0];
    Some(line)
}

impl<'a> Sources<'a> {
    /// `None` if the part has none. At most `steps` go into one submission. `magnetic` is the H of
    /// its slab, and of the one before.
    pub fn new(
        solver: &GpuSolver<'a>,
        kernels: &mut Kernels,
        part: &Part,
        magnetic: [&Part; 2],
        traces: &[usize],
        steps: usize,
    ) -> Option<Self> {
        let GpuSolver { gpu, grid, layout, .. } = solver;
        let Part { field, slab, .. } = *part;
        let states = slab.states(layout, field);
        let mut feeds: BTreeMap<[usize; 3], Vec<Injection>> = BTreeMap::new();
        let mut lines = Vec::new();
        for (member, &trace) in traces.iter().enumerate() {
            for source in &grid.sources {
                let Some(site) = sources::site(grid, layout, source, trace) else { continue };
                let Some(at) = part.locate(member, &site) else { continue };
                let slot = field.slot(site.component)?;
                let poles =
                    member * states.len + states.poles_at + slot * field.poles * slab.stride;
                let entry = field.entry(grid, layout, &site);
                // The change goes in after the update, so there is no decay to allow for.
                let injection = Injection::with(source, site, [1.0, field.media[entry][1]]);
                let feed = [at, poles * LANES + slab.offset(&site), entry + 1];
                feeds.entry(feed).or_default().extend(injection);
                lines.extend(
                    line(solver, source, [member, trace], magnetic).map(|line| (feed, line)),
                );
            }
        }
        if feeds.is_empty() {
            return None;
        }
        for ([at, ..], injections) in &feeds {
            let initial: f32 = injections.iter().map(Injection::initial).sum();
            if initial != 0.0 {
                gpu.queue.write_buffer(&part.values, 4 * *at as u64, &initial.to_le_bytes());
            }
        }
        let places: Vec<_> = feeds.keys().map(|feed| feed.map(|value| value as u32)).collect();
        let changes = gpu.zeros(8 * steps * feeds.len());
        let buffers = [&gpu.upload(&places), &part.values, &part.states, &changes, part.media];
        let numbered = |(feed, mut line): ([usize; 3], [[u32; 4]; 4])| {
            line[3][0] = feeds.range(..feed).count() as u32;
            line
        };
        let lines: Vec<_> = lines.into_iter().map(numbered).collect();
        let lines = (!lines.is_empty()).then(|| {
            let states = gpu.zeros(8 * (FeedLine::TERMINAL + 1) * lines.len());
            let buffers =
                [&gpu.upload(&lines), &states, &changes, &magnetic[0].values, &magnetic[1].values];
            (kernels.bind(&gpu.device, Kernel::Line, &buffers), lines.len())
        });
        Some(Self {
            lines,
            kernel: kernels.bind(&gpu.device, Kernel::Inject, &buffers),
            feeds: feeds.into_values().collect(),
            changes,
            poles: [field.poles, slab.stride * LANES].map(|value| value as u32),
        })
    }

    /// Sends the waveforms for the next submission.
    pub fn load(&self, gpu: &Gpu, steps: Range<usize>) {
        let change = |step: usize, injections: &[Injection]| {
            if let Some(waveform) = injections.first().and_then(|line| line.line_waveform(step)) {
                return waveform.map(|sample| sample as f32);
            }
            let add = |sum: f32, injection: &Injection| sum + injection.change(step, sum);
            let replaces = injections.iter().any(|injection| injection.replaces(step));
            [injections.iter().fold(0.0, add), f32::from(replaces)]
        };
        let changes: Vec<[f32; 2]> =
            steps.flat_map(|step| self.feeds.iter().map(move |feed| change(step, feed))).collect();
        gpu.queue.write_buffer(&self.changes, 0, bytemuck::cast_slice(&changes));
    }

    /// `within` counts the same step from the start of the submission.
    pub fn inject(&self, pass: &mut wgpu::ComputePass, step: usize, within: usize) {
        if let Some((lines, count)) = &self.lines {
            lines.dispatch(
                pass,
                &[within, step, self.feeds.len()].map(|value| value as u32),
                *count,
                1,
            );
        }
        let [poles, pole_stride] = self.poles;
        self.kernel.dispatch(pass, &[within as u32, poles, pole_stride], self.feeds.len(), 1);
    }
}

pub(super) struct Receivers<'a> {
    probes: Vec<&'a Probe>,
    records: wgpu::Buffer,
    kernel: Bound,
}

impl<'a> Receivers<'a> {
    /// `None` if the part has none. `probes` are those of each trace.
    pub fn new(
        gpu: &Gpu,
        kernels: &mut Kernels,
        part: &Part,
        probes: &'a [Vec<Probe>],
        steps: usize,
    ) -> Option<Self> {
        let own = probes.iter().enumerate().flat_map(|(member, probes)| {
            let locate =
                move |probe: &'a Probe| Some((part.locate(member, &probe.site)? as u32, probe));
            probes.iter().filter_map(locate)
        });
        let (places, probes): (Vec<u32>, Vec<&Probe>) = own.unzip();
        if probes.is_empty() {
            return None;
        }
        let records = gpu.zeros(4 * steps * probes.len());
        let buffers = [&gpu.upload(&places), &records, &part.values];
        Some(Self { kernel: kernels.bind(&gpu.device, Kernel::Record, &buffers), probes, records })
    }

    /// `step` counts from the start of the submission.
    pub fn record(&self, pass: &mut wgpu::ComputePass, step: usize) {
        self.kernel.dispatch(pass, &[step as u32], self.probes.len(), 1);
    }

    pub fn download(
        &self,
        gpu: &Gpu,
        commands: &mut wgpu::CommandEncoder,
        steps: usize,
    ) -> Download {
        gpu.download(commands, &self.records, 0, steps * self.probes.len())
    }

    pub fn keep(&self, steps: Range<usize>, records: &[f32]) {
        for (index, probe) in self.probes.iter().enumerate() {
            let values = records[index..].iter().step_by(self.probes.len());
            steps.clone().zip(values).for_each(|(step, &value)| probe.record(step, value));
        }
    }
}
