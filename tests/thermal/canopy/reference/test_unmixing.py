import cv2
import numpy as np
import pytest

import geolwp
from geolwp.errors import EvidenceError, OptionError
from geolwp.simulation.farms.kinds import draw_flight, write_mosaics
from tests.thermal.canopy.reference.scenes import SHADOW, SOIL, Scene


def test_rows_two_pixels_wide_are_unmixed_and_keep_a_sharp_boundary(tmp_path):
    scene = Scene()
    leaves = np.where(scene.x < 18, 28.0, 35.0)
    scene.paint(scene.rows(1.0, 0.4), leaves)
    flown = scene.fly(tmp_path, pixel=0.2, blur=0.7)
    clipped = geolwp.clip(**flown.inputs)
    assert float(clipped.attrs["unmixed_by"]) > 2
    assert flown.worst_error(clipped, leaves) < 0.7
    assert clipped[:, 89 - 4 : 89].mean() == pytest.approx(28, abs=1)
    assert clipped[:, 91 : 91 + 4].mean() == pytest.approx(35, abs=1)


@pytest.mark.parametrize("spread", [0.0, 1.5])
def test_uneven_leaves_are_recorded_for_the_map_to_average(tmp_path, spread):
    scene = Scene()
    scene.paint(scene.rows(1.0, 0.6), 30 + spread * 2 * np.sin(9 * scene.x) * np.sin(9 * scene.y))
    clipped = geolwp.clip(**scene.fly(tmp_path, pixel=0.05, blur=0.7).inputs)
    assert ("leaf_spread" in clipped.attrs) == bool(spread)


@pytest.mark.parametrize("beside", ["wet soil", "moved shadow", "drip strip", "olive soil"])
def test_the_ground_beside_narrow_rows_does_not_pass_for_blur(tmp_path, beside):
    scene = Scene()
    rows = scene.rows(1.2, 0.4)
    if beside == "wet soil":
        scene.celsius -= 12 * cv2.GaussianBlur(rows.astype(float), (0, 0), 4)
    elif beside == "moved shadow":
        scene.celsius[np.roll(rows, 5, axis=1)] = 35
    elif beside == "drip strip":
        scene.paint(np.roll(rows, 5, axis=1), 24, (95, 85, 70))
        scene.paint(np.roll(rows, -4, axis=1), 38, SHADOW)
    else:
        scene.colour[:] = 175, 160, 105
    scene.paint(rows, 30, (85, 115, 90))
    clipped = geolwp.clip(**scene.fly(tmp_path, pixel=0.2, blur=0.65).inputs)
    assert clipped.mean() == pytest.approx(30, abs=0.7)


def test_a_runs_mosaic_is_not_unmixed_a_second_time(tmp_path):
    scene = Scene(18, 12)
    scene.paint(scene.rows(1.0, 0.4), 30)
    flown, out = scene.fly(tmp_path, pixel=0.2, blur=0.7), tmp_path / "out"
    geolwp.run(**flown.inputs, output=out, report=False)
    for evidence in ({"reference": flown.reference}, {"canopy": out / "canopy.gpkg"}):
        with pytest.raises(OptionError, match="already unmixed"):
            geolwp.clip(out / "thermal.tif", **evidence)
    assert geolwp.clip(out / "thermal.tif", out / "canopy.tif").mean() == pytest.approx(30, abs=0.5)


def test_warm_vines_beside_their_cool_shadows_are_kept_as_often_as_cool_ones(tmp_path):
    scene = Scene(angle=10)
    vines, leaves = scene.rows(2.5, 0.8), 30 + 8 * scene.x / 30
    scene.paint(np.roll(vines, 14, axis=1), 30, SHADOW)
    scene.paint(vines, leaves)
    flown = scene.fly(tmp_path)
    clipped = geolwp.clip(**flown.inputs)
    kept, cover = np.isfinite(clipped.to_numpy()), flown.averaged(vines)
    wet, dry = (kept[:, part].sum() / cover[:, part].sum() for part in (np.s_[:75], np.s_[-75:]))
    assert dry == pytest.approx(wet, rel=0.05)
    assert flown.worst_error(clipped, leaves) < 0.3


@pytest.mark.parametrize("ground", [None, 26], ids=["hot soil", "flooded furrows"])
def test_uneven_leaves_do_not_bias_the_canopy(tmp_path, ground):
    scene = Scene(18, 12)
    if ground:
        scene.paint(scene.x > 0, ground, (90, 80, 70))
    scene.paint(scene.rows(1.0, 0.6), 34 + 1.8 * scene.noise(0.2))
    assert geolwp.clip(**scene.fly(tmp_path).inputs).mean() == pytest.approx(34, abs=0.2)


