"""The functions by which a model of gprMax 3 prints its commands.

Only their names and parameters are gprMax's. `rotate90origin` is a point about which the thing is
turned a quarter anticlockwise, and `dxdy` is the size of a cell.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

__all__ = [
    "Coordinate", "box", "command", "cylinder", "cylindrical_sector", "domain", "dx_dy_dz", "edge",
    "excitation_file", "geometry_objects_read", "geometry_view", "hertzian_dipole",
    "magnetic_dipole", "material", "plate", "rotate90_point", "rx", "rx_steps", "snapshot",
    "sphere", "src_steps", "sys", "time_window", "transmission_line", "triangle", "voltage_source",
    "waveform",
]  # fmt: skip

Pair = Sequence[float]


class Coordinate(NamedTuple):
    x: float
    y: float
    z: float

    def __str__(self) -> str:
        # The six digits of version 3 decide which way a point between two nodes rounds.
        return " ".join(format(value, "g") for value in self)


Corners = tuple[Coordinate, ...]


def command(cmd: str, *parameters: object) -> str:
    words = [str(one) for one in parameters if one is not None]
    print(line := " ".join([f"#{cmd}:", *words]))
    return line


def rotate90_point(x: float, y: float, rotate90origin: Pair = ()) -> tuple[float, float]:
    east, north = rotate90origin[:2]
    return east - (y - north), north + (x - east)


def points(values: Sequence[float], origin: Pair = ()) -> Corners:
    triples = [values[first : first + 3] for first in range(0, len(values), 3)]
    return tuple(
        Coordinate(*(rotate90_point(x, y, origin) if origin else (x, y)), z) for x, y, z in triples
    )


def corners(values: Sequence[float], origin: Pair) -> Corners:
    """A quarter turn puts the lowest corner of a block on its other side in x."""
    first, second = points(values, origin)
    return (first._replace(x=second.x), second._replace(x=first.x)) if origin else (first, second)


def emit(name: str, places: Corners, *rest: object) -> Corners:
    command(name, *places, *rest)
    return places


def on_edge(
    axis: str | None, at: Pair, cell: Pair | None, origin: Pair
) -> tuple[str | None, Coordinate]:
    """The direction and the start of a cell's edge, once it is turned."""
    x, y, z = at
    if origin and axis == "y":
        if cell is None:
            raise ValueError("turning something that points along y needs dxdy")
        y += cell[1]
    turned = {"x": "y", "y": "x"}.get(axis or "", axis)
    return turned if origin else axis, points((x, y, z), origin)[0]


def domain(x: float, y: float, z: float) -> Coordinate:
    return emit("domain", points((x, y, z)))[0]


def dx_dy_dz(x: float, y: float, z: float) -> Coordinate:
    return emit("dx_dy_dz", points((x, y, z)))[0]


def src_steps(dx: float = 0, dy: float = 0, dz: float = 0) -> Coordinate:
    return emit("src_steps", points((dx, dy, dz)))[0]


def rx_steps(dx: float = 0, dy: float = 0, dz: float = 0) -> Coordinate:
    return emit("rx_steps", points((dx, dy, dz)))[0]


def time_window(time_window: float) -> float:
    command("time_window", time_window)
    return time_window


def material(
    permittivity: float, conductivity: float, permeability: float, magconductivity: float, name: str
) -> None:
    command("material", permittivity, conductivity, permeability, magconductivity, name)


def excitation_file(file1: str) -> str:
    command("excitation_file", file1)
    return file1


def waveform(shape: str, amplitude: float, frequency: float, identifier: str) -> str:
    command("waveform", shape, amplitude, frequency, identifier)
    return identifier


def geometry_objects_read(x: float, y: float, z: float, file1: str, file2: str) -> Coordinate:
    return emit("geometry_objects_read", points((x, y, z)), file1, file2)[0]


# fmt: off
def geometry_view(
    xs: float, ys: float, zs: float, xf: float, yf: float, zf: float,
    dx: float, dy: float, dz: float, filename: str, type: str = "n",
) -> Corners:
    return emit("geometry_view", points((xs, ys, zs, xf, yf, zf, dx, dy, dz)), filename, type)


