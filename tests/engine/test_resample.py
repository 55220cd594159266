import numpy as np
import pytest
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from rasterio.crs import CRS
from rasterio.warp import Resampling, calculate_default_transform, reproject

from geolwp.engine.layers import from_array
from geolwp.engine.resample import Warped, onto
from geolwp.errors import RasterError
from geolwp.io.grid import Grid
from tests.rasters import whole

UTM = CRS.from_epsg(32610)
SOURCE = Grid(UTM, Affine(1, 0, 500_000, 0, -1, 4_000_060), 60, 80)
VALUES = np.random.default_rng(0).normal(size=(60, 80)).astype("float32")


def grid_in(epsg):
    crs = CRS.from_epsg(epsg)
    bounds = 500_010, 4_000_010, 500_070, 4_000_050
    transform, width, height = calculate_default_transform(UTM, crs, 200, 130, *bounds)
    return Grid(crs, transform, height, width)


@pytest.mark.parametrize("epsg", [32610, 32611, 4326])
@pytest.mark.parametrize(("method", "gdal"), [("linear", "bilinear"), ("cubic", "cubic")])
def test_matches_gdal_in_any_crs(epsg, method, gdal):
    target = grid_in(epsg)
    expected = np.empty(target.window.shape, "float32")
    places = {"src_transform": SOURCE.transform, "dst_transform": target.transform}
    reproject(
        VALUES, expected, src_crs=UTM, dst_crs=target.crs, resampling=Resampling[gdal], **places
    )
    found = whole(onto(target, from_array(SOURCE, VALUES), "x", method))
    np.testing.assert_allclose(found, expected, atol=2e-3)


@given(st.integers(5, 150), st.sampled_from(["nearest", "linear", "cubic"]))
def test_any_block_size_gives_the_same_bits(size, method):
    layer = onto(
        grid_in(4326), from_array(SOURCE, np.where(VALUES > 2, np.nan, VALUES)), "x", method
    )
    blocks = np.empty(layer.grid.window.shape, "float32")
    for window in layer.grid.window.tiles(size):
        blocks[window.slices()] = layer.read(window)
    np.testing.assert_array_equal(blocks, whole(layer))


@pytest.mark.parametrize(("turn", "scale"), [(0, 1), (0.5, 1), (3, 1.02), (-3, 0.97), (180, 1)])
def test_cubic_follows_a_quadratic_surface_wherever_it_is_placed(turn, scale):
    def surface(col, row):
        return (col - 30) * (row - 20) / 100 + (col / 10) ** 2

    def place(col, row):
        at = (col - 40 + 1j * (row - 30)) * scale * np.exp(1j * np.radians(turn))
        return at.real + 43.3, at.imag + 28.6

    row, col = np.indices(VALUES.shape) + 0.5
    layer = from_array(SOURCE, surface(col, row))
    found, (x, y) = (
        Warped(layer, SOURCE, place, method="cubic").read(SOURCE.window),
        place(col, row),
    )
    inner = (abs(x - 40) < 38.4) & (abs(y - 30) < 28.4)
    np.testing.assert_allclose(found[inner], surface(x, y)[inner], atol=1e-4)
    assert np.array_equal(np.isfinite(found), (abs(x - 40) < 40) & (abs(y - 30) < 30))


def test_a_finer_layer_is_averaged():
    found = whole(onto(SOURCE.coarsened(4), from_array(SOURCE, VALUES), "x"))
    np.testing.assert_allclose(found, VALUES.reshape(15, 4, 20, 4).mean(axis=(1, 3)), atol=1e-6)


@pytest.mark.parametrize("method", ["linear", "cubic"])
def test_gaps_neither_grow_nor_leak(method):
    values = np.where(VALUES > 1, np.nan, np.float32(7))
    fine = Grid(UTM, SOURCE.transform @ Affine.scale(0.5), 120, 160)
    found = whole(onto(fine, from_array(SOURCE, values), "x", method))
    np.testing.assert_allclose(found, np.kron(values, np.ones((2, 2))), atol=1e-5)


@pytest.mark.parametrize(
    ("crs", "cause"), [(CRS.from_epsg(32611), "does not overlap"), (None, "has no CRS")]
)
def test_a_layer_that_cannot_be_placed_is_refused(crs, cause):
    with pytest.raises(RasterError, match=cause):
        onto(SOURCE, from_array(Grid(crs, SOURCE.transform, 60, 80), VALUES), "x")
