//! The commands' outputs, written into the output folder under names that the page does not choose.

use std::path::PathBuf;

use echolith::detect::labels::{write_classes, write_picture};
use echolith::field::{self, Locating, Plotting, Processing, Tracks, VelocityReport};
use echolith::plot::{Colormap, Style};
use echolith::signal::Spectrum;
use echolith::{Cover, Destination, Export, Mapping, Progress, Warning, output};
use serde::Deserialize;

use crate::edits::{Draft, Edits};
use crate::failure::{Result, refusal};
use crate::workspace::Workspace;

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Product {
    Targets,
    Picks,
    Labels,
    Recipe,
    Processed,
    Figure,
    Spectrum,
    Velocity,
    AllTargets,
    Pipes,
    Roots,
    Cover,
    Slices,
    Positions,
}

#[derive(Deserialize)]
pub struct Order {
    product: Product,
    line: usize,
    /// The kinds of export besides a job's own files, or the one extension of a file.
    #[serde(default)]
    formats: Vec<String>,
    colormap: Option<String>,
    #[serde(default)]
    is_wiggle: bool,
    /// Replaces files that were changed since they were written.
    #[serde(default)]
    is_forced: bool,
}

type Written = (Vec<PathBuf>, Vec<Warning>);

impl Order {
    fn exports(&self) -> Result<Vec<Export>> {
        Ok(self
            .formats
            .iter()
            .map(|name| name.parse().map_err(refusal))
            .collect::<Result<_, _>>()?)
    }

    fn extension(&self) -> Result<&str> {
        let is_plain = |name: &&String| name.chars().all(|c| c.is_ascii_alphanumeric());
        Ok(self
            .formats
            .first()
            .filter(is_plain)
            .ok_or_else(|| refusal("that is no file format"))?)
    }

    fn colormap(&self) -> Result<Option<Colormap>> {
        Ok(self.colormap.as_deref().map(str::parse).transpose().map_err(refusal)?)
    }
}

