//! From a user's rough picks to the hyperbolas that they mean.

use echolith_core::Radargram;
use echolith_core::statistics::{at_fraction, fraction_of};

use super::Finder;
use super::curve::Curve;
use super::echoes::{Apex, Echo, Echoes};
use super::image::TYPICAL_VELOCITY;
use crate::error::Result;

/// A pick's cost is its squared distance from an apex, in wavelengths and periods. It may be this at most.
const FURTHEST: f64 = 6.5;
/// Added for an echo that the search scored too low, and for one that it did not propose.
const DOUBTED: f64 = 1.0;
const UNSEEN: f64 = 1.5;
/// Where hyperbolas are looked for round a pick, in the same units.
const ALONG: [f64; 5] = [0.0, -0.5, 0.5, -1.0, 1.0];
const DOWN: [f64; 5] = [0.0, -0.75, 0.75, -1.5, 1.5];
/// An echo this many periods above or below an object is its own pulse or ringing.
const OWN_PERIODS: std::ops::Range<f64> = -0.75..3.0;

/// A pick, counted from time zero, and how far along the line it may be off.
#[derive(Clone, Copy)]
struct Spot {
    x_m: f64,
    time_ns: f64,
    leeway_m: f64,
    period_ns: f64,
}

impl Spot {
    fn cost(self, echo: &Echo) -> f64 {
        ((echo.curve.x_m - self.x_m) / self.leeway_m).powi(2)
            + ((echo.top_ns - self.time_ns) / self.period_ns).powi(2)
    }

    /// The indices of the `echoes`, which are in order along the line, that may be within reach.
    fn near(self, echoes: &[Echo]) -> std::ops::Range<usize> {
        let before = |side: f64| {
            echoes.partition_point(|echo| {
                echo.curve.x_m < self.x_m + side * FURTHEST.sqrt() * self.leeway_m
            })
        };
        before(-1.0)..before(1.0)
    }
}

