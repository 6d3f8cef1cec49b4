//! Two minimisers of smooth convex functions, both started at 0.

use std::collections::VecDeque;

use super::{add_scaled, dot, largest};

const MAX_STEPS: usize = 100;

pub(super) trait Objective {
    fn dimension(&self) -> usize;

    /// The value and the gradient at `point`.
    fn evaluate(&mut self, point: &[f64]) -> (f64, Vec<f64>);

    /// The Hessian at the point last evaluated, times `direction`.
    fn curvature(&self, direction: &[f64]) -> Vec<f64>;
}

struct Place {
    point: Vec<f64>,
    value: f64,
    gradient: Vec<f64>,
}

impl Place {
    fn at(objective: &mut impl Objective, point: Vec<f64>) -> Self {
        let (value, gradient) = objective.evaluate(&point);
        Self { point, value, gradient }
    }

    /// Halves a step along `direction` until the value falls enough; `None` if it never does.
    fn advance(&self, objective: &mut impl Objective, direction: &[f64]) -> Option<Self> {
        let slope = dot(&self.gradient, direction);
        (0..40).map(|halvings| 0.5_f64.powi(halvings)).find_map(|length| {
            let mut point = self.point.clone();
            add_scaled(&mut point, length, direction);
            let next = Self::at(objective, point);
            (next.value < self.value + 1e-4 * length * slope).then_some(next)
        })
    }
}

/// Stops when no part of the gradient exceeds `tolerance`.
pub(super) fn lbfgs(objective: &mut impl Objective, tolerance: f64) -> Vec<f64> {
    const MEMORY: usize = 10;
    let mut here = Place::at(objective, vec![0.0; objective.dimension()]);
    // Each step, the change of the gradient over it, and their product; newest first.
    let mut memory: VecDeque<(Vec<f64>, Vec<f64>, f64)> = VecDeque::new();
    for _ in 0..MAX_STEPS {
        if largest(&here.gradient) <= tolerance {
            break;
        }
        let mut direction: Vec<f64> = here.gradient.iter().map(|slope| -slope).collect();
        let mut shares = Vec::new();
        for (step, change, product) in &memory {
            let share = dot(step, &direction) / product;
            add_scaled(&mut direction, -share, change);
            shares.push(share);
        }
        let scale = match memory.front() {
            Some((_, change, product)) => product / dot(change, change),
            None => dot(&direction, &direction).sqrt().recip(),
        };
        direction.iter_mut().for_each(|part| *part *= scale);
        for ((step, change, product), share) in memory.iter().zip(shares).rev() {
            let correction = share - dot(change, &direction) / product;
            add_scaled(&mut direction, correction, step);
        }
        let Some(next) = here.advance(objective, &direction) else { break };
        let (mut step, mut change) = (next.point.clone(), next.gradient.clone());
        add_scaled(&mut step, -1.0, &here.point);
        add_scaled(&mut change, -1.0, &here.gradient);
        let product = dot(&step, &change);
        if product > 0.0 {
            memory.push_front((step, change, product));
            memory.truncate(MEMORY);
        }
        here = next;
    }
    here.point
}

/// Stops when no part of the gradient exceeds `tolerance`.
pub(super) fn newton_cg(objective: &mut impl Objective, tolerance: f64) -> Vec<f64> {
    let mut here = Place::at(objective, vec![0.0; objective.dimension()]);
    for _ in 0..MAX_STEPS {
        if largest(&here.gradient) <= tolerance {
            break;
        }
        let direction = newton_direction(objective, &here.gradient);
        let Some(next) = here.advance(objective, &direction) else { break };
        here = next;
    }
    here.point
}

/// Solves for the Newton step, more exactly as the gradient shrinks.
fn newton_direction(objective: &impl Objective, gradient: &[f64]) -> Vec<f64> {
    let mut solution = vec![0.0; gradient.len()];
    let mut residual: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut direction = residual.clone();
    let mut error = dot(&residual, &residual);
    let enough = error * error.sqrt().min(0.1);
    for _ in 0..200 {
        let bent = objective.curvature(&direction);
        let curvature = dot(&direction, &bent);
        if error <= enough || curvature <= 0.0 {
            break;
        }
        add_scaled(&mut solution, error / curvature, &direction);
        add_scaled(&mut residual, -error / curvature, &bent);
        let before = std::mem::replace(&mut error, dot(&residual, &residual));
        for (part, residual) in direction.iter_mut().zip(&residual) {
            *part = residual + error / before * *part;
        }
    }
    solution
}
