//! What the receivers record.

use std::sync::atomic::{AtomicU32, Ordering};

use echolith_scene::{Grid, Plan};
use ndarray::Array2;

use crate::layout::{Layout, Site};

/// One field value that is read before every step.
pub(crate) struct Probe {
    pub site: Site,
    channel: usize,
    weight: f64,
    /// The bits of each sample. Atomic only so that any thread may fill them in.
    samples: Vec<AtomicU32>,
}

impl Probe {
    pub fn record(&self, step: usize, value: f32) {
        self.samples[step].store(value.to_bits(), Ordering::Relaxed);
    }
}

/// A probe for each field channel, and four for each current, which is a loop of H round an edge.
pub(crate) fn for_trace(grid: &Grid, layout: &Layout, trace: usize) -> Vec<Probe> {
    let plan = &grid.plan;
    let channels = grid.receivers.iter().flat_map(|receiver| {
        receiver.components.iter().map(move |&component| (component as usize, receiver))
    });
    let mut probes = Vec::new();
    for (channel, (component, receiver)) in channels.enumerate() {
        let index = grid.receiver_index(receiver, trace);
        let sites = match component {
            ..6 => {
                let weight = if receiver.is_terminal { -plan.cell_m[component % 3] } else { 1.0 };
                layout
                    .site(plan, component, index)
                    .map(|site| (site, weight / site.scale))
                    .into_iter()
                    .collect()
            }
            _ => current(plan, layout, component % 3, index),
        };
        probes.extend(sites.into_iter().map(|(site, weight)| Probe {
            site,
            channel,
            weight,
            samples: std::iter::repeat_with(AtomicU32::default).take(plan.iterations).collect(),
        }));
    }
    probes
}

/// The values of H round an edge, each with the weight by which it adds to the current through it.
pub(crate) fn current(
    plan: &Plan,
    layout: &Layout,
    axis: usize,
    index: [usize; 3],
) -> Vec<(Site, f64)> {
    let ([b, c], mut sites) = ([(axis + 1) % 3, (axis + 2) % 3], vec![]);
    for (along, across, sign) in
        [(b, c, -1.0), (c, b, 1.0)].into_iter().filter(|_| index[b] > 0 && index[c] > 0)
    {
        let mut before = index;
        before[across] -= 1;
        for (index, sign) in [(index, sign), (before, -sign)] {
            let site = layout.site(plan, 3 + along, index);
            sites.extend(site.map(|site| (site, sign * plan.cell_m[along] / site.scale)));
        }
    }
    sites
}

/// `[channel, iteration]`.
pub(crate) fn combine(probes: &[Probe], channels: usize, iterations: usize) -> Array2<f32> {
    let mut samples = Array2::zeros((channels, iterations));
    for probe in probes {
        for (sample, bits) in samples.row_mut(probe.channel).iter_mut().zip(&probe.samples) {
            *sample +=
                (f64::from(f32::from_bits(bits.load(Ordering::Relaxed))) * probe.weight) as f32;
        }
    }
    samples
}
