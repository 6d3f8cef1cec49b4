//! gprMax outputs of versions 3 and 4: one trace, a numbered series of them, or a merged B-scan.

use std::path::{Path, PathBuf};

use echolith_core::{Radargram, Survey, input::extension};
use ndarray::{Array2, Axis};

use crate::error::{Error, InFile, Result};
use crate::hdf5::Hdf5;
use crate::input::Input;
use crate::records::{if_positive, typical_step};
use crate::simulated::Model;

type Point = [f64; 3];

/// What one receiver, or one transmission line, recorded.
struct Recording {
    receiver: String,
    component: String,
    samples: Array2<f32>,
    /// One per trace, or none.
    receivers: Vec<Point>,
}

struct Output {
    recordings: Vec<Recording>,
    /// The first source: one per trace, or none.
    sources: Vec<Point>,
    interval_ns: f64,
    component: Option<String>,
}

/// Reads the file that is open, and appends the traces of `later` ones.
pub(crate) fn read(
    input: &mut Input,
    file: &Hdf5,
    later: &[PathBuf],
    component: Option<&str>,
) -> Result<Survey> {
    let mut output = Output::read(file, component)?;
    for path in later {
        let next = Output::read(&Hdf5::open(&input.open(path)?)?, output.component.as_deref())?;
        if output.append(next).is_none() {
            return Err(Error::file(
                path,
                format!("it is not from the same model as {}", file.path.display()),
            ));
        }
    }
    let frequency_mhz = file
        .attributes("srcs/src1/excitation")
        .ok()
        .and_then(|pulse| if_positive(pulse.number("WaveformFrequency")? / 1e6));
    let root = file.attributes("")?;
    let mut model = Model::new(|name| root.numbers(name));
    model.is_hertzian = file
        .attributes("srcs/src1")
        .ok()
        .and_then(|source| Some(source.text("Type")? == "HertzianDipole"));
    let mut channels = Vec::new();
    for recording in output.recordings {
        let mut channel =
            Radargram::new(recording.samples, output.interval_ns).in_file(&file.path)?;
        channel.antenna.name = Some(format!("{} {}", recording.receiver, recording.component));
        channel.source = model.source(&recording.component);
        channel.antenna.frequency_mhz = frequency_mhz;
        place(
            &mut channel,
            &output.sources,
            &recording.receivers,
            model.cell_m.unwrap_or_default(),
        );
        channels.push(channel);
    }
    let mut survey = Survey::new(channels).in_file(&file.path)?;
    survey.header.extend(
        ["Title", "gprMax"]
            .into_iter()
            .filter_map(|key| Some((key.into(), root.text(key)?.into()))),
    );
    for key in Model::ATTRIBUTES {
        if let Some([x, y, z]) = root.numbers(key).as_deref() {
            survey.header.insert(key.into(), format!("{x} {y} {z}"));
        }
    }
    Ok(survey)
}

impl Output {
    fn read(file: &Hdf5, component: Option<&str>) -> Result<Self> {
        let interval_s = file
            .attributes("")?
            .number("dt")
            .ok_or_else(|| file.invalid("", "the attribute dt is missing"))?;
        let mut groups = file.numbered_groups("rxs", "rx")?;
        if groups.is_empty() {
            groups = file.numbered_groups("tls", "tl")?;
        }
        if groups.is_empty() {
            return Err(Error::file(
                &file.path,
                "this gprMax output has no receivers; add an #rx to the model",
            ));
        }
        let mut chosen = component.map(String::from);
        let mut recordings = Vec::new();
        for group in groups {
            let stored = file.datasets(&group)?;
            let wanted = stored.iter().find(|name| {
                chosen.as_ref().is_some_and(|chosen| name.eq_ignore_ascii_case(chosen))
            });
            let name = match (wanted, component) {
                (Some(name), _) => name.clone(),
                (None, None) => strongest(file, &group, &stored)?,
                // Receivers may record different components; the caller wants those with this one.
                (None, Some(_)) => continue,
            };
            let samples = file.samples(&format!("{group}/{name}"), true)?;
            let receivers = positions(file, &group, samples.nrows());
            let label = group.rsplit('/').next().unwrap_or_default();
            recordings.push(Recording {
                receiver: label.into(),
                component: name.clone(),
                samples,
                receivers,
            });
            chosen.get_or_insert(name);
        }
        let Some(first) = recordings.first() else {
            return Err(Error::file(
                &file.path,
                format!("no receiver recorded {}", component.unwrap_or_default()),
            ));
        };
        let source = if file.has_group("srcs/src1") || !file.has_group("tls/tl1") {
            "srcs/src1"
        } else {
            "tls/tl1"
        };
        let sources = positions(file, source, first.samples.nrows());
        Ok(Self { recordings, sources, interval_ns: interval_s * 1e9, component: chosen })
    }

    fn append(&mut self, next: Self) -> Option<()> {
        (next.interval_ns == self.interval_ns && next.recordings.len() == self.recordings.len())
            .then_some(())?;
        self.sources.extend(next.sources);
        for (ours, theirs) in self.recordings.iter_mut().zip(next.recordings) {
            ours.samples.append(Axis(0), theirs.samples.view()).ok()?;
            ours.receivers.extend(theirs.receivers);
        }
        Some(())
    }
}

