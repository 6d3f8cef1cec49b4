//! What belongs beside a way: plants, buildings, fences, poles and hills.

use super::dice::Dice;
use super::material::{Material, Pattern};
use super::objects::Maker;
use super::solid::Shape;

/// Something that is repeated along the way.
#[derive(Clone, Copy)]
pub enum Row {
    Trees,
    Bushes,
    Houses,
    Wall,
    Fence,
    Poles,
    Bank,
}

impl Row {
    /// Its material, its height, and the distance from one to the next.
    pub fn random(self, dice: &mut Dice) -> (Material, f32, f32) {
        match self {
            Self::Trees => {
                (Material::leaves(dice, 0.17), dice.within(5.0, 14.0), dice.scale(3.5, 16.0))
            }
            Self::Bushes => {
                (Material::leaves(dice, 0.08), dice.scale(0.7, 3.5), dice.scale(1.2, 6.0))
            }
            Self::Houses => (Material::wall(dice), dice.scale(3.0, 15.0), dice.within(8.0, 22.0)),
            Self::Wall => (Material::wall(dice), dice.scale(0.6, 4.0), 5.0),
            Self::Fence => (Material::plain(dice.paint() * 0.8, 0.2), dice.within(0.7, 1.8), 2.5),
            Self::Poles => (
                Material::plain(dice.tint(&[[0.45; 3]]), 0.1),
                dice.within(2.5, 9.0),
                dice.within(12.0, 40.0),
            ),
            Self::Bank => {
                let kind = dice.one_of(&[Material::grass, Material::grass, Material::earth]);
                (kind(dice), dice.scale(0.8, 7.0), 12.0)
            }
        }
    }
}

impl Maker<'_> {
    /// One of a `row`, which reaches outward from the foot on the `side` of -1 or 1.
    pub fn scenery(&mut self, row: Row, (material, height, step): (Material, f32, f32), side: f32) {
        let varied = height * self.dice.within(0.7, 1.3);
        match row {
            Row::Trees => {
                let (bark, out) = (
                    Material::plain([0.27, 0.22, 0.17].into(), 0.5),
                    side * self.dice.within(1.0, 4.0),
                );
                let (thick, lean) = (0.022 * varied, self.dice.about(0.08));
                self.tilted(
                    Shape::Cone(0.5),
                    [out, 0.35 * varied, 0.0],
                    [thick, 0.35 * varied, thick],
                    [0.0, lean],
                    bark,
                );
                self.foliage([out, 0.62 * varied], [0.22 * varied, 0.3 * varied], 9, material);
            }
            Row::Bushes => {
                self.foliage([side * 0.7 * varied, 0.35 * varied], [0.45 * varied; 2], 5, material)
            }
            Row::Houses => self.house(varied, step, side),
            Row::Wall => self.part(
                Shape::Box,
                [0.15 * side, height / 2.0, 0.0],
                [0.15, height / 2.0, 0.51 * step],
                material,
            ),
            Row::Fence => {
                self.part(
                    Shape::Box,
                    [0.0, height / 2.0, 0.0],
                    [0.04, height / 2.0, 0.04],
                    material,
                );
                for level in [0.5, 0.9] {
                    self.part(
                        Shape::Box,
                        [0.0, level * height, 0.0],
                        [0.02, 0.05 / height, 0.51 * step],
                        material,
                    );
                }
            }
            Row::Poles => {
                self.part(
                    Shape::Cone(0.7),
                    [0.0, height / 2.0, 0.0],
                    [0.02 * height, height / 2.0, 0.02 * height],
                    material,
                );
                match height > 5.0 {
                    true => self.part(
                        Shape::Box,
                        [-1.2 * side, 0.9 * height, 0.0],
                        [1.4, 0.04, 0.04],
                        material,
                    ),
                    false => {
                        let sign = Material::coat(self.dice, 1.0);
                        self.part(Shape::Box, [0.0, height, -0.1], [0.3, 0.35, 0.02], sign);
                    }
                }
            }
            Row::Bank => self.part(
                Shape::Ball,
                [2.0 * side * varied, -0.5 * varied, 0.0],
                [2.1 * varied, 1.5 * varied, 16.0],
                material,
            ),
        }
    }

    /// Clumps of leaves about a `centre`; it and the `reach` are across and up.
    pub fn foliage(
        &mut self,
        centre: [f32; 2],
        reach: [f32; 2],
        clumps: usize,
        mut leaves: Material,
    ) {
        leaves.colours[0] *= self.dice.within(0.7, 1.2);
        for _ in 0..clumps {
            let [x, y, z] = [reach[0], reach[1], reach[0]].map(|reach| self.dice.about(reach));
            let half = [(); 3].map(|()| reach[0] * self.dice.within(0.55, 1.0));
            self.part(Shape::Ball, [centre[0] + 0.8 * x, centre[1] + y, z], half, leaves);
        }
    }

    fn house(&mut self, height: f32, step: f32, side: f32) {
        let (mut walls, deep) = (Material::wall(self.dice), self.dice.within(3.0, 6.0));
        if self.dice.chance(0.75) {
            walls.colours[1] = self.dice.tint(&[[0.85; 3], [0.4; 3]]);
            (walls.pattern, walls.size) = (Pattern::Windows, self.dice.within(1.8, 3.5));
        }
        let (out, long) =
            (side * (deep + self.dice.within(0.0, 2.0)), step * self.dice.within(0.35, 0.52));
        self.part(Shape::Box, [out, height / 2.0, 0.0], [deep, height / 2.0, long], walls);
        let tiles = Material::plain(self.dice.tint(&[[0.5, 0.25, 0.18], [0.25; 3]]), 0.2);
        self.part(Shape::Box, [out, height, 0.0], [deep + 0.3, 0.12, long + 0.3], tiles);
        if height > 1.4 * deep && self.dice.chance(0.6) {
            self.tilted(
                Shape::Box,
                [out, height, 0.0],
                [0.7 * deep, 0.7 * deep, long - 0.05],
                [0.0, 0.785],
                tiles,
            );
        }
    }
}
