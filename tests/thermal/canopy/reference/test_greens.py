import numpy as np
import pytest

import geolwp
from geolwp.errors import EvidenceError
from geolwp.simulation.farms.kinds import draw_flight, write_mosaics
from tests.rasters import write_tif
from tests.thermal.canopy.reference.scenes import FINE, Scene


def weedy(weeds=28):
    scene = Scene()
    leaves = 33 + 3 * scene.y / 24
    scene.paint(scene.noise(0.4) + 1.5 * scene.noise(7) > 0.6, weeds)
    scene.paint(scene.rows(1.0, 0.55), leaves)
    return scene, leaves


@pytest.mark.parametrize("weeds", [28, 41], ids=["cooler", "warmer"])
def test_weeds_of_the_crops_own_colour_are_left_out(tmp_path, weeds):
    scene, leaves = weedy(weeds)
    flown = scene.fly(tmp_path)
    assert flown.worst_error(geolwp.clip(**flown.inputs), leaves) < 0.5


@pytest.mark.parametrize("pixel", [0.1, 0.2])
def test_no_result_depends_on_the_block_size(tmp_path, pixel):
    inputs = weedy()[0].fly(tmp_path, pixel).inputs
    with geolwp.engine_settings(block_size=70):
        in_blocks = geolwp.clip(**inputs)
    np.testing.assert_array_equal(in_blocks, geolwp.clip(**inputs))


def test_a_grass_verge_is_not_crop_but_rows_that_close_are(tmp_path):
    scene = Scene()
    scene.paint(scene.x < 4, 27)
    scene.paint((scene.rows(1.0, 0.55) & (scene.x > 4)) | (scene.x > 19), 34)
    clipped = geolwp.clip(**scene.fly(tmp_path).inputs)
    assert clipped[:, :35].count() < 0.02 * clipped[:, :35].size
    assert clipped[:, 240:].notnull().all()


@pytest.mark.parametrize(
    ("bare", "grass"), [(0.3, 28), (0.3, 39), (0, 28)], ids=["strips", "dry grass", "no soil"]
)
def test_grassed_alleys_stop_until_points_or_heights_settle_them(tmp_path, bare, grass):
    scene = Scene(36, 30, angle=0)
    vines = scene.rows(2.5, 0.8)
    scene.paint(np.abs(scene.off_row(2.5)) > (0.4 + bare if bare else -1), grass)
    scene.paint(vines, 34)
    inputs = scene.fly(tmp_path).inputs
    with pytest.raises(EvidenceError, match=r"two kinds of green.*crop_points"):
        geolwp.clip(**inputs, output=tmp_path / "out.tif")
    assert (tmp_path / "out_doubt.png").exists()
    points = scene.points((10.1, 8), (20, 15), (24.9, 22))
    heights = write_tif(tmp_path / "dsm.tif", 50 + 1.8 * vines.astype("f4"), pixel=FINE)
    for evidence in ({"crop_points": points}, {"surface": heights}):
        assert geolwp.clip(**inputs, **evidence).mean() == pytest.approx(34, abs=0.3)


def test_cool_patches_of_another_green_in_a_closed_crop_are_not_judged(tmp_path):
    scene = Scene(42, 30)
    weeds, wet, dry = (np.hypot(scene.x - x, scene.y - 15) < 2.5 for x in (8, 21, 34))
    scene.paint(scene.x > 0, 33)
    scene.paint(weeds, 28, (110, 155, 60))
    scene.paint(wet, 28, (64, 118, 53))
    scene.paint(dry, 38, (130, 140, 60))
    flown = scene.fly(tmp_path)
    unjudged = geolwp.canopy(**flown.inputs).to_numpy() == 2
    assert unjudged[flown.averaged(weeds) > 0].all()
    assert not unjudged[:, 130:].any()


def test_twin_rows_on_a_bed_are_one_crop(tmp_path):
    scene = Scene()
    leaves = 30 + 5 * scene.y / 24
    scene.paint(np.abs(np.abs(scene.off_row(1.8)) - 0.35) < 0.2 + 0.03 * scene.noise(0.3), leaves)
    flown = scene.fly(tmp_path)
    assert flown.worst_error(geolwp.clip(**flown.inputs), leaves) < 0.3


