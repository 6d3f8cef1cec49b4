"""A folder of lines: the plan, pipes and slices, beside what the command gives."""

import json
from pathlib import Path

from driver import run
from playwright.sync_api import expect
from test_line import Serve, Visit


def test_the_plan_leads_to_its_lines(folder: Path, serve: Serve, visit: Visit) -> None:
    tab = visit(serve("site -o out"))
    tab.press("2")
    expect(tab.page.locator("#pipes tbody tr")).to_have_count(3)
    pipes = json.loads(run(folder, "pipes site --json"))
    node = pipes["nodes"][pipes["roots"][1][5]]
    tab.click([node["x_m"], -node["y_m"]], "plan")
    expect(tab.page.locator("#lines [aria-current=true]")).to_contain_text(
        f"line{node['line'] + 1:02}"
    )
    expect(tab.page.locator("tr[aria-selected=true]")).to_contain_text(f"{node['along_m']:.3f}")

    tab.type("#label", "gas")
    tab.press("2")
    expect(tab.page.locator("#pipes")).to_contain_text("gas")
    tab.export("picks")
    tab.export("pipes", "kml")
    run(folder, "pipes site --picks out/picks -o typed --export kml")
    for name in ["pipes.csv", "pipes.kml"]:
        assert (folder / "out" / name).read_bytes() == (folder / "typed" / name).read_bytes()


def test_slices(folder: Path, serve: Serve, visit: Visit) -> None:
    tab = visit(serve("site -o out --velocity 0.1"))
    tab.press("2")
    tab.type("#thickness", "0.2")
    tab.page.check("#show-slices")
    expect(tab.page.locator("#plan")).to_have_attribute("data-drawn", "0")
    first = tab.picture("plan")
    tab.page.focus("#plan")
    tab.press("PageDown", "PageDown", "PageDown", "PageDown", "PageDown")
    expect(tab.page.locator("#slice-title")).to_have_text("1.00 to 1.20 m deep")
    assert tab.picture("plan") != first
    tab.export("slices", "tiff")
    run(folder, "slices site --velocity 0.1 --thickness 0.2 -o typed --export tiff")
    for name in ["slice_05.tif", "volume.vti"]:
        assert (folder / "out/slices" / name).read_bytes() == (folder / "typed" / name).read_bytes()


def test_every_product_is_written(folder: Path, serve: Serve, visit: Visit) -> None:
    tab = visit(serve("site -o out"))
    names = tab.page.locator("[id^=save-]").evaluate_all("all => all.map((one) => one.id.slice(5))")
    assert len(names) == 15
    for name in names:
        told = tab.export(name)
        assert told.startswith("Wrote"), (name, told)
        assert all(
            (folder / "out" / path).exists() for path in told.splitlines()[0][6:].split(", ")
        )


def test_a_file_that_will_not_open_stops_no_other(folder: Path, serve: Serve, visit: Visit) -> None:
    (folder / "bare").mkdir()
    for number in [1, 2, 3]:
        # A matrix keeps no coordinates.
        run(folder, f"convert site/line0{number}.DT1 b.npy")
        run(
            folder, f"convert b.npy bare/b{number}.h5 --sample-interval 0.125 --trace-spacing 0.025"
        )
    name = "<img src=x onerror=alert(1)>.dzt"
    (folder / "bare" / name).write_text("no radar")
    tab = visit(serve("bare"))
    tab.page.locator("#lines").get_by_text(name).click()
    expect(tab.page.locator("#line-problem")).to_contain_text(name)
    assert tab.page.locator("img").count() == 1
    tab.page.get_by_text("b2.h5").click()
    expect(tab.page.locator("#line-problem")).to_be_empty()
    expect(tab.page.locator("#targets tr[aria-selected]")).not_to_have_count(0)

    tab.press("2")
    expect(tab.page.locator("#plan-problem")).to_contain_text("no line has coordinates")
    # Among parallel lines, passing over a file would move those after it.
    tab.type("#spacing", "0.5")
    expect(tab.page.locator("#plan-problem")).to_contain_text(name)
    tab.page.get_by_title(f"{name} is part of the site").uncheck()
    expect(tab.page.locator("#pipes tbody tr")).to_have_count(2)
