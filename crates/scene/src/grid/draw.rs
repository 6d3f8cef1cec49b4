//! Sweeps the domain along x, holding two slabs of cells at a time.
//!
//! gprMax keeps a material on every edge and twelve "fixed" flags in every cell. Paints are
//! numbered in drawing order, so two numbers per cell say the same: an edge is fixed if a cell
//! around it is topped by a fixed paint, or if a sheet came after the top paint of such a cell, and
//! it then takes the latest fixed paint that touched it.

use super::map::{MapBuilder, MediumMap};
use super::mixer::Mixer;
use super::raster::{Figure, Form};
use crate::plan::lattice::{Index, Lattice};
use crate::plan::palette::{Paint, Palette, VACUUM};
use crate::{Grid, GridSource, Medium};

#[derive(Clone, Copy, Default, PartialEq)]
struct Cell {
    /// The latest paint.
    top: u32,
    /// The latest fixed paint, or 0.
    fixed: u32,
}

pub(crate) struct Drawing {
    pub media: Vec<Medium>,
    pub maps: [MediumMap; 6],
    pub cells: MediumMap,
}

/// The planes of nodes that may differ from the one before.
fn changes(nx: usize, figures: &[Figure], sources: &[GridSource]) -> Vec<bool> {
    // Each span adds one at its start and takes it away after its end.
    let mut steps = vec![0i64; nx + 3];
    let mut mark = |first: usize, last: usize| {
        steps[first] += 1;
        steps[last + 2] -= 1;
    };
    mark(0, 0);
    for figure in figures {
        let (first, last) = (figure.lower[0], figure.upper[0]);
        if figure.is_constant_along_x() {
            mark(first, first);
            mark(last, last);
        } else {
            mark(first, last);
        }
    }
    sources.iter().for_each(|source| mark(source.index[0], source.index[0]));
    let mut depth = 0;
    let is_marked = |step: &i64| {
        depth += step;
        depth > 0
    };
    steps[..=nx].iter().map(is_marked).collect()
}

/// An estimate of the memory that [`draw`] takes, from the figures' bounds.
pub(crate) fn peak_bytes(lattice: &Lattice, figures: &[Figure], is_magnetic: bool) -> u64 {
    let [nx, ny, nz] = lattice.cells.map(|cells| cells as f64 + 1.0);
    let (mut planes, mut rows, mut noise) = (3.0, 3.0, 0.0);
    for figure in figures {
        let [x, y, z] = figure.size().map(|cells| cells as f64);
        let slabs = if figure.is_constant_along_x() { 4.0 } else { x + 2.0 };
        planes += slabs;
        rows += slabs * if matches!(figure.form, Form::Box) { 4.0 } else { y + 2.0 };
        if let Form::Ground(ground) = &figure.form {
            noise += if ground.bins > 1 { 10.0 * x * y * z } else { 0.0 };
            noise += ground
                .reliefs
                .iter()
                .map(|r| 12.0 * (r.spans[0].len() * r.spans[1].len()) as f64)
                .sum::<f64>();
        }
    }
    let map = 8.0 * nx + 4.0 * ny * nx.min(planes) + (4.0 * nz + 32.0) * (nx * ny).min(rows);
    let maps = if is_magnetic { 7.0 } else { 4.0 };
    (maps * map + 48.0 * ny * nz + noise) as u64
}

/// A grid of the same media, and the planes of nodes in which it differs.
pub(crate) struct Earlier<'a> {
    pub grid: &'a Grid,
    pub is_stale: Vec<bool>,
}

pub(crate) fn draw(
    lattice: &Lattice,
    palette: &Palette,
    figures: &mut [Figure],
    sources: &[GridSource],
    earlier: Option<Earlier>,
) -> Drawing {
    figures.iter_mut().for_each(Figure::generate);
    let [nx, ny, nz] = lattice.cells;
    let nodes = lattice.cells.map(|cells| cells + 1);
    let is_magnetic = palette.used().iter().any(|&index| palette.media[index].is_magnetic());
    let kept = earlier.as_ref().map(|earlier| earlier.grid);
    let start = |component: usize| {
        kept.map_or_else(|| MapBuilder::new(nodes), |grid| MapBuilder::over(&grid.maps[component]))
    };
    let mut maps: Vec<_> = (0..if is_magnetic { 6 } else { 3 }).map(start).collect();
    let mut cells = kept
        .map_or_else(|| MapBuilder::new(lattice.cells), |grid| MapBuilder::over(&grid.cell_map));
    let mut sweep = Sweep {
        lattice,
        paints: &palette.paints,
        mixer: Mixer::new(kept.map_or(&palette.media, |grid| &grid.media).clone()),
        slabs: [vec![Cell::default(); ny * nz], vec![Cell::default(); ny * nz]],
        sheets: Default::default(),
    };
    let mut plane = vec![0; nodes[1] * nodes[2]];
    for (i, has_changed) in changes(nx, figures, sources).into_iter().enumerate() {
        if let Some(Earlier { grid, is_stale }) = &earlier
            && !is_stale[i]
        {
            maps.iter_mut().zip(&grid.maps).for_each(|(map, earlier)| map.keep_plane(earlier));
            cells.keep_plane(&grid.cell_map);
            continue;
        }
        if i > 0 && earlier.as_ref().is_some_and(|earlier| !earlier.is_stale[i - 1]) {
            // The slab before this plane has not been drawn.
            sweep.advance(i - 1, figures);
        } else if !has_changed {
            maps.iter_mut()
                .chain((i < nx).then_some(&mut cells))
                .for_each(MapBuilder::repeat_plane);
            continue;
        }
        sweep.advance(i, figures);
        if i < nx {
            for (medium, cell) in plane.iter_mut().zip(&sweep.slabs[1]) {
                *medium = palette.paints[cell.top as usize].cell;
            }
            cells.push_plane(&plane[..ny * nz]);
        }
        for (component, map) in maps.iter_mut().enumerate() {
            sweep.component(component, &mut plane);
            for source in sources.iter().filter(|s| s.index[0] == i && s.axis.index() == component)
            {
                if let Some(resistance_ohm) = source.kind.load_ohm() {
                    let [du, dv] = source.axis.across().map(|axis| lattice.cell_m[axis]);
                    let edge = &mut plane[source.index[1] * nodes[2] + source.index[2]];
                    *edge = sweep
                        .mixer
                        .loaded(*edge, lattice.cell_m[component] / (resistance_ohm * du * dv));
                }
            }
            map.push_plane(&plane);
        }
    }
    let mut maps = maps.into_iter().map(MapBuilder::finish);
    let maps =
        std::array::from_fn(|_| maps.next().unwrap_or_else(|| MediumMap::uniform(nodes, VACUUM)));
    Drawing { media: sweep.mixer.media, maps, cells: cells.finish() }
}

