import geopandas as gpd
import numpy as np
import pytest
import rasterio
import xarray as xr

import geolwp
from geolwp.errors import EvidenceError
from geolwp.thermal.mosaic import open_mosaic
from tests.thermal.destriping.patterns import draw_field
from tests.thermal.destriping.scenes import Scene, as_array, bands, distances

pytestmark = pytest.mark.slow

ROWS, CLOSED = Scene(), Scene(cover=1)
VINEYARD = "thermal/vineyard/Demo_Input_TIR.tif"


def destriped(values, grid, **options):
    result = geolwp.destripe(as_array(values, grid), **options)
    return result.to_numpy(), result.attrs


def causes(facts):
    return [each["cause"] for each in facts["bands"]]


@pytest.mark.parametrize(
    ("shape", "angle", "width"),
    [
        ("square", 0, 12),
        ("square", 24, 9),  # nearly along the rows
        ("sine", 63, 11),
        ("blended", 116, 15),
        ("random", 141, 10),
        ("sawtooth", 90, 14),
    ],
)
def test_stripes_that_move_soil_and_crop_alike_are_removed(shape, angle, width):
    truth, stripes = ROWS.temperatures(), 1.2 * bands(ROWS.grid, shape, angle, width)
    values, facts = destriped(truth + stripes, ROWS.grid)
    assert (values - truth).std() < 0.3
    assert values.mean() == pytest.approx((truth + stripes).mean(), abs=0.01)
    assert abs((facts["bands"][0]["direction"] - angle + 90) % 180 - 90) < 2
    assert "removed" in facts["destriped"]


@pytest.mark.parametrize("shape", ["square", "seam"])
def test_a_margin_shows_the_cameras_stripes_in_a_closed_crop(shape):
    scene = Scene(cover=1, margin=6)
    truth = scene.temperatures()
    values, facts = destriped(truth + bands(scene.grid, shape, 35, 11), scene.grid)
    assert (values - truth).std() < 0.2
    assert "bare ground" in facts["bands"][0]["reason"]


@pytest.mark.parametrize("angle", [20, 110])
@pytest.mark.parametrize(
    ("scene", "soil"),
    [(ROWS, 0), (ROWS, 0.4), (ROWS, 2.5), (Scene(margin=6), 1), (Scene(cover=1, margin=6), 0)],
    ids=["leaves", "some soil", "wet soil", "alike within a margin", "closed within a margin"],
)
def test_irrigation_strips_keep_their_very_pixels(scene, soil, angle):
    strips = 1.5 * bands(scene.grid, "square", angle, 12)
    given = scene.temperatures(strips, soil * strips)
    values, facts = destriped(given, scene.grid)
    np.testing.assert_array_equal(values, given)
    assert (set(causes(facts)), facts.get("stripes")) == ({"field"}, None)


@pytest.mark.parametrize("size", [1.0, 3.0])
def test_strips_of_whole_rows_are_not_removed_even_if_the_soil_moves_alike(size):
    scene = Scene(spacing=size)
    strips = 1.2 * np.sign(np.sin(np.pi * distances(scene.grid, scene.row_angle) / 12))
    given = scene.temperatures(strips, strips)
    values, facts = destriped(given, scene.grid)
    np.testing.assert_array_equal(values, given)
    assert facts["stripes_left"] == "doubtful"


@pytest.mark.parametrize("turn", [-14, 6, 19])
def test_the_slanted_border_of_a_dry_block_is_held_and_not_removed(turn):
    block = 1.3 * bands(ROWS.grid, "seam", ROWS.row_angle + turn, 10)
    given = ROWS.temperatures(block, block)
    values, facts = destriped(given, ROWS.grid)
    np.testing.assert_array_equal(values, given)
    assert facts["stripes_left"] == "doubtful"


@pytest.mark.parametrize(
    ("pattern", "seed"),
    [
        ("slanted valve blocks", 4),
        ("slanted valve blocks", 20),
        ("flood borders", 2),
        ("strips across rows", 6),
        ("sprinkler lanes", 4),
        ("strip trial", 22),
        ("sprinkler lanes", 31500),
        ("soil bands", 19),
        ("terraces", 2),
        ("pivot rings", 2),
        ("pivot rings", 4),
    ],
)
def test_a_fields_pattern_that_moves_soil_and_crop_alike_is_held_and_not_removed(pattern, seed):
    given, grid = draw_field(pattern, seed)
    values, facts = destriped(given, grid)
    np.testing.assert_array_equal(values, given)
    assert facts["stripes_left"]


@pytest.mark.parametrize(("seed", "cause"), [(4, "field"), (20, "field"), (18, "doubtful")])
def test_bands_of_larger_and_smaller_plants_stay(seed, cause):
    given, grid = draw_field("bands of vigour", seed)
    values, facts = destriped(given, grid)
    np.testing.assert_array_equal(values, given)
    assert causes(facts) == [cause]
    assert "smaller plants" in facts["bands"][0]["reason"]


