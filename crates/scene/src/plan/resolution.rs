//! Whether the cells are fine enough for the pulse.

use std::collections::HashSet;

use super::lattice::Lattice;
use super::palette::Palette;
use crate::error::{Error, Result};
use crate::{GridSource, LIGHT_M_PER_S, Pulse, Scene, Signal};

const MIN_CELLS_PER_WAVELENGTH: f64 = 3.0;
/// Fine models of wires take a few thousand, and a slip of a thousand times gives more than this.
const MAX_STEPS_PER_PERIOD: f64 = 2e4;

impl Scene {
    pub(super) fn check_resolution(
        &self,
        lattice: &Lattice,
        palette: &Palette,
        used: &[usize],
        sources: &[GridSource],
    ) -> Result<()> {
        let Some((frequency_hz, waveform)) = self.highest_frequency_hz(lattice, sources) else {
            return Ok(());
        };
        let index_of = |medium: usize| {
            let medium = &palette.media[medium];
            if medium.is_pec {
                0.0
            } else {
                (medium.permittivity_at(frequency_hz) * medium.permeability).abs().sqrt()
            }
        };
        let slowest =
            used.iter().copied().max_by(|&a, &b| index_of(a).total_cmp(&index_of(b))).unwrap_or(1);
        let wavelength_m = LIGHT_M_PER_S / index_of(slowest) / frequency_hz;
        let wide = (0..3).filter(|&axis| lattice.is_wide(axis));
        let cells_per_wavelength =
            wavelength_m / wide.map(|axis| lattice.cell_m[axis]).fold(0.0, f64::max);
        if cells_per_wavelength >= MIN_CELLS_PER_WAVELENGTH {
            return Ok(());
        }
        // Two digits, rounded down.
        let largest_m = wavelength_m / MIN_CELLS_PER_WAVELENGTH;
        let scale = 10f64.powf(1.0 - largest_m.log10().floor());
        Err(Error::Underresolved {
            place: self.provenance.of("dx_dy_dz").to_string(),
            waveform: waveform.clone(),
            material: palette.names[slowest].clone(),
            frequency_hz,
            cells_per_wavelength,
            passing_cell_m: (largest_m * scale).floor() / scale,
        })
    }

    /// Refuses a frequency in MHz or GHz, which would otherwise give traces of next to nothing.
    pub(super) fn check_frequencies(
        &self,
        lattice: &Lattice,
        sources: &[GridSource],
    ) -> Result<()> {
        let is_driving = |name: &String| sources.iter().any(|source| source.waveform.name == *name);
        for waveform in self.waveforms.iter().filter(|one| is_driving(&one.name)) {
            let Signal::Pulse { pulse, frequency_hz, .. } = waveform.signal else { continue };
            let is_far_too_low = frequency_hz * lattice.dt_s < 1.0 / MAX_STEPS_PER_PERIOD
                && frequency_hz * lattice.window_s < 0.1;
            waveform.origin.require(
                pulse == Pulse::Impulse || !is_far_too_low,
                format_args!(
                    "waveform {} has {frequency_hz} Hz, and one period would take {:.0e} time steps; give the frequency in Hz, such as 900e6",
                    waveform.name, 1.0 / (frequency_hz * lattice.dt_s)
                ),
            )?;
        }
        Ok(())
    }

    /// Of the waveforms that drive a source, with the name of the one that reaches it.
    pub(super) fn highest_frequency_hz(
        &self,
        lattice: &Lattice,
        sources: &[GridSource],
    ) -> Option<(f64, &String)> {
        let driving: HashSet<&String> =
            sources.iter().map(|source| &source.waveform.name).collect();
        let reaches = self.waveforms.iter().filter(|one| driving.contains(&one.name));
        let reaches = reaches
            .filter_map(|one| Some((one.signal.highest_frequency_hz(lattice.dt_s)?, &one.name)));
        reaches.max_by(|a, b| a.0.total_cmp(&b.0))
    }
}
