//! The twin of an antenna that the search is not told of, from noisy recordings.

use std::path::Path;

use echolith::ndarray::{Array1, Axis, concatenate};
use echolith::rail::{Antenna, Cell, Track, TwinSearch, add_noise, twin_png};
use echolith::{Radargram, Survey};

use crate::Result;

const PLATE_M: f64 = 0.4;
/// The fit is judged over a plate that it has not seen.
const OTHER_PLATE_M: f64 = 0.7;

/// `cell_m` is that of the hidden antenna; the twin always has the default cells.
pub fn recover(folder: &Path, which: usize, cell_m: Option<Cell>) -> Result<Antenna> {
    let [pulse, arm, shield, feed_ohm, load_ohm, absorber_permittivity, absorber_conductivity] = [
        [240.0, 0.16, 0.1, 120.0, 350.0, 2.2, 0.012],
        [160.0, 0.26, 0.16, 400.0, 90.0, 1.2, 0.04],
        [205.0, 0.23, 0.08, 70.0, 70.0, 3.0, 0.007],
    ][which];
    let (pulse_mhz, arm_m, shield_m) = (Some(pulse), Some(arm), Some(shield));
    let hidden = Antenna {
        pulse_mhz,
        arm_m,
        shield_m,
        feed_ohm,
        load_ohm,
        absorber_permittivity,
        absorber_conductivity,
        ..Antenna::default()
    };
    let mut bench = Track::new(1.0);
    bench.simulation.cell_m = cell_m;
    let truth = |plate_m| TwinSearch::new(bench.clone(), plate_m).response(&hidden);

    // An unknown delay and gain, and sixteen traces with noise 25 dB under them.
    let measured = truth(PLATE_M)?;
    let record = |trace: Array1<f32>| -> Result<Radargram> {
        let late = concatenate![Axis(0), Array1::zeros(37), trace * -800.0];
        let traces = late.broadcast((16, late.len())).ok_or("a row repeats")?.to_owned();
        Ok(Radargram::new(traces, measured.interval_ns)?)
    };
    let over_plate = &measured.crosstalk + &measured.echo;
    let mut recordings =
        Survey::new(vec![record(measured.crosstalk.clone())?, record(over_plate)?])?;
    add_noise(&mut recordings, 25.0, which as u64);

    let twin = TwinSearch::new(Track::new(1.0), PLATE_M)
        .fit(recordings.channel(0)?, recordings.channel(1)?)?;
    let (check, truth) = (TwinSearch::new(Track::new(1.0), OTHER_PLATE_M), truth(OTHER_PLATE_M)?);
    for (name, antenna) in [("default antenna", &Antenna::default()), ("twin", &twin.antenna)] {
        let likeness = check.response(antenna)?.compare(&truth).0;
        println!(
            "hidden antenna {which}, {name}: crosstalk {:.4}, echo {:.4}, echo level {:+.1} dB",
            likeness.crosstalk, likeness.echo, likeness.echo_level_db
        );
    }
    let png = twin_png(&twin)?;
    echolith::output::write(folder.join(format!("twin_{which}.png")), &[], |out| {
        out.write_all(&png)
    })?;
    Ok(twin.antenna)
}
