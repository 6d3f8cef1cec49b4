//! Every check on a scene, made before any work that grows with its grid.

pub(crate) mod antennas;
pub(crate) mod figures;
pub(crate) mod lattice;
pub(crate) mod palette;

use std::collections::HashSet;

use echolith_core::Warning;

use self::antennas::Route;
use self::lattice::{Lattice, round};
use self::palette::Palette;
use crate::error::{Error, Result};
use crate::grid::raster::Figure;
use crate::located::Origin;
use crate::{
    Axis, GridReceiver, GridSnapshot, GridSource, GridView, LIGHT_M_PER_S, Located, Scene,
    Snapshot, Time,
};

pub(crate) const MAX_TRACES: usize = 1_000_000;
const MIN_CELLS_PER_WAVELENGTH: f64 = 3.0;

/// What a scene leaves to the one who runs it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BuildOptions {
    /// How many positions the antennas take.
    pub traces: usize,
    /// Accepts cells that are too coarse for the pulse.
    pub allow_underresolved: bool,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self { traces: 1, allow_underresolved: false }
    }
}

impl BuildOptions {
    pub(crate) fn check(&self) -> Result<()> {
        Origin::default().require(
            (1..=MAX_TRACES).contains(&self.traces),
            format_args!(
                "{} traces were asked for, but it must be from 1 to {MAX_TRACES}",
                self.traces
            ),
        )
    }
}

/// The size of a simulation that has passed every check.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Plan {
    /// Along x, y and z, absorber included.
    pub cells: [usize; 3],
    /// The size of a cell.
    pub cell_m: [f64; 3],
    /// The time step.
    pub dt_s: f64,
    /// Time steps, and so samples, per trace.
    pub iterations: usize,
    /// Antenna positions.
    pub traces: usize,
    /// The axis that a 2D (TM) model does not vary along.
    pub thin_axis: Option<Axis>,
    /// The most Debye poles of any material in use.
    pub max_poles: usize,
    /// The components recorded, summed over the receivers.
    pub channels: usize,
    /// An estimate of the most memory that [`Scene::build`] takes.
    pub build_bytes: u64,
    /// What may surprise the user.
    pub warnings: Vec<Warning>,
}

/// A checked scene in grid units, with nothing drawn yet.
pub(crate) struct Layout<'a> {
    pub plan: Plan,
    pub lattice: Lattice,
    pub palette: Palette<'a>,
    pub figures: Vec<Figure<'a>>,
    pub sources: Vec<GridSource>,
    pub receivers: Vec<GridReceiver>,
    pub source_step: [isize; 3],
    pub receiver_step: [isize; 3],
    pub snapshots: Vec<GridSnapshot>,
    pub views: Vec<GridView>,
    pub exports: Vec<GridView>,
}

impl Scene {
    /// Checks everything that [`Scene::build`] and the solver need, without making the grid.
    pub fn plan(&self, options: &BuildOptions) -> Result<Plan> {
        Ok(self.layout(options)?.plan)
    }

    pub(crate) fn layout(&self, options: &BuildOptions) -> Result<Layout<'_>> {
        options.check()?;
        let traces = options.traces;
        let mut warnings = self.check_verbatim()?;
        let lattice = Lattice::new(self)?;
        let mut palette = Palette::new(self)?;
        let figures = self
            .objects
            .iter()
            .map(|one| figures::place(one, &lattice, &mut palette, &mut warnings));
        let figures = figures.collect::<Result<Vec<_>>>()?;

        self.check_waveforms()?;
        let mut route = |step_m, command| {
            Route::new(&lattice, step_m, traces, &self.provenance.of(command), &mut warnings)
        };
        let source_route = route(self.source_step_m, "src_steps")?;
        let receiver_route = route(self.receiver_step_m, "rx_steps")?;
        let sources = self.sources.iter().map(|one| source_route.source(one, self, &mut warnings));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let receivers = receiver_route.receivers(self, &mut warnings)?;
        let (source_step, receiver_step) = (source_route.step, receiver_route.step);
        let whole = self.provenance.of("domain");
        if sources.is_empty() {
            warnings.push(whole.warning("the model has no source, so every field stays zero"));
        }
        if traces > 1 && [source_step, receiver_step] == [[0; 3]; 2] {
            warnings
                .push(whole.warning("without #src_steps or #rx_steps, every trace is the same"));
        }