def snapshot(
    xs: float, ys: float, zs: float, xf: float, yf: float, zf: float,
    dx: float, dy: float, dz: float, time: float, filename: str,
) -> Corners:
    return emit("snapshot", points((xs, ys, zs, xf, yf, zf, dx, dy, dz)), time, filename)


def edge(
    xs: float, ys: float, zs: float, xf: float, yf: float, zf: float,
    material: str, rotate90origin: Pair = (),
) -> Corners:
    return emit("edge", corners((xs, ys, zs, xf, yf, zf), rotate90origin), material)


def plate(
    xs: float, ys: float, zs: float, xf: float, yf: float, zf: float,
    material: str, rotate90origin: Pair = (),
) -> Corners:
    return emit("plate", corners((xs, ys, zs, xf, yf, zf), rotate90origin), material)


def box(
    xs: float, ys: float, zs: float, xf: float, yf: float, zf: float,
    material: str, averaging: str = "", rotate90origin: Pair = (),
) -> Corners:
    return emit("box", corners((xs, ys, zs, xf, yf, zf), rotate90origin), material, averaging)


def triangle(
    x1: float, y1: float, z1: float, x2: float, y2: float, z2: float, x3: float, y3: float,
    z3: float, thickness: float, material: str, averaging: str = "", rotate90origin: Pair = (),
) -> Corners:
    vertices = points((x1, y1, z1, x2, y2, z2, x3, y3, z3), rotate90origin)
    return emit("triangle", vertices, thickness, material, averaging)


def cylinder(
    x1: float, y1: float, z1: float, x2: float, y2: float, z2: float,
    radius: float, material: str, averaging: str = "", rotate90origin: Pair = (),
) -> Corners:
    ends = points((x1, y1, z1, x2, y2, z2), rotate90origin)
    return emit("cylinder", ends, radius, material, averaging)


def sphere(
    x: float, y: float, z: float, radius: float, material: str, averaging: str = "",
) -> Coordinate:
    return emit("sphere", points((x, y, z)), radius, material, averaging)[0]


def cylindrical_sector(
    axis: str, ctr1: float, ctr2: float, t1: float, t2: float, radius: float,
    startingangle: float, sweptangle: float, material: str, averaging: str = "",
) -> None:
    shape = axis, ctr1, ctr2, t1, t2, radius, startingangle, sweptangle
    command("cylindrical_sector", *shape, material, averaging)


Source = Callable[..., Coordinate]


def dipole(name: str) -> Source:
    def add(
        polarisation: str, f1: float, f2: float, f3: float, identifier: str,
        t0: float | None = None, t_remove: float | None = None,
        dxdy: Pair | None = None, rotate90origin: Pair = (),
    ) -> Coordinate:
        axis, start = on_edge(polarisation, (f1, f2, f3), dxdy, rotate90origin)
        command(name, axis, start, identifier, t0, t_remove)
        return start
    return add


def feed(name: str) -> Source:
    def add(
        polarisation: str, f1: float, f2: float, f3: float, resistance: float, identifier: str,
        t0: float | None = None, t_remove: float | None = None,
        dxdy: Pair | None = None, rotate90origin: Pair = (),
    ) -> Coordinate:
        axis, start = on_edge(polarisation, (f1, f2, f3), dxdy, rotate90origin)
        command(name, axis, start, resistance, identifier, t0, t_remove)
        return start
    return add


def rx(
    x: float, y: float, z: float, identifier: str | None = None,
    to_save: Sequence[str] | None = None, polarisation: str | None = None,
    dxdy: Pair | None = None, rotate90origin: Pair = (),
) -> Coordinate:
    _, start = on_edge(polarisation, (x, y, z), dxdy, rotate90origin)
    command("rx", start, identifier, *([to_save] if isinstance(to_save, str) else to_save or []))
    return start
# fmt: on


hertzian_dipole, magnetic_dipole = dipole("hertzian_dipole"), dipole("magnetic_dipole")
voltage_source, transmission_line = feed("voltage_source"), feed("transmission_line")
