"""Looking at one line, processing it and correcting it, beside what the command gives."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from driver import Server, Tab, run, targets
from playwright.sync_api import expect

Serve = Callable[[str], Server]
Visit = Callable[..., Tab]

ROOTS = "roots.h5 --travel-time-only"


def apex(target: dict) -> list[float]:
    return [target["trace"], target["time_ns"]]


def test_looking(folder: Path, serve: Serve, visit: Visit) -> None:
    tab = visit(serve("site/line03.DT1"))
    target = targets(folder, "site/line03.DT1")[-1]
    run(folder, "process site/line03.DT1 --recipe default -o clean.npy")
    samples = np.load(folder / "clean.npy").squeeze()
    whole = tab.picture()

    tab.page.mouse.move(*tab.pixel(apex(target)))
    for _ in range(3):
        tab.page.mouse.wheel(0, -200)
    tab.press(".", ".", "ArrowLeft")
    tab.page.mouse.move(*tab.pixel(apex(target)))
    expect(tab.page.locator("#readout")).to_contain_text(f"Trace {target['trace']} ")
    readout = tab.page.inner_text("#readout")
    depth_m, amplitude, east_m = (
        float(re.search(rf"{name} (\S+)", readout)[1]) for name in ["Depth", "Amplitude", "E"]
    )
    assert abs(depth_m - target["top_depth_m"]) < 0.01
    assert abs(east_m - target["easting_m"]) < 0.03
    assert np.isclose(samples[target["trace"]], amplitude, rtol=1e-3).any()

    tab.page.mouse.move(0, 0)
    pictures = [tab.picture()]
    tab.press("0")
    assert tab.picture() == whole
    for control, value in [("#contrast", "12"), ("#gain", "20")]:
        tab.page.fill(control, value)
        pictures.append(tab.picture())
    tab.page.select_option("#colormap", "seismic")
    pictures.append(tab.picture())
    tab.page.click("#compare")
    assert len({whole, *pictures, tab.picture()}) == 6
    assert not (folder / "site/line03.DT1.view").exists()


def test_the_recipe_is_the_one_that_process_runs(folder: Path, serve: Serve, visit: Visit) -> None:
    tab = visit(serve("site/line03.DT1 -o out"))
    before = tab.picture()
    tab.type("#step-1-high_mhz", "0,5")
    expect(tab.page.locator("#recipe-problem")).to_contain_text("decimals take a point")
    tab.type("#step-1-high_mhz", "700")
    tab.page.select_option("#add-step", "time_zero")
    for index in [4, 3, 2]:
        tab.page.click(f"#up-{index}")
    tab.page.uncheck("#on-4")
    tab.page.select_option("#add-step", "reverse")
    assert tab.picture() != before

    # The targets follow the line's new axes.
    target = targets(folder, "site/line03.DT1")[-1]
    zero_ns = float(tab.page.get_attribute("#step-1-time_ns", "placeholder"))
    tab.click([320 - target["trace"], target["time_ns"] - zero_ns])
    expect(tab.page.locator("tr[aria-selected=true]")).to_contain_text(f"{target['x_m']:.3f}")

    tab.export("recipe")
    tab.page.locator("#format-processed").evaluate("list => list.value = 'npy'")
    tab.export("processed")
    steps = "dewow time_zero bandpass:high_mhz=700 background reverse".replace(" ", " --step ")
    run(folder, f"process site/line03.DT1 --step {steps} -o typed.npy")
    run(folder, "process site/line03.DT1 --recipe out/recipe.toml -o saved.npy")
    for name in ["saved.npy", "out/processed/line03_DT1.npy"]:
        assert np.array_equal(np.load(folder / name), np.load(folder / "typed.npy"))


def test_corrections_are_those_of_picks(folder: Path, serve: Serve, visit: Visit) -> None:
    tab, found = visit(serve(f"{ROOTS} -o out")), targets(folder, ROOTS)
    assert [float(row[1]) for row in tab.rows()] == [round(one["x_m"], 3) for one in found]

    for target in found[1:4]:
        tab.click(apex(target))
        tab.press("Delete")
    tab.press("a")
    tab.click([found[1]["trace"] + 2, found[1]["time_ns"] + 0.4])
    assert abs(float(tab.rows()[1][1]) - found[1]["x_m"]) < 0.002
    tab.type("#label", "=<b>oak</b>, old")
    tab.press("s")
    tab.drag(apex(found[1]), [found[3]["trace"] - 2, found[3]["time_ns"] + 0.3])
    moved = tab.rows()
    assert (len(moved), moved[1][-1]) == (3, "=<b>oak</b>, old")
    assert abs(float(moved[1][1]) - found[3]["x_m"]) < 0.002
    tab.press("Control+z")
    assert abs(float(tab.rows()[1][1]) - found[1]["x_m"]) < 0.002
    tab.press("Control+Shift+z")
    assert tab.rows() == moved

    tab.export("picks")
    tab.export("targets", "dxf", "html")
    run(folder, f"locate {ROOTS} --picks out/picks -o typed --export dxf,html")
    for ending in ["csv", "json", "png"]:
        ours, typed = (folder / name / f"roots.h5.targets.{ending}" for name in ["out", "typed"])
        assert ours.read_bytes() == typed.read_bytes(), ending
    assert "oak" in (folder / "out/roots.h5.targets.dxf").read_text()

    # A table that was changed by hand is replaced only when the user says so.
    (folder / "out/picks/roots.h5.targets.csv").write_text("x_m,time_ns\n1,5\n")
    assert "would be lost" in tab.export("picks")
    tab.page.click("#open-export")
    tab.page.click("#exported button")
    expect(tab.page.locator("#exported")).to_contain_text("Wrote")
    assert len(targets(folder, f"{ROOTS} --picks out/picks")) == 3


def test_the_threshold_works_on_a_corrected_line(folder: Path, serve: Serve, visit: Visit) -> None:
    tab = visit(serve("site/line10.DT1"))
    counts = {
        score: len(targets(folder, f"site/line10.DT1 --min-score {score}"))
        for score in ["0.05", "0.95"]
    }
    assert counts["0.05"] > counts["0.95"] > 0
    tab.page.fill("#threshold", "0.95")
    expect(tab.page.locator("#count")).to_have_text(str(counts["0.95"]))
    tab.page.focus("#radargram")
    tab.press("j", "Delete")
    tab.page.fill("#threshold", "0.05")
    expect(tab.page.locator("#count")).to_have_text(str(counts["0.05"] - 1))
    tab.page.click("#reset")
    expect(tab.page.locator("#count")).to_have_text(str(counts["0.05"]))


def test_the_velocity_is_dragged_or_comes_from_a_known_depth(
    folder: Path, serve: Serve, visit: Visit
) -> None:
    tab, line = visit(serve("site -o out")), "site/line01.DT1"
    report = json.loads(run(folder, f"locate {line} --json"))
    target = report["targets"][-1]
    # The limb is read off the samples, a metre from the pipe. The ground has 0.1 m/ns.
    run(folder, f"process {line} --step background --step envelope -o envelope.npy")
    envelope = np.load(folder / "envelope.npy").squeeze()
    top, limb = (180 + envelope[target["trace"] - aside, 180:].argmax() for aside in [0, 40])
    tab.press("v")
    tab.drag(apex(target), [target["trace"] - 40, target["time_ns"] + 0.125 * (limb - top)])
    velocity = tab.page.input_value("#velocity")
    assert abs(float(velocity) - 0.1) < 0.003
    given = targets(folder, f"{line} --velocity {velocity}")[-1]
    assert abs(float(tab.rows()[-1][2].split()[0]) - given["top_depth_m"]) < 0.001

    tab.click(apex(target))
    tab.type("#known-depth", "40")
    expect(tab.page.locator("#notice")).not_to_be_empty()
    assert tab.page.input_value("#velocity") == velocity
    tab.type("#known-depth", "0,8")
    known = json.loads(run(folder, f"locate {line} --known-depth {target['x_m']},0.8 --json"))
    assert float(tab.page.input_value("#velocity")) == known["velocity_m_per_ns"]
    assert tab.rows()[-1][2].startswith("0.80")
    tab.press("]")
    assert float(tab.page.input_value("#velocity")) == known["velocity_m_per_ns"]
    expect(tab.page.locator("#basis")).to_contain_text("comes from a known depth")


def test_the_label_set_holds_the_hyperbolas(folder: Path, serve: Serve, visit: Visit) -> None:
    tab = visit(serve(f"{ROOTS} -o out"))
    tab.press("j", "Delete")
    tab.export("labels")
    assert len((folder / "out/labels/labels/roots.h5-000.txt").read_text().splitlines()) == 4
    # Each box holds an apex that the shipped detector finds in the picture.
    assert json.loads(run(folder, "detect eval out/labels --apex --json"))["recall"] == 1
