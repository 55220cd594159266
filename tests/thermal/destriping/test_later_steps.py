"""Stripes must not reach a decision by way of the tools of one step."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
import xarray as xr

import geolwp
from geolwp.errors import EvidenceError, TableError
from geolwp.simulation import records
from geolwp.simulation.farms.kinds import draw_flight
from geolwp.simulation.field import Field
from geolwp.simulation.flight import Flight
from geolwp.thermal.mosaic import open_mosaic
from tests.rasters import thermal_of
from tests.thermal.destriping.scenes import Scene, as_array, bands, distances

pytestmark = pytest.mark.slow

ROWS = Scene()


def test_cwsi_and_clip_remove_stripes_unless_told_not_to():
    truth = ROWS.temperatures()
    given = as_array(truth + 1.5 * bands(ROWS.grid, "square", 70, 12), ROWS.grid)
    mask = xr.ones_like(given).where(truth < 33, 0)
    for destripe, error in ((True, 0), (False, 1.5)):
        clipped = geolwp.clip(given, mask, destripe=destripe)
        assert np.nanstd(clipped - truth) == pytest.approx(error, abs=0.2)
    level = geolwp.destripe(given)
    np.testing.assert_array_equal(geolwp.cwsi(given, mask), geolwp.cwsi(level, mask))
    assert "destriped" not in geolwp.cwsi(clipped).attrs


def test_canopy_and_plots_remove_stripes_unless_told_not_to():
    truth = ROWS.temperatures()
    level, striped = (
        as_array(truth + size * bands(ROWS.grid, "square", 0, 12), ROWS.grid) for size in (0, 1.5)
    )
    boxes = [shapely.box(500_000 + x, 3_999_940, 500_004 + x, 3_999_990) for x in range(5, 80, 6)]
    plots = gpd.GeoDataFrame(geometry=boxes, crs=32611)
    true = geolwp.plots(plots, thermal=level)["canopy_temp"]
    assert (geolwp.plots(plots, thermal=striped)["canopy_temp"] - true).std() < 0.2
    assert (geolwp.plots(plots, thermal=striped, destripe=False)["canopy_temp"] - true).std() > 1
    assert "°C SD removed" in geolwp.canopy(striped).attrs["destriped"]


def test_a_mask_spares_the_search_of_its_own_mosaic_only(tmp_path):
    truth, passes = ROWS.temperatures(), set()
    level = as_array(truth, ROWS.grid)
    geolwp.canopy(level, output=tmp_path / "mask.tif")
    with geolwp.on_progress(lambda label, *_: passes.add(label)):
        geolwp.cwsi(level, tmp_path / "mask.tif")
        assert "Looking for stripes" not in passes
        later = as_array(truth + 1.5 * bands(ROWS.grid, "square", 70, 12), ROWS.grid)
        assert "°C SD removed" in geolwp.cwsi(later, tmp_path / "mask.tif").attrs["destriped"]
        assert "Looking for stripes" in passes


def test_map_searches_and_changes_nothing_without_stripes(cotton_model, small_flight):
    searched, plain = (
        geolwp.map(cotton_model, small_flight.thermal, set=small_flight.set, destripe=destripe)
        for destripe in (True, False)
    )
    assert ("destriped" in searched.attrs, "destriped" in plain.attrs) == (True, False)
    np.testing.assert_array_equal(searched, plain)


@pytest.mark.parametrize("is_clipped", [False, True])
def test_the_striped_wheat_never_becomes_zones_step_by_step(data, is_clipped):
    striped = data / "flights" / "wheat_1_striped.tif"
    index = geolwp.cwsi(geolwp.clip(striped) if is_clipped else striped)
    for tool in (geolwp.zones, geolwp.classify):
        with pytest.raises(EvidenceError, match="change along their length"):
            tool(cwsi=index)


def test_uneven_bands_stay_if_the_user_knows_them_for_treatments():
    scene = Scene(margin=8)
    strength = 1.5 + 1.5 * np.sin(distances(scene.grid, 160) / 8)
    values = scene.temperatures() + strength * bands(scene.grid, "square", 70, 12)
    given = as_array(values, scene.grid)
    held, once = (geolwp.destripe(given, stripes=each) for each in ("auto", "camera"))
    np.testing.assert_array_equal(held, given)
    assert held.attrs["stripes_left"] == once.attrs["stripes_left"] == "uneven"
    kept = geolwp.destripe(given, stripes="field")
    assert kept.attrs.get("stripes_left") is None
    np.testing.assert_array_equal(kept, given)
    assert geolwp.destripe(once, stripes="field").attrs["stripes_left"] == "uneven"


def test_uneven_stripes_give_no_figures_for_plots(tmp_path, cotton_model):
    import rasterio

    field = Field()
    for name in ("even", "uneven"):
        thermal_of(Flight(field), tmp_path / f"{name}.tif")
    with rasterio.open(tmp_path / "uneven.tif", "r+", IGNORE_COG_LAYOUT_BREAK="YES") as file:
        file.update_tags(stripes="uneven")
    assert open_mosaic(tmp_path / "uneven.tif").treatment.stripes == "uneven"
    records.soil_probe(field).to_csv(tmp_path / "soil.csv")
    flights = pd.DataFrame({"flight": ["even", "uneven"], "thermal": ["even.tif", "uneven.tif"]})
    flights.assign(soil="soil.csv", **vars(field.weather)).to_csv(tmp_path / "f.csv", index=False)
    plots, out = records.plots(field), tmp_path / "out"
    season = geolwp.season(tmp_path / "f.csv", model=cotton_model, plots=plots, output=out)
    assert (season.done, season.changes) == (2, [])
    counts = pd.read_csv(out / "season.csv").groupby("flight")[["lwp", "canopy_temp"]].count()
    assert counts.loc["even"].all()
    assert not counts.loc["uneven"].any()
    for given in ({"run": out / "uneven"}, {"thermal": tmp_path / "uneven.tif"}):
        with pytest.raises(EvidenceError, match="change along their length"):
            geolwp.plots(plots, **given)
    points = plots.assign(geometry=plots.centroid, lwp=-1.5)
    with pytest.raises(EvidenceError, match="Samples of"):
        geolwp.samples(points, tmp_path / "uneven.tif")


@pytest.mark.parametrize("flaw", [{"stripes": "uneven"}, {"soil_warming": 1.8}])
def test_flawed_samples_train_no_model(flaw):
    table = pd.DataFrame({"flight": ["a", "b"] * 10, "lwp": np.linspace(-2, -1, 20)})
    table = table.assign(canopy_temp=25 - 5 * table.lwp).join(pd.DataFrame([flaw]))
    with pytest.raises(TableError, match="would bias"):
        geolwp.train(table)


def test_a_dry_block_across_a_pivot_is_not_removed_as_a_seam(tmp_path):
    flight = draw_flight("cotton", "pivot", "dry block", "uneven leaves", seed=9105)
    thermal = thermal_of(flight, tmp_path / "thermal.tif")
    with xr.open_dataarray(thermal, engine="rasterio") as before:
        assert np.nanstd(geolwp.destripe(thermal).values - before.values[0]) < 0.15


@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        ("closed+dry block", 9103),  # its margin is too cool to seem bare
        ("vines+dry block", 9102),
        ("closed+fallow", 9102),  # a large step beside a small one
        ("vines+two blocks+dry block", 9103),  # its leaves warm more than its soil
        ("vines+dry block", 31506),
        ("cotton", 2),  # its patches make a narrow wave by chance
    ],
)
def test_a_farms_own_pattern_holds_back_no_rates(tmp_path, kind, seed):
    thermal = thermal_of(draw_flight(*kind.split("+"), seed=seed), tmp_path / "thermal.tif")
    facts = geolwp.destripe(thermal).attrs
    assert (facts["removed"], facts.get("stripes_left")) == (0, None)
