from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from geolwp.engine.passes import run_pass
from geolwp.simulation.field import Field
from geolwp.simulation.flight import Flight, in_plot
from geolwp.simulation.reference import write_reference
from geolwp.thermal.alignment.aligning import align_mosaic
from geolwp.thermal.alignment.options import AlignSettings
from geolwp.thermal.mosaic import open_mosaic

FIELD = Field(seed=501, width=26, height=18, margin=2)
MISPLACED = {"shift": (1.3, -0.9), "rotation": 1.5, "scale": 1.02, "warp": 0.15}


@pytest.fixture(scope="session")
def flown(tmp_path_factory):
    """Simulate a misplaced flight and its RGB mosaic, once for each set of arguments."""

    @cache
    def fly(field=FIELD, rgb_pixel=0.025, **changes):
        flight, folder = Flight(field, **MISPLACED | changes), tmp_path_factory.mktemp("flight")
        thermal, rgb = folder / "thermal.tif", folder / "rgb.tif"
        run_pass("", [(flight.thermal(), thermal)])
        write_reference(flight, rgb, pixel=rgb_pixel)

        def error(alignment):
            """Root mean square over the crop, in pixels."""
            col, row = np.mgrid[: flight.grid.width : 7, : flight.grid.height : 7]
            x, y = flight.true_position(*in_plot(flight.grid, col, row))
            east, north = in_plot(alignment.mosaic.grid, *alignment.place(col, row))
            misses = np.hypot(east - x, north - y)[field.inside_plot(x, y) > 0]
            return np.sqrt(np.mean(misses**2)) / flight.pixel

        def align(thermal=thermal, reference=rgb, **options):
            return align_mosaic(open_mosaic(thermal), reference, AlignSettings(**options))

        return SimpleNamespace(flight=flight, thermal=thermal, rgb=rgb, error=error, align=align)

    return fly
