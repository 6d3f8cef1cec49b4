"""Time one migration of benches/migration.rs in NumPy, and compare the images.

Usage: migration.py NAME LINE.npy ECHOLITH.npy. Start-up and imports are not timed.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Samples = NDArray[np.float32]
# Samples of two-way time per trace of offset: 2 cm at 0.1 m/ns, sampled every 0.1 ns.
SLOWNESS = 4.0


def stolt(samples: Samples) -> Samples:
    """With linear interpolation and no padding: less work than Echolith does, and less exact."""
    traces, length = samples.shape
    spectrum = fft.rfft2(np.roll(samples, -length // 2, axis=1), workers=-1)
    vertical = np.arange(length // 2 + 1, dtype=np.float32)
    lateral = (fft.fftfreq(traces) * length / SLOWNESS).astype(np.float32)
    source = np.sqrt(vertical**2 + lateral[:, None] ** 2)
    below = np.minimum(source.astype(np.int32), length // 2 - 1)
    early = np.take_along_axis(spectrum, below, axis=1)
    late = np.take_along_axis(spectrum, below + 1, axis=1)
    image = early + (late - early) * (source - below.astype(np.float32))
    obliquity = vertical / np.maximum(source, np.float32(1e-6)) * (source < length // 2)
    turn = np.float32(np.pi) * source
    image *= obliquity * (np.cos(turn) - np.complex64(1j) * np.sin(turn))
    return np.asarray(fft.irfft2(image, samples.shape, workers=-1), np.float32)


def kirchhoff(samples: Samples, half_aperture: float) -> Samples:
    """One pass over the whole line for each offset, with Echolith's weights."""
    traces, length = samples.shape
    response = np.sqrt(-2j * np.pi * fft.rfftfreq(length)).astype(np.complex64)
    sharpened = fft.irfft(fft.rfft(samples, workers=-1) * response, length, workers=-1)
    rows = np.ascontiguousarray(sharpened.T)
    image = np.zeros_like(rows)
    down = np.arange(length, dtype=np.float32)
    least, full = np.cos(np.radians([70, 56]))
    for lag in range(int(min(half_aperture, length / SLOWNESS)) + 1):
        times = np.hypot(down, np.float32(SLOWNESS * lag))
        cosine = down / (times + 1e-6)
        fade = np.clip((cosine - least) / (full - least), 0, min(1, 5 - 5 * lag / half_aperture))
        weights = fade**2 * (3 - 2 * fade) * cosine * SLOWNESS
        weights /= np.sqrt(2 * np.pi * np.maximum(times, SLOWNESS))
        used = np.flatnonzero((weights > 0) & (times < length - 1))
        if len(used) == 0:
            continue
        span, below = slice(used[0], used[-1] + 1), times[used].astype(np.int32)
        late = (weights[used] * (times[used] - below)).astype(np.float32)[:, None]
        moved = rows[below] * (weights[used].astype(np.float32)[:, None] - late)
        moved += rows[below + 1] * late
        image[span, lag:] += moved[:, : traces - lag]
        if lag > 0:
            image[span, :-lag] += moved[:, lag:]
    return np.asarray(np.ascontiguousarray(image.T), np.float32)


MIGRATIONS: dict[str, Callable[[Samples], Samples]] = {
    "stolt": stolt,
    "kirchhoff": lambda samples: kirchhoff(samples, 32.5),
    "kirchhoff_whole_aperture": lambda samples: kirchhoff(samples, np.inf),
}


def main() -> None:
    name, line, ours = sys.argv[1:]
    samples, times = np.load(line), []
    for _ in range(3):
        start = time.perf_counter()
        image = MIGRATIONS[name](samples)
        times.append(time.perf_counter() - start)
    correlation = float(np.corrcoef(image.ravel(), np.load(ours).ravel())[0, 1])
    json.dump(
        {"seconds": statistics.median(times), "correlation": round(correlation, 4)}, sys.stdout
    )


if __name__ == "__main__":
    main()
