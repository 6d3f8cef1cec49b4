"""Run one model through Echolith and through gprMax, on two threads each.

Usage: simulate.py ECHOLITH MODEL.in TRACES. gprMax builds its geometry once and is not charged for
merging its traces.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time


def measure(command: list[str], folder: str) -> tuple[str, dict[str, float]]:
    """Return what a command prints, with its wall time and peak memory."""
    threads = {"OMP_NUM_THREADS": "2", "RAYON_NUM_THREADS": "2"}
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | threads, stdout=log, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        if status != 0:
            sys.exit(f"{command} failed:\n{log.read()}")
        return log.read(), {"process_s": seconds, "peak_mb": usage.ru_maxrss * 1024 / 1e6}


def main() -> None:
    echolith, model, traces = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(model, f"{folder}/model.in")
        command = [echolith, "simulate", "model.in", "-n", traces, "-o", "ours.h5", "--json"]
        command += ["--run-python", "--python", sys.executable]
        runs = sorted(
            (measure(command, folder) for _ in range(3)), key=lambda run: run[1]["process_s"]
        )
        printed, ours = runs[1]
        ours["solver_s"] = json.loads(printed)["seconds"]

        command = [
            sys.executable,
            "-m",
            "gprMax",
            "model.in",
            "-n",
            traces,
            "--geometry-fixed",
            "--hide-progress-bars",
        ]
        printed, theirs = measure(command, folder)
        solves = re.findall(r"Time taken: (?:(\d+) minutes?\D+)?([\d.]+) seconds", printed)
        if len(solves) != int(traces):
            sys.exit(f"gprMax's solver times were not found in:\n{printed}")
        theirs["solver_s"] = sum(60 * int(minutes or 0) + float(rest) for minutes, rest in solves)
    json.dump({"echolith": ours, "gprmax": theirs}, sys.stdout)


if __name__ == "__main__":
    main()