def test_points_near_the_edge_of_a_row_in_grass_find_its_middle(tmp_path):
    scene = Scene(36, 30, angle=0)
    scene.paint(scene.x > 0, 28)
    scene.paint(scene.rows(3, 1.4), 34)
    points = scene.points((9.55, 8), (21.55, 15), (27.55, 22))
    clipped = geolwp.clip(**scene.fly(tmp_path).inputs, crop_points=points)
    assert clipped.mean() == pytest.approx(34, abs=0.2)
    assert clipped.notnull().mean() > 0.2


@pytest.mark.parametrize(("crown", "slant"), [(1.1, 0), (1.5, 0.5)], ids=["square", "staggered"])
def test_thin_strips_of_grass_between_trees_are_never_mapped_in_their_place(tmp_path, crown, slant):
    scene = Scene(54, 48)
    along = scene.along + 6.5 * slant * np.rint(scene.across / 5)
    trees = np.hypot(scene.off_row(5), along - 6.5 * np.rint(along / 6.5)) < crown
    scene.paint(np.abs(scene.off_row(5)) > 2.1, 28)
    scene.paint(trees, 34)
    inputs = scene.fly(tmp_path).inputs
    with pytest.raises(EvidenceError, match=r"two kinds of green in bands 5.0 m"):
        geolwp.clip(**inputs, output=tmp_path / "out.tif")
    deep = np.flatnonzero(np.hypot(scene.off_row(5), along - 6.5 * np.rint(along / 6.5)) < 0.5)
    points = scene.points(*zip(scene.x.flat[deep[::4000]], scene.y.flat[deep[::4000]], strict=True))
    assert geolwp.clip(**inputs, crop_points=points).mean() == pytest.approx(34, abs=0.2)


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["clip", "run"])
def test_points_that_mark_grass_on_one_mosaic_and_vines_on_the_other_stop(tmp_path, tool):
    scene = Scene(30, 24, angle=0)
    scene.paint((np.abs(scene.off_row(2.5)) > 0.7) & (scene.noise(0.6) < 1.5), 28)
    scene.paint(scene.rows(2.5, 0.8), 34)
    places = np.array([(10, 8), (20, 15), (25, 20)])

    def mean(thermal, points):
        given = {"reference": flown.reference, "crop_points": scene.points(*points)}
        if tool == "clip":
            return geolwp.clip(thermal, **given).mean()
        return geolwp.run(thermal, **given, output=tmp_path / "out", report=False).canopy_temp

    flown = scene.fly(tmp_path, off=1.2)
    with pytest.raises(EvidenceError, match="lies off its reference"):
        mean(flown.thermal, np.add(places, (1.2, 0)))
    geolwp.align(flown.thermal, flown.reference, output=tmp_path / "aligned.tif")
    assert mean(tmp_path / "aligned.tif", places) == pytest.approx(34, abs=0.3)
    flown = scene.fly(tmp_path, off=0.55)  # on the thermal mosaic, the points are on bare soil
    assert mean(flown.thermal, places) == pytest.approx(34, abs=0.3)


@pytest.mark.parametrize("grass", [29, 40], ids=["cooler", "warmer"])
def test_grass_in_every_other_alley_is_not_one_row_with_the_vines_beside_it(tmp_path, grass):
    scene = Scene(54, 48, angle=0)
    scene.paint((np.abs(scene.off_row(6) - 1.5) < 1.3) & (scene.noise(0.15) < 1.4), grass)
    scene.paint(scene.rows(3, 1.0), 34)
    inputs = scene.fly(tmp_path).inputs
    with pytest.raises(EvidenceError, match="two kinds of green"):
        geolwp.clip(**inputs, output=tmp_path / "out.tif")
    points = scene.points((12, 8), (21.1, 15), (29.9, 22))
    clipped = geolwp.clip(**inputs, crop_points=points)
    assert clipped.mean() == pytest.approx(34, abs=0.3)
    assert min(clipped[:, first::60].notnull().mean() for first in (30, 60)) > 0.5


def test_soil_that_shows_through_close_rows_is_no_second_green(tmp_path):
    scene = Scene(54, 48)
    scene.paint(scene.rows(0.9, 0.78), 30)
    clipped = geolwp.clip(**scene.fly(tmp_path, pixel=0.25, blur=0.4).inputs)
    assert clipped.mean() == pytest.approx(30, abs=0.8)


def test_grass_is_seen_between_rows_that_have_no_pure_pixels(tmp_path):
    flight = draw_flight("vines", "narrow rows", "grass alleys", seed=109)
    paths = write_mosaics(flight, tmp_path, "reference")
    with pytest.raises(EvidenceError, match="two kinds of green"):
        geolwp.clip(**paths, aligned=True, output=tmp_path / "out.tif")
