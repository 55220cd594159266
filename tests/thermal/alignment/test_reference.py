import shutil
import tempfile
from types import SimpleNamespace

import numpy as np
import pytest
from affine import Affine
from rasterio.crs import CRS

import geolwp
from geolwp.engine import spill
from geolwp.errors import RasterError
from geolwp.io import rasters
from geolwp.io.grid import Grid, Window
from geolwp.thermal.alignment.colours import Colours
from geolwp.thermal.alignment.reference import Reference
from geolwp.thermal.canopy.options import EvidenceSettings
from geolwp.thermal.canopy.reference.vegetation import vegetation_of
from geolwp.thermal.mosaic import open_mosaic
from geolwp.thermal.preparation import FlightSettings, prepare_flight
from tests.rasters import NORTH, WEST, write_tif


@pytest.fixture
def decoded(monkeypatch):
    """The pixels of each read of a file with several bands."""
    sizes, read = [], rasters._File._read

    def counting(source, numbers, window):
        sizes.append(window.height * window.width * (len(source.bands) > 1))
        return read(source, numbers, window)

    monkeypatch.setattr(rasters._File, "_read", counting)
    return sizes


@pytest.fixture(scope="module")
def rgb(tmp_path_factory):
    """Ragged green rows in 2 cm pixels, over more than one block, with an untagged border."""
    random, (row, col) = np.random.default_rng(0), np.indices((300, 1700))
    is_leaf = (row + col + random.integers(0, 4, row.shape)) % 50 < 25
    colours = np.where(is_leaf, *np.array([[60, 130, 50], [150, 120, 90]])[..., None, None])
    colours = (colours + random.integers(0, 20, colours.shape)) * (col > row // 3)
    path = tmp_path_factory.mktemp("rgb") / "rgb.tif"
    return write_tif(path, colours.astype("uint8"), pixel=0.02), colours


def summaries(path, pixel, base):
    place = Affine(pixel, 0, WEST, 0, -pixel, NORTH)
    grid = Grid(CRS.from_epsg(32610), place, round(6 / pixel), round(34 / pixel))
    reference = Reference(path, grid)
    return reference, Colours(reference, base), vegetation_of(reference, grid, None)


@pytest.mark.parametrize(("pixel", "base"), [(0.04, 2), (0.06, 3), (0.14, 7)])
def test_one_pass_keeps_what_each_step_would_read_from_the_file(rgb, decoded, pixel, base):
    path, truth = rgb
    reference, colours, green = summaries(path, pixel, base)
    squares = Window(0, 0, 300 // base, 1700 // base)

    def read():
        leaves = green.planes.read(green.grid.window._replace(col=5, width=green.grid.width - 5))
        return colours.read(squares, base), leaves, green.lights.read(green.light_grid.window)

    direct = read()
    decoded.clear()
    reference.decode()
    for kept, expected in zip(read(), direct, strict=True):
        assert np.array_equal(kept, expected, equal_nan=True)
    assert sum(decoded) == pytest.approx(300 * 1700, rel=0.01)

    cut = truth[:, : squares.height * base, : squares.width * base]
    cut = cut.reshape(3, squares.height, base, squares.width, base)
    known = (cut > 0).sum(axis=(2, 4))
    means = cut.sum(axis=(2, 4)) / np.where(2 * known >= base**2, known, np.nan)
    assert np.allclose(direct[0], means, atol=0.51, equal_nan=True)


def test_squares_that_share_no_small_block_are_made_in_separate_passes(rgb, decoded):
    reference, colours, _ = summaries(rgb[0], 0.04, 53)
    other = Colours(reference, 59)
    decoded.clear()
    reference.decode()
    assert sum(decoded) == pytest.approx(2 * 300 * 1700, rel=0.1)
    decoded.clear()
    for each, factor in ((colours, 53), (other, 59)):
        assert np.isfinite(each.read(Window(0, 3, 5, 20), factor)).all()
    assert not decoded


def test_without_room_for_scratch_files_the_file_is_read_instead(rgb, decoded, monkeypatch):
    reference, colours, _ = summaries(rgb[0], 0.04, 2)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    decoded.clear()
    reference.decode()
    assert sum(decoded) < 100
    assert np.isfinite(colours.read(Window(0, 100, 50, 50), 2)).all()


def test_the_colours_and_the_unaligned_mosaic_leave_the_scratch_folder(flown, monkeypatch):
    files = []
    folder = SimpleNamespace(
        TemporaryFile=lambda: files.append(tempfile.TemporaryFile()) or files[-1],  # noqa: SIM115
        gettempdir=tempfile.gettempdir,
    )
    monkeypatch.setattr(spill, "tempfile", folder)
    case = flown()
    settings = FlightSettings(evidence=EvidenceSettings(reference=case.rgb))
    flight = prepare_flight(open_mosaic(case.thermal), settings)
    assert sum(file.closed for file in files) == 2
    assert flight.cover.mosaic.scratch.is_filled
    assert all(picture.std() > 20 for picture in flight.alignment.overlay())


def test_a_reference_of_another_field_is_refused_before_it_is_decoded(rgb, decoded, tmp_path):
    celsius = np.random.default_rng(0).uniform(25, 45, (200, 200)).astype("float32")
    place = Affine(0.2, 0, WEST + 70, 0, -0.2, NORTH)  # near enough for its margin to overlap
    thermal = write_tif(tmp_path / "t.tif", celsius, transform=place)
    with pytest.raises(RasterError, match="does not overlap"):
        geolwp.run(thermal, reference=rgb[0], output=tmp_path / "out")
    assert max(decoded) < 300 * 1700 / 4
