//! Sources and receivers.

use serde::{Deserialize, Serialize};

use crate::{Axis, Component, Point};

/// How a source drives the field.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    /// A current on one edge; in 2D, a line current.
    HertzianDipole,
    /// A magnetic current in one cell.
    MagneticDipole,
    /// A voltage across one edge.
    Voltage {
        /// 0 makes a hard source, which sets the field.
        resistance_ohm: f64,
    },
    /// A matched line across one edge. Its voltage and current are recorded too.
    TransmissionLine {
        /// Its characteristic impedance.
        resistance_ohm: f64,
    },
}

impl SourceKind {
    /// The resistance with which it loads its edge's medium.
    pub(crate) fn load_ohm(self) -> Option<f64> {
        match self {
            Self::Voltage { resistance_ohm } if resistance_ohm > 0.0 => Some(resistance_ohm),
            _ => None,
        }
    }

    pub(crate) fn resistance_ohm(self) -> Option<f64> {
        match self {
            Self::Voltage { resistance_ohm } | Self::TransmissionLine { resistance_ohm } => {
                Some(resistance_ohm)
            }
            Self::HertzianDipole | Self::MagneticDipole => None,
        }
    }

    pub(crate) fn is_line(self) -> bool {
        matches!(self, Self::TransmissionLine { .. })
    }
}

/// A transmitter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// How it drives the field.
    pub kind: SourceKind,
    /// Its polarisation.
    pub axis: Axis,
    /// Where it is in the first trace.
    pub position_m: Point,
    /// The name of its waveform.
    pub waveform: String,
    /// When it starts and stops; `None` is the whole window.
    #[serde(default)]
    pub active_s: Option<[f64; 2]>,
    /// gprMax 4's port values of a voltage source, kept as written.
    #[serde(default)]
    pub port: Vec<String>,
}

impl Source {
    /// A source that acts for the whole window.
    pub fn new(kind: SourceKind, axis: Axis, position_m: Point, waveform: &str) -> Self {
        Self { kind, axis, position_m, waveform: waveform.into(), active_s: None, port: vec![] }
    }

    /// Delays the waveform to `start_s`, and switches it off after `stop_s`.
    pub fn between(self, start_s: f64, stop_s: f64) -> Self {
        Self { active_s: Some([start_s, stop_s]), ..self }
    }
}

/// Where fields are recorded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Receiver {
    /// One receiver.
    Point {
        /// Where it is in the first trace.
        position_m: Point,
        /// One word; `None` names it after its cell.
        name: Option<String>,
        /// What it records; none means the six fields.
        components: Vec<Component>,
    },
    /// Receivers of the six fields on a lattice, both ends included, z varying fastest.
    Array(Block),
}

/// A box of the domain, sampled at regular steps.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// The lowest corner.
    pub lower_m: Point,
    /// The highest corner.
    pub upper_m: Point,
    /// 0 means one cell.
    pub step_m: [f64; 3],
}
