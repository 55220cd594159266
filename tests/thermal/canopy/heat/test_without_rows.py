"""Crowns and closed crops from temperature alone."""

import geopandas as gpd
import numpy as np
import pytest
import shapely

import geolwp
from geolwp.errors import EvidenceError
from geolwp.simulation.farms.kinds import draw_flight
from geolwp.simulation.flight import in_plot, pixel_centres
from geolwp.thermal.canopy.heat.shade import shade_of
from geolwp.thermal.canopy.heat.survey import survey
from tests.plantings import Plot
from tests.rasters import NORTH, WEST, tags_of, thermal_of


@pytest.fixture
def canopy(tmp_path):
    def find(plot, values, **options):
        return geolwp.canopy(plot.file(tmp_path, values), output=tmp_path / "mask.tif", **options)

    return find


def layer_of(*shapes):
    on_ground = shapely.transform(np.array(shapes), lambda xy: (WEST, NORTH) + xy * (1, -1))
    return gpd.GeoDataFrame(geometry=on_ground, crs=32610)


def test_the_survey_summarises_each_cell():
    plot = Plot(6, 3, 0.075)
    values = 30 + plot.patches(0.2)
    cells, squares = survey(plot.layer(values), plot.pixel), values.reshape(4, 10, 8, 10)
    for found, reduce in ((cells.coolest, np.min), (cells.mean, np.mean), (cells.spread, np.std)):
        np.testing.assert_allclose(found, reduce(squares, axis=(1, 3)), atol=0.01)


def test_a_dry_block_of_uneven_crowns_is_kept(canopy):
    plot = Plot(60, 50, 0.15)
    cover, dry = plot.crowns(), plot.x > 35
    leaves = 28 + 8 * dry + plot.patches(0.3)
    values = plot.seen(cover, leaves, 39 + 5 * dry)
    mask = canopy(plot, values)
    pure = mask.to_numpy() == 1
    assert (mask.row_spacing, mask.plant_spacing) == pytest.approx((5, 5), rel=0.02)
    assert min(pure[(cover == 1) & part].mean() for part in (dry, ~dry)) > 0.4
    assert abs((values - 28 - 8 * dry)[pure].mean()) < 0.3


@pytest.mark.parametrize("way", [(0, 1), (-1, 1), (-1, 0)])
def test_shade_beside_uneven_crowns_is_left_out_by_its_side(canopy, way):
    plot = Plot(60, 60, 0.15)
    crowns = plot.crowns(spacing=6)
    shade = np.max([np.roll(crowns, n * np.array(way), (0, 1)) for n in range(7)], 0)
    values = plot.seen(crowns, 29 + 1.3 * plot.patches(0.5), 46 - 13 * shade)
    pure = canopy(plot, values).to_numpy() == 1
    assert crowns[pure].mean() > 0.99
    assert values[pure].mean() == pytest.approx(29, abs=0.1)


