import numpy as np
import pytest
import rioxarray
from affine import Affine
from hypothesis import given, settings
from hypothesis import strategies as st

import geolwp
from geolwp.errors import EvidenceError, RasterError
from geolwp.simulation.field import Field
from geolwp.simulation.flight import Flight
from tests.rasters import NORTH, WEST, read_tif, striped_rows, tags_of, thermal_of, whole, write_tif


@pytest.mark.parametrize(
    ("field", "camera"),
    [
        (Field(31, 30, 12, row_angle=5, canopy_width=0.35), {}),
        (Field(32, 30, 12, row_angle=135, canopy_width=0.6), {}),
        (Field(33, 30, 12, canopy_width=1.0), {}),
        (Field(34, 30, 12, margin=25), {"pixel": 0.07}),
        (Field(35, 12, 7, margin=0), {"pixel": 0.012, "blur": 3}),
    ],
)
def test_simulated_canopy_is_kept_in_wet_and_dry_parts_alike(field, camera):
    flight = Flight(field, **camera)
    temperature = geolwp.clip(thermal_of(flight)).to_numpy()
    kept, cover = np.isfinite(temperature), whole(flight.truth(flight.cover))
    eastward = whole(flight.truth(lambda x, y: x / field.width))
    assert abs(np.nanmean(temperature - whole(flight.truth(field.canopy_temp)))) < 0.35
    assert (cover[kept] < 0.5).mean() < 0.02
    assert kept[(cover == 1) & (eastward < 0.2)].mean() > 0.55
    assert kept[(cover == 1) & (eastward > 0.8)].mean() > 0.55


def test_plants_warmer_than_the_wet_soil_stay_and_the_wet_soil_goes(tmp_path):
    wet, mask = striped_rows(width=200, canopy=26, soil=30)
    dry, _ = striped_rows(width=200, canopy=35, soil=52)
    found = geolwp.canopy(write_tif(tmp_path / "t.tif", np.hstack([wet, dry]))).to_numpy()
    for half in np.hsplit(found, 2):
        assert not half[~mask].any()
        assert half[mask].mean() > 0.55


@pytest.mark.parametrize(
    "stress", [np.linspace(0, 11, 600), 5.0 * (np.arange(600) > 300)], ids=["gradual", "block"]
)
def test_a_closed_canopy_keeps_its_stress_and_loses_its_road(tmp_path, stress):
    values = np.random.default_rng(0).normal(27, 0.3, (300, 600)) + stress
    values[100:190] = 50
    found = geolwp.canopy(write_tif(tmp_path / "t.tif", values)).to_numpy()
    assert not found[100:190].any()
    assert found[:90].mean(axis=0).min() > 0.9


@pytest.mark.parametrize("rows", [1, 4])
def test_rows_with_a_blocked_drip_line_stay(tmp_path, rows):
    values, mask = striped_rows(200, 300, canopy=29, soil=39)
    blocked = mask & (np.arange(300) >= 150) & (np.arange(300) < 150 + 10 * rows)
    found = geolwp.canopy(write_tif(tmp_path / "t.tif", values + 6 * blocked)).to_numpy()
    assert found[blocked].mean() > 0.55
    assert not found[~mask].any()


