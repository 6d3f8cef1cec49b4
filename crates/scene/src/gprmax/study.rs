//! `#study: gpr`, a table of where the dipoles and receivers are in each trace.

use serde::Deserialize;

use super::lines::read_text;
use crate::error::{Error, Result};
use crate::plan::MAX_TRACES;
use crate::{Point, Receiver, Scene, SourceKind};

const COLUMNS: [&str; 5] = ["case_id", "object_id", "x_m", "y_m", "z_m"];

#[derive(Deserialize)]
struct Row {
    case_id: String,
    object_id: String,
    x_m: f64,
    y_m: f64,
    z_m: f64,
}

/// The scene with a trace for each case of its study. One that sets more than positions, or leaves
/// something out, is left to gprMax.
pub(super) fn apply(scene: Scene) -> Result<Scene> {
    let Some(line) = scene
        .verbatim
        .iter()
        .find(|line| line.command == "study")
        .filter(|_| scene.changes.is_empty())
    else {
        return Ok(scene);
    };
    let [kind, name] = &line.values[..] else { return Ok(scene) };
    let found = scene.provenance.side_files.iter().find(|(side, _)| side == name);
    let (_, path) = found
        .ok_or_else(|| line.origin.invalid(format!("there is no file {name} beside the model")))?;
    let text = read_text(path)?.to_lowercase();
    let rows = text.lines().skip_while(|row| !row.contains(COLUMNS[0]));
    let filled: Vec<&str> = rows.filter(|row| row.contains(char::is_alphanumeric)).collect();
    let first =
        filled.first().ok_or_else(|| Error::file(path, "a study needs a column case_id"))?;
    let separator =
        b";\t".iter().copied().find(|&mark| first.contains(char::from(mark))).unwrap_or(b',');
    let filled = filled.join("\n");
    let mut table = csv::ReaderBuilder::new()
        .delimiter(separator)
        .trim(csv::Trim::All)
        .from_reader(filled.as_bytes());
    let is_plain = table.headers().is_ok_and(|names| {
        let names: Vec<&str> = names.iter().filter(|name| !name.is_empty()).collect();
        names.len() == COLUMNS.len() && names.iter().all(|name| COLUMNS.contains(name))
    });
    if !kind.eq_ignore_ascii_case("gpr") || !is_plain {
        return Ok(scene);
    }
    let rows: Vec<Row> =
        table.deserialize().collect::<Result<_, _>>().map_err(|cause| Error::file(path, cause))?;
    let cases: Vec<&[Row]> = rows.chunk_by(|a, b| a.case_id == b.case_id).collect();
    line.origin.require(
        (1..=MAX_TRACES).contains(&cases.len()),
        format_args!("a study must have from 1 to {MAX_TRACES} cases"),
    )?;

    let mut plain = scene.clone();
    plain.verbatim.retain(|line| line.command != "study");
    plain.provenance.side_files.retain(|(side, _)| side != name);
    let objects = std::mem::take(&mut plain.objects);
    let Some(traces) =
        cases.iter().map(|rows| placed(plain.clone(), rows)).collect::<Option<Vec<_>>>()
    else {
        return Ok(scene);
    };
    let mut traces = traces.into_iter();
    let first = traces.next().expect("there is a case");
    let mut whole = traces.try_fold(first, Scene::followed_by)?;
    (whole.objects, whole.provenance.traces) = (objects, Some(cases.len()));
    Ok(whole)
}

/// `None` unless the rows place each source and receiver once.
fn placed(mut scene: Scene, rows: &[Row]) -> Option<Scene> {
    let place = |kind: &str, number: usize| -> Option<Point> {
        let id = format!("{kind}_{number}");
        rows.iter().find(|row| row.object_id == id).map(|row| [row.x_m, row.y_m, row.z_m])
    };
    let mut counts = [0; 2];
    for source in &mut scene.sources {
        let kind = [SourceKind::HertzianDipole, SourceKind::MagneticDipole]
            .iter()
            .position(|&kind| kind == source.kind)?;
        counts[kind] += 1;
        source.position_m = place(["hertzian_dipole", "magnetic_dipole"][kind], counts[kind])?;
    }
    for (number, receiver) in (1..).zip(&mut scene.receivers) {
        let Receiver::Point { position_m, .. } = &mut receiver.value else { return None };
        *position_m = place("rx", number)?;
    }
    (rows.len() == scene.sources.len() + scene.receivers.len()).then_some(scene)
}
