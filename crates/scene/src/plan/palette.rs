//! The named media of a scene, and the paints that objects lay down.

use std::collections::{HashMap, HashSet};

use crate::error::Result;
use crate::located::Origin;
use crate::{Blend, CoverKind, FREE_SPACE, Fill, FractalBox, Material, Medium, PEC, Scene};

/// The index of free space among the media. Metal is 0.
pub(crate) const VACUUM: u32 = 1;
const MAX_BINS: usize = 10_000;

/// What an object leaves in a cell or on an edge. Later paints have higher indices.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Paint {
    /// For the components along x, y and z.
    pub media: [u32; 3],
    /// For the cell.
    pub cell: u32,
    /// Its edges are not smoothed.
    pub is_fixed: bool,
    /// Shared by the paints that one object puts in its cells, and higher for later ones.
    pub layer: u32,
}

pub(crate) struct Palette<'a> {
    pub media: Vec<Medium>,
    pub names: Vec<String>,
    /// The first is the free space that a scene starts with.
    pub paints: Vec<Paint>,
    layer: u32,
    by_name: HashMap<&'a str, u32>,
    blends: HashMap<&'a str, (&'a Blend, &'a Origin)>,
    /// Media that the scene does not list, by name, so that repeated objects share them.
    derived: HashMap<String, u32>,
}

impl<'a> Palette<'a> {
    pub fn new(scene: &'a Scene) -> Result<Self> {
        let mut palette = Self {
            media: vec![Medium::pec(), Medium::default()],
            names: vec![PEC.into(), FREE_SPACE.into()],
            paints: vec![Paint { media: [VACUUM; 3], cell: VACUUM, is_fixed: false, layer: 0 }],
            layer: 0,
            by_name: [(PEC, 0), (FREE_SPACE, VACUUM)].into(),
            blends: HashMap::new(),
            derived: HashMap::new(),
        };
        let mut taken = HashSet::from([PEC, FREE_SPACE, "pmc"]);
        let mut claim = |name: &'a str, origin: &Origin| {
            origin.require(
                taken.insert(name),
                format_args!("there already is a material named {name}"),
            )
        };
        for material in &scene.materials {
            claim(&material.name, &material.origin)?;
            let index = palette.push(material.value.clone(), &material.origin)?;
            palette.by_name.insert(&material.name, index);
        }
        for mixture in &scene.mixtures {
            claim(&mixture.name, &mixture.origin)?;
            if let Some(fault) = mixture.blend.fault() {
                return Err(mixture.origin.invalid(format!("mixture {}: {fault}", mixture.name)));
            }
            palette.blends.insert(&mixture.name, (&mixture.blend, &mixture.origin));
        }
        Ok(palette)
    }

    fn push(&mut self, Material { name, medium }: Material, origin: &Origin) -> Result<u32> {
        if let Some(fault) = medium.fault() {
            return Err(origin.invalid(format!("material {name}: {fault}")));
        }
        self.media.push(medium);
        self.names.push(name);
        Ok(self.media.len() as u32 - 1)
    }

    /// Adds a material unless one of the same name and values is there.
    pub fn share(&mut self, material: Material, origin: &Origin) -> Result<u32> {
        let name = material.name.as_str();
        let mut known = [self.by_name.get(name).copied(), self.derived.get(name).copied()]
            .into_iter()
            .flatten();
        if let Some(index) = known.find(|&index| self.media[index as usize] == material.medium) {
            return Ok(index);
        }
        self.derived.insert(name.into(), self.media.len() as u32);
        self.push(material, origin)
    }

    fn find(&self, name: &str, origin: &Origin) -> Result<u32> {
        self.by_name.get(name).copied().ok_or_else(|| {
            if name == "pmc" {
                return origin.unsupported("the material pmc");
            }
            if self.blends.contains_key(name) {
                return origin
                    .invalid(format!("{name} is a mixture, which only a #fractal_box can hold"));
            }
            let mut known: Vec<&str> = self.by_name.keys().copied().collect();
            known.sort_unstable();
            let more = if known.len() > 12 { ", ..." } else { "" };
            known.truncate(12);
            origin.invalid(format!(
                "unknown material {name}; the scene has {}{more}",
                known.join(", ")
            ))
        })
    }

    /// Returns the index that the next paint gets.
    pub fn start_layer(&mut self) -> u32 {
        self.layer += 1;
        self.paints.len() as u32
    }

    pub fn add_paint(&mut self, medium: u32, smooth: bool) {
        let is_fixed = !(smooth && self.media[medium as usize].can_be_smoothed());
        self.paints.push(Paint { media: [medium; 3], cell: medium, is_fixed, layer: self.layer });
    }

    pub fn add_fill(&mut self, fill: &Fill, is_volume: bool, origin: &Origin) -> Result<()> {
        let found = fill.materials.iter().map(|name| self.find(name, origin));
        let media = match found.collect::<Result<Vec<_>>>()?[..] {
            [medium] => {
                self.add_paint(medium, fill.smooth && is_volume);
                return Ok(());
            }
            [x, y, z] => [x, y, z],
            _ => return Err(origin.invalid("an object takes one material, or one for each axis")),
        };
        let medium = crate::grid::mean(&media.map(|index| &self.media[index as usize]));
        let cell = self.share(Material { name: fill.materials.join("+"), medium }, origin)?;
        self.paints.push(Paint { media, cell, is_fixed: true, layer: self.layer });
        Ok(())
    }

    /// A paint for each bin, and then for each cover.
    pub fn add_bins(&mut self, fractal: &FractalBox, origin: &Origin) -> Result<()> {
        let FractalBox { material, bins, smooth, .. } = fractal;
        let Some(&(blend, defined)) = self.blends.get(material.as_str()) else {
            let medium = self.find(material, origin)?;
            origin.require(
                *bins == 1,
                format_args!("{material} is one material, so it takes 1 bin"),
            )?;
            self.add_paint(medium, *smooth);
            return self.add_covers(fractal, origin);
        };
        origin.require(
            (1..=MAX_BINS).contains(bins),
            format_args!("a fractal box takes from 1 to {MAX_BINS} bins"),
        )?;
        for (bin, medium) in blend.media(*bins).enumerate() {
            let name = format!("{material}_{}_of_{bins}", bin + 1);
            let medium = self.share(Material { name, medium }, defined)?;
            self.add_paint(medium, *smooth);
        }
        self.add_covers(fractal, origin)
    }

    fn add_covers(&mut self, fractal: &FractalBox, origin: &Origin) -> Result<()> {
        for cover in &fractal.covers {
            let (name, medium) = match cover.kind {
                CoverKind::Water { .. } => ("water", Medium::water()),
                // As gprMax has it.
                CoverKind::Grass { .. } => {
                    ("grass", Medium::dielectric(12.7174, 0.0).pole(5.7913, 1.0793e-11))
                }
            };
            let medium = self.share(Material { name: name.into(), medium }, origin)?;
            self.add_paint(medium, false);
        }
        Ok(())
    }

    /// The media that some object is made of, ascending.
    pub fn used(&self) -> Vec<usize> {
        let mut is_used = vec![false; self.media.len()];
        self.paints.iter().flat_map(|paint| paint.media).for_each(|m| is_used[m as usize] = true);
        (0..is_used.len()).filter(|&index| is_used[index]).collect()
    }
}
