//! All the lines together: where they lie, their pipes, and their slices.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use echolith::field::{SitePicks, Slice, Slicer, Slicing};
use echolith::hyperbola::plan::corners;
use echolith::statistics::quantile;
use echolith::{Layout, Line, LocateOptions, Mapping, Progress, RootReport, Survey, Velocity};
use serde_json::{Value, json};

use crate::edits::{Edits, Settings};
use crate::failure::{Failure, Result, refusal};
use crate::lock;
use crate::workspace::Workspace;

/// A line is drawn within this of its traces, and a click finds its trace from this many points at least.
const TRACK_TOLERANCE_M: f64 = 0.01;
const LEAST_TRACK_POINTS: usize = 32;
const UNCLIPPED: f64 = 0.999;

/// The last of each, so that a change of view does not compute it again.
#[derive(Default)]
pub struct SiteResults {
    pipes: Mutex<Option<(Edits, Arc<RootReport>)>>,
    slices: Mutex<(u64, Vec<Slice>)>,
    sliced: AtomicU64,
}

/// What the files say of their lines, without their samples.
pub struct Site {
    /// Each line and its number of traces, or why it does not open.
    heads: Vec<echolith::Result<(Line, usize)>>,
    pub layout: Layout,
    /// The indices of the lines that it is made of, or why those cannot be placed.
    members: echolith::Result<Vec<usize>>,
}

impl Workspace {
    pub fn site(&self, settings: &Settings, progress: &Progress) -> Result<Site> {
        let heads = echolith::field::for_each_file(&self.files, progress, |file| {
            let survey = self.viewer.open.stream(file)?;
            let channel = survey.channel(settings.channel)?;
            Ok((channel.head.line.clone(), channel.traces()))
        });
        progress.report(1, 1)?;
        let heads: Vec<echolith::Result<_>> = heads.into_iter().map(|head| head.result).collect();
        let wanted =
            (0..heads.len()).filter(|&index| !settings.left_out.contains(&self.names[index]));
        let fits = |layout: Layout, index: usize| {
            heads[index].as_ref().is_ok_and(|(line, _)| layout.check(line).is_ok())
        };
        let layout = match settings.layout() {
            Layout::Coordinates if heads.len() == 1 && !fits(Layout::Coordinates, 0) => {
                Layout::Parallel { spacing_m: 1.0, is_zigzag: false }
            }
            layout => layout,
        };
        let (members, others): (Vec<_>, Vec<_>) = wanted.partition(|&index| fits(layout, index));
        let members = match others.first().map(|&index| &self.names[index]) {
            // Passing over one would move all the lines after it.
            Some(name) if layout != Layout::Coordinates => Err(refusal(format!(
                "{name} does not open, or has no trace spacing. If it is no line of the grid, leave it out in the list of lines"
            ))),
            _ if members.is_empty() => {
                Err(refusal("no line has coordinates. If they are parallel, give their spacing"))
            }
            _ => Ok(members),
        };
        Ok(Site { heads, layout, members })
    }

    pub fn plan(&self, progress: &Progress) -> Result<Value> {
        let Site { heads, layout, members } = self.site(&self.edits().settings, progress)?;
        let mut lines = Vec::from_iter(heads.iter().map(|head| match head {
            Ok((line, traces)) => {
                let ends_m = line.position_m(0.0).zip(line.position_m(*traces as f64 - 1.0));
                json!({ "traces": traces, "length_m": ends_m.map(|(from_m, to_m)| (to_m - from_m).abs()) })
            }
            Err(cause) => json!({ "problem": self.spell(cause.to_string()) }),
        }));
        let placed = members.and_then(|members| {
            let named = |&index: &usize| {
                heads[index]
                    .as_ref()
                    .ok()
                    .map(|(line, traces)| (&*self.names[index], line, *traces))
            };
            let tracks = layout.tracks(&Vec::from_iter(members.iter().filter_map(named)))?;
            for (index, track) in members.into_iter().zip(tracks) {
                let mut traces = corners(&track, |_| TRACK_TOLERANCE_M);
                traces.extend((0..track.len()).step_by(track.len().div_ceil(LEAST_TRACK_POINTS)));
                traces.sort_unstable();
                traces.dedup();
                let point = |trace: usize| json!([track[trace][0], track[trace][1], trace]);
                lines[index]["track"] = traces.into_iter().map(point).collect();
            }
            Ok(())
        });
        Ok(json!({
            "lines": lines,
            "is_mapped": layout == Layout::Coordinates,
            "problem": placed.err().map(|cause| self.spell(cause.to_string())),
        }))
    }

    /// The lines that are placed, by their indices and their files.
    pub fn members(&self, site: Site) -> Result<(Vec<usize>, Vec<PathBuf>)> {
        let members = site.members?;
        let files = members.iter().map(|&index| self.files[index].clone()).collect();
        Ok((members, files))
    }

    pub fn surveys(&self, files: &[PathBuf], progress: &Progress) -> Result<Vec<Survey>> {
        let open = |file: &PathBuf| {
            progress.report(0, 1)?;
            Ok(self.viewer.open.open(file)?)
        };
        files.iter().map(open).collect()
    }

    /// The settings and picks with which a job on many lines gives the corrected targets.
    pub fn search(&self, edits: &Edits, progress: &Progress) -> Result<(LocateOptions, SitePicks)> {
        let (settings, mut picks) = (&edits.settings, std::collections::BTreeMap::new());
        for (index, name) in self.names.iter().enumerate() {
            if edits.corrections_of(name).is_some() && !settings.left_out.contains(name) {
                let (line, first) = (self.line(index, settings.channel)?, progress.part(0, 100));
                let own = line.review(&first)?.picks(&edits.revision(name)?, &first)?;
                picks.extend(line.survey.sources.first().cloned().zip(Some(own)));
            }
        }
        let (velocity, velocity_sd_m_per_ns) = settings.velocity()?;
        let options = LocateOptions {
            channel: settings.channel,
            min_score: Some(settings.min_score),
            velocity,
            velocity_sd_m_per_ns,
            units: settings.units,
            progress: progress.clone(),
            ..self.viewer.locate.clone()
        };
        Ok((options, SitePicks::Lines(picks)))
    }

