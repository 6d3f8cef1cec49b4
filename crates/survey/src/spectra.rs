use echolith_plot::{Chart, Series};
use echolith_signal::{FkSpectrum, Spectrum};

use crate::Result;
use echolith_locate::support::csv_table;

/// The decibels below the peak that are shown.
const RANGE_DB: f64 = 60.0;

/// A row for each frequency.
pub fn spectrum_csv(spectrum: &Spectrum) -> String {
    let rows = spectrum.frequencies_mhz.iter().zip(&spectrum.amplitudes);
    let rows = rows.map(|(&mhz, &amplitude)| (mhz as f32, amplitude as f32));
    csv_table(["frequency_mhz", "amplitude"], rows)
}

/// The bytes of a PNG file: decibels below the peak, up to six times the dominant frequency.
pub fn spectrum_png(spectrum: &Spectrum, title: &str) -> Result<Vec<u8>> {
    let peak = spectrum.amplitudes.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let highest_mhz = spectrum.dominant_mhz.map_or(f64::MAX, |mhz| 6.0 * mhz);
    let point =
        |(&mhz, amplitude): (&f64, &f64)| [mhz, (20.0 * (amplitude / peak).log10()).max(-RANGE_DB)];
    let points = spectrum.frequencies_mhz.iter().zip(&spectrum.amplitudes).skip(1).map(point);
    let curve = Series::line("", points.filter(|point| point[0] <= highest_mhz).collect());
    let title = spectrum
        .dominant_mhz
        .map_or(title.into(), |mhz| format!("{title}: dominant at {mhz:.0} MHz"));
    Ok(Chart { title, ..Chart::around(["Frequency (MHz)", "Amplitude (dB)"], vec![curve]) }
        .png((1000, 500))?)
}

/// The bytes of a PNG file: decibels above a floor 60 dB below the peak, up to `highest_mhz`.
pub fn fk_png(spectrum: &FkSpectrum, highest_mhz: Option<f64>, title: &str) -> Result<Vec<u8>> {
    let shown =
        spectrum.frequencies_mhz.partition_point(|&mhz| mhz <= highest_mhz.unwrap_or(f64::MAX));
    let amplitudes = spectrum.amplitudes.slice(echolith_core::ndarray::s![.., ..shown]);
    let peak = amplitudes.fold(f32::MIN_POSITIVE, |peak, &value| peak.max(value));
    let chart = Chart {
        title: format!("{title}: f-k spectrum in dB"),
        axes: ["Wavenumber (1/m)".into(), "Frequency (MHz)".into()],
        spans: [&spectrum.wavenumbers_per_m[..], &spectrum.frequencies_mhz[..shown]].map(cell_span),
        values: Some(
            amplitudes.mapv(|value| (RANGE_DB as f32 + 20.0 * (value / peak).log10()).max(0.0)),
        ),
        ..Chart::default()
    };
    Ok(chart.png((1000, 700))?)
}

/// From edge to edge of the cells that have these evenly spaced middles.
pub(super) fn cell_span(middles: &[f64]) -> std::ops::Range<f64> {
    match middles {
        [first, second, ..] => {
            first - (second - first) / 2.0..middles[middles.len() - 1] + (second - first) / 2.0
        }
        _ => 0.0..0.0,
    }
}