/// The electric field along the source, or else the strongest one, or else whatever there is.
fn strongest(file: &Hdf5, group: &str, stored: &[String]) -> Result<String> {
    let source = file
        .attributes("srcs/src1")
        .ok()
        .filter(|source| source.text("Type") != Some("MagneticDipole"));
    let along = source.and_then(|source| Some(format!("E{}", source.text("Polarisation")?)));
    if let Some(name) =
        along.into_iter().chain(["Vtotal".into()]).find(|name| stored.contains(name))
    {
        return Ok(name);
    }
    let mut best = None;
    for name in stored {
        let peak = file
            .samples(&format!("{group}/{name}"), false)?
            .fold(0f32, |peak, value| peak.max(value.abs()));
        best = best.max(Some((peak > 0.0, name.starts_with('E'), peak.to_bits(), name)));
    }
    best.map(|(.., name)| name.clone()).ok_or_else(|| file.invalid(group, "it holds no data"))
}

/// Version 3 leaves positions out of merged files.
fn positions(file: &Hdf5, group: &str, traces: usize) -> Vec<Point> {
    let single = || Some(vec![file.attributes(group).ok()?.numbers("Position")?.try_into().ok()?]);
    let found = file.rows(&format!("trace_metadata/{group}/Position")).ok().or_else(single);
    found
        .filter(|points| {
            points.len() == traces && points.as_flattened().iter().all(|c| c.is_finite())
        })
        .unwrap_or_default()
}

fn place(channel: &mut Radargram, sources: &[Point], receivers: &[Point], cell_m: Point) {
    if receivers.len() != channel.traces() {
        return;
    }
    let distance =
        |a: &Point, b: &Point| (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt();
    // Coordinates are multiples of the cell size; this removes the rounding noise of that product.
    let tidy = |metres: f64| (metres * 1e9).round() / 1e9;
    let mut points = receivers.to_vec();
    if sources.len() == receivers.len() {
        let separations: Vec<f64> =
            sources.iter().zip(receivers).map(|(a, b)| tidy(distance(a, b))).collect();
        let (least_m, most_m) = separations
            .iter()
            .fold((f64::MAX, 0f64), |(least, most), &one| (least.min(one), most.max(one)));
        // An antenna that moves by parts of a cell has its two ends rounded differently.
        let is_moving =
            distance(&sources[0], &sources[sources.len() - 1]) > 2.0 * (most_m - least_m);
        let rounding_m = if is_moving { distance(&cell_m, &[0.0; 3]) } else { 0.0 };
        channel.line.is_gather = most_m - least_m > rounding_m + 1e-6;
        if channel.line.is_gather {
            points = separations.iter().map(|&offset_m| [offset_m, 0.0, 0.0]).collect();
        } else {
            channel.antenna.separation_m = Some(tidy((least_m + most_m) / 2.0));
            points = sources
                .iter()
                .zip(receivers)
                .map(|(a, b)| [0, 1, 2].map(|axis| (a[axis] + b[axis]) / 2.0))
                .collect();
        }
    }
    let (first, last) = (points[0], points[points.len() - 1]);
    let moving: Vec<usize> =
        (0..3).filter(|&axis| (last[axis] - first[axis]).abs() > 1e-9).collect();
    let position = |point: &Point| match moving[..] {
        [] => point[0],
        [axis] => point[axis],
        _ => distance(point, &first),
    };
    let positions_m: Vec<f64> = points.iter().map(|point| tidy(position(point))).collect();
    channel.line.spacing_m = typical_step(&positions_m).map(tidy);
    if channel.line.spacing_m.is_some() || positions_m.len() == 1 {
        channel.line.positions_m = positions_m;
    }
}

/// The files `<base>1`, `<base>2`… that a run with `-n` leaves, in order. `base` may carry the
/// extension or not.
pub(crate) fn series(input: &Input, base: &Path) -> Result<Vec<PathBuf>> {
    let is_output = |path: &Path| matches!(extension(path).as_str(), "h5" | "out");
    let name = if is_output(base) { base.file_stem() } else { base.file_name() };
    let name = name.unwrap_or_default().to_string_lossy();
    let member = |path: &Path| {
        let digits = path.file_stem()?.to_str()?.strip_prefix(name.as_ref())?;
        let fits = is_output(path) && (!is_output(base) || extension(path) == extension(base));
        Some((digits.parse::<usize>().ok().filter(|_| fits)?, base.with_file_name(path)))
    };
    let neighbours = input.neighbours(base);
    let mut members = Vec::from_iter(neighbours.names().map(Path::new).filter_map(member));
    members.sort();
    if let Some(index) = (0..members.len()).find(|&index| members[index].0 != index + 1) {
        return Err(Error::file(
            base,
            format!("trace file {name}{} of this series is missing or stands twice", index + 1),
        ));
    }
    Ok(members.into_iter().map(|(_, path)| path).collect())
}

/// The series of which `path` is one trace, or none. Its name may end in a digit itself, so the
/// number is the longest run of last digits that gives a whole series.
pub(crate) fn series_of(input: &Input, path: &Path) -> Result<Vec<PathBuf>> {
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let letters = stem.trim_end_matches(|c: char| c.is_ascii_digit()).len().max(1);
    let mut refusal = None;
    for end in (letters..stem.len())
        .filter(|&end| stem.is_char_boundary(end) && !stem[end..].starts_with('0'))
    {
        let base = path.with_file_name(format!("{}.{}", &stem[..end], extension(path)));
        match series(input, &base) {
            Ok(files) if !files.is_empty() => return Ok(files),
            Ok(_) => {}
            Err(gap) => refusal = refusal.or(Some(gap)),
        }
    }
    refusal.map_or_else(|| series(input, path), Err)
}
