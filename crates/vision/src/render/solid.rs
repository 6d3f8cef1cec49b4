//! Boxes, ellipsoids and cones, and where a ray meets them.

use nalgebra::{Matrix3, Rotation3};

use super::Vector;
use super::dice::noise;
use super::material::{Material, Pattern};

/// Each reaches from -1 to 1 along its own axes.
#[derive(Clone, Copy)]
pub enum Shape {
    Box,
    Ball,
    /// Upright, with this radius at its top.
    Cone(f32),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Scenery,
    /// Rails, sleepers and weeds, which are part of the way.
    Low,
    Object {
        number: usize,
        is_obstacle: bool,
    },
}

pub struct Solid {
    shape: Shape,
    centre: Vector,
    to_world: Matrix3<f32>,
    to_own: Matrix3<f32>,
    pub material: Material,
    pub role: Role,
}

impl Solid {
    /// `half` is half its size along its own axes.
    pub fn new(
        shape: Shape,
        centre: Vector,
        half: Vector,
        turn: Rotation3<f32>,
        material: Material,
        role: Role,
    ) -> Self {
        let to_own = Matrix3::from_diagonal(&half.map(f32::recip)) * turn.inverse();
        Self {
            shape,
            centre,
            to_world: turn * Matrix3::from_diagonal(&half),
            to_own,
            material,
            role,
        }
    }

    /// Those of the box around it. Corners that share an edge differ in one bit of their index.
    pub fn corners(&self) -> [Vector; 8] {
        let sign = |index: usize, axis: usize| (index >> axis & 1) as f32 * 2.0 - 1.0;
        std::array::from_fn(|index| {
            self.centre + self.to_world * Vector::from_fn(|axis, _| sign(index, axis))
        })
    }

    /// In units of the ray's length.
    pub fn meet(&self, origin: Vector, ray: Vector) -> Option<f32> {
        let (o, d) = (self.to_own * (origin - self.centre), self.to_own * ray);
        let slab = |axis: usize| {
            let (a, b) = ((-1.0 - o[axis]) / d[axis], (1.0 - o[axis]) / d[axis]);
            [a.min(b), a.max(b)]
        };
        let both = |a: [f32; 2], b: [f32; 2]| [a[0].max(b[0]), a[1].min(b[1])];
        // About the nearest point, since a far and small solid would lose its digits.
        let (nearest, length) = (-o.dot(&d) / d.norm_squared(), d.norm());
        let p = o + d * nearest;
        let [enter, leave] = match self.shape {
            Shape::Box => both(both(slab(0), slab(1)), slab(2)),
            Shape::Ball => {
                let half_chord = (1.0 - p.norm_squared()).sqrt();
                if self.material.pattern == Pattern::Leaves {
                    return self.meet_leaves(origin, ray, nearest, half_chord, length);
                }
                [nearest - half_chord / length, nearest + half_chord / length]
            }
            Shape::Cone(top) => {
                let slope = (top - 1.0) / 2.0;
                let (radius, growth) = (1.0 + slope * (p.y + 1.0), slope * d.y);
                let a = d.x * d.x + d.z * d.z - growth * growth;
                let b = p.x * d.x + p.z * d.z - radius * growth;
                let root = (b * b - a * (p.x * p.x + p.z * p.z - radius * radius)).sqrt();
                if root.is_nan() || a <= 0.0 {
                    return None;
                }
                both([nearest - (b + root) / a, nearest + (root - b) / a], slab(1))
            }
        };
        (enter > 0.0 && enter <= leave).then_some(enter)
    }

    /// Leaves fill a ball loosely, and thin out at its rim.
    fn meet_leaves(
        &self,
        origin: Vector,
        ray: Vector,
        nearest: f32,
        half_chord: f32,
        length: f32,
    ) -> Option<f32> {
        let depths = [1.0, 0.6].map(|share| nearest - share * half_chord / length);
        depths.into_iter().filter(|&depth| depth > 0.0).find(|&depth| {
            let point = (origin + ray * depth) / self.material.size;
            0.6 * noise(point / 4.0) + 0.5 * noise(point) > 0.75 - 1.2 * half_chord
        })
    }

    pub fn normal(&self, point: Vector) -> Vector {
        let p = self.to_own * (point - self.centre);
        let own = match self.shape {
            Shape::Box => Vector::ith(p.iamax(), p[p.iamax()]),
            Shape::Ball => p,
            Shape::Cone(_) if p.y.abs() > 0.999 => Vector::y() * p.y,
            Shape::Cone(top) => Vector::new(p.x, p.x.hypot(p.z) * (1.0 - top) / 2.0, p.z),
        };
        self.to_own.tr_mul(&own).try_normalize(0.0).unwrap_or(Vector::y())
    }
}
