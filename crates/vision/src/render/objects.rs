//! People, animals, vehicles and lost things, built of a few solids.

use nalgebra::Rotation3;

use super::Vector;
use super::dice::Dice;
use super::material::Material;
use super::solid::{Role, Shape, Solid};

/// Adds solids in the frame of one object, whose foot is the origin.
pub struct Maker<'a> {
    pub dice: &'a mut Dice,
    pub solids: &'a mut Vec<Solid>,
    pub foot: Vector,
    pub turn: Rotation3<f32>,
    /// The metres in one unit of the parts.
    pub scale: f32,
    pub role: Role,
}

impl Maker<'_> {
    /// `half` is half its size.
    pub fn part(&mut self, shape: Shape, centre: [f32; 3], half: [f32; 3], material: Material) {
        self.tilted(shape, centre, half, [0.0; 2], material);
    }

    /// The same, turned about x and about z.
    pub fn tilted(
        &mut self,
        shape: Shape,
        centre: [f32; 3],
        half: [f32; 3],
        [x, z]: [f32; 2],
        material: Material,
    ) {
        let centre = self.foot + self.turn * Vector::from(centre) * self.scale;
        let turn = self.turn * Rotation3::from_euler_angles(x, 0.0, z);
        self.solids.push(Solid::new(
            shape,
            centre,
            Vector::from(half) * self.scale,
            turn,
            material,
            self.role,
        ));
    }

    fn coat(&mut self) -> Material {
        Material::coat(self.dice, self.scale)
    }

    /// Something that may well be `scale` metres high.
    pub fn anything(&mut self) {
        let kinds: &[fn(&mut Self)] = match self.scale {
            ..0.7 => &[Self::lump, Self::lump, Self::heap, Self::heap, Self::cone, Self::animal],
            ..1.4 => {
                &[Self::lump, Self::heap, Self::cone, Self::animal, Self::animal, Self::person]
            }
            _ => {
                &[Self::person, Self::person, Self::animal, Self::animal, Self::vehicle, Self::heap]
            }
        };
        self.dice.one_of(kinds)(self);
    }

    pub fn person(&mut self) {
        let (top, trousers, stride) = (self.coat(), self.coat(), self.dice.about(0.3));
        let skin = Material::plain(self.dice.tint(&[[0.8, 0.6, 0.5], [0.45, 0.3, 0.22]]), 0.05);
        let hair = Material::plain(self.dice.tint(&[[0.15, 0.1, 0.08], [0.4, 0.3, 0.2]]), 0.2);
        for side in [-1.0, 1.0] {
            let swing = side * stride;
            self.tilted(
                Shape::Cone(1.5),
                [0.055 * side, 0.25, -0.25 * swing],
                [0.035, 0.26, 0.038],
                [swing, 0.0],
                trousers,
            );
            self.part(
                Shape::Ball,
                [0.055 * side, 0.02, 0.02 - 0.5 * swing],
                [0.035, 0.03, 0.07],
                hair,
            );
            self.tilted(
                Shape::Ball,
                [0.135 * side, 0.65, 0.1 * swing],
                [0.033, 0.18, 0.035],
                [-swing, 0.15 * side],
                top,
            );
            self.part(Shape::Ball, [0.16 * side, 0.46, 0.27 * swing], [0.022, 0.035, 0.022], skin);
        }
        self.part(Shape::Cone(1.1), [0.0, 0.63, 0.0], [0.105, 0.16, 0.07], top);
        self.part(Shape::Ball, [0.0, 0.79, 0.0], [0.13, 0.06, 0.078], top);
        self.part(Shape::Ball, [0.0, 0.92, 0.01], [0.05, 0.075, 0.055], skin);
        self.part(Shape::Ball, [0.0, 0.95, -0.01], [0.055, 0.055, 0.06], hair);
    }

    fn animal(&mut self) {
        let (fur, legs, long) =
            (self.coat(), self.dice.within(0.2, 0.5), self.dice.within(0.35, 0.6));
        let (girth, raised) = (self.dice.within(0.15, 0.25), self.dice.within(-0.25, 0.3));
        let back = legs + 0.7 * girth;
        self.part(Shape::Ball, [0.0, back, 0.0], [0.85 * girth, girth, long], fur);
        for end in [-0.6 * long, 0.6 * long] {
            self.part(Shape::Ball, [0.0, back + 0.02, end], [0.8 * girth, girth, girth], fur);
            for side in [-0.45 * girth, 0.45 * girth] {
                let swing = self.dice.about(0.25);
                self.tilted(
                    Shape::Cone(2.2),
                    [side, back / 2.0, end],
                    [0.028, back / 2.0, 0.03],
                    [swing, 0.0],
                    fur,
                );
            }
        }
        let head = back + raised + 0.05;
        self.tilted(
            Shape::Ball,
            [0.0, back + raised / 2.0, long],
            [0.08, 0.11, 0.24],
            [-3.0 * raised, 0.0],
            fur,
        );
        self.tilted(Shape::Ball, [0.0, head, long + 0.2], [0.07, 0.08, 0.16], [0.6, 0.0], fur);
        for side in [-1.0, 1.0] {
            self.tilted(
                Shape::Ball,
                [0.07 * side, head + 0.11, long + 0.12],
                [0.025, 0.06, 0.015],
                [0.0, -0.5 * side],
                fur,
            );
        }
        self.tilted(
            Shape::Ball,
            [0.0, back - 0.08, -long - 0.05],
            [0.02, 0.18, 0.025],
            [0.3, 0.0],
            fur,
        );
    }

    pub fn vehicle(&mut self) {
        let paint = Material::plain(self.dice.paint(), 0.08);
        let [glass, tyre, lamp] = [[0.13, 0.16, 0.19], [0.06; 3], [0.75, 0.15, 0.1]]
            .map(|colour| Material::plain(colour.into(), 0.3));
        let (long, cabin) = (self.dice.within(1.1, 1.5), self.dice.within(0.45, 0.9));
        self.part(Shape::Box, [0.0, 0.38, 0.0], [0.55, 0.22, long], paint);
        self.part(Shape::Ball, [0.0, 0.55, 0.0], [0.57, 0.17, long * 1.05], paint);
        self.part(Shape::Box, [0.0, 0.76, -0.1], [0.47, 0.17, cabin * long], glass);
        self.part(Shape::Box, [0.0, 0.95, -0.1], [0.48, 0.03, cabin * long], paint);
        self.part(
            Shape::Box,
            [0.0, 0.36, 0.0],
            [0.16, 0.04, long + 0.02],
            Material::plain(Vector::repeat(0.9), 0.3),
        );
        for side in [-1.0, 1.0] {
            self.part(Shape::Box, [0.43 * side, 0.5, 0.0], [0.1, 0.045, long + 0.02], lamp);
            for end in [-1.0, 0.0, 1.0] {
                self.part(
                    Shape::Box,
                    [0.46 * side, 0.76, end * cabin * long - 0.1],
                    [0.03, 0.18, 0.04],
                    paint,
                );
            }
            for end in [-0.62 * long, 0.62 * long] {
                self.tilted(
                    Shape::Cone(1.0),
                    [0.49 * side, 0.21, end],
                    [0.21, 0.08, 0.21],
                    [0.0, 1.57],
                    tyre,
                );
            }
        }
    }

    /// It lies across the way, with its twigs in the air.
    pub fn branch(&mut self, leaves: Material) {
        let bark = Material::plain(self.dice.tint(&[[0.27, 0.22, 0.17], [0.5, 0.45, 0.38]]), 0.5);
        let (thick, is_in_leaf) = (self.dice.scale(0.06, 0.25), self.dice.chance(0.6));
        self.tilted(
            Shape::Cone(0.5),
            [0.0, 0.15 + thick, 0.0],
            [thick, 1.5, thick],
            [0.0, -1.5],
            bark,
        );
        for _ in 0..3 + self.dice.below(6) {
            let (along, lean, long) = (
                self.dice.within(-0.8, 1.3),
                self.dice.within(-0.3, 1.2),
                self.dice.within(0.2, 0.45),
            );
            let reach =
                |share: f32| [along + share * long * lean.sin(), 0.2 + share * long * lean.cos()];
            let [x, y] = reach(1.0);
            self.tilted(Shape::Cone(0.4), [x, y, 0.0], [0.04, long, 0.04], [0.0, -lean], bark);
            if is_in_leaf {
                self.foliage(reach(1.6), [0.2; 2], 3, leaves);
            }
        }
    }

    fn cone(&mut self) {
        let material = self.coat();
        self.part(Shape::Cone(0.15), [0.0, 0.5, 0.0], [0.22, 0.5, 0.22], material);
        self.part(Shape::Box, [0.0, 0.03, 0.0], [0.3, 0.03, 0.3], material);
    }

    /// A crate, a ball, a barrel or a log.
    fn lump(&mut self) {
        let (material, shape) =
            (self.coat(), self.dice.one_of(&[Shape::Box, Shape::Ball, Shape::Cone(1.0)]));
        let [wide, long] = [(); 2].map(|()| self.dice.scale(0.25, 1.0));
        match self.dice.chance(0.25) {
            true => self.tilted(
                shape,
                [0.0, 0.35, 0.0],
                [0.35, 2.0 * wide, 0.35],
                [0.0, 1.57],
                material,
            ),
            false => self.part(shape, [0.0, 0.48, 0.0], [wide, 0.5, long], material),
        }
    }

    /// A rock, a sack, a toy or a load.
    fn heap(&mut self) {
        let (mut material, is_mixed) = (self.coat(), self.dice.chance(0.5));
        for _ in 0..3 + self.dice.below(7) {
            if is_mixed && self.dice.chance(0.4) {
                material = self.coat();
            }
            let shape = self.dice.one_of(&[Shape::Box, Shape::Ball, Shape::Ball, Shape::Cone(0.8)]);
            let half = [(); 3].map(|()| self.dice.within(0.1, 0.38));
            let centre = [self.dice.about(0.4), self.dice.within(0.1, 0.65), self.dice.about(0.4)];
            let tilt = [self.dice.about(1.0), self.dice.about(1.0)];
            self.tilted(shape, centre, half, tilt, material);
        }
    }
}
