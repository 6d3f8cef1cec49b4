//! The experiments of *Root Location and Root Diameter Estimation of Trees Based on Deep Learning
//! and Ground-Penetrating Radar*, simulated and measured. `docs/tree-roots.md` explains the results.
//!
//!     cargo run --release --example tree_roots
//!
//! It takes a minute or two, and writes its scans and figures to `out/tree_roots`.

#[path = "../common/mod.rs"]
mod common;
mod paper;
mod scenes;
mod tpfc;

use std::path::{Path, PathBuf};

use echolith::hyperbola::{Cylinder, Target};
use echolith::plot::{Chart, Series};
use echolith::{Layout, LocateOptions, Velocity};

use crate::common::{Buried, Experiment, Result, mean, median};
use crate::scenes::{line, root};

const OUT: &str = "out/tree_roots";
const METHODS: [&str; 3] = ["Paper", "TPFC", "Waveform fit"];

/// A root as gridded, and what the two methods make of it.
struct Measured {
    root: Buried,
    tpfc: Option<Cylinder>,
    target: Option<Target>,
}

/// How the detector does on the scans of the three tables.
#[derive(Default)]
struct Boxes {
    roots: usize,
    drawn: usize,
    right: usize,
}

fn main() -> Result<()> {
    let mut boxes = Boxes::default();
    let mut charts = locations(&mut boxes)?;
    charts.extend(diameters(&mut boxes)?);
    std::fs::write(out("tables.png"), Chart::sheet(&charts, 3, (520, 420))?)?;
    trough(&mut boxes)?;
    let Boxes { roots, drawn, right } = boxes;
    println!(
        "\nThe detector's boxes give {right} of these {roots} roots, and {} other targets.",
        drawn.saturating_sub(right)
    );
    field()
}

fn locations(boxes: &mut Boxes) -> Result<Vec<Chart>> {
    println!(
        "Table 1: distance from the true centre (cm), for 2 cm roots\n\n   MHz  depth   paper    TPFC  waveform"
    );
    let mut charts = Vec::new();
    for (mhz, printed_cm) in paper::FREQUENCIES_MHZ.into_iter().zip(paper::DISTANCES_CM) {
        let roots = (1..=5).map(|place| root(0.5 * f64::from(place), 0.1 * f64::from(place), 0.02));
        let measured = measure(
            &line(mhz, 0.005, 2.9, roots.collect(), None),
            mhz,
            &format!("depths_{mhz}"),
            true,
            boxes,
        )?;
        let rows: Vec<(f64, [Option<f64>; 3])> = (measured.iter().zip(printed_cm))
            .map(|(one, printed_cm)| {
                (
                    one.root.centre_depth_m,
                    [Some(printed_cm), one.distances_cm()[0], one.distances_cm()[1]],
                )
            })
            .collect();
        rows.iter()
            .for_each(|(depth_m, values)| println!("{mhz:>6} {depth_m:>6.2} {}", cells(values, 2)));
        let means = [0, 1, 2].map(|method| Some(mean(rows.iter().filter_map(|row| row.1[method]))));
        println!("{mhz:>6} {:>6} {}\n", "mean", cells(&means, 2));
        charts.push(chart(mhz, ["Depth (m)", "Distance error (cm)"], &rows, Vec::new()));
    }
    Ok(charts)
}

