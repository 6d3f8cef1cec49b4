//! The settings that an error or a warning can ask for.

use std::fmt;

macro_rules! settings {
    ($($variant:ident = $name:literal,)*) => {
        /// A setting that would resolve an error or a warning.
        ///
        /// It prints as its name in Rust, between backticks, and messages name it in that way. A
        /// front end can put its own word in that place, as the command puts its flags.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Setting {
            /// Every setting.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl fmt::Display for Setting {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => concat!("`", $name, "`"),)*
                })
            }
        }
    };
}

settings! {
    TraceSpacing = "OpenOptions::trace_spacing_m",
    SampleInterval = "OpenOptions::sample_interval_ns",
    TimeZero = "OpenOptions::time_zero_ns",
    AntennaSeparation = "OpenOptions::antenna_separation_m",
    AntennaHeight = "OpenOptions::antenna_height_m",
    Gather = "OpenOptions::is_gather",
    Component = "OpenOptions::component",
    Series = "OpenOptions::series",
    Coordinates = "OpenOptions::coordinates",
    Epsg = "OpenOptions::epsg",
    Channel = "Survey::keep_channel",
    Velocity = "LocateOptions::velocity",
    KnownDepth = "LocateOptions::known_depths",
    SurfaceTime = "LayerTracker::surface_time_ns",
    FirstOffset = "first_offset_m",
    LineSpacing = "Slicer::line_spacing_m",
    Memory = "Processing::memory_bytes",
    CpuEngine = "Engine::Cpu",
    GprmaxEngine = "gprmax::run",
    AllowUnderresolved = "allow_underresolved",
    RunPython = "ReadOptions::python",
    Shard = "SimulateOptions::shard",
    Force = "Destination::force",
}
