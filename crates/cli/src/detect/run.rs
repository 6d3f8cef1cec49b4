use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use echolith::detect::{Detection, Detector, Label, Picture, boxes_png, labels, pictures_in};
use echolith::output;

use super::Choice;
use crate::{progress, terminal};

/// Find objects in pictures of radargrams
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith detect run line.png -o out/\n  echolith detect run *.jpg --json"
)]
pub struct Run {
    /// PNG, JPEG or BMP files, or folders of them; screenshots with axes will do
    #[arg(required = true, value_name = "IMAGE")]
    images: Vec<PathBuf>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// A folder for the pictures with their boxes
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// A folder for the boxes as YOLO text, to correct and train on; no file in it is replaced
    #[arg(long, value_name = "DIR")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    choice: Choice,
}

#[derive(serde::Serialize)]
struct Found {
    image: String,
    boxes: Vec<Detection>,
}

impl Run {
    pub fn run(mut self) -> anyhow::Result<()> {
        self.images = pictures_in(&self.images)?;
        let mut names = HashSet::new();
        for image in self.images.iter().filter(|_| self.output.is_some()) {
            let name = image.file_name().map(|name| name.to_ascii_lowercase());
            ensure!(
                names.insert(name),
                "{}: another picture has this name, so their outputs would clash",
                image.display()
            );
        }
        let mut detector = self.choice.detector()?;
        let mut results = vec![];
        for (index, image) in self.images.iter().enumerate() {
            detector.progress = progress::bar().part(index, self.images.len());
            match self.search(&detector, image) {
                Ok(boxes) => results.push(Found { image: image.display().to_string(), boxes }),
                Err(error) if self.images.len() == 1 => return Err(error),
                Err(error) => terminal::note(format_args!("error: {error:#}")),
            }
        }
        if self.json {
            terminal::print_json(&results)?;
        } else {
            results.iter().try_for_each(terminal::print)?;
        }
        let (failed, all) = (self.images.len() - results.len(), self.images.len());
        ensure!(failed == 0, "{failed} of {all} pictures failed");
        Ok(())
    }

    fn search(&self, detector: &Detector, image: &Path) -> anyhow::Result<Vec<Detection>> {
        let picture = Picture::open(image)?;
        let boxes = detector.detect(&picture).with_context(|| image.display().to_string())?;
        let name = Path::new(image.file_name().unwrap_or_default());
        let write = |path: PathBuf, bytes: &[u8]| {
            output::write(&path, &self.images, |out| out.write_all(bytes))
                .map(|()| terminal::wrote([&path]))
        };
        if let Some(folder) = &self.output {
            write(
                folder.join(name.with_added_extension("boxes.png")),
                &boxes_png(&picture, &boxes)?,
            )?;
        }
        if let Some(folder) = &self.labels {
            let path = folder.join(name.with_extension("txt"));
            ensure!(
                !path.exists(),
                "{}: these labels would be lost; choose another folder",
                path.display()
            );
            let found: Vec<Label> = boxes
                .iter()
                .map(|one| Label { class: one.class_index, bounds: one.bounds })
                .collect();
            write(path, labels::to_yolo(&found, picture.size()).as_bytes())?;
        }
        Ok(boxes)
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.boxes.len();
        write!(f, "{}: {count} object{}", self.image, if count == 1 { "" } else { "s" })?;
        if count > 0 {
            write!(f, "\n  score  apex x  apex y      x0      y0      x1      y1  class")?;
        }
        for Detection { class, score, bounds: b, apex: [x, y], .. } in &self.boxes {
            write!(f, "\n  {score:5.2}")?;
            [*x, *y, b.x0, b.y0, b.x1, b.y1]
                .iter()
                .try_for_each(|pixel| write!(f, " {pixel:7.0}"))?;
            write!(f, "  {class}")?;
        }
        Ok(())
    }
}
