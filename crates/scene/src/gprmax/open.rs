//! From a file to a scene, with its Python run once for each trace.

use std::path::{Path, PathBuf};

use echolith_core::input::extension;

use super::lines::{Files, Line, PYTHON};
use super::python::{Job, Printed};
use super::{read, study};
use crate::error::{Error, Result};
use crate::located::Origin;
use crate::{BuildOptions, Point, Scene};

/// Settings of [`open_with`].
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// The Python that runs the model's code, with all of its user's rights. Without one, a model
    /// that holds code is refused.
    pub python: Option<PathBuf>,
    /// The traces that its `#python` blocks are run for; `None` is one. A script states its own.
    pub traces: Option<usize>,
}

/// Reads a gprMax input file of version 3 or 4, with the files that it names. It runs no code.
///
/// This checks the grammar. [`Scene::plan`] checks the meaning.
pub fn open(path: impl AsRef<Path>) -> Result<Scene> {
    open_with(path, &ReadOptions::default())
}

/// As [`open`], for an input with `#python` blocks too, or a `.py` script that ends in `gprMax.run`.
pub fn open_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Scene> {
    let (path, traces) = (path.as_ref(), options.traces.unwrap_or(1));
    BuildOptions { traces, ..BuildOptions::default() }.check()?;
    let is_script = extension(path) == "py";
    let (mut files, lines) = if is_script { Files::script(path)? } else { Files::load(path)? };
    let blocks: Vec<&Line> = lines.iter().filter(|line| line.command == PYTHON).collect();
    let Some(first) = blocks.first() else {
        return study::apply(read::scene(path, lines, &mut files)?);
    };
    let place = first.origin.to_string();
    let python = options.python.as_deref().ok_or(Error::Python { place })?;
    let mut runs = Job::new(path, &blocks, traces, is_script).run(python)?;

    files.keeps_voxels = is_script || traces > 1;
    let mut read =
        |printed: &Printed| read::scene(path, files.expand(&lines, printed)?, &mut files);
    let first =
        runs.next().ok_or_else(|| Error::file(path, "the script never calls gprMax.run"))??;
    let (mut scene, mut count) = (read(&first)?, 1);
    let mut repeats = 0;
    for printed in runs {
        let printed = printed?;
        count += 1;
        // Most blocks print the same in every trace, and the scene is then a plain one.
        if printed == first && scene.changes.is_empty() {
            repeats += 1;
            continue;
        }
        scene
            .changes
            .resize(scene.changes.len() + std::mem::take(&mut repeats), Default::default());
        scene = scene.followed_by(read(&printed)?)?;
    }
    (scene.provenance.files, scene.provenance.traces) =
        (files.read, Some(count).filter(|_| is_script));
    study::apply(scene)
}

/// Adds an antenna from the library of the gprMax that `python` has, such as `GSSI_1500`,
/// `GSSI_2000`, `GSSI_400` or `MALA_1200`. It moves with the [steps](Scene::steps).
///
/// `position_m` is the middle of its underside, with z up. Each allows only certain cubic cells.
pub fn add_antenna(scene: Scene, name: &str, position_m: Point, python: &Path) -> Result<Scene> {
    let origin = Origin::default();
    origin.require(
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && position_m.iter().all(|c| c.is_finite()),
        format_args!("{name:?} is not the name of an antenna, or its position is not finite"),
    )?;
    let rest = format!(
        "from user_libs.antennas import antenna_like_{name} as add\nadd(*{position_m:?}, {:?})",
        scene.cell_m[0]
    );
    let (block, path) = (Line { origin, command: PYTHON.into(), rest }, Path::new(name));
    let printed =
        Job::new(path, &[&block], 1, false).run(python)?.next().transpose()?.unwrap_or_default();
    let mut files = Files::new(path);
    let (lines, first) = (files.expand(&[block], &printed)?, scene.objects.len());
    let scene = read::add(scene, lines, &mut files)?;
    Ok(scene.carrying_from(first, &Origin::default()))
}