impl Workspace {
    pub fn export(&self, order: &Order, progress: &Progress) -> Result<Written> {
        let (edits, folder) = (self.edits(), Destination::new(&self.output).force(order.is_forced));
        let file = self.files.get(order.line).ok_or_else(|| refusal("there is no such line"))?;
        let (settings, name) = (&edits.settings, self.names[order.line].replace('/', "_"));
        let name =
            if settings.channel > 0 { format!("{name}.channel{}", settings.channel) } else { name };
        let named = |name: &str| {
            let to = folder.join(name).named_after(Some(file));
            output::check_not_input(to.path(), &self.files).map(|()| to)
        };
        let write = |to: Destination, bytes: &[u8]| -> Result<Written> {
            output::write(&to, &self.files, |out| out.write_all(bytes))?;
            Ok((vec![to.path().into()], Vec::new()))
        };
        let processing = || -> Result<Processing> {
            Ok(Processing {
                recipe: Draft::recipe(&settings.steps)?,
                open: self.viewer.open.clone(),
                channel: Some(settings.channel),
                progress: progress.clone(),
                ..Processing::default()
            })
        };
        match order.product {
            Product::Targets => self.with_report(order.line, &edits, progress, |report| {
                report.add_map_warnings();
                report
                    .findings
                    .warnings
                    .iter_mut()
                    .for_each(|one| one.0 = self.spell(one.0.clone()));
                let paths = echolith::save_report(report, &folder, &order.exports()?)?;
                Ok((paths, report.findings.warnings.clone()))
            }),
            Product::Picks => self.save_picks(order.line, &edits, &folder.join("picks"), progress),
            Product::Labels => {
                let pictures =
                    self.with_report(order.line, &edits, progress, |own| Ok(own.labelled()?))?;
                let set = folder.join("labels");
                write_classes(&set, &["hyperbola"])?;
                for (number, picture) in pictures.iter().enumerate() {
                    write_picture(&set, &format!("{name}-{number:03}"), picture)?;
                }
                Ok((vec![set.path().into()], Vec::new()))
            }
            Product::Recipe => {
                let recipe = Some(processing()?.recipe).filter(|recipe| !recipe.steps.is_empty());
                let recipe = recipe.ok_or_else(|| refusal("the recipe has no step that is on"))?;
                write(folder.join("recipe.toml"), recipe.to_toml()?.as_bytes())
            }
            Product::Processed => {
                let to =
                    named(&format!("processed/{}.{}", name.replace('.', "_"), order.extension()?))?;
                Ok((vec![to.path().into()], processing()?.run(file, &to)?))
            }
            Product::Figure => {
                let to = named(&format!("{name}.{}", order.extension()?))?;
                let plotting = Plotting {
                    style: if order.is_wiggle { Style::Wiggle } else { Style::Image },
                    colormap: order.colormap()?,
                    velocity: settings.velocity()?.0,
                    ..Plotting::default()
                };
                Ok((vec![to.path().into()], plotting.save(&processing()?, file, &to)?.warnings))
            }
            Product::Spectrum => {
                let spectrum = Spectrum::new(&processing()?.overview(file)?.channels()[0]);
                match order.extension()? {
                    "csv" => write(
                        named(&format!("{name}.spectrum.csv"))?,
                        field::spectrum_csv(&spectrum).as_bytes(),
                    ),
                    _ => write(
                        named(&format!("{name}.spectrum.png"))?,
                        &field::spectrum_png(&spectrum, &name)?,
                    ),
                }
            }
            Product::Velocity => {
                let (channel, progress) = (settings.channel, progress.clone());
                let options =
                    echolith::LocateOptions { channel, progress, ..self.viewer.locate.clone() };
                let report =
                    VelocityReport::new(&self.line(order.line, channel)?.survey, &options, None)?;
                Ok((report.save(folder)?, report.warnings))
            }
            Product::AllTargets => self.save_all_targets(order, &edits, folder, progress),
            Product::Pipes | Product::Roots => {
                let ((mapping, surveys), exports) =
                    (self.mapping(&edits, progress)?, order.exports()?);
                let are_pipes = order.product == Product::Pipes;
                let report = Mapping { are_pipes, exports, ..mapping }.run(&surveys)?;
                Ok((report.save(folder)?, report.warnings))
            }
            Product::Cover => {
                let (Mapping { layout, options, picks, .. }, surveys) =
                    self.mapping(&edits, progress)?;
                let cover =
                    Cover { layout, options, picks, required_m: None, exports: order.exports()? };
                let report = cover.run(&surveys)?;
                Ok((report.save(folder)?, report.warnings))
            }
            Product::Slices => {
                let (slicer, mut slicing, files) = self.slicer(&edits, progress)?;
                (slicing.exports, slicing.colormap) = (order.exports()?, order.colormap()?);
                let reading = (&self.viewer.open, Some(settings.channel));
                let saved = slicer.save(&files, reading, &slicing, folder.join("slices"))?;
                Ok((saved.paths, saved.warnings))
            }
            Product::Positions => {
                let mut tracks = Tracks::default();
                for file in self.members(self.site(settings, progress)?)?.1 {
                    tracks.push(&self.viewer.open.stream(file)?)?;
                }
                Ok((tracks.save(folder)?, Vec::new()))
            }
        }
    }

    /// For the line that is shown, those with corrections, and those whose earlier table would go stale.
    fn save_picks(
        &self,
        shown: usize,
        edits: &Edits,
        folder: &Destination,
        progress: &Progress,
    ) -> Result<Written> {
        let (channel, mut outputs) = (edits.settings.channel, output::Outputs::new(&self.files));
        for (index, name) in self.names.iter().enumerate() {
            let to =
                folder.join(self.table_name(index, channel)).named_after(Some(&self.files[index]));
            if index == shown || edits.corrections_of(name).is_some() || to.path().exists() {
                let line = self.line(index, channel)?;
                outputs.add(
                    to,
                    line.review(progress)?.picks(&edits.revision(name)?, progress)?.csv(),
                )?;
            }
        }
        Ok((outputs.commit()?, Vec::new()))
    }

    fn save_all_targets(
        &self,
        order: &Order,
        edits: &Edits,
        folder: Destination,
        progress: &Progress,
    ) -> Result<Written> {
        let is_wanted = |(file, name): (&PathBuf, &String)| {
            (!edits.settings.left_out.contains(name) && self.viewer.open.stream(file).is_ok())
                .then(|| file.clone())
        };
        let files = Vec::from_iter(self.files.iter().zip(&self.names).filter_map(is_wanted));
        let ((options, picks), folder) = (self.search(edits, progress)?, folder.join("targets"));
        let locating = Locating {
            open: self.viewer.open.clone(),
            options,
            folder: Some(folder.clone()),
            picks: Some(picks),
            exports: order.exports()?,
            ..Locating::default()
        };
        let outcomes = locating.run(&files, |_, _| ())?;
        progress.report(1, 1)?;
        outcomes.into_iter().try_for_each(|outcome| outcome.result)?;
        Ok((vec![folder.path().into()], Vec::new()))
    }
}
