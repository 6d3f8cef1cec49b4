//! The static echoes and the noise of the radar at its best, against which a loss shows.

use echolith_core::statistics::median;
use echolith_signal::Complex32;

use crate::fault::Fault;
use crate::scan::BLOCK;

/// Echoes are averaged for most of a breath, so that a chest is not taken for a static echo.
const LOOK_S: f64 = 3.0;
/// The coherence of a static echo. A breath of 2 mm turns the phase by 0.35 rad, and gives 0.94.
const STATIC: f32 = 0.97;
/// An echo with this many times the noise's power is measured to 1 dB by one scan.
const STRONG: f32 = 50.0;
/// With fewer bins of static echoes than two reflectors fill, one moved object would decide.
const FEWEST_BINS: usize = 12;
/// At half the amplitude, the radar equation takes 30 % off the reach.
const LEAST_GAIN: f32 = 0.25;
/// The detectors are tested over a span of 10 dB in the ratio of echo to noise.
const LEAST_SENSITIVITY: f32 = 0.1;

#[derive(Debug, Clone, Default)]
pub(super) struct Baseline {
    best: Option<Levels>,
    look: Look,
}

#[derive(Debug, Clone)]
struct Levels {
    /// The power in each bin that holds a static echo.
    echoes: Vec<Option<f32>>,
    noise: f32,
}

/// Sums over the scans of up to `LOOK_S`.
#[derive(Debug, Clone, Default)]
struct Look {
    /// I and Q, and their magnitude.
    sums: Vec<(Complex32, f32)>,
    noise: f32,
    scans: f32,
    length_s: f64,
}

impl Baseline {
    /// The fault of a scan with this power in its bins, and this noise.
    pub fn compare(&self, power: &[f32], noise: f32) -> Option<Fault> {
        let so_far = if self.best.is_none() { self.look.levels() } else { None };
        let levels = self.best.as_ref().or(so_far.as_ref())?;
        let gain = levels.gain(power.iter().copied());
        if gain < LEAST_GAIN || levels.has_dead_block(power) {
            Some(Fault::Faded)
        } else {
            // Interference adds to the power of the bins, which is no gain.
            (gain.min(1.0) * levels.noise < LEAST_SENSITIVITY * noise).then_some(Fault::Noisy)
        }
    }

    /// Takes a scan without a fault. The baseline only ever improves, so a slow fade adds up.
    pub fn learn(&mut self, iq: &[Complex32], noise: f32, step_s: f64) {
        self.look.push(iq, noise, step_s);
        if self.look.length_s < LOOK_S {
            return;
        }
        let Some(new) = std::mem::take(&mut self.look).levels() else { return };
        let is_better = |best: &Levels| {
            let gain = best.gain(new.echoes.iter().map(|echo| echo.unwrap_or(0.0)));
            gain * best.noise > 2.0 * new.noise || new.count() > 2 * best.count()
        };
        if self.best.as_ref().is_none_or(is_better) {
            self.best = Some(new);
        }
    }
}

impl Levels {
    fn count(&self) -> usize {
        self.echoes.iter().flatten().count()
    }

    /// The power of the static echoes as a fraction of their own. People change only some of them.
    fn gain(&self, power: impl Iterator<Item = f32>) -> f32 {
        let ratios = power.zip(&self.echoes).filter_map(|(now, &echo)| Some(now / echo?));
        median(ratios).filter(|_| self.count() >= FEWEST_BINS).unwrap_or(1.0)
    }

    /// Whether a block's length that was mostly static echoes has lost every one of them.
    fn has_dead_block(&self, power: &[f32]) -> bool {
        let length = BLOCK / 4;
        power.windows(length).zip(self.echoes.windows(length)).any(|(power, echoes)| {
            let mut pairs = power.iter().zip(echoes);
            pairs.all(|(&now, echo)| echo.is_none_or(|echo| now < LEAST_GAIN * echo))
                && echoes.iter().flatten().count() >= FEWEST_BINS
        })
    }
}

impl Look {
    fn push(&mut self, iq: &[Complex32], noise: f32, step_s: f64) {
        self.sums.resize(iq.len(), Default::default());
        for ((sum, magnitude), value) in self.sums.iter_mut().zip(iq) {
            *sum += value;
            *magnitude += value.norm_sqr().sqrt();
        }
        self.noise += noise;
        self.scans += 1.0;
        self.length_s += step_s;
    }

    fn levels(&self) -> Option<Levels> {
        let noise = self.noise / self.scans;
        let echo = |&(sum, magnitude): &(Complex32, f32)| {
            let power = sum.norm_sqr() / self.scans.powi(2);
            (sum.norm_sqr() > STATIC * magnitude.powi(2) && power > STRONG * noise).then_some(power)
        };
        (self.scans > 0.0).then(|| Levels { echoes: self.sums.iter().map(echo).collect(), noise })
    }
}