def test_stressed_crowns_stay_and_their_shade_goes(tmp_path):
    y, x = np.mgrid[:420, :420] / 10
    crowns, shadows = (np.hypot(x % 6 - 3 - east, y % 6 - 3) < 1.8 for east in (0, 1))
    stressed = crowns & ((x // 6 + 2 * (y // 6)) % 5 == 0)
    values = np.where(crowns, 29 + 5.0 * stressed, np.where(shadows, 35, 41))
    found = geolwp.canopy(write_tif(tmp_path / "t.tif", values)).to_numpy() == 1
    assert found[stressed].mean() > max(0.7, 0.95 * found[crowns & ~stressed].mean())
    assert crowns[found].mean() > 0.97


def test_a_cool_minority_without_rows_is_a_crop_only_in_hot_ground(tmp_path):
    cool = np.broadcast_to(np.arange(400) < 30, (300, 400))
    found = geolwp.canopy(write_tif(tmp_path / "t.tif", np.where(cool, 28.0, 44)))
    assert found.canopy_temp == pytest.approx(28)
    with pytest.raises(EvidenceError, match="cannot tell which is the crop"):
        pond = write_tif(tmp_path / "t.tif", np.where(cool, 20.0, 31))
        geolwp.canopy(pond, output=tmp_path / "mask.tif")


def test_water_and_faulty_pixels_are_not_canopy(tmp_path):
    values, mask = striped_rows(300, 300)
    values[:100, :100], values[200, 202], values[250, 252] = 17, -40, 120
    found = geolwp.canopy(write_tif(tmp_path / "t.tif", values)).to_numpy()
    assert found[:95, :95].sum() == found[200, 202] == found[250, 252] == 0
    assert found[110:][mask[110:]].mean() > 0.55


@settings(max_examples=6)
@given(st.integers(37, 300), st.integers(1, 4))
def test_blocks_and_threads_leave_no_trace(small_flight, block_size, workers):
    thermal = rioxarray.open_rasterio(small_flight.thermal).load()
    thermal[0, 100:130, 200:260] = np.nan
    expected = geolwp.canopy(thermal)
    with geolwp.engine_settings(block_size=block_size, workers=workers):
        np.testing.assert_array_equal(geolwp.canopy(thermal), expected)
    assert (expected[100:130, 200:260] == 255).all()


def test_coarse_pixels_need_a_mask_or_a_label(tmp_path):
    thermal = write_tif(tmp_path / "t.tif", striped_rows()[0], pixel=2)
    mask = write_tif(tmp_path / "m.tif", striped_rows()[1].astype("uint8"), pixel=2)
    with pytest.raises(EvidenceError, match="2 m, too coarse"):
        geolwp.cwsi(thermal)
    assert geolwp.clip(thermal, mask).max() < 29
    geolwp.canopy(thermal, mixed_pixels=True, output=tmp_path / "all.tif")
    geolwp.cwsi(thermal, tmp_path / "all.tif", output=tmp_path / "cwsi.tif")
    assert "mixed pixels" in tags_of(tmp_path / "cwsi.tif")["soil_removal"]


def test_bare_ground_is_refused(tmp_path):
    with pytest.raises(EvidenceError, match="too hot for leaves"):
        geolwp.canopy(
            write_tif(tmp_path / "t.tif", striped_rows(canopy=53, soil=57)[0]), unit="celsius"
        )


@pytest.mark.parametrize(("canopy", "nodata"), [(1, None), (255, None), (1, 0)])
def test_a_finer_mask_keeps_only_pixels_that_it_fills(tmp_path, canopy, nodata):
    values, mask = striped_rows()
    fine = np.kron(mask, np.full((4, 4), canopy, "uint8"))
    shifted = Affine(0.025, 0, WEST + 0.05, 0, -0.025, NORTH)  # by half a thermal pixel
    clipped = geolwp.clip(
        write_tif(tmp_path / "t.tif", values),
        write_tif(tmp_path / "m.tif", fine, transform=shifted, nodata=nodata),
    )
    assert np.isfinite(clipped[5, 10:20]).to_numpy().tolist() == [0, 1, 1, 1, 1, 1, 0, 0, 0, 0]


def test_what_is_no_mask_or_an_empty_one_is_refused(tmp_path):
    thermal = write_tif(tmp_path / "t.tif", striped_rows()[0])
    with pytest.raises(RasterError, match="not a canopy mask"):
        geolwp.clip(thermal, thermal)
    empty = write_tif(tmp_path / "m.tif", np.zeros((120, 160), "uint8"))
    with pytest.raises(EvidenceError, match="No pixel"):
        geolwp.clip(thermal, empty, output=tmp_path / "out.tif")
    assert not (tmp_path / "out.tif").exists()


@pytest.mark.filterwarnings("ignore:Transform that is non-rectilinear")
def test_a_rotated_grid_is_kept(tmp_path):
    turned = Affine.translation(WEST, NORTH) @ Affine.rotation(30) @ Affine.scale(0.1, -0.1)
    found = geolwp.canopy(write_tif(tmp_path / "a.tif", striped_rows()[0], transform=turned))
    assert found.rio.transform() == turned
    np.testing.assert_array_equal(
        found, geolwp.canopy(write_tif(tmp_path / "b.tif", striped_rows()[0]))
    )


def test_the_real_vineyard_keeps_its_warm_vines_and_loses_its_road(data):
    path = data / "thermal/vineyard/Demo_Input_TIR.tif"
    found, temperature = geolwp.canopy(path).to_numpy() == 1, read_tif(path)
    north_west, south_east = np.s_[30:80, 10:70], np.s_[140:195, 200:260]
    assert not found[:13, :200].any()
    assert 0.28 < found[north_west].mean() < 0.5
    assert 0.28 < found[south_east].mean() < 0.5
    means = [temperature[part][found[part]].mean() for part in (north_west, south_east)]
    assert means[1] > means[0] + 2
    assert not found[18:45, 214:].any()  # the yard
    # Where the contrast fades in the east, the alleys still stay out.
    across = temperature[52:68, 190:250]
    is_alley = (across[1:-1] > across[:-2]) & (across[1:-1] > across[2:])
    assert found[53:67, 190:250][is_alley].mean() < 0.05


def test_the_real_orchard_cannot_tell_its_trees_from_its_grass(data, tmp_path):
    with pytest.raises(EvidenceError, match="may as well be the crop"):
        geolwp.canopy(data / "thermal/orchard/thermal.tif", output=tmp_path / "mask.tif")


def test_the_real_wheat_is_mapped_as_a_whole_surface(data):
    mask = geolwp.canopy(data / "flights/wheat_1_striped.tif", scale=0.02, offset=0)
    assert mask.whole_surface
    assert mask.canopy_share > 0.95


def test_the_real_palms_are_a_closed_canopy_with_hot_gaps(data):
    clipped = geolwp.clip(data / "thermal/palm/206.tif")
    assert np.isfinite(clipped).mean() > 0.95
    assert clipped.max() < 40  # the gaps reach 52 °C
