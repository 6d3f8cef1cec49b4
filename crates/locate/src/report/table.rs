use std::fmt;

use echolith_hyperbola::{Material, Method};

use super::Report;

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let findings = &self.findings;
        if findings.targets.is_empty() {
            return write!(f, "No targets found.");
        }
        let known = |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:.3}"));
        let with_sd = |value: Option<f64>, sd: Option<f64>| match value.zip(sd) {
            Some((value, sd)) => {
                format!("{value:.digits$} ± {sd:.digits$}", digits = if sd < 0.002 { 4 } else { 3 })
            }
            None => known(value),
        };
        writeln!(
            f,
            "   #   trace     x (m)  time (ns)   top depth (m)    diameter (m)  v (m/ns)  score  from"
        )?;
        for (number, target) in (1..).zip(&findings.targets) {
            writeln!(
                f,
                "{number:>4} {:>7} {:>9} {:>10.2} {:>15} {:>15} {:>9} {:>6.2}  {}",
                target.trace,
                known(target.x_m),
                target.time_ns,
                with_sd(target.top_depth_m, target.top_depth_sd_m),
                with_sd(target.diameter_m, target.diameter_sd_m),
                known(target.velocity_m_per_ns),
                target.score,
                match (target.method, target.material) {
                    _ if target.above_ground => "above ground".into(),
                    (Method::Waveform, Some(Material::Metal)) => "waveform: metal".into(),
                    (Method::Waveform, _) =>
                        target.permittivity.map_or("waveform".into(), |own| format!(
                            "waveform: permittivity {own:.0}"
                        )),
                    _ => String::from("travel time"),
                },
            )?;
        }
        write!(f, "\nA dash is a value that the data cannot give.")?;
        if let Some(zero_ns) = findings.time_zero_ns {
            write!(f, " Time zero is at {zero_ns:.2} ns.")?;
        }
        if let Some((product, separation_m)) =
            findings.antenna_product.zip(findings.antenna_separation_m)
        {
            write!(
                f,
                " The antenna is taken to be a {product}, with a separation of {separation_m:.3} m."
            )?;
        }
        if let Some(height_m) = findings.antenna_height_m.filter(|&height_m| height_m >= 0.002) {
            let how = if self.radargram.antenna.height_m.is_some() { "is" } else { "seems to be" };
            write!(f, " The antenna {how} {height_m:.3} m above the ground.")?;
        }
        Ok(())
    }
}
