use std::fmt::Write;
use std::path::PathBuf;

use echolith::io::ChannelInfo;

use crate::input::Overrides;
use crate::{progress, terminal};

/// Show what a radar file holds
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  echolith info LINE.DZT\n  echolith info line.rd3 --json")]
pub struct Info {
    /// The radar file
    file: PathBuf,
    /// Print JSON, with the whole header
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overrides: Overrides,
}

impl Info {
    pub fn run(self) -> anyhow::Result<()> {
        // Streamed, so that a line of any length is checked through without being held.
        let mut survey = self.overrides.options().stream(&self.file)?;
        terminal::warn_and_spell(&mut survey.warnings);
        for channel in survey.channels() {
            channel.for_each_block(&progress::bar(), |_, _| anyhow::Ok(()))?;
        }
        let info = echolith::io::Info::from(&survey);
        if self.json {
            return terminal::print_json(&info);
        }
        let mut text = format!(
            "{:<20}{}\n{:<20}{}",
            "Format",
            info.format.unwrap_or("unknown"),
            "Channels",
            info.channels
        );
        for (index, channel) in info.per_channel.iter().enumerate() {
            if info.channels > 1 {
                write!(text, "\n\nChannel {index}")?;
            }
            for (name, value) in rows(channel) {
                write!(text, "\n{name:<20}{value}")?;
            }
        }
        terminal::print(text)
    }
}

fn rows(channel: &ChannelInfo) -> [(&'static str, String); 12] {
    let quantity = |value: Option<f64>, unit| {
        value.map_or("unknown".into(), |value| format!("{} {unit}", value as f32))
    };
    let steps: Vec<&str> = channel.history.iter().map(|entry| entry.step.as_str()).collect();
    let steps = if steps.is_empty() { channel.state.effects() } else { steps };
    [
        ("Survey type", if channel.is_gather { "CMP or WARR gather" } else { "profile" }.into()),
        ("Traces", channel.traces.to_string()),
        ("Samples per trace", channel.samples_per_trace.to_string()),
        ("Sample interval", quantity(Some(channel.sample_interval_ns), "ns")),
        ("Time window", quantity(Some(channel.time_window_ns), "ns")),
        ("Trace spacing", quantity(channel.trace_spacing_m, "m")),
        (
            "Antenna",
            channel.antenna.map_or("unknown".into(), |name| name.replace(char::is_control, " ")),
        ),
        ("Antenna frequency", quantity(channel.antenna_mhz, "MHz")),
        ("Antenna separation", quantity(channel.antenna_separation_m, "m")),
        ("Marks", channel.marks.len().to_string()),
        ("GPS fixes", channel.gps_fixes.to_string()),
        ("Processing", if steps.is_empty() { "none".into() } else { steps.join(", ") }),
    ]
}
