"""Processor time and peak memory of each main job, at a usual size and at ten times that.

    python benches/scaling.py target/release/echolith [JOB...]

Needs GNU time, h5py and Pillow. `anomaly` downloads its networks unless they are there.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import h5py  # type: ignore[import-untyped]
import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "examples/data"
ECHOLITH = str(Path(sys.argv[1]).resolve())


def run(arguments: str) -> tuple[float, float]:
    """Seconds and megabytes, on one thread."""
    # GNU time starts it, since a child of this script would inherit the script's peak.
    command = ["/usr/bin/time", "-f", "%U %S %M", "-o", "usage", ECHOLITH, *arguments.split()]
    done = subprocess.run(
        command, env=os.environ | {"RAYON_NUM_THREADS": "1"}, capture_output=True, text=True
    )
    if done.returncode != 0:
        sys.exit(f"{arguments}: {done.stderr}")
    user, system, kibibytes = map(float, Path("usage").read_text().split())
    return user + system, kibibytes * 1024 / 1e6


def line(copies: int) -> str:
    """The sample's 131 traces of 849 samples and five roots, end to end."""
    run(f"convert {DATA / 'roots.h5'} line.rd3 --force")
    Path("line.rd3").write_bytes(Path("line.rd3").read_bytes() * copies)
    return "line.rd3"


def track(copies: int) -> str:
    """The sample's 3 m of track, end to end."""
    with h5py.File(DATA / "track.h5") as short, h5py.File("track.h5", "w") as long:
        long.attrs.update(short.attrs)
        for name in short:
            short.copy(name, long)
            if name.startswith("channel"):
                samples, positions = short[name]["samples"][:], short[name]["positions_m"][:]
                del long[name]["samples"], long[name]["positions_m"]
                long[name]["samples"] = np.tile(samples, (copies, 1))
                long[name]["positions_m"] = np.arange(copies * len(samples)) * positions[1]
    return "track.h5"


def folder_of(lines: int) -> str:
    """Short lines, each with its header."""
    samples = Path(line(1)).read_bytes()[: 849 * 2 * 20]
    Path("lines").mkdir(exist_ok=True)
    for number in range(lines):
        Path(f"lines/{number}.rd3").write_bytes(samples)
        Path(f"lines/{number}.rad").write_bytes(Path("line.rad").read_bytes())
    return "lines"


def model(cells: int) -> str:
    """The sample's model with so many times the cells, and the root of that times the steps."""
    text = (DATA / "roots.in").read_text()
    Path("model.in").write_text(text.replace("0.005", f"{0.005 / cells**0.5:.5f}"))
    return "model.in"


def picture(copies: int) -> str:
    """A simulated scene, side by side."""
    run("detect scenes -n 1 --looks 1 -o scenes")
    scene = np.asarray(Image.open(next(Path("scenes/images").iterdir())))
    Image.fromarray(np.tile(scene, (1, copies))).save("picture.png")
    return "picture.png"


def photograph(megapixels: int) -> str:
    width = round(1333 * megapixels**0.5)
    Image.open(ROOT / "docs/camera.png").resize((width, width * 9 // 16)).save("photograph.png")
    return "photograph.png"


def log(copies: int) -> str:
    """A simulated walk, again and again on one clock."""
    run("uwb simulate -o log.csv --force")
    rows = [row.split(", ") for row in Path("log.csv").read_text().splitlines()]
    scans = [row for row in rows if row[1] == "MrmFullScanInfo" and row[0] != "Timestamp"]
    with Path("log.csv").open("w") as out:
        for number, (_, kind, _, source, _, *rest) in enumerate(scans * copies):
            print(0.033 * number, kind, number, source, 33 * number, *rest, sep=", ", file=out)
    return "log.csv"


JOBS: dict[str, Callable[[int], str]] = {
    "locate": lambda n: f"locate {line(n)}",
    "process": lambda n: f"process {line(40 * n)} --recipe default -o out.h5",
    "convert": lambda n: f"convert {line(40 * n)} out.sgy",
    "convert-folder": lambda n: f"convert {folder_of(200 * n)} out{n}",
    "plot": lambda n: f"plot {line(40 * n)} -o out.png",
    "simulate-traces": lambda n: f"simulate {model(1)} -n {10 * n} -o out.h5",
    "simulate-cells": lambda n: f"simulate {model(n)} -n 10 -o out.h5",
    "detect": lambda n: f"detect run {picture(4 * n)} --json",
    "rail": lambda n: f"rail detect {track(10 * n)} --json",
    "uwb": lambda n: f"uwb watch {log(2 * n)} --json",
    "anomaly-frames": lambda n: f"anomaly {f'{photograph(1)} ' * n} --json",
    "anomaly-pixels": lambda n: f"anomaly {photograph(2 * n)} --json",
    "roots": lambda n: f"roots {f'{line(1)} ' * 2 * n} --spacing 0.3 -o out",
    "slices": lambda n: f"slices {f'{line(4)} ' * 10 * n} --line-spacing 0.1 -o out",
}

for job in sys.argv[2:] or JOBS:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        figures = (run(JOBS[job](factor)) for factor in (1, 10))
        cells = (f"{seconds:6.2f} s {megabytes:5.0f} MB" for seconds, megabytes in figures)
        print(f"{job:16}", *cells, sep="  ", flush=True)
