"""Starts `echolith view`, and works its page as a user would."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, Playwright, expect

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("ECHOLITH", str(ROOT / "target/release/echolith"))

expect.set_options(timeout=30_000)


def launch(playwright: Playwright) -> Browser:
    chromium = shutil.which("chromium")
    assert chromium, "the viewer's tests need chromium on the path"
    return playwright.chromium.launch(executable_path=chromium)


def run(folder: Path, arguments: str) -> str:
    done = subprocess.run([COMMAND, *arguments.split()], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def targets(folder: Path, arguments: str) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = json.loads(run(folder, f"locate {arguments} --json"))["targets"]
    return found


class Server:
    def __init__(self, folder: Path, arguments: str) -> None:
        command = [COMMAND, "view", "--no-open", *arguments.split()]
        self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        self.address = self.process.stdout.readline().strip()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Tab:
    def __init__(self, browser: Browser, server: Server) -> None:
        self.page: Page = browser.new_page(viewport={"width": 1366, "height": 768})
        self.faults: list[str] = []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", lambda sent: self.check_address(sent.url, server))
        self.page.goto(server.address)

    def check_address(self, url: str, server: Server) -> None:
        if not url.startswith(server.address):
            self.faults.append(f"the page asked for {url}")

    def settle(self) -> None:
        """Waits until nothing has been asked for a moment."""
        for _ in range(2):
            self.page.wait_for_timeout(120)
            expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def type(self, field: str, text: str) -> None:
        self.page.fill(field, text)
        self.press("Enter")

    def pixel(self, place: list[float], surface: str = "radargram") -> tuple[float, float]:
        x, y = self.page.evaluate(
            """async ([name, place]) => {
                const surface = (await import(`./${name}.js`))[name];
                const [x, y] = surface.toPixel(place);
                const box = surface.canvas.getBoundingClientRect();
                return [box.left + x, box.top + y];
            }""",
            [surface, place],
        )
        return x, y

    def click(self, place: list[float], surface: str = "radargram") -> None:
        self.page.mouse.click(*self.pixel(place, surface))
        self.settle()

    def drag(self, start: list[float], end: list[float]) -> None:
        self.page.mouse.move(*self.pixel(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(end), steps=6)
        self.page.mouse.up()
        self.settle()

    def rows(self) -> list[list[str]]:
        rows = self.page.locator("#targets tr[aria-selected]").all()
        return [row.locator("td").all_inner_texts() for row in rows]

    def export(self, product: str, *extras: str) -> str:
        self.page.click("#open-export")
        for extra in extras:
            self.page.check(f"#extra-{extra}")
        self.page.click(f"#save-{product}")
        expect(self.page.locator("#exported")).not_to_be_empty()
        told = self.page.inner_text("#exported")
        self.page.click("#close-export")
        return told

    def picture(self, canvas: str = "radargram") -> str:
        self.settle()
        return str(self.page.evaluate(f"document.getElementById('{canvas}').toDataURL()"))