struct Sweep<'a> {
    lattice: &'a Lattice,
    paints: &'a [Paint],
    mixer: Mixer,
    /// The cells before and after the plane of nodes. At the domain's faces they are the same.
    slabs: [Vec<Cell>; 2],
    /// For each component, the paint set directly on each node of the plane; empty if none is.
    sheets: [Vec<u32>; 6],
}

impl Sweep<'_> {
    fn advance(&mut self, i: usize, figures: &[Figure]) {
        let ([nx, ny, nz], cell_m) = (self.lattice.cells, self.lattice.cell_m);
        let [before, after] = &mut self.slabs;
        before.copy_from_slice(after);
        if i < nx {
            after.fill(Cell::default());
        }
        self.sheets.iter_mut().for_each(Vec::clear);
        for figure in figures.iter().filter(|figure| figure.lower[0] <= i && i <= figure.upper[0]) {
            figure.cells(i, cell_m, |j, ks, paint| {
                let is_fixed = self.paints[paint as usize].is_fixed;
                for cell in &mut after[j * nz..][ks] {
                    *cell = Cell { top: paint, fixed: if is_fixed { paint } else { cell.fixed } };
                }
            });
            figure.edges(i, cell_m, |component, [_, j, k]: Index, paint| {
                self.sheets[component].resize((ny + 1) * (nz + 1), 0);
                self.sheets[component][j * (nz + 1) + k] = paint;
            });
        }
        if i == 0 {
            before.copy_from_slice(after);
        }
    }

    /// Fills `plane` with the medium of one field component.
    fn component(&mut self, component: usize, plane: &mut [u32]) {
        let [_, ny, nz] = self.lattice.cells;
        let Self { paints, mixer, slabs, sheets, .. } = self;
        let axis = component % 3;
        // An electric component lies between cells across its axis, a magnetic one along it.
        let back = [0, 1, 2].map(|other| usize::from((other == axis) == (component >= 3)));
        for (j, out) in plane.chunks_exact_mut(nz + 1).enumerate() {
            let row =
                |x: usize, y: usize| &slabs[1 - x][j.saturating_sub(y).min(ny - 1) * nz..][..nz];
            let (here, behind) = (row(0, 0), row(back[0], back[1]));
            let (second, third) =
                if back[2] == 1 { (here, behind) } else { (row(0, back[1]), row(back[0], 0)) };
            let sheets = sheets[component].get(j * (nz + 1)..).unwrap_or_default();
            let mut recent = None;
            for (k, medium) in out.iter_mut().enumerate() {
                let (k, below, sheet) = (
                    k.min(nz - 1),
                    k.saturating_sub(back[2]).min(nz - 1),
                    sheets.get(k).copied().unwrap_or(0),
                );
                let around = [here[k], second[below], third[k], behind[below]];
                *medium = match recent {
                    Some((same, medium)) if same == (around, sheet) => medium,
                    _ => resolve(paints, mixer, component, around, sheet),
                };
                recent = Some(((around, sheet), *medium));
            }
        }
    }
}

/// `around` starts with the last cell in x, y, z order, which within one object wins a fixed edge.
/// For a magnetic component it holds each of the two cells twice.
fn resolve(
    paints: &[Paint],
    mixer: &mut Mixer,
    component: usize,
    around: [Cell; 4],
    sheet: u32,
) -> u32 {
    if component >= 3 && sheet == 0 {
        // Metal says nothing about the magnetic field on its surface, so the other side decides.
        let sides =
            [around[0], around[3]].map(|cell| paints[cell.top as usize].media[component % 3]);
        if let Some(metal) = sides.iter().position(|&side| mixer.media[side as usize].is_pec) {
            return mixer.magnetic([sides[1 - metal]; 2]);
        }
    }
    let is_fixed =
        around.iter().any(|cell| cell.top < sheet || (cell.fixed == cell.top && cell.top != 0));
    let media = if is_fixed {
        let layer = |paint: u32| paints[paint as usize].layer;
        let later = |latest, cell: &Cell| {
            if layer(cell.fixed) > layer(latest) { cell.fixed } else { latest }
        };
        let latest = around.iter().fold(sheet, later);
        [paints[latest as usize].media[component % 3]; 4]
    } else {
        around.map(|cell| paints[cell.top as usize].cell)
    };
    if component < 3 {
        return mixer.electric(media);
    }
    let other = media.into_iter().find(|&other| other != media[0]).unwrap_or(media[0]);
    mixer.magnetic([media[0], other])
}
