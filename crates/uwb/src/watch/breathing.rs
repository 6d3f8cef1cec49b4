//! Finds the slow changes of somebody who stands: breathing and sway.
//!
//! Scans are averaged into frames. In each bin, the frames since a walker last stirred it are split
//! by a cosine transform into a slow part, which is a person's, and the rest, which is flicker.

use std::collections::VecDeque;
use std::f32::consts::PI;

use echolith_signal::Complex32;

use super::bins::Bins;
use super::movement::Movement;

const FRAME_S: f64 = 0.11;
/// The longest look: one slow breath.
const MEMORY_S: f64 = 4.0;
/// A look this long would have shown anybody who breathes.
pub(super) const SURE_S: f64 = 1.8;
const SURE_FRAMES: usize = 8;
const MIN_FRAMES: usize = 4;
const SLOW_HZ: f64 = 0.8;
const MAX_SLIP: f32 = 0.04;
/// Powers in units of the noise: the least for a person, and the most for flicker.
const FAINTEST: f32 = 2.0;
const MAX_FLICKER: f32 = 400.0;

#[derive(Debug, Clone, Default)]
pub(super) struct Frame {
    pub mean: Vec<Complex32>,
    /// The power of its scans around that mean.
    scatter: Vec<f32>,
    scans: f32,
    pub length_s: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Breathing {
    open: Frame,
    /// Newest first.
    frames: VecDeque<Frame>,
    /// For each bin, how many of `frames` no walker has stirred. It never rises with range.
    calm_frames: Vec<usize>,
    /// How many bins no walker has stirred during the open frame.
    calm_bins: usize,
    /// How many bins have at some time been calm for long enough to be sure of.
    pub judged: usize,
}

impl Breathing {
    pub fn new(bins: &Bins) -> Self {
        let calm_frames = vec![0; bins.count];
        let (open, frames) = (Frame::default(), VecDeque::new());
        Self { open, frames, calm_frames, calm_bins: bins.count, judged: 0 }
    }

    /// Takes a scan in which all but the first `calm` bins are stirred, and says if a frame ended.
    pub fn push(&mut self, scan: &[Complex32], step_s: f64, calm: usize) -> bool {
        let open = &mut self.open;
        open.mean.resize(scan.len(), Complex32::ZERO);
        open.scatter.resize(scan.len(), 0.0);
        open.scans += 1.0;
        open.length_s += step_s;
        for ((mean, scatter), value) in open.mean.iter_mut().zip(&mut open.scatter).zip(scan) {
            let step = value - *mean;
            *mean += step / open.scans;
            *scatter += (step.norm_sqr() * (1.0 - 1.0 / open.scans) - *scatter) / open.scans;
        }
        self.calm_bins = self.calm_bins.min(calm);
        if open.length_s < FRAME_S {
            return false;
        }
        let kept = ((MEMORY_S / open.length_s).round() as usize).max(SURE_FRAMES);
        self.frames.push_front(std::mem::take(open));
        self.frames.truncate(kept);
        for (bin, count) in self.calm_frames.iter_mut().enumerate() {
            *count = if bin < self.calm_bins { (*count + 1).min(self.frames.len()) } else { 0 };
        }
        self.calm_bins = scan.len();
        self.judged = self.judged.max(self.sure());
        true
    }

    pub fn newest(&self) -> Option<&Frame> {
        self.frames.front()
    }

    /// How many bins were calm in the newest frame.
    pub fn calm(&self) -> usize {
        self.calm_frames.partition_point(|&count| count > 0)
    }

    /// How many bins have been calm for long enough to be sure of.
    pub fn sure(&self) -> usize {
        self.calm_frames.partition_point(|&count| self.is_enough(count))
    }

    fn is_enough(&self, frames: usize) -> bool {
        frames >= SURE_FRAMES && self.span_s(frames) >= SURE_S
    }

    fn span_s(&self, frames: usize) -> f64 {
        self.frames.iter().take(frames).map(|frame| frame.length_s).sum()
    }

    /// The range of the nearest person who stands.
    pub fn nearest_m(&self, bins: &Bins, movement: &Movement) -> Option<f64> {
        let (mut means, mut totals) = (vec![Complex32::ZERO; bins.count], vec![0.0; bins.count]);
        let (mut terms, mut from) = (Vec::<Vec<Complex32>>::new(), 0);
        // For each bin that can be judged, the share of white noise that is slow, and its threshold.
        let mut white: Vec<[f32; 2]> = Vec::new();
        for run in self.calm_frames.chunk_by(|a, b| a == b).take_while(|run| run[0] >= MIN_FRAMES) {
            let (count, here) = (run[0], from..from + run.len());
            let (frames, share) = (self.frames.range(..count), 1.0 / count as f32);
            let slow = ((2.0 * SLOW_HZ * self.span_s(count)).round() as usize).clamp(1, count - 1);
            terms.resize(terms.len().max(slow), vec![Complex32::ZERO; bins.count]);
            let means = &mut means[here.clone()];
            for frame in frames.clone() {
                means.iter_mut().zip(&frame.mean[from..]).for_each(|(sum, z)| *sum += z * share);
            }
            for (age, frame) in frames.clone().enumerate() {
                let swing: Vec<_> =
                    frame.mean[from..].iter().zip(&*means).map(|(z, m)| z - m).collect();
                for (bin, swing) in here.clone().zip(&swing) {
                    totals[bin] += (swing.norm_sqr() + frame.scatter[bin]) * share;
                }
                for (term, order) in terms[..slow].iter_mut().zip(1..) {
                    let turn = PI * order as f32 * (age as f32 + 0.5) * share;
                    let weight = 2.0_f32.sqrt() * share * turn.cos();
                    term[from..].iter_mut().zip(&swing).for_each(|(sum, z)| *sum += z * weight);
                }
            }
            let (scans, slow) = (frames.map(|frame| frame.scans).sum::<f32>(), slow as f32);
            white.resize(here.end, [slow / scans, (slow + 5.0 * slow.sqrt() + 16.0) / scans]);
            from = here.end;
        }
        let (mut slow, mut steady) = (vec![0.0; from], vec![0.0; from]);
        for term in &terms {
            for (bin, power) in
                bins.unexplained(term, &means, MAX_SLIP).iter().enumerate().take(from)
            {
                slow[bin] += power;
                steady[bin] += term[bin].norm_sqr();
            }
        }
        let (noise, sure) = (movement.noise, self.sure());
        bins.nearest_m(&slow, |bin| {
            let fast = totals[bin] - steady[bin] - noise * (1.0 - white[bin][0]);
            let is_slow = slow[bin] > 0.6 * fast || slow[bin] + fast > MAX_FLICKER * noise;
            // A short look cannot tell slow from fast, so it must beat the bin's known flicker.
            let is_telling = bin < sure || slow[bin] > 4.0 * movement.flicker[bin].max(noise);
            slow[bin] > noise * white[bin][1].max(FAINTEST) && is_slow && is_telling
        })
    }
}