        let snapshots =
            self.snapshots.iter().map(|one| snapshot(one, &lattice)).collect::<Result<_>>()?;
        let (views, exports) = (self.views(&lattice)?, self.exports(&lattice)?);
        let used = palette.used();
        match self.check_resolution(&lattice, &palette, &used, &sources) {
            Err(Error::Underresolved { place, cells_per_wavelength, .. })
                if options.allow_underresolved =>
            {
                warnings.push(Warning(format!(
                    "{place}: the shortest wavelength spans only {cells_per_wavelength:.2} cells, so the traces are distorted"
                )));
            }
            checked => checked?,
        }

        let is_magnetic = used.iter().any(|&index| palette.media[index].is_magnetic());
        let sample_bytes = 8 * (sources.len() * lattice.iterations) as u64;
        let plan = Plan {
            cells: lattice.cells,
            cell_m: lattice.cell_m,
            dt_s: lattice.dt_s,
            iterations: lattice.iterations,
            traces,
            thin_axis: lattice.thin_axis,
            max_poles: used
                .iter()
                .map(|&index| palette.media[index].poles.len())
                .max()
                .unwrap_or(0),
            channels: receivers.iter().map(|receiver| receiver.components.len()).sum(),
            build_bytes: crate::grid::peak_bytes(&lattice, &figures, is_magnetic)
                .saturating_add(sample_bytes),
            warnings,
        };
        Ok(Layout {
            plan,
            lattice,
            palette,
            figures,
            sources,
            receivers,
            source_step,
            receiver_step,
            snapshots,
            views,
            exports,
        })
    }

    /// Refuses the commands that would change the fields, and warns of those that would not.
    fn check_verbatim(&self) -> Result<Vec<Warning>> {
        let mut warnings = Vec::new();
        for line in &self.verbatim {
            let (command, values) = (line.command.as_str(), line.values.join(" "));
            match (command, values.to_lowercase().as_str()) {
                ("pml_formulation", "horipml")
                | ("dispersive_averaging", "n")
                | ("magnetic_averaging", "harmonic") => {}
                ("num_threads" | "omp_threads" | "output_dir" | "messages", _) => {
                    warnings.push(line.origin.warning(format!("#{command} is ignored")));
                }
                (
                    "pml_formulation"
                    | "dispersive_averaging"
                    | "magnetic_averaging"
                    | "domain_mode",
                    _,
                ) => {
                    return Err(line.origin.unsupported(format!("#{command}: {values}")));
                }
                _ => return Err(line.origin.unsupported(format!("#{command}"))),
            }
        }
        Ok(warnings)
    }

    fn check_waveforms(&self) -> Result<()> {
        let mut names = HashSet::new();
        for waveform in &self.waveforms {
            let (name, origin) = (&waveform.name, &waveform.origin);
            origin.require(
                names.insert(name),
                format_args!("there already is a waveform named {name}"),
            )?;
            if let Some(fault) = waveform.signal.fault() {
                return Err(origin.invalid(format!("waveform {name}: {fault}")));
            }
        }
        Ok(())
    }

    fn check_resolution(
        &self,
        lattice: &Lattice,
        palette: &Palette,
        used: &[usize],
        sources: &[GridSource],
    ) -> Result<()> {
        let driving: HashSet<&String> =
            sources.iter().map(|source| &source.waveform.name).collect();
        let reaches = self.waveforms.iter().filter(|one| driving.contains(&one.name));
        let reaches = reaches
            .filter_map(|one| Some((one.signal.highest_frequency_hz(lattice.dt_s)?, &one.name)));
        let Some((frequency_hz, waveform)) = reaches.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Ok(());
        };
        let index_of = |medium: usize| {
            let medium = &palette.media[medium];
            if medium.is_pec {
                0.0
            } else {
                (medium.permittivity_at(frequency_hz) * medium.permeability).sqrt()
            }
        };
        let slowest =
            used.iter().copied().max_by(|&a, &b| index_of(a).total_cmp(&index_of(b))).unwrap_or(1);
        let wavelength_m = LIGHT_M_PER_S / index_of(slowest) / frequency_hz;
        let wide = (0..3).filter(|&axis| lattice.cells[axis] > 1);
        let cells_per_wavelength =
            wavelength_m / wide.map(|axis| lattice.cell_m[axis]).fold(0.0, f64::max);
        if cells_per_wavelength >= MIN_CELLS_PER_WAVELENGTH {
            return Ok(());
        }
        // Two digits, rounded down.
        let largest_m = wavelength_m / MIN_CELLS_PER_WAVELENGTH;
        let scale = 10f64.powf(1.0 - largest_m.log10().floor());
        Err(Error::Underresolved {
            place: self.provenance.of("dx_dy_dz").to_string(),
            waveform: waveform.clone(),
            material: palette.names[slowest].clone(),
            frequency_hz,
            cells_per_wavelength,
            passing_cell_m: (largest_m * scale).floor() / scale,
        })
    }

    fn views(&self, lattice: &Lattice) -> Result<Vec<GridView>> {
        let view = |view: &Located<crate::GeometryView>| {
            let (block, origin) = (&view.block, &view.origin);
            let [lower, upper] = lattice.volume([block.lower_m, block.upper_m], "view", origin)?;
            let (name, step) = (file_name(&view.name, origin)?, lattice.stride(block, origin)?);
            Ok(GridView { name, lower, upper, step, per_edge: view.per_edge })
        };
        self.geometry_views.iter().map(view).collect()
    }

    fn exports(&self, lattice: &Lattice) -> Result<Vec<GridView>> {
        let export = |export: &Located<crate::GeometryExport>| {
            let origin = &export.origin;
            let [lower, upper] =
                lattice.volume([export.lower_m, export.upper_m], "export", origin)?;
            Ok(GridView {
                name: file_name(&export.name, origin)?,
                lower,
                upper,
                step: [1; 3],
                per_edge: true,
            })
        };
        self.geometry_exports.iter().map(export).collect()
    }
}

