//! Scenes for radar simulation, and gprMax's files.
//!
//! A [`Scene`] is built in code, read by [`gprmax::read`] or deserialised. [`Scene::plan`] checks
//! it at once, and [`Scene::build`] draws it on the Yee [`Grid`] that a solver takes. Units are SI,
//! and the numerical conventions are those of gprMax 4.
//!
//! ```
//! use echolith_scene::{Axis, BuildOptions, Medium, PEC, Scene, Signal};
//!
//! let scene = Scene::new_2d([1.0, 0.5], 0.005, 10e-9)
//!     .material("asphalt", Medium::dielectric(5.0, 0.001))
//!     .material("clay", Medium::dielectric(12.0, 0.02))
//!     .layers(Axis::Y, 0.4, &[(0.1, "asphalt")], "clay")
//!     .circle([0.5, 0.2], 0.03, PEC)
//!     .waveform("pulse", Signal::ricker(900e6))
//!     .dipole(Axis::Z, [0.1, 0.41, 0.0], "pulse")
//!     .receiver([0.14, 0.41, 0.0])
//!     .steps([0.02, 0.0, 0.0]);
//!
//! let grid = scene.build(&BuildOptions { traces: 38, ..BuildOptions::default() })?;
//! assert_eq!((grid.plan.cells, grid.plan.iterations), ([200, 100, 1], 849));
//! assert_eq!(grid.material_names()[grid.cell_map.at([100, 40, 0]) as usize], "pec");
//! # Ok::<(), echolith_scene::Error>(())
//! ```

mod antenna;
mod axis;
mod builder;
mod error;
pub mod gprmax;
mod grid;
mod located;
mod material;
mod mesh;
mod object;
mod plan;
mod scene;
mod voxelise;
pub mod vtk;
mod waveform;

pub use antenna::{Block, Receiver, Source, SourceKind};
pub use axis::{Axis, Component, Point};
pub use error::Error;
pub use grid::{
    Absorber, Grid, GridReceiver, GridSnapshot, GridSource, GridView, MediumMap, Recordings,
};
pub use located::Located;
pub use material::{
    Blend, DebyePole, EPSILON_0, FREE_SPACE, LIGHT_M_PER_S, MU_0, Material, Medium, Mixture, PEC,
    Peplinski,
};
pub use mesh::Mesh;
pub use object::{Fill, FractalBox, Object, Roughness, Shape, Voxels};
pub use plan::{BuildOptions, Plan};
pub use scene::{GeometryExport, GeometryView, Scene, Snapshot, Time, Verbatim};
pub use waveform::{Pulse, Samples, Signal, Waveform};
