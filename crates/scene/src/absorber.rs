//! Absorbers other than the default: perfectly matched layers with a complex frequency shift.

use serde::{Deserialize, Serialize};

/// How a value changes from the inner face of an absorber to its outer one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Grading<Most = f64> {
    /// Of the polynomial, from 0 to 8. At 0 the value is `most` throughout.
    pub power: u8,
    /// Starts from `most` at the inner face.
    pub is_reversed: bool,
    /// Where it starts.
    pub least: f64,
    /// Where it ends.
    pub most: Most,
}

impl<Most> Grading<Most> {
    fn at(&self, depth: f64, most: f64) -> f64 {
        let share = if self.is_reversed { 1.0 - depth } else { depth };
        self.least + (most - self.least) * share.powi(self.power.into())
    }
}

/// One term κ + σ / (α + jωε₀) of the factor by which an absorber stretches space.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct AbsorberTerm {
    /// In S/m.
    pub alpha: Grading,
    /// The real stretch.
    pub kappa: Grading,
    /// In S/m. Without a `most`, it takes that which suits the medium at each face.
    pub sigma: Grading<Option<f64>>,
}

/// The factor by which every absorber stretches space.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Stretching {
    /// One or two. None is the default absorber: κ = 1, α = 0 and a quartic σ.
    pub terms: Vec<AbsorberTerm>,
    /// Adds two terms (MRIPML), which are otherwise multiplied (HORIPML).
    pub is_summed: bool,
}

/// A factor `kappa` (`zero` + jωε₀) / (`pole` + jωε₀) of a [`Stretching`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StretchFactor {
    /// The stretch at high frequencies.
    pub kappa: f64,
    /// In S/m.
    pub zero: f64,
    /// In S/m.
    pub pole: f64,
}

impl Stretching {
    /// As a product, with a factor for each term, at a `depth` from 0 to 1. `sigma_max` is that of
    /// the default absorber on the same face.
    pub fn factors(&self, depth: f64, sigma_max: f64) -> Vec<StretchFactor> {
        let values = |AbsorberTerm { alpha, kappa, sigma }: &AbsorberTerm| {
            let suited = sigma_max * f64::from(sigma.power + 1) / 5.0;
            [
                alpha.at(depth, alpha.most),
                kappa.at(depth, kappa.most),
                sigma.at(depth, sigma.most.unwrap_or(suited)),
            ]
        };
        let terms: Vec<[f64; 3]> = self.terms.iter().map(values).collect();
        if let (true, &[[a1, k1, s1], [a2, k2, s2]]) = (self.is_summed, &terms[..]) {
            // The sum's numerator is a quadratic, whose roots are real.
            let kappa = k1 + k2;
            let (mean, product) =
                ((a1 + a2 + (s1 + s2) / kappa) / 2.0, a1 * a2 + (s1 * a2 + s2 * a1) / kappa);
            let spread = (mean * mean - product).max(0.0).sqrt();
            return vec![
                StretchFactor { kappa, zero: mean + spread, pole: a1.max(a2) },
                StretchFactor { kappa: 1.0, zero: mean - spread, pole: a1.min(a2) },
            ];
        }
        let factor = |[pole, kappa, sigma]: [f64; 3]| StretchFactor {
            kappa,
            zero: pole + sigma / kappa,
            pole,
        };
        terms.into_iter().map(factor).collect()
    }

    /// Whether the real part of the stretch is negative at some frequency, which makes waves grow.
    pub(crate) fn amplifies(&self, depth: f64, sigma_max: f64) -> bool {
        let [a, b] = self.factors(depth, sigma_max)[..] else { return false };
        // Its sign is that of a quadratic in the square of the frequency.
        let (zeros, poles) = (a.zero * b.zero, a.pole * b.pole);
        let linear = (a.zero + b.zero) * (a.pole + b.pole) - zeros - poles;
        linear < -1e-9 * zeros && linear * linear > 4.0 * zeros * poles
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_sound = |AbsorberTerm { alpha, kappa, sigma }: &AbsorberTerm| {
            let values = [
                alpha.least,
                alpha.most,
                kappa.least,
                kappa.most,
                sigma.least,
                sigma.most.unwrap_or(0.0),
            ];
            values.iter().all(|value| (0.0..=1e12).contains(value))
                && alpha.power.max(kappa.power).max(sigma.power) <= 8
        };
        let shrinks =
            |depth| self.factors(depth, 1.0).iter().any(|factor| factor.kappa < 1.0 - 1e-9);
        if self.terms.len() > 2 {
            Some("an absorber may have two terms at most")
        } else if !self.terms.iter().all(is_sound) {
            Some("an absorber's values must be from 0 to 1e12, and its powers at most 8")
        } else if [0.0, 0.5, 1.0].into_iter().any(shrinks) {
            Some("an absorber's kappa must be at least 1; with MRIPML, the sum of its two")
        } else {
            None
        }
    }
}
