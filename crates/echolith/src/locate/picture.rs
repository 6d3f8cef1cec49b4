use std::path::Path;

use echolith_core::LIGHT_M_PER_NS;
use echolith_core::statistics::median;
use echolith_hyperbola::Comparison;
use echolith_plot::{Curve, DepthAxis, Figure};

use super::Report;
use crate::Result;

impl Report<'_> {
    /// The bytes of a PNG file: the line as the search saw it, with the fitted hyperbolas numbered
    /// as in the table. Below it come the data, the model and the residual of the waveform fit.
    pub fn png(&self) -> Result<Vec<u8>> {
        let findings = &self.findings;
        let name = self.file.as_ref().and_then(|file| Path::new(file).file_name());
        let count = findings.targets.len();
        let found = format!("{count} target{}", if count == 1 { "" } else { "s" });
        let velocity =
            median(findings.targets.iter().filter_map(|target| target.velocity_m_per_ns));
        let figure = Figure {
            title: name.map_or(found.clone(), |name| format!("{}: {found}", name.display())),
            // Wide enough for the labels of a crowded line to stand apart.
            size: ((40 * count).clamp(1200, 8000) as u32, 600),
            curves: (1..)
                .zip(&findings.targets)
                .map(|(number, target)| Curve {
                    points: target.curve.clone(),
                    label: format!("{number}"),
                })
                .collect(),
            depth: velocity.zip(findings.time_zero_ns).map(|(velocity_m_per_ns, zero_ns)| {
                DepthAxis {
                    surface_ns: zero_ns
                        + 2.0 * findings.antenna_height_m.unwrap_or(0.0) / LIGHT_M_PER_NS,
                    velocity_m_per_ns,
                }
            }),
            ..Figure::new(findings.enhanced.as_ref().unwrap_or(self.radargram))
        };
        let mut figures = vec![figure];
        if let Some(Comparison { data, model, residual, .. }) = &self.comparison {
            let clip = Some(0.7 * model.samples().fold(0f32, |peak, value| peak.max(value.abs())));
            for (title, line) in [
                ("Data, less the background", data),
                ("Model", model),
                ("Residual, on the same scale", residual),
            ] {
                figures.push(Figure {
                    title: title.into(),
                    size: (figures[0].size.0, 340),
                    depth: figures[0].depth,
                    clip,
                    ..Figure::new(line)
                });
            }
        }
        Ok(Figure::stack(&figures)?)
    }
}
