"""Open what tests/real_surveys.rs wrote in the current folder with other programs' readers.

Usage: readers.py AXES_JSON
"""

import json
import sys

import h5py
import numpy as np
import segyio
from numpy.testing import assert_allclose, assert_array_equal
from readgssi.dzt import readdzt
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

axes = json.loads(sys.argv[1])
samples = np.load("line.npy")
positions = axes["spacing_m"] * np.arange(samples.shape[0])
times = axes["interval_ns"] * np.arange(samples.shape[1])

with segyio.open("line.sgy", ignore_geometry=True) as segy:
    assert_array_equal(segy.trace.raw[:], samples)
    assert_allclose(segy.samples, times)
    scalar = segy.header[0][segyio.TraceField.SourceGroupScalar]
    assert_allclose(segy.attributes(segyio.TraceField.SourceX)[:] / -scalar, positions)
    assert b"PICOSECONDS" in segy.text[0]


def scaled(segy: segyio.SegyFile, field: int, scalar: int) -> np.ndarray:
    scalars = segy.attributes(scalar)[:].astype(float)
    return segy.attributes(field)[:] * np.where(scalars < 0, -1 / scalars, scalars)


fields = segyio.TraceField
with segyio.open("placed.sgy", ignore_geometry=True) as segy:
    for pair, expected in [
        ((fields.SourceX, fields.GroupX), 5e5 + 0.6 * positions),
        ((fields.SourceY, fields.GroupY), 51e5 + 0.8 * positions),
    ]:
        middle = sum(scaled(segy, field, fields.SourceGroupScalar) for field in pair) / 2
        assert_allclose(middle, expected, 0, 0.006)
    heights = scaled(segy, fields.ReceiverGroupElevation, fields.ElevationScalar)
    assert_allclose(heights, 400 + 0.01 * positions, 0, 0.001)

with segyio.open("gather.sgy", ignore_geometry=True) as segy:
    source, receiver = (
        scaled(segy, field, fields.SourceGroupScalar) for field in (fields.SourceX, fields.GroupX)
    )
    assert_allclose(receiver - source, positions, 0, 0.002)

header, channels, _ = readdzt("line.DZT")
assert_array_equal(channels[0].T - 32768, samples)
assert_allclose(header["rhf_range"] / header["rh_nsamp"], axes["interval_ns"])
assert_allclose(header["ns_per_zsample"] * 1e9, axes["interval_ns"], rtol=1e-3)
assert (1 / header["rhf_spm"], header["antfreq"][0]) == (axes["spacing_m"], axes["antenna_mhz"])

with h5py.File("line.h5") as survey:
    assert_array_equal(survey["channel0/samples"], samples)
    assert_allclose(survey["channel0/positions_m"], positions)
    assert survey["channel0"].attrs["sample_interval_ns"] == axes["interval_ns"]

table = np.loadtxt("line.csv", delimiter=",", skiprows=1)
assert_array_equal(table[:, 1:], np.column_stack([positions, samples]))

reader = vtkXMLImageDataReader()
reader.SetFileName("volume.vti")
reader.Update()
image = reader.GetOutput()
values = vtk_to_numpy(image.GetCellData().GetArray("envelope")).reshape(axes["shape"], order="F")
assert_array_equal(values[:, :, ::-1], np.fromfile("volume.f32", "<f4").reshape(axes["shape"]))
assert_allclose(image.GetSpacing(), axes["cell"])
left, _, front, _, _, top = image.GetBounds()
assert_allclose(
    np.array([left, front, -top]) + np.array(axes["cell"]) / 2, axes["origin"], atol=1e-9
)