fn diameters(boxes: &mut Boxes) -> Result<Vec<Chart>> {
    println!(
        "Table 2: diameter (cm), for roots 0.2 m deep\n\n   MHz gridded  paper    TPFC  waveform"
    );
    let mut charts = Vec::new();
    for (mhz, printed_cm) in paper::FREQUENCIES_MHZ.into_iter().zip(paper::DIAMETERS_CM) {
        let mut rows = Vec::new();
        for (true_cm, printed_cm) in paper::TRUE_CM.into_iter().zip(printed_cm) {
            let experiment = line(mhz, 0.0025, 0.7, vec![root(0.4, 0.2, true_cm / 100.0)], None);
            let one = measure(
                &experiment,
                mhz,
                &format!("diameter_{mhz}_{}mm", 10.0 * true_cm),
                true_cm == 6.0,
                boxes,
            )?
            .remove(0);
            rows.push((
                100.0 * one.root.diameter_m,
                [Some(printed_cm), one.diameters_cm()[0], one.diameters_cm()[1]],
            ));
            println!(
                "{mhz:>6} {:>6.2} {}",
                rows[rows.len() - 1].0,
                cells(&rows[rows.len() - 1].1, 2)
            );
        }
        // As in the paper, the line is fitted to roots thicker than 1 cm. Its own are the sizes asked for.
        let fits = [0, 1, 2].map(|method| {
            let truths = rows
                .iter()
                .zip(paper::TRUE_CM)
                .map(|(row, asked)| if method == 0 { asked } else { row.0 });
            regression(
                truths
                    .zip(&rows)
                    .skip(2)
                    .filter_map(|(truth, row)| Some([truth, row.1[method]?]))
                    .collect(),
            )
        });
        for (index, name) in ["slope", "R²", "error"].into_iter().enumerate() {
            println!(
                "{mhz:>6} {name:>6} {}",
                cells(&fits.map(|fit| Some(fit[index])), if index == 2 { 3 } else { 4 })
            );
        }
        println!();
        let truth = Series::line("Truth", vec![[0.0; 2], [8.0; 2]]);
        charts.push(chart(mhz, ["True diameter (cm)", "Estimate (cm)"], &rows, vec![truth]));
    }
    println!("The error is the mean relative error from 2 to 8 cm.\n");
    Ok(charts)
}

fn trough(boxes: &mut Boxes) -> Result<()> {
    println!(
        "Table 3: the paper's figures are from real branches, and ours from their layout in simulated uneven soil\n"
    );
    println!(
        "       |  diameter (mm)                 |  distance (cm)\n  root | gridded  paper    TPFC  waveform |  paper    TPFC  waveform"
    );
    for index in 0..2 {
        let (roots, printed) = paper::trough(index);
        let experiment = line(1000.0, 0.0025, roots[4].x_m + 0.35, roots, Some(index as u64));
        let measured = measure(&experiment, 1000.0, &format!("trough_{index}"), true, boxes)?;
        for ((number, one), [distance_cm, diameter_mm]) in
            (5 * index + 1..).zip(measured).zip(printed)
        {
            let [tpfc_mm, waveform_mm] = one.diameters_cm().map(|cm| cm.map(|cm| 10.0 * cm));
            let [tpfc_cm, waveform_cm] = one.distances_cm();
            let (sizes, places) = (
                cells(&[Some(diameter_mm), tpfc_mm, waveform_mm], 1),
                cells(&[Some(distance_cm), tpfc_cm, waveform_cm], 2),
            );
            println!("{number:>6} | {:>6.1} {sizes} | {places}", 1000.0 * one.root.diameter_m);
        }
    }
    Ok(())
}

fn field() -> Result<()> {
    let scans = (0..8).map(|index| scenes::circle(index).run(&out(&format!("circle_{index}.h5"))));
    let (surveys, roots): (Vec<_>, Vec<_>) = scans.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let layout = Layout::Circles {
        first_radius_m: scenes::FIRST_RADIUS_M,
        spacing_m: scenes::CIRCLE_SPACING_M,
        is_clockwise: false,
    };
    let report = echolith::map_roots(&surveys, layout, &options()?)?;
    report.save(OUT)?;
    println!(
        "\nThe field test: eight circles round an invented tree of five roots and two branches\n\n{report}"
    );
    let errors = roots
        .iter()
        .enumerate()
        .flat_map(|(line, roots)| roots.iter().map(move |root| (line, root)))
        .map(|(line, root)| {
            let node = report
                .map
                .nodes
                .iter()
                .find(|node| node.line == line && (node.along_m - root.x_m).abs() < 0.05)?;
            let distance_m =
                (node.along_m - root.x_m).hypot(node.centre_depth_m? - root.centre_depth_m);
            Some([100.0 * distance_m, 100.0 * (node.diameter_m? / root.diameter_m - 1.0).abs()])
        });
    let (count, errors) = (errors.clone().count(), errors.flatten());
    let [distance_cm, percent] =
        [0, 1].map(|index| median(errors.clone().map(|errors| errors[index])));
    println!(
        "{} of {count} crossings are sized. Median errors: centre {distance_cm:.2} cm, diameter {percent:.1} %.",
        errors.count()
    );
    Ok(())
}

