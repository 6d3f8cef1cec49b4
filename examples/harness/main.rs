//! Scores `locate` on a frozen development set or test set. `docs/harness.md` describes both.
//!
//!     ECHOLITH_DATA=DATA cargo run --release --example harness -- [dev|test] [--finder NAME]

mod calibration;
#[path = "../common/pictures.rs"]
mod pictures;
mod planted;
mod score;
mod sets;
mod stability;

use std::path::PathBuf;

use clap::Parser;
use echolith::apex::Network;
use echolith::hyperbola::Target;

use echolith::{LocateOptions, Radargram, Search, locate};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use score::{Claim, Counts, Verdict};
use sets::{Set, Source};
use stability::{CHANGES, Stability};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Arguments {
    /// Tune on `dev` only
    #[arg(default_value = "dev")]
    set: Set,
    /// As `echolith locate --finder`
    #[arg(long)]
    finder: Option<Search>,
    /// An apex network in place of the shipped one
    #[arg(long)]
    network: Option<PathBuf>,
    /// Fit the score's weights on `dev` first, print them, and use them
    #[arg(long)]
    calibrate: bool,
    /// As `echolith locate --min-score`
    #[arg(long)]
    min_score: Option<f64>,
    /// Only the sources whose name holds this
    #[arg(long, default_value = "")]
    only: String,
    /// Leave out stability, which searches each line seven more times
    #[arg(long)]
    quick: bool,
    /// Print each target and each missed apex to standard error
    #[arg(long)]
    list: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let data = PathBuf::from(std::env::var_os("ECHOLITH_DATA").ok_or("set ECHOLITH_DATA")?);

    let sources = sets::sources(&data, arguments.set, &arguments.only)?;
    let mut options = LocateOptions {
        search: arguments.finder.unwrap_or_default(),
        network: arguments.network.as_ref().map(Network::open).transpose()?,
        min_score: arguments.min_score,
        travel_time_only: true,
        ..LocateOptions::default()
    };
    if arguments.calibrate {
        let network = options.network.clone().unwrap_or_else(Network::shipped);
        let scoring = calibration::fit(&sets::sources(&data, Set::Dev, "")?, &network)?;
        println!("{scoring:.2?}\n");
        options.scoring = Some(scoring);
    }
    let changes = CHANGES.map(|change| format!("{change:?}")).join(" | ");
    println!(
        "| Source | Lines | Found | False | Recall | F1 | False per 100 m | {changes} | CPU s |"
    );
    println!("{}|", "|---".repeat(8 + CHANGES.len()));
    for source in &sources {
        println!("| {} |", row(source, &options, &arguments)?.join(" | "));
    }
    Ok(())
}

fn row(source: &Source, options: &LocateOptions, arguments: &Arguments) -> Result<Vec<String>> {
    let claim = |target: &Target| Claim {
        at: [target.trace as f32, target.time_ns as f32],
        score: target.score,
    };
    let find = |line: Radargram| -> Result<Vec<Claim>> {
        Ok(locate(&line.into(), options)?.findings.targets.iter().map(claim).collect())
    };
    let start_s = processor_seconds()?;
    let found: Vec<_> =
        source.cases.iter().map(|case| find(case.line.clone())).collect::<Result<_>>()?;
    let seconds = processor_seconds()? - start_s;

    let (mut counts, mut stability) = (Counts::default(), Stability::default());
    for (case, targets) in source.cases.iter().zip(&found) {
        let verdicts = score::judge(case, targets);
        counts.add(case, &verdicts);
        for Verdict { kind, at: [trace, ns], score } in verdicts.iter().filter(|_| arguments.list) {
            eprintln!("{},{},{kind:?},{trace:.0},{ns:.1},{score:.3}", source.name, case.name);
        }
        if let Some(reach) = case.reach.filter(|_| !arguments.quick) {
            stability.add(&case.line, targets, reach, find)?;
        }
    }
    let figure = |value: Option<f64>, digits: usize| {
        value.filter(|value| value.is_finite()).map_or("-".into(), |v| format!("{v:.digits$}"))
    };
    let mut cells = vec![
        source.name.clone(),
        source.cases.len().to_string(),
        format!("{} of {}", counts.found, counts.found + counts.missed),
        counts.false_targets.to_string(),
        figure(counts.recall(), 2),
        figure(counts.f1(), 2),
        figure(counts.false_per_100_m(), 1),
    ];
    cells.extend(stability.cells());
    cells.push(format!("{seconds:.2}"));
    Ok(cells)
}

/// Of all this process's threads, so that a busy machine changes it little.
fn processor_seconds() -> Result<f64> {
    let (id, mut system) = (sysinfo::get_current_pid()?, System::new());
    let times = ProcessRefreshKind::nothing().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, times);
    Ok(system.process(id).ok_or("this process is not listed")?.accumulated_cpu_time() as f64 / 1e3)
}
