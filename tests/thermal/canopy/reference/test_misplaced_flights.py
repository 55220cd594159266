"""Simulated farms whose thermal mosaic has to be aligned first."""

from dataclasses import replace

import numpy as np
import pytest
import rioxarray

import geolwp
from geolwp.errors import EvidenceError
from geolwp.io.rasters import open_raster
from geolwp.simulation.farms.kinds import draw_flight, write_mosaics
from geolwp.simulation.reference import write_reference
from tests.rasters import whole

pytestmark = pytest.mark.slow


def flown(folder, *kind, seed, sun_has_moved=False):
    flight, random = draw_flight(*kind, seed=seed), np.random.default_rng(seed)
    farm = flight.field
    paths = write_mosaics(replace(flight, shift=tuple(random.uniform(-1, 1, 2))), folder)
    if sun_has_moved:
        azimuth = farm.sun_azimuth + random.choice([-1, 1]) * random.uniform(40, 120)
        farm = replace(farm, sun_azimuth=azimuth, sun_elevation=random.uniform(45, 70))
    pixel = min(flight.pixel / 2, farm.planting.width / 10)
    write_reference(replace(flight, field=farm), folder / "rgb.tif", pixel=pixel)
    return flight, paths | {"reference": folder / "rgb.tif"}


def error_of(flight, paths, out):
    geolwp.run(**paths, output=out, report=False, polygons=False)
    kept, celsius = (
        rioxarray.open_rasterio(out / name)[0].to_numpy() for name in ("canopy.tif", "thermal.tif")
    )
    truth = flight.truth(flight.field.canopy_temp, open_raster(out / "canopy.tif").grid)
    return (celsius - whole(truth))[kept == 1].mean()


def test_the_blur_of_narrow_rows_is_read_before_they_are_resampled(tmp_path):
    flight, paths = flown(tmp_path, "vines", "narrow rows", seed=113)
    assert abs(error_of(flight, paths, tmp_path / "out")) < 0.4
    geolwp.align(**paths, output=tmp_path / "aligned.tif")
    with pytest.raises(EvidenceError, match="original mosaic"):
        geolwp.clip(tmp_path / "aligned.tif", reference=paths["reference"])


def test_trees_that_were_aligned_with_their_shadows_are_moved_back(tmp_path):
    flight, paths = flown(tmp_path, "trees", "shade", seed=102, sun_has_moved=True)
    assert abs(error_of(flight, paths, tmp_path / "out")) < 0.25


def test_vines_that_cannot_be_told_from_their_moved_shadows_stop(tmp_path):
    flight, paths = flown(tmp_path, "vines", "shade", seed=103, sun_has_moved=True)
    with pytest.raises(EvidenceError, match="may be their shadow"):
        error_of(flight, paths, tmp_path / "out")
