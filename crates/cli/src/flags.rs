//! The libraries name settings in their messages. The command names its flags instead.

use echolith::Setting;

fn flag(setting: Setting) -> Option<&'static str> {
    Some(match setting {
        Setting::TraceSpacing => "--trace-spacing",
        Setting::SampleInterval => "--sample-interval",
        Setting::TimeZero => "--time-zero",
        Setting::AntennaSeparation => "--antenna-separation",
        Setting::AntennaHeight => "--antenna-height",
        Setting::Gather => "--gather",
        Setting::Component => "--component",
        Setting::Series => "--series",
        Setting::Coordinates => "--coordinates",
        Setting::Epsg => "--epsg",
        Setting::Channel => "--channel",
        Setting::Velocity => "--permittivity",
        Setting::KnownDepth => "--known-depth",
        Setting::SurfaceTime => "--surface-time",
        Setting::FirstOffset => "--first-offset",
        Setting::LineSpacing => "--line-spacing",
        Setting::Memory => "--memory",
        Setting::CpuEngine => "--engine cpu",
        Setting::GprmaxEngine => "--engine gprmax",
        Setting::AllowUnderresolved => "--allow-underresolved",
        Setting::RunPython => "--run-python",
        Setting::Shard => "--shard",
        Setting::Force => "--force",
        _ => return None,
    })
}

/// The message with a flag in the place of each setting.
pub fn spell(message: String) -> String {
    let flags = Setting::ALL.iter().filter_map(|&setting| Some((setting, flag(setting)?)));
    flags.fold(message, |message, (setting, flag)| {
        let with_value = message.replace(&format!("{setting} ="), flag);
        with_value.replace(&setting.to_string(), flag)
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn takes(command: &clap::Command, long: &str) -> bool {
        command.get_arguments().any(|argument| argument.get_long() == Some(long))
            || command.get_subcommands().any(|inner| takes(inner, long))
    }

    #[test]
    fn every_setting_is_spelt_as_a_flag_that_exists() {
        assert_eq!(spell(format!("give {} = true", Setting::Gather)), "give --gather true");
        for setting in Setting::ALL {
            let spelt = spell(setting.to_string());
            let long = spelt.strip_prefix("--").and_then(|rest| rest.split(' ').next());
            assert!(long.is_some_and(|long| takes(&crate::Cli::command(), long)), "{spelt}");
        }
    }
}
