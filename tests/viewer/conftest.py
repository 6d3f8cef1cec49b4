import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from driver import ROOT, Server, Tab, launch, run
from playwright.sync_api import Browser, sync_playwright


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    """Holds five simulated roots in `roots.h5`, and thirty lines over three pipes in `site`."""
    shutil.copy(ROOT / "examples/data/roots.h5", tmp_path)
    run(tmp_path, "sample utilities -o site")
    return tmp_path


@pytest.fixture
def serve(folder: Path) -> Iterator[Callable[[str], Server]]:
    def recordings() -> dict[Path, bytes]:
        return {
            path: path.read_bytes()
            for path in [folder / "roots.h5", *folder.glob("site/line??.*[1D]")]
        }

    def start(arguments: str) -> Server:
        servers.append(Server(folder, arguments))
        return servers[-1]

    servers: list[Server] = []
    before = recordings()
    yield start
    for server in servers:
        server.kill()
    assert recordings() == before


@pytest.fixture
def visit(browser: Browser, request: pytest.FixtureRequest) -> Iterator[Callable[..., Tab]]:
    def start(server: Server, settles: bool = True) -> Tab:
        tabs.append(Tab(browser, server))
        if settles:
            tabs[-1].settle()
        return tabs[-1]

    tabs: list[Tab] = []
    yield start
    if pictures := os.environ.get("ECHOLITH_SCREENSHOTS"):
        tabs[-1].page.screenshot(path=f"{pictures}/{request.node.name}.png")
    for tab in tabs:
        tab.page.close()
        assert tab.faults == []