fn snapshot(snapshot: &Located<Snapshot>, lattice: &Lattice) -> Result<GridSnapshot> {
    let (block, origin) = (&snapshot.block, &snapshot.origin);
    let [lower, upper] = lattice.volume([block.lower_m, block.upper_m], "snapshot", origin)?;
    let iteration = match snapshot.time {
        Time::Seconds(time_s) => round(time_s / lattice.dt_s),
        Time::Iterations(count) => count as f64,
    };
    origin.require(
        (0.0..lattice.iterations as f64).contains(&iteration),
        format_args!(
            "the snapshot is at iteration {iteration:?}, outside the time window of 0 to {}",
            lattice.iterations - 1
        ),
    )?;
    let (name, step) = (file_name(&snapshot.name, origin)?, lattice.stride(block, origin)?);
    Ok(GridSnapshot { name, lower, upper, step, iteration: iteration as usize })
}

/// Passes a name that stays inside the output folder on every system.
pub(crate) fn file_name(name: &str, origin: &Origin) -> Result<String> {
    let is_plain = |c: char| !c.is_control() && !r#"/\:*?"<>|"#.contains(c);
    origin.require(
        name.chars().all(is_plain) && !name.trim_matches('.').is_empty(),
        format_args!(
            r#"{name:?} cannot name a file: leave out folders, and any of / \ : * ? " < > |"#
        ),
    )?;
    Ok(name.into())
}
