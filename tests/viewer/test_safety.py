"""Edits that last, work that can be cancelled, and who may ask."""

import http.client
import json
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from driver import Server, run
from playwright.sync_api import expect
from test_line import ROOTS, Serve, Visit


def send(server: Server, path: str, call: dict | None = None, **headers: str) -> tuple[int, bytes]:
    connection = http.client.HTTPConnection(urlsplit(server.address).netloc)
    connection.request("POST" if call else "GET", path, call and json.dumps(call), headers)
    response = connection.getresponse()
    return response.status, response.read()


def test_edits_survive_a_reload_and_a_kill(serve: Serve, visit: Visit) -> None:
    server = serve(ROOTS)
    tab = visit(server)
    tab.press("j", "Delete", "j", "l")
    tab.page.keyboard.type("ash")
    tab.press("Enter")
    rows = tab.rows()
    assert (len(rows), rows[0][-1]) == (4, "ash")
    tab.page.reload()
    tab.settle()
    assert tab.rows() == rows
    server.kill()
    expect(tab.page.locator("#notice")).to_contain_text("The viewer has stopped")
    assert visit(serve(ROOTS)).rows() == rows


def test_two_tabs_overwrite_nothing(serve: Serve, visit: Visit) -> None:
    server = serve(ROOTS)
    first, second = visit(server), visit(server)
    # The second hears nothing of the first until it has made its own change.
    held = []
    second.page.route(
        "**/api",
        lambda route: (
            held.append(route) if '"state"' in route.request.post_data else route.continue_()
        ),
    )
    first.press("j", "Delete")
    second.press("j", "j", "Delete")
    expect(second.page.locator("#notice")).to_contain_text("changed in another tab")
    for route in held:
        route.continue_()
    second.page.unroute("**/api")
    expect(second.page.locator("#count")).to_have_text("4")
    assert second.rows() == first.rows()


def test_a_long_line_is_sent_in_parts_and_its_search_is_cancelled(
    folder: Path, serve: Serve, visit: Visit
) -> None:
    run(folder, "convert site/line10.DT1 short.npy")
    np.save(folder / "long.npy", np.tile(np.load(folder / "short.npy").squeeze(), (400, 1)))
    server = serve("long.npy --sample-interval 0.1 --trace-spacing 0.025")
    tab = visit(server, settles=False)
    search = tab.page.locator(".task", has_text="Locating")
    expect(search.locator("progress[value]")).to_be_visible()
    search.get_by_text("Cancel").click()
    expect(tab.page.locator("#targets-problem")).to_contain_text("Locating was cancelled")
    tab.settle()
    for _ in range(100):
        if send(server, f"{urlsplit(server.address).path}api", {"ask": "progress"})[1] == b"{}":
            break
        tab.page.wait_for_timeout(100)
    else:
        raise AssertionError("the server goes on searching")
    tab.press(*"+" * 14, "ArrowRight")
    expect(tab.page.locator("#radargram")).not_to_have_attribute("data-drawn", "")
    sent = tab.page.evaluate(
        "performance.getEntriesByType('resource').map((one) => one.encodedBodySize)"
    )
    assert 0 < max(sent) <= 512 << 10


def test_only_the_page_may_ask(folder: Path, serve: Serve) -> None:
    server = serve("site -o out")
    address = urlsplit(server.address)
    own, state = address.path, {"ask": "state"}
    assert address.hostname == "127.0.0.1"
    assert send(server, own)[0] == 200
    assert send(server, f"{own}api", state, Origin=f"http://{address.netloc}")[0] == 200
    for path, headers in [
        ("/", {}),
        ("/api", {}),
        (f"/{'0' * 32}/api", {}),
        (f"{own}api", {"Host": f"example.org:{address.port}"}),
        (f"{own}api", {"Origin": "http://example.org"}),
        (f"{own}api", {"Origin": "http://127.0.0.1:1"}),
        (f"{own}api", {"Origin": "null"}),
    ]:
        assert send(server, path, state, **headers)[0] == 403, (path, headers)
    for name in ["../roots.h5", "%2e%2e/roots.h5", "site/line01.HD"]:
        assert send(server, own + name)[0] == 404

    for call in [
        {"ask": "export", "product": "processed", "line": 0, "formats": ["x/../../../escaped.sgy"]},
        {"ask": "export", "product": "targets", "line": 30},
        {"ask": "section", "line": 30, "steps": []},
        {"ask": "correct", "revision": 0, "line": 0, "correction": {"add": [1e300, -1e300]}},
        {"ask": "correct", "revision": 0, "line": 0, "correction": {"remove": [1e300, 5]}},
        {"ask": "calibrate", "revision": 0, "line": 0, "x_m": 1e300, "depth_m": -1},
        {"ask": "set", "revision": 0, "settings": {"calibration": {"velocity": 3}}},
        {"ask": "diffraction", "line": 0, "apex": [0, -1e300], "limb": [1e300, 0]},
    ]:
        assert send(server, f"{own}api", call)[0] == 422, call
    assert send(server, f"{own}api", {"ask": "nothing"})[0] == 400
    assert sorted(path.name for path in folder.iterdir()) == ["roots.h5", "site"]
