//! The delay in a radar's cables and antennas, from a reflector at a known distance.

use echolith_core::{ErrorKind, LIGHT_M_PER_NS, SettingError, require, within};
use echolith_signal::Complex32;

use crate::error::Result;
use crate::health::CROSSTALK_M;
use crate::log::Log;
use crate::scan::DEFAULT_DELAY_NS;
use crate::watch::bins::{Bins, peak};

/// The reflector is sought this far from where the usual delay puts it, which is 8 ns.
const REACH_M: f64 = 1.2;
/// It must have this many times the power of any other echo there. Its own fills `WIDTH_M` to each side.
const CLEARLY: f32 = 4.0;
const WIDTH_M: f64 = 0.25;

/// The delay that puts the strongest echo near `distance_m` at that distance. In a cluttered place,
/// give a log of the same scene without the reflector too.
///
/// ```
/// use echolith_uwb::simulate::{Person, Place, Scene};
///
/// let empty = Scene::new(Place::Outdoor, 1, 1.0);
/// let plate = Person { breath_m: 0.0, size: 5.0, ..Person::standing([0.0, 2.48]) };
/// let log = Scene { people: vec![plate], ..empty.clone() }.log();
/// // The simulated trunk lies 2 cm behind the position.
/// let delay_ns = echolith_uwb::calibrate(&log, Some(&empty.log()), 2.5)?;
/// assert!((delay_ns - echolith_uwb::DEFAULT_DELAY_NS).abs() < 0.1);
/// # Ok::<(), echolith_uwb::Error>(())
/// ```
pub fn calibrate(log: &Log, empty: Option<&Log>, distance_m: f64) -> Result<f64> {
    within("the reflector's distance", distance_m, 1.0..=50.0)?;
    let window = log.window()?;
    let coarse = || {
        SettingError::new(ErrorKind::Data, "only scans in steps of at most 32 bins can calibrate")
    };
    let bins = Bins::new(window, DEFAULT_DELAY_NS).ok_or_else(coarse)?;
    let mean = |log: &Log| {
        let (mut sums, count) = (vec![Complex32::ZERO; bins.count], log.raw().count() as f32);
        for scan in log.raw() {
            sums.iter_mut().zip(bins.demodulate(scan).iq).for_each(|(sum, iq)| *sum += iq / count);
        }
        sums
    };
    let mut echoes = mean(log);
    if let Some(empty) = empty {
        require(empty.window()? == window, "the two logs have different windows")?;
        echoes.iter_mut().zip(mean(empty)).for_each(|(echo, scene)| *echo -= scene);
    }
    let power = Vec::from_iter(echoes.iter().map(Complex32::norm_sqr));
    let near = bins.between((distance_m - REACH_M).max(CROSSTALK_M), distance_m + REACH_M);
    let strongest = near.clone().max_by(|&a, &b| power[a].total_cmp(&power[b]));
    let range_m = strongest
        .filter(|&bin| bin > near.start && bin + 1 < near.end)
        .map(|bin| bins.peak_m(&power, bin));
    let is_clear = range_m.is_some_and(|range_m| {
        let own = bins.between(range_m - WIDTH_M, range_m + WIDTH_M);
        near.filter(|bin| !own.contains(bin))
            .all(|bin| CLEARLY * power[bin] < peak(&power[own.clone()]))
    });
    require(
        is_clear,
        &format!(
            "no single echo stands out within {REACH_M} m of {distance_m} m; use a larger reflector \
             inside the window, or add a log of the scene without it"
        ),
    )?;
    let delay_ns =
        DEFAULT_DELAY_NS + 2.0 * (range_m.unwrap_or(distance_m) - distance_m) / LIGHT_M_PER_NS;
    Ok((100.0 * delay_ns).round() / 100.0)
}