impl Finder {
    /// Stands in for [`associate`](Self::associate): gives one echo for each of `picks`, and the indices of
    /// those that lie on no hyperbola and stay where they are.
    ///
    /// A pick takes the nearest object of the search, or else a hyperbola that the search passed over.
    /// Only the first kind keeps its own score, and the others get the pick's.
    ///
    /// ```
    /// use echolith_hyperbola::{Apex, Finder};
    ///
    /// # let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/data/roots.h5");
    /// // A root lies under trace 65 at 4.9 ns, and this search has seen nothing.
    /// let survey = echolith_io::open(file)?;
    /// let (line, finder) = (survey.channel(0)?, Finder::default());
    /// let nothing = finder.measure(line, &[], &line.distances_m().unwrap(), None)?;
    /// let (objects, loose) = finder.snap(line, nothing, &[Apex { trace: 63.0, time_ns: 5.4, score: 1.0 }])?;
    /// let target = finder.describe(line, objects).targets.remove(0);
    /// assert!(target.trace == 65 && (target.time_ns - 4.9).abs() < 0.1 && loose.is_empty(), "{target:?}");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snap(
        &self,
        radargram: &Radargram,
        searched: Echoes,
        picks: &[Apex],
    ) -> Result<(Echoes, Vec<usize>)> {
        let mut doubted = searched.echoes.clone();
        let mut objects = self.associate(searched);
        let Some(pulse) = objects.pulse else { return Ok((objects, Vec::new())) };
        objects.sort();
        let (found, period_ns) = (std::mem::take(&mut objects.echoes), pulse.period_ns);
        let spot = |pick: &Apex| {
            let (along, time_ns) = (&objects.distances_m, pick.time_ns - pulse.zero_ns);
            let x_m = at_fraction(along.len(), pick.trace, |at| along[at]).unwrap_or(0.0);
            let typical = Curve { x_m, apex_ns: time_ns.max(0.0), velocity: TYPICAL_VELOCITY };
            Spot {
                x_m,
                time_ns,
                leeway_m: pulse.wavelength_m().max(typical.reach_m(period_ns / 8.0)),
                period_ns,
            }
        };
        let spots = Vec::from_iter(picks.iter().map(spot));
        let is_settled =
            |spot: &Spot| found[spot.near(&found)].iter().any(|echo| spot.cost(echo) < DOUBTED);
        let open = Vec::from_iter(spots.iter().copied().filter(|spot| !is_settled(spot)));
        let mut unseen = self.hyperbolas_round(radargram, &objects, &open)?;
        let is_new = |echo: &Echo| {
            let spot = Spot {
                x_m: echo.curve.x_m,
                time_ns: echo.top_ns,
                leeway_m: pulse.wavelength_m(),
                period_ns,
            };
            !found[spot.near(&found)].iter().any(|object| is_part_of(echo, object, period_ns))
        };
        doubted.sort_by(|a, b| a.curve.x_m.total_cmp(&b.curve.x_m));
        doubted.retain(is_new);
        unseen.retain(is_new);

        let mut offers = Vec::new();
        for (index, spot) in spots.iter().enumerate() {
            for (echoes, extra) in [(&found, 0.0), (&doubted, DOUBTED), (&unseen, UNSEEN)] {
                let priced = echoes[spot.near(echoes)]
                    .iter()
                    .map(|echo| (spot.cost(echo) + extra, index, echo, extra));
                offers.extend(priced.filter(|offer| offer.0 <= FURTHEST));
            }
        }
        offers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut is_snapped, mut taken) = (vec![false; picks.len()], Vec::<Echo>::new());
        for (_, index, echo, extra) in offers {
            let is_same = |other: &Echo| match extra {
                0.0 => other.curve == echo.curve,
                _ => is_part_of(echo, other, period_ns),
            };
            if !is_snapped[index] && !taken[spots[index].near(&taken)].iter().any(is_same) {
                is_snapped[index] = true;
                let score = if extra > 0.0 { picks[index].score } else { echo.score };
                let at = taken.partition_point(|other| other.curve.x_m < echo.curve.x_m);
                taken.insert(at, Echo { score, pick: Some(index), ..echo.clone() });
            }
        }
        let loose = Vec::from_iter((0..picks.len()).filter(|&index| !is_snapped[index]));
        let apexes = Vec::from_iter(loose.iter().map(|&index| picks[index]));
        let placed = self.measure_more(radargram, &objects, &apexes)?;
        taken.extend(placed.into_iter().map(|echo| Echo { pick: Some(loose[echo.apex]), ..echo }));
        objects.echoes = taken;
        objects.sort();
        Ok((objects, loose))
    }

    /// The plainest hyperbola near each spot, if it has one, in order along the line.
    fn hyperbolas_round(
        &self,
        radargram: &Radargram,
        line: &Echoes,
        spots: &[Spot],
    ) -> Result<Vec<Echo>> {
        let time = radargram.time();
        let last_ns = time.at(radargram.samples_per_trace() as f64 - 1.0);
        let apex = |x_m: f64, time_ns: f64| Apex {
            trace: fraction_of(&line.distances_m, x_m),
            time_ns: line.place(x_m, time_ns)[1].clamp(time.start_ns(), last_ns),
            score: 1.0,
        };
        let round = |spot: &Spot| {
            ALONG.map(|along| {
                DOWN.map(|down| {
                    apex(spot.x_m + along * spot.leeway_m, spot.time_ns + down * spot.period_ns)
                })
            })
        };
        let mut tried = self.measure_more(
            radargram,
            line,
            &Vec::from_iter(spots.iter().flat_map(round).flatten()),
        )?;
        tried.retain(|echo| echo.shape > 0.0);
        tried.sort_by_key(|echo| echo.apex);
        let owner = |echo: &Echo| echo.apex / (ALONG.len() * DOWN.len());
        let worth =
            |echo: &Echo| f64::from(echo.amplitude).ln() - spots[owner(echo)].cost(echo) / 4.0;
        let best = tried
            .chunk_by(|a, b| owner(a) == owner(b))
            .filter_map(|own| own.iter().max_by(|a, b| worth(a).total_cmp(&worth(b))));
        // A top is timed within a quarter of a period of the apex that is given, and comes no later than the curve.
        let early_ns = line.period_ns().unwrap_or(0.0) / 4.0;
        self.measure_more(
            radargram,
            line,
            &Vec::from_iter(best.map(|echo| apex(echo.curve.x_m, echo.curve.apex_ns - early_ns))),
        )
    }

    fn measure_more(
        &self,
        radargram: &Radargram,
        line: &Echoes,
        apexes: &[Apex],
    ) -> Result<Vec<Echo>> {
        if apexes.is_empty() {
            return Ok(Vec::new());
        }
        let quiet = Self { progress: Default::default(), ..self.clone() };
        Ok(quiet.measure(radargram, apexes, &line.distances_m, line.period_ns())?.echoes)
    }
}

fn is_part_of(echo: &Echo, object: &Echo, period_ns: f64) -> bool {
    (echo.curve.x_m - object.curve.x_m).abs() < object.curve.reach_m(0.15 * period_ns)
        && OWN_PERIODS.contains(&((echo.top_ns - object.top_ns) / period_ns))
}
