"""Write reference.json: a seeded input, and what SciPy's filters make of it."""

import json
from pathlib import Path

import numpy as np
from scipy import ndimage, signal

# 18 traces fill one block of vector lanes and start another; 75 samples end inside a tile.
x = np.random.default_rng(1).integers(-99, 100, (18, 75)).astype(float) + 40


def mean(values: np.ndarray, width: int, axis: int) -> np.ndarray:
    total = ndimage.uniform_filter1d(values, width, axis=axis, mode="constant")
    return total / ndimage.uniform_filter1d(np.ones_like(values), width, axis=axis, mode="constant")


def bandpass(low: float, high: float, order: int) -> np.ndarray:
    return signal.sosfiltfilt(signal.butter(order, [low, high], "band", fs=1e4, output="sos"), x)


def motion(b: list[float], a: list[float]) -> np.ndarray:
    return signal.lfilter(b, a, x, axis=0, zi=np.outer(signal.lfilter_zi(b, a), x[0]))[0]


# The steps pad the 75 samples with zeros, so that the end does not wrap onto the start.
analytic = signal.hilbert(x, 160)[:, :75]
steps = {
    "dewow:window_ns=1.1": x - mean(x, 11, 1),
    "background": x - x.mean(axis=0),
    "background:window_traces=5": x - mean(x, 5, 0),
    "agc:window_ns=2.1": x / np.sqrt(mean(x * x, 21, 1)),
    "bandpass:low_mhz=300,high_mhz=2000": bandpass(300, 2000, 4),
    "bandpass:low_mhz=10,high_mhz=90,order=3": bandpass(10, 90, 3),
    "gaussian:sigma_ns=0.2,sigma_traces=1.5": ndimage.gaussian_filter(x, [1.5, 2], mode="nearest"),
    "resample:interval_ns=0.3": signal.resample_poly(x, 1, 3, axis=1, padtype="edge"),
    "resample:spacing_m=0.03": signal.resample_poly(x, 2, 3, axis=0, padtype="edge"),
    "envelope": np.abs(analytic),
    "phase": np.angle(analytic),
    "frequency": np.gradient(np.unwrap(np.angle(analytic)), 1e-4, axis=1) / (2 * np.pi),
    "second_difference": motion([1, -2, 1], [1, 0, 0]),
    "motion:b=[0.9,-1.7,0.9],a=[1,-1.7,0.76]": motion([0.9, -1.7, 0.9], [1, -1.7, 0.76]),
}
# Three traces of each result are enough, and keep the file small.
kept = {
    step: [[float(f"{value:.7g}") for value in result[trace]] for trace in (0, 9, -1)]
    for step, result in steps.items()
}
reference = {"input": x.astype(int).tolist(), "steps": kept}
Path(__file__).with_name("reference.json").write_text(json.dumps(reference) + "\n")
