"""Times the viewer on a long line, which is made by repeating a recording.

python benches/viewer.py LINE.DZT [TRACES]
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, expect, sync_playwright

COMMAND = str(Path(__file__).resolve().parents[1] / "target/release/echolith")

# Pans by eight pixels a frame, and gives each frame's time and whether all its tiles had come.
PAN = """async () => {
    const { radargram } = await import("./radargram.js");
    const { pan } = await import("./gestures.js");
    const frames = [];
    for (let last = await new Promise(requestAnimationFrame); frames.length < 300; ) {
        pan(radargram, [-8, 0]);
        const now = await new Promise(requestAnimationFrame);
        frames.push([now - last, radargram.canvas.dataset.drawn !== ""]);
        last = now;
    }
    return frames;
}"""


def output(*arguments: str) -> str:
    return subprocess.run([COMMAND, *arguments], check=True, capture_output=True, text=True).stdout


def memory(pid: int) -> str:
    sizes = dict(re.findall(r"(VmRSS|VmHWM):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    return f"{int(sizes['VmRSS']) >> 10} MiB, at most {int(sizes['VmHWM']) >> 10}"


def pan(page: Page, name: str) -> None:
    page.wait_for_selector("#radargram:not([data-drawn=''])")
    frames = np.array(page.evaluate(PAN))
    middle, slow = np.percentile(frames[:, 0], [50, 95])
    print(f"panning {name}: {middle:.0f} ms, 95 % in {slow:.0f}; {frames[:, 1].mean():.0%} whole")


def main(recording: str, traces: int) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        output("convert", recording, "--channel", "0", f"{folder}/short.npy")
        short = np.load(f"{folder}/short.npy").squeeze()
        np.save(f"{folder}/long.npy", np.resize(short, (traces, short.shape[1])))
        print(f"{traces} traces of {short.shape[1]} samples: {traces * short.shape[1] >> 18} MiB")
        info = json.loads(output("info", recording, "--json"))
        axes = [
            "--sample-interval",
            str(info["sample_interval_ns"]),
            "--trace-spacing",
            str(info["trace_spacing_m"]),
        ]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(900_000)
        expect.set_options(timeout=900_000)

        start = time.perf_counter()
        command = [COMMAND, "view", f"{folder}/long.npy", "--no-open", *axes]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                address, read = server.stdout.readline(), time.perf_counter()
                print(f"read in {read - start:.2f} s")
                page.goto(address)
                page.wait_for_selector("#radargram[data-drawn]:not([data-drawn=''])")
                print(f"first picture {time.perf_counter() - read:.2f} s later")
                page.wait_for_selector("#radargram[data-drawn='1']")
                print(
                    f"processed picture at {time.perf_counter() - read:.2f} s; {memory(server.pid)}"
                )
                for _ in range(12):
                    page.keyboard.press("+")
                pan(page, "1,500 traces, during the search")
                expect(page.locator("#count")).not_to_be_empty()
                print(f"targets at {time.perf_counter() - read:.1f} s; {memory(server.pid)}")
                pan(page, "1,500 traces")
                for _ in range(7):
                    page.keyboard.press("-")
                pan(page, "26,000 traces")
                for name in ["first deletion", "second"]:
                    count, start = int(page.inner_text("#count")), time.perf_counter()
                    page.keyboard.press("j")
                    page.keyboard.press("Delete")
                    expect(page.locator("#count")).not_to_have_text(str(count))
                    print(f"{name}: {time.perf_counter() - start:.2f} s; {memory(server.pid)}")
            finally:
                server.kill()


main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 200_000)
