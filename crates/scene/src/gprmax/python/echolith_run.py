"""Runs a model's code for each trace, and records the commands that it prints.

python echolith_run.py JOB.json RECORDS.json
"""

from __future__ import annotations

import contextlib
import importlib
import io
import json
import math
import sys
import traceback
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import echolith_objects

EPSILON_0 = 8.8541878188e-12
MU_0 = 1.25663706127e-6
CONSTANTS = {"c": 299792458.0, "e0": EPSILON_0, "m0": MU_0, "z0": math.sqrt(MU_0 / EPSILON_0)}

# The modules of gprMax 3 that models import, and the module here that has their contents.
VERSION_3 = {
    "gprMax": None,
    "gprMax.constants": None,
    "gprMax.input_cmd_funcs": "echolith_commands",
    "user_libs": None,
    "user_libs.antennas": "echolith_antennas",
    "user_libs.antennas.GSSI": "echolith_antennas",
    "user_libs.antennas.MALA": "echolith_antennas",
}


class Version3:
    """The last finder that Python asks, so whatever is installed comes first."""

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if name in VERSION_3 else None

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if source := VERSION_3[module.__name__]:
            contents = vars(importlib.import_module(source))
            vars(module).update({key: contents[key] for key in contents["__all__"]})
        elif module.__name__ == "gprMax.constants":
            vars(module).update(CONSTANTS)


def printed_by(code: CodeType, variables: dict[str, Any]) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, variables)
    return printed.getvalue()


def run_blocks(codes: list[CodeType], model: Path, traces: int) -> Iterator[list[str]]:
    for trace in range(1, traces + 1):
        variables = {
            **CONSTANTS,
            "current_model_run": trace,
            "number_model_runs": traces,
            "inputfile": str(model),
            "input_directory": str(model.parent),
        }
        yield [printed_by(code, variables) for code in codes]


class Ran(BaseException):
    """Ends a script at its call of `gprMax.run`, after which it would look for the traces."""


def run_script(code: CodeType, model: Path) -> Iterator[list[str]]:
    asked: list[Any] = []

    def run(scenes: list[Any] | None = None, *_: object, n: int = 1, **__: object) -> None:
        if not scenes:
            raise ValueError("gprMax.run has no scenes; simulate its input file instead")
        asked.extend(scenes[min(trace, len(scenes) - 1)] for trace in range(n))
        raise Ran

    vars(importlib.import_module("gprMax"))["run"] = run
    sys.argv = [str(model)]
    with contextlib.suppress(Ran):
        printed_by(code, {"__name__": "__main__", "__file__": str(model)})
    return ([echolith_objects.commands(scene)] for scene in asked)


def failure(error: BaseException, blocks: list[dict[str, Any]]) -> dict[str, Any]:
    """The last line of the model that was running, and the cause."""
    places = [(blocks[0]["file"], max(blocks[0]["skipped"], 1))]
    places += [(one.filename, one.lineno) for one in traceback.extract_tb(error.__traceback__)]
    cause = str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename, error.lineno))
        cause = error.msg
    if "gprMax" in cause and not hasattr(sys.modules.get("gprMax"), "__file__"):
        cause += f"; this needs gprMax in {sys.executable}: pip install gprmax"
    files = {block["file"] for block in blocks}
    file, line = [place for place in places if place[0] in files and place[1]][-1]
    return {"file": file, "line": line, "cause": f"{type(error).__name__}: {cause}"}


def run_job(job: dict[str, Any], record: Callable[[dict[str, Any]], None]) -> None:
    model, blocks = Path(job["model"]).resolve(), job["blocks"]
    sys.path[1:1] = [str(model.parent), ""]
    finder: Any = Version3()
    sys.meta_path.append(finder)
    try:
        codes = [
            compile("\n" * one["skipped"] + one["code"], one["file"], "exec") for one in blocks
        ]
        is_script, traces = job["is_script"], job["traces"]
        for run in run_script(codes[0], model) if is_script else run_blocks(codes, model, traces):
            record({"printed": run})
    except (Exception, SystemExit) as error:
        record({"failed": failure(error, blocks)})


if __name__ == "__main__":
    with open(sys.argv[2], "w") as records:
        run_job(
            json.loads(Path(sys.argv[1]).read_text()),
            lambda record: print(json.dumps(record), file=records),
        )
