//! Numbers with no more decimals than a radar can mean, for tables and JSON.

use serde::{Serialize, Serializer};

/// A number that may be unknown.
pub trait Number: Copy {
    /// Its value.
    fn known(self) -> Option<f64>;
}

impl Number for f64 {
    fn known(self) -> Option<f64> {
        Some(self)
    }
}

impl Number for Option<f64> {
    fn known(self) -> Option<f64> {
        self
    }
}

/// With no minus on zero.
pub fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals) + 0.0
}

macro_rules! serializers {
    ($($name:ident = $decimals:literal),*) => {$(
        #[doc = concat!("For `serialize_with`: ", $decimals, " decimals.")]
        pub fn $name<S: Serializer>(value: &impl Number, out: S) -> Result<S::Ok, S::Error> {
            value.known().map(|value| rounded(value, $decimals)).serialize(out)
        }
    )*};
}

serializers!(one = 1, three = 3, four = 4, five = 5);
