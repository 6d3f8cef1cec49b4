use std::path::PathBuf;

use anyhow::Context;
use echolith::uwb::link::Session;
use echolith::uwb::{Array, Grid, Line, Log, Seen, Watch, WatchOptions, Zones};

use super::live::Live;
use super::{Delay, finite, or_dash, read_log, warn};
use crate::force::Force;
use crate::terminal;

/// Track the nearest person, walking or still, in logs or from live radars. Needs no training
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  echolith uwb watch walk.csv --zones 2.0,2.7,3.5 --json\n  \
    echolith uwb watch left.csv right.csv --at -1.4,0 --at 1.4,0 --grid-centre 0,2.5\n  \
    echolith uwb watch --radar 192.168.1.100 --delay-ns 10.3 --record today.csv\n\n\
    Treat unknown as occupied. This is not a certified safety device.")]
pub struct WatchCommand {
    /// A log for each radar
    #[arg(value_name = "LOG", required_unless_present = "radar", conflicts_with = "Live")]
    logs: Vec<PathBuf>,
    /// The outer border of each zone in metres, nearest first
    #[arg(long, value_name = "M,M,...", default_value = "2.0,2.7,3.5")]
    zones: Zones,
    /// The position of each radar in metres, in order; needed with two or more
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    at: Vec<[f64; 2]>,
    /// The middle of the 3 x 3 grid. It also tells on which side of two radars the person is
    #[arg(long, value_name = "X,Y", default_value = "0,0", value_parser = point, allow_hyphen_values = true)]
    grid_centre: [f64; 2],
    /// The side of a grid cell in metres
    #[arg(long, value_name = "M", default_value_t = 1.0)]
    grid_cell: f64,
    /// While somebody who has walked is in sight, ignore anybody nearer whose echo is much fainter,
    /// such as an operator beside the radar. Zones with only such people have the state bystander
    #[arg(long)]
    ignore_bystanders: bool,
    #[command(flatten)]
    delay: Delay,
    /// Print a line of JSON for each scan
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    live: Live,
    #[command(flatten)]
    force: Force,
}

fn point(text: &str) -> Result<[f64; 2], &'static str> {
    let (x, y) = text.split_once(',').ok_or("give two numbers, such as -2,1.5")?;
    Ok([finite(x)?, finite(y)?])
}

impl WatchCommand {
    pub fn run(self) -> anyhow::Result<()> {
        let radars = self.logs.len() + self.live.radar.len();
        terminal::require(
            self.at.len() == radars || radars == 1 && self.at.is_empty(),
            format_args!("give --at X,Y once for each of the {radars} radars"),
        )?;
        let grid = Grid { centre_m: self.grid_centre, cell_m: self.grid_cell };
        let array = (!self.at.is_empty()).then(|| Array::new(self.at, grid)).transpose()?;
        let options = WatchOptions {
            zones: self.zones,
            delay_ns: self.delay.ns(self.logs.is_empty())?,
            ignores_bystanders: self.ignore_bystanders,
        };
        let new_watch = if array.is_some() { Watch::in_array } else { Watch::new };
        let watch = new_watch(options.clone())?;
        let place = if array.is_some() { "      x m     y m  cell" } else { "" };
        let time = if self.logs.is_empty() { "          time s" } else { "" };
        let header = (!self.json)
            .then(|| format!("  scan  state     range m  risk  closing m/s{place}{time}  fault"));
        if self.logs.is_empty() {
            return self.live.run(
                Session { watch: options, array, ..Session::default() },
                header,
                self.force,
            );
        }

        let logs: Vec<Log> =
            self.logs.iter().map(|path| read_log(path)).collect::<Result<_, _>>()?;
        let mut watched = Vec::new();
        for (log, path) in logs.iter().zip(&self.logs) {
            log.first_raw().context(path.display().to_string())?;
            let mut watch = watch.clone();
            watched.push((log, log.raw().map(|scan| watch.push(scan)).collect::<Vec<_>>()));
            warn(path.display(), &watch.take_warnings());
        }
        let seen: Vec<Seen> = match array {
            Some(array) => array.combine_logs(&watched)?.into_iter().map(Seen::Many).collect(),
            None => watched[0].1.iter().copied().map(Seen::One).collect(),
        };
        let line = |(seen, scan)| text(&Line::of_scan(scan, seen), self.json);
        let lines: Vec<String> =
            header.into_iter().chain(seen.into_iter().zip(0..).map(line)).collect();
        terminal::print(lines.join("\n"))
    }
}

pub fn text(line: &Line, as_json: bool) -> String {
    if as_json {
        return serde_json::to_string(line).expect("a line has only numbers and names");
    }
    let number = |value: Option<f64>| or_dash(value.map(|value| format!("{value:.2}")));
    let reading = line.reading();
    let own = format!(
        "{:>8}{:>6}{:>13}",
        number(reading.range_m),
        or_dash(reading.risk),
        number(reading.closing_speed_m_per_s)
    );
    let cells = match &line.seen {
        Seen::One(_) => own,
        Seen::Many(all) => {
            let [x, y] = [0, 1].map(|axis| number(all.position_m.map(|at_m| at_m[axis])));
            format!("{own}{x:>9}{y:>8}{:>6}", or_dash(all.cell))
        }
        Seen::Gap(gap) => super::approach::cells(gap),
    };
    format!(
        "{:>6}  {:<9}{cells}{}{}",
        or_dash(line.scan),
        format!("{:?}", reading.state).to_lowercase(),
        line.time_s.map_or(String::new(), |time_s| format!("{time_s:>16.3}")),
        reading.fault.map_or(String::new(), |fault| format!("  {fault}")),
    )
}