def orchard_with_replants(plot):
    """Shade falls northward, and is as cool as the leaves. Returns all crowns, and the replants."""
    is_young = (plot.x // 7 + 3 * (plot.y // 7)) % 7 == 0
    grown, young = plot.crowns(7, 1.7) * ~is_young, plot.crowns(7, 0.7) * is_young
    shade = np.max([np.roll(grown, -n, 0) for n in range(11)], 0)
    return grown + young, young, plot.seen(grown + young, 31, 46 - 15 * shade)


def test_shade_as_cool_as_the_leaves_is_left_out_and_replants_are_not(canopy):
    plot = Plot(70, 70, 0.15)
    crowns, young, values = orchard_with_replants(plot)
    pure = canopy(plot, values).to_numpy() == 1
    assert crowns[pure].mean() > 0.95
    assert pure[young * plot.crowns(7, 0.15) > 0.9].mean() > 0.9


def test_the_shade_does_not_depend_on_the_block_size(canopy):
    plot = Plot(70, 70, 0.15)
    values = orchard_with_replants(plot)[2]
    whole = canopy(plot, values).to_numpy()
    with geolwp.engine_settings(block_size=64):
        np.testing.assert_array_equal(canopy(plot, values).to_numpy(), whole)


def test_crowns_of_seven_pixels_are_not_warmed_by_the_soil(canopy):
    plot = Plot(80, 80, 0.45)
    values = plot.seen(plot.crowns(), 29, 47, blur=0.8)
    assert values[canopy(plot, values).to_numpy() == 1].mean() < 29.3


def test_the_sunlit_side_of_a_crown_is_no_shade():
    plot = Plot(30, 30, 0.15)
    celsius = np.where(plot.crowns() == 1, 30 + 0.8 * (plot.x % 5 - 2.5), np.nan)
    assert shade_of([celsius], 11, np.array([0, -1])) == (0, 0)


def test_weeds_between_the_trees_stop_the_tool(canopy):
    plot = Plot(70, 70, 0.2)
    crowns = plot.crowns(spacing=7)
    weeds = (plot.patches(4) > 0.9) & (plot.crowns(spacing=7, radius=2.2) == 0)
    with pytest.raises(EvidenceError, match=r"weeds.*surface"):
        canopy(plot, plot.seen(crowns, 32, 47 - 18 * weeds))


@pytest.mark.parametrize(("ground", "seed"), [("flooded", 104), ("mulch", 107)])
def test_cool_ground_around_warm_crowns_stops_the_tool(tmp_path, ground, seed):
    thermal = thermal_of(draw_flight("trees", ground, seed=seed), tmp_path / "thermal.tif")
    with pytest.raises(EvidenceError, match="surface"):
        geolwp.canopy(thermal, output=tmp_path / "mask.tif")


def test_a_pale_road_through_an_orchard_is_no_row_of_trees(canopy):
    plot = Plot(70, 70, 0.15)
    road, cover = abs(plot.y - 35) < 1.5, plot.crowns() * (abs(plot.y - 35) > 5)
    pure = canopy(plot, plot.seen(cover, 34, 53 - 8 * road)).to_numpy() == 1
    assert not pure[road].any()
    assert pure[plot.crowns(radius=0.5) * cover == 1].mean() > 0.95


def test_young_trees_are_kept_to_the_edge_and_the_soil_by_a_road_is_not(canopy):
    plot = Plot(70, 60, 0.15)
    inside = (abs(plot.x - 35) < 30) & (abs(plot.y - 30) < 25)
    cover, road = plot.crowns(radius=0.75) * inside, abs(plot.x - 67) < 1.5
    pure = canopy(plot, plot.seen(cover, 30, 42 + 6 * road + 0.7 * plot.patches(1))).to_numpy() == 1
    assert pure[plot.crowns(radius=0.2) * inside == 1].mean() > 0.98
    assert cover[pure].mean() > 0.97


@pytest.mark.parametrize("ground", ["deep shade", "grass strips", "grass"])
def test_crowns_beside_something_cooler_stop_the_tool(canopy, ground):
    plot = Plot(60, 50, 0.15)
    cool = {"deep shade": plot.crowns(east=1), "grass strips": plot.band(plot.y, 5, 1.4)}
    with pytest.raises(EvidenceError, match=r"grass.*surface"):
        canopy(plot, plot.seen(plot.crowns(), 34, 47 - 18 * cool.get(ground, 1)))


def test_long_shadows_as_cool_as_the_crowns_stop_the_tool(canopy):
    plot = Plot(60, 50, 0.15)
    crowns = plot.crowns(radius=1)
    shade = np.max([np.roll(crowns, (n, n), (0, 1)) for n in range(0, 13, 2)], 0)
    with pytest.raises(EvidenceError, match="long shadows"):
        canopy(plot, plot.seen(crowns, 31, 47 - 16.8 * shade))


def test_points_do_not_vouch_for_cool_fallow_of_another_grain(canopy):
    plot = Plot()
    is_fallow = plot.x > 20
    values = plot.seen(1, 29 + np.where(is_fallow, 0.8, 0.25) * plot.patches(0.25), 0)
    mask = canopy(plot, values, crop_points=layer_of(shapely.Point(5, 5))).to_numpy()
    assert (mask[is_fallow] == 2).mean() > 0.95
    assert (mask[plot.x < 18] == 1).mean() > 0.95


def test_the_shade_between_trees_that_nearly_touch_is_not_their_row(canopy):
    plot = Plot(70, 60, 0.15)
    along = plot.x + 1.7 * (plot.y // 6) ** 2  # the trees of two rows do not line up
    crowns = np.hypot(along % 4 - 2, plot.y % 6 - 3) < 1.6
    values = plot.seen(crowns, 30, 47 - 12 * plot.band(plot.y, 6, 2.4, offset=3))
    assert values[canopy(plot, values).to_numpy() == 1].mean() == pytest.approx(30, abs=0.3)


def test_sky_is_not_canopy(canopy):
    plot = Plot(8, 6, 0.05)
    with pytest.raises(EvidenceError, match="sky"):
        canopy(plot, plot.seen(np.hypot(plot.x - 4, plot.y - 3) < 2, 29, 5 + plot.y * 1.5))


def test_a_closed_surface_gives_a_relative_map_until_it_is_shown_to_be_crop(tmp_path):
    plot = Plot()
    thermal = plot.file(tmp_path, plot.seen(1, 28 + plot.x / 5, 0))
    geolwp.cwsi(thermal, output=tmp_path / "cwsi.tif")
    assert tags_of(tmp_path / "cwsi.tif")["whole_surface"] == "yes"
    with pytest.raises(EvidenceError, match="closed crop from bare ground"):
        geolwp.cwsi(thermal, t_wet=25, t_dry=37)
    shown = {"boundary": shapely.box(0, 0, 30, 24), "crop_points": shapely.Point(9, 9)}
    for option, shape in shown.items():
        index = geolwp.cwsi(thermal, t_wet=25, t_dry=37, **{option: layer_of(shape)})
        assert index.mean_cwsi == pytest.approx(0.5, abs=0.01)


def test_a_warm_block_stops_the_tool_until_points_settle_it(canopy, tmp_path):
    plot = Plot()
    warm = plot.x > 20
    values = plot.seen(1, 28 + 8 * warm, 0)
    with pytest.raises(EvidenceError, match=r"thirsty or fallow.*mask_doubt\.png"):
        canopy(plot, values)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mask_doubt.png", "thermal.tif"]
    cool, thirsty = shapely.Point(5, 5), shapely.Point(25, 5)
    assert (canopy(plot, values, crop_points=layer_of(cool, thirsty)) == 1).mean() > 0.97
    mask = canopy(plot, values, crop_points=layer_of(cool))
    assert (mask.to_numpy()[plot.x > 21] == 2).all()
    assert mask.unjudged_area == pytest.approx(240, rel=0.1)


def test_a_small_warm_patch_is_not_judged_and_sets_no_reference(tmp_path):
    plot = Plot()
    patch = (abs(plot.x - 9) < 3) & (abs(plot.y - 9) < 3)
    thermal = plot.file(tmp_path, plot.seen(1, np.where(patch, 38, 28 + plot.y / 8), 0))
    assert (geolwp.canopy(thermal).to_numpy()[patch] == 2).mean() > 0.8
    assert geolwp.cwsi(thermal).t_dry < 31.5


def test_lanes_of_grass_as_cool_as_the_watered_trees_stop_the_tool(tmp_path):
    flight = draw_flight("trees", "grass alleys", "dry block", seed=543)
    with pytest.raises(EvidenceError, match="unbroken lanes"):
        geolwp.canopy(thermal_of(flight, tmp_path / "thermal.tif"), output=tmp_path / "mask.tif")


def test_lines_that_run_across_an_orchards_rows_are_not_taken_for_hedges(tmp_path):
    flight = draw_flight("trees", "two blocks", "sunlit side", seed=629)
    found = geolwp.canopy(thermal_of(flight, tmp_path / "thermal.tif")).to_numpy() == 1
    depth = flight.field.inside_canopy(*in_plot(flight.grid, *pixel_centres(flight.grid.window)))
    assert found[depth > 0.8].mean() > 0.6
