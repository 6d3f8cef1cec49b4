use std::fmt::{self, Write};
use std::path::PathBuf;

use echolith_core::output::Destination;
use echolith_hyperbola::roots::Node;
use echolith_plot::{Chart, Series};

use super::RootReport;
use crate::Result;
use echolith_locate::support::{csv_table, save_all};

/// The fields of a node, spelled out so that a map with none still gets its header.
const COLUMNS: [&str; 13] = [
    "node",
    "root",
    "parent",
    "line",
    "along_m",
    "x_m",
    "y_m",
    "top_depth_m",
    "centre_depth_m",
    "diameter_m",
    "diameter_sd_m",
    "crossing_deg",
    "score",
];

impl RootReport {
    /// The nodes as CSV with a header row. Unknown values are empty.
    pub fn csv(&self) -> String {
        csv_table(COLUMNS, self.map.nodes.iter().enumerate())
    }

    /// The nodes and links as legacy VTK polygons, with z up. A node with no diameter lies
    /// at its top and has a diameter of 0, and one on no root has the root -1.
    pub fn vtk(&self) -> String {
        fmt::from_fn(|out| self.write_vtk(out)).to_string()
    }

    fn write_vtk(&self, out: &mut impl Write) -> fmt::Result {
        let (nodes, count) = (&self.map.nodes, self.map.nodes.len());
        writeln!(
            out,
            "# vtk DataFile Version 3.0\nEcholith root map\nASCII\nDATASET POLYDATA\nPOINTS {count} double"
        )?;
        for node in nodes {
            writeln!(
                out,
                "{} {} {}",
                node.x_m,
                node.y_m,
                -node.centre_depth_m.unwrap_or(node.top_depth_m)
            )?;
        }
        writeln!(out, "VERTICES {count} {}", 2 * count)?;
        (0..count).try_for_each(|index| writeln!(out, "1 {index}"))?;
        let paths: Vec<Vec<usize>> =
            self.map.roots.iter().map(|root| self.path(root).collect()).collect();
        writeln!(
            out,
            "LINES {} {}",
            paths.len(),
            paths.iter().map(|path| path.len() + 1).sum::<usize>()
        )?;
        for path in paths {
            writeln!(
                out,
                "{} {}",
                path.len(),
                Vec::from_iter(path.iter().map(usize::to_string)).join(" ")
            )?;
        }
        writeln!(out, "POINT_DATA {count}\nFIELD nodes 2\ndiameter_m 1 {count} double")?;
        nodes.iter().try_for_each(|node| writeln!(out, "{}", node.diameter_m.unwrap_or(0.0)))?;
        writeln!(out, "root 1 {count} int")?;
        nodes
            .iter()
            .try_for_each(|node| writeln!(out, "{}", node.root.map_or(-1, |root| root as i64)))
    }

    /// The lines and the roots from above.
    pub fn plan(&self) -> Chart {
        const STEPS: u32 = 120;
        let nodes = &self.map.nodes;
        let place = |node: &Node| [node.x_m, node.y_m];
        let broken = |runs: &mut dyn Iterator<Item = Vec<[f64; 2]>>| {
            runs.flat_map(|run| run.into_iter().chain([[f64::NAN; 2]])).collect()
        };
        let mut lines = self.routes.iter().map(|(route, [first_m, last_m])| {
            (0..=STEPS)
                .map(|step| {
                    route.point_m(first_m + (last_m - first_m) * f64::from(step) / f64::from(STEPS))
                })
                .collect()
        });
        let mut roots = self
            .map
            .roots
            .iter()
            .map(|root| self.path(root).map(|index| place(&nodes[index])).collect());
        let mut series = vec![
            Series::line("Scan lines", broken(&mut lines)),
            Series::line("Roots", broken(&mut roots)),
        ];
        let classes = [
            ("Under 2 cm", 0.0..0.02),
            ("2 to 4 cm", 0.02..0.04),
            ("4 to 8 cm", 0.04..0.08),
            ("Over 8 cm", 0.08..f64::MAX),
            ("Not sized", -2.0..0.0),
        ];
        for (name, diameters_m) in classes {
            let dots: Vec<_> = nodes
                .iter()
                .filter(|node| diameters_m.contains(&node.diameter_m.unwrap_or(-1.0)))
                .map(place)
                .collect();
            series.extend((!dots.is_empty()).then(|| Series::dots(name, dots)));
        }
        let title = format!("Plan: {} roots, {} nodes", self.map.roots.len(), nodes.len());
        Chart { title, is_to_scale: true, ..Chart::around(["x (m)", "y (m)"], series) }
    }

    /// Writes `roots.csv`, `roots.vtk` and `roots.png` into `folder`, and returns their paths. If one
    /// cannot be written, none is.
    pub fn save(&self, folder: impl Into<Destination>) -> Result<Vec<PathBuf>> {
        let files = [
            ("roots.csv", self.csv().into()),
            ("roots.vtk", self.vtk().into()),
            ("roots.png", self.plan().png((1200, 900))?),
        ];
        save_all(&folder.into(), &self.sources, files)
    }

    /// A root's nodes, from the one that it branches off.
    fn path<'a>(&self, root: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
        self.map.nodes[root[0]].parent.into_iter().chain(root.iter().copied())
    }
}
