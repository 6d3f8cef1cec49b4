//! Railways.

use super::{LENGTH_M, Material, Role, Row, Shape, Site, Strip, Vector, View};

impl Site {
    /// One track about `middle`. Returns half the width of its ballast.
    fn lay_track(&mut self, middle: f32, gauge: f32, ballast: Material) -> f32 {
        let dice = &mut self.dice;
        let half_width = gauge * dice.within(0.95, 1.5);
        let sleeper = Material::plain(
            dice.tint(&[[0.66, 0.64, 0.6], [0.3, 0.24, 0.2], [0.5, 0.46, 0.42]]),
            0.2,
        );
        let (spacing, worn) = (dice.within(0.55, 0.75), dice.one_of(&[0.0, 0.0, 0.3, 0.5]));
        let rust = Material::plain(
            dice.tint(&[[0.33, 0.21, 0.16], [0.42, 0.27, 0.22], [0.2, 0.18, 0.17]]),
            0.2,
        );
        let head = if dice.chance(0.6) {
            Material::plain(dice.tint(&[[0.75, 0.76, 0.8]]), 0.05)
        } else {
            rust
        };
        self.ground.strips.extend([
            Strip { ragged: 0.3, ..Strip::new(middle, 2.0 * half_width, ballast) },
            Strip {
                dashes: [0.24, spacing],
                worn,
                ragged: 0.05,
                ..Strip::new(middle, 1.7 * gauge, sleeper)
            },
        ]);
        let high = dice.within(0.07, 0.15);
        for rail in [middle - gauge / 2.0 - 0.035, middle + gauge / 2.0 + 0.035] {
            self.ground.strips.push(Strip::new(rail, 0.15, rust));
            for step in 0..(LENGTH_M / 2.0) as usize {
                let mut maker = self.at(rail, 3.0 * step as f32, Role::Low);
                maker.part(Shape::Box, [0.0; 3], [0.034, high, 1.52], rust);
                maker.part(Shape::Box, [0.0, high, 0.0], [0.028, 0.004, 1.52], head);
            }
            for step in 0..40 {
                let mut maker = self.at(rail, spacing * step as f32 + 0.12, Role::Low);
                maker.part(Shape::Box, [0.0; 3], [0.13, 0.035, 0.04], rust);
            }
        }
        half_width
    }

    fn weeds(&mut self, reach: f32) {
        let (leaves, grass) =
            (Material::leaves(&mut self.dice, 0.022), Material::grass(&mut self.dice));
        let worn = self.dice.within(0.55, 0.9);
        self.ground.strips.push(Strip { worn, ..Strip::new(0.0, 2.0 * reach, grass) });
        for _ in 0..self.dice.scale(5.0, 160.0) as usize {
            let (across, along, size) =
                (self.dice.about(reach), self.dice.scale(1.5, 35.0), self.dice.scale(0.04, 0.15));
            self.at(across, along, Role::Low).foliage([0.0, size / 2.0], [size; 2], 3, leaves);
        }
    }

    /// A road across the track, or the end of the ballast.
    fn crossing(&mut self) {
        let material = self.dice.one_of(&[Material::asphalt, Material::paving, Material::wall])(
            &mut self.dice,
        );
        let (start, long) = (self.dice.scale(4.0, 40.0), self.dice.within(1.5, 6.0));
        let high = self.dice.within(0.05, 0.15);
        self.at(0.0, start + long, Role::Low).part(
            Shape::Box,
            [0.0; 3],
            [25.0, high, long],
            material,
        );
    }

    pub(super) fn track(&mut self, size: [usize; 2]) -> View {
        use Row::*;
        let is_on_foot = self.dice.chance(0.4);
        let gauge = if is_on_foot { self.dice.one_of(&[0.76, 1.0, 1.435]) } else { 1.435 };
        self.ground.set_gauge(gauge);
        self.ground.bend /= 2.5;
        let ballast = Material::ballast(&mut self.dice);
        let bed = self.lay_track(0.0, gauge, ballast);
        for side in [-1.0, 1.0] {
            let mut edge = side * bed;
            for other in 1..=if is_on_foot { 0 } else { self.dice.one_of(&[0, 0, 1, 1, 2]) } {
                let middle = side * 4.2 * other as f32;
                self.verge(edge, 3.0, ballast, 0.0);
                edge = middle + side * self.lay_track(middle, gauge, ballast);
            }
            let beside = self.dice.one_of(&[
                Material::grass,
                Material::grass,
                Material::asphalt,
                Material::paving,
            ]);
            let (material, width, inner) =
                (beside(&mut self.dice), self.dice.scale(0.4, 4.0), edge);
            let platform = if self.dice.chance(0.15) { self.dice.within(0.3, 0.9) } else { 0.0 };
            if platform > 0.0 {
                let paving = Material::paving(&mut self.dice);
                edge = self.terrace(edge, width + 2.0, platform, paving);
            } else {
                edge = self.verge(edge, width, material, 0.1);
            }
            for _ in 0..self.dice.one_of(&[0, 0, 1, 3]) {
                let (across, along) = (
                    self.dice.within(inner + 0.5 * side, edge + 0.5 * side),
                    self.dice.scale(5.0, 60.0),
                );
                let mut maker = self.object(across, along, 1.75, 3.2);
                maker.foot += Vector::y() * platform;
                maker.person();
            }
            self.rows(
                edge,
                &[Trees, Trees, Bushes, Bushes, Bushes, Poles, Poles, Fence, Wall, Bank, Houses],
                4,
            );
        }
        if self.dice.chance(if is_on_foot { 0.7 } else { 0.3 }) {
            self.weeds(bed);
        }
        if self.dice.chance(0.2) {
            self.crossing();
        }
        let (height, field, horizon) = match is_on_foot {
            true => (
                self.dice.within(1.1, 1.8),
                self.dice.scale(18.0, 70.0),
                self.dice.within(-0.05, 0.45),
            ),
            false => (
                self.dice.within(1.8, 3.6),
                self.dice.scale(12.0, 80.0),
                self.dice.within(0.15, 0.6),
            ),
        };
        let (across, yaw) = (self.dice.about(0.4 * gauge), self.dice.about(0.15));
        self.view(size, [across, height], field, horizon, yaw)
    }

    pub(super) fn tunnel(&mut self, size: [usize; 2]) -> View {
        self.ground.set_gauge(1.435);
        self.ground.base = Material::ballast(&mut self.dice);
        self.lay_track(0.0, 1.435, self.ground.base);
        let rock = Material { roughness: 0.9, size: 1.2, ..Material::earth(&mut self.dice) };
        for step in 0..60 {
            let (wide, high) = (self.dice.within(2.6, 3.4), self.dice.within(4.2, 5.0));
            let mut maker = self.at(0.0, 3.0 * step as f32, Role::Scenery);
            maker.part(Shape::Box, [0.0, high + 1.0, 0.0], [6.0, 1.0, 1.6], rock);
            for side in [-1.0, 1.0] {
                maker.part(Shape::Box, [side * (wide + 1.0), 3.0, 0.0], [1.0, 3.0, 1.6], rock);
            }
        }
        self.view(size, [0.0, 2.2], 70.0, 0.5, 0.0)
    }
}
