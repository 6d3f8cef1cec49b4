//! The camera, and what each of its rays meets first.

use nalgebra::Rotation3;

use super::Vector;
use super::ground::Ground;
use super::solid::Solid;
use crate::Bounds;

const NEAREST_M: f32 = 0.05;

#[derive(Clone, Copy)]
pub struct View {
    pub origin: Vector,
    pub turn: Rotation3<f32>,
    /// In rows and in columns.
    pub focal: [f32; 2],
    pub size: [usize; 2],
}

#[derive(Clone, Copy)]
pub struct Hit<'a> {
    /// Infinite for the sky.
    pub depth: f32,
    /// `None` for the ground and the sky.
    pub solid: Option<&'a Solid>,
}

impl View {
    pub fn moved(&self, ground: &Ground, travelled_m: f32) -> Self {
        let origin = ground.place(self.origin.x, travelled_m) + Vector::y() * self.origin.y;
        Self { origin, turn: ground.heading(travelled_m) * self.turn, ..*self }
    }

    pub fn with_size(&self, size: [usize; 2]) -> Self {
        let focal =
            [0, 1].map(|axis| self.focal[axis] * size[axis] as f32 / self.size[axis] as f32);
        Self { focal, size, ..*self }
    }

    /// It goes one metre along the camera's axis.
    pub fn ray(&self, pixel: [usize; 2]) -> Vector {
        let [down, right] = [0, 1].map(|axis| {
            (pixel[axis] as f32 + 0.5 - self.size[axis] as f32 / 2.0) / self.focal[axis]
        });
        self.turn * Vector::new(right, -down, 1.0)
    }

    /// The ground that a pixel shows, and its depth, which is negative above the horizon.
    pub fn ground_at(&self, pixel: [usize; 2]) -> (Vector, f32) {
        let ray = self.ray(pixel);
        let depth = -self.origin.y / ray.y;
        (self.origin + ray * depth, depth)
    }

    /// The pixels that may show a solid, and its least depth.
    fn cover(&self, solid: &Solid) -> Option<(Bounds, f32)> {
        let corners = solid.corners().map(|corner| self.turn.inverse() * (corner - self.origin));
        let edges =
            (0..8).flat_map(|index| [1, 2, 4].map(|bit| (corners[index], corners[index ^ bit])));
        let seen = edges.filter(|(from, _)| from.z > NEAREST_M).flat_map(|(from, to)| {
            [
                from,
                if to.z > NEAREST_M {
                    to
                } else {
                    from.lerp(&to, (from.z - NEAREST_M) / (from.z - to.z))
                },
            ]
        });
        let bounds = Bounds::around(seen.map(|point| {
            let place = |axis: usize, offset: f32| {
                let at = self.size[axis] as f32 / 2.0 + self.focal[axis] * offset / point.z;
                (at as usize).min(self.size[axis] - 1)
            };
            [place(0, -point.y), place(1, point.x)]
        }))?;
        Some((bounds, corners.iter().map(|corner| corner.z).fold(f32::MAX, f32::min)))
    }

    /// Row by row.
    pub fn cast<'a>(&self, solids: &'a [Solid]) -> Vec<Hit<'a>> {
        let rays: Vec<Vector> =
            Bounds::whole(self.size).pixels().map(|pixel| self.ray(pixel)).collect();
        let to_ground =
            |ray: &Vector| if ray.y < -1e-4 { -self.origin.y / ray.y } else { f32::INFINITY };
        let mut hits: Vec<Hit> =
            rays.iter().map(|ray| Hit { depth: to_ground(ray), solid: None }).collect();
        let mut covers: Vec<_> =
            solids.iter().filter_map(|solid| Some((solid, self.cover(solid)?))).collect();
        covers.sort_by(|a, b| a.1.1.total_cmp(&b.1.1));
        for (solid, (bounds, least)) in covers {
            for y in bounds.y0..bounds.y1 {
                for at in y * self.size[1] + bounds.x0..y * self.size[1] + bounds.x1 {
                    if least < hits[at].depth
                        && let Some(depth) = solid.meet(self.origin, rays[at])
                        && depth < hits[at].depth
                    {
                        hits[at] = Hit { depth, solid: Some(solid) };
                    }
                }
            }
        }
        hits
    }
}
