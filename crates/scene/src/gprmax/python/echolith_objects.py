"""The objects of gprMax 4's Python interface as commands.

Their own text has the values in the order in which the script named them, so it will not do.
"""

from __future__ import annotations

from typing import Any

FILL = "material_id material_ids averaging tag"
FEED = "polarisation p1 resistance waveform_id start stop"

# The keywords of each command, in the order of its values. A keyword after | changes no field.
KEYWORDS = {
    "material": "er se mr sm id",
    "material_range": "er_lower er_upper sigma_lower sigma_upper mr_lower mr_upper "
    "ro_lower ro_upper id",
    "material_from_database": "database material id",
    "soil_peplinski": "sand_fraction clay_fraction bulk_density sand_density "
    "water_fraction_lower water_fraction_upper id",
    "waveform": "wave_type amp freq id",
    "excitation_file": "filepath kind fill_value",
    "hertzian_dipole": FEED,
    "magnetic_dipole": FEED,
    "transmission_line": f"{FEED} | spectrum_limit",
    "voltage_source": f"{FEED} | id spectrum_limit reference_impedance",
    "rx": "p1 id outputs",
    "rx_array": "p1 p2 dl",
    "time_window": "time iterations",
    "box": f"p1 p2 {FILL}",
    "plate": f"p1 p2 {FILL}",
    "edge": f"p1 p2 {FILL}",
    "sphere": f"p1 r {FILL}",
    "cylinder": f"p1 p2 r {FILL}",
    "triangle": f"p1 p2 p3 thickness {FILL}",
    "cylindrical_sector": f"normal ctr1 ctr2 extent1 extent2 r start end {FILL}",
    "fractal_box": "p1 p2 frac_dim weighting n_materials mixing_model_id id seed averaging",
    "add_surface_roughness": "p1 p2 frac_dim weighting limits fractal_box_id seed",
    "add_surface_water": "p1 p2 depth fractal_box_id",
    "add_grass": "p1 p2 frac_dim limits n_blades fractal_box_id seed",
    "geometry_objects_read": "p1 geofile material_database averaging",
    "geometry_objects_write": "p1 p2 filename",
    "geometry_view": "p1 p2 dl filename output_type",
    "snapshot": "p1 p2 dl time iterations filename | fileext outputs",
    "pml_cells": "thickness x0 y0 z0 xmax ymax zmax",
    "pml_cfs": " ".join(
        f"{value}{part}"
        for value in ("alpha", "kappa", "sigma")
        for part in ("scalingprofile", "scalingdirection", "min", "max")
    ),
}
POLES = {
    "add_dispersion_debye": "er_delta tau",
    "add_dispersion_lorentz": "er_delta omega delta",
    "add_dispersion_drude": "omega alpha",
}


def words(value: object) -> list[str]:
    if isinstance(value, bool):
        return ["y" if value else "n"]
    if hasattr(value, "__iter__") and not isinstance(value, str):
        return [word for part in value for word in words(part)]
    return [str(value)]


def command(thing: Any) -> str:  # noqa: ANN401
    name = thing.hash.lstrip("#")
    given = {key: value for key, value in thing.kwargs.items() if value is not None}
    if "time" in given:
        # A whole number would count time steps.
        given["time"] = float(given["time"])
    if name == "rx" and "outputs" in given:
        given.setdefault("id", "rx")
    if name == "fractal_box" and "averaging" in given:
        given.setdefault("seed", 0)
    if name == "pml_cfs":
        given.setdefault("sigmamax", "None")
    if name in POLES:
        poles = zip(*(given[key] for key in POLES[name].split()))  # noqa: B905
        values = [given["poles"], *poles, given["material_ids"]]
    elif name in KEYWORDS:
        if unknown := given.keys() - KEYWORDS[name].split():
            raise ValueError(f"Echolith cannot read {', '.join(sorted(unknown))} of #{name}")
        values = [given[key] for key in KEYWORDS[name].split("|")[0].split() if key in given]
    elif len(given) > 1:
        raise ValueError(f"Echolith cannot read #{name} from a script; run it with gprMax")
    else:
        values = list(given.values())
    return " ".join([f"#{name}:", *words(values)])


def commands(scene: Any) -> str:  # noqa: ANN401
    if scene.subgrid_objects:
        raise ValueError("Echolith has no subgrids; run this script with gprMax")
    kinds = scene.single_use_objects, scene.grid_objects, scene.geometry_objects
    return "\n".join(map(command, sum(kinds, []) + scene.output_objects))
