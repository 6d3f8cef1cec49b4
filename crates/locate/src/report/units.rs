//! Lengths as people read them.

use std::str::FromStr;

/// How a table or a report shows lengths. CSV, JSON and the maps stay in metres.
///
/// ```
/// use echolith_locate::Units;
///
/// assert_eq!(Units::FeetAndInches.length(1.0, 0.001), "3' 3.4\"");
/// assert_eq!(Units::Millimetres.with_sd(0.0524, Some(0.0031)), "52 ± 3");
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Units {
    /// `m`.
    #[default]
    Metres,
    /// `mm`.
    Millimetres,
    /// `ft`.
    FeetAndInches,
}

const INCH_M: f64 = 0.0254;

impl Units {
    /// For the heading of a column.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Metres => "m",
            Self::Millimetres => "mm",
            Self::FeetAndInches => "ft, in",
        }
    }

    /// A length, with the digits that an error of `sd_m` leaves it. Only feet and inches carry their signs.
    pub fn length(self, metres: f64, sd_m: f64) -> String {
        let fine = usize::from(sd_m < 0.001);
        match self {
            Self::Metres if sd_m >= 0.03 => format!("{metres:.2}"),
            Self::Metres => format!("{metres:.0$}", 3 + fine),
            Self::Millimetres => format!("{:.fine$}", 1000.0 * metres),
            Self::FeetAndInches => {
                let (digits, sign) = (1 + fine, if metres < 0.0 { "-" } else { "" });
                let inches =
                    echolith_hyperbola::digits::rounded(metres.abs() / INCH_M, digits as i32);
                match (inches / 12.0).floor() {
                    0.0 => format!("{sign}{inches:.digits$}\""),
                    feet => format!("{sign}{feet}' {:.digits$}\"", inches - 12.0 * feet),
                }
            }
        }
    }

    /// A length and its standard deviation, if it has one.
    pub fn with_sd(self, metres: f64, sd_m: Option<f64>) -> String {
        match sd_m {
            Some(sd_m) => {
                // An error of under two steps of the last digit would round to nothing.
                let step_m = if self == Self::FeetAndInches { sd_m / 4.0 } else { sd_m / 2.0 };
                format!("{} ± {}", self.length(metres, step_m), self.length(sd_m, step_m))
            }
            None => self.length(metres, 0.001),
        }
    }

    /// As [`Self::with_sd`], with a dash for what is unknown.
    pub fn cell(self, metres: Option<f64>, sd_m: Option<f64>) -> String {
        metres.map_or("-".into(), |metres| self.with_sd(metres, sd_m))
    }

    /// A length with its unit, for a sentence.
    pub fn spelt(self, metres: f64) -> String {
        let unit = if self == Self::FeetAndInches { "" } else { self.symbol() };
        format!("{} {unit}", self.length(metres, 0.001)).trim_end().into()
    }
}

impl FromStr for Units {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match &*name.trim().to_lowercase() {
            "m" => Ok(Self::Metres),
            "mm" => Ok(Self::Millimetres),
            "ft" | "in" | "ft-in" => Ok(Self::FeetAndInches),
            _ => Err("expected m, mm or ft"),
        }
    }
}