def test_pixels_over_a_metre_are_unmixed_among_trees_and_refused_over_cotton(tmp_path):
    scene = Scene(48, 48)
    off_tree = np.hypot(scene.off_row(6), scene.along - 6 * np.rint(scene.along / 6))
    scene.paint(off_tree < 1.9 + 0.2 * scene.noise(2), 30)
    clipped = geolwp.clip(**scene.fly(tmp_path, pixel=1.2, blur=0.5).inputs)
    assert clipped.mean() == pytest.approx(30, abs=0.6)
    scene = Scene(48, 48)
    scene.paint(scene.rows(0.8, 0.35), 30)
    with pytest.raises(EvidenceError, match="too coarse"):
        geolwp.clip(**scene.fly(tmp_path, pixel=1.2).inputs)


@pytest.mark.slow
def test_a_mosaic_that_is_said_to_be_aligned_and_is_not_still_reads_true(tmp_path):
    scene = Scene()
    scene.paint(scene.rows(0.8, 0.45), 30)
    clipped = geolwp.clip(**scene.fly(tmp_path, off=0.4).inputs)
    assert clipped.mean() == pytest.approx(30, abs=0.3)
    assert "0.40 m off" in " ".join(clipped.notes)
    with pytest.raises(EvidenceError, match="apart"):
        geolwp.clip(**scene.fly(tmp_path, off=2).inputs, max_shift=0.5)


@pytest.mark.slow
def test_a_closed_crop_with_a_dry_block_needs_no_alignment(tmp_path):
    scene = Scene(18, 12)
    scene.paint(scene.x > 0, np.where(scene.x < 12, 28, 38))
    flown = scene.fly(tmp_path)
    found = geolwp.run(
        flown.thermal, reference=flown.reference, output=tmp_path / "o", report=False
    )
    assert found.canopy_temp == pytest.approx(28 + 10 / 3, abs=0.1)


def test_a_cloud_is_not_judged_but_darker_leaves_and_wet_soil_are(tmp_path):
    def mask(leaves, soil):
        scene = Scene()
        rows, is_east = scene.rows(1.0, 0.55), scene.x > 20
        scene.paint(is_east, 48, np.multiply(SOIL, soil))
        scene.paint(rows, 30)
        scene.colour[rows & is_east] *= leaves
        return geolwp.canopy(**scene.fly(tmp_path).inputs).to_numpy()

    clouded = mask(0.6, 0.6)
    assert (clouded[:, 200:] == 2).all()
    assert not (clouded[:, :140] == 2).any()
    assert not (mask(0.7, 1) == 2).any()
    assert not (mask(1, 0.6) == 2).any()


@pytest.mark.parametrize(("cooler", "is_cloud"), [(0, False), (4, True)])
def test_a_dim_photograph_is_a_cloud_only_where_it_is_cooler(tmp_path, cooler, is_cloud):
    scene = Scene()
    scene.paint(scene.rows(1.0, 0.55), 30)
    scene.colour[scene.x > 18] *= 0.75
    scene.celsius[scene.x > 18] -= cooler
    unjudged = geolwp.canopy(**scene.fly(tmp_path).inputs).to_numpy() == 2
    assert unjudged[:, 180:].mean() == is_cloud


def test_grey_green_leaves_are_found_beside_lush_ones(tmp_path):
    scene = Scene()
    rows = scene.rows(1.0, 0.6)
    scene.paint(rows, 28, (50, 130, 40))
    scene.paint(rows & (scene.x > 21), 36, (105, 122, 100))
    flown = scene.fly(tmp_path)
    assert geolwp.clip(**flown.inputs)[:, 220:].mean() == pytest.approx(36, abs=0.3)


@pytest.mark.parametrize("seed", [1, 2])
def test_mottled_ground_does_not_bend_the_blur_of_narrow_rows(tmp_path, seed):
    scene = Scene(18, 18, seed=seed)
    scene.celsius += 2.5 * scene.noise(1.0)
    scene.paint(scene.rows(1.2, 0.42), 30 + 0.8 * scene.noise(1.5))
    clipped = geolwp.clip(**scene.fly(tmp_path, pixel=0.2, blur=0.85).inputs)
    assert clipped.mean() == pytest.approx(30, abs=0.4)


def test_narrow_rows_between_water_and_soil_stop_where_their_contrasts_are_guesswork(tmp_path):
    flight = draw_flight("cotton", "narrow rows", "flooded", seed=110)
    with pytest.raises(EvidenceError, match="too coarse"):
        geolwp.clip(**write_mosaics(flight, tmp_path, "reference"), aligned=True)