fn measure(
    experiment: &Experiment,
    mhz: f64,
    name: &str,
    is_drawn: bool,
    boxes: &mut Boxes,
) -> Result<Vec<Measured>> {
    let (survey, roots) = experiment.run(&out(&format!("{name}.h5")))?;
    let (options, line) = (options()?, survey.channel(0)?);
    let report = echolith::locate(&survey, &options)?;
    if is_drawn {
        report.save(OUT)?;
    }
    let (timed, edge) = (tpfc::detect(&survey)?, tpfc::calibrate(mhz, experiment.scene.cell_m[0])?);
    boxes.roots += roots.len();
    boxes.drawn += timed.targets.len();
    boxes.right += roots.iter().filter(|root| root.found_in(&timed.targets).is_some()).count();
    let others = tpfc::doubtful(&survey)?.targets;
    let one = |root: Buried| Measured {
        tpfc: root
            .found_in(&timed.targets)
            .or_else(|| root.found_in(&others))
            .and_then(|target| edge.fit(line, target.x_m?, target.time_ns).ok())
            .map(|fit| fit.cylinder),
        target: root.found_in(&report.findings.targets).cloned(),
        root,
    };
    Ok(roots.into_iter().map(one).collect())
}

impl Measured {
    fn distances_cm(&self) -> [Option<f64>; 2] {
        let tpfc = self.tpfc.map(|fit| {
            (fit.x_m - self.root.x_m)
                .hypot(fit.top_depth_m + fit.radius_m - self.root.centre_depth_m)
        });
        [tpfc, self.target.as_ref().and_then(|target| self.root.distance_m(target))]
            .map(|metres| Some(100.0 * metres?))
    }

    fn diameters_cm(&self) -> [Option<f64>; 2] {
        [
            self.tpfc.map(|fit| 2.0 * fit.radius_m),
            self.target.as_ref().and_then(|target| target.diameter_m),
        ]
        .map(|metres| Some(100.0 * metres?))
    }
}

/// The slope and R² of the least-squares line, and the mean relative error.
fn regression(points: Vec<[f64; 2]>) -> [f64; 3] {
    let centre = [0, 1].map(|axis| mean(points.iter().map(|point| point[axis])));
    let moment = |a: usize, b: usize| {
        mean(points.iter().map(|point| (point[a] - centre[a]) * (point[b] - centre[b])))
    };
    let error = mean(points.iter().map(|[truth, estimate]| (estimate / truth - 1.0).abs()));
    [moment(0, 1) / moment(0, 0), moment(0, 1).powi(2) / (moment(0, 0) * moment(1, 1)), error]
}

fn chart(mhz: f64, axes: [&str; 2], rows: &[(f64, [Option<f64>; 3])], more: Vec<Series>) -> Chart {
    let dots = |method: usize| {
        Series::dots(
            METHODS[method],
            rows.iter().filter_map(|(x, values)| Some([*x, values[method]?])).collect(),
        )
    };
    let mut chart = Chart {
        title: format!("{mhz} MHz"),
        ..Chart::around(axes, (0..3).map(dots).chain(more).collect())
    };
    // Room for the legend.
    chart.spans[0].end += 0.6 * (chart.spans[0].end - chart.spans[0].start);
    chart
}

fn cells(values: &[Option<f64>; 3], digits: usize) -> String {
    let [paper, tpfc, waveform] =
        values.map(|value| value.map_or("-".into(), |value| format!("{value:.digits$}")));
    format!("{paper:>7} {tpfc:>7} {waveform:>9}")
}

fn options() -> Result<LocateOptions> {
    Ok(LocateOptions {
        velocity: Some(Velocity::from_permittivity(scenes::SOIL_PERMITTIVITY)?),
        ..LocateOptions::default()
    })
}

fn out(name: &str) -> PathBuf {
    Path::new(OUT).join(name)
}
