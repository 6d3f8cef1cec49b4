//! The commands that gprMax knows.

/// Each command whose values Echolith checks, with how to write them.
const USAGE: &[(&str, &str)] = &[
    ("title", "text"),
    ("domain", "x y z"),
    ("domain_mode", "TM|TE|3D"),
    ("dx_dy_dz", "dx dy dz"),
    ("time_window", "seconds-or-iterations"),
    ("time_step_stability_factor", "factor"),
    ("pml_cells", "count, or x0 y0 z0 xmax ymax zmax"),
    ("pml_formulation", "HORIPML|MRIPML"),
    ("pml_cfs", "profile direction min max, for each of alpha, kappa and sigma"),
    ("src_steps", "dx dy dz"),
    ("rx_steps", "dx dy dz"),
    ("output_dir", "path"),
    ("num_threads", "count"),
    ("omp_threads", "count"),
    ("messages", "y|n"),
    ("material", "permittivity conductivity permeability magnetic-loss name"),
    ("material_range", "min max, for each of the four values of a material, then name"),
    ("add_dispersion_debye", "poles, then step and relaxation time per pole, then materials"),
    ("add_dispersion_lorentz", "poles, then step, frequency and damping per pole, then materials"),
    ("add_dispersion_drude", "poles, then frequency and collision rate per pole, then materials"),
    ("soil_peplinski", "sand clay bulk-density particle-density water-min water-max name"),
    ("waveform", "type amplitude frequency name"),
    ("excitation_file", "path [interpolation fill]"),
    ("hertzian_dipole", "axis x y z waveform [start stop]"),
    ("magnetic_dipole", "axis x y z waveform [start stop]"),
    ("voltage_source", "axis x y z resistance waveform [start stop]"),
    ("transmission_line", "axis x y z resistance waveform [start stop]"),
    ("shielded_bowtie", "axis x y z frequency [separation]"),
    ("material_from_database", "database material [name]"),
    ("rx", "x y z [name component...]"),
    ("rx_array", "x0 y0 z0 x1 y1 z1 dx dy dz"),
    ("box", "x0 y0 z0 x1 y1 z1 material [y|n]"),
    ("sphere", "x y z radius material [y|n]"),
    ("cylinder", "x0 y0 z0 x1 y1 z1 radius material [y|n]"),
    ("cylindrical_sector", "axis centre1 centre2 lower upper radius start sweep material [y|n]"),
    ("triangle", "x0 y0 z0 x1 y1 z1 x2 y2 z2 thickness material [y|n]"),
    ("plate", "x0 y0 z0 x1 y1 z1 material, or one for each of its axes"),
    ("edge", "x0 y0 z0 x1 y1 z1 material"),
    ("fractal_box", "x0 y0 z0 x1 y1 z1 dimension wx wy wz bins material name [seed [y|n]]"),
    ("add_surface_roughness", "x0 y0 z0 x1 y1 z1 dimension w1 w2 lower upper box [seed]"),
    ("add_surface_water", "x0 y0 z0 x1 y1 z1 level box"),
    ("add_grass", "x0 y0 z0 x1 y1 z1 dimension lower upper blades box [seed]"),
    ("geometry_objects_read", "x y z hdf5-file materials [y|n]"),
    ("geometry_objects_write", "x0 y0 z0 x1 y1 z1 name"),
    ("geometry_view", "x0 y0 z0 x1 y1 z1 dx dy dz name n|f"),
    ("snapshot", "x0 y0 z0 x1 y1 z1 dx dy dz time-or-iteration name"),
];

/// Shapes that only gprMax draws. Their place among the other objects matters.
pub(super) const FOREIGN_SHAPES: &[&str] =
    &["ellipsoid", "cone", "helix", "thin_wire", "magnetic_edge"];

const FOREIGN: &[&str] = &[
    "material_list",
    "material_crim",
    "material_density",
    "surface_impedance",
    "magnetic_averaging",
    "dispersive_averaging",
    "symmetry_boundary",
    "pml_slab",
    "rational_network",
    "magnetic_frill_source",
    "virtual_waveguide",
    "sar",
    "radiometry",
    "study",
    "array_codebook",
    "taguchi",
    "end_taguchi",
];
const FOREIGN_FAMILIES: &[&str] = &["plane_wave_", "eigenmode_", "network_", "ntff_", "ksir_"];

/// Commands that only version 2 has.
pub(super) const VERSION_2: &[&str] = &[
    "medium",
    "dx_dy",
    "analysis",
    "end_analysis",
    "line_source",
    "tx",
    "tx_steps",
    "media_file",
    "abc_type",
    "geometry_file",
];

/// Commands that may stand only once.
pub(super) const SINGLE: &[&str] = &[
    "title",
    "domain",
    "domain_mode",
    "dx_dy_dz",
    "time_window",
    "time_step_stability_factor",
    "pml_cells",
    "src_steps",
    "rx_steps",
];

/// How to write a command's values; `None` if gprMax has no such command.
pub(super) fn usage(command: &str) -> Option<&'static str> {
    let is_foreign = || {
        FOREIGN.contains(&command)
            || FOREIGN_SHAPES.contains(&command)
            || FOREIGN_FAMILIES.iter().any(|family| command.starts_with(family))
    };
    let known = USAGE.iter().find(|(name, _)| *name == command);
    known.map(|(_, usage)| *usage).or_else(|| is_foreign().then_some("values"))
}

/// The command that a misspelt one most likely meant.
pub(super) fn nearest(unknown: &str) -> Option<&'static str> {
    let unknown = unknown.trim().to_lowercase();
    let distances = USAGE.iter().map(|(name, _)| (edit_distance(&unknown, name), *name));
    distances.min().filter(|(distance, _)| *distance <= 2).map(|(_, name)| name)
}

fn edit_distance(from: &str, to: &str) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for a in from.bytes().take(64) {
        let mut diagonal = row[0];
        row[0] += 1;
        for (index, b) in to.bytes().enumerate() {
            let replaced = diagonal + usize::from(a != b);
            diagonal = row[index + 1];
            row[index + 1] = replaced.min(diagonal + 1).min(row[index] + 1);
        }
    }
    row[to.len()]
}
