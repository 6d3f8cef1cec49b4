"""The antennas of an installed gprMax 4, called as those of version 3 were."""

from __future__ import annotations

import importlib
from collections.abc import Callable

import echolith_commands as commands
import echolith_objects

__all__ = [
    "antenna_like_GSSI_400",
    "antenna_like_GSSI_1500",
    "antenna_like_GSSI_2000",
    "antenna_like_MALA_1200",
]

# How many numbers of a shape's command are its points.
COORDINATES = {"box": 6, "plate": 6, "edge": 6, "cylinder": 6, "triangle": 9, "sphere": 3}


def print_turned(line: str, cell: float, origin: commands.Pair) -> None:
    name, _, rest = line[1:].partition(":")
    words = rest.split()
    if count := COORDINATES.get(name):
        place = commands.corners if name in ("box", "plate", "edge") else commands.points
        commands.emit(name, place([float(word) for word in words[:count]], origin), *words[count:])
    elif name in ("voltage_source", "transmission_line"):
        at = [float(word) for word in words[1:4]]
        commands.command(name, *commands.on_edge(words[0], at, (cell, cell), origin), *words[4:])
    elif name == "rx":
        at = [float(word) for word in words[:3]]
        axis, start = commands.on_edge(words[4][1], at, (cell, cell), origin)
        commands.command(name, start, words[3], f"E{axis}")
    else:
        print(line)


def antenna(maker: str, frequency: int, default_cell: float) -> Callable[..., None]:
    def add(
        x: float,
        y: float,
        z: float,
        resolution: float = default_cell,
        rotate90: bool = False,
        **settings: object,
    ) -> None:
        library = importlib.import_module(f"gprMax.toolboxes.GPRAntennaModels.{maker}")
        build = getattr(library, f"antenna_like_{maker}_{frequency}")
        for line in map(echolith_objects.command, build(x, y, z, resolution, **settings)):
            if rotate90:
                print_turned(line, resolution, (x, y))
            else:
                print(line)

    return add


antenna_like_GSSI_400 = antenna("GSSI", 400, 0.002)
antenna_like_GSSI_1500 = antenna("GSSI", 1500, 0.001)
antenna_like_GSSI_2000 = antenna("GSSI", 2000, 0.001)
antenna_like_MALA_1200 = antenna("MALA", 1200, 0.001)
