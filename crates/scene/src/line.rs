//! The transmission line that feeds an edge: a one-dimensional grid, after Maloney, Shlager and
//! Smith (1994), with gprMax's dimensions.

use crate::{GridSource, LIGHT_M_PER_S, SourceKind};

/// A line under way. Currents are stored times the line's resistance.
#[derive(Debug, Clone)]
pub struct FeedLine {
    volts: Vec<f64>,
    currents: Vec<f64>,
    resistance_ohm: f64,
}

impl FeedLine {
    /// The cells that a wave moves in a time step.
    pub const COURANT: f64 = 0.577_350_269_189_625_8;
    /// The node at which the waveform enters, travelling towards the antenna alone.
    pub const INLET: usize = 5;
    /// The node at the antenna.
    pub const TERMINAL: usize = 10;

    /// At rest.
    pub fn new(resistance_ohm: f64) -> Self {
        let zeros = vec![0.0; Self::TERMINAL + 1];
        Self { volts: zeros.clone(), currents: zeros, resistance_ohm }
    }

    /// Takes the waveform at the start and the middle of a step, and the current that the antenna
    /// draws. Gives the voltage across the antenna at the step's end.
    pub fn step(&mut self, waveform: [f64; 2], amperes: f64) -> f64 {
        let nodes = self.volts.len();
        self.currents[nodes - 1] = self.resistance_ohm * amperes;
        self.advance(waveform, nodes)
    }

    fn advance(&mut self, [start, middle]: [f64; 2], nodes: usize) -> f64 {
        let (volts, currents) = (&mut self.volts[..nodes], &mut self.currents[..nodes]);
        let beside_end = volts[1];
        for (current, pair) in currents.iter_mut().zip(volts.array_windows::<2>()) {
            *current -= Self::COURANT * (pair[1] - pair[0]);
        }
        currents[Self::INLET - 1] += Self::COURANT * middle;
        for (volt, pair) in volts[1..].iter_mut().zip(currents.array_windows::<2>()) {
            *volt -= Self::COURANT * (pair[1] - pair[0]);
        }
        volts[Self::INLET] += Self::COURANT * start;
        // Mur's boundary takes up what the antenna sends back.
        volts[0] =
            beside_end + (Self::COURANT - 1.0) / (Self::COURANT + 1.0) * (volts[1] - volts[0]);
        volts[Self::TERMINAL]
    }

    /// The length of a cell.
    pub(crate) fn cell_m(dt_s: f64) -> f64 {
        LIGHT_M_PER_S * dt_s / Self::COURANT
    }
}

impl GridSource {
    /// The voltage and the current at the terminal of a line that went on without an antenna.
    pub(crate) fn incident(&self) -> [Vec<f32>; 2] {
        let SourceKind::TransmissionLine { resistance_ohm } = self.kind else {
            return Default::default();
        };
        let steps = self.samples.len();
        let zeros = vec![0.0; steps / 2 + 2 * FeedLine::TERMINAL];
        let mut line = FeedLine { volts: zeros.clone(), currents: zeros, resistance_ohm };
        let sample = |(step, (&start, &middle)): (usize, _)| {
            let now = (
                line.volts[FeedLine::TERMINAL] as f32,
                (line.currents[FeedLine::TERMINAL] / resistance_ohm) as f32,
            );
            // Further nodes hold zeros, or cannot be heard at the terminal in time.
            line.advance([start, middle], step.min(steps - step) + 2 * FeedLine::TERMINAL);
            now
        };
        let (volts, amperes) =
            self.early_samples.iter().zip(&self.samples).enumerate().map(sample).unzip();
        [volts, amperes]
    }
}
