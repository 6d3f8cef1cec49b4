use std::collections::HashSet;
use std::path::PathBuf;

use echolith_core::output::{self, Destination};
use echolith_core::{FileError, Survey, require};
use echolith_hyperbola::Findings;
use echolith_io::OpenOptions;
use echolith_locate::VelocitySource;
use echolith_locate::support::save_all;

use super::{FileOutcome, for_each_file};
use crate::export::Deliverables;
use crate::located::{Located, SitePicks, SiteSearch};
use crate::{Export, LocateOptions, Report, Result};

/// [`locate`](echolith_locate::locate()) on many files, of which only a few are in memory at once.
///
/// ```no_run
/// let files = echolith_io::recordings_in("site")?;
/// let locating = echolith_survey::Locating { folder: Some("out".into()), ..Default::default() };
/// for outcome in locating.run(&files, |_, report| report.findings.targets.len())? {
///     println!("{}: {} targets", outcome.file.display(), outcome.result?);
/// }
/// # Ok::<(), echolith_error::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Locating {
    /// How the files are read.
    pub open: OpenOptions,
    /// How each is searched. Its progress counts files.
    pub options: LocateOptions,
    /// The files lie on one ground. They are then searched twice: first for the velocity that all their
    /// hyperbolas agree on, unless one is given.
    pub is_one_site: bool,
    /// Where each report is [saved](Report::save), if anywhere.
    pub folder: Option<Destination>,
    /// The targets to report for each line, in place of those that the search finds.
    pub picks: Option<SitePicks>,
    /// Written into the folder as `targets.dxf` and the like, each for all the files, unless one fails.
    pub exports: Vec<Export>,
}

impl Locating {
    /// Returns what `keep` takes from each report, in the files' order. It sees a report before
    /// that is saved, and may change it. A file that fails stops no other.
    pub fn run<T: Send>(
        &self,
        files: &[PathBuf],
        keep: impl Fn(&Survey, &mut Report) -> T + Sync,
    ) -> Result<Vec<FileOutcome<T>>> {
        if let Some(folder) = &self.folder {
            output::check_folder(folder.path())?;
            let mut names = HashSet::new();
            let name = |file: &PathBuf| file.file_name().map(|name| name.to_ascii_lowercase());
            if let Some(file) = files.iter().find(|file| !names.insert(name(file))) {
                let cause = "another file has this name, so their outputs would clash";
                return Err(FileError::new(file, cause).into());
            }
        }
        require(
            self.options.known_depths.is_empty() || files.len() == 1,
            "a known depth lies on one line; locate that alone, and give its velocity to the others",
        )?;
        let mut search = SiteSearch::new(&self.options, self.picks.as_ref(), files.len())?;
        let pools = self.is_one_site
            && self.options.velocity.is_none()
            && self.options.known_depths.is_empty();
        let passes = 1 + usize::from(pools);
        if pools {
            let lines: Vec<FileOutcome<Findings>> =
                for_each_file(files, &self.options.progress.part(0, passes), |file| {
                    let mut findings = search.locate(&self.open.open(file)?)?.findings;
                    findings.enhanced = None;
                    Ok(findings)
                });
            let lines = lines.iter().filter_map(|line| line.result.as_ref().ok());
            search.use_velocity(Findings::site_velocity(lines), VelocitySource::Site);
        }
        let exported = self.folder.as_ref().filter(|_| !self.exports.is_empty());
        let outcomes: Vec<FileOutcome<_>> =
            for_each_file(files, &self.options.progress.part(passes - 1, passes), |file| {
                let survey = self.open.open(file)?;
                let mut report = search.locate(&survey)?;
                if self.folder.is_some() {
                    report.add_map_warnings();
                }
                let kept = keep(&survey, &mut report);
                self.folder.as_ref().map(|folder| report.save(folder)).transpose()?;
                Ok((kept, exported.map(|_| Located::new(&report, &self.exports)).transpose()?))
            });
        let mut lines = Vec::new();
        let part = |FileOutcome { file, result }: FileOutcome<(T, Option<Located>)>| {
            let result = result.map(|(kept, line)| {
                lines.extend(line);
                kept
            });
            FileOutcome { file, result }
        };
        let outcomes = Vec::from_iter(outcomes.into_iter().map(part));
        // A drawing that lacks a line would pass for the whole site.
        if let Some(folder) = exported.filter(|_| lines.len() == files.len()) {
            let inputs = Vec::from_iter(lines.iter().flat_map(|line| line.inputs.clone()));
            save_all(
                folder,
                &inputs,
                Deliverables::files_of_targets("Targets", "targets", &lines, &self.exports)?,
            )?;
        }
        Ok(outcomes)
    }
}
