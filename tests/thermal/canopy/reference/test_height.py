import numpy as np
import pytest

import geolwp
from geolwp.engine.passes import read_whole
from geolwp.errors import EvidenceError
from geolwp.io.rasters import open_raster
from geolwp.simulation.farms.kinds import draw_flight
from geolwp.thermal.canopy.reference.height import tall_plants
from tests.rasters import whole, write_tif
from tests.thermal.canopy.reference.scenes import FINE, Scene

ROW, COL = np.mgrid[:240, :300] * 0.25  # metres
SLOPE = 80 + 0.05 * COL + 0.3 * np.sin(ROW / 6)
TREES = np.hypot(ROW % 5 - 2.5, COL % 5 - 2.5) < 1.3
BLOCK = (np.abs(ROW - 30) < 15) & (np.abs(COL - 35) < 20)
DITCH = (np.abs(ROW - 30) < 17) & (np.abs(COL - 35) < 22) & ~BLOCK


@pytest.mark.parametrize(
    ("heights", "plants"),
    [
        (3 * (TREES | BLOCK), TREES | BLOCK),
        (0.8 * BLOCK, BLOCK),
        (3 * TREES + 2 * BLOCK, TREES),
        (3 * TREES - 2 * DITCH, TREES & ~DITCH),
    ],
    ids=["closed among trees", "closed alone", "terrace", "ditches"],
)
def test_a_closed_canopy_is_told_from_raised_ground(tmp_path, heights, plants):
    source = open_raster(write_tif(tmp_path / "dsm.tif", SLOPE + heights, pixel=0.25))
    found = read_whole(tall_plants(source, None).plants, "") == 1
    assert found[plants].mean() > 0.95
    assert found[~plants].mean() < 0.05


def test_heights_alone_do_not_tell_a_closed_canopy_from_a_roof(tmp_path):
    thermal = write_tif(tmp_path / "t.tif", np.full(ROW.shape, 29.0), pixel=0.25)
    surface = write_tif(tmp_path / "dsm.tif", SLOPE + 3 * (TREES | BLOCK), pixel=0.25)
    with pytest.raises(EvidenceError, match="roof"):
        geolwp.canopy(thermal, surface=surface, aligned=True, output=tmp_path / "mask.tif")


def test_the_bumps_of_a_closed_crop_do_not_choose_its_pixels(tmp_path):
    scene = Scene(18, 12)
    scene.paint(scene.x > 0, 30)
    bumps = 0.06 * scene.noise(1) + 0.2 * scene.noise(12)
    surface = write_tif(tmp_path / "dsm.tif", 50 + bumps, pixel=FINE)
    assert geolwp.clip(**scene.fly(tmp_path).inputs, surface=surface).notnull().all()


def test_the_holes_in_a_closed_crop_do_not_make_their_rims_the_plants(tmp_path):
    flight = draw_flight("closed", "weeds", seed=104)
    surface = write_tif(
        tmp_path / "dsm.tif", whole(flight.truth(flight.field.elevation)), pixel=flight.pixel
    )
    assert tall_plants(open_raster(surface), None) is None
