//! Faults that show in the raw samples. A working receiver adds fresh noise to every one.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;

use echolith_signal::Complex32;

use crate::fault::Fault;
use crate::scan::BLOCK;

/// Samples are compared in runs of this many: 15 cm, so that a body's depth holds a whole run.
/// With noise of 4 counts, two runs agree by chance once in 10^18 pairs.
const RUN: usize = 16;
/// Summing pulses rounds off the clipping: in a real log the crests lie within 2 % of the rail.
const RAIL: f64 = 0.98;
/// A clipped sample passes no echo, so with this fraction clipped a person is 10 dB weaker.
const MAX_CLIPPED: f64 = 0.68;
/// Each value of noise gives two signs. With this many, under one scan in 10^8 repeats by chance.
const FEWEST_NOISES: usize = 24;
/// How many fingerprints are remembered of each kind: over an hour of whole scans at 30 Hz.
const MEMORY: usize = 1 << 17;

/// Whether the scan, or a run of it, is constant.
fn is_flat(samples: &[i32]) -> bool {
    samples.chunk_by(|a, b| a == b).any(|run| run.len() >= RUN.min(samples.len()))
}

/// Whether half a block of the samples in `zones`, the depth of a body, is mostly clipped.
fn is_saturated(samples: &[i32], zones: Range<usize>) -> bool {
    let is_clipped = clipping(samples);
    samples[zones].windows(BLOCK / 2).step_by(RUN).any(|stretch| {
        let clipped = stretch.iter().filter(|&&sample| is_clipped(sample)).count();
        clipped as f64 > MAX_CLIPPED * stretch.len() as f64
    })
}

/// The rails depend on the pulse integration, which a scan does not state, so its extremes serve.
fn clipping(samples: &[i32]) -> impl Fn(i32) -> bool + use<> {
    let [low, high] =
        [samples.iter().min(), samples.iter().max()].map(|end| f64::from(*end.unwrap_or(&0)));
    move |sample| (2.0 * f64::from(sample) - low - high).abs() >= RAIL * (high - low)
}

/// Finds scans, and runs within them, that have come before, whatever their headers say.
#[derive(Debug, Clone, Default)]
pub(crate) struct Repeats {
    scans: Fingerprints,
    runs: Fingerprints,
    noises: Fingerprints,
}

impl Repeats {
    /// Takes a scan, and returns the fault of its samples. Only those in `zones` must not clip.
    pub fn check(&mut self, samples: &[i32], zones: Range<usize>) -> Option<Fault> {
        if is_flat(samples) {
            Some(Fault::Flat)
        } else if is_saturated(samples, zones) {
            Some(Fault::Saturated)
        } else {
            self.push(samples).then_some(Fault::Repeated)
        }
    }

    /// Takes a scan, and says whether any of it is a repeat.
    fn push(&mut self, samples: &[i32]) -> bool {
        // Clipped samples have no noise, and repeat in a working radar.
        let is_clipped = clipping(samples);
        let has_noise = |run: &[i32]| run.iter().filter(|&&at| !is_clipped(at)).count() >= RUN / 2;
        let runs = samples.chunks_exact(RUN).filter(|run| has_noise(run));
        runs.fold(self.scans.push(samples), |is_repeat, run| is_repeat | self.runs.push(run))
    }

    /// Takes two scans' values from outside the band, and says whether they have differed in the
    /// same directions before. That finds a ring whose copies are a few counts off.
    pub fn push_noise(&mut self, now: &[Complex32], before: &[Complex32]) -> bool {
        let steps = now.iter().zip(before).map(|(now, before)| now - before);
        let signs: Vec<_> = steps.map(|step| [step.re > 0.0, step.im > 0.0]).collect();
        signs.len() >= FEWEST_NOISES && self.noises.push(signs)
    }
}

/// The fingerprints of the last `MEMORY` values. A hash table would stall a scan as it grows.
#[derive(Debug, Clone, Default)]
struct Fingerprints {
    /// Oldest first.
    order: VecDeque<u64>,
    counts: BTreeMap<u64, u32>,
}

impl Fingerprints {
    /// Adds a value, and says whether it was known.
    fn push(&mut self, value: impl Hash) -> bool {
        let fingerprint = BuildHasherDefault::<DefaultHasher>::default().hash_one(value);
        let count = self.counts.entry(fingerprint).or_default();
        *count += 1;
        let is_known = *count > 1;
        if self.order.len() == MEMORY
            && let Some(oldest) = self.order.pop_front()
            && let Entry::Occupied(mut count) = self.counts.entry(oldest)
        {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        self.order.push_back(fingerprint);
        is_known
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_ring_is_found_on_every_lap_in_bounded_memory() {
        let mut seen = Fingerprints::default();
        assert!((0..MEMORY / 2).all(|value| !seen.push(-1 - value as i64)));
        assert!((0..MEMORY).all(|value| !seen.push(value)));
        assert!((0..3 * MEMORY).all(|value| seen.push(value % MEMORY)));
        assert_eq!([seen.order.len(), seen.counts.len()], [MEMORY; 2]);
    }
}
