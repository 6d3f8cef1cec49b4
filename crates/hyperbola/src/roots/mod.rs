//! Targets on neighbouring lines, placed in space and linked into roots or pipes.
//!
//! ```
//! use echolith_hyperbola::Target;
//! use echolith_hyperbola::roots::{RootMap, Route};
//!
//! // One pipe, which drifts 0.2 m along the lines from each to the next, 0.5 m away.
//! let lines = [0.0, 1.0, 2.0].map(|line| {
//!     let mut target = Target::default();
//!     (target.x_m, target.top_depth_m) = (Some(3.0 + 0.2 * line), Some(0.8));
//!     (Route::Straight { start_m: [0.0, 0.5 * line], heading_deg: 0.0 }, vec![target])
//! });
//! let map = RootMap::new(&lines);
//! assert_eq!(map.roots, [[0, 1, 2]]);
//! assert!((map.nodes[1].crossing_deg.unwrap() - 68.2).abs() < 0.1);
//! ```

mod link;
mod route;

use serde::Serialize;

pub use self::route::Route;
use crate::target::Target;

/// At a flatter crossing than this cosine stands for, the echo is no hyperbola to correct.
const LEAST_COSINE: f64 = 0.5;

/// Where a root crosses a line.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Node {
    /// Its root, from 0; `None` if nothing on the lines beside it continues it.
    pub root: Option<usize>,
    /// The node before it, on an earlier line. That of a branch's first node is on another root.
    pub parent: Option<usize>,
    /// Its line, from 0.
    pub line: usize,
    /// Its position in the line's own coordinates.
    pub along_m: f64,
    /// Its position on the plan.
    pub x_m: f64,
    /// The same.
    pub y_m: f64,
    /// Depth of its top, corrected for an oblique crossing.
    pub top_depth_m: f64,
    /// Depth of its centre; known only with the diameter.
    pub centre_depth_m: Option<f64>,
    /// Its diameter.
    pub diameter_m: Option<f64>,
    /// The standard deviation of that.
    pub diameter_sd_m: Option<f64>,
    /// The angle between root and line, up to 90; known only on a root.
    pub crossing_deg: Option<f64>,
    /// That of its target.
    pub score: f64,
}

/// Nodes, and the roots or pipes that they make.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RootMap {
    /// In order of line.
    pub nodes: Vec<Node>,
    /// The indices of each one's nodes, in order of line.
    pub roots: Vec<Vec<usize>>,
}

impl RootMap {
    /// Links the targets of lines that are given in order across the site, circles from the trunk
    /// outward. Targets with no position or depth are left out.
    pub fn new(lines: &[(Route, Vec<Target>)]) -> Self {
        let (mut nodes, mut cosines) = (Vec::new(), Vec::new());
        for (line, (route, targets)) in lines.iter().enumerate() {
            for target in targets {
                let Some((along_m, top_depth_m)) = target.x_m.zip(target.top_depth_m) else {
                    continue;
                };
                let [x_m, y_m] = route.point_m(along_m);
                // A circle that runs past its start meets the same root again.
                let is_repeat = |node: &Node| {
                    (node.x_m - x_m).hypot(node.y_m - y_m).hypot(node.top_depth_m - top_depth_m)
                        < 0.05
                        && (node.along_m - along_m).abs() > 0.1
                };
                let on_line = nodes.iter().rev().take_while(|node: &&Node| node.line == line);
                if !(x_m + y_m + top_depth_m).is_finite() || on_line.clone().any(is_repeat) {
                    continue;
                }
                let Target { centre_depth_m, diameter_m, diameter_sd_m, score, .. } = *target;
                let (root, parent, crossing_deg) = (None, None, None);
                nodes.push(Node {
                    root,
                    parent,
                    line,
                    along_m,
                    x_m,
                    y_m,
                    top_depth_m,
                    centre_depth_m,
                    diameter_m,
                    diameter_sd_m,
                    crossing_deg,
                    score,
                });
                cosines.push(target.assumed_cosine);
            }
        }
        let routes: Vec<Route> = lines.iter().map(|(route, _)| *route).collect();
        let roots = link::link(&mut nodes, &routes);
        for root in &roots {
            for (place, &index) in root.iter().enumerate() {
                let (before, after) = (
                    &nodes[root[place.saturating_sub(1)]],
                    &nodes[root[(place + 1).min(root.len() - 1)]],
                );
                let (east, north) = (after.x_m - before.x_m, after.y_m - before.y_m);
                let node = &mut nodes[index];
                let [along_east, along_north] = routes[node.line].direction(node.along_m);
                let cosine =
                    ((east * along_north - north * along_east).abs() / east.hypot(north)).min(1.0);
                node.crossing_deg = Some(cosine.asin().to_degrees());
                // An oblique crossing stretches the hyperbola, and a speed fitted to it is too high.
                let factor =
                    cosines[index].map_or(1.0, |assumed| cosine.max(LEAST_COSINE) / assumed);
                node.centre_depth_m =
                    node.centre_depth_m.map(|depth_m| depth_m + (factor - 1.0) * node.top_depth_m);
                node.top_depth_m *= factor;
            }
        }
        Self { nodes, roots }
    }
}
