"""What cannot be verified is refused."""

import numpy as np
import pytest
import rioxarray

from geolwp.errors import EvidenceError, OptionError, RasterError
from geolwp.simulation.field import Field

pytestmark = pytest.mark.slow


def opened(path):
    return rioxarray.open_rasterio(path).load()


def test_another_field_of_the_same_layout_leaves_no_file(flown, shell, tmp_path):
    twin = flown(Field(507, 26, 18, margin=2))
    result = shell(
        *("align", "--thermal", flown().thermal, "--reference", twin.rgb),
        *("--output", tmp_path / "a.tif", "--ties", tmp_path / "ties.gpkg"),
    )
    assert result.status == 2
    assert "different fields" in result.err
    assert not list(tmp_path.iterdir())
    with pytest.raises(EvidenceError, match="SIFT"):
        flown().align(reference=twin.rgb, align_method="sift")


def test_rows_that_are_all_alike_cannot_be_told_apart(flown):
    case, random = flown(), np.random.default_rng(0)
    thermal, rgb = opened(case.thermal), opened(case.rgb)

    def rows(array, offset):
        across = array.x.values[None] + 0.3 * array.y.values[:, None] + offset
        return np.tanh(3 * np.sin(across * 2 * np.pi / 0.76))

    thermal[:] = 35 + 5 * rows(thermal, 1.0) + random.normal(0, 0.15, thermal.shape)
    rgb[:] = 120 + 50 * rows(rgb, 0) + random.normal(0, 2, rgb.shape)
    with pytest.raises(EvidenceError, match="repeating rows"):
        case.align(thermal, rgb)


def test_a_match_in_one_corner_is_not_enough(flown):
    case = flown()
    patched = opened(case.rgb)
    corner = patched.values[:, :440, :560].copy()
    patched[:] = patched.values[:, ::-1, ::-1][:, :, np.arange(1200) * 3 // 4]  # other ground
    patched[:, :440, :560] = corner
    with pytest.raises(EvidenceError, match="one part only"):
        case.align(reference=patched)


def test_a_reference_of_one_corner_is_not_enough(flown):
    with pytest.raises(EvidenceError, match="shows only"):
        flown().align(reference=opened(flown().rgb)[:, :360, :440])


def test_no_overlap(flown):
    rgb = opened(flown().rgb)
    with pytest.raises(RasterError, match="does not overlap"):
        flown().align(reference=rgb.assign_coords(x=rgb.x + 500))


def test_no_texture(flown):
    case = flown()
    with pytest.raises(EvidenceError, match="no texture"):
        case.align(opened(case.thermal) * 0 + 30)
    with pytest.raises(EvidenceError, match="No match"):
        case.align(reference=opened(case.rgb) * 0 + 90)


def test_a_frame_cannot_be_laid_on_a_mosaic(flown, data):
    with pytest.raises(RasterError, match="no CRS"):
        flown().align(data / "pairs" / "100004893104_degC.tif")


def test_a_match_past_the_limits_names_the_limit(flown):
    with pytest.raises(EvidenceError, match="max-rotation"):
        flown().align(max_rotation=0.2)
    with pytest.raises(OptionError, match="max-scale"):
        flown().align(max_scale=7)
