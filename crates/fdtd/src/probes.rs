//! What the receivers record.

use std::sync::atomic::{AtomicU32, Ordering};

use echolith_scene::Grid;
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
        let index = grid.receiver_index(receiver, trace);
        receiver.components.iter().map(move |&component| (component as usize, index))
    });
    let mut probes = Vec::new();
    for (channel, (component, index)) in channels.enumerate() {
        let mut add = |component: usize, index: [usize; 3], weight: f64| {
            probes.extend(layout.site(plan, component, index).map(|site| Probe {
                site,
                channel,
                weight: weight / site.scale,
                samples: std::iter::repeat_with(AtomicU32::default).take(plan.iterations).collect(),
            }));
        };
        let [b, c] = [(component + 1) % 3, (component + 2) % 3];
        if component < 6 {
            add(component, index, 1.0);
        } else if index[b] > 0 && index[c] > 0 {
            for (along, across, sign) in [(b, c, -1.0), (c, b, 1.0)] {
                let mut before = index;
                before[across] -= 1;
                add(3 + along, index, sign * plan.cell_m[along]);
                add(3 + along, before, -sign * plan.cell_m[along]);
            }
        }
    }
    probes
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
