//! Masks on the grid of the maps, which can be drawn again at the picture's own size.

use std::cell::OnceCell;

use ndarray::Array2;

use super::Maps;
use crate::picture::resized;
use crate::{Bounds, Embedding, Mask, Picture, Proposal, Sam};

/// Half of the side that SAM was trained at, for a fifth of the time. The closer view gives back
/// the detail where it is needed.
const SIDE: usize = 512;

pub struct Outline {
    pub cells: Mask,
    /// How far its maker trusts it, from 0 to 1.
    pub quality: f32,
    /// SAM's, and the cells that they cover.
    logits: Option<(Array2<f32>, Bounds)>,
}

impl Outline {
    pub fn of_cells(cells: Mask) -> Self {
        Self { cells, quality: 0.8, logits: None }
    }

    /// Specks are dropped from it, since they would widen its box.
    fn of_proposal(Proposal { logits, quality }: Proposal, view: Bounds) -> Option<Self> {
        let parts = Mask::parts_of(resized(logits.view(), view.dim()).mapv(|logit| logit > 0.0));
        let largest = parts.iter().map(Mask::area).max()?;
        let kept = parts.iter().filter(|part| 5 * part.area() >= largest).flat_map(Mask::pixels);
        let cells =
            Mask::from_pixels(&Vec::from_iter(kept.map(|[y, x]| [view.y0 + y, view.x0 + x])))?;
        Some(Self { cells, quality, logits: Some((logits, view)) })
    }

    /// On a picture of this `size`.
    pub fn drawn(&self, grid: [usize; 2], size: [usize; 2]) -> Option<Mask> {
        let Some((logits, view)) = &self.logits else { return self.cells.enlarged(grid, size) };
        let (view, around) =
            (view.scaled(grid, size), self.cells.bounds().grown(1, grid).scaled(grid, size));
        let logits = resized(logits.view(), view.dim());
        let inside =
            around.shared(&view).pixels().filter(|[y, x]| logits[[y - view.y0, x - view.x0]] > 0.0);
        Mask::from_pixels(&inside.collect::<Vec<_>>())
    }
}

/// SAM on one picture. It looks at the whole, or at the closer view, when a seed first needs it.
pub struct Segmenter<'a> {
    sam: &'a Sam,
    picture: &'a Picture,
    grid: [usize; 2],
    whole: OnceCell<Embedding>,
    closer: Option<(Bounds, OnceCell<Embedding>)>,
}

impl<'a> Segmenter<'a> {
    pub fn new(sam: &'a Sam, picture: &'a Picture, maps: &Maps) -> Self {
        let closer = maps.closer.map(|view| (view, OnceCell::new()));
        Self { sam, picture, grid: maps.dim(), whole: OnceCell::new(), closer }
    }

    /// SAM's readings of a `seed`, whose object is thought to fill the cells `rough`.
    pub(super) fn outlines(&self, seed: [usize; 2], rough: Bounds) -> Vec<Outline> {
        let room = rough.grown(rough.area().isqrt() / 4, self.grid);
        let (view, embedding) = match &self.closer {
            Some((view, embedding))
                if view.shared(&room) == room && 12 * rough.area() < view.area() =>
            {
                (*view, embedding)
            }
            _ => (Bounds::whole(self.grid), &self.whole),
        };
        let part = view.scaled(self.grid, self.picture.dim());
        let embedding = embedding.get_or_init(|| self.sam.embed_part(self.picture, part, SIDE));
        let point = [(seed[1] - view.x0, 1), (seed[0] - view.y0, 0)]
            .map(|(at, axis)| (at as f32 + 0.5) / view.dim()[axis] as f32);
        let proposals = self.sam.propose(embedding, point).into_iter();
        proposals.filter_map(|proposal| Outline::of_proposal(proposal, view)).collect()
    }
}
