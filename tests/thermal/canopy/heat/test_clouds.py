"""A cloud's shadow, against the edges that irrigation draws."""

import numpy as np
import pytest

import geolwp
from geolwp.errors import EvidenceError
from geolwp.simulation.farms.kinds import draw_flight
from geolwp.simulation.field import Field
from geolwp.simulation.flight import Flight
from tests.plantings import Plot
from tests.rasters import thermal_of

PLOT = Plot(60, 50, 0.15)
ROUND = np.hypot(PLOT.x - 8, PLOT.y - 12) - 27
STRAIGHT = PLOT.x + 0.4 * PLOT.y - 38
CORNER = np.maximum(PLOT.x - 33, PLOT.y - 28)
PLANTED = (abs(PLOT.x - 30) < 22) & (abs(PLOT.y - 25) < 17)


def canopy(folder, beyond, planted=True, cools=True, across=None, leaf_step=2.5, **options):
    """Soil and leaves are cooler where `beyond` is under 0, as far as `cools` allows."""
    plot = Plot(60, 50, 0.15)
    cover = plot.band(plot.across() if across is None else across, 2.5, 1.1) * planted
    cool = np.clip(0.5 - beyond / 3, 0, 1) * cools
    values = plot.seen(cover, 32 - leaf_step * cool, 47 - 5 * cool + 0.6 * plot.patches(1))
    return geolwp.canopy(plot.file(folder, values), output=folder / "mask.tif", **options)


def test_a_crooked_shadow_stops_the_tool_unless_the_sky_was_clear(tmp_path):
    with pytest.raises(EvidenceError, match=r"cloud.*clear_sky.*mask_doubt\.png"):
        canopy(tmp_path, ROUND)
    assert canopy(tmp_path, ROUND, clear_sky=True).canopy_share > 0.15


def test_a_straight_shadow_shows_on_the_headland(tmp_path):
    with pytest.raises(EvidenceError, match="cloud"):
        canopy(tmp_path, STRAIGHT, PLANTED)


@pytest.mark.parametrize(("crop", "seed"), [("cotton", 100), ("trees", 109)])
def test_the_headland_shows_a_shadow_that_the_planting_blurs(tmp_path, crop, seed):
    thermal = thermal_of(draw_flight(crop, "cloud", seed=seed), tmp_path / "thermal.tif")
    with pytest.raises(EvidenceError, match="cloud"):
        geolwp.canopy(thermal, output=tmp_path / "mask.tif")


@pytest.mark.parametrize(
    "field",
    [
        {"beyond": STRAIGHT, "planted": PLANTED, "cools": PLANTED},
        {"beyond": CORNER},
        {"beyond": ROUND, "across": ROUND},
        {"beyond": ROUND, "leaf_step": 0},
        {"beyond": ROUND, "leaf_step": 8},
        {"beyond": ROUND / 15},
    ],
    ids=["valve", "plot", "pivot", "other soil", "dry patch", "slope"],
)
def test_what_water_and_soil_draw_is_no_shadow(tmp_path, field):
    assert canopy(tmp_path, **field).canopy_share > 0.08


def test_the_steps_that_mottle_makes_on_a_steep_slope_are_no_shadow(tmp_path):
    flight = Flight(Field(seed=9, row_angle=227, drying=-3), pixel=0.1)
    thermal = thermal_of(flight, tmp_path / "thermal.tif")
    assert geolwp.canopy(thermal, output=tmp_path / "mask.tif").canopy_share > 0.05
