//! Colours for values.

use std::str::FromStr;

/// How values become colours, from the lowest to the highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colormap {
    /// Black to white.
    Grey,
    /// White to black.
    GreyReversed,
    /// Blue, white and red, for signed data.
    Seismic,
    /// Purple, white and orange, for signed data.
    PurpleOrange,
    /// Black through red to yellow.
    Inferno,
    /// Black through purple to cream.
    Magma,
    /// Blue through pink to yellow.
    Plasma,
    /// Purple through green to yellow.
    Viridis,
    /// Blue to yellow, alike with any colour vision.
    Cividis,
    /// A rainbow.
    Turbo,
}

impl Colormap {
    /// One name for each, as `parse` takes it.
    pub const NAMES: [&str; 10] = [
        "grey", "grey_r", "seismic", "puor", "inferno", "magma", "plasma", "viridis", "cividis",
        "turbo",
    ];

    /// The red, green and blue of a `level` from 0 to 1.
    pub fn colour(self, level: f64) -> [u8; 3] {
        let level = level.clamp(0.0, 1.0);
        let (gradient, level) = match self {
            Self::Grey => return [(255.0 * level) as u8; 3],
            Self::GreyReversed => return Self::Grey.colour(1.0 - level),
            Self::Seismic => (colorous::RED_BLUE, 1.0 - level),
            Self::PurpleOrange => (colorous::PURPLE_ORANGE, level),
            Self::Inferno => (colorous::INFERNO, level),
            Self::Magma => (colorous::MAGMA, level),
            Self::Plasma => (colorous::PLASMA, level),
            Self::Viridis => (colorous::VIRIDIS, level),
            Self::Cividis => (colorous::CIVIDIS, level),
            Self::Turbo => (colorous::TURBO, level),
        };
        gradient.eval_continuous(level).into_array()
    }
}

impl FromStr for Colormap {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(match &*name.trim().to_lowercase().replace("gray", "grey").replace('-', "_") {
            "grey" => Self::Grey,
            "grey_r" | "greys" => Self::GreyReversed,
            "seismic" | "bwr" => Self::Seismic,
            "puor" => Self::PurpleOrange,
            "inferno" => Self::Inferno,
            "magma" => Self::Magma,
            "plasma" => Self::Plasma,
            "viridis" => Self::Viridis,
            "cividis" => Self::Cividis,
            "turbo" => Self::Turbo,
            _ => {
                return Err(
                    "expected grey, grey_r, seismic, puor, inferno, magma, plasma, viridis, cividis or turbo",
                );
            }
        })
    }
}

/// A colour map, and the values at its two ends.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scale {
    pub colormap: Colormap,
    pub ends: [f32; 2],
}

impl Scale {
    /// What no value covers.
    const NO_DATA: [u8; 3] = [225; 3];

    pub fn level(self, value: f32) -> f32 {
        (value - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    pub fn pixels<'a>(self, values: impl IntoIterator<Item = &'a f32>) -> Vec<u8> {
        let table: [[u8; 3]; 256] =
            std::array::from_fn(|step| self.colormap.colour(step as f64 / 255.0));
        let colour = |&value: &f32| {
            if value.is_nan() {
                Self::NO_DATA
            } else {
                table[usize::from((255.0 * self.level(value) + 0.5) as u8)]
            }
        };
        Vec::from_iter(values.into_iter().map(colour)).into_flattened()
    }
}