def test_the_edge_of_a_block_is_not_removed_with_the_seam_above_it():
    scene = Scene(margin=6)
    across = distances(scene.grid, scene.row_angle)
    block, stripes = 2.0 * (across > 48), np.sign(np.sin(np.pi * across / 12))
    given = (scene.temperatures(block, block) + stripes).astype(np.float32)
    values, facts = destriped(given, scene.grid)
    np.testing.assert_array_equal(values, given)
    assert facts["stripes_left"] == "doubtful"


def test_two_jumps_of_a_creeping_offset_do_not_become_a_slope():
    scene = Scene(cover=1, margin=6)
    truth = scene.temperatures()
    stripes = 1.8 * (2 * (distances(scene.grid, 0) / 30 % 1) - 1)
    values, facts = destriped(truth + stripes, scene.grid)
    assert (values - truth).std() < stripes.std() + 0.01
    assert facts["stripes_left"] == "doubtful"


def test_a_dry_block_with_two_soft_edges_is_not_removed_even_if_the_soil_moves_alike():
    across = distances(ROWS.grid, 80)
    block = 1.4 * (np.tanh(across - 30) - np.tanh(across - 55))
    given = ROWS.temperatures(block, block)
    np.testing.assert_array_equal(destriped(given, ROWS.grid)[0], given)


def test_a_jump_in_the_middle_of_a_line_is_held_in_doubt():
    across, along = (distances(ROWS.grid, angle) for angle in (90, 0))
    seam = 1.5 * np.sign(across - 39 + 14 * (along > 35))
    assert destriped(ROWS.temperatures() + seam, ROWS.grid)[1]["stripes_left"] == "doubtful"


def test_the_soft_edge_of_a_shadow_is_not_removed_though_it_crosses_the_margin():
    scene = Scene(margin=6)
    given = scene.temperatures() + 1.5 * np.tanh((distances(scene.grid, 90) - 40) / 2).astype("f4")
    values, facts = destriped(given, scene.grid)
    np.testing.assert_array_equal(values, given)
    assert facts["stripes_left"] == "doubtful"


def test_stripes_go_and_strips_across_them_stay():
    truth = ROWS.temperatures(2 * bands(ROWS.grid, "square", 20, 14))
    values, facts = destriped(truth + bands(ROWS.grid, "square", 100, 10), ROWS.grid)
    assert (values - truth).std() < 0.2
    assert sorted(causes(facts)) == ["camera", "field"]


@pytest.mark.parametrize(
    ("spacing", "contrast", "pixel"), [(0.76, 14, 0.125), (3, 3, 0.25), (6, 4, 0.3), (10, 5, 0.4)]
)
def test_rows_are_never_stripes(spacing, contrast, pixel):
    scene = Scene(spacing=spacing, contrast=contrast, pixel=pixel, row_angle=0)
    assert destriped(scene.temperatures(), scene.grid)[1]["bands"] == []


def test_one_dry_block_in_a_closed_crop_is_the_fields():
    block = 2.5 * bands(CLOSED.grid, "seam", 0, 10)
    assert destriped(CLOSED.temperatures(block), CLOSED.grid)[1]["bands"] == []


def test_bands_in_a_closed_crop_wait_for_the_users_word(tmp_path):
    truth = CLOSED.temperatures()
    given = (truth + 1.5 * bands(CLOSED.grid, "square", 70, 12)).astype(np.float32)
    values, facts = destriped(given, CLOSED.grid, output=tmp_path / "a.tif")
    np.testing.assert_array_equal(values, given)
    assert facts["stripes_left"] == open_mosaic(tmp_path / "a.tif").treatment.stripes == "doubtful"
    assert (tmp_path / "a_bands.png").exists()
    removed, kept = (geolwp.destripe(tmp_path / "a.tif", stripes=x) for x in ("camera", "field"))
    assert (removed.to_numpy() - truth).std() < 0.2
    np.testing.assert_array_equal(kept, given)
    assert "stripes" not in removed.attrs | kept.attrs


def test_no_result_depends_on_the_blocks_and_gaps_stay():
    given = ROWS.temperatures() + bands(ROWS.grid, "square", 55, 12)
    given[100:160, 200:330] = np.nan
    with geolwp.engine_settings(block_size=100, workers=2):
        small, facts = destriped(given, ROWS.grid)
    assert facts["removed"] == pytest.approx(1, abs=0.1)
    np.testing.assert_array_equal(small, destriped(given, ROWS.grid)[0])
    np.testing.assert_array_equal(np.isnan(small), np.isnan(given))


