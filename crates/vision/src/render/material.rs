//! The colours of surfaces.

use super::Vector;
use super::dice::{Dice, cell, hash, noise, rough, visible};

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    Mottled,
    Patches,
    Stones,
    Leaves,
    Bands,
    Planks,
    Blocks,
    Windows,
}

#[derive(Clone, Copy)]
pub struct Material {
    pub colours: [Vector; 2],
    pub pattern: Pattern,
    /// Of the pattern's cells, in metres.
    pub size: f32,
    pub roughness: f32,
}

const GREYS: [[f32; 3]; 4] =
    [[0.5, 0.5, 0.5], [0.36, 0.37, 0.39], [0.62, 0.6, 0.58], [0.55, 0.52, 0.47]];
const EARTHS: [[f32; 3]; 4] =
    [[0.45, 0.36, 0.27], [0.68, 0.58, 0.45], [0.52, 0.46, 0.41], [0.6, 0.5, 0.46]];
const GREENS: [[f32; 3]; 5] = [
    [0.3, 0.45, 0.16],
    [0.42, 0.56, 0.2],
    [0.2, 0.32, 0.15],
    [0.45, 0.47, 0.25],
    [0.33, 0.42, 0.24],
];

impl Material {
    pub fn plain(colour: Vector, roughness: f32) -> Self {
        Self { colours: [colour; 2], pattern: Pattern::Mottled, size: 0.3, roughness }
    }

    fn of(
        dice: &mut Dice,
        palettes: [&[[f32; 3]]; 2],
        pattern: Pattern,
        size: f32,
        roughness: f32,
    ) -> Self {
        let colours = palettes.map(|palette| dice.tint(palette));
        Self {
            colours,
            pattern,
            size: size * dice.scale(0.6, 1.7),
            roughness: roughness * dice.scale(0.6, 1.5),
        }
    }

    pub fn asphalt(dice: &mut Dice) -> Self {
        let mut material = Self::of(dice, [&GREYS; 2], Pattern::Mottled, 1.5, 0.1);
        material.colours[1] = material.colours[0] * dice.within(0.8, 1.0);
        material
    }

    pub fn earth(dice: &mut Dice) -> Self {
        Self::of(dice, [&EARTHS; 2], Pattern::Mottled, 1.5, 0.2)
    }

    pub fn ballast(dice: &mut Dice) -> Self {
        Self::of(dice, [&GREYS, &EARTHS], Pattern::Stones, 0.04, 0.2)
    }

    pub fn grass(dice: &mut Dice) -> Self {
        let second = if dice.chance(0.3) { &EARTHS[..] } else { &GREENS };
        Self::of(dice, [&GREENS, second], Pattern::Mottled, 1.6, 0.45)
    }

    pub fn leaves(dice: &mut Dice, size: f32) -> Self {
        let second = if dice.chance(0.15) { &EARTHS[..] } else { &GREENS };
        Self::of(dice, [&GREENS, second], Pattern::Leaves, size, 0.7)
    }

    pub fn paving(dice: &mut Dice) -> Self {
        let size = dice.one_of(&[0.2, 0.6]);
        let mut material = Self::of(dice, [&GREYS, &EARTHS], Pattern::Blocks, size, 0.1);
        material.colours[1] = material.colours[0].lerp(&material.colours[1], 0.3);
        material
    }

    pub fn wall(dice: &mut Dice) -> Self {
        let (pattern, size) =
            dice.one_of(&[(Pattern::Blocks, 0.3), (Pattern::Planks, 0.2), (Pattern::Mottled, 1.0)]);
        let palette = [[0.55, 0.3, 0.22], [0.85, 0.83, 0.78], GREYS[0], EARTHS[0], EARTHS[1]];
        let mut material = Self::of(dice, [&palette; 2], pattern, size, 0.15);
        material.colours[1] = material.colours[0] * dice.within(0.7, 1.1);
        material
    }

    /// Fur, cloth or a painted surface, on something of this `size`.
    pub fn coat(dice: &mut Dice, size: f32) -> Self {
        use Pattern::*;
        let pattern = dice.one_of(&[Mottled, Mottled, Mottled, Patches, Bands, Planks]);
        let furs = [[0.9, 0.88, 0.82], [0.1, 0.09, 0.08], [0.6, 0.35, 0.17], EARTHS[0], GREYS[0]];
        let mut material = Self::of(dice, [&furs; 2], pattern, size / 6.0, 0.15);
        if dice.chance(0.5) {
            material.colours = [dice.paint(), dice.paint()];
        }
        if pattern == Mottled {
            material.colours[1] = material.colours[0] * 0.75;
        }
        material
    }

    /// At a `point`, whose place on its face is `[along, up]`, in a pixel that is `blur` wide.
    pub fn colour(&self, point: Vector, [along, up]: [f32; 2], blur: f32) -> Vector {
        let ([first, second], size) = (self.colours, self.size);
        let (shown, mean) = (visible(size, blur), (first + second) / 2.0);
        let within = |value: f32| value - cell(value) as f32;
        let detail = match self.pattern {
            Pattern::Mottled => first.lerp(&second, 0.5 + 0.5 * noise(point / (2.0 * size))),
            Pattern::Patches => {
                if noise(point / (1.5 * size)) > 0.1 {
                    second
                } else {
                    first
                }
            }
            Pattern::Bands => {
                if within(up / (2.0 * size)) > 0.5 {
                    second
                } else {
                    first
                }
            }
            Pattern::Stones | Pattern::Leaves => {
                let warped = point / size + Vector::repeat(0.7 * noise(point / size));
                let [x, y, z] = [0, 1, 2].map(|axis| cell(warped[axis]));
                first.lerp(&second, hash(x, y, z)) * (0.45 + 1.1 * hash(y, z, x))
            }
            Pattern::Planks => {
                let plank = first.lerp(&second, hash(cell(along / size), 0, 0));
                plank * if within(along / size) < 0.15 { 0.5 } else { 1.05 }
            }
            Pattern::Blocks => {
                let (row, across) =
                    (up * 2.0 / size, along / size + 0.5 * cell(up * 2.0 / size) as f32);
                let is_joint = within(row) < 0.1 || within(across) < 0.05;
                first.lerp(&second, hash(cell(across), cell(row), 0))
                    * if is_joint { 0.7 } else { 1.04 }
            }
            Pattern::Windows => {
                let (across, floor) = (along / size, up / 3.0);
                let (x, y) = ((within(across) - 0.5).abs(), (within(floor) - 0.55).abs());
                match x.max(y) {
                    ..0.24 if x > 0.015 => {
                        Vector::new(0.2, 0.23, 0.27) * (0.4 + hash(cell(across), cell(floor), 1))
                    }
                    ..0.28 => second,
                    _ => first,
                }
            }
        };
        let (coarsest, octaves) = match self.pattern {
            Pattern::Stones => (1.5, 3),
            Pattern::Leaves => (8.0 * size, 3),
            _ => (size, 5),
        };
        mean.lerp(&detail, shown)
            * (1.0 + self.roughness * rough(point, coarsest, octaves, blur)).max(0.1)
    }
}
