//! Roads and streets.

use super::{Material, Row, Site, Strip, Vector, View};

impl Site {
    fn carriageway(&mut self, half_width: f32, is_paved: bool, marked: f32) {
        let dice = &mut self.dice;
        (self.ground.half_width, self.ground.wear) = (half_width, dice.within(0.1, 1.2));
        let surface = match is_paved {
            true if dice.chance(0.12) => Material::paving(dice),
            true => Material::asphalt(dice),
            false => Material::earth(dice),
        };
        let ragged = if is_paved { dice.within(0.0, 0.2) } else { 0.5 };
        self.ground.strips.push(Strip { ragged, ..Strip::new(0.0, 2.0 * half_width, surface) });
        if !is_paved || !dice.chance(marked) {
            return;
        }
        let paint = Material::plain(dice.tint(&[[0.9; 3], [0.9; 3], [0.85, 0.75, 0.3]]), 0.1);
        let (lanes, worn) = ((half_width / 1.7).round().max(1.0), dice.one_of(&[0.0, 0.1, 0.3]));
        for line in 0..=lanes as usize {
            let is_edge = line == 0 || line == lanes as usize;
            let dashes =
                if is_edge { [1.0; 2] } else { dice.one_of(&[[3.0, 9.0], [1.5, 3.0], [1.0; 2]]) };
            let middle = (half_width - 0.25) * (2.0 * line as f32 / lanes - 1.0);
            self.ground.strips.push(Strip { dashes, worn, ..Strip::new(middle, 0.14, paint) });
        }
        if dice.chance(0.3) {
            let (start, middle) = (dice.within(4.0, 25.0), dice.about(half_width / 2.0));
            let (along, width) = (start..start + dice.scale(0.4, 4.0), dice.scale(0.3, half_width));
            self.ground.strips.push(Strip { along, worn, ..Strip::new(middle, width, paint) });
        }
    }

    pub(super) fn road(&mut self, size: [usize; 2]) -> View {
        use Row::*;
        let (half_width, is_paved) = (self.dice.scale(1.6, 7.0), self.dice.chance(0.8));
        self.carriageway(half_width, is_paved, 0.45);
        for side in [-half_width, half_width] {
            let shoulder = self.dice.one_of(&[
                Material::grass,
                Material::grass,
                Material::earth,
                Material::ballast,
            ]);
            let (material, width) = (shoulder(&mut self.dice), self.dice.scale(0.2, 3.0));
            let edge = self.verge(side, width, material, 0.3);
            self.rows(
                edge,
                &[Trees, Trees, Trees, Bushes, Bushes, Bushes, Bank, Wall, Fence, Poles, Houses],
                4,
            );
        }
        let stand = [self.dice.about(0.7 * half_width), self.dice.within(1.1, 2.2)];
        let (field, horizon) = (self.dice.scale(14.0, 80.0), self.dice.within(0.05, 0.6));
        let yaw = self.dice.one_of(&[0.15, 0.15, 0.3, 0.9]) * self.dice.about(1.0);
        self.view(size, stand, field, horizon, yaw)
    }

    pub(super) fn street(&mut self, size: [usize; 2]) -> View {
        use Row::*;
        let half_width = self.dice.scale(2.0, 8.0);
        self.carriageway(half_width, true, 0.6);
        for side in [-half_width, half_width] {
            let pavement = self.dice.one_of(&[
                Material::paving,
                Material::paving,
                Material::asphalt,
                Material::grass,
            ]);
            let (material, width) = (pavement(&mut self.dice), self.dice.scale(0.6, 6.0));
            let edge = self.terrace(side, width, 0.12, material);
            self.rows(side * 1.1, &[Poles, Poles, Trees, Fence], 1);
            self.rows(edge, &[Houses, Houses, Houses, Wall, Wall, Bushes, Trees, Trees], 4);
            let (parked, kerb) =
                (self.dice.one_of(&[0.0, 0.0, 0.3, 0.8]), side + self.dice.about(0.9));
            for place in 1..14 {
                let along = 5.7 * place as f32;
                if self.dice.chance(parked) {
                    let height = self.dice.one_of(&[1.4, 1.5, 1.6, 2.1]);
                    self.object(kerb, along, height, 0.05).vehicle();
                } else if self.dice.chance(0.06) {
                    let mut maker = self.object((side + edge) / 2.0, along, 1.75, 3.2);
                    maker.foot += Vector::y() * 0.12;
                    maker.person();
                }
            }
        }
        let stand = [self.dice.about(half_width - 1.7), self.dice.within(1.3, 2.0)];
        let (field, horizon) = (self.dice.within(50.0, 92.0), self.dice.within(0.36, 0.58));
        let yaw = self.dice.one_of(&[0.05, 0.05, 0.15, 0.9]) * self.dice.about(1.0);
        self.view(size, stand, field, horizon, yaw)
    }
}