@pytest.mark.parametrize("kind", ["even", "sliver", "specks", "noise"])
def test_a_mosaic_with_nothing_to_see_is_left_alone(kind):
    rng, shape = np.random.default_rng(0), ROWS.grid.window.shape
    given = np.full(shape, 30, np.float32) + (kind != "even") * rng.normal(size=shape).astype("f4")
    given[{"sliver": np.s_[3:], "specks": rng.random(shape) > 0.01}.get(kind, np.s_[:0])] = np.nan
    np.testing.assert_array_equal(destriped(given, ROWS.grid)[0], given)


def test_run_removes_stripes_unless_told_not_to(tmp_path):
    truth = ROWS.temperatures()
    given = as_array(truth + 1.5 * bands(ROWS.grid, "square", 70, 12), ROWS.grid)
    for destripe, error in ((True, 0), (False, 1.5)):
        # Stripes that stay in look like the edges of shadows.
        options = {"destripe": destripe, "report": destripe, "clear_sky": not destripe}
        result = geolwp.run(given, output=tmp_path, polygons=False, **options)
        with rasterio.open(tmp_path / "thermal.tif") as file:
            assert (file.read(1) - truth).std() == pytest.approx(error, abs=0.2)
            assert ("destriped" in file.tags()) == destripe == (result.stripes is not None)
            assert float(file.tags()["gradient_unknown"]) == 4
        assert not destripe or "were removed: they move soil" in result.report.read_text("utf-8")


def test_run_gives_no_rates_until_the_user_says_whose_the_bands_are(tmp_path):
    given = as_array(CLOSED.temperatures(1.5 * bands(CLOSED.grid, "square", 70, 12)), CLOSED.grid)
    options = {"canopy": xr.ones_like(given), "rates": [0, 10, 20], "report": False}
    geolwp.run(given, output=tmp_path, **options)
    assert not (tmp_path / "prescription.zip").exists()
    with pytest.raises(EvidenceError, match="which they are"):
        geolwp.zones(cwsi=tmp_path / "cwsi.tif", rates=[0, 10, 20])
    geolwp.run(given, output=tmp_path, stripes="field", **options)
    assert gpd.read_file(tmp_path / "zones.gpkg")["rate"].nunique() > 1


@pytest.mark.parametrize("shape", ["square", "blended", "sine"])
@pytest.mark.parametrize("angle", [0, 40, 90, 125])
def test_stripes_put_on_the_real_vineyard_fall_to_a_third_of_a_degree(data, shape, angle):
    mosaic = open_mosaic(data / VINEYARD)
    truth = mosaic.temperature.read(mosaic.grid.window)
    values, _ = destriped(truth + bands(mosaic.grid, shape, angle, 15), mosaic.grid)
    assert np.nanstd(values - truth) < 0.35


@pytest.mark.parametrize("shape", ["square", "sawtooth", "sine"])
@pytest.mark.parametrize("angle", [81, 93])
def test_stripes_a_few_degrees_from_the_vine_rows_are_removed(data, shape, angle):
    mosaic = open_mosaic(data / VINEYARD)
    truth = mosaic.temperature.read(mosaic.grid.window)
    values, facts = destriped(truth + bands(mosaic.grid, shape, angle, 14), mosaic.grid)
    assert np.nanstd(values - truth) < 0.35
    assert facts.get("stripes_left") is None


@pytest.mark.parametrize(
    ("shape", "angle", "width", "seed"),
    [
        ("seam", 88.3, 14, 0),
        ("seam", 93, 14, 0),
        ("random", 95.9, 27, 5),  # faint cuts
        ("sine", 95.2, 28, 9),  # hidden by the rows' own edges
        ("blended", 90.6, 30, 21),
    ],
)
def test_stripes_near_the_vine_rows_that_stay_are_held_in_doubt(data, shape, angle, width, seed):
    mosaic = open_mosaic(data / VINEYARD)
    stripes = bands(mosaic.grid, shape, angle, width, seed)
    given = mosaic.temperature.read(mosaic.grid.window) + stripes
    assert destriped(given, mosaic.grid)[1]["stripes_left"] == "doubtful"


@pytest.mark.parametrize("name", [VINEYARD, "thermal/orchard/thermal.tif", "thermal/palm/206.tif"])
def test_real_mosaics_without_stripes_are_untouched(data, name):
    mosaic, result = open_mosaic(data / name), geolwp.destripe(data / name)
    np.testing.assert_array_equal(result, mosaic.temperature.read(mosaic.grid.window))
    assert result.attrs["bands"] == []


def test_the_striped_wheat_never_becomes_zones(data, tmp_path):
    striped = data / "flights" / "wheat_1_striped.tif"
    geolwp.destripe(striped, stripes="camera", output=tmp_path / "once.tif")
    for thermal in (striped, tmp_path / "once.tif"):
        result = geolwp.run(
            thermal, output=tmp_path / "run", mixed_pixels=True, polygons=False, report=False
        )
        assert (result.stripes.stripes_left, result.zones) == ("uneven", None)
        assert not (tmp_path / "run" / "zones.gpkg").exists()