    pub fn mapping(&self, edits: &Edits, progress: &Progress) -> Result<(Mapping, Vec<Survey>)> {
        let site = self.site(&edits.settings, &progress.part(0, 100))?;
        let (layout, (_, files)) = (site.layout, self.members(site)?);
        let (options, picks) = self.search(edits, progress)?;
        let mapping =
            Mapping { layout, options, picks: Some(picks), are_pipes: true, exports: Vec::new() };
        Ok((mapping, self.surveys(&files, progress)?))
    }

    fn linked(&self, edits: &Edits, progress: &Progress) -> Result<Arc<RootReport>> {
        let Settings { steps, migrates, destripes, slice_thickness, .. } = Settings::default();
        let settings =
            Settings { steps, migrates, destripes, slice_thickness, ..edits.settings.clone() };
        let key = Edits { settings, ..edits.clone() };
        if let Some((_, report)) = lock(&self.site.pipes).as_ref().filter(|last| last.0 == key) {
            return Ok(report.clone());
        }
        let (mapping, surveys) = self.mapping(edits, progress)?;
        let report = Arc::new(mapping.run(&surveys)?);
        Ok(lock(&self.site.pipes).insert((key, report)).1.clone())
    }

    pub fn pipes(&self, progress: &Progress) -> Result<Value> {
        let edits = self.edits();
        let (members, _) = self.members(self.site(&edits.settings, &progress.part(0, 100))?)?;
        let report = self.linked(&edits, progress)?;
        let targets = report.targets().map(|(line, at, target)| {
            json!({ "line": members[line], "at": at, "place": [target.trace, target.time_ns], "depth_m": target.top_depth_m })
        });
        let course = |pipe: &Vec<usize>| {
            Vec::from_iter(
                report
                    .path(pipe)
                    .map(|node| &report.map.nodes[node])
                    .map(|node| [node.x_m, node.y_m]),
            )
        };
        Ok(json!({
            "targets": Vec::from_iter(targets),
            "pipes": Vec::from_iter(report.map.roots.iter().map(course)),
            "cells": report.cells(),
            "velocity_m_per_ns": report.velocity_m_per_ns,
            "warnings": self.spell_all(&report.warnings),
        }))
    }

    /// Without a calibration, depths rest on the velocity of the site's hyperbolas.
    pub fn slicer(
        &self,
        edits: &Edits,
        progress: &Progress,
    ) -> Result<(Slicer, Slicing, Vec<PathBuf>)> {
        let settings = &edits.settings;
        let (_, files) = self.members(self.site(settings, &progress.part(0, 100))?)?;
        let velocity = match settings.velocity()?.0 {
            Some(given) => Some(given),
            None => self
                .linked(edits, &progress.part(0, 2))?
                .velocity_m_per_ns
                .map(Velocity::new)
                .transpose()?,
        };
        let slicer = Slicer {
            line_spacing_m: settings.line_spacing_m,
            is_zigzag: settings.is_zigzag && settings.line_spacing_m.is_some(),
            on_map_axes: true,
            velocity,
            migrates: settings.migrates,
            destripes: settings.destripes,
            progress: progress.part(1, 2),
            ..Slicer::default()
        };
        Ok((slicer, Slicing { thickness: settings.slice_thickness, ..Slicing::default() }, files))
    }

    pub fn slices(&self, progress: &Progress) -> Result<Value> {
        let edits = self.edits();
        let (slicer, slicing, files) = self.slicer(&edits, progress)?;
        let mut surveys = self.surveys(&files, &slicer.progress)?;
        surveys.iter_mut().try_for_each(|survey| survey.keep_channel(edits.settings.channel))?;
        let volume = slicer.volume(&surveys)?;
        let slices = volume.cut(&slicing)?;
        let shown = |slice: &Slice| {
            let mut known =
                Vec::from_iter(slice.values.iter().copied().filter(|value| value.is_finite()));
            json!({ "title": volume.title(slice), "levels": slice.levels, "clip": quantile(&mut known, UNCLIPPED) })
        };
        let (columns, rows, _) = volume.values.dim();
        let corner =
            |cell: [usize; 2]| {
                volume.frame.place([0, 1].map(|axis| {
                    volume.origin[axis] + (cell[axis] as f64 - 0.5) * volume.cell[axis]
                }))
            };
        let id = self.site.sliced.fetch_add(1, Ordering::Relaxed);
        let description = json!({
            "id": id,
            "size": [columns, rows],
            "corners": ([[0, 0], [columns, 0], [0, rows]].map(corner)),
            "is_depth": volume.vertical == echolith::field::Vertical::Depth,
            "slices": Vec::from_iter(slices.iter().map(shown)),
            "warnings": self.spell_all(&volume.warnings),
        });
        progress.report(1, 1)?;
        *lock(&self.site.slices) = (id, slices);
        Ok(description)
    }

    /// Its values, a column after another.
    pub fn slice(&self, id: u64, index: usize) -> Result<Vec<f32>> {
        let (own_id, slices) = &*lock(&self.site.slices);
        let slice = slices.get(index).filter(|_| *own_id == id).ok_or(Failure::Gone)?;
        Ok(slice.values.iter().copied().collect())
    }
}
