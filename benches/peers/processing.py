"""Time the chain of benches/processing.rs in NumPy and SciPy, and compare the results.

Usage: processing.py LINE.rd3 OUT.npy ECHOLITH.npy. Start-up and imports are not timed.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

Samples = NDArray[np.float32]


def read(path: str) -> Samples:
    return np.fromfile(path, "<i2").reshape(-1, 512).astype(np.float32)


def sliding_mean(samples: Samples, width: int) -> Samples:
    share = ndimage.uniform_filter1d(np.ones(samples.shape[1], np.float32), width, mode="constant")
    means: Samples = ndimage.uniform_filter1d(samples, width, axis=1, mode="constant")
    means /= share
    return means


def chain(samples: Samples) -> Samples:
    samples = samples - sliding_mean(samples, 51)
    samples -= samples.mean(axis=0)
    sections = signal.butter(4, [150, 1000], "band", fs=10_000, output="sos").astype(np.float32)
    samples = signal.sosfiltfilt(sections, samples, axis=1)
    samples /= np.sqrt(sliding_mean(samples * samples, 101))
    with fft.set_workers(-1):
        return np.asarray(np.abs(signal.hilbert(samples, axis=1)), np.float32)


def median_seconds(work: Callable[[], object], before: Callable[[], object]) -> float:
    times = []
    for _ in range(7):
        before()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    line, output, ours = sys.argv[1:]
    samples = read(line)

    def clear() -> None:
        Path(output).unlink(missing_ok=True)

    in_memory = median_seconds(lambda: chain(samples), clear)
    file_to_file = median_seconds(lambda: np.save(output, chain(read(line))), clear)
    difference = float(np.median(np.abs(np.load(ours) / np.load(output) - 1)))
    json.dump(
        {"in_memory_s": in_memory, "file_to_file_s": file_to_file, "difference": difference},
        sys.stdout,
    )


if __name__ == "__main__":
    main()
