#![doc = include_str!("../README.md")]
//!
//! A [`Scene`] is built in code, read by [`gprmax::open`] or deserialised. [`Scene::plan`] checks
//! it at once, and [`Scene::build`] draws it on the Yee [`Grid`] that a solver takes. Units are SI,
//! and the numerical conventions are those of gprMax 4.

mod absorber;
mod antenna;
mod axis;
mod bowtie;
mod builder;
mod error;
pub mod gprmax;
mod grid;
mod line;
mod located;
mod material;
mod mesh;
mod object;
mod plan;
mod scene;
mod series;
mod shift;
mod voxelise;
pub mod vtk;
mod waveform;

pub use absorber::{AbsorberTerm, Grading, StretchFactor, Stretching};
pub use antenna::{Block, Receiver, Source, SourceKind};
pub use axis::{Axis, Component, Point};
pub use bowtie::Bowtie;
pub use error::{Error, Result};
pub use grid::{
    Absorber, Grid, GridReceiver, GridSnapshot, GridSource, GridView, MediumMap, Recordings,
};
pub use line::FeedLine;
pub use located::Located;
pub use material::{
    Blend, DebyePole, DrudePole, EPSILON_0, FREE_SPACE, LIGHT_M_PER_S, LorentzPole, MU_0, Material,
    Medium, Mixture, PEC, Peplinski,
};
pub use mesh::Mesh;
pub use object::{Cover, CoverKind, Fill, FractalBox, Object, Roughness, Shape, Voxels};
pub use plan::{BuildOptions, Plan};
pub use scene::{GeometryExport, GeometryView, Scene, Snapshot, Time, Verbatim};
pub use waveform::{Pulse, Samples, Signal, Waveform};
