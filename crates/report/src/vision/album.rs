use std::collections::HashSet;
use std::path::PathBuf;

use echolith_core::output::{Destination, Outputs};
use echolith_vision::Findings;
use echolith_vision::input::Frame;

use super::overlay_png;

/// A folder that gets an overlay for each frame, and a mask for each object.
#[derive(Debug)]
pub struct Album {
    folder: Destination,
    inputs: Vec<PathBuf>,
    names: HashSet<String>,
}

impl Album {
    /// None of the `inputs` is ever replaced.
    pub fn new(folder: impl Into<Destination>, inputs: Vec<PathBuf>) -> Self {
        Self { folder: folder.into(), inputs, names: HashSet::new() }
    }

    /// Writes `NAME.overlay.png`, and `NAME.mask1.png` and on, and returns the paths of the masks.
    /// `NAME` is the file's, with the frame's number in a video, and a count if it was used before.
    /// Later masks that an earlier run wrote are removed.
    pub fn add(&mut self, frame: &Frame, findings: &Findings) -> crate::Result<Vec<PathBuf>> {
        let file = frame.path.file_name().unwrap_or_default().to_string_lossy();
        let own = frame.number.map_or(file.to_string(), |number| format!("{file}.{number:06}"));
        let mut names =
            std::iter::once(own.clone()).chain((2..).map(|count| format!("{own}.{count}")));
        let name = names.find(|name| self.names.insert(name.to_lowercase())).unwrap_or(own);
        let folder = self.folder.clone().named_after(Some(&frame.path));
        let file = |kind: &str| folder.join(format!("{name}.{kind}.png"));
        let mask = |rank: usize| file(&format!("mask{rank}"));
        let mut outputs = Outputs::new(&self.inputs);
        outputs.add(file("overlay"), overlay_png(&frame.picture, findings)?)?;
        for (object, rank) in findings.objects.iter().zip(1..) {
            outputs.add(mask(rank), object.mask.png(frame.picture.dim())?)?;
        }
        outputs.remove_numbered((findings.objects.len() + 1..).map(mask));
        Ok(outputs.commit()?.split_off(1))
    }
}
