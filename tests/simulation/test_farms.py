import numpy as np
import pytest

import geolwp
from geolwp.engine.passes import Product, run_pass
from geolwp.io.geotiff import BandMetadata
from geolwp.io.grid import Window
from geolwp.simulation.farms.kinds import CONDITIONS, draw_flight, write_mosaics
from geolwp.simulation.farms.scoring import score_map


def scored(flight, lwp, folder):
    run_pass("", [(Product(flight.truth(lwp), BandMetadata("lwp")), folder / "lwp.tif")])
    return score_map(flight, folder / "lwp.tif")


def test_only_the_truth_on_the_crop_scores_as_right(tmp_path):
    flight = draw_flight("closed", "fallow", seed=1)
    farm = flight.field

    def on_the_crop(x, y):
        return np.where(farm.inside_canopy(x, y) > 0, farm.lwp(x, y), np.nan)

    assert scored(flight, on_the_crop, tmp_path).right == 1
    assert not scored(flight, farm.lwp, tmp_path).is_right  # the fallow is mapped
    assert scored(flight, lambda x, y: on_the_crop(x, y) - 0.13, tmp_path).right == 0
    half = scored(flight, lambda x, y: np.where(y > 24, np.nan, on_the_crop(x, y)), tmp_path)
    assert half.blank > 0.2
    assert not half.is_right


@pytest.mark.parametrize("condition", CONDITIONS)
def test_any_window_of_a_farm_is_drawn_alike(condition):
    flight = draw_flight("vines", condition, seed=2)
    whole = flight.thermal().layer.read(Window(0, 0, 60, 60))
    part = flight.thermal().layer.read(Window(20, 20, 30, 30))
    np.testing.assert_array_equal(part, whole[20:50, 20:50])


def test_flooded_furrows_are_cooler_than_the_crop():
    flight = draw_flight("cotton", "flooded", seed=3)
    x, y = np.random.default_rng(0).uniform(5, 25, (2, 50, 50))
    seen, inside = flight.field.surface_temp(x, y, 0.01), flight.field.inside_canopy(x, y)
    assert np.median(seen[inside < -0.05]) < np.median(seen[inside > 0.05]) - 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "seed", "evidence"),
    [
        (("cotton", "flooded"), 7001, ()),  # narrow furrows, with gaps like the crop's
        (("cotton", "flooded", "uneven leaves"), 20105, ()),  # rough leaves, as soil is
        (("vines", "grass alleys"), 7005, ("reference",)),  # shadows leave little pure green
        (("trees", "grass alleys"), 7004, ("reference",)),  # the strips outweigh the crowns
    ],
)
def test_water_and_grass_are_never_mapped_as_the_crop(kind, seed, evidence, tmp_path):
    mosaics = write_mosaics(draw_flight(*kind, seed=seed), tmp_path, *evidence)
    with pytest.raises(geolwp.EvidenceError, match=r"may be the crop|two kinds of green"):
        geolwp.canopy(**mosaics, aligned=bool(evidence), output=tmp_path / "canopy.tif")
