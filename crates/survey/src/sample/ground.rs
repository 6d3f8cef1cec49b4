//! Recordings of made-up ground, by ray theory.

use echolith_core::ndarray::{Array2, Zip};
use echolith_core::{LIGHT_M_PER_NS, Radargram, Velocity};
use echolith_hyperbola::plan::{length, minus};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Relative to the direct wave: the reflection of a metal pipe one wavelength deep, and the antenna's ringing.
const PIPE: f64 = 0.5;
const RINGING: f64 = 0.02;
/// The loss in the ground, in nepers for each wavelength of depth.
const LOSS: f64 = 0.12;
/// In the file's units.
const DIRECT_WAVE: f64 = 16_000.0;
/// In periods and in wavelengths.
const TIME_ZERO: f64 = 2.0;
const SEPARATION: f64 = 0.4;

/// A pipe or a bar, or with both ends in one place a sphere.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Body {
    /// The ends of its axis: their places on the plan, and their depths.
    pub ends_m: [[f64; 3]; 2],
    /// Half its diameter.
    pub radius_m: f64,
    /// Its reflection coefficient: -1 for metal.
    pub reflectivity: f64,
}

/// Even ground with bodies in it.
///
/// Its recordings have exact travel times, spreading, loss, ringing and noise. They have no multiples, shadows or
/// polarisation, so they show geometry and not how well targets are found. The wave solver is for that.
#[derive(Debug, Clone, PartialEq)]
pub struct Ground {
    /// Of the waves in it.
    pub velocity: Velocity,
    /// The centre frequency of the Ricker pulse.
    pub antenna_mhz: f64,
    /// The samples in a trace, at 20 to a period.
    pub samples: usize,
    /// What lies in it.
    pub bodies: Vec<Body>,
    /// The RMS of the noise, relative to the direct wave.
    pub noise: f64,
    /// How far the gain differs from line to line, as a fraction. Time zero drifts by as many periods.
    pub drift: f64,
}

impl Ground {
    /// A line with a trace at each point of `track`, which are its coordinates. `seed` sets its noise and drift.
    ///
    /// # Panics
    /// If the track has fewer than two points, or a number is not finite.
    pub fn record(&self, track: &[[f64; 2]], seed: u64) -> Radargram {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (period_ns, velocity) = (1000.0 / self.antenna_mhz, self.velocity.m_per_ns());
        let (wavelength_m, interval_ns) = (velocity * period_ns, period_ns / 20.0);
        let [gain, zero_ns] = [[1.0, 1.0], [TIME_ZERO * period_ns, period_ns]]
            .map(|[usual, span]| usual + span * self.drift * random.random_range(-1.0..=1.0));
        let separation_m = SEPARATION * wavelength_m;
        let direct_ns = zero_ns + separation_m / LIGHT_M_PER_NS;
        let mut samples = Array2::from_shape_simple_fn((track.len(), self.samples), || {
            (3f64.sqrt() * self.noise * random.random_range(-1.0..=1.0)) as f32
        });
        Zip::indexed(samples.rows_mut()).par_for_each(|trace, mut samples| {
            let way =
                minus(track[(trace + 1).min(track.len() - 1)], track[trace.saturating_sub(1)]);
            let half = way.map(|part| part / length(way) * separation_m / 2.0);
            let antennas = [-1.0, 1.0].map(|side| {
                [track[trace][0] + side * half[0], track[trace][1] + side * half[1], 0.0]
            });
            let ringing = (1..10).map(|turn| {
                (direct_ns + 2.1 * period_ns * f64::from(turn), RINGING * (-0.6f64).powi(turn - 1))
            });
            let reflections = self
                .bodies
                .iter()
                .map(|body| body.reflection(antennas, wavelength_m))
                .map(|(way_m, strength)| (zero_ns + way_m / velocity, strength));
            for (time_ns, strength) in
                [(direct_ns, 1.0)].into_iter().chain(ringing).chain(reflections)
            {
                let near = ((time_ns - 1.3 * period_ns) / interval_ns) as usize
                    ..self.samples.min(((time_ns + 1.3 * period_ns) / interval_ns) as usize);
                for sample in near {
                    let square = (std::f64::consts::PI * (sample as f64 * interval_ns - time_ns)
                        / period_ns)
                        .powi(2);
                    samples[sample] += (strength * (1.0 - 2.0 * square) * (-square).exp()) as f32;
                }
            }
            samples.mapv_inplace(|value| (value * (gain * DIRECT_WAVE) as f32).round());
        });
        let mut line =
            Radargram::new(samples, interval_ns).expect("the ground's numbers are finite");
        let walked_m: f64 = track.windows(2).map(|pair| length(minus(pair[1], pair[0]))).sum();
        line.line.space_evenly(0.0, walked_m / (track.len() - 1) as f64, track.len());
        line.line.map_m = track.into();
        (line.antenna.name, line.antenna.frequency_mhz) =
            (Some("Simulated, unshielded".into()), Some(self.antenna_mhz));
        (line.antenna.separation_m, line.antenna.height_m) = (Some(separation_m), Some(0.0));
        line
    }
}

impl Body {
    /// The length of the ray from one antenna to the other, and its amplitude.
    fn reflection(&self, antennas: [[f64; 3]; 2], wavelength_m: f64) -> (f64, f64) {
        let [from, to] = self.ends_m;
        let offset = |a: [f64; 3], b: [f64; 3]| [0, 1, 2].map(|axis| a[axis] - b[axis]);
        let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let (axis, middle) =
            (offset(to, from), [0, 1, 2].map(|axis| (antennas[0][axis] + antennas[1][axis]) / 2.0));
        let squared_m = dot(axis, axis);
        let along = dot(offset(middle, from), axis) / squared_m.max(f64::MIN_POSITIVE);
        let nearest = [0, 1, 2].map(|part| from[part] + along.clamp(0.0, 1.0) * axis[part]);
        let (inward, range_m) =
            (offset(nearest, middle), dot(offset(nearest, middle), offset(nearest, middle)).sqrt());
        let surface = [0, 1, 2].map(|part| nearest[part] - inward[part] * self.radius_m / range_m);
        let way_m: f64 = antennas
            .iter()
            .map(|&antenna| dot(offset(surface, antenna), offset(surface, antenna)).sqrt())
            .sum();
        // A sphere spreads its reflection in one more direction, and a pipe's fades beyond its ends.
        let wavelengths = (way_m / 2.0 / wavelength_m).max(0.7);
        let beyond_m = (along - along.clamp(0.0, 1.0)).abs() * squared_m.sqrt();
        let spreading = if squared_m > 0.0 {
            wavelengths.powf(-1.5) / (1.0 + 4.0 * beyond_m / wavelength_m)
        } else {
            wavelengths.powi(-2)
        };
        (
            way_m,
            PIPE * self.reflectivity
                * spreading
                * (inward[2] / range_m).powi(2)
                * (-LOSS * (wavelengths - 1.0)).exp(),
        )
    }
}
