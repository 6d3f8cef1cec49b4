//! How strongly the image says that a curve is the echo of an object.

use super::curve::Curve;
use super::image::Image;
use super::ramp;
use super::trial::{SIDES, Trial};

/// How far down its limbs an echo is judged, in periods. Real antennas lose the limbs early, and
/// faint echoes need all of their length, so the best of these counts.
const APERTURES: [f64; 3] = [0.75, 1.25, 2.5];
/// Relative to the strongest sample of the recording. Anything fainter is rounding noise.
const FAINTEST: f32 = 1e-4;
/// Taken off for a fault that no virtue should outweigh.
const VETO: f64 = 6.0;

/// A curve that the image supports.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub curve: Curve,
    /// At the apex, without gain, relative to the strongest sample of the recording.
    pub amplitude: f32,
    /// Above 0, it is more likely an object than not.
    pub evidence: f64,
    /// How well its worse limb keeps its waveform, from -1 to 1.
    pub likeness: f64,
}

impl Candidate {
    pub fn score(&self) -> f64 {
        super::echoes::score_of(self.evidence)
    }
}

pub(super) fn best_candidate(image: &Image, curve: Curve) -> Option<Candidate> {
    let echoes = APERTURES
        .into_iter()
        .filter_map(|aperture| weigh(image, image.align(curve, aperture)?, aperture));
    echoes.max_by(|a, b| a.evidence.total_cmp(&b.evidence))
}

/// The evidence for a curve as it lies, at its best aperture.
pub(super) fn shape(image: &Image, curve: Curve) -> f64 {
    let weighed = APERTURES.into_iter().filter_map(|aperture| weigh(image, curve, aperture));
    weighed.fold(-VETO, |best, one| best.max(one.evidence))
}

fn weigh(image: &Image, curve: Curve, aperture: f64) -> Option<Candidate> {
    let trial = Trial::new(image, curve, aperture)?;
    let amplitude = trial.amplitude as f32 / image.gain[image.row(curve.apex_ns)];
    let [likeness, _] = ordered(SIDES.map(|side| trial.likeness(side)));
    if likeness < 0.5 || amplitude < FAINTEST {
        return None;
    }
    let limbs = SIDES.map(|side| trial.limb(side));
    let [short_drop, long_drop] = ordered(SIDES.map(|side| trial.drop(side)));
    let depth_periods = curve.apex_ns / image.period_ns;

    // A contrast of 3 is that of a just visible echo, and stands in where there is none to measure.
    let gain = |contrast: Option<f64>| {
        contrast.map_or(0.0, |contrast| (contrast.clamp(0.1, 6.0) / 3.0).ln())
    };
    let weaker = |pair: [Option<f64>; 2]| pair.into_iter().flatten().reduce(f64::min);
    let shape = 10.0 * (likeness - 0.85) + 1.2 * ((short_drop + long_drop) / 2.0).ln();
    let contrast = 0.9 * gain(trial.apex_above())
        + 1.4 * gain(weaker(limbs.map(|limb| limb.above)))
        + 1.1 * gain(weaker(limbs.map(|limb| limb.beside)));
    let is_layer = 3.6 * ramp(trial.layering(), 0.3, 0.9);
    // Deep curves are wide and gentle, so clutter mimics them more often.
    let is_deep = 1.4 * (depth_periods / 10.0).max(1.0).ln();
    let is_too_fast = 1.5 * ramp(curve.velocity, 0.18, 0.24) * ramp(depth_periods, 3.0, 6.0)
        + VETO * ramp(curve.velocity, 0.3, 0.34);

    let is_cut_off = VETO * (ramp(long_drop, 0.45, 0.3) + ramp(short_drop, 0.1, 0.02));

    let evidence = 0.7 + shape + contrast - is_layer - is_deep - is_too_fast - is_cut_off;
    evidence.is_finite().then_some(Candidate { curve, amplitude, evidence, likeness })
}

fn ordered([a, b]: [f64; 2]) -> [f64; 2] {
    [a.min(b), a.max(b)]
}
