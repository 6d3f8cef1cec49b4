"""Time the site of benches/slices.rs in NumPy and SciPy, and compare the slices.

Usage: slices.py FOLDER ECHOLITH.npy. Start-up and imports are not timed. The axes, the frequency
and time zero are given here, where Echolith reads or measures them.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

Samples = NDArray[np.float32]
INTERVAL_NS, PERIOD, ZERO, VELOCITY = 0.125, 20, 40, 0.1
SPACINGS_M, SEPARATION_M, THICKNESS_M = (0.05, 0.02), 0.1, 0.25


def filtered(folder: Path) -> Samples:
    """Dewow, band-pass, the site's background, and gain."""
    paths = sorted(folder.glob("*.DT1"))
    lines = np.array([np.fromfile(path, "<i2").reshape(450, -1)[:, 64:] for path in paths], "f4")
    lines -= ndimage.uniform_filter1d(lines, 2 * PERIOD + 1)
    sections = signal.butter(4, [1 / 3, 2.5], "band", fs=PERIOD, output="sos")
    lines = signal.sosfiltfilt(sections.astype(np.float32), lines).astype(np.float32, copy=False)
    lines -= np.median(lines.mean(axis=1), axis=0)
    periods = np.maximum(np.arange(lines.shape[2], dtype=np.float32) - ZERO, 0) / PERIOD
    lines *= (1 + periods) * 10 ** (0.01 * periods)
    return lines


def in_depth(lines: Samples, stride: int) -> Samples:
    """Linear interpolation, which takes out time zero and the antennas' separation."""
    half = SEPARATION_M / VELOCITY / INTERVAL_NS
    source = ZERO + np.hypot(np.arange(0, lines.shape[2] - ZERO - 2, stride), half)
    below, late = source.astype(int), (source % 1).astype(np.float32)
    return np.asarray(lines[..., below] * (1 - late) + lines[..., below + 1] * late, np.float32)


def migrated_envelope(lines: Samples, step_m: float) -> Samples:
    """Stolt's method in one 3D pass, padded against wrap-round as Echolith's is.

    Only positive frequencies are transformed back, which gives the analytic signal at no cost.
    """
    length = lines.shape[2]
    reach = [int(length * step_m / spacing_m) for spacing_m in SPACINGS_M]
    shape = [
        fft.next_fast_len(n + more, True)
        for n, more in zip(lines.shape, [*reach, length], strict=True)
    ]
    bins = shape[2] // 2
    vertical = np.arange(bins + 1, dtype=np.float32)
    # Centred in time, the spectrum is smooth enough for linear interpolation.
    turn = np.float32(np.pi * length / shape[2])
    spectrum = fft.rfft(lines, shape[2], workers=-1) * np.exp(1j * turn * vertical).astype("c8")
    spectrum = fft.fft2(spectrum, shape[:2], axes=(0, 1), workers=-1, overwrite_x=True)
    across, along = (
        (fft.fftfreq(n, spacing_m) * shape[2] * step_m).astype(np.float32) ** 2
        for n, spacing_m in zip(shape, SPACINGS_M, strict=False)
    )
    rest = along[:, None] + vertical**2
    for row in range(shape[0] // 2 + 1):
        source = np.sqrt(rest + across[row])
        below = np.minimum(source.astype(np.int32), bins - 1)
        weight = vertical / np.maximum(source, np.float32(1e-6)) * (source < bins)
        phase = weight * (np.cos(turn * source) - np.complex64(1j) * np.sin(turn * source))
        late = source - below.astype(np.float32)
        for plane in {row, -row % shape[0]}:
            early = np.take_along_axis(spectrum[plane], below, axis=1)
            later = np.take_along_axis(spectrum[plane], below + 1, axis=1)
            spectrum[plane] = (early + (later - early) * late) * phase
    spectrum = fft.ifft2(spectrum, axes=(0, 1), workers=-1, overwrite_x=True)
    image = fft.ifft(spectrum[: lines.shape[0], : lines.shape[1]], shape[2], workers=-1)
    return np.asarray(np.abs(image[..., :length]), np.float32)


def slices(folder: Path, stride: int) -> Samples:
    step_m = stride * INTERVAL_NS * VELOCITY / 2
    volume = migrated_envelope(in_depth(filtered(folder), stride), step_m)
    tops = np.ceil(
        np.arange(THICKNESS_M / step_m, volume.shape[2] - 1, THICKNESS_M / step_m) - 1e-6
    )
    return np.array([part.mean(axis=2).T for part in np.split(volume, tops.astype(int), axis=2)])


def main() -> None:
    folder, ours, results = Path(sys.argv[1]), np.load(sys.argv[2]), {}
    for name, stride in [("plain", 1), ("thinned", 3)]:
        times = []
        for _ in range(3):
            start = time.perf_counter()
            theirs = slices(folder, stride)
            times.append(time.perf_counter() - start)
        correlation = round(float(np.corrcoef(theirs.ravel(), ours.ravel())[0, 1]), 4)
        results[name] = {"seconds": statistics.median(times), "correlation": correlation}
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
