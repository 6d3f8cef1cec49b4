use std::path::PathBuf;

use anyhow::ensure;
use echolith::Simulation;
use echolith::scene::{BuildOptions, Plan, gprmax};

use crate::terminal;

/// Run a gprMax model, and write its traces in gprMax's layout
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith simulate model.in -n 100 -o bscan.h5\n  echolith simulate model.in -n 100 --dry-run"
)]
pub struct Simulate {
    /// A gprMax input file
    model: PathBuf,
    /// The number of traces; more than one gives a merged B-scan, which resumes if interrupted
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    traces: usize,
    /// The .h5 file to write
    #[arg(short, long, required_unless_present = "dry_run")]
    output: Option<PathBuf>,
    /// Give the cells, memory and time that it would take, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Also write the materials as VTK and PNG, beside the output
    #[arg(long, requires = "output")]
    geometry: bool,
    /// Run even if the cells are too coarse for the pulse
    #[arg(long)]
    allow_underresolved: bool,
    /// The solver
    #[arg(long, value_enum, default_value_t = Engine::Cpu)]
    engine: Engine,
    /// The Python that has gprMax, for --engine gprmax
    #[arg(long, value_name = "PATH", default_value = "python3")]
    python: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Engine {
    /// Echolith's own
    Cpu,
    /// An installed gprMax (pip install gprmax)
    Gprmax,
}

impl Simulate {
    pub fn run(self) -> anyhow::Result<()> {
        if let Some(output) = &self.output {
            let is_hdf5 = output.extension().is_some_and(|ending| {
                ["h5", "hdf5", "out"].iter().any(|known| ending.eq_ignore_ascii_case(known))
            });
            ensure!(
                is_hdf5,
                "{}: the traces are written as HDF5; end the name with .h5",
                output.display()
            );
        }
        let scene = gprmax::read(&self.model)?;
        let options =
            BuildOptions { traces: self.traces, allow_underresolved: self.allow_underresolved };
        if self.engine == Engine::Gprmax {
            let Some(output) =
                self.output.as_ref().filter(|_| !self.dry_run && !self.geometry && !self.json)
            else {
                anyhow::bail!("--dry-run, --geometry and --json need --engine cpu");
            };
            gprmax::run(&scene, &options, &self.python, output, &terminal::progress())?;
            return terminal::print(format_args!(
                "gprMax ran {} trace(s) into {}",
                self.traces,
                output.display()
            ));
        }

        let simulation = Simulation::new(&scene, &options)?;
        terminal::warn(&simulation.grid().plan.warnings);
        if let Some(output) = self.output.as_ref().filter(|_| self.geometry) {
            simulation
                .write_geometry(output)?
                .iter()
                .for_each(|path| terminal::note(format_args!("wrote {}", path.display())));
        }
        match self.output.filter(|_| !self.dry_run) {
            None if self.json => terminal::print_json(&simulation.estimate()?),
            None => {
                let estimate = simulation.estimate()?;
                let megabytes = estimate.memory_bytes.div_ceil(1_000_000);
                terminal::print(format_args!(
                    "{}: about {megabytes} MB of memory and {:.2} s",
                    size(estimate.plan),
                    estimate.seconds
                ))
            }
            Some(output) => {
                let outcome = simulation.run(&output, &terminal::progress())?;
                if outcome.resumed_traces > 0 {
                    terminal::note(format_args!(
                        "resumed with {} trace(s) already finished",
                        outcome.resumed_traces
                    ));
                }
                if self.json {
                    return terminal::print_json(&outcome);
                }
                terminal::print(format_args!(
                    "{} in {:.2} s, into {}",
                    size(outcome.plan),
                    outcome.seconds,
                    output.display()
                ))
            }
        }
    }
}

fn size(plan: &Plan) -> String {
    let [x, y, z] = plan.cells;
    format!("{} trace(s) of {x} x {y} x {z} cells and {} steps", plan.traces, plan.iterations)
}
