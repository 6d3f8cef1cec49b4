//! Five filters on 512 x 20,000 samples, beside NumPy and SciPy.

mod common;

use echolith::signal::Recipe;
use rand::{Rng, SeedableRng, rngs::StdRng};

const STEPS: [&str; 5] = [
    "dewow:window_ns=5.1",
    "background",
    "bandpass:low_mhz=150,high_mhz=1000",
    "agc:window_ns=10.1",
    "envelope",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let [line, ours, theirs] =
        ["line.rd3", "ours.npy", "theirs.npy"].map(|name| folder.path().join(name));
    let mut random = StdRng::seed_from_u64(1);
    let decaying =
        |index: usize| (random.random_range(-3e4..3e4) / (1.0 + (index % 512) as f32 / 8.0)) as i16;
    std::fs::write(
        &line,
        (0..512 * 20_000).map(decaying).flat_map(i16::to_le_bytes).collect::<Vec<u8>>(),
    )?;
    std::fs::write(line.with_extension("rad"), "SAMPLES:512\nFREQUENCY:10000\n")?;

    let mut criterion = common::criterion();
    let survey = echolith::open(&line)?;
    let mut time = |name: &str, steps: &[&str]| {
        let recipe = Recipe::from_steps(steps).unwrap();
        common::seconds(
            &mut criterion,
            name,
            || survey.clone(),
            |mut survey| recipe.apply_to_survey(&mut survey).map(|()| survey).unwrap(),
        )
    };
    for step in STEPS {
        time(&format!("step/{}", step.split(':').next().unwrap_or(step)), &[step]);
    }
    let in_memory = time("chain/in_memory", &STEPS);
    let recipe = Recipe::from_steps(STEPS)?;
    let file_to_file = common::seconds(
        &mut criterion,
        "chain/file_to_file",
        || std::fs::remove_file(&ours),
        |_| {
            let mut survey = echolith::open(&line).unwrap();
            recipe.apply_to_survey(&mut survey).unwrap();
            echolith::save(&survey, &ours).unwrap();
        },
    );

    if let (Some(in_memory), Some(file_to_file)) = (in_memory, file_to_file) {
        let peer = common::peer("processing.py", &[line.as_ref(), theirs.as_ref(), ours.as_ref()]);
        for (key, ours) in [("in_memory_s", in_memory), ("file_to_file_s", file_to_file)] {
            let theirs = peer[key].as_f64().ok_or(key)?;
            println!(
                "{key}: Echolith {ours:.3}, NumPy {theirs:.3}, {:.1} times faster",
                theirs / ours
            );
        }
        println!("median relative difference of the results: {}", peer["difference"]);
    }
    Ok(())
}
