//! What coarse cells and a coarse step cost, against ten positions at 1 cm.

use echolith::features::ssim;
use echolith::ndarray::{Array2, Axis};
use echolith::rail::{Cell, Simulator, Track};
use echolith::signal::{remove_background, resample_at};

use crate::Result;

/// They pass over the container and two sleepers, and every second one lies between 8 cm steps.
const POSITIONS_M: [f64; 10] = [1.36, 1.48, 1.6, 1.72, 1.84, 1.96, 2.08, 2.2, 2.32, 2.44];
/// The middle channel.
const TRANSMITTER: usize = 3;
const RECEIVER: usize = 2;

/// `[position, sample]` without what the positions share, at an RMS of 1.
fn echoes(mut track: Track, cell_m: Option<Cell>, step_m: f64) -> Result<Array2<f32>> {
    (track.simulation.cell_m, track.simulation.step_m) = (cell_m, Some(step_m));
    let simulator = Simulator::new(&track)?;
    let places = POSITIONS_M.map(|x_m| x_m / step_m);
    let is_met = places.iter().all(|place| (place - place.round()).abs() < 1e-6);
    let positions: Vec<usize> = match is_met {
        true => places.map(|place| place.round() as usize).into(),
        false => (0..simulator.positions()).collect(),
    };
    let mut traces = Array2::zeros((positions.len(), 400));
    for (position, mut trace) in positions.into_iter().zip(traces.rows_mut()) {
        trace.assign(&simulator.shot(position, TRANSMITTER)?.row(RECEIVER));
    }
    if !is_met {
        traces = resample_at(traces.view(), Axis(0), &places, 1.0);
    }
    remove_background(traces.view_mut());
    Ok(&traces / traces.pow2().mean().unwrap_or(1.0).sqrt())
}

/// At the best common delay within a nanosecond, since pre-processing takes that out.
fn likeness(a: &Array2<f32>, b: &Array2<f32>) -> (f32, f64) {
    let delayed = |lag: i32| {
        let places: Vec<f64> =
            (0..400).map(|sample| f64::from(sample) + f64::from(lag) / 2.0).collect();
        resample_at(b.view(), Axis(1), &places, 1.0)
    };
    let correlation = |b: &Array2<f32>| (a * b).mean().unwrap_or(0.0);
    let best = (-20..=20)
        .map(delayed)
        .max_by(|x, y| correlation(x).total_cmp(&correlation(y)))
        .unwrap_or_default();
    let range = 2.0 * a.fold(0f32, |peak, value| peak.max(value.abs()));
    let [a, b] = [a, &best].map(|one| one + range / 2.0);
    (correlation(&best), ssim(a.view(), b.view(), range.into()).unwrap_or(f64::NAN))
}

pub fn compare(track: Track) -> Result<()> {
    let coarse = [
        ("2 cm cells", echoes(track.clone(), Some(Cell::Cube(0.02)), 0.04)?),
        ("default cells", echoes(track.clone(), None, 0.04)?),
        ("default cells, 8 cm step", echoes(track.clone(), None, 0.08)?),
    ];
    let (step, _) = likeness(&coarse[1].1, &coarse[2].1);
    println!("the step alone: correlation {step:.4}");
    let fine = echoes(track, Some(Cell::Cube(0.01)), 0.04)?;
    for (name, echoes) in &coarse {
        let (correlation, similarity) = likeness(&fine, echoes);
        println!("{name} against 1 cm: correlation {correlation:.3}, SSIM {similarity:.3}");
    }
    Ok(())
}
