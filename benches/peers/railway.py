"""Time the pre-processing and reduction of benches/railway.rs in NumPy and SciPy.

Usage: railway.py RAW.npy ECHOLITH.npy. Start-up, imports and reading are not timed.
"""

import json
import statistics
import sys
import time

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal

Samples = NDArray[np.float32]
INTERVAL_NS, ROW_NS, ROWS = 0.078125, 40 / 96, 96


def onset(traces: Samples) -> float:
    envelope = np.abs(signal.hilbert(traces[::27].mean(axis=0)))
    strong = int(np.argmax(envelope >= 0.5 * envelope.max()))
    before = int(np.flatnonzero(envelope[:strong] < 0.1 * envelope.max())[-1])
    rise = envelope[before + 1] - envelope[before]
    return before + float((0.1 * envelope.max() - envelope[before]) / rise)


def rows_of(traces: Samples) -> Samples:
    """One channel as [trace, row]."""
    smooth = ndimage.gaussian_filter1d(traces, 0.72 / INTERVAL_NS, mode="nearest", truncate=3.5)
    smooth -= ndimage.uniform_filter1d(smooth, 33, mode="nearest")
    places = np.minimum(onset(smooth) + np.arange(ROWS) * ROW_NS / INTERVAL_NS, 510)
    before, share = places.astype(int), (places % 1).astype(np.float32)
    rows: Samples = smooth[:, before] * (1 - share) + smooth[:, before + 1] * share
    rows -= ndimage.uniform_filter1d(rows, 163, axis=0)
    decibels = np.interp(np.arange(ROWS) * ROW_NS, [5, 12, 22, 33, 40], [0, 7, 16, 16, -6])
    rows *= (10 ** (decibels / 20) * (places < 496) / rows[::40, :19].std()).astype(np.float32)
    return rows


def prepare(raw: Samples) -> Samples:
    rows = np.stack([rows_of(channel) for channel in raw])
    echoes = signal.resample_poly(rows, 32, 25, axis=1, padtype="edge")
    mean, std = echoes.mean(axis=0), echoes.std(axis=0)
    scores = (echoes - mean) / np.maximum(std, 1e-20)
    planes = np.stack([mean, std, (scores * scores * scores).mean(axis=0)])
    return np.asarray(planes / np.sqrt(9 + planes * planes), np.float32)


def main() -> None:
    raw, ours = (np.load(path) for path in sys.argv[1:])
    times = []
    for _ in range(5):
        start = time.perf_counter()
        planes = prepare(raw)
        times.append(time.perf_counter() - start)
    theirs = planes.transpose(0, 2, 1)[:, :, : ours.shape[2]]
    correlations = [
        round(float(np.corrcoef(a.ravel(), b.ravel())[0, 1]), 4)
        for a, b in zip(ours, theirs, strict=True)
    ]
    json.dump({"seconds": statistics.median(times), "correlations": correlations}, sys.stdout)


if __name__ == "__main__":
    main()
