"""Read the exports that crates/cli/tests/command/deliverables.rs wrote, with GDAL, ezdxf and PROJ.

Usage: exports.py EPSG LABEL, in a folder with `pipes`, `cut` and `turned`.
"""

import csv
import sys
from html.parser import HTMLParser
from pathlib import Path

import ezdxf
import numpy as np
import pyogrio
import rasterio
import shapely
from numpy.testing import assert_allclose
from pyproj import CRS, Transformer
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

system, label = CRS.from_epsg(sys.argv[1]), sys.argv[2]
unit_m = system.axis_info[0].unit_conversion_factor
from_degrees = Transformer.from_crs(4326, system, always_xy=True)
with open("pipes/pipes.csv", encoding="utf-8") as table:
    rows = [row for row in csv.DictReader(table) if row["root"] == "0"]
nodes = np.array([[float(row[key]) for key in ("x_m", "y_m", "top_depth_m")] for row in rows])
# The ground is level, 120 m up.
expected = nodes * [1, 1, -1] + [0, 0, 120]
assert len(nodes) >= 5 and {row["label"] for row in rows} == {"'" + label}


def assert_is_the_pipe(points: np.ndarray) -> None:
    ours = expected[:, : points.shape[1]]
    assert len(points) == len(ours)
    assert_allclose(points[np.argsort(points[:, 1])], ours[np.argsort(ours[:, 1])], 0, 0.002)


drawing = ezdxf.readfile("pipes/pipes.dxf")
assert not drawing.audit().has_errors
assert drawing.units == (ezdxf.units.M if unit_m == 1 else ezdxf.units.FT)
[polyline] = drawing.modelspace().query('POLYLINE[layer=="PIPES"]')
assert polyline.is_3d_polyline
assert_is_the_pipe(np.array(list(polyline.points())) * unit_m)
points = drawing.modelspace().query('POINT[layer=="TARGETS"]')
assert_is_the_pipe(np.array([point.dxf.location for point in points]) * unit_m)
[text] = drawing.modelspace().query('TEXT[layer=="PIPES_LABELS"]')
assert text.plain_text() == label, text.plain_text()

for path, layer, column in [("pipes.kml", "Pipes", "Name"), ("pipes.geojson", None, "name")]:
    meta, _, shapes, fields = pyogrio.raw.read(f"pipes/{path}", layer=layer)
    names = fields[list(meta["fields"]).index(column)]
    [line] = [s for s in shapely.from_wkb(shapes[names == label]) if s.geom_type == "LineString"]
    vertices = shapely.get_coordinates(line, include_z=line.has_z)
    assert line.has_z or layer is None
    vertices[:, :2] = np.transpose(from_degrees.transform(*vertices[:, :2].T)) * unit_m
    assert_is_the_pipe(vertices)

with rasterio.open("pipes/pipes.tif") as raster:
    assert raster.crs.to_epsg() == system.to_epsg()
    assert_allclose(np.ravel(list(raster.sample(nodes[:, :2] / unit_m))), nodes[:, 2], 0, 0.002)

for folder in ("cut", "turned"):
    with rasterio.open(f"{folder}/slice_00.tif") as raster:
        values = raster.read(1, masked=True)
        assert raster.crs.to_epsg() == system.to_epsg() and raster.transform.determinant < 0
        # The brightest cell of each row lies over the pipe.
        filled = np.flatnonzero(values.count(axis=1) > 0.8 * values.count(axis=1).max())
        ridge = np.transpose(raster.xy(filled, values[filled].argmax(axis=1))) * unit_m
        course = (nodes[-1, :2] - nodes[0, :2]) / np.hypot(*(nodes[-1, :2] - nodes[0, :2]))
        aside = (ridge - nodes[0, :2]) @ [course[1], -course[0]]
        assert len(aside) >= 5 and abs(np.median(aside)) < 0.01, aside
        bounds, shape = np.array(raster.bounds) * unit_m, values.shape
    if folder == "cut":
        reader = vtkXMLImageDataReader()
        reader.SetFileName("cut/volume.vti")
        reader.Update()
        volume = reader.GetOutput()
        assert_allclose(np.array(volume.GetBounds())[[0, 2, 1, 3]], bounds, 0, 1e-6)
        cells = vtk_to_numpy(volume.GetCellData().GetArray("envelope")).reshape(-1, *shape)
        assert (np.isnan(cells[len(cells) // 2, ::-1]) == values.mask).all()


class Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.texts: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        assert all(str(to).startswith("data:") for key, to in attrs if key in ("src", "href"))

    def handle_data(self, data: str) -> None:
        self.texts.append(data)


page = Page()
page.feed(Path("pipes/pipes.html").read_text(encoding="utf-8"))
assert {"img", "table"} <= page.tags and not {"script", "b"} & page.tags
assert {label, "Map", "Pipes", "Processing", "Limits", "1. <b>&0.h5"} <= set(page.texts)
